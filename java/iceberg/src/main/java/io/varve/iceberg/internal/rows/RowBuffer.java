package io.varve.iceberg.internal.rows;

import io.varve.internal.Vectors;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.iceberg.Schema;

/** Collects a host's rows in Arrow vectors, which start small and are reused. */
public final class RowBuffer<D> implements AutoCloseable {
  /** Holds every row that is on its way to or from native code. */
  public static final BufferAllocator ALLOCATOR = new RootAllocator();

  private static final int INITIAL_ROWS = 16;

  private final StructVector vector;
  private final ValueWriter writer;
  private int rows;
  private long bytes;

  public <S> RowBuffer(WriteAdapter<D, S> adapter, Schema schema, S engineSchema) {
    this.vector = (StructVector) ArrowFields.of("row", schema.asStruct()).createVector(ALLOCATOR);
    this.writer = adapter.writer(schema.asStruct(), engineSchema, vector);
    vector.setInitialCapacity(INITIAL_ROWS);
    vector.allocateNew();
  }

  public void add(D row) {
    bytes += writer.write(rows, row);
    rows++;
  }

  public int rows() {
    return rows;
  }

  /** About the size of the rows' values. */
  public long bytes() {
    return bytes;
  }

  /** A view of the rows, which is valid until the buffer changes and is not to be closed. */
  public VectorSchemaRoot batch() {
    vector.setValueCount(rows);
    return new VectorSchemaRoot(
        vector.getField().getChildren(), vector.getChildrenFromFields(), rows);
  }

  /** Forgets the rows, and keeps the memory. */
  public void reset() {
    Vectors.reset(vector);
    rows = 0;
    bytes = 0;
  }

  /** Forgets the rows, and frees most of the memory. */
  public void shrink() {
    vector.clear();
    vector.setInitialCapacity(INITIAL_ROWS);
    vector.allocateNew();
    rows = 0;
    bytes = 0;
  }

  @Override
  public void close() {
    vector.close();
  }
}
