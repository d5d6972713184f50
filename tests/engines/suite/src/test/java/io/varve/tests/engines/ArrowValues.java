package io.varve.tests.engines;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.varve.tests.stock.TypedText;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.TimeStampMicroTZVector;
import org.apache.arrow.vector.TimeStampMicroVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.MapVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.spark.types.variant.Variant;

/** The cells of Arrow batches as Java values that compare by {@code equals}. */
final class ArrowValues {
  private ArrowValues() {}

  static Variant variant(FieldVector vector, int row) {
    StructVector struct = (StructVector) vector;
    return struct.isNull(row)
        ? null
        : new Variant(
            struct.getChild("value", VarBinaryVector.class).get(row),
            struct.getChild("metadata", VarBinaryVector.class).get(row));
  }

  /** A Variant comes as its {@link TypedText}, and bytes in a buffer. */
  static Object get(FieldVector vector, int row) {
    if (vector.isNull(row)) {
      return null;
    } else if (vector instanceof StructVector) {
      return TypedText.of(variant(vector, row));
    } else if (vector instanceof VarCharVector strings) {
      return strings.getObject(row).toString();
    } else if (vector instanceof VarBinaryVector bytes) {
      return ByteBuffer.wrap(bytes.get(row));
    } else if (vector instanceof DateDayVector days) {
      return LocalDate.ofEpochDay(days.get(row));
    } else if (vector instanceof TimeStampMicroTZVector micros) {
      return Instant.EPOCH.plus(micros.get(row), ChronoUnit.MICROS);
    } else if (vector instanceof TimeStampMicroVector micros) {
      return LocalDate.EPOCH.atStartOfDay().plus(micros.get(row), ChronoUnit.MICROS);
    }
    return vector.getObject(row);
  }

  /** A cell of an ordinary column. A struct comes as the list of its fields. */
  static Object nested(FieldVector vector, int row) {
    if (vector.isNull(row)) {
      return null;
    } else if (vector instanceof StructVector) {
      return vector.getChildrenFromFields().stream().map(field -> nested(field, row)).toList();
    } else if (vector instanceof ListVector lists) {
      List<Object> elements =
          IntStream.range(lists.getElementStartIndex(row), lists.getElementEndIndex(row))
              .mapToObj(at -> nested(lists.getDataVector(), at))
              .toList();
      if (!(vector instanceof MapVector)) {
        return elements;
      }
      Map<Object, Object> map = new HashMap<>();
      elements.forEach(entry -> map.put(((List<?>) entry).get(0), ((List<?>) entry).get(1)));
      return map;
    }
    return get(vector, row);
  }

  /** The reverse of {@link #nested}, for rows that are set in order. */
  static void set(FieldVector vector, int row, Object cell) {
    if (cell == null) {
      vector.setNull(row);
    } else if (cell instanceof Map<?, ?> map) {
      set(
          vector,
          row,
          map.entrySet().stream().map(it -> Arrays.asList(it.getKey(), it.getValue())).toList());
    } else if (vector instanceof ListVector lists && cell instanceof List<?> elements) {
      int first = lists.startNewValue(row);
      for (int i = 0; i < elements.size(); i++) {
        set(lists.getDataVector(), first + i, elements.get(i));
      }
      lists.endValue(row, elements.size());
    } else if (vector instanceof StructVector structs && cell instanceof List<?> fields) {
      structs.setIndexDefined(row);
      for (int i = 0; i < fields.size(); i++) {
        set((FieldVector) structs.getChildByOrdinal(i), row, fields.get(i));
      }
    } else if (vector instanceof VarCharVector strings) {
      strings.setSafe(row, ((String) cell).getBytes(UTF_8));
    } else if (vector instanceof BitVector bits) {
      bits.setSafe(row, (Boolean) cell ? 1 : 0);
    } else if (vector instanceof Float8Vector doubles) {
      doubles.setSafe(row, (Double) cell);
    } else if (vector instanceof DecimalVector decimals) {
      decimals.setSafe(row, (BigDecimal) cell);
    } else {
      ((BaseIntVector) vector).setWithPossibleTruncate(row, ((Number) cell).longValue());
    }
  }
}
