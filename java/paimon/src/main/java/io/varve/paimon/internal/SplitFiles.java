package io.varve.paimon.internal;

import io.varve.internal.Column;
import io.varve.internal.FileTask;
import java.io.IOException;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.apache.paimon.deletionvectors.DeletionVector;
import org.apache.paimon.format.parquet.ParquetFileFormatFactory;
import org.apache.paimon.fs.Path;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.InternalRowUtils;

/** Makes the native task for each Parquet file of one split. */
final class SplitFiles {
  private final FileStoreTable table;
  private final DataSplit split;
  private final LongFunction<RowType> fileTypes;
  private final DeletionVector.Factory deletionVectors;

  /** {@code fileTypes} gives the columns of the files with a schema id. */
  SplitFiles(FileStoreTable table, DataSplit split, LongFunction<RowType> fileTypes) {
    this.table = table;
    this.split = split;
    this.fileTypes = fileTypes;
    this.deletionVectors =
        DeletionVector.factory(
            table.fileIO(), split.dataFiles(), split.deletionFiles().orElse(null));
  }

  /** Whether every file gives these columns natively just as it does through Paimon. */
  boolean canRead(RowType type) {
    return split.dataFiles().stream()
        .allMatch(
            file ->
                file.fileFormat().equals(ParquetFileFormatFactory.IDENTIFIER)
                    && file.writeCols() == null
                    && FileColumns.needsNoCast(type, fileTypes.apply(file.schemaId())));
  }

  FileTask task(DataFileMeta file, RowType type) throws IOException {
    return task(file, type, LongStream.builder());
  }

  /** A task without the given positions, nor those in the file's deletion vector. */
  FileTask task(DataFileMeta file, RowType type, LongStream.Builder deleted) throws IOException {
    deletionVectors.create(file.fileName()).ifPresent(it -> it.forEachDeletedPosition(deleted));
    long[] positions = deleted.build().toArray();
    Path path = new Path(file.externalPath().orElse(split.bucketPath() + "/" + file.fileName()));
    List<Column> columns = FileColumns.of(type, fileTypes.apply(file.schemaId()));
    return FileTask.of(FileSources.of(table.fileIO(), path, file.fileSize()))
        .withColumns(columns.stream().map(this::withPartitionValue).toList())
        .withDeletedRows(positions.length == 0 ? null : positions);
  }

  /** A migrated file doesn't hold its partition columns. */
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
