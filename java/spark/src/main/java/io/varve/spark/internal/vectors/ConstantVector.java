package io.varve.spark.internal.vectors;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.types.UTF8String;

/** One Catalyst value in every row. Spark's own can't be filled with every partition type. */
public final class ConstantVector extends PartialVector {
  private final Object value;

  public ConstantVector(DataType type, Object value) {
    super(type);
    this.value = value;
  }

  /** The count is not exact: it only tells whether there are any nulls. */
  @Override
  public int numNulls() {
    return value == null ? 1 : 0;
  }

  @Override
  public boolean isNullAt(int row) {
    return value == null;
  }

  @Override
  public boolean getBoolean(int row) {
    return (Boolean) value;
  }

  @Override
  public byte getByte(int row) {
    return (Byte) value;
  }

  @Override
  public short getShort(int row) {
    return (Short) value;
  }

  @Override
  public int getInt(int row) {
    return (Integer) value;
  }

  @Override
  public long getLong(int row) {
    return (Long) value;
  }

  @Override
  public float getFloat(int row) {
    return (Float) value;
  }

  @Override
  public double getDouble(int row) {
    return (Double) value;
  }

  @Override
  public Decimal getDecimal(int row, int precision, int scale) {
    return (Decimal) value;
  }

  @Override
  public UTF8String getUTF8String(int row) {
    return (UTF8String) value;
  }

  @Override
  public byte[] getBinary(int row) {
    return (byte[]) value;
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    DataType field = ((StructType) type).fields()[ordinal].dataType();
    return new ConstantVector(
        field, value == null ? null : ((InternalRow) value).get(ordinal, field));
  }
}
