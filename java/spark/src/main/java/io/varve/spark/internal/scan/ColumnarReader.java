package io.varve.spark.internal.scan;

import io.varve.ReadProfile;
import io.varve.ReadProfile.Counter;
import io.varve.internal.host.Closing;
import io.varve.internal.scan.PreparedScan;
import io.varve.internal.scan.TaskSequence;
import io.varve.spark.internal.host.TaskMemory;
import io.varve.spark.internal.vectors.CBatch;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Reads the splits of one Spark partition. A batch is valid until the next call of {@code next}. A
 * task may end while another of its threads still reads, as under {@code TRANSFORM}.
 */
final class ColumnarReader implements ScanReader.Batches {
  private final List<FileSplit> splits;
  private final OutputColumns columns;

  private final TaskSequence stream;
  private final InputBytes input = new InputBytes();
  private CBatch exported;
  private ColumnarBatch batch;
  private int splitIndex;
  private long peakMemory;
  private Thread consumer;
  // Whether a batch has left the stream, and has not passed its check.
  private boolean unreturned;
  private boolean closed;

  ColumnarReader(List<FileSplit> splits, OutputColumns columns, PreparedScan scan) {
    this.splits = splits;
    this.columns = columns;
    this.stream =
        new TaskSequence(
            splits.stream().map(FileSplit::task).toList(),
            scan,
            TaskContext.get()::killTaskIfInterrupted);
  }

  @Override
  public synchronized Void openFirst() throws IOException {
    stream.fetchAhead();
    return null;
  }

  @Override
  public synchronized boolean next() throws IOException {
    consumer = Thread.currentThread();
    if (closed || splits.isEmpty()) {
      return false;
    }
    if (exported == null) {
      exported = new CBatch(stream, columns.types());
    } else if (batch != null) {
      batch.setNumRows(0);
    }
    int rows = exported.next();
    if (rows == 0) {
      return false;
    }
    unreturned = true;
    if (splitIndex != stream.taskIndex()) {
      exported.checkSchema();
    }
    exported.bind(rows);
    unreturned = false;
    if (batch == null || splitIndex != stream.taskIndex()) {
      splitIndex = stream.taskIndex();
      splits.get(splitIndex).onStart().run();
      batch = columns.batch(exported, splits.get(splitIndex));
    }
    batch.setNumRows(rows);
    peakMemory = TaskMemory.sample();
    return true;
  }

  @Override
  public ColumnarBatch get() {
    return batch;
  }

  /**
   * The position in the one file from which another reader can go on after a failure, or a negative
   * number if there is none.
   */
  synchronized long returnedUntil() {
    return batch == null ? 0 : unreturned ? -1 : stream.returnedUntil();
  }

  synchronized ReadProfile profile() {
    ReadProfile profile = stream.profile();
    input.raiseTo(profile.get(Counter.BYTES_READ));
    return profile;
  }

  synchronized long peakMemory() {
    return peakMemory;
  }

  @Override
  public synchronized void close() throws IOException {
    if (closed) {
      return;
    }
    closed = true;
    try (stream) {
      if (batch != null && !Thread.currentThread().equals(consumer)) {
        // The other thread may still be reading the batch, so that is freed when it lets go.
        Closing.CLEANER.register(batch, exported::close);
      } else if (exported != null) {
        Optional.ofNullable(batch).ifPresent(last -> last.setNumRows(0));
        exported.close();
      }
    }
    batch = null;
    profile();
  }
}
