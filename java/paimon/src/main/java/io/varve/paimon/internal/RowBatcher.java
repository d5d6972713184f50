package io.varve.paimon.internal;

import io.varve.VarveException;
import io.varve.internal.Vectors;
import java.lang.ref.Cleaner;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.SmallIntVector;
import org.apache.arrow.vector.TimeMilliVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.TinyIntVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.MapVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.DataGetters;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalMap;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.data.variant.Variant;
import org.apache.paimon.memory.MemorySegment;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeChecks;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.RowType;

/** Copies Paimon's rows into one Arrow batch, whose buffers are reused. */
final class RowBatcher implements AutoCloseable {
  // Enough to hide the cost of a native call, and little for a task with many open partitions.
  private static final int FULL_BYTES = 1 << 20;
  private static final int FULL_ROWS = 8192;
  private static final Cleaner CLEANER = Cleaner.create();

  /** Copies a value that is not null. A slot that nothing is copied to stays null. */
  private interface Copier {
    void copy(DataGetters from, int position, int slot);
  }

  private final VectorSchemaRoot batch;
  private final Copier[] fields;
  // A failed Paimon job doesn't close all its writers, and Arrow frees nothing by itself.
  private final Cleaner.Cleanable cleanable;
  private int rows;
  private long bytes;

  RowBatcher(RowType type) {
    batch = VectorSchemaRoot.create(new Schema(ArrowFields.of(type)), ArrowMemory.ALLOCATOR);
    fields = copiers(batch.getFieldVectors(), type.getFieldTypes());
    cleanable = CLEANER.register(this, batch::close);
  }

  void add(InternalRow row) {
    copyFields(fields, row, rows++);
  }

  boolean isEmpty() {
    return rows == 0;
  }

  boolean isFull() {
    return rows >= FULL_ROWS || bytes >= FULL_BYTES;
  }

  /** About the size of the rows, uncompressed. */
  long bytes() {
    return bytes;
  }

  /** The rows since {@link #clear}. It is always the same object. */
  VectorSchemaRoot batch() {
    batch.setRowCount(rows);
    return batch;
  }

  /** Empties the batch, and keeps its buffers for the next. */
  void clear() {
    batch.getFieldVectors().forEach(Vectors::reset);
    rows = 0;
    bytes = 0;
  }

  /** Empties the batch, and leaves its buffers to whoever shares them. */
  void release() {
    batch.clear();
    clear();
  }

  @Override
  public void close() {
    cleanable.clean();
  }

  private void copyFields(Copier[] copiers, InternalRow row, int slot) {
    bytes += (long) Long.BYTES * copiers.length;
    for (int i = 0; i < copiers.length; i++) {
      if (!row.isNullAt(i)) {
        copiers[i].copy(row, i, slot);
      }
    }
  }

  private void copyElements(Copier copier, InternalArray array, int firstSlot) {
    bytes += (long) Long.BYTES * array.size();
    for (int i = 0; i < array.size(); i++) {
      if (!array.isNullAt(i)) {
        copier.copy(array, i, firstSlot + i);
      }
    }
  }

  private Copier[] copiers(List<FieldVector> vectors, List<DataType> types) {
    Copier[] copiers = new Copier[types.size()];
    Arrays.setAll(copiers, i -> copier(vectors.get(i), types.get(i)));
    return copiers;
  }

  private Copier copier(FieldVector to, DataType type) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> (from, i, slot) -> ((BitVector) to).setSafe(slot, from.getBoolean(i) ? 1 : 0);
      case TINYINT -> (from, i, slot) -> ((TinyIntVector) to).setSafe(slot, from.getByte(i));
      case SMALLINT -> (from, i, slot) -> ((SmallIntVector) to).setSafe(slot, from.getShort(i));
      case INTEGER -> (from, i, slot) -> ((IntVector) to).setSafe(slot, from.getInt(i));
      case BIGINT -> (from, i, slot) -> ((BigIntVector) to).setSafe(slot, from.getLong(i));
      case FLOAT -> (from, i, slot) -> ((Float4Vector) to).setSafe(slot, from.getFloat(i));
      case DOUBLE -> (from, i, slot) -> ((Float8Vector) to).setSafe(slot, from.getDouble(i));
      case DATE -> (from, i, slot) -> ((DateDayVector) to).setSafe(slot, from.getInt(i));
      case TIME_WITHOUT_TIME_ZONE ->
          (from, i, slot) -> ((TimeMilliVector) to).setSafe(slot, from.getInt(i));
      case DECIMAL -> decimals((DecimalVector) to);
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          timestamps((TimeStampVector) to, DataTypeChecks.getPrecision(type));
      case CHAR, VARCHAR -> (from, i, slot) -> put((VarCharVector) to, slot, from.getString(i));
      case BINARY, VARBINARY, GEOMETRY, GEOGRAPHY ->
          (from, i, slot) -> put((VarBinaryVector) to, slot, ByteBuffer.wrap(from.getBinary(i)));
      case BLOB ->
          (from, i, slot) ->
              put((VarBinaryVector) to, slot, ByteBuffer.wrap(from.getBlob(i).toData()));
      case VARIANT -> variants((StructVector) to);
      case ROW -> structs((StructVector) to, (RowType) type);
      case ARRAY, VECTOR -> lists((ListVector) to, type);
      case MAP, MULTISET -> maps((MapVector) to, type);
    };
  }

  private static Copier decimals(DecimalVector to) {
    return (from, i, slot) -> {
      Decimal value = from.getDecimal(i, to.getPrecision(), to.getScale());
      if (value.isCompact()) {
        to.setSafe(slot, value.toUnscaledLong());
      } else {
        to.setBigEndianSafe(slot, value.toUnscaledBytes());
      }
    };
  }

  private static Copier timestamps(TimeStampVector to, int precision) {
    int perMilli = ArrowFields.perMilli(((ArrowType.Timestamp) to.getField().getType()).getUnit());
    return (from, i, slot) -> {
      Timestamp value = from.getTimestamp(i, precision);
      int fraction = value.getNanoOfMillisecond() / (ArrowFields.NANOS_PER_MILLI / perMilli);
      try {
        to.setSafe(
            slot, Math.addExact(Math.multiplyExact(value.getMillisecond(), perMilli), fraction));
      } catch (ArithmeticException e) {
        throw new VarveException(
            "Column " + to.getName() + ": " + value + " doesn't fit a 64-bit timestamp", e);
      }
    };
  }

  private Copier variants(StructVector to) {
    VarBinaryVector values = to.getChild("value", VarBinaryVector.class);
    VarBinaryVector metadata = to.getChild("metadata", VarBinaryVector.class);
    return (from, i, slot) -> {
      Variant variant = from.getVariant(i);
      to.setIndexDefined(slot);
      put(values, slot, variant.valueBuffer());
      put(metadata, slot, variant.metadataBuffer());
    };
  }

  private Copier structs(StructVector to, RowType type) {
    Copier[] children = copiers(to.getChildrenFromFields(), type.getFieldTypes());
    return (from, i, slot) -> {
      to.setIndexDefined(slot);
      copyFields(children, from.getRow(i, children.length), slot);
    };
  }

  private Copier lists(ListVector to, DataType type) {
    Copier element = copier(to.getDataVector(), PaimonColumns.children(type).get(0));
    boolean vector = type.is(DataTypeRoot.VECTOR);
    return (from, i, slot) -> {
      InternalArray array = vector ? from.getVector(i) : from.getArray(i);
      copyElements(element, array, to.startNewValue(slot));
      to.endValue(slot, array.size());
    };
  }

  private Copier maps(MapVector to, DataType type) {
    StructVector entries = (StructVector) to.getDataVector();
    Copier[] parts = copiers(entries.getChildrenFromFields(), PaimonColumns.children(type));
    return (from, i, slot) -> {
      InternalMap map = from.getMap(i);
      int first = to.startNewValue(slot);
      for (int entry = 0; entry < map.size(); entry++) {
        entries.setIndexDefined(first + entry);
      }
      copyElements(parts[0], map.keyArray(), first);
      copyElements(parts[1], map.valueArray(), first);
      to.endValue(slot, map.size());
    };
  }

  private void put(VarCharVector to, int slot, BinaryString text) {
    MemorySegment[] segments = text.getSegments();
    int length = text.getSizeInBytes();
    bytes += length;
    if (segments.length == 1 && !segments[0].isOffHeap()) {
      to.setSafe(slot, segments[0].getArray(), text.getOffset(), length);
    } else {
      to.setSafe(slot, text.toBytes());
    }
  }

  private void put(VarBinaryVector to, int slot, ByteBuffer value) {
    bytes += value.remaining();
    to.setSafe(slot, value, value.position(), value.remaining());
  }
}
