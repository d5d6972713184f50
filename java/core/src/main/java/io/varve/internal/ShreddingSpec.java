package io.varve.internal;

import java.io.Serializable;
import java.util.Locale;

/** The paths to shred, where a last {@code *} infers the rest. A null limit is the default. */
public record ShreddingSpec(
    String paths, Integer sampleRows, Integer maxWidth, Integer maxDepth, Double minFrequency)
    implements Serializable {

  /** Takes the paths unchecked: empty for none, {@code *} for auto. */
  public static ShreddingSpec of(String paths) {
    return new ShreddingSpec(paths, null, null, null, null);
  }

  /** Takes and checks what users write. */
  public static ShreddingSpec parse(String text) {
    String paths =
        switch (text.strip().toLowerCase(Locale.ROOT)) {
          case "none" -> "";
          case "auto" -> "*";
          default -> text.strip();
        };
    Syntax.shreddedPaths(paths);
    return of(paths);
  }

  public boolean shreds() {
    return !paths.isEmpty();
  }

  /** What {@link #parse} takes. */
  public String text() {
    return paths.isEmpty() ? "none" : paths.equals("*") ? "auto" : paths;
  }

  public ShreddingSpec withSampleRows(int rows) {
    return new ShreddingSpec(paths, rows, maxWidth, maxDepth, minFrequency);
  }

  public ShreddingSpec withMaxWidth(int width) {
    return new ShreddingSpec(paths, sampleRows, width, maxDepth, minFrequency);
  }

  public ShreddingSpec withMaxDepth(int depth) {
    return new ShreddingSpec(paths, sampleRows, maxWidth, depth, minFrequency);
  }

  public ShreddingSpec withMinFrequency(double share) {
    return new ShreddingSpec(paths, sampleRows, maxWidth, maxDepth, share);
  }
}
