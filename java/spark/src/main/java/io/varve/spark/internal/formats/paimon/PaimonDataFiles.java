package io.varve.spark.internal.formats.paimon;

import io.varve.internal.write.ReferencedFile;
import io.varve.paimon.internal.read.ReferencedFiles;
import io.varve.spark.internal.scan.ReferableFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.paimon.data.variant.Variant;
import org.apache.paimon.reader.RecordReaderIterator;
import org.apache.paimon.spark.read.BaseScan;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.DataSplit;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.unsafe.types.VariantVal;

/** The files that Paimon's scan plans, for a writer that reads their Variants. */
record PaimonDataFiles(BaseScan scan, FileStoreTable table) implements ReferableFiles {
  @Override
  public boolean havePartitioningOfTable() {
    return true;
  }

  @Override
  public Stream<DataFile> planned() {
    return Stream.of(scan.inputSplits())
        .map(DataSplit.class::cast)
        .flatMap(
            split ->
                split.dataFiles().stream()
                    .map(
                        file ->
                            new DataFile(
                                ReferencedFiles.locationOf(split, file),
                                file.fileSize(),
                                file.rowCount())));
  }

  @Override
  public Opener opener(InputPartition partition) {
    return new Files(new ReferencedFiles(table));
  }

  private record Files(ReferencedFiles files) implements Opener {
    @Override
    public ReferencedFile open(String location, long length) {
      return files.open(location, length);
    }

    @Override
    public PartitionReader<InternalRow> openStock(
        String location, long length, List<String> columns) {
      try {
        return new StockReader(
            new RecordReaderIterator<>(files.openStock(location, length, columns)), columns.size());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private static final class StockReader implements PartitionReader<InternalRow> {
    private final RecordReaderIterator<org.apache.paimon.data.InternalRow> rows;
    private final int columns;
    private org.apache.paimon.data.InternalRow current;
    private InternalRow converted;
    private long position = -1;

    StockReader(RecordReaderIterator<org.apache.paimon.data.InternalRow> rows, int columns) {
      this.rows = rows;
      this.columns = columns;
    }

    @Override
    public boolean next() {
      current = rows.hasNext() ? rows.next() : null;
      converted = null;
      position++;
      return current != null;
    }

    @Override
    public InternalRow get() {
      if (converted == null) {
        Object[] fields = new Object[columns + 1];
        for (int i = 0; i < columns; i++) {
          Variant value = current.isNullAt(i) ? null : current.getVariant(i);
          fields[i] = value == null ? null : new VariantVal(value.value(), value.metadata());
        }
        fields[columns] = position;
        converted = new GenericInternalRow(fields);
      }
      return converted;
    }

    @Override
    public void close() throws IOException {
      try {
        rows.close();
      } catch (Exception e) {
        throw new IOException(e);
      }
    }
  }
}
