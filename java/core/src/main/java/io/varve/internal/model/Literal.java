package io.varve.internal.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.UUID;

/**
 * A Java value encoded as a Variant primitive. Filters, constants and bounds hold their values in
 * this form.
 */
public record Literal(byte[] bytes) implements Serializable {
  private static final int NULL = 0;
  private static final int TRUE = 1;
  private static final int FALSE = 2;
  private static final int INT64 = 6;
  private static final int DOUBLE = 7;
  private static final int DECIMAL16 = 10;
  private static final int DATE = 11;
  private static final int TIMESTAMP = 12;
  private static final int TIMESTAMP_NTZ = 13;
  private static final int FLOAT = 14;
  private static final int BINARY = 15;
  private static final int STRING = 16;
  private static final int TIME = 17;
  private static final int TIMESTAMP_NANOS = 18;
  private static final int TIMESTAMP_NTZ_NANOS = 19;
  private static final int UUID_TYPE = 20;
  private static final int SHORT_STRING_TAG = 1;
  private static final int MAX_DIGITS = 38;

  /** Encodes null, or a value of one of the classes that {@link io.varve.Filter} lists. */
  public static Literal of(Object value) {
    return new Literal(encode(value));
  }

  private static byte[] encode(Object value) {
    if (value == null) {
      return start(NULL, 0).array();
    } else if (value instanceof Boolean bool) {
      return start(bool ? TRUE : FALSE, 0).array();
    } else if (value instanceof Long
        || value instanceof Integer
        || value instanceof Short
        || value instanceof Byte) {
      return start(INT64, 8).putLong(((Number) value).longValue()).array();
    } else if (value instanceof Double number) {
      return start(DOUBLE, 8).putDouble(number).array();
    } else if (value instanceof Float number) {
      return start(FLOAT, 4).putFloat(number).array();
    } else if (value instanceof BigDecimal number) {
      return decimal(number.scale() < 0 ? number.setScale(0) : number);
    } else if (value instanceof CharSequence text) {
      return sized(STRING, text.toString().getBytes(UTF_8));
    } else if (value instanceof byte[] bytes) {
      return sized(BINARY, bytes);
    } else if (value instanceof UUID id) {
      return start(UUID_TYPE, 16)
          .order(ByteOrder.BIG_ENDIAN)
          .putLong(id.getMostSignificantBits())
          .putLong(id.getLeastSignificantBits())
          .array();
    } else if (value instanceof LocalDate date) {
      return start(DATE, 4).putInt(Math.toIntExact(date.toEpochDay())).array();
    } else if (value instanceof LocalTime time && time.toNanoOfDay() % 1000 == 0) {
      return start(TIME, 8).putLong(time.toNanoOfDay() / 1000).array();
    } else if (value instanceof LocalDateTime local) {
      return timestamp(local.toInstant(ZoneOffset.UTC), TIMESTAMP_NTZ, TIMESTAMP_NTZ_NANOS);
    } else if (value instanceof Instant instant) {
      return timestamp(instant, TIMESTAMP, TIMESTAMP_NANOS);
    }
    throw new IllegalArgumentException(
        "Not a supported literal: " + value + " (" + value.getClass().getName() + ")");
  }

  /** Decodes the value. Every integer is returned as a {@code Long}. */
  public Object value() {
    ByteBuffer in = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    int header = Byte.toUnsignedInt(in.get());
    if ((header & 3) == SHORT_STRING_TAG) {
      return new String(bytes, 1, header >> 2, UTF_8);
    }
    return switch (header >> 2) {
      case NULL -> null;
      case TRUE -> true;
      case FALSE -> false;
      case INT64 -> in.getLong();
      case DOUBLE -> in.getDouble();
      case FLOAT -> in.getFloat();
      case DECIMAL16 ->
          new BigDecimal(
              BigInteger.valueOf(in.getLong(10))
                  .shiftLeft(64)
                  .add(new BigInteger(Long.toUnsignedString(in.getLong(2)))),
              bytes[1]);
      case STRING -> new String(bytes, 5, in.getInt(), UTF_8);
      case BINARY -> Arrays.copyOfRange(bytes, 5, bytes.length);
      case UUID_TYPE -> new UUID(in.order(ByteOrder.BIG_ENDIAN).getLong(), in.getLong());
      case DATE -> LocalDate.ofEpochDay(in.getInt());
      case TIME -> LocalTime.MIDNIGHT.plus(in.getLong(), ChronoUnit.MICROS);
      case TIMESTAMP -> Instant.EPOCH.plus(in.getLong(), ChronoUnit.MICROS);
      case TIMESTAMP_NANOS -> Instant.EPOCH.plusNanos(in.getLong());
      case TIMESTAMP_NTZ -> LocalDate.EPOCH.atStartOfDay().plus(in.getLong(), ChronoUnit.MICROS);
      case TIMESTAMP_NTZ_NANOS -> LocalDate.EPOCH.atStartOfDay().plusNanos(in.getLong());
      default -> throw new IllegalArgumentException("Not a literal: type " + (header >> 2));
    };
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Literal that && Arrays.equals(bytes, that.bytes);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(bytes);
  }

  private static ByteBuffer start(int type, int length) {
    return ByteBuffer.allocate(1 + length).order(ByteOrder.LITTLE_ENDIAN).put((byte) (type << 2));
  }

  private static byte[] sized(int type, byte[] bytes) {
    return start(type, 4 + bytes.length).putInt(bytes.length).put(bytes).array();
  }

  private static byte[] decimal(BigDecimal number) {
    if (number.precision() > MAX_DIGITS || number.scale() > MAX_DIGITS) {
      throw new IllegalArgumentException("A decimal has at most 38 digits: " + number);
    }
    BigInteger unscaled = number.unscaledValue();
    return start(DECIMAL16, 17)
        .put((byte) number.scale())
        .putLong(unscaled.longValue())
        .putLong(unscaled.shiftRight(64).longValue())
        .array();
  }

  private static byte[] timestamp(Instant instant, int microsType, int nanosType) {
    boolean micros = instant.equals(instant.truncatedTo(ChronoUnit.MICROS));
    BigDecimal seconds =
        BigDecimal.valueOf(instant.getEpochSecond()).add(BigDecimal.valueOf(instant.getNano(), 9));
    return start(micros ? microsType : nanosType, 8)
        .putLong(seconds.movePointRight(micros ? 6 : 9).longValueExact())
        .array();
  }
}
