package io.varve.cli.console;

import io.varve.internal.storage.Source;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Says in one line what went wrong. */
public final class Failures {
  private static final int MAX_CAUSES = 10;

  private Failures() {}

  /** The message, followed by what each cause adds to it. */
  public static String describe(Throwable failure) {
    List<String> parts = new ArrayList<>();
    Throwable cause = failure;
    for (int i = 0; cause != null && i < MAX_CAUSES; i++, cause = cause.getCause()) {
      String message = message(cause);
      if (!onlyWraps(cause) && parts.stream().noneMatch(part -> part.contains(message))) {
        parts.add(message);
      }
      Stream.of(cause.getSuppressed())
          .filter(Source.WhileReading.class::isInstance)
          .forEach(place -> parts.add(0, place.getMessage()));
    }
    return String.join(": ", parts);
  }

  private static boolean onlyWraps(Throwable e) {
    return e.getCause() != null
        && (e.getMessage() == null || e.getMessage().equals(e.getCause().toString()));
  }

  /**
   * Returns an exception's message. For the first three classes below the JDK gives only the file's
   * name, so the reason is added.
   */
  private static String message(Throwable e) {
    if (e instanceof NoSuchFileException) {
      return e.getMessage() + ": no such file or folder";
    } else if (e instanceof AccessDeniedException) {
      return e.getMessage() + ": permission denied";
    } else if (e instanceof FileAlreadyExistsException) {
      return e.getMessage() + ": a file is in the way";
    } else if (e instanceof LinkageError || e.getMessage() == null) {
      return e.toString();
    }
    return e.getMessage().strip().replaceAll("\\s*\\n\\s*", " ");
  }

  /** Whether a class is missing, as a catalog's driver or a storage client can be. */
  public static boolean lacksClass(Throwable failure) {
    String text = describe(failure);
    return text.contains("ClassNotFound")
        || text.contains("NoClassDefFound")
        || text.contains("No suitable driver")
        || text.contains("No FileSystem for scheme");
  }
}
