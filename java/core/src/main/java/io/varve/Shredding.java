package io.varve;

import io.varve.internal.batch.Syntax;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Which paths of a Variant column get Parquet columns of their own. Immutable. */
@Api
public final class Shredding {
  /** The limits of inference. Null is the default. */
  @Internal
  public record Limits(
      Integer sampleRows, Integer maxWidth, Integer maxDepth, Double minFrequency) {}

  private final String paths;
  private final Limits limits;

  private Shredding(String paths, Limits limits) {
    this.paths = paths;
    this.limits = limits;
  }

  /** Takes the paths unchecked: empty for none, {@code *} for auto. */
  @Internal
  public static Shredding of(String paths) {
    return new Shredding(paths, new Limits(null, null, null, null));
  }

  /** No path: each value is stored whole. */
  public static Shredding none() {
    return of("");
  }

  /** The paths are inferred for each file: those whose columns pay in a file of its size. */
  public static Shredding auto() {
    return of("*");
  }

  /**
   * Parses {@code auto}, {@code none} or a list such as {@code region string, items[].qty bigint},
   * in which a last {@code *} infers the rest.
   *
   * @throws VarveException if the text is not valid
   */
  public static Shredding parse(String text) {
    String paths =
        switch (text.strip().toLowerCase(Locale.ROOT)) {
          case "none" -> "";
          case "auto" -> "*";
          default -> text.strip();
        };
    Syntax.shreddedPaths(paths);
    return of(paths);
  }

  /** Infers from this many first rows alone. By default, later rows can change the choice. */
  public Shredding withSampleRows(int rows) {
    return with(new Limits(rows, limits.maxWidth, limits.maxDepth, limits.minFrequency));
  }

  /** Infers at most this many paths. The default is 300. */
  public Shredding withMaxWidth(int paths) {
    return with(new Limits(limits.sampleRows, paths, limits.maxDepth, limits.minFrequency));
  }

  /** Infers paths of at most this many steps. The default and the limit are 50. */
  public Shredding withMaxDepth(int steps) {
    return with(new Limits(limits.sampleRows, limits.maxWidth, steps, limits.minFrequency));
  }

  /**
   * Infers only keys that are in this share of their objects. By default, rare ones may pay too.
   */
  public Shredding withMinFrequency(double share) {
    return with(new Limits(limits.sampleRows, limits.maxWidth, limits.maxDepth, share));
  }

  /** The text that {@link #parse} takes. */
  @Override
  public String toString() {
    return paths.isEmpty() ? "none" : paths.equals("*") ? "auto" : paths;
  }

  @Internal
  public Shredding with(Limits newLimits) {
    return new Shredding(paths, newLimits);
  }

  @Internal
  public boolean shreds() {
    return !paths.isEmpty();
  }

  @Internal
  public String paths() {
    return paths;
  }

  @Internal
  public Limits limits() {
    return limits;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Shredding that && parts().equals(that.parts());
  }

  @Override
  public int hashCode() {
    return parts().hashCode();
  }

  private List<Object> parts() {
    return Arrays.asList(paths, limits);
  }
}
