package io.varve;

import java.util.Optional;
import java.util.OptionalInt;

/** The size, counts and bounds of a column or a shredded path. Only Varve implements this. */
@Api
public interface ColumnStats {
  /** The column's name, with dots if it is nested. */
  String column();

  /** The column's field id, if it has one. */
  OptionalInt fieldId();

  /**
   * The shredded path, such as {@code $.items[*].qty}, or empty if these statistics are for the
   * column itself.
   */
  Optional<String> path();

  /** The type's name, such as {@code bigint}, {@code decimal(18,2)} or {@code variant}. */
  String type();

  /**
   * The compressed size in bytes. A path's size includes its untyped {@code value} column, and a
   * Variant column's size includes all of its paths.
   */
  long bytes();

  /** The number of values, including nulls. */
  long valueCount();

  /** The number of nulls. For a path, this counts every value that is not in its typed column. */
  long nullCount();

  /** The number of NaNs. */
  long nanCount();

  /**
   * For a path, the number of values that didn't fit its type and so were stored in its untyped
   * {@code value} column. Variant nulls are not counted.
   */
  long fallbackCount();

  /**
   * The smallest value that is not NaN. It is not truncated, and has one of the classes that {@link
   * Filter} takes, with every integer as a {@link Long}. The result is empty if there is no such
   * value, if the value is over 1 MiB, or if the path has values in its untyped {@code value}
   * column.
   */
  Optional<Object> lowerBound();

  /** The largest value, under the same rules as {@link #lowerBound}. */
  Optional<Object> upperBound();
}
