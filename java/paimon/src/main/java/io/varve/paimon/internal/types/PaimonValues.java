package io.varve.paimon.internal.types;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeChecks;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.DecimalType;

/** Converts scalars between Paimon's internal classes and those of Varve's literals and bounds. */
public final class PaimonValues {

  private PaimonValues() {}

  /** Converts one of Paimon's values to a literal. Null stays null. */
  public static Object toLiteral(DataType type, Object value) {
    if (value instanceof BinaryString text) {
      return text.toString();
    } else if (value instanceof Decimal number) {
      return number.toBigDecimal();
    } else if (value instanceof Timestamp time) {
      return type.is(DataTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE)
          ? time.toLocalDateTime()
          : time.toLocalDateTime().toInstant(ZoneOffset.UTC);
    } else if (value instanceof Integer days && type.is(DataTypeRoot.DATE)) {
      return LocalDate.ofEpochDay(days);
    } else if (value instanceof Integer millis && type.is(DataTypeRoot.TIME_WITHOUT_TIME_ZONE)) {
      return LocalTime.MIDNIGHT.plus(millis, ChronoUnit.MILLIS);
    } else if (value instanceof Integer || value instanceof Short || value instanceof Byte) {
      return ((Number) value).longValue();
    }
    return value;
  }

  /** The value of this type that equals a literal, if there is one without a cast. */
  public static Optional<Object> fromLiteral(DataType type, Object literal) {
    return Optional.ofNullable(
        switch (type.getTypeRoot()) {
          case BOOLEAN -> literal instanceof Boolean ? literal : null;
          case TINYINT -> literal instanceof Long n && n == n.byteValue() ? n.byteValue() : null;
          case SMALLINT -> literal instanceof Long n && n == n.shortValue() ? n.shortValue() : null;
          case INTEGER -> literal instanceof Long n && n == n.intValue() ? n.intValue() : null;
          case BIGINT -> literal instanceof Long ? literal : null;
          case FLOAT -> literal instanceof Float ? literal : null;
          case DOUBLE -> literal instanceof Double ? literal : null;
          case DECIMAL ->
              decimal(
                  (DecimalType) type, literal instanceof Long n ? BigDecimal.valueOf(n) : literal);
          case CHAR, VARCHAR -> literal instanceof String s ? BinaryString.fromString(s) : null;
          case BINARY, VARBINARY -> literal instanceof byte[] ? literal : null;
          case DATE -> literal instanceof LocalDate day ? Math.toIntExact(day.toEpochDay()) : null;
          case TIME_WITHOUT_TIME_ZONE ->
              literal instanceof LocalTime time
                      && time.toNanoOfDay() % PaimonColumns.NANOS_PER_MILLI == 0
                  ? time.get(ChronoField.MILLI_OF_DAY)
                  : null;
          case TIMESTAMP_WITHOUT_TIME_ZONE ->
              literal instanceof LocalDateTime time ? timestamp(type, time) : null;
          case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
              literal instanceof Instant time
                  ? timestamp(type, LocalDateTime.ofInstant(time, ZoneOffset.UTC))
                  : null;
          default -> null;
        });
  }

  private static Decimal decimal(DecimalType type, Object literal) {
    return literal instanceof BigDecimal number
            && number.stripTrailingZeros().scale() <= type.getScale()
        ? Decimal.fromBigDecimal(number, type.getPrecision(), type.getScale())
        : null;
  }

  private static Timestamp timestamp(DataType type, LocalDateTime local) {
    Timestamp time = Timestamp.fromLocalDateTime(local);
    boolean millis = DataTypeChecks.getPrecision(type) <= PaimonColumns.MILLIS_PRECISION;
    return time.getNanoOfMillisecond() % (millis ? PaimonColumns.NANOS_PER_MILLI : 1000) == 0
        ? time
        : null;
  }
}
