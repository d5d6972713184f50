package io.varve;

import io.varve.internal.scan.FileTask;
import io.varve.internal.scan.TaskReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * Reads the result of a {@link ReadRequest} as Arrow batches, none of which is empty. A Variant is
 * returned as a {@code struct<value, metadata>}. A batch is valid until the next one is loaded.
 * Only Varve extends this class.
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

  /**
   * Fills an empty {@code ArrowSchema} struct of the C Data Interface with the schema that every
   * batch has. The caller releases the struct.
   */
  public abstract void exportSchema(long schemaAddress) throws IOException;

  /**
   * Fills an empty {@code ArrowArray} struct of the C Data Interface with the next batch, as an
   * alternative to {@link #loadNextBatch}. The caller releases it.
   *
   * @return false, with the struct untouched, when there are no more rows
   */
  public abstract boolean exportNextBatch(long arrayAddress) throws IOException;

  /**
   * Returns the counters of what has been read and skipped so far. It can still be called after
   * {@code close}.
   */
  public abstract ReadProfile profile();
}
