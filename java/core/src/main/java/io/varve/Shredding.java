package io.varve;

import io.varve.internal.Facade;
import io.varve.internal.ShreddingSpec;
import io.varve.internal.Specs;

/** Which paths of a Variant column get Parquet columns of their own. Immutable. */
@Api
public final class Shredding extends Facade<ShreddingSpec> {
  private Shredding(ShreddingSpec spec) {
    super(spec);
  }

  /** No path: each value is stored whole. */
  public static Shredding none() {
    return new Shredding(ShreddingSpec.of(""));
  }

  /** The paths are inferred for each file from its first rows. */
  public static Shredding auto() {
    return new Shredding(ShreddingSpec.of("*"));
  }

  /**
   * Parses {@code auto}, {@code none} or a list such as {@code region string, items[].qty bigint},
   * in which a last {@code *} infers the rest.
   *
   * @throws VarveException if the text is not valid
   */
  public static Shredding parse(String text) {
    return new Shredding(ShreddingSpec.parse(text));
  }

  /** Infers from this many rows. The default is 4,096. */
  public Shredding withSampleRows(int rows) {
    return new Shredding(Specs.of(this).withSampleRows(rows));
  }

  /** Infers at most this many paths. The default is 300. */
  public Shredding withMaxWidth(int paths) {
    return new Shredding(Specs.of(this).withMaxWidth(paths));
  }

  /** Infers paths of at most this many steps. The default and the limit are 50. */
  public Shredding withMaxDepth(int steps) {
    return new Shredding(Specs.of(this).withMaxDepth(steps));
  }

  /** Infers only keys that are in this share of their objects. The default is 0.05. */
  public Shredding withMinFrequency(double share) {
    return new Shredding(Specs.of(this).withMinFrequency(share));
  }

  /** The text that {@link #parse} takes. */
  @Override
  public String toString() {
    return Specs.of(this).text();
  }
}
