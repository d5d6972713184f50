package io.varve.iceberg.internal.format;

import io.varve.ColumnStats;
import io.varve.iceberg.internal.types.IcebergLiterals;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.BinaryUtil;
import org.apache.iceberg.util.UnicodeUtil;

/**
 * The bounds of a column or a path, in Iceberg's internal form.
 *
 * @param upper null if no value of the truncated length is an upper bound
 */
record ValueBounds(Object lower, Object upper) {
  /**
   * Returns the bounds, with strings and binary truncated to {@code length}. The result is empty if
   * the type or the values have no bounds.
   */
  static Optional<ValueBounds> of(ColumnStats stats, Type type, int length) {
    Object lower = internal(stats.lowerBound(), type);
    Object upper = internal(stats.upperBound(), type);
    if (lower == null || upper == null) {
      return Optional.empty();
    }
    return Optional.of(
        switch (type.typeId()) {
          case STRING ->
              new ValueBounds(
                  UnicodeUtil.truncateStringMin((String) lower, length),
                  UnicodeUtil.truncateStringMax((String) upper, length));
          case BINARY ->
              new ValueBounds(
                  BinaryUtil.truncateBinaryMin((ByteBuffer) lower, length),
                  BinaryUtil.truncateBinaryMax((ByteBuffer) upper, length));
          default -> new ValueBounds(lower, upper);
        });
  }

  private static Object internal(Optional<Object> bound, Type type) {
    return bound.flatMap(value -> IcebergLiterals.toIceberg(type, value)).orElse(null);
  }
}
