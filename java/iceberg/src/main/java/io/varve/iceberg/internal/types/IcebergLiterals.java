package io.varve.iceberg.internal.types;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.data.GenericDataUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;

/**
 * Converts between Iceberg's internal values and the classes that {@link io.varve.Filter} takes.
 */
public final class IcebergLiterals {
  private IcebergLiterals() {}

  /** Whether a type is a timestamp that stands for an instant. */
  public static boolean hasZone(Type type) {
    return type.equals(Types.TimestampType.withZone())
        || type.equals(Types.TimestampNanoType.withZone());
  }

  static Object toVarve(Type type, Object value) {
    if (value == null) {
      return null;
    }
    Object generic = GenericDataUtil.internalToGeneric(type, value);
    if (generic instanceof OffsetDateTime timestamp) {
      return timestamp.toInstant();
    }
    return generic instanceof ByteBuffer bytes ? ByteBuffers.toByteArray(bytes) : generic;
  }

  /**
   * Converts a value to Iceberg's internal form. The result is empty unless the value already fits
   * the type exactly, so that no cast rule is needed.
   */
  public static Optional<Object> toIceberg(Type type, Object value) {
    try {
      return Optional.ofNullable(convert(type, value));
    } catch (ArithmeticException outOfRange) {
      return Optional.empty();
    }
  }

  private static Object convert(Type type, Object value) {
    return switch (type.typeId()) {
      case BOOLEAN -> value instanceof Boolean ? value : null;
      case INTEGER -> value instanceof Long number ? (Object) Math.toIntExact(number) : null;
      case LONG -> value instanceof Long ? value : null;
      case FLOAT -> value instanceof Float ? value : null;
      case DOUBLE -> value instanceof Double ? value : null;
      case STRING -> value instanceof String ? value : null;
      case UUID -> value instanceof UUID ? value : null;
      case BINARY, FIXED -> value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : null;
      case DECIMAL -> decimal(value, ((Types.DecimalType) type).scale());
      case DATE -> value instanceof LocalDate day ? (Object) DateTimeUtil.daysFromDate(day) : null;
      case TIME ->
          value instanceof LocalTime time ? (Object) DateTimeUtil.microsFromTime(time) : null;
      case TIMESTAMP -> sinceEpoch(type, value, 6);
      case TIMESTAMP_NANO -> sinceEpoch(type, value, 9);
      default -> null;
    };
  }

  private static BigDecimal decimal(Object value, int scale) {
    Object number = value instanceof Long whole ? BigDecimal.valueOf(whole) : value;
    return number instanceof BigDecimal decimal ? decimal.setScale(scale) : null;
  }

  private static Long sinceEpoch(Type type, Object value, int digits) {
    Instant instant;
    if (hasZone(type) && value instanceof Instant given) {
      instant = given;
    } else if (!hasZone(type) && value instanceof LocalDateTime local) {
      instant = local.toInstant(ZoneOffset.UTC);
    } else {
      return null;
    }
    return BigDecimal.valueOf(instant.getEpochSecond())
        .add(BigDecimal.valueOf(instant.getNano(), 9))
        .movePointRight(digits)
        .longValueExact();
  }
}
