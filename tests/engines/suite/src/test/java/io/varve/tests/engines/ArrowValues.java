package io.varve.tests.engines;

import io.varve.tests.stock.TypedText;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.TimeStampMicroTZVector;
import org.apache.arrow.vector.TimeStampMicroVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.spark.types.variant.Variant;

/** The cells of Varve's batches as Java values that compare by {@code equals}. */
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
}
