package io.varve;

import io.varve.internal.BatchSink;
import io.varve.internal.NativeBatch;
import io.varve.internal.NativeWriter;
import io.varve.internal.Specs;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.function.Function;
import org.apache.arrow.vector.types.pojo.Schema;

/** Writes one Parquet file. Call {@link #finish} to complete it, and always {@link #close}. */
@Api
public final class VariantWriter extends BatchSink {
  private final NativeWriter writer;
  // Null when the caller owns the output.
  private final PendingFile file;

  private VariantWriter(NativeWriter writer, PendingFile file) {
    this.writer = writer;
    this.file = file;
  }

  /** Writes to a path. The file appears, or is replaced, only when {@link #finish} succeeds. */
  public static VariantWriter open(Path path, Schema schema, WriteOptions options)
      throws IOException {
    return toPath(path, out -> NativeWriter.open(Specs.of(options), schema, out));
  }

  /** Writes to a stream, which is used only on the calling thread and is never closed. */
  public static VariantWriter open(OutputStream out, Schema schema, WriteOptions options) {
    return new VariantWriter(NativeWriter.open(Specs.of(options), schema, out), null);
  }

  /** Writes to a path, given the address of a C Data schema, which is released. */
  public static VariantWriter open(Path path, long schemaAddress, WriteOptions options)
      throws IOException {
    return toPath(path, out -> NativeWriter.open(Specs.of(options), schemaAddress, out));
  }

  /** Writes to a stream, given the address of a C Data schema, which is released. */
  public static VariantWriter open(OutputStream out, long schemaAddress, WriteOptions options) {
    return new VariantWriter(NativeWriter.open(Specs.of(options), schemaAddress, out), null);
  }

  private static VariantWriter toPath(Path path, Function<OutputStream, NativeWriter> open)
      throws IOException {
    PendingFile file = new PendingFile(path);
    try {
      return new VariantWriter(open.apply(file.stream()), file);
    } catch (RuntimeException | Error e) {
      file.discard();
      throw e;
    }
  }

  @Override
  protected void accept(NativeBatch batch) throws IOException {
    writer.write(batch);
  }

  /** About the length that the file would have now, with what is still buffered. */
  public long estimatedLength() {
    return writer.estimatedLength();
  }

  /** Writes the footer, and returns what a commit needs. */
  public WrittenFile finish() throws IOException {
    WrittenFile written = writer.finish();
    if (file != null) {
      file.publish();
    }
    return written;
  }

  /** Frees the writer, and removes a path's unfinished file. It can be called twice. */
  @Override
  public void close() throws IOException {
    writer.close();
    if (file != null) {
      file.discard();
    }
  }
}
