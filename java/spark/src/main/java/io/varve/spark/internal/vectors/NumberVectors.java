package io.varve.spark.internal.vectors;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.Platform;

/** The vectors of fixed-width values. */
final class NumberVectors {
  private static final Map<DataType, String> FORMATS =
      Map.of(
          DataTypes.BooleanType, "b",
          DataTypes.ByteType, "c",
          DataTypes.ShortType, "s",
          DataTypes.IntegerType, "i",
          DataTypes.LongType, "l",
          DataTypes.FloatType, "f",
          DataTypes.DoubleType, "g",
          DataTypes.DateType, "tdD");

  private NumberVectors() {}

  /**
   * Returns the vector for an Arrow format string, or null if that format can't be read as the
   * type.
   */
  static ArrowVector of(String format, DataType type) {
    if (type instanceof TimestampType || type instanceof TimestampNTZType) {
      return switch (format.split(":", -1)[0]) {
        case "tsu" -> new Plain(type);
        case "tsm" -> new Rescaled(type, 1000, 1);
        case "tsn" -> new Rescaled(type, 1, 1000);
        default -> null;
      };
    }
    if (type instanceof DecimalType decimal) {
      String expected = "d:" + decimal.precision() + "," + decimal.scale();
      return format.equals(expected) || format.equals(expected + ",128")
          ? new Decimals(type)
          : null;
    }
    return format.equals(FORMATS.get(type)) ? new Plain(type) : null;
  }

  private static class Plain extends ArrowVector {
    long values;

    Plain(DataType type) {
      super(type, 2, 0);
    }

    @Override
    void bindValues(long array) {
      values = CStructs.buffer(array, 1);
    }

    @Override
    public boolean getBoolean(int row) {
      return bit(values, row);
    }

    @Override
    public byte getByte(int row) {
      return Platform.getByte(null, values + row);
    }

    @Override
    public short getShort(int row) {
      return Platform.getShort(null, values + 2L * row);
    }

    @Override
    public int getInt(int row) {
      return intAt(values, row);
    }

    @Override
    public long getLong(int row) {
      return Platform.getLong(null, values + 8L * row);
    }

    @Override
    public float getFloat(int row) {
      return Platform.getFloat(null, values + 4L * row);
    }

    @Override
    public double getDouble(int row) {
      return Platform.getDouble(null, values + 8L * row);
    }
  }

  /** Timestamps in another unit than Spark's microseconds. */
  private static final class Rescaled extends Plain {
    private final long multiplier;
    private final long divisor;

    Rescaled(DataType type, long multiplier, long divisor) {
      super(type);
      this.multiplier = multiplier;
      this.divisor = divisor;
    }

    @Override
    public long getLong(int row) {
      return Math.floorDiv(Math.multiplyExact(super.getLong(row), multiplier), divisor);
    }
  }

  private static final class Decimals extends Plain {
    Decimals(DataType type) {
      super(type);
    }

    @Override
    public Decimal getDecimal(int row, int precision, int scale) {
      if (isNullAt(row)) {
        return null;
      }
      long low = Platform.getLong(null, values + 16L * row);
      if (precision <= Decimal.MAX_LONG_DIGITS()) {
        return Decimal.createUnsafe(low, precision, scale);
      }
      long high = Platform.getLong(null, values + 16L * row + 8);
      BigInteger unscaled =
          new BigInteger(ByteBuffer.allocate(16).putLong(high).putLong(low).array());
      return Decimal.apply(new BigDecimal(unscaled, scale), precision, scale);
    }
  }
}
