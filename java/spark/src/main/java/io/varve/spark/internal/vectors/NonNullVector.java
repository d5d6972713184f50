package io.varve.spark.internal.vectors;

import org.apache.spark.sql.types.DataType;

/** A vector that has a value in every row. */
public abstract class NonNullVector extends PartialVector {
  protected NonNullVector(DataType type) {
    super(type);
  }

  @Override
  public int numNulls() {
    return 0;
  }

  @Override
  public boolean isNullAt(int row) {
    return false;
  }
}
