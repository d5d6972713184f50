package io.varve;

import io.varve.internal.write.BaseBatchWriter;
import io.varve.internal.write.NativeWriter;
import io.varve.internal.write.WriteSpec;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Objects;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Schema;

/** Writes one Parquet file. Call {@link #finish} to complete it, and always {@link #close}. */
@Api
public final class VariantWriter extends BaseBatchWriter implements BatchWriter {
  private final NativeWriter writer;

  @Internal
  public VariantWriter(NativeWriter writer) {
    this.writer = writer;
  }

  /** Writes to a path. The file appears, or is replaced, only when {@link #finish} succeeds. */
  public static VariantWriter open(Path path, Schema schema, WriteOptions options)
      throws IOException {
    return new VariantWriter(
        NativeWriter.open(WriteSpec.of(options), Objects.requireNonNull(schema), 0, path));
  }

  /** Writes to a stream, which is used only on the calling thread and is never closed. */
  public static VariantWriter open(OutputStream out, Schema schema, WriteOptions options) {
    return new VariantWriter(
        NativeWriter.open(WriteSpec.of(options), Objects.requireNonNull(schema), 0, out));
  }

  /** Writes to a path, given the address of a C Data schema, which is released. */
  public static VariantWriter open(Path path, long schemaAddress, WriteOptions options)
      throws IOException {
    return new VariantWriter(NativeWriter.open(WriteSpec.of(options), null, schemaAddress, path));
  }

  /** Writes to a stream, given the address of a C Data schema, which is released. */
  public static VariantWriter open(OutputStream out, long schemaAddress, WriteOptions options) {
    return new VariantWriter(NativeWriter.open(WriteSpec.of(options), null, schemaAddress, out));
  }

  @Override
  public void write(VectorSchemaRoot batch, DictionaryProvider dictionaries) throws IOException {
    writer.write(batch, dictionaries);
  }

  @Override
  public void write(long arrayAddress, long schemaAddress) throws IOException {
    writer.write(arrayAddress, schemaAddress);
  }

  /**
   * Estimates the length that the file would have if it were finished now, including the rows that
   * are still buffered.
   */
  public long estimatedLength() {
    return writer.estimatedLength();
  }

  /** Writes the footer, and returns the file's metadata for a commit. */
  public WrittenFile finish() throws IOException {
    return writer.finish();
  }

  /**
   * Frees the writer. If it was writing to a path and has not finished, it deletes the partial
   * file. It is safe to call this twice.
   */
  @Override
  public void close() throws IOException {
    writer.close();
  }
}
