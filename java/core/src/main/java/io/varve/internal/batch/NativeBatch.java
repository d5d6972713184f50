package io.varve.internal.batch;

import io.varve.internal.host.Library;
import io.varve.internal.jni.CData;
import io.varve.internal.jni.Handle;
import io.varve.internal.jni.Native;
import org.apache.arrow.c.Data;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;

/**
 * A batch that native code has imported and validated once, for any number of writers and kernels.
 * It shares the caller's buffers, so they must not change until it is closed.
 */
public final class NativeBatch implements AutoCloseable {
  private final Handle handle;
  private final int rows;

  private NativeBatch(long handle, int rows) {
    this.handle = new Handle(handle);
    this.rows = rows;
  }

  /** Imports an Arrow Java batch. {@code dictionaries} may be null. */
  public static NativeBatch of(VectorSchemaRoot batch, DictionaryProvider dictionaries) {
    try (CData structs = new CData()) {
      Data.exportVectorSchemaRoot(
          CData.allocatorOf(batch), batch, dictionaries, structs.array, structs.schema);
      long handle =
          Native.importBatch(structs.array.memoryAddress(), structs.schema.memoryAddress());
      return new NativeBatch(handle, batch.getRowCount());
    }
  }

  /** Imports a batch from C Data structs, and takes ownership of both even on failure. */
  public static NativeBatch of(long arrayAddress, long schemaAddress) {
    Library.require();
    long handle = Native.importBatch(arrayAddress, schemaAddress);
    return new NativeBatch(handle, Native.command("batchRows", handle, Integer.class));
  }

  public int rows() {
    return rows;
  }

  public long id() {
    return handle.id();
  }

  @Override
  public void close() {
    handle.close();
  }
}
