package io.varve.internal.batch;

import io.varve.internal.host.Closing;
import io.varve.internal.model.Column;
import io.varve.internal.model.ColumnType;
import java.lang.ref.Cleaner;
import java.util.List;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.StructVector;

/** Collects a host's rows in Arrow vectors, which start small and are reused. */
public final class RowBuffer implements AutoCloseable {
  /** The allocator of all rows that are on their way to or from native code. */
  public static final BufferAllocator ALLOCATOR = new RootAllocator();

  private static final int INITIAL_ROWS = 16;

  private final StructVector vector;
  private final ValueWriter writer;
  // A failed job doesn't close all its writers, and Arrow frees nothing by itself.
  private final Cleaner.Cleanable cleanable;
  private int rows;
  private long bytes;

  /**
   * Creates an empty buffer. {@code writer} is given a struct vector that has a child for each
   * column, and returns the writer that copies whole rows into it.
   */
  public RowBuffer(List<Column> columns, Function<StructVector, ValueWriter> writer) {
    this.vector =
        (StructVector)
            ArrowFields.of(Column.of("row", null, ColumnType.Plain.STRUCT, true, columns))
                .createVector(ALLOCATOR);
    this.writer = writer.apply(vector);
    this.cleanable = Closing.CLEANER.register(this, vector::close);
    shrink();
  }

  public void add(Object row) {
    bytes += writer.write(rows, row);
    rows++;
  }

  public int rows() {
    return rows;
  }

  /** The approximate size of the buffered values. */
  public long bytes() {
    return bytes;
  }

  /**
   * Returns a view of the rows, which is valid until the buffer changes. The caller must not close
   * it.
   */
  public VectorSchemaRoot batch() {
    vector.setValueCount(rows);
    return new VectorSchemaRoot(
        vector.getField().getChildren(), vector.getChildrenFromFields(), rows);
  }

  /** Forgets the rows, and keeps the memory. */
  public void reset() {
    reset(vector);
    rows = 0;
    bytes = 0;
  }

  /** Empties a vector without zeroing the bytes of its values, as its own {@code reset} would. */
  public static void reset(FieldVector vector) {
    if (vector instanceof BaseVariableWidthVector bytes) {
      bytes.setLastSet(-1);
    } else if (vector instanceof StructVector) {
      vector.getChildrenFromFields().forEach(RowBuffer::reset);
    } else {
      vector.reset();
      return;
    }
    vector.getValidityBuffer().setZero(0, vector.getValidityBuffer().capacity());
  }

  /**
   * Drops the rows and allocates new, small vectors. The old memory stays valid for any batch that
   * still shares it.
   */
  public void shrink() {
    vector.clear();
    vector.setInitialCapacity(INITIAL_ROWS);
    vector.allocateNew();
    rows = 0;
    bytes = 0;
  }

  @Override
  public void close() {
    cleanable.clean();
  }
}
