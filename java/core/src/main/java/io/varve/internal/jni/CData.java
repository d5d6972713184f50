package io.varve.internal.jni;

import io.varve.internal.host.Library;
import org.apache.arrow.c.ArrowArray;
import org.apache.arrow.c.ArrowSchema;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Schema;

/** A pair of empty C Data structs. Closing it releases what nobody has taken from them. */
public final class CData implements AutoCloseable {
  private static final class Allocator {
    static final BufferAllocator ROOT = new RootAllocator();
  }

  public final ArrowArray array;
  public final ArrowSchema schema;

  public CData() {
    Library.require();
    array = ArrowArray.allocateNew(Allocator.ROOT);
    schema = ArrowSchema.allocateNew(Allocator.ROOT);
  }

  /** The allocator for memory that belongs to no batch. */
  public static BufferAllocator allocator() {
    Library.require();
    return Allocator.ROOT;
  }

  /**
   * Returns the allocator to export a batch with. Arrow can export buffers only through the root
   * allocator that they came from.
   */
  public static BufferAllocator allocatorOf(VectorSchemaRoot batch) {
    return batch.getFieldVectors().isEmpty() ? allocator() : batch.getVector(0).getAllocator();
  }

  /** Imports the batch that native code put in the structs. */
  public VectorSchemaRoot importBatch(BufferAllocator allocator) {
    Schema imported = Data.importSchema(allocator, ArrowSchema.wrap(schema.memoryAddress()), null);
    VectorSchemaRoot batch = VectorSchemaRoot.create(imported, allocator);
    try {
      importInto(batch, allocator, null);
      return batch;
    } catch (RuntimeException | Error e) {
      batch.close();
      throw e;
    }
  }

  /** Imports the array into an existing batch, and leaves its struct empty for the next array. */
  public void importInto(
      VectorSchemaRoot batch, BufferAllocator allocator, DictionaryProvider dictionaries) {
    // Arrow's import closes the struct that it is given, so this passes a wrapper of the same
    // address.
    Data.importIntoVectorSchemaRoot(
        allocator, ArrowArray.wrap(array.memoryAddress()), batch, dictionaries);
  }

  @Override
  public void close() {
    array.release();
    schema.release();
    array.close();
    schema.close();
  }
}
