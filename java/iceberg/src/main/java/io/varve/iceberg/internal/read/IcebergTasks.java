package io.varve.iceberg.internal.read;

import io.varve.Filter;
import io.varve.ReadRequest;
import io.varve.VarveException;
import io.varve.iceberg.internal.host.FileInput;
import io.varve.iceberg.internal.types.IcebergColumns;
import io.varve.iceberg.internal.types.RecordAdapter;
import io.varve.iceberg.internal.types.Schemas;
import io.varve.internal.host.Notices;
import io.varve.internal.model.Column;
import io.varve.internal.scan.BatchTask;
import io.varve.internal.scan.FileTask;
import io.varve.internal.scan.GuardedTask;
import io.varve.internal.scan.ScanTask;
import io.varve.internal.write.ReferencedFile;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import org.apache.iceberg.BaseFileScanTask;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.DeleteLoader;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.ResidualEvaluator;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.PartitionUtil;

/** Turns the tasks that Iceberg has planned into ones that native code runs. */
public final class IcebergTasks {
  private final Map<String, String> properties;
  private final FileIO io;
  private final Schema schema;
  private final StockRecords stock;
  private final NameMapping mapping;
  private final DroppedRows dropped;

  /**
   * Creates a factory whose tasks apply deletes. If {@code filter} is not null, they also drop the
   * rows that fail it.
   */
  public IcebergTasks(
      Table table, FileIO io, Schema schema, ScanFilter filter, DeleteLoader deletes) {
    this.properties = table.properties();
    String json = table.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
    this.io = io;
    this.schema = schema;
    this.mapping = json == null ? null : NameMappingParser.fromJson(json);
    this.stock = new StockRecords(io, mapping);
    this.dropped = new DroppedRows(table, stock, filter, deletes);
  }

  /** The table's columns, which a request's terms refer to. */
  public List<Column> columns() {
    return IcebergColumns.forRead(schema);
  }

  /**
   * Converts one task. Nothing is read, not even deletes, until the result is opened. The reader
   * may use {@code hints} for pruning.
   */
  public ScanTask of(FileScanTask task, List<Filter> hints) {

    if (task.isDataTask()) {
      throw new VarveException("A metadata table can't be read as Arrow");
    }
    return ScanTask.of(
        opensAhead(task), scan -> withoutRows(task, dropped.of(task), hints).open(scan));
  }

  /**
   * Whether a task is worth opening early on an I/O thread. One with equality deletes is not, since
   * those cost a pass over the file and memory for their keys.
   */
  public boolean opensAhead(FileScanTask task) {
    return obstacle(task.file()).isEmpty()
        && !FileInput.isLocal(io.newInputFile(task.file()))
        && task.deletes().stream()
            .noneMatch(delete -> delete.content() == FileContent.EQUALITY_DELETES);
  }

  /** Opens a Parquet file that has been scanned, to read columns of it that are no constants. */
  public ReferencedFile referenced(String location, long length) {
    PartitionSpec none = PartitionSpec.unpartitioned();
    DataFile file =
        DataFiles.builder(none)
            .withPath(location)
            .withFormat(FileFormat.PARQUET)
            .withFileSizeInBytes(length)
            .withRecordCount(0)
            .build();
    FileScanTask task =
        new BaseFileScanTask(
            file,
            null,
            SchemaParser.toJson(schema),
            PartitionSpecParser.toJson(none),
            ResidualEvaluator.unpartitioned(Expressions.alwaysTrue()));
    FileTask whole = fileTask(task);
    return new ReferencedFile(
        whole.file(), whole.columns(), gone -> withoutRows(task, gone, List.of()));
  }

  private ScanTask withoutRows(FileScanTask task, long[] gone, List<Filter> hints) {
    LongFunction<ScanTask> byStock =
        start ->
            new BatchTask(request -> rows(task, gone, request), columns())
                .from(MetadataColumns.ROW_POSITION.name(), start);
    Optional<String> obstacle = obstacle(task.file());
    if (obstacle.isPresent()) {
      Notices.fallBack(obstacle.get(), properties);
      return byStock.apply(0);
    }
    return new GuardedTask(
        fileTask(task).withDeletedRows(gone).withFilters(null, hints), byStock, properties);
  }

  /** Why only Iceberg can read a file, as far as its manifest tells. */
  public static Optional<String> obstacle(DataFile file) {
    if (file.format() != FileFormat.PARQUET) {
      return Optional.of("a data file is not Parquet");
    }
    return Optional.ofNullable(file.keyMetadata()).map(key -> "a data file is encrypted");
  }

  private FileTask fileTask(FileScanTask task) {
    return FileTask.of(
            FileInput.of(io.newInputFile(task.file())),
            IcebergColumns.forRead(
                schema, mapping, withoutLineage(PartitionUtil.constantsMap(task))))
        .withSplit(task.start(), task.length());
  }

  /**
   * Removes the row lineage columns from the constants, so that they are read as the file stores
   * them.
   */
  private static Map<Integer, Object> withoutLineage(Map<Integer, ?> constants) {
    Map<Integer, Object> rest = new HashMap<>(constants);
    rest.remove(MetadataColumns.ROW_ID.fieldId());
    rest.remove(MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId());
    return rest;
  }

  private BatchTask.HostReader rows(FileScanTask task, long[] gone, ReadRequest request) {
    Schema needed = neededColumns(request);
    int position = needed.columns().size();
    CloseableIterable<Record> records =
        CloseableIterable.filter(
            stock.withPositions(task, needed),
            record -> Arrays.binarySearch(gone, record.get(position, Long.class)) < 0);
    Iterator<Record> left = records.iterator();
    return new BatchTask.HostReader(
        () -> left.hasNext() ? left.next() : null,
        new RecordAdapter().buffer(StockRecords.withPosition(needed), null),
        records);
  }

  private Schema neededColumns(ReadRequest request) {
    if (request.select() == null) {
      return schema;
    }
    return Schemas.columnsWith(
        schema,
        request
            .terms()
            .map(term -> Schemas.field(schema, term))
            .filter(Objects::nonNull)
            .map(NestedField::fieldId)
            .collect(Collectors.toSet()));
  }
}
