package io.varve.iceberg.internal.format;

import io.varve.WrittenFile;
import io.varve.iceberg.internal.host.FileInput;
import io.varve.internal.batch.NativeBatch;
import io.varve.internal.storage.WriteBehind;
import io.varve.internal.write.Copied;
import io.varve.internal.write.Copy;
import io.varve.internal.write.NativeWriter;
import io.varve.internal.write.WriteSpec;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.function.Supplier;
import org.apache.iceberg.io.OutputFile;

/** One data file being written. It is created in storage when its first bytes are ready. */
public final class NativeFile implements Closeable {
  private final LazyStream stream;
  private final NativeWriter writer;

  /**
   * Starts a file. {@code create} opens the stream of {@code file}, and is not called until the
   * first bytes are ready.
   */
  public NativeFile(WriteSpec spec, OutputFile file, Supplier<? extends OutputStream> create) {
    this.stream =
        new LazyStream(() -> isLocal(file) ? create.get() : new WriteBehind(create.get()));
    this.writer = NativeWriter.open(spec, stream);
  }

  /** Writes the given rows of a batch, or all of them for null. */
  public void write(NativeBatch batch, int[] rows) throws IOException {
    writer.write(batch, rows);
  }

  /** See {@link NativeWriter#copy}. */
  public Copied copy(Copy rows, long room) throws IOException {
    return writer.copy(rows, room);
  }

  public long estimatedLength() {
    return writer.estimatedLength();
  }

  /** Writes the footer. The file is complete once {@link #close} has succeeded too. */
  public WrittenFile finish() throws IOException {
    WrittenFile file = writer.finish();
    stream.startClosing();
    return file;
  }

  private static boolean isLocal(OutputFile file) {
    return file.getClass()
            .getName()
            .matches("org.apache.iceberg.(hadoop.Hadoop|Files.Local)OutputFile")
        && FileInput.isLocal(file.toInputFile());
  }

  /** Frees the writer and its stream, and leaves in storage what was written. */
  @Override
  public void close() throws IOException {
    writer.close();
    stream.close();
  }

  /**
   * Opens the real stream at the first write, so that a thousand open partitions don't hold a
   * thousand sockets or upload buffers.
   */
  private static final class LazyStream extends OutputStream {
    private final Supplier<? extends OutputStream> create;
    private OutputStream out;
    private boolean created;

    LazyStream(Supplier<? extends OutputStream> create) {
      this.create = create;
    }

    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
      if (!created) {
        created = true;
        out = create.get();
      }
      if (out == null) {
        throw new IOException("The file is closed");
      }
      out.write(bytes, offset, length);
    }

    synchronized void startClosing() throws IOException {
      if (out instanceof WriteBehind upload) {
        var unused = upload.closeLater();
      } else {
        close();
      }
    }

    @Override
    public synchronized void close() throws IOException {
      OutputStream open = out;
      out = null;
      if (open != null) {
        open.close();
      }
    }
  }
}
