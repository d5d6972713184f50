package io.varve.iceberg.internal.types;

import io.varve.internal.batch.RowBuffer;
import io.varve.internal.batch.ValueWriter;
import io.varve.internal.batch.ValueWriters;
import java.io.Closeable;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.StructType;

/**
 * Copies a host's rows into Arrow vectors.
 *
 * @param <D> the class of a row
 * @param <S> the class of the host's own schemas
 */
public interface WriteAdapter<D, S> {
  /** The class that Iceberg registers the host's format models under. */
  Class<D> rowClass();

  /**
   * A writer of whole rows, made with {@link ValueWriters}. The vector has a child for each field,
   * in order.
   *
   * @param engineSchema null if the caller gave none
   */
  ValueWriter writer(StructType type, S engineSchema, StructVector vector);

  default RowBuffer buffer(Schema schema, S engineSchema) {
    return new RowBuffer(
        IcebergColumns.forRead(schema), vector -> writer(schema.asStruct(), engineSchema, vector));
  }

  /**
   * Called for each file, on the thread that opens it. Iceberg can't abort a file, so a host whose
   * task dies may close {@code discard} to free the writer. That has no effect on a complete file.
   */
  default void opened(Closeable discard) {}
}
