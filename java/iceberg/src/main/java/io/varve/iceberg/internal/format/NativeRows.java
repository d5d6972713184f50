package io.varve.iceberg.internal.format;

import io.varve.ReadRequest;
import io.varve.VarveException;
import io.varve.internal.batch.RowBuffer;
import io.varve.internal.host.Closing;
import io.varve.internal.scan.FileTask;
import io.varve.internal.scan.TaskReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.Cleaner;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.IntFunction;
import org.apache.iceberg.io.CloseableIterator;

/**
 * Iterates over one file as a host's rows. If native code fails, the stock reader supplies the
 * remaining rows. The methods are synchronized, so that a close can't free a batch that is in use.
 */
final class NativeRows<D> implements CloseableIterator<D> {
  /** Gives the rows from a position in the file on, after native code failed. */
  interface Stock<D> {
    CloseableIterator<D> from(long position, VarveException failure) throws IOException;
  }

  private final TaskReader reader;
  private final Stock<D> stock;
  // The stock reader's rows after a fallback, or null while native code is reading.
  private CloseableIterator<D> rest;
  private final IntFunction<D> rows;
  private final Cleaner.Cleanable release;
  private int next;
  private int count;
  private boolean ended;
  private boolean closed;

  private NativeRows(TaskReader reader, RowPlan<D> plan, Stock<D> stock) throws IOException {
    this.stock = stock;
    this.reader = reader;
    this.rows = plan.rows(reader.getVectorSchemaRoot().getFieldVectors());
    this.release =
        Closing.CLEANER.register(
            this,
            () -> {
              try {
                reader.close();
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });
  }

  /** Reads the first batch too, so that a file that native code can't decode fails here. */
  static <D> NativeRows<D> open(
      FileTask file, ReadRequest request, RowPlan<D> plan, Stock<D> stock) {
    try {
      TaskReader reader = TaskReader.open(null, List.of(file), request, RowBuffer.ALLOCATOR);
      try {
        NativeRows<D> rows = new NativeRows<>(reader, plan, stock);
        rows.load();
        return rows;
      } catch (IOException | RuntimeException | Error e) {
        Closing.after(e, reader);
        throw e;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void load() throws IOException {
    next = 0;
    count = 0;
    if (reader.loadNextBatch()) {
      count = reader.getVectorSchemaRoot().getRowCount();
    } else {
      ended = true;
      release.clean();
    }
  }

  @Override
  public synchronized boolean hasNext() {
    if (next == count && !ended) {
      if (closed) {
        throw new IllegalStateException("The reader is closed");
      }
      try {
        loadOrHandOver();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return !ended || (rest != null && rest.hasNext());
  }

  private void loadOrHandOver() throws IOException {
    try {
      load();
    } catch (VarveException e) {
      rest = stock.from(reader.returnedUntil(), e);
      ended = true;
      release.clean();
    }
  }

  @Override
  public synchronized D next() {
    if (next == count && !hasNext()) {
      throw new NoSuchElementException();
    }
    return rest == null ? rows.apply(next++) : rest.next();
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    next = count;
    release.clean();
    if (rest != null) {
      rest.close();
    }
  }
}
