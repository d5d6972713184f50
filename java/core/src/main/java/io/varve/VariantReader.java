package io.varve;

import io.varve.internal.scan.FileTask;
import io.varve.internal.scan.TaskReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * Answers a {@link ReadRequest} with Arrow batches, none of them empty. A Variant comes as {@code
 * struct<value, metadata>}. A batch is valid until the next is loaded. Only Varve extends this.
 */
@Api
public abstract class VariantReader extends ArrowReader {
  protected VariantReader(BufferAllocator allocator) {
    super(allocator);
  }

  /** Reads a whole local file. */
  public static VariantReader open(Path path, ReadRequest request, BufferAllocator allocator)
      throws IOException {
    return open(FileSlice.of(path), request, allocator);
  }

  /** Reads a file or a part of one. */
  public static VariantReader open(FileSlice file, ReadRequest request, BufferAllocator allocator)
      throws IOException {
    return TaskReader.open(null, List.of(FileTask.of(file)), request, allocator);
  }

  /** Fills an empty C Data schema struct with the type of every batch. The caller releases it. */
  public abstract void exportSchema(long schemaAddress) throws IOException;

  /**
   * Fills an empty C Data array struct with the next batch, in place of {@link #loadNextBatch}. The
   * caller releases it.
   *
   * @return false, with the struct untouched, when there are no more rows
   */
  public abstract boolean exportNextBatch(long arrayAddress) throws IOException;

  /** What was read and skipped so far. It still works after {@code close}. */
  public abstract ReadProfile profile();
}
