package io.varve.paimon.internal.read;

import io.varve.internal.model.Column;
import io.varve.internal.scan.FileTask;
import io.varve.paimon.internal.host.FileSources;
import io.varve.paimon.internal.types.FileColumns;
import io.varve.paimon.internal.types.PaimonValues;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.apache.paimon.deletionvectors.DeletionVector;
import org.apache.paimon.fileindex.FileIndexResult;
import org.apache.paimon.format.parquet.ParquetFileFormatFactory;
import org.apache.paimon.fs.Path;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.FileIndexEvaluator;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.schema.SchemaEvolutionUtil;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.SpecialFields;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.InternalRowUtils;

/** Makes the native task for each Parquet file of one split. */
final class SplitFiles {
  private final FileStoreTable table;
  private final DataSplit split;
  private final LongFunction<TableSchema> schemas;
  private final DeletionVector.Factory deletionVectors;

  SplitFiles(FileStoreTable table, DataSplit split, LongFunction<TableSchema> schemas) {
    this.table = table;
    this.split = split;
    this.schemas = schemas;
    this.deletionVectors =
        DeletionVector.factory(
            table.fileIO(), split.dataFiles(), split.deletionFiles().orElse(null));
  }

  static Path pathOf(DataSplit split, DataFileMeta file) {
    return new Path(file.externalPath().orElse(split.bucketPath() + "/" + file.fileName()));
  }

  /** Whether every file gives these columns natively just as it does through Paimon. */
  boolean canRead(RowType type) {
    return split.dataFiles().stream()
        .allMatch(
            file ->
                file.fileFormat().equals(ParquetFileFormatFactory.IDENTIFIER)
                    && hasEveryColumn(file)
                    && FileColumns.needsNoCast(type, fileType(file)));
  }

  /**
   * Whether a file has all of the table's columns. A file from the compaction of a table with row
   * tracking lists them all, plus its two tracking columns.
   */
  private boolean hasEveryColumn(DataFileMeta file) {
    return file.writeCols() == null
        || file.writeCols().containsAll(schemas.apply(file.schemaId()).fieldNames());
  }

  FileTask task(DataFileMeta file, RowType type) throws IOException {
    return task(file, type, LongStream.builder());
  }

  /**
   * Returns a task that leaves out the given positions, and those in the file's deletion vector.
   */
  FileTask task(DataFileMeta file, RowType type, LongStream.Builder deleted) throws IOException {
    deletionVectors.create(file.fileName()).ifPresent(it -> it.forEachDeletedPosition(deleted));
    long[] positions = deleted.build().toArray();
    Path path = pathOf(split, file);
    List<Column> columns = FileColumns.of(type, fileType(file));
    return FileTask.of(
            FileSources.of(table.fileIO(), path, file.fileSize()),
            columns.stream().map(this::withPartitionValue).toList())
        .withDeletedRows(positions.length == 0 ? null : positions);
  }

  /** Evaluates a conjunction of filters against the file's index, if it has one. */
  FileIndexResult search(DataFileMeta file, List<Predicate> filters) throws IOException {
    if (filters.isEmpty()
        || !table.coreOptions().fileIndexReadEnabled()
        || (file.embeddedIndex() == null && file.extraFiles().isEmpty())) {
      return FileIndexResult.REMAIN;
    }
    TableSchema schema = schemas.apply(file.schemaId());
    return FileIndexEvaluator.evaluate(
        table.fileIO(),
        schema,
        SchemaEvolutionUtil.devolveFilters(
            table.schema().fields(), schema.fields(), filters, false),
        /* topN= */ null,
        /* limit= */ null,
        table.store().pathFactory().createDataFilePathFactory(split.partition(), split.bucket()),
        file,
        /* dv= */ null);
  }

  private RowType fileType(DataFileMeta file) {
    List<DataField> fields = new ArrayList<>(schemas.apply(file.schemaId()).fields());
    fields.add(SpecialFields.SEQUENCE_NUMBER);
    fields.add(SpecialFields.VALUE_KIND);
    return new RowType(fields);
  }

  /**
   * Gives a partition column its value as a constant, since a migrated file doesn't hold its
   * partition columns.
   */
  private Column withPartitionValue(Column column) {
    int index = table.partitionKeys().indexOf(column.name());
    if (index < 0) {
      return column;
    }
    DataType type = table.rowType().getField(column.name()).type();
    Object value = InternalRowUtils.get(split.partition(), index, type);
    return column.withConstant(PaimonValues.toLiteral(type, value));
  }
}
