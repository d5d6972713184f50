package io.varve.spark.internal.write;

import io.varve.internal.write.HostParser;
import io.varve.spark.internal.scan.RowReference;
import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.unsafe.types.VariantVal;

/**
 * Gives whole values to the format's own writer, on an executor that can't run native code. Another
 * executor may have sent it references.
 */
final class StockDataWriter implements DataWriter<InternalRow> {
  private final DataWriter<InternalRow> stock;
  private final WriteInput input;
  private final List<DataType> types;
  private final List<String> sources;
  // The reader of the last reference's file, which stands at that row. Null before the first.
  private PartitionReader<InternalRow> reader;
  private RowReference last;

  /** {@code types} are those of the fields as they arrive. */
  StockDataWriter(DataWriter<InternalRow> stock, WriteInput input, List<DataType> types) {
    this.stock = stock;
    this.input = input;
    this.types = types;
    this.sources = input.referenced().values().stream().distinct().toList();
  }

  @Override
  public void write(InternalRow row) throws IOException {
    stock.write(withValues(row));
  }

  @Override
  public void write(InternalRow metadata, InternalRow row) throws IOException {
    stock.write(metadata, withValues(row));
  }

  private InternalRow withValues(InternalRow row) throws IOException {
    Object[] fields = new Object[types.size()];
    for (int field = 0; field < fields.length; field++) {
      Object value = row.isNullAt(field) ? null : row.get(field, types.get(field));
      String source = input.referenced().get(field);
      RowReference reference = source == null ? null : RowReference.in((VariantVal) value);
      if (reference != null) {
        InternalRow stored = rowAt(reference);
        int column = sources.indexOf(source);
        value = stored.isNullAt(column) ? null : stored.getVariant(column);
      } else if (value != null && input.json().contains(field)) {
        HostParser.Parsed parsed = input.parser().parse(((UTF8String) value).getBytes());
        value = parsed == null ? null : new VariantVal(parsed.value(), parsed.metadata());
      }
      fields[field] = value;
    }
    return new GenericInternalRow(fields);
  }

  private InternalRow rowAt(RowReference next) throws IOException {
    if (last == null || last.file() != next.file() || last.position() > next.position()) {
      closeReader();
      reader =
          ScannedFiles.open(
              input.files(),
              next.file(),
              (location, length) ->
                  input.files().opener().get().openStock(location, length, sources));
      advance();
    }
    last = next;
    while (reader.get().getLong(sources.size()) < next.position()) {
      advance();
    }
    return reader.get();
  }

  private void advance() throws IOException {
    if (!reader.next()) {
      throw new IOException("A data file has fewer rows than when it was scanned");
    }
  }

  private void closeReader() throws IOException {
    if (reader != null) {
      reader.close();
    }
  }

  @Override
  public WriterCommitMessage commit() throws IOException {
    return stock.commit();
  }

  @Override
  public void abort() throws IOException {
    stock.abort();
  }

  @Override
  public void close() throws IOException {
    try (stock) {
      closeReader();
    }
  }
}
