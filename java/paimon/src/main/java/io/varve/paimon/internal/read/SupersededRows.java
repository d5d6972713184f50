package io.varve.paimon.internal.read;

import io.varve.Filter;
import io.varve.ReadRequest;
import io.varve.internal.scan.FileTask;
import io.varve.paimon.internal.format.NativeFormatReader;
import io.varve.paimon.internal.types.Predicates;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.KeyValueFileStore;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.columnar.ColumnarRowIterator;
import org.apache.paimon.fs.Path;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.mergetree.SortedRun;
import org.apache.paimon.mergetree.compact.IntervalPartition;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.SpecialFields;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.RowKind;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.IOUtils;
import org.apache.paimon.utils.UserDefinedSeqComparator;

/**
 * The merge of a table with the deduplicate engine, done on keys and sequence numbers alone. It
 * marks every row but the live version of each key as deleted, so that the files can then be read
 * one by one, with pruning, and no Variant is rebuilt only to be merged.
 */
final class SupersededRows {
  /** Gives the task that reads a file as {@code type}, without its deletion vector's rows. */
  interface Tasks {
    FileTask of(DataFileMeta file, RowType type) throws IOException;
  }

  private final Comparator<InternalRow> keyOrder;
  // The order by sequence.field, or null if the table doesn't set that option.
  private final Comparator<InternalRow> userOrder;
  private final boolean ignoresDeletes;
  // The columns that are read: the key, the sequence fields, the sequence number and the row kind.
  private final RowType type;
  private final int sequenceIndex;
  private final RowType keyType;

  private SupersededRows(FileStoreTable table, KeyValueFileStore store) {
    CoreOptions options = table.coreOptions();
    List<DataField> fields = new ArrayList<>();
    Stream.concat(table.schema().trimmedPrimaryKeys().stream(), options.sequenceField().stream())
        .distinct()
        .forEach(name -> fields.add(table.rowType().getField(name)));
    sequenceIndex = fields.size();
    fields.add(SpecialFields.SEQUENCE_NUMBER);
    fields.add(SpecialFields.VALUE_KIND);
    type = new RowType(fields);
    keyType = type.project(table.schema().trimmedPrimaryKeys());
    keyOrder = store.newKeyComparator();
    userOrder = UserDefinedSeqComparator.create(type, options);
    ignoresDeletes = options.ignoreDelete();
  }

  /**
   * Returns the merge for a table, or empty if the table's merge does more than choose one row for
   * each key.
   */
  static Optional<SupersededRows> of(FileStoreTable table) {
    CoreOptions options = table.coreOptions();
    return table.store() instanceof KeyValueFileStore store
            && options.mergeEngine() == CoreOptions.MergeEngine.DEDUPLICATE
            && !options.snapshotSequenceOrdering()
        ? Optional.of(new SupersededRows(table, store))
        : Optional.empty();
  }

  /** The columns that the merge reads. */
  RowType type() {
    return type;
  }

  /**
   * Returns the positions to delete, by file name. The result is empty if only Paimon's own merge
   * can decide.
   */
  Optional<Map<String, LongStream.Builder>> find(
      List<DataFileMeta> files, Tasks tasks, ReadRequest request) throws IOException {
    if (ignoresDeletes && files.stream().anyMatch(SupersededRows::mayHaveDeletes)) {
      return Optional.empty();
    }
    Map<String, LongStream.Builder> dropped = new HashMap<>();
    ReadRequest keys = ReadRequest.builder().build().withFilter(keyFilter(request));
    for (List<SortedRun> section : new IntervalPartition(files, keyOrder).partition()) {
      if (section.size() == 1
          && section.get(0).files().stream().noneMatch(SupersededRows::mayHaveDeletes)) {
        continue;
      }
      List<Cursor> cursors =
          section.stream().map(run -> new Cursor(run, tasks, keys, dropped)).toList();
      try {
        if (!merge(cursors)) {
          return Optional.empty();
        }
      } finally {
        IOUtils.closeAllQuietly(cursors);
      }
    }
    return Optional.of(dropped);
  }

  /**
   * Returns the part of the request's filter that tests only the key, or null. A key that it
   * rejects needs no merge, since it rejects every version of that key.
   */
  private Filter keyFilter(ReadRequest request) {
    return !request.pruning()
        ? null
        : Predicates.implied(request.filter(), keyType)
            .flatMap(predicate -> Predicates.implied(List.of(predicate), keyType))
            .orElse(null);
  }

  private static boolean mayHaveDeletes(DataFileMeta file) {
    return file.deleteRowCount().map(count -> count > 0).orElse(true);
  }

  /**
   * Merges sorted runs, and drops each superseded row. Returns false on a tie between two versions,
   * since Paimon's choice then depends on how its own merge runs.
   */
  private boolean merge(List<Cursor> cursors) throws IOException {
    PriorityQueue<Cursor> queue = new PriorityQueue<>(this::compareKeys);
    for (Cursor cursor : cursors) {
      advance(cursor, queue);
    }
    while (!queue.isEmpty()) {
      Cursor latest = queue.remove();
      while (!queue.isEmpty() && compareKeys(latest, queue.element()) == 0) {
        Cursor other = queue.remove();
        int order = compareVersions(latest.row, other.row);
        if (order == 0) {
          return false;
        }
        Cursor older = order < 0 ? latest : other;
        latest = order < 0 ? other : latest;
        older.drop();
        advance(older, queue);
      }
      // Most keys are in one run only, and those pass without a turn through the queue.
      boolean more;
      do {
        if (RowKind.fromByteValue(latest.row.getByte(sequenceIndex + 1)).isRetract()) {
          latest.drop();
        }
        more = latest.next();
      } while (more && (queue.isEmpty() || compareKeys(latest, queue.element()) < 0));
      if (more) {
        queue.add(latest);
      }
    }
    return true;
  }

  private static void advance(Cursor cursor, PriorityQueue<Cursor> queue) throws IOException {
    if (cursor.next()) {
      queue.add(cursor);
    }
  }

  private int compareKeys(Cursor a, Cursor b) {
    return keyOrder.compare(a.row, b.row);
  }

  private int compareVersions(InternalRow a, InternalRow b) {
    int order = userOrder == null ? 0 : userOrder.compare(a, b);
    return order != 0 ? order : Long.compare(a.getLong(sequenceIndex), b.getLong(sequenceIndex));
  }

  /** A place in a sorted run. */
  private final class Cursor implements Closeable {
    private final Iterator<DataFileMeta> files;
    private final Tasks tasks;
    private final ReadRequest request;
    private final Map<String, LongStream.Builder> dropped;
    private LongStream.Builder droppedInFile;
    private NativeFormatReader reader;
    private ColumnarRowIterator batch;
    InternalRow row;

    Cursor(
        SortedRun run, Tasks tasks, ReadRequest request, Map<String, LongStream.Builder> dropped) {
      this.files = run.files().iterator();
      this.tasks = tasks;
      this.request = request;
      this.dropped = dropped;
    }

    boolean next() throws IOException {
      while (batch == null || (row = batch.next()) == null) {
        batch = reader == null ? null : reader.readBatch();
        if (batch == null) {
          close();
          if (!files.hasNext()) {
            return false;
          }
          DataFileMeta file = files.next();
          reader =
              NativeFormatReader.open(
                  tasks.of(file, type), new Path(file.fileName()), type, request);
          droppedInFile = dropped.computeIfAbsent(file.fileName(), name -> LongStream.builder());
        }
      }
      return true;
    }

    void drop() {
      droppedInFile.add(batch.returnedPosition());
    }

    @Override
    public void close() throws IOException {
      if (reader != null) {
        reader.close();
        reader = null;
      }
    }
  }
}
