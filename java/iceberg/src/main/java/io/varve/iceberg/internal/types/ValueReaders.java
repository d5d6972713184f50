package io.varve.iceberg.internal.types;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.function.BiFunction;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.TimeMicroVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.UUIDUtil;

/** The building blocks from which each host's adapter makes its {@link ValueReader}s. */
public final class ValueReaders {
  private ValueReaders() {}

  /** Reads a primitive in Iceberg's internal form: dates and times are numbers. */
  public static ValueReader internal(Type type, FieldVector vector) {
    return switch (type.typeId()) {
      case DATE -> ((DateDayVector) vector)::get;
      case TIME -> ((TimeMicroVector) vector)::get;
      case TIMESTAMP, TIMESTAMP_NANO -> ((TimeStampVector) vector)::get;
      case STRING -> bytes(vector).andThen(bytes -> new String((byte[]) bytes, UTF_8));
      case UUID -> bytes(vector).andThen(bytes -> UUIDUtil.convert((byte[]) bytes));
      case FIXED, BINARY, GEOMETRY, GEOGRAPHY ->
          bytes(vector).andThen(bytes -> ByteBuffer.wrap((byte[]) bytes));
      default -> vector::getObject;
    };
  }

  /** Reads a string, a UUID or binary as a new {@code byte[]}. */
  public static ValueReader bytes(FieldVector vector) {
    if (vector instanceof FixedSizeBinaryVector fixed) {
      return fixed::get;
    }
    BaseVariableWidthVector variable = (BaseVariableWidthVector) vector;
    return index -> {
      int start = variable.getStartOffset(index);
      byte[] bytes = new byte[variable.getEndOffset(index) - start];
      variable.getDataBuffer().getBytes(start, bytes);
      return bytes;
    };
  }

  /** Reads a Variant, which {@code make} builds from its value and its metadata. */
  public static ValueReader variant(FieldVector vector, BiFunction<byte[], byte[], Object> make) {
    ValueReader value = bytes(vector.getChildrenFromFields().get(0));
    ValueReader metadata = bytes(vector.getChildrenFromFields().get(1));
    return index -> make.apply((byte[]) value.read(index), (byte[]) metadata.read(index));
  }

  /** Wraps a reader so that it can be called for a null value too. */
  public static ValueReader nullable(FieldVector vector, ValueReader reader) {
    return index -> vector.isNull(index) ? null : reader.read(index);
  }
}
