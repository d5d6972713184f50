package io.varve.paimon.internal;

import io.varve.Variants;
import java.util.List;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeChecks;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.RowType;

/** The Arrow form of Paimon's types. Fields are nullable: the native writer checks NOT NULL. */
final class ArrowFields {
  static final int NANOS_PER_MILLI = 1_000_000;

  private ArrowFields() {}

  static List<Field> of(RowType type) {
    return type.getFields().stream().map(field -> of(field.name(), field.type(), true)).toList();
  }

  /** How many of a timestamp's units make a millisecond. */
  static int perMilli(TimeUnit unit) {
    return switch (unit) {
      case MILLISECOND -> 1;
      case MICROSECOND -> 1000;
      case NANOSECOND -> NANOS_PER_MILLI;
      case SECOND -> throw new IllegalArgumentException("Paimon stores no timestamp in seconds");
    };
  }

  private static Field of(String name, DataType type, boolean nullable) {
    if (type.is(DataTypeRoot.VARIANT)) {
      return Variants.field(name);
    }
    List<DataType> inner = PaimonColumns.children(type);
    List<Field> children =
        switch (type.getTypeRoot()) {
          case ROW -> of((RowType) type);
          case ARRAY, VECTOR -> List.of(of("element", inner.get(0), true));
          case MAP, MULTISET ->
              List.of(
                  new Field(
                      "entries",
                      FieldType.notNullable(ArrowType.Struct.INSTANCE),
                      List.of(of("key", inner.get(0), false), of("value", inner.get(1), true))));
          default -> List.of();
        };
    return new Field(name, new FieldType(nullable, arrowType(type), null), children);
  }

  private static ArrowType arrowType(DataType type) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> ArrowType.Bool.INSTANCE;
      case TINYINT -> MinorType.TINYINT.getType();
      case SMALLINT -> MinorType.SMALLINT.getType();
      case INTEGER -> MinorType.INT.getType();
      case BIGINT -> MinorType.BIGINT.getType();
      case FLOAT -> MinorType.FLOAT4.getType();
      case DOUBLE -> MinorType.FLOAT8.getType();
      case DECIMAL ->
          new ArrowType.Decimal(
              DataTypeChecks.getPrecision(type), DataTypeChecks.getScale(type), 128);
      case CHAR, VARCHAR -> ArrowType.Utf8.INSTANCE;
      case BINARY, VARBINARY, BLOB, GEOMETRY, GEOGRAPHY -> ArrowType.Binary.INSTANCE;
      case DATE -> MinorType.DATEDAY.getType();
      case TIME_WITHOUT_TIME_ZONE -> MinorType.TIMEMILLI.getType();
      case TIMESTAMP_WITHOUT_TIME_ZONE -> new ArrowType.Timestamp(unit(type), null);
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> new ArrowType.Timestamp(unit(type), "UTC");
      case VARIANT, ROW -> ArrowType.Struct.INSTANCE;
      case ARRAY, VECTOR -> ArrowType.List.INSTANCE;
      case MAP, MULTISET -> new ArrowType.Map(false);
    };
  }

  private static TimeUnit unit(DataType type) {
    if (PaimonColumns.isInt96(type)) {
      return TimeUnit.NANOSECOND;
    }
    return DataTypeChecks.getPrecision(type) <= PaimonColumns.MILLIS_PRECISION
        ? TimeUnit.MILLISECOND
        : TimeUnit.MICROSECOND;
  }
}
