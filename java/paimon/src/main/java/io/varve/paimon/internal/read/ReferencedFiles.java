package io.varve.paimon.internal.read;

import io.varve.internal.host.Settings;
import io.varve.internal.model.Column;
import io.varve.internal.scan.BatchTask;
import io.varve.internal.scan.FileTask;
import io.varve.internal.scan.GuardedTask;
import io.varve.internal.write.ReferencedFile;
import io.varve.paimon.internal.format.NativeFormatReader;
import io.varve.paimon.internal.host.FileSources;
import io.varve.paimon.internal.types.FileColumns;
import io.varve.paimon.internal.types.PaimonColumns;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.format.FileFormat;
import org.apache.paimon.format.FormatReaderContext;
import org.apache.paimon.format.parquet.ParquetFileFormatFactory;
import org.apache.paimon.fs.Path;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.options.Options;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.ProjectedRow;

/** Opens a table's Parquet files one by one, for a writer that takes their Variants. */
public record ReferencedFiles(FileStoreTable table) implements Serializable {
  /** Names a file, and the schema that says what its columns were called when it was written. */
  public static String locationOf(DataSplit split, DataFileMeta file) {
    return file.schemaId() + " " + SplitFiles.pathOf(split, file);
  }

  public ReferencedFile open(String location, long length) {
    RowType variants =
        new RowType(
            table.rowType().getFields().stream()
                .filter(field -> field.type().is(DataTypeRoot.VARIANT))
                .toList());
    FileTask task =
        FileTask.of(
            FileSources.of(table.fileIO(), pathIn(location), length),
            FileColumns.of(variants, typeIn(location)));
    List<Column> columns = PaimonColumns.byName(variants);
    return new ReferencedFile(
        task.file(),
        task.columns(),
        gone -> {
          BatchTask.Opener byStock =
              request ->
                  StockReads.withPositions(
                      openStock(location, length, variants.getFieldNames()), variants, gone);
          return new GuardedTask(
              task.withDeletedRows(gone),
              start -> new BatchTask(byStock, columns).from(NativeFormatReader.POSITION, start),
              table.options());
        });
  }

  /** Reads some Variant columns of every row of a file, with no native code. */
  public RecordReader<InternalRow> openStock(String location, long length, List<String> columns)
      throws IOException {
    RowType stored = typeIn(location);
    List<Integer> ids = columns.stream().map(it -> table.rowType().getField(it).id()).toList();
    List<DataField> present =
        stored.getFields().stream().filter(field -> ids.contains(field.id())).toList();
    List<Integer> presentIds = present.stream().map(DataField::id).toList();
    ProjectedRow row = ProjectedRow.from(ids.stream().mapToInt(presentIds::indexOf).toArray());
    Options options = Options.fromMap(table.options());
    options.set(Settings.ENABLED, "false");
    return FileFormat.fromIdentifier(ParquetFileFormatFactory.IDENTIFIER, options)
        .createReaderFactory(stored, new RowType(present), null)
        .createReader(new FormatReaderContext(table.fileIO(), pathIn(location), length, null, null))
        .transform(row::replaceRow);
  }

  private static Path pathIn(String location) {
    return new Path(location.split(" ", 2)[1]);
  }

  private RowType typeIn(String location) {
    long id = Long.parseLong(location.split(" ", 2)[0]);
    return (id == table.schema().id() ? table.schema() : table.schemaManager().schema(id))
        .logicalRowType();
  }
}
