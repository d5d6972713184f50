package io.varve.spark.internal.vectors;

import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;

/**
 * A column of Iceberg's row lineage. A stored number is returned as it is. A null inherits the
 * file's base, to which a row id adds the row's position.
 */
public final class InheritedVector extends NonNullVector {
  private final ColumnVector stored;
  private final long base;
  private final ColumnVector positions;

  /** {@code positions} may be null. */
  public InheritedVector(ColumnVector stored, long base, ColumnVector positions) {
    super(DataTypes.LongType);
    this.stored = stored;
    this.base = base;
    this.positions = positions;
  }

  @Override
  public long getLong(int row) {
    if (!stored.isNullAt(row)) {
      return stored.getLong(row);
    }
    return positions == null ? base : base + positions.getLong(row);
  }
}
