package io.varve;

import io.varve.internal.batch.Syntax;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Which paths of a Variant column get Parquet columns of their own. Immutable. */
@Api
public final class Shredding {
  /** The limits on inferring which paths to shred. A null component takes its default. */
  @Internal
  public record Limits(
      Integer sampleRows, Integer maxWidth, Integer maxDepth, Double minFrequency) {}

  private final String paths;
  private final Limits limits;

  private Shredding(String paths, Limits limits) {
    this.paths = paths;
    this.limits = limits;
  }

  /**
   * Wraps a list of paths without validating it. An empty list means none, and {@code *} means
   * auto.
   */
  @Internal
  public static Shredding of(String paths) {
    return new Shredding(paths, new Limits(null, null, null, null));
  }

  /** Shreds no path, so each value is stored whole. */
  public static Shredding none() {
    return of("");
  }

  /**
   * Infers the paths for each file. A path is shredded if its columns are worth their overhead in a
   * file of that size.
   */
  public static Shredding auto() {
    return of("*");
  }

  /**
   * Parses {@code auto}, {@code none} or a list such as {@code $.region string, $.items[*].qty
   * bigint}, where a final {@code *} asks for further paths to be inferred.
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

  /**
   * Infers paths from only this many rows at the start of a file. By default, later rows can change
   * the choice.
   */
  public Shredding withSampleRows(int rows) {
    return with(new Limits(rows, limits.maxWidth, limits.maxDepth, limits.minFrequency));
  }

  /** Infers at most this many paths. The default is 300. */
  public Shredding withMaxWidth(int paths) {
    return with(new Limits(limits.sampleRows, paths, limits.maxDepth, limits.minFrequency));
  }

  /**
   * Infers paths that are at most this many levels deep. The default is 50, which is also the
   * maximum.
   */
  public Shredding withMaxDepth(int steps) {
    return with(new Limits(limits.sampleRows, limits.maxWidth, steps, limits.minFrequency));
  }

  /**
   * Infers a key only if at least this fraction of its parent objects have it. By default, a rare
   * key is shredded too if its columns are worth their overhead.
   */
  public Shredding withMinFrequency(double share) {
    return with(new Limits(limits.sampleRows, limits.maxWidth, limits.maxDepth, share));
  }

  /** Returns the text form that {@link #parse} accepts. */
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
