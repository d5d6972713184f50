package io.varve.iceberg.internal;

import io.varve.VarveException;
import io.varve.internal.BatchTask;
import io.varve.internal.Column;
import io.varve.internal.FileTask;
import io.varve.internal.RequestSpec;
import io.varve.internal.ScanTask;
import io.varve.internal.TermSpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.PartitionUtil;

/** Turns the tasks that Iceberg has planned into ones that native code runs. */
public final class IcebergTasks {
  private final FileIO io;
  private final Schema schema;
  private final StockRecords stock;
  private final NameMapping mapping;
  private final DroppedRows dropped;

  /** Tasks that apply deletes, and no filter but their request's. */
  public IcebergTasks(Table table, FileIO io, Schema schema) {
    this(table, io, schema, null);
  }

  /** Tasks that also drop the rows that fail a filter, if it is not null. */
  public IcebergTasks(Table table, FileIO io, Schema schema, ScanFilter filter) {
    String json = table.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
    this.io = io;
    this.schema = schema;
    this.mapping = json == null ? null : NameMappingParser.fromJson(json);
    this.stock = new StockRecords(io, mapping);
    this.dropped = new DroppedRows(table, io, stock, filter);
  }

  /** The columns that a request names. */
  public List<Column> columns() {
    return IcebergColumns.forRead(schema);
  }

  /** Nothing is read, deletes included, until the result is opened. */
  public ScanTask of(FileScanTask task) {
    DataFile file = task.file();
    if (task.isDataTask()) {
      throw new VarveException("A metadata table can't be read as Arrow");
    }
    if (file.format() != FileFormat.PARQUET || file.keyMetadata() != null) {
      return new BatchTask(request -> batches(task, request), columns());
    }
    return request -> fileTask(task).open(request);
  }

  /**
   * Loads the deletes of a Parquet file. The columns of row lineage are read as they are stored.
   */
  public FileTask fileTask(FileScanTask task) throws IOException {
    Map<Integer, Object> constants = new HashMap<>(PartitionUtil.constantsMap(task));
    constants.remove(MetadataColumns.ROW_ID.fieldId());
    constants.remove(MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId());
    return FileTask.of(FileInput.of(io.newInputFile(task.file())))
        .withColumns(IcebergColumns.forRead(schema, mapping, constants))
        .withSplit(task.start(), task.length())
        .withDeletedRows(dropped.of(task));
  }

  private ArrowReader batches(FileScanTask task, RequestSpec request) throws IOException {
    Schema needed = neededColumns(task, request);
    long[] gone = dropped.of(task);
    int position = needed.columns().size();
    CloseableIterable<Record> records =
        CloseableIterable.filter(
            stock.withPositions(task, needed),
            record -> Arrays.binarySearch(gone, record.get(position, Long.class)) < 0);
    return new RecordBatches(needed, records);
  }

  private Schema neededColumns(FileScanTask task, RequestSpec request) {
    Set<Integer> ids = new HashSet<>();
    List<TermSpec> terms = new ArrayList<>();
    if (request.select() == null) {
      schema.columns().forEach(column -> ids.add(column.fieldId()));
    } else {
      terms.addAll(request.select());
    }
    if (request.filter() != null) {
      request.filter().terms().forEach(terms::add);
    }
    for (TermSpec term : terms) {
      if (term.column() == null && term.fieldId() == null) {
        throw new VarveException(
            "Row positions need a Parquet file that is not encrypted, unlike "
                + task.file().location());
      }
      NestedField field = Schemas.field(schema, term);
      if (field != null) {
        ids.add(field.fieldId());
      }
    }
    return Schemas.columnsWith(schema, ids);
  }
}
