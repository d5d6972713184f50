package io.varve.internal.advice;

import io.varve.ReadRequest;
import io.varve.internal.batch.NativeBatch;
import io.varve.internal.batch.RowBuffer;
import io.varve.internal.model.Column;
import io.varve.internal.scan.PreparedScan;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Sorts batches on their way to a sink, in runs on the local disk if they are large. Rows with
 * equal keys keep their order, and with no keys each batch passes straight through.
 */
public final class SortedRows implements Closeable {
  private static final long RUN_BYTES = 64 << 20;

  /**
   * The estimated heap bytes that a row takes while it is sorted. Each of its keys takes as much
   * again.
   */
  private static final long OBJECT_BYTES = 48;

  /** Takes a batch, which is only valid during the call. */
  public interface Sink {
    void write(VectorSchemaRoot batch) throws IOException;
  }

  /** A row of a batch whose last columns are the keys' terms. */
  private record Row(VectorSchemaRoot batch, int index, Object[] keys) {}

  private final List<Column> columns;
  private final List<SortKey> keys;
  private final Sink sink;
  private final long runBytes;
  private final List<VectorSchemaRoot> held = new ArrayList<>();
  private final List<FileChannel> runs = new ArrayList<>();
  private Schema withKeys;
  private long heldBytes;

  /** Creates a sorter. The keys' terms refer to {@code columns}. */
  public SortedRows(List<Column> columns, List<SortKey> keys, Sink sink) {
    this(columns, keys, sink, RUN_BYTES);
  }

  SortedRows(List<Column> columns, List<SortKey> keys, Sink sink, long runBytes) {
    this.columns = columns;
    this.keys = keys;
    this.sink = sink;
    this.runBytes = runBytes;
  }

  /**
   * Adds a batch without copying it. Its memory must come from {@link RowBuffer#ALLOCATOR}, and
   * must not be reused.
   */
  public void add(VectorSchemaRoot batch) throws IOException {
    if (keys.isEmpty()) {
      sink.write(batch);
      return;
    }
    ReadRequest request =
        ReadRequest.builder()
            .build()
            .withSelect(
                IntStream.range(0, keys.size())
                    .mapToObj(i -> keys.get(i).term().as("sort key " + i))
                    .toList());
    try (NativeBatch rows = NativeBatch.of(batch, null);
        VectorSchemaRoot terms =
            PreparedScan.evaluate(rows, columns, request, RowBuffer.ALLOCATOR)) {
      List<FieldVector> vectors = new ArrayList<>(batch.getFieldVectors());
      vectors.addAll(terms.getFieldVectors());
      hold(new VectorSchemaRoot(vectors));
    }
    if (heldBytes >= runBytes) {
      spill();
    }
  }

  private void hold(VectorSchemaRoot batch) {
    withKeys = batch.getSchema();
    VectorSchemaRoot own = VectorSchemaRoot.create(withKeys, RowBuffer.ALLOCATOR);
    held.add(own);
    try (ArrowRecordBatch buffers = new VectorUnloader(batch).getRecordBatch()) {
      new VectorLoader(own).load(buffers);
      heldBytes +=
          buffers.computeBodyLength() + OBJECT_BYTES * (1 + keys.size()) * batch.getRowCount();
    }
  }

  private IntFunction<Row> rowsOf(VectorSchemaRoot batch) {
    int first = batch.getFieldVectors().size() - keys.size();
    List<IntFunction<Object>> readers =
        IntStream.range(0, keys.size())
            .mapToObj(i -> keys.get(i).reader(batch.getVector(first + i)))
            .toList();
    return index -> {
      Object[] values = new Object[readers.size()];
      for (int i = 0; i < values.length; i++) {
        values[i] = readers.get(i).apply(index);
      }
      return new Row(batch, index, values);
    };
  }

  private int compare(Row left, Row right) {
    int order = 0;
    for (int i = 0; order == 0 && i < keys.size(); i++) {
      order = keys.get(i).compare(left.keys()[i], right.keys()[i]);
    }
    return order;
  }

  private void drainHeld(RowCollector output) throws IOException {
    List<Row> rows = new ArrayList<>();
    held.forEach(
        batch ->
            IntStream.range(0, batch.getRowCount()).mapToObj(rowsOf(batch)).forEach(rows::add));
    rows.sort(this::compare);
    for (Row row : rows) {
      output.add(row.batch(), row.index());
    }
    output.flush();
    held.forEach(VectorSchemaRoot::close);
    held.clear();
    heldBytes = 0;
  }

  private void spill() throws IOException {
    FileChannel run =
        FileChannel.open(
            Files.createTempFile("varve-sort", ".arrow"),
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE);
    runs.add(run);
    try (VectorSchemaRoot batch = VectorSchemaRoot.create(withKeys, RowBuffer.ALLOCATOR)) {
      // Closing the writer would close the run.
      ArrowStreamWriter writer = new ArrowStreamWriter(batch, null, run);
      drainHeld(new RowCollector(batch, unused -> writer.writeBatch()));
      writer.end();
    }
  }

  /** Gives the sink all the rows that it hasn't had. */
  public void finish() throws IOException {
    if (withKeys == null) {
      return;
    }
    Schema schema =
        new Schema(withKeys.getFields().subList(0, withKeys.getFields().size() - keys.size()));
    try (VectorSchemaRoot batch = VectorSchemaRoot.create(schema, RowBuffer.ALLOCATOR)) {
      RowCollector output = new RowCollector(batch, sink);
      if (runs.isEmpty()) {
        drainHeld(output);
      } else {
        spill();
        merge(output);
      }
    }
  }

  private void merge(RowCollector output) throws IOException {
    record Next(Row row, int run, IntFunction<Row> rows) {}
    PriorityQueue<Next> queue =
        new PriorityQueue<>(
            Comparator.comparing(Next::row, this::compare).thenComparingInt(Next::run));
    List<ArrowStreamReader> readers = new ArrayList<>();
    try {
      for (FileChannel run : runs) {
        ArrowStreamReader reader = new ArrowStreamReader(run.position(0), RowBuffer.ALLOCATOR);
        readers.add(reader);
        if (reader.loadNextBatch()) {
          IntFunction<Row> rows = rowsOf(reader.getVectorSchemaRoot());
          queue.add(new Next(rows.apply(0), readers.size() - 1, rows));
        }
      }
      for (Next next = queue.poll(); next != null; next = queue.poll()) {
        Row row = next.row();
        output.add(row.batch(), row.index());
        if (row.index() + 1 < row.batch().getRowCount()) {
          queue.add(new Next(next.rows().apply(row.index() + 1), next.run(), next.rows()));
        } else if (readers.get(next.run()).loadNextBatch()) {
          queue.add(new Next(next.rows().apply(0), next.run(), next.rows()));
        }
      }
      output.flush();
    } finally {
      for (ArrowStreamReader reader : readers) {
        reader.close();
      }
    }
  }

  @Override
  public void close() throws IOException {
    held.forEach(VectorSchemaRoot::close);
    for (FileChannel run : runs) {
      run.close();
    }
  }
}
