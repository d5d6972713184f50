package io.varve.internal.write;

import io.varve.BatchWriter;
import java.io.IOException;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;

/** The overloads of {@code write} that are the same in every writer. */
public abstract class BaseBatchWriter implements BatchWriter {
  protected BaseBatchWriter() {}

  @Override
  public void write(VectorSchemaRoot batch) throws IOException {
    write(batch, null);
  }

  @Override
  public void write(ArrowReader batches) throws IOException {
    while (batches.loadNextBatch()) {
      write(batches.getVectorSchemaRoot(), batches);
    }
  }
}
