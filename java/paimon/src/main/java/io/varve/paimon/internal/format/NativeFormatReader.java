package io.varve.paimon.internal.format;

import io.varve.Filter;
import io.varve.ReadRequest;
import io.varve.Term;
import io.varve.VariantReader;
import io.varve.internal.batch.RowBuffer;
import io.varve.internal.model.Column;
import io.varve.internal.model.Op;
import io.varve.internal.scan.FileTask;
import io.varve.internal.scan.TaskReader;
import io.varve.internal.storage.Source;
import io.varve.paimon.internal.host.FileSources;
import io.varve.paimon.internal.types.HeapColumns;
import io.varve.paimon.internal.types.PaimonColumns;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.columnar.ColumnarRow;
import org.apache.paimon.data.columnar.ColumnarRowIterator;
import org.apache.paimon.format.FormatReaderFactory;
import org.apache.paimon.fs.Path;
import org.apache.paimon.reader.FileRecordReader;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.LongIterator;
import org.apache.paimon.utils.RoaringBitmap32;

/** Reads one of Paimon's files natively, as batches of Paimon's own column vectors. */
public final class NativeFormatReader implements FileRecordReader<InternalRow> {
  // Above this many selected rows, the range of their positions prunes about as well as their list.
  private static final int MAX_LISTED_POSITIONS = 1024;

  private static final long BATCH_BYTES = 16 << 20;

  public static final String POSITION = "_VARVE_ROW_POSITION";

  private final VariantReader reader;
  private final Path path;
  private final List<DataType> types;
  // Whether rows can be left out. Each batch then ends with a column of positions.
  private final boolean sparse;
  private long nextPosition;

  private NativeFormatReader(VariantReader reader, Path path, RowType type, boolean sparse) {
    this.reader = reader;
    this.path = path;
    this.types = type.getFieldTypes();
    this.sparse = sparse;
  }

  /** Opens a file that Paimon has asked its format to read. {@code filter} may be null. */
  static NativeFormatReader open(
      FormatReaderFactory.Context file, RowType type, Filter filter, int batchRows)
      throws IOException {
    // Paimon reads a column that the file lacks as null, whatever its type says.
    List<Column> columns =
        PaimonColumns.byName(type).stream()
            .map(it -> Column.of(it.name(), null, it.type(), true, it.children()))
            .toList();
    List<Filter> filters = new ArrayList<>(selecting(file.selection()));
    if (filter != null) {
      filters.add(filter);
    }
    int rows =
        file.readBatchSizer() == null
            ? batchRows
            : file.readBatchSizer().batchSize().orElse(batchRows);
    ReadRequest request =
        ReadRequest.builder()
            .batchSize(rows, BATCH_BYTES)
            .build()
            .withFilter(filters.isEmpty() ? null : Filter.combine(Op.AND, filters));
    Source.Opener source = FileSources.of(file.fileIO(), file.filePath(), file.fileSize());
    return open(FileTask.of(source, columns), file.filePath(), type, request);
  }

  /** Reads the task's columns that {@code type} names. */
  public static NativeFormatReader open(FileTask task, Path path, RowType type, ReadRequest request)
      throws IOException {
    boolean sparse = request.filter() != null || task.deletedRows() != null;
    List<Term> terms = new ArrayList<>();
    type.getFieldNames().forEach(name -> terms.add(Term.column(name)));
    if (sparse) {
      terms.add(Term.rowPosition().as(POSITION));
    }
    // Given no columns, the reader opens the file at once, which is where Paimon expects to learn
    // that one is lost.
    VariantReader reader =
        TaskReader.open(null, List.of(task), request.withSelect(terms), RowBuffer.ALLOCATOR);
    return new NativeFormatReader(reader, path, type, sparse);
  }

  /** Converts a selection of row positions to filters that keep at least those rows. */
  public static List<Filter> selecting(RoaringBitmap32 selection) {
    if (selection == null || selection.isEmpty()) {
      return List.of();
    }
    if (selection.getCardinality() > MAX_LISTED_POSITIONS) {
      return List.of(
          Filter.test(Op.GE, Term.rowPosition(), List.of(selection.first())),
          Filter.test(Op.LE, Term.rowPosition(), List.of(selection.last())));
    }
    List<Integer> positions = new ArrayList<>();
    selection.iterator().forEachRemaining(positions::add);
    return List.of(Filter.test(Op.IN, Term.rowPosition(), positions));
  }

  @Override
  public ColumnarRowIterator readBatch() throws IOException {
    if (!reader.loadNextBatch()) {
      return null;
    }
    VectorSchemaRoot batch = reader.getVectorSchemaRoot();
    try {
      ColumnarRowIterator rows =
          new ColumnarRowIterator(path, new ColumnarRow(HeapColumns.copy(batch, types)), null);
      if (sparse) {
        long[] positions = HeapColumns.longs(batch.getVector(types.size()));
        rows.reset(LongIterator.fromArray(positions));
        nextPosition = positions[positions.length - 1] + 1;
      } else {
        rows.reset(nextPosition);
        nextPosition += batch.getRowCount();
      }
      return rows;
    } finally {
      batch.clear();
    }
  }

  /** The position in the file after the last row that was returned. */
  long nextPosition() {
    return nextPosition;
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
