package io.varve.iceberg.internal.format;

import io.varve.ReadRequest;
import io.varve.internal.batch.RowBuffer;
import io.varve.internal.host.Closing;
import io.varve.internal.host.HandOver;
import io.varve.internal.scan.FileTask;
import io.varve.internal.scan.TaskReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.Cleaner;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.function.IntFunction;
import org.apache.iceberg.io.CloseableIterator;

/**
 * Iterates over one file as a host's rows. If native code fails, the stock reader supplies the
 * remaining rows. The methods are synchronized, so that a close can't free a batch that is in use.
 */
final class NativeRows<D> implements CloseableIterator<D> {
  private final HandOver<CloseableIterator<D>> readers;

  /** {@code stock} gives the rows from a position in the file on. */
  NativeRows(
      FileTask file,
      ReadRequest request,
      RowPlan<D> plan,
      HandOver.Step<Long, CloseableIterator<D>> stock,
      Map<String, String> properties)
      throws IOException {
    readers =
        new HandOver<>(
            () ->
                new Batches<>(
                    TaskReader.open(null, List.of(file), request, RowBuffer.ALLOCATOR), plan),
            (failed, failure) -> ((Batches<D>) failed).reader.returnedUntil(),
            stock,
            failure -> HandOver.announce(failure, properties),
            HandOver.ErrorOf.STOCK);
  }

  @Override
  public synchronized boolean hasNext() {
    try {
      return readers.read(Iterator::hasNext);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public synchronized D next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return readers.reader().next();
  }

  @Override
  public synchronized void close() throws IOException {
    readers.close();
  }

  /** The rows that native code reads. */
  private static final class Batches<D> implements CloseableIterator<D> {
    private final TaskReader reader;
    private final IntFunction<D> rows;
    private final Cleaner.Cleanable release;
    private int next;
    private int count;
    private boolean ended;

    /** Reads the first batch too, so that a file that native code can't decode fails here. */
    Batches(TaskReader reader, RowPlan<D> plan) {
      this.reader = reader;
      try {
        rows = plan.rows(reader.getVectorSchemaRoot().getFieldVectors());
        release =
            Closing.CLEANER.register(
                this,
                () -> {
                  try {
                    reader.close();
                  } catch (IOException e) {
                    throw new UncheckedIOException(e);
                  }
                });
        load();
      } catch (RuntimeException | Error e) {
        Closing.after(e, reader);
        throw e;
      }
    }

    private void load() {
      try {
        ended = !reader.loadNextBatch();
        next = 0;
        count = ended ? 0 : reader.getVectorSchemaRoot().getRowCount();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      if (ended) {
        close();
      }
    }

    @Override
    public boolean hasNext() {
      if (next == count && !ended) {
        load();
      }
      return !ended;
    }

    @Override
    public D next() {
      return rows.apply(next++);
    }

    @Override
    public void close() {
      next = count;
      release.clean();
    }
  }
}
