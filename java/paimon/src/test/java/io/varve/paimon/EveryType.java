package io.varve.paimon;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericArray;
import org.apache.paimon.data.GenericMap;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.data.variant.GenericVariant;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeChecks;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.DecimalType;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.MultisetType;
import org.apache.paimon.types.RowType;

/** A table with a column of each type, and seeded rows for it. */
final class EveryType {
  private static final List<DataType> TYPES =
      List.of(
          DataTypes.BOOLEAN(),
          DataTypes.TINYINT(),
          DataTypes.SMALLINT(),
          DataTypes.INT(),
          DataTypes.BIGINT().notNull(),
          DataTypes.FLOAT(),
          DataTypes.DOUBLE(),
          DataTypes.DECIMAL(1, 0),
          DataTypes.DECIMAL(9, 2),
          DataTypes.DECIMAL(18, 4),
          DataTypes.DECIMAL(30, 10),
          DataTypes.CHAR(40),
          DataTypes.STRING(),
          DataTypes.BINARY(8),
          DataTypes.BYTES(),
          DataTypes.DATE(),
          DataTypes.TIME(3),
          DataTypes.TIMESTAMP(3),
          DataTypes.TIMESTAMP(6),
          DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(3),
          DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(6),
          DataTypes.VARIANT(),
          DataTypes.ARRAY(DataTypes.VARIANT()),
          DataTypes.ARRAY(DataTypes.ARRAY(DataTypes.DECIMAL(20, 2))),
          DataTypes.MAP(DataTypes.STRING(), DataTypes.ARRAY(DataTypes.INT())),
          DataTypes.MULTISET(DataTypes.STRING()),
          DataTypes.ROW(
              DataTypes.FIELD(0, "n", DataTypes.INT().notNull()),
              DataTypes.FIELD(1, "v", DataTypes.VARIANT()),
              DataTypes.FIELD(
                  2,
                  "rows",
                  DataTypes.ARRAY(DataTypes.ROW(DataTypes.FIELD(3, "s", DataTypes.STRING()))))));

  private EveryType() {}

  static Schema.Builder schema() {
    Schema.Builder schema = Schema.newBuilder();
    for (int i = 0; i < TYPES.size(); i++) {
      schema.column(i == 3 ? "with.dot" : "c" + i, TYPES.get(i));
    }
    return schema;
  }

  static List<InternalRow> rows(RowType type, int count) {
    Random random = new Random(count);
    return Stream.generate(() -> (InternalRow) value(type.notNull(), random)).limit(count).toList();
  }

  private static Object value(DataType type, Random random) {
    if (type.isNullable() && random.nextInt(5) == 0) {
      return null;
    }
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> random.nextBoolean();
      case TINYINT -> (byte) random.nextInt();
      case SMALLINT -> (short) random.nextInt();
      case INTEGER -> random.nextInt();
      case BIGINT -> random.nextLong();
      case FLOAT -> random.nextInt(50) == 0 ? Float.NaN : random.nextFloat();
      case DOUBLE -> random.nextGaussian();
      case DECIMAL -> decimal((DecimalType) type, random);
      case CHAR, VARCHAR ->
          BinaryString.fromString("é😀".repeat(random.nextInt(12)) + random.nextInt(99));
      case BINARY, VARBINARY -> ByteBuffer.allocate(8).putLong(random.nextLong()).array();
      case DATE -> random.nextInt(-700_000, 2_900_000);
      case TIME_WITHOUT_TIME_ZONE -> random.nextInt(86_400_000);
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> {
        int step = (int) Math.pow(10, 9 - DataTypeChecks.getPrecision(type));
        yield Timestamp.fromEpochMillis(
            random.nextLong(-1L << 42, 1L << 42), random.nextInt(1_000_000) / step * step);
      }
      case VARIANT -> GenericVariant.fromJson(TestRows.json(random.nextInt(200), 1));
      case ARRAY -> new GenericArray(values(((ArrayType) type).getElementType(), random).toArray());
      case MAP -> map(((MapType) type).getKeyType(), ((MapType) type).getValueType(), random);
      case MULTISET ->
          map(((MultisetType) type).getElementType(), DataTypes.INT().notNull(), random);
      default ->
          GenericRow.of(
              ((RowType) type).getFieldTypes().stream().map(it -> value(it, random)).toArray());
    };
  }

  private static Decimal decimal(DecimalType type, Random random) {
    BigInteger digits = new BigInteger(120, random).mod(BigInteger.TEN.pow(type.getPrecision()));
    BigDecimal number =
        new BigDecimal(random.nextBoolean() ? digits : digits.negate(), type.getScale());
    return Decimal.fromBigDecimal(number, type.getPrecision(), type.getScale());
  }

  private static Stream<Object> values(DataType type, Random random) {
    return Stream.generate(() -> value(type, random)).limit(random.nextInt(4));
  }

  private static GenericMap map(DataType key, DataType value, Random random) {
    Map<Object, Object> entries = new LinkedHashMap<>();
    values(key.notNull(), random).forEach(it -> entries.put(it, value(value, random)));
    return new GenericMap(entries);
  }
}
