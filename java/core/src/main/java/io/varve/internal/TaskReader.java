package io.varve.internal;

import io.varve.ReadProfile;
import io.varve.VariantReader;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.arrow.c.ArrowSchema;
import org.apache.arrow.c.CDataDictionaryProvider;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.types.pojo.Schema;

/** Reads tasks one after another, each opened only when it is reached. */
public final class TaskReader extends VariantReader {
  private final List<Column> columns;
  private final Iterator<? extends ScanTask> tasks;
  private final RequestSpec request;
  private final CData structs = new CData();
  private final CDataDictionaryProvider imported = new CDataDictionaryProvider();
  private BatchStream current;
  private VectorSchemaRoot batch;
  private ReadProfile finished = ReadProfile.of(Map.of());
  private long returned;
  private boolean failed;
  private boolean closed;

  private TaskReader(
      List<Column> columns,
      Iterator<? extends ScanTask> tasks,
      RequestSpec request,
      BufferAllocator allocator) {
    super(allocator);
    this.columns = columns;
    this.tasks = tasks;
    this.request = request;
  }

  /**
   * Checks the request and opens a reader.
   *
   * @param columns the table's columns, or null for one file with its own
   */
  public static TaskReader open(
      List<Column> columns,
      Iterable<? extends ScanTask> tasks,
      RequestSpec request,
      BufferAllocator allocator)
      throws IOException {
    TaskReader reader =
        new TaskReader(
            columns, tasks.iterator(), request, Objects.requireNonNull(allocator, "allocator"));
    try {
      reader.start();
      return reader;
    } catch (IOException | RuntimeException | Error e) {
      Closing.after(e, reader);
      throw e;
    }
  }

  private void start() throws IOException {
    if (columns == null) {
      current = tasks.next().open(request);
    }
    exportSchema(structs.schema.memoryAddress());
    batch =
        VectorSchemaRoot.create(
            Data.importSchema(
                allocator, ArrowSchema.wrap(structs.schema.memoryAddress()), imported),
            allocator);
  }

  /** Counts files that planning left out. */
  public synchronized void addSkippedFiles(long files) {
    finished = finished.plus(ReadProfile.of(Map.of(ReadProfile.Counter.FILES_SKIPPED, files)));
  }

  @Override
  public synchronized void exportSchema(long schemaAddress) throws IOException {
    checkUsable();
    if (columns == null) {
      current.exportSchema(schemaAddress);
    } else {
      BatchTask.exportSchema(columns, request, schemaAddress);
    }
  }

  @Override
  public synchronized boolean exportNextBatch(long arrayAddress) throws IOException {
    checkUsable();
    failed = true;
    int rows = current == null ? 0 : current.exportNext(arrayAddress);
    while (rows == 0
        && (request.limit() == null || returned < request.limit())
        && tasks.hasNext()) {
      closeTask();
      current =
          tasks
              .next()
              .open(
                  request.limit() == null
                      ? request
                      : request.withLimit(request.limit() - returned));
      rows = current.exportNext(arrayAddress);
    }
    returned += rows;
    failed = false;
    return rows > 0;
  }

  @Override
  public synchronized boolean loadNextBatch() throws IOException {
    checkUsable();
    // The last batch's memory is then free for the next.
    batch.clear();
    if (!exportNextBatch(structs.array.memoryAddress())) {
      return false;
    }
    structs.importInto(batch, allocator, imported);
    return true;
  }

  @Override
  public VectorSchemaRoot getVectorSchemaRoot() {
    return batch;
  }

  @Override
  public Dictionary lookup(long id) {
    return imported.lookup(id);
  }

  @Override
  public Set<Long> getDictionaryIds() {
    return imported.getDictionaryIds();
  }

  @Override
  public Map<Long, Dictionary> getDictionaryVectors() {
    return getDictionaryIds().stream().collect(Collectors.toMap(id -> id, this::lookup));
  }

  @Override
  public synchronized ReadProfile profile() {
    return current == null ? finished : finished.plus(current.profile());
  }

  @Override
  public long bytesRead() {
    return profile().get(ReadProfile.Counter.BYTES_READ);
  }

  @Override
  protected Schema readSchema() {
    return batch.getSchema();
  }

  @Override
  protected synchronized void closeReadSource() throws IOException {
    closeTask();
  }

  @Override
  public synchronized void close(boolean closeReadSource) throws IOException {
    if (closed) {
      return;
    }
    closed = true;
    VectorSchemaRoot last = batch;
    try (structs;
        imported;
        last) {
      closeTask();
    }
  }

  private void closeTask() throws IOException {
    if (current != null) {
      try (BatchStream task = current) {
        current = null;
        finished = finished.plus(task.profile());
      }
    }
  }

  private void checkUsable() {
    if (closed || failed) {
      throw new IllegalStateException(closed ? "The reader is closed" : "The reader has failed");
    }
  }
}
