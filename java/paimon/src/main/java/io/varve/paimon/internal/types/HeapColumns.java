package io.varve.paimon.internal.types;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.data.columnar.ColumnVector;
import org.apache.paimon.data.columnar.DecimalColumnVector;
import org.apache.paimon.data.columnar.TimestampColumnVector;
import org.apache.paimon.data.columnar.VectorizedColumnBatch;
import org.apache.paimon.data.columnar.heap.AbstractArrayBasedVector;
import org.apache.paimon.data.columnar.heap.AbstractHeapVector;
import org.apache.paimon.data.columnar.heap.HeapArrayVector;
import org.apache.paimon.data.columnar.heap.HeapBooleanVector;
import org.apache.paimon.data.columnar.heap.HeapByteVector;
import org.apache.paimon.data.columnar.heap.HeapBytesVector;
import org.apache.paimon.data.columnar.heap.HeapDoubleVector;
import org.apache.paimon.data.columnar.heap.HeapFloatVector;
import org.apache.paimon.data.columnar.heap.HeapIntVector;
import org.apache.paimon.data.columnar.heap.HeapLongVector;
import org.apache.paimon.data.columnar.heap.HeapMapVector;
import org.apache.paimon.data.columnar.heap.HeapRowVector;
import org.apache.paimon.data.columnar.heap.HeapShortVector;
import org.apache.paimon.data.columnar.heap.HeapVectorColumnVector;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.VectorType;

/**
 * Copies Arrow batches to Paimon's vectors, a buffer at a time. Paimon's strings and Variants must
 * wrap heap arrays anyway, and so a row that is kept too long never points at freed memory.
 */
public final class HeapColumns {
  private HeapColumns() {}

  /** Copies the batch's first columns, which have the given types. */
  public static VectorizedColumnBatch copy(VectorSchemaRoot batch, List<DataType> types) {
    VectorizedColumnBatch copy = new VectorizedColumnBatch(copy(batch.getFieldVectors(), types));
    copy.setNumRows(batch.getRowCount());
    return copy;
  }

  public static long[] longs(FieldVector from) {
    long[] values = new long[from.getValueCount()];
    view(from.getDataBuffer(), values.length, Long.BYTES).asLongBuffer().get(values);
    return values;
  }

  private static ColumnVector[] copy(List<FieldVector> vectors, List<DataType> types) {
    ColumnVector[] columns = new ColumnVector[types.size()];
    Arrays.setAll(columns, i -> copy(vectors.get(i), types.get(i)));
    return columns;
  }

  public static ColumnVector copy(FieldVector from, DataType type) {
    AbstractHeapVector to = values(from, type, from.getValueCount());
    if (from.getNullCount() > 0) {
      for (int i = 0; i < from.getValueCount(); i++) {
        if (from.isNull(i)) {
          to.setNullAt(i);
        }
      }
    }
    return (ColumnVector) to;
  }

  private static AbstractHeapVector values(FieldVector from, DataType type, int count) {
    List<DataType> inner = PaimonColumns.children(type);
    List<FieldVector> children = from.getChildrenFromFields();
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> {
        HeapBooleanVector to = new HeapBooleanVector(count);
        for (int i = 0; i < count; i++) {
          to.vector[i] = BitVectorHelper.get(from.getDataBuffer(), i) != 0;
        }
        yield to;
      }
      case TINYINT -> {
        HeapByteVector to = new HeapByteVector(count);
        view(from.getDataBuffer(), count, Byte.BYTES).get(to.vector);
        yield to;
      }
      case SMALLINT -> {
        HeapShortVector to = new HeapShortVector(count);
        view(from.getDataBuffer(), count, Short.BYTES).asShortBuffer().get(to.vector);
        yield to;
      }
      case INTEGER, DATE, TIME_WITHOUT_TIME_ZONE -> {
        HeapIntVector to = new HeapIntVector(count);
        view(from.getDataBuffer(), count, Integer.BYTES).asIntBuffer().get(to.vector);
        yield to;
      }
      case BIGINT -> {
        HeapLongVector to = new HeapLongVector(count);
        view(from.getDataBuffer(), count, Long.BYTES).asLongBuffer().get(to.vector);
        yield to;
      }
      case FLOAT -> {
        HeapFloatVector to = new HeapFloatVector(count);
        view(from.getDataBuffer(), count, Float.BYTES).asFloatBuffer().get(to.vector);
        yield to;
      }
      case DOUBLE -> {
        HeapDoubleVector to = new HeapDoubleVector(count);
        view(from.getDataBuffer(), count, Double.BYTES).asDoubleBuffer().get(to.vector);
        yield to;
      }
      case DECIMAL -> new Decimals((DecimalVector) from, count);
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          new Timestamps(from, count, PaimonColumns.unitsPerMilli(type));
      case CHAR, VARCHAR, BINARY, VARBINARY, BLOB, GEOMETRY, GEOGRAPHY -> bytes(from, count);
      case VARIANT ->
          new HeapRowVector(count, bytes(children.get(0), count), bytes(children.get(1), count));
      case ROW -> new HeapRowVector(count, copy(children, inner));
      case ARRAY -> ranges(from, new HeapArrayVector(count, copy(children.get(0), inner.get(0))));
      case VECTOR -> {
        ColumnVector elements = copy(children.get(0), inner.get(0));
        int length = ((VectorType) type).getLength();
        yield ranges(from, new HeapVectorColumnVector(count, elements, length));
      }
      case MAP, MULTISET -> {
        ColumnVector[] entries = copy(children.get(0).getChildrenFromFields(), inner);
        yield ranges(from, new HeapMapVector(count, entries[0], entries[1]));
      }
    };
  }

  private static HeapBytesVector bytes(FieldVector from, int count) {
    HeapBytesVector to = new HeapBytesVector(count);
    int[] offsets = offsets(from);
    for (int i = 0; i < count; i++) {
      to.start[i] = offsets[i];
      to.length[i] = offsets[i + 1] - offsets[i];
    }
    to.buffer = new byte[offsets[count]];
    from.getDataBuffer().getBytes(0, to.buffer);
    return to;
  }

  private static AbstractHeapVector ranges(FieldVector from, AbstractArrayBasedVector to) {
    int[] offsets = offsets(from);
    for (int i = 0; i + 1 < offsets.length; i++) {
      to.putOffsetLength(i, offsets[i], offsets[i + 1] - offsets[i]);
    }
    return to;
  }

  private static int[] offsets(FieldVector from) {
    int[] offsets = new int[from.getValueCount() + 1];
    if (offsets.length > 1) {
      view(from.getOffsetBuffer(), offsets.length, Integer.BYTES).asIntBuffer().get(offsets);
    }
    return offsets;
  }

  private static ByteBuffer view(ArrowBuf buffer, int count, int width) {
    return buffer.nioBuffer(0, count * width).order(ByteOrder.LITTLE_ENDIAN);
  }

  @SuppressWarnings("serial") // Paimon never serializes a vector.
  private static final class Decimals extends HeapLongVector implements DecimalColumnVector {
    // This is used only for a precision that doesn't fit the inherited longs, and is null
    // otherwise.
    private final BigDecimal[] wide;

    Decimals(DecimalVector from, int count) {
      super(count);
      wide = Decimal.isCompact(from.getPrecision()) ? null : new BigDecimal[count];
      for (int i = 0; i < count; i++) {
        if (wide == null) {
          vector[i] = from.getDataBuffer().getLong((long) i * DecimalVector.TYPE_WIDTH);
        } else {
          wide[i] = from.getObject(i);
        }
      }
    }

    @Override
    public Decimal getDecimal(int i, int precision, int scale) {
      return wide == null
          ? Decimal.fromUnscaledLong(vector[i], precision, scale)
          : Decimal.fromBigDecimal(wide[i], precision, scale);
    }
  }

  @SuppressWarnings("serial") // Paimon never serializes a vector.
  private static final class Timestamps extends HeapLongVector implements TimestampColumnVector {
    private final int perMilli;

    Timestamps(FieldVector from, int count, int perMilli) {
      super(count);
      view(from.getDataBuffer(), count, Long.BYTES).asLongBuffer().get(vector);
      this.perMilli = perMilli;
    }

    @Override
    public Timestamp getTimestamp(int i, int precision) {
      return Timestamp.fromEpochMillis(
          Math.floorDiv(vector[i], perMilli),
          Math.floorMod(vector[i], perMilli) * (PaimonColumns.NANOS_PER_MILLI / perMilli));
    }
  }
}
