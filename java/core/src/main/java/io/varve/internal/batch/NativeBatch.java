package io.varve.internal.batch;

import io.varve.internal.host.Library;
import io.varve.internal.jni.CData;
import io.varve.internal.jni.Handle;
import io.varve.internal.jni.Native;
import io.varve.internal.jni.Wire;
import java.util.List;
import java.util.Map;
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

  /**
   * Makes a batch of some of these rows, in which some Variants come from {@code values}.
   *
   * @param picks has, for a column of both batches, each row's row in {@code values}, or -1 for a
   *     row that keeps its own value
   */
  public NativeBatch filled(int[] chosen, NativeBatch values, Map<String, int[]> picks) {
    List<List<Object>> columns =
        picks.entrySet().stream().map(it -> List.<Object>of(it.getKey(), it.getValue())).toList();
    Object call =
        Wire.object("batch", id(), "rows", chosen, "values", values.id(), "columns", columns);
    return new NativeBatch(Native.command("fill", call, Long.class), chosen.length);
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
