package io.varve.internal;

import io.varve.BatchWriter;
import java.io.IOException;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Turns each way of passing a batch into a {@link NativeBatch}. */
public abstract class BatchSink implements BatchWriter {
  /** Writes a batch, which is closed when this returns. */
  protected abstract void accept(NativeBatch batch) throws IOException;

  @Override
  public final void write(VectorSchemaRoot batch) throws IOException {
    write(batch, null);
  }

  @Override
  public final void write(VectorSchemaRoot batch, DictionaryProvider dictionaries)
      throws IOException {
    try (NativeBatch imported = NativeBatch.of(batch, dictionaries)) {
      accept(imported);
    }
  }

  @Override
  public final void write(ArrowReader batches) throws IOException {
    while (batches.loadNextBatch()) {
      write(batches.getVectorSchemaRoot(), batches);
    }
  }

  @Override
  public final void write(long arrayAddress, long schemaAddress) throws IOException {
    try (NativeBatch imported = NativeBatch.of(arrayAddress, schemaAddress)) {
      accept(imported);
    }
  }
}
