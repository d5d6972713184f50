package io.varve.spark.internal.formats.iceberg;

import io.varve.Filter;
import io.varve.ReadProfile;
import io.varve.iceberg.internal.read.BoundsFilter;
import io.varve.iceberg.internal.read.IcebergTasks;
import io.varve.iceberg.internal.types.IcebergColumns;
import io.varve.iceberg.internal.types.TranslatedFilter;
import io.varve.internal.model.Column;
import io.varve.internal.scan.BatchTask;
import io.varve.internal.scan.PreparedScan;
import io.varve.internal.scan.ScanTask;
import io.varve.spark.internal.host.RuntimeJar;
import io.varve.spark.internal.scan.FileSplit;
import io.varve.spark.internal.scan.LeftToStock;
import io.varve.spark.internal.scan.PartitionGroup;
import io.varve.spark.internal.scan.Pushdown;
import io.varve.spark.internal.scan.ReferableFiles;
import io.varve.spark.internal.scan.TableSource;
import java.io.Reader;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.apache.iceberg.BaseMetadataTable;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Partitioning;
import org.apache.iceberg.ScanTaskGroup;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.data.DeleteLoader;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Binder;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.spark.SparkUtil;
import org.apache.iceberg.spark.source.metrics.TaskNumDeletes;
import org.apache.iceberg.spark.source.metrics.TaskNumSplits;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.PartitionUtil;
import org.apache.spark.rdd.InputFileBlockHolder;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.Scan;

/** The files that Iceberg's scan plans. */
final class IcebergSource implements TableSource {
  private static final Set<Integer> SUPPLIED =
      Set.of(
          MetadataColumns.FILE_PATH.fieldId(),
          MetadataColumns.ROW_POSITION.fieldId(),
          MetadataColumns.SPEC_ID.fieldId(),
          MetadataColumns.PARTITION_COLUMN_ID,
          MetadataColumns.ROW_ID.fieldId(),
          MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId(),
          MetadataColumns.CHANGE_TYPE.fieldId(),
          MetadataColumns.CHANGE_ORDINAL.fieldId(),
          MetadataColumns.COMMIT_SNAPSHOT_ID.fieldId());

  private final Scan scan;
  private final Schema projection;

  private final long fileBytes;
  private final boolean mayCombine;

  private IcebergSource(Scan scan, Schema projection, long fileBytes, boolean mayCombine) {
    this.scan = scan;
    this.mayCombine = mayCombine;
    this.fileBytes = fileBytes;
    this.projection = projection;
  }

  static TableSource of(Scan scan, boolean streams) throws LeftToStock {
    LeftToStock.unless(
        !(IcebergMembers.table(scan) instanceof BaseMetadataTable), "it reads a metadata table");
    long bytes = 0;
    for (ScanTaskGroup<?> group :
        streams ? List.<ScanTaskGroup<?>>of() : IcebergMembers.taskGroups(scan).toList()) {
      for (var task : group.tasks()) {
        LeftToStock.unless(
            (task.isFileScanTask() && !task.isDataTask()) || IcebergChange.isWholeFile(task),
            "it reads more than the rows of data files");
        LeftToStock.ifPresent(IcebergTasks.obstacle(asFile(task).file()));
        bytes += asFile(task).length();
      }
    }
    return new IcebergSource(scan, IcebergMembers.projection(scan), bytes, hasDefaultTasks(scan));
  }

  /** A compaction's tasks decide its files, and a user may have chosen their size. */
  private static boolean hasDefaultTasks(Scan scan) {
    return IcebergMembers.planner(scan)
        .filter(planner -> planner.targetSplitSize() == TableProperties.SPLIT_SIZE_DEFAULT)
        .filter(
            planner -> planner.splitOpenFileCost() == TableProperties.SPLIT_OPEN_FILE_COST_DEFAULT)
        .isPresent();
  }

  @Override
  public InputPartition[] combine(InputPartition[] partitions) {
    return mayCombine
        ? PartitionGroup.combine(
            partitions,
            partition ->
                tasksOf(partition).stream().map(task -> task.file().fileSizeInBytes()).toList(),
            SparkSession.active().sparkContext().defaultParallelism())
        : partitions;
  }

  @Override
  public List<Column> columns() {
    return IcebergColumns.forRead(fields(projection, IcebergSource::isStored));
  }

  @Override
  public boolean supplies(String column) {
    NestedField field = projection.asStruct().field(column);
    return field != null && SUPPLIED.contains(field.fieldId());
  }

  @Override
  public boolean keepsOrder() {
    return true;
  }

  @Override
  public ToIntFunction<InputPartition> filesSkipped(PreparedScan prepared) {
    BoundsFilter bounds = new BoundsFilter(prepared.request(), projection);
    return partition -> {
      Collection<FileScanTask> tasks = tasksOf(partition);
      return tasks.stream().anyMatch(task -> bounds.mightMatch(prepared, task.file()))
          ? 0
          : tasks.size();
    };
  }

  @Override
  public long fileBytes() {
    return fileBytes;
  }

  @Override
  public String identity() {
    return IcebergTable.identity(IcebergMembers.table(scan));
  }

  @Override
  public RuntimeJar jar() {
    return new IcebergFormat();
  }

  @Override
  public Reader reader() {
    return new Files(projection);
  }

  @Override
  public Optional<ReferableFiles> referable() {
    Schema variants = fields(projection, id -> projection.findType(id).isVariantType());
    return Optional.of(new IcebergDataFiles(scan, variants));
  }

  private static Schema fields(Schema schema, IntPredicate keep) {
    return new Schema(
        schema.columns().stream().filter(field -> keep.test(field.fieldId())).toList());
  }

  private static boolean isStored(int id) {
    return !MetadataColumns.isMetadataColumn(id) && !SUPPLIED.contains(id);
  }

  static FileScanTask asFile(org.apache.iceberg.ScanTask task) {
    return task.isFileScanTask() ? task.asFileScanTask() : IcebergChange.of(task);
  }

  private static Collection<FileScanTask> tasksOf(InputPartition partition) {
    return PartitionGroup.partsOf(partition).stream()
        .flatMap(part -> IcebergMembers.taskGroup(part).tasks().stream())
        .map(IcebergSource::asFile)
        .toList();
  }

  private record Files(Schema projection) implements Reader {
    @Override
    public Optional<String> obstacle(InputPartition partition) {
      return tasksOf(partition).stream()
          .flatMap(task -> IcebergTasks.obstacle(task.file()).stream())
          .findFirst();
    }

    @Override
    public List<FileSplit> splits(InputPartition group, Pushdown pushdown) {
      InputPartition partition = PartitionGroup.partsOf(group).get(0);
      Table table = IcebergMembers.table(partition);
      Schema stored = fields(projection, id -> isStored(id) || isLineage(id));
      FileIO io = IcebergMembers.io(partition);
      DeleteLoader deletes =
          IcebergMembers.cachesDeletes(partition)
              ? new IcebergDeleteCache(table.name(), io)
              : new BaseDeleteLoader(io::newInputFile);
      IcebergTasks tasks = new IcebergTasks(table, io, stored, null, deletes);
      BoundsFilter bounds = new BoundsFilter(pushdown.request(/* pruning= */ true), projection);
      boolean caseSensitive = IcebergMembers.isCaseSensitive(partition);
      List<FileSplit> splits = new ArrayList<>();
      for (FileScanTask task : tasksOf(group)) {
        ScanTask unlessSkipped =
            scan ->
                bounds.mightMatch(scan, task.file())
                    ? tasks
                        .of(
                            task,
                            pushdown.partial() ? residual(task, stored, caseSensitive) : List.of())
                        .open(scan)
                    : BatchTask.skipped(tasks.columns()).open(scan);
        splits.add(
            new FileSplit(
                ScanTask.of(tasks.opensAhead(task), unlessSkipped),
                supplied(table, task),
                new FileSplit.Origin(task.file().location(), task.start()),
                () ->
                    InputFileBlockHolder.set(task.file().location(), task.start(), task.length())));
      }
      return splits;
    }

    /** The filter by which Iceberg's own reader would skip row groups, if it has one. */
    private static List<Filter> residual(FileScanTask task, Schema stored, boolean caseSensitive) {
      try {
        Expression bound = Binder.bind(stored.asStruct(), task.residual(), caseSensitive);
        return Stream.ofNullable(TranslatedFilter.of(bound, stored).filter()).toList();
      } catch (ValidationException testsAColumnThatIsNotRead) {
        return List.of();
      }
    }

    @Override
    public List<CustomTaskMetric> hostMetrics(
        InputPartition partition, ReadProfile profile, long nanos) {
      return List.of(
          new TaskNumSplits(tasksOf(partition).size()),
          new TaskNumDeletes(profile.get(ReadProfile.Counter.ROWS_DELETED)));
    }

    private Map<String, FileSplit.Supplied> supplied(Table table, FileScanTask task) {
      boolean partition = projection.findField(MetadataColumns.PARTITION_COLUMN_ID) != null;
      Map<Integer, Object> constants =
          new HashMap<>(
              PartitionUtil.constantsMap(
                  task,
                  partition ? Partitioning.partitionType(table) : null,
                  SparkUtil::internalToSpark));
      if (task instanceof IcebergChange change) {
        constants.putAll(change.constants());
      }
      Map<String, FileSplit.Supplied> supplied = new HashMap<>();
      for (NestedField field : projection.columns()) {
        if (SUPPLIED.contains(field.fieldId())) {
          supplied.put(field.name(), supply(field.fieldId(), constants));
        }
      }
      return supplied;
    }

    private static FileSplit.Supplied supply(int id, Map<Integer, ?> constants) {
      if (id == MetadataColumns.ROW_POSITION.fieldId()) {
        return new FileSplit.Position();
      }
      if (!isLineage(id)) {
        return new FileSplit.Constant(constants.get(id));
      }
      // A file that has no first row id has no lineage at all.
      Long base =
          constants.get(MetadataColumns.ROW_ID.fieldId()) == null ? null : (Long) constants.get(id);
      return new FileSplit.Inherited(base, id == MetadataColumns.ROW_ID.fieldId());
    }

    private static boolean isLineage(int id) {
      return id == MetadataColumns.ROW_ID.fieldId()
          || id == MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId();
    }
  }
}
