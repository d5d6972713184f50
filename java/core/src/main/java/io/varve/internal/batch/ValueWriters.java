package io.varve.internal.batch;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.ToIntFunction;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.TimeMicroVector;
import org.apache.arrow.vector.TimeMilliVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;

/** The building blocks from which each host's adapter makes its {@link ValueWriter}s. */
public final class ValueWriters {
  /**
   * Gets the field of a struct, or the element of a list, at a position. The result may be null.
   */
  public interface Getter {
    Object get(Object container, int position);
  }

  private static final long OFFSET_BYTES = 4;

  private ValueWriters() {}

  /**
   * Returns a writer that applies {@code convert} to each value before it passes the value on. The
   * result may be null, as it is where Paimon converts a decimal that is too large for its column.
   */
  public static ValueWriter converting(Function<Object, Object> convert, ValueWriter writer) {
    return (index, value) -> {
      Object converted = convert.apply(value);
      return converted == null ? 1 : writer.write(index, converted);
    };
  }

  /**
   * A writer of any primitive. It takes a {@code Boolean}, a {@code BigDecimal}, any other {@code
   * Number} in the vector's unit, or a {@code byte[]} for strings, UUIDs and binary. Strings and
   * binary can also be a {@code ByteBuffer}.
   */
  public static ValueWriter primitive(FieldVector vector) {
    if (vector instanceof BaseVariableWidthVector bytes) {
      return (index, value) -> {
        if (value instanceof ByteBuffer buffer) {
          int length = buffer.remaining();
          bytes.setSafe(index, buffer, buffer.position(), length);
          return OFFSET_BYTES + length;
        }
        bytes.setSafe(index, (byte[]) value);
        return OFFSET_BYTES + ((byte[]) value).length;
      };
    } else if (vector instanceof BaseFixedWidthVector fixed) {
      int width = fixed.getTypeWidth();
      Setter setter = setter(fixed);
      return (index, value) -> {
        setter.set(index, value);
        return width;
      };
    }
    return (index, value) -> 0;
  }

  private interface Setter {
    void set(int index, Object value);
  }

  private static Setter setter(BaseFixedWidthVector vector) {
    if (vector instanceof BitVector bits) {
      return (index, value) -> bits.setSafe(index, (Boolean) value ? 1 : 0);
    } else if (vector instanceof BaseIntVector integers) {
      return (index, value) ->
          integers.setWithPossibleTruncate(index, ((Number) value).longValue());
    } else if (vector instanceof Float4Vector floats) {
      return (index, value) -> floats.setSafe(index, (Float) value);
    } else if (vector instanceof Float8Vector doubles) {
      return (index, value) -> doubles.setSafe(index, (Double) value);
    } else if (vector instanceof DateDayVector days) {
      return (index, value) -> days.setSafe(index, (Integer) value);
    } else if (vector instanceof TimeMilliVector times) {
      return (index, value) -> times.setSafe(index, (Integer) value);
    } else if (vector instanceof TimeMicroVector times) {
      return (index, value) -> times.setSafe(index, (Long) value);
    } else if (vector instanceof TimeStampVector timestamps) {
      return (index, value) -> timestamps.setSafe(index, (Long) value);
    } else if (vector instanceof DecimalVector decimals) {
      return (index, value) -> decimals.setSafe(index, checked((BigDecimal) value, decimals));
    }
    FixedSizeBinaryVector fixed = (FixedSizeBinaryVector) vector;
    return (index, value) -> fixed.setSafe(index, checked((byte[]) value, fixed));
  }

  private static BigDecimal checked(BigDecimal value, DecimalVector vector) {
    if (value.scale() != vector.getScale() || value.precision() > vector.getPrecision()) {
      throw new IllegalArgumentException(
          "Cannot write %s to %s, a decimal(%d,%d)"
              .formatted(value, vector.getName(), vector.getPrecision(), vector.getScale()));
    }
    return value;
  }

  private static byte[] checked(byte[] value, FixedSizeBinaryVector vector) {
    if (value.length != vector.getByteWidth()) {
      throw new IllegalArgumentException(
          "Cannot write %d bytes to %s, a fixed[%d]"
              .formatted(value.length, vector.getName(), vector.getByteWidth()));
    }
    return value;
  }

  /** A writer of Variants, given functions that get a Variant's value and metadata bytes. */
  public static ValueWriter variant(
      FieldVector vector, Function<Object, Object> value, Function<Object, Object> metadata) {
    return struct(
        vector,
        (variant, position) -> (position == 0 ? value : metadata).apply(variant),
        (position, part) -> primitive(part));
  }

  /**
   * A writer of structs. {@code fields} makes the writer of each field, given its position and its
   * vector.
   */
  public static ValueWriter struct(
      FieldVector vector, Getter getter, BiFunction<Integer, FieldVector, ValueWriter> fields) {
    StructVector structs = (StructVector) vector;
    List<FieldVector> children = structs.getChildrenFromFields();
    ValueWriter[] writers = new ValueWriter[children.size()];
    Arrays.setAll(writers, position -> fields.apply(position, children.get(position)));
    return (index, struct) -> {
      structs.setIndexDefined(index);
      long bytes = 0;
      for (int position = 0; position < writers.length; position++) {
        Object value = getter.get(struct, position);
        bytes += value == null ? 1 : writers[position].write(index, value);
      }
      return bytes;
    };
  }

  /** A writer of lists. {@code elements} makes the writer of the elements, given their vector. */
  public static ValueWriter list(
      FieldVector vector,
      ToIntFunction<Object> size,
      Getter getter,
      Function<FieldVector, ValueWriter> elements) {
    ListVector lists = (ListVector) vector;
    ValueWriter writer = elements.apply(lists.getDataVector());
    return (index, list) -> {
      int start = lists.startNewValue(index);
      int count = size.applyAsInt(list);
      long bytes = OFFSET_BYTES;
      for (int position = 0; position < count; position++) {
        Object value = getter.get(list, position);
        bytes += value == null ? 1 : writer.write(start + position, value);
      }
      lists.endValue(index, count);
      return bytes;
    };
  }

  /** A writer of maps. {@code entries} gives access to a map's keys and values by position. */
  public static ValueWriter map(
      FieldVector vector,
      Function<Object, Entries> entries,
      Function<FieldVector, ValueWriter> keys,
      Function<FieldVector, ValueWriter> values) {
    Getter part =
        (entry, position) -> {
          Object value = ((Object[]) entry)[position];
          return position == 0
              ? Objects.requireNonNull(value, () -> "A key of " + vector.getName() + " is null")
              : value;
        };
    return converting(
        entries::apply,
        list(
            vector,
            map -> ((Entries) map).size(),
            (map, position) -> ((Entries) map).get(position),
            data ->
                struct(
                    data,
                    part,
                    (position, child) -> (position == 0 ? keys : values).apply(child))));
  }

  /** A map's keys and values, by position. */
  public record Entries(int size, IntFunction<Object> keys, IntFunction<Object> values) {
    Object[] get(int position) {
      return new Object[] {keys.apply(position), values.apply(position)};
    }
  }
}
