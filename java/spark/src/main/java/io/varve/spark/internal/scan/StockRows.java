package io.varve.spark.internal.scan;

import java.io.Closeable;
import java.io.IOException;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.arrow.ArrowWriter;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.ArrowUtils;

/** The rows of one of Spark's own readers, as Arrow batches. */
final class StockRows extends ArrowReader {
  private static final int BATCH_ROWS = 4096;
  private static final long BATCH_BYTES = 16 << 20;

  private final scala.collection.Iterator<InternalRow> rows;
  private final StructType schema;

  StockRows(scala.collection.Iterator<InternalRow> rows, StructType schema) {
    super(ArrowUtils.rootAllocator());
    this.rows = rows;
    this.schema = schema;
  }

  @Override
  public boolean loadNextBatch() throws IOException {
    VectorSchemaRoot batch = getVectorSchemaRoot();
    // New buffers, because the results of the last batch may share the old ones.
    batch.clear();
    ArrowWriter writer = ArrowWriter.create(batch);
    int count = 0;
    while (count < BATCH_ROWS && writer.sizeInBytes() < BATCH_BYTES && rows.hasNext()) {
      writer.write(rows.next());
      count++;
    }
    writer.finish();
    return count > 0;
  }

  @Override
  public long bytesRead() {
    return 0;
  }

  @Override
  protected void closeReadSource() throws IOException {
    if (rows instanceof Closeable reader) {
      reader.close();
    }
  }

  @Override
  protected Schema readSchema() {
    return ArrowUtils.toArrowSchema(schema, "UTC", false, false);
  }
}
