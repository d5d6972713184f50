package io.varve.tests.engines;

import io.varve.tests.stock.TypedText;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.catalyst.expressions.variant.VariantCastArgs;
import org.apache.spark.sql.catalyst.expressions.variant.VariantGet$;
import org.apache.spark.sql.catalyst.expressions.variant.VariantPathSegment;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.types.variant.Variant;
import org.apache.spark.types.variant.VariantUtil;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.unsafe.types.VariantVal;
import scala.Option;

/** Spark's own {@code try_variant_get} of one path and type, with no session. */
final class SparkGet {
  private static final Map<String, DataType> TYPES = new ConcurrentHashMap<>();

  final String path;
  final String type;
  private final VariantPathSegment[] steps;
  private final VariantCastArgs arguments;

  SparkGet(String path, String type, ZoneId zone) {
    this.path = path;
    this.type = type;
    this.steps = VariantGet$.MODULE$.getParsedPath(path, "try_variant_get");
    this.arguments = new VariantCastArgs(false, Option.apply(zone.getId()), zone);
  }

  /** The result, in the classes that {@link ArrowValues#get} gives. */
  Object from(Variant value) {
    Object result = get(value, TYPES.computeIfAbsent(type, DataType::fromDDL));
    if (result instanceof VariantVal variant) {
      return TypedText.of(unwrap(variant));
    } else if (result instanceof UTF8String string) {
      return string.toString();
    } else if (result instanceof Decimal decimal) {
      return decimal.toJavaBigDecimal();
    } else if (result instanceof byte[] bytes) {
      return ByteBuffer.wrap(bytes);
    } else if (result instanceof Integer days && type.equals("date")) {
      return LocalDate.ofEpochDay(days);
    } else if (result instanceof Long micros && type.equals("timestamp")) {
      return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    } else if (result instanceof Long micros && type.equals("timestamp_ntz")) {
      return LocalDate.EPOCH.atStartOfDay().plus(micros, ChronoUnit.MICROS);
    }
    return result;
  }

  /** What is at the path, before any cast, or null. */
  Variant found(Variant value) {
    return unwrap((VariantVal) get(value, DataTypes.VariantType));
  }

  /** Whether {@code variant_get} would raise: there is a value, and the try form gives none. */
  boolean fails(Variant value) {
    Variant found = found(value);
    return found != null && found.getType() != VariantUtil.Type.NULL && from(value) == null;
  }

  private Object get(Variant value, DataType target) {
    return value == null
        ? null
        : VariantGet$.MODULE$.variantGet(
            new VariantVal(value.getValue(), value.getMetadata()), steps, target, arguments);
  }

  private static Variant unwrap(VariantVal value) {
    return value == null ? null : new Variant(value.getValue(), value.getMetadata());
  }

  @Override
  public String toString() {
    return path + ":" + type;
  }
}
