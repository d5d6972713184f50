package io.varve.spark.internal.plan;

import java.math.BigInteger;
import java.time.Instant;
import java.time.zone.ZoneRules;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Hour;
import org.apache.spark.sql.catalyst.expressions.IntegralDivide;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MillisToTimestamp;
import org.apache.spark.sql.catalyst.expressions.SecondsToTimestamp;
import org.apache.spark.sql.catalyst.expressions.TimeZoneAwareExpression;
import org.apache.spark.sql.catalyst.expressions.TruncTimestamp;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.TimestampType;

/**
 * A grouping by ranges. An expression such as {@code date_trunc} has the same result for any two
 * values that are at least {@code from} and have the same quotient by {@code step}.
 */
record Bucket(Expression value, long from, long step) {
  static final Bucket NONE = new Bucket(null, 0, 1);

  private static final long MINUTE = TimeUnit.MINUTES.toMicros(1);
  private static final long HOUR = TimeUnit.HOURS.toMicros(1);

  /**
   * Since 1973, every zone's offset is a whole number of minutes, and changes only at a whole
   * minute.
   */
  private static final long YEAR_1973 = TimeUnit.DAYS.toMicros(3 * 365 + 1);

  private static final Set<String> HOURS_OR_MORE =
      Set.of("HOUR", "DAY", "DD", "WEEK", "MONTH", "MON", "MM", "QUARTER", "YEAR", "YYYY", "YY");

  static Optional<Bucket> of(Expression expression) {
    if (expression instanceof IntegralDivide divide
        && divide.right() instanceof Literal divisor
        && divisor.value() instanceof Long step
        && step > 1) {
      return Optional.of(new Bucket(divide.left(), 0, step));
    } else if (expression instanceof TruncTimestamp trunc
        && trunc.format() instanceof Literal format) {
      String unit = String.valueOf(format.value()).toUpperCase(Locale.ROOT);
      if (unit.equals("MINUTE") || HOURS_OR_MORE.contains(unit)) {
        return Optional.of(
            ofTime(trunc.timestamp(), step(trunc, unit.equals("MINUTE") ? MINUTE : HOUR)));
      }
    } else if (expression instanceof Hour hour
        && hour.child().dataType() instanceof TimestampType) {
      return Optional.of(ofTime(hour.child(), step(hour, HOUR)));
    } else if (expression instanceof Cast cast
        && cast.dataType() instanceof DateType
        && cast.child().dataType() instanceof TimestampType) {
      return Optional.of(ofTime(cast.child(), step(cast, HOUR)));
    }
    return Optional.empty();
  }

  /** The step within which a unit of time stays the same in an expression's zone. */
  private static long step(TimeZoneAwareExpression expression, long unit) {
    ZoneRules rules = expression.zoneId().getRules();
    long offset = TimeUnit.SECONDS.toMicros(rules.getOffset(Instant.EPOCH).getTotalSeconds());
    return rules.isFixedOffset()
        ? BigInteger.valueOf(offset).gcd(BigInteger.valueOf(unit)).longValue()
        : MINUTE;
  }

  private static Bucket ofTime(Expression time, long micros) {
    if (time instanceof MillisToTimestamp millis) {
      return new Bucket(millis.child(), YEAR_1973 / 1000, micros / 1000);
    } else if (time instanceof SecondsToTimestamp seconds
        && seconds.child().dataType() instanceof IntegralType) {
      return new Bucket(seconds.child(), YEAR_1973 / 1_000_000, micros / 1_000_000);
    }
    return new Bucket(time, YEAR_1973, micros);
  }
}
