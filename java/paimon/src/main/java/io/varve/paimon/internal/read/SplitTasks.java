package io.varve.paimon.internal.read;

import io.varve.Filter;
import io.varve.ReadRequest;
import io.varve.VarveException;
import io.varve.internal.host.HandOver;
import io.varve.internal.model.Column;
import io.varve.internal.model.Op;
import io.varve.internal.scan.BatchTask;
import io.varve.internal.scan.FileTask;
import io.varve.internal.scan.GuardedTask;
import io.varve.internal.scan.ScanTask;
import io.varve.internal.scan.TaskSequence;
import io.varve.paimon.internal.format.NativeFormat;
import io.varve.paimon.internal.format.NativeFormatReader;
import io.varve.paimon.internal.host.FileSources;
import io.varve.paimon.internal.types.PaimonColumns;
import io.varve.paimon.internal.types.Predicates;
import io.varve.paimon.internal.types.RequestColumns;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.fileindex.FileIndexResult;
import org.apache.paimon.fileindex.bitmap.BitmapIndexResult;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.options.Options;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.RowType;

/**
 * Turns the splits that Paimon plans into tasks. A request's terms must refer to columns by name,
 * and not by field id.
 */
public final class SplitTasks {
  private final Table table;
  private final List<Column> columns;
  // Null if only Paimon can read this table's files.
  private final FileStoreTable fileTable;
  private final Map<Long, TableSchema> schemas = new ConcurrentHashMap<>();
  private final List<Predicate> hostFilters;
  private final StockReads stock;

  public SplitTasks(Table table) {
    this(table, List.of(), () -> IOManager.create(System.getProperty("java.io.tmpdir")));
  }

  /**
   * Creates a factory of tasks. The caller tests {@code hostFilters} itself, so they are used only
   * for pruning.
   */
  public SplitTasks(Table table, List<Predicate> hostFilters, Supplier<IOManager> disk) {
    this.hostFilters = hostFilters;
    this.stock = new StockReads(table, disk);
    this.table = table;
    this.columns = PaimonColumns.byName(table.rowType());
    this.fileTable =
        table instanceof FileStoreTable files && hasPlainFiles(files.coreOptions()) ? files : null;
  }

  /** The table's columns, as every task has them. */
  public List<Column> columns() {
    return columns;
  }

  /**
   * The tasks of a split, which must be opened with this request's filter. This reads deletion
   * vectors, and the keys of files that overlap. Rows come file by file, not in the order of their
   * keys.
   */
  private List<ScanTask> of(Split split, ReadRequest request) throws IOException {
    // A subclass, such as a split of a fallback branch, has semantics beyond its list of files.
    if (fileTable != null && split.getClass() == DataSplit.class) {
      Optional<List<ScanTask>> tasks = fileTasks((DataSplit) split, request);
      if (tasks.isPresent()) {
        return tasks.get();
      }
    }
    return List.of(throughPaimon(split));
  }

  /** Returns a task that reads a split with Paimon's own reader, which merges in key order. */
  private ScanTask throughPaimon(Split split) {
    return new BatchTask(request -> stock.split(split, request, filters(request)), columns);
  }

  /** A split as one task, which reads nothing until it is opened. */
  public ScanTask lazily(Split split) {
    return ScanTask.of(
        fileTable != null && !FileSources.isLocal(fileTable.fileIO()),
        scan -> new TaskSequence(of(split, scan.request()), scan));
  }

  /** Whether a split's rows are those of its files, with no merge, so that each has a position. */
  public boolean hasPositions(Split split) {
    return fileTable != null
        && split.getClass() == DataSplit.class
        && (table.primaryKeys().isEmpty() || needsNoMerge((DataSplit) split));
  }

  /** Whether a split {@link #hasPositions}, and native code can read every column of its files. */
  public boolean isNative(Split split) {
    return hasPositions(split)
        && canRead(new SplitFiles(fileTable, (DataSplit) split, this::schema), table.rowType());
  }

  /** One file of a split, and a task that reads nothing until it is opened. */
  public record OfFile(DataFileMeta file, String path, ScanTask task) {}

  /** Divides a split that {@link #hasPositions}. */
  public List<OfFile> byFile(DataSplit split) {
    SplitFiles files = new SplitFiles(fileTable, split, this::schema);
    // The answer for one file is the answer for all, since they are read for the same request.
    Map<RowType, Boolean> readable = new ConcurrentHashMap<>();
    List<OfFile> tasks = new ArrayList<>();
    for (DataFileMeta file : split.dataFiles()) {
      ScanTask task =
          scan -> {
            RowType type = RequestColumns.readType(scan.request(), table.rowType());
            ScanTask chosen =
                readable.computeIfAbsent(type, unused -> canRead(files, type))
                    ? fileTask(split, files, file, filters(scan.request()), LongStream.builder())
                    : byStock(split, file, files.task(file, table.rowType()).deletedRows(), 0);
            return chosen.open(scan);
          };
      tasks.add(
          new OfFile(
              file,
              SplitFiles.pathOf(split, file).toString(),
              ScanTask.of(!FileSources.isLocal(fileTable.fileIO()), task)));
    }
    return tasks;
  }

  private boolean canRead(SplitFiles files, RowType type) {
    return files.canRead(type)
        && NativeFormat.storageObstacle(type, Options.fromMap(table.options())).isEmpty();
  }

  private static boolean hasPlainFiles(CoreOptions options) {
    return !options.dataEvolutionEnabled()
        && !options.queryAuthEnabled()
        && !options.scanIgnoreCorruptFile()
        && !options.scanIgnoreLostFile();
  }

  private Optional<List<ScanTask>> fileTasks(DataSplit split, ReadRequest request)
      throws IOException {
    RowType readType = RequestColumns.readType(request, table.rowType());
    SplitFiles files = new SplitFiles(fileTable, split, this::schema);
    if (split.dataFiles().isEmpty() || !canRead(files, readType)) {
      return Optional.empty();
    }
    Optional<Map<String, LongStream.Builder>> superseded;
    try {
      superseded = superseded(split, files, request);
    } catch (VarveException e) {
      HandOver.announce(e, table.options());
      return Optional.empty();
    }
    if (superseded.isEmpty()) {
      return Optional.empty();
    }
    List<ScanTask> tasks = new ArrayList<>();
    List<Predicate> filters = filters(request);
    for (DataFileMeta file : split.dataFiles()) {
      LongStream.Builder deleted =
          superseded.get().getOrDefault(file.fileName(), LongStream.builder());
      tasks.add(fileTask(split, files, file, filters, deleted));
    }
    return Optional.of(tasks);
  }

  private ScanTask fileTask(
      DataSplit split,
      SplitFiles files,
      DataFileMeta file,
      List<Predicate> filters,
      LongStream.Builder deleted)
      throws IOException {
    FileIndexResult found = files.search(file, filters);
    if (!found.remain()) {
      return BatchTask.skipped(columns);
    }
    FileTask task = within(found, files.task(file, table.rowType(), deleted));
    return new GuardedTask(
        task, start -> byStock(split, file, task.deletedRows(), start), table.options());
  }

  private ScanTask byStock(DataSplit split, DataFileMeta file, long[] deleted, long start) {
    return new BatchTask(request -> stock.file(split, file, deleted, request), columns)
        .from(NativeFormatReader.POSITION, start);
  }

  /**
   * Adds the host's filters to a task as hints, and restricts it to the rows that a bitmap index
   * selected.
   */
  private FileTask within(FileIndexResult found, FileTask task) {
    List<Filter> hints = Predicates.implied(hostFilters, table.rowType()).stream().toList();
    List<Filter> positions =
        found instanceof BitmapIndexResult rows
            ? NativeFormatReader.selecting(rows.get())
            : List.of();
    Filter selected = positions.isEmpty() ? null : Filter.combine(Op.AND, positions);
    return task.withFilters(selected, hints);
  }

  /**
   * Returns the host's and the request's filters as Paimon predicates, all of which a row must
   * pass.
   */
  private List<Predicate> filters(ReadRequest request) {
    if (!request.pruning()) {
      return List.of();
    }
    List<Predicate> filters = new ArrayList<>(hostFilters);
    Predicates.implied(request.filter(), table.rowType())
        .map(PredicateBuilder::splitAnd)
        .ifPresent(
            own -> own.stream().filter(it -> !hostFilters.contains(it)).forEach(filters::add));
    return filters;
  }

  /** The rows that a merge would drop, by file name. Empty if only Paimon can merge the split. */
  private Optional<Map<String, LongStream.Builder>> superseded(
      DataSplit split, SplitFiles files, ReadRequest request) throws IOException {
    if (table.primaryKeys().isEmpty() || needsNoMerge(split)) {
      return Optional.of(Map.of());
    }
    if (split.isStreaming() || split.bucket() == BucketMode.POSTPONE_BUCKET) {
      return Optional.empty();
    }
    Optional<SupersededRows> merge =
        SupersededRows.of(fileTable).filter(it -> files.canRead(it.type()));
    return merge.isEmpty()
        ? Optional.empty()
        : merge.get().find(split.dataFiles(), files::task, request);
  }

  /** Old writers didn't count deletes, and Paimon marks their splits as raw all the same. */
  private static boolean needsNoMerge(DataSplit split) {
    return !split.isStreaming()
        && split.bucket() != BucketMode.POSTPONE_BUCKET
        && split.rawConvertible()
        && split.dataFiles().stream().allMatch(file -> file.deleteRowCount().isPresent());
  }

  private TableSchema schema(long id) {
    TableSchema current = fileTable.schema();
    return id == current.id()
        ? current
        : schemas.computeIfAbsent(id, fileTable.schemaManager()::schema);
  }
}
