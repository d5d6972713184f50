package io.varve.spark.internal.host;

import io.varve.internal.host.Gate;
import java.io.Serializable;
import java.util.Optional;

/**
 * A table format's jar for Spark. It may be absent, out of Varve's sight, or of another version.
 */
public interface RuntimeJar extends Serializable {
  /** The format's name, for messages. */
  String title();

  /** A class that every version of the jar has. */
  String catalogClass();

  /** Checks what Varve's code for this format calls. It may be used only if the jar is there. */
  Gate gate();

  default boolean isIn(ClassLoader loader) {
    return catalogIn(loader).isPresent();
  }

  /** Why Varve can't work with the objects that the format made from {@code loader}'s classes. */
  default Optional<String> obstacle(ClassLoader loader) {
    Optional<Class<?>> ours = catalogIn(RuntimeJar.class.getClassLoader());
    return ours.isPresent() && ours.equals(catalogIn(loader))
        ? gate().obstacle()
        : Optional.of(
            String.format(
                "Varve's jar can't see %1$s's classes. Move the %1$s runtime jar to the class path"
                    + " beside Varve's, or pass both jars with --jars",
                title()));
  }

  private Optional<Class<?>> catalogIn(ClassLoader loader) {
    try {
      return Optional.of(Class.forName(catalogClass(), false, loader));
    } catch (ClassNotFoundException | LinkageError e) {
      return Optional.empty();
    }
  }
}
