package io.varve.internal.host;

import io.varve.VarveException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;

/** Finds and loads the native library, once for each class loader. */
public final class Library {
  private static final String PATH_PROPERTY = "varve.library.path";
  private static final String FOLDER_PROPERTY = "varve.library.tmpdir";
  private static final String FAILURE = load();

  private Library() {}

  /** Why Varve can't run in this JVM, if it can't. */
  public static Optional<String> failure() {
    return Optional.ofNullable(FAILURE);
  }

  public static void require() {
    if (FAILURE != null) {
      throw new VarveException(FAILURE);
    }
  }

  /** Loads the library. Returns the reason for a failure, or null on success. */
  private static String load() {
    if (!ByteBuffer.class.getModule().isOpen("java.nio", Library.class.getModule())) {
      return "Arrow needs the JVM option --add-opens=java.base/java.nio=ALL-UNNAMED";
    }
    String given = System.getProperty(PATH_PROPERTY);
    String folder = System.getProperty(FOLDER_PROPERTY, System.getProperty("java.io.tmpdir"));
    try {
      if (given == null) {
        loadBundled(Path.of(folder));
      } else {
        System.load(Path.of(given).toAbsolutePath().toString());
      }
      return null;
    } catch (VarveException e) {
      return e.getMessage();
    } catch (IOException | UnsatisfiedLinkError | IllegalArgumentException e) {
      String cure =
          given == null
              ? " from "
                  + folder
                  + ". If that folder is read-only or mounted noexec, name another with -D"
                  + FOLDER_PROPERTY
              : " that -D" + PATH_PROPERTY + " names";
      return "Can't load Varve's native library" + cure + ": " + e;
    }
  }

  private static void loadBundled(Path folder) throws IOException {
    String name = System.mapLibraryName("varve");
    try (InputStream library =
        Library.class.getResourceAsStream("/io/varve/native/" + platform() + "/" + name)) {
      if (library == null) {
        throw new VarveException(
            "This Varve jar has no native library for "
                + platform()
                + ". Build Varve from source here, or name a library with -D"
                + PATH_PROPERTY);
      }
      // A JVM loads one file into one class loader only, so each loader gets its own copy.
      Path copy = Files.createTempFile(folder, "varve-", "-" + name);
      try {
        try (OutputStream out = Files.newOutputStream(copy)) {
          library.transferTo(out);
        }
        System.load(copy.toAbsolutePath().toString());
      } finally {
        Files.deleteIfExists(copy);
      }
    }
  }

  private static String platform() {
    String os = System.getProperty("os.name").toLowerCase(Locale.ROOT);
    String arch = System.getProperty("os.arch");
    return (os.startsWith("mac") ? "macos" : os) + "-" + (arch.equals("amd64") ? "x86_64" : arch);
  }
}
