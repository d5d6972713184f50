package io.varve.spark.internal.scan;

import io.varve.internal.scan.ScanTask;
import java.util.Map;

/**
 * A file, or a part of one, that a Spark task reads.
 *
 * @param supplied the columns that are not read by their names. Splits of one scan differ only in
 *     the values
 * @param origin null if its rows can't be referred to
 * @param onStart is run before Spark sees its rows
 */
public record FileSplit(
    ScanTask task, Map<String, Supplied> supplied, Origin origin, Runnable onStart) {
  public FileSplit(ScanTask task, Map<String, Supplied> supplied) {
    this(task, supplied, null, () -> {});
  }

  /** The data file, and the byte at which the split starts. */
  public record Origin(String location, long start) {}

  /** Where the values of a metadata or partition column come from. */
  public sealed interface Supplied {}

  /** The same Catalyst value in every row. */
  public record Constant(Object value) implements Supplied {}

  /** A {@link RowReference} to the row, in place of its Variant. */
  record Reference(long file, long split) implements Supplied {}

  /** The row's position in its file. */
  public record Position() implements Supplied {}

  /**
   * A column of row lineage. A stored null inherits {@code base}, plus the row's position if {@code
   * plusPosition} is set. If the base is null, so is every value.
   */
  public record Inherited(Long base, boolean plusPosition) implements Supplied {}
}
