package io.varve.iceberg.internal.rows;

import io.varve.Variants;
import io.varve.VarveException;
import io.varve.iceberg.internal.IcebergLiterals;
import java.util.List;
import java.util.UUID;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** The Arrow types that rows are buffered in. Native code checks which fields are required. */
public final class ArrowFields {
  private ArrowFields() {}

  public static Field of(String name, Type type) {
    if (type.isVariantType()) {
      return Variants.field(name);
    }
    List<Field> children =
        type.isNestedType()
            ? type.asNestedType().fields().stream().map(f -> of(f.name(), f.type())).toList()
            : List.of();
    if (type.isMapType()) {
      Field key = children.get(0);
      List<Field> entry =
          List.of(notNull(key.getName(), key.getType(), key.getChildren()), children.get(1));
      children = List.of(notNull("entries", ArrowType.Struct.INSTANCE, entry));
    }
    return new Field(name, FieldType.nullable(arrowType(type)), children);
  }

  private static Field notNull(String name, ArrowType type, List<Field> children) {
    return new Field(name, FieldType.notNullable(type), children);
  }

  private static ArrowType arrowType(Type type) {
    String zone = IcebergLiterals.hasZone(type) ? "UTC" : null;
    return switch (type.typeId()) {
      case BOOLEAN -> ArrowType.Bool.INSTANCE;
      case INTEGER -> new ArrowType.Int(32, true);
      case LONG -> new ArrowType.Int(64, true);
      case FLOAT -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
      case DOUBLE -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
      case DATE -> new ArrowType.Date(DateUnit.DAY);
      case TIME -> new ArrowType.Time(TimeUnit.MICROSECOND, 64);
      case TIMESTAMP -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, zone);
      case TIMESTAMP_NANO -> new ArrowType.Timestamp(TimeUnit.NANOSECOND, zone);
      case STRING -> ArrowType.Utf8.INSTANCE;
      case UUID -> new ArrowType.FixedSizeBinary(16);
      case FIXED -> new ArrowType.FixedSizeBinary(((Types.FixedType) type).length());
      case BINARY, GEOMETRY, GEOGRAPHY -> ArrowType.Binary.INSTANCE;
      case DECIMAL -> {
        Types.DecimalType decimal = (Types.DecimalType) type;
        yield new ArrowType.Decimal(decimal.precision(), decimal.scale(), 128);
      }
      case STRUCT -> ArrowType.Struct.INSTANCE;
      case LIST -> ArrowType.List.INSTANCE;
      case MAP -> new ArrowType.Map(false);
      case UNKNOWN -> ArrowType.Null.INSTANCE;
      default -> throw new VarveException("Varve doesn't know Iceberg's type " + type);
    };
  }
}
