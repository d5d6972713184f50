package io.varve.spark.internal.scan;

import io.varve.internal.ScanTask;
import java.util.Map;

/**
 * A file, or a part of one, that a Spark task reads.
 *
 * @param task null for a file that can't match the filter
 * @param supplied the columns that are not read by their names
 */
public record Piece(ScanTask task, Map<String, Supplied> supplied) {
  static final Piece SKIPPED = new Piece(null, Map.of());

  /** Where the values of a metadata or partition column come from. */
  public sealed interface Supplied {}

  /** The same Catalyst value in every row. */
  record Constant(Object value) implements Supplied {}

  /** The row's position in its file. */
  record Position() implements Supplied {}

  /** The stored number, or where that is null {@code base}, plus the position if it is asked. */
  record Inherited(long base, boolean plusPosition) implements Supplied {}
}
