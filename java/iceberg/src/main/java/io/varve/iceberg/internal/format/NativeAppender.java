package io.varve.iceberg.internal.format;

import io.varve.BadRowException;
import io.varve.VarveException;
import io.varve.WrittenFile;
import io.varve.internal.batch.NativeBatch;
import io.varve.internal.batch.RowBuffer;
import io.varve.internal.host.Closing;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.Cleaner;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.io.FileAppender;

/** Writes a host's rows to one file, a batch at a time. */
final class NativeAppender<D> implements FileAppender<D> {
  private static final int MAX_BATCH_ROWS = 8192;
  private static final long MAX_BATCH_BYTES = 384 << 10;
  private static final long MIN_BATCH_BYTES = 16 << 10;

  /**
   * The buffer budget that all open appenders share. A fan-out writer has one appender for each
   * partition.
   */
  private static final long TOTAL_BATCH_BYTES = 32 << 20;

  private static final AtomicInteger OPEN = new AtomicInteger();

  private final String location;
  private final NativeFile file;
  private final RowBuffer buffer;
  private final Function<WrittenFile, Metrics> toMetrics;
  private final Cleaner.Cleanable release;
  private long flushedRows;
  private long largestBatchBytes;
  private Throwable failure;
  private boolean closed;
  // This is null until the appender is closed. It stays null for a file without rows, which Iceberg
  // doesn't create.
  private WrittenFile written;

  NativeAppender(
      String location,
      NativeFile file,
      RowBuffer buffer,
      Function<WrittenFile, Metrics> toMetrics) {
    this.location = location;
    this.file = file;
    this.buffer = buffer;
    this.toMetrics = toMetrics;
    OPEN.incrementAndGet();
    this.release =
        Closing.CLEANER.register(
            this,
            () -> {
              OPEN.decrementAndGet();
              buffer.close();
            });
  }

  @Override
  public synchronized void add(D row) {
    if (closed || failure != null) {
      throw new IllegalStateException(
          "The writer of " + location + (closed ? " is closed" : " has failed"), failure);
    }
    try {
      buffer.add(row);
      if (buffer.rows() == MAX_BATCH_ROWS
          || (buffer.bytes() >= MIN_BATCH_BYTES && buffer.bytes() >= batchBytes())) {
        flush();
      }
    } catch (IOException e) {
      failure = e;
      throw new UncheckedIOException("Failed to write " + location, e);
    } catch (RuntimeException | Error e) {
      failure = e;
      throw e;
    }
  }

  private static long batchBytes() {
    long share = TOTAL_BATCH_BYTES / Math.max(1, OPEN.get());
    return Math.max(MIN_BATCH_BYTES, Math.min(MAX_BATCH_BYTES, share));
  }

  private void flush() throws IOException {
    try (NativeBatch batch = NativeBatch.of(buffer.batch(), null)) {
      file.write(batch, null);
    } catch (BadRowException e) {
      throw new VarveException(
          "Row " + (flushedRows + e.row()) + " of " + location + ": " + e.reason(), e);
    }
    flushedRows += buffer.rows();
    largestBatchBytes = Math.max(largestBatchBytes, buffer.bytes());
    if (largestBatchBytes > 2 * batchBytes()) {
      buffer.shrink();
      largestBatchBytes = 0;
    } else {
      buffer.reset();
    }
  }

  @Override
  public synchronized long length() {
    if (closed) {
      return written == null ? 0 : written.length();
    }
    return file.estimatedLength() + buffer.bytes();
  }

  @Override
  public synchronized Metrics metrics() {
    checkComplete();
    return written == null ? new Metrics(0) : toMetrics.apply(written);
  }

  @Override
  public synchronized List<Long> splitOffsets() {
    checkComplete();
    return written == null ? null : written.splitOffsets();
  }

  private void checkComplete() {
    if (!closed || failure != null) {
      throw new IllegalStateException(location + " is not complete", failure);
    }
  }

  /** Frees an appender that is still open, without completing its file. */
  synchronized void discard() throws IOException {
    if (!closed) {
      closed = true;
      failure = new IOException("The write was given up");
      release.clean();
      file.close();
    }
  }

  @Override
  public synchronized void close() throws IOException {
    if (closed) {
      return;
    }
    closed = true;
    try (file) {
      if (failure != null) {
        // Rows that were accepted are lost, so the file must not look complete.
        throw new IOException(location + " is not complete, as a write failed", failure);
      }
      if (buffer.rows() > 0) {
        flush();
      }
      written = flushedRows == 0 ? null : file.finish();
    } catch (IOException | RuntimeException | Error e) {
      failure = e;
      throw e;
    } finally {
      release.clean();
    }
  }
}
