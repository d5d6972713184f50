package io.varve.spark.internal.scan;

import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;

/** The vector of a {@link Piece.Inherited} column. */
final class InheritedVector extends PartialVector {
  private final ColumnVector stored;
  private final long base;
  private final ColumnVector positions;

  /** {@code positions} may be null. */
  InheritedVector(ColumnVector stored, long base, ColumnVector positions) {
    super(DataTypes.LongType);
    this.stored = stored;
    this.base = base;
    this.positions = positions;
  }

  @Override
  public int numNulls() {
    return 0;
  }

  @Override
  public boolean isNullAt(int row) {
    return false;
  }

  @Override
  public long getLong(int row) {
    if (!stored.isNullAt(row)) {
      return stored.getLong(row);
    }
    return positions == null ? base : base + positions.getLong(row);
  }
}
