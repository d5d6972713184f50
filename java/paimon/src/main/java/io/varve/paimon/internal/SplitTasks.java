package io.varve.paimon.internal;

import io.varve.VarveException;
import io.varve.internal.BatchTask;
import io.varve.internal.Column;
import io.varve.internal.RequestSpec;
import io.varve.internal.ScanTask;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.options.Options;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.SpecialFields;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.source.TableRead;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.RowType;

/** Turns the splits that Paimon plans into tasks. Terms must name their columns. */
public final class SplitTasks {
  private final Table table;
  private final List<Column> columns;
  // Null if only Paimon can read this table's files.
  private final FileStoreTable fileTable;
  private final Map<Long, RowType> fileTypes = new ConcurrentHashMap<>();

  public SplitTasks(Table table) {
    this.table = table;
    this.columns = PaimonColumns.byName(table.rowType());
    this.fileTable =
        table instanceof FileStoreTable files && hasPlainFiles(files.coreOptions()) ? files : null;
  }

  /** The table's columns, as every task has them. */
  public List<Column> columns() {
    return columns;
  }

  /** The tasks of a split, for any request. */
  public List<ScanTask> of(Split split) throws IOException {
    return of(split, RequestSpec.ALL);
  }

  /**
   * The tasks of a split, which must be opened with this request's filter. This reads deletion
   * vectors, and the keys of files that overlap. Rows come file by file, not in the order of their
   * keys.
   */
  public List<ScanTask> of(Split split, RequestSpec request) throws IOException {
    // A subclass, such as a split of a fallback branch, means more than its files.
    if (fileTable != null && split.getClass() == DataSplit.class) {
      Optional<List<ScanTask>> tasks = fileTasks((DataSplit) split, request);
      if (tasks.isPresent()) {
        return tasks.get();
      }
    }
    return List.of(throughPaimon(split));
  }

  /** A split as Paimon's own reader gives it, which merges in the order of keys. */
  public ScanTask throughPaimon(Split split) {
    return new BatchTask(request -> rows(split, request), columns);
  }

  /** A split as one task, which reads nothing until it is opened. */
  public ScanTask lazily(Split split) {
    return request -> new TaskSequence(of(split, request), request);
  }

  private static boolean hasPlainFiles(CoreOptions options) {
    return !options.dataEvolutionEnabled()
        && !options.queryAuthEnabled()
        && !options.scanIgnoreCorruptFile()
        && !options.scanIgnoreLostFile();
  }

  private Optional<List<ScanTask>> fileTasks(DataSplit split, RequestSpec request)
      throws IOException {
    RowType readType = RequestColumns.readType(request, table.rowType());
    SplitFiles files = new SplitFiles(fileTable, split, this::fileType);
    if (split.dataFiles().isEmpty()
        || !files.canRead(readType)
        || NativeFormat.storageObstacle(readType, Options.fromMap(table.options())).isPresent()) {
      return Optional.empty();
    }
    Optional<Map<String, LongStream.Builder>> superseded = superseded(split, files, request);
    if (superseded.isEmpty()) {
      return Optional.empty();
    }
    List<ScanTask> tasks = new ArrayList<>();
    for (DataFileMeta file : split.dataFiles()) {
      LongStream.Builder deleted =
          superseded.get().getOrDefault(file.fileName(), LongStream.builder());
      tasks.add(files.task(file, table.rowType(), deleted));
    }
    return Optional.of(tasks);
  }

  /** The rows that a merge would drop, by file name. Empty if only Paimon can merge the split. */
  private Optional<Map<String, LongStream.Builder>> superseded(
      DataSplit split, SplitFiles files, RequestSpec request) throws IOException {
    if (table.primaryKeys().isEmpty()) {
      return Optional.of(Map.of());
    }
    if (split.isStreaming() || split.bucket() == BucketMode.POSTPONE_BUCKET) {
      return Optional.empty();
    }
    // Old writers didn't count deletes, and Paimon calls their files raw all the same.
    if (split.rawConvertible()
        && split.dataFiles().stream().allMatch(file -> file.deleteRowCount().isPresent())) {
      return Optional.of(Map.of());
    }
    Optional<SupersededRows> merge =
        SupersededRows.of(fileTable).filter(it -> files.canRead(it.type()));
    return merge.isEmpty()
        ? Optional.empty()
        : merge.get().find(split.dataFiles(), files::task, request);
  }

  private RowType fileType(long schemaId) {
    return fileTypes.computeIfAbsent(
        schemaId,
        id -> {
          TableSchema current = fileTable.schema();
          TableSchema schema = id == current.id() ? current : fileTable.schemaManager().schema(id);
          List<DataField> fields = new ArrayList<>(schema.fields());
          fields.add(SpecialFields.SEQUENCE_NUMBER);
          fields.add(SpecialFields.VALUE_KIND);
          return new RowType(fields);
        });
  }

  /** No filter is passed: below a merge, one could drop a row's new version and keep its old. */
  private ArrowReader rows(Split split, RequestSpec request) throws IOException {
    if (RequestColumns.terms(request).anyMatch(term -> term.column() == null)) {
      throw new VarveException(
          "Rows that Paimon merges or converts have no position in a file: " + table.name());
    }
    RowType readType = RequestColumns.readType(request, table.rowType());
    TableRead read = table.newReadBuilder().withReadType(readType).newRead();
    return new RowBatches(Failures.unwrapping(() -> read.createReader(split)), readType, request);
  }
}
