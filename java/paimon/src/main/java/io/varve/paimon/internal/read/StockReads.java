package io.varve.paimon.internal.read;

import io.varve.ReadRequest;
import io.varve.VarveException;
import io.varve.internal.host.Settings;
import io.varve.internal.scan.BatchTask;
import io.varve.paimon.internal.format.NativeFormatReader;
import io.varve.paimon.internal.types.Failures;
import io.varve.paimon.internal.types.PaimonRows;
import io.varve.paimon.internal.types.RequestColumns;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.paimon.AppendOnlyFileStore;
import org.apache.paimon.FileStore;
import org.apache.paimon.KeyValueFileStore;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.JoinedRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.operation.RawFileSplitRead;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateVisitor;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.DeletionFile;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.source.TableRead;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.CloseableIterator;
import org.apache.paimon.utils.IOUtils;

/**
 * Opens Paimon's own readers as the input of a {@link BatchTask}.
 *
 * @param disk makes the place where a merge can spill
 */
record StockReads(Table table, Supplier<IOManager> disk) {
  /**
   * Reads a split's merged rows. Paimon decides which of {@code filters} are safe to apply before
   * its merge.
   */
  BatchTask.HostReader split(Split split, ReadRequest request, List<Predicate> filters)
      throws IOException {
    if (request.terms().anyMatch(term -> term.spec().readsPosition())) {
      throw new VarveException(
          "Rows that Paimon merges or converts have no position in a file: " + table.name());
    }
    RowType type = RequestColumns.readType(request, table.rowType());
    List<Predicate> readable =
        filters.stream()
            .filter(it -> type.getFieldNames().containsAll(PredicateVisitor.collectFieldNames(it)))
            .toList();
    TableRead read = table.newReadBuilder().withReadType(type).withFilter(readable).newRead();
    IOManager spills = disk.get();
    try {
      return rows(
          Failures.unwrapping(() -> read.withIOManager(spills).createReader(split)), type, spills);
    } catch (IOException | RuntimeException e) {
      IOUtils.closeQuietly(spills);
      throw e;
    }
  }

  /**
   * Reads one file's rows, except those at the {@code deleted} positions, and adds a last column
   * with each row's position.
   */
  BatchTask.HostReader file(DataSplit split, DataFileMeta file, long[] deleted, ReadRequest request)
      throws IOException {
    FileStore<?> store =
        ((FileStoreTable) table).copyWithoutTimeTravel(Map.of(Settings.ENABLED, "false")).store();
    RawFileSplitRead read =
        store instanceof KeyValueFileStore keyed
            ? keyed.newBatchRawFileRead()
            : ((AppendOnlyFileStore) store).newRead();
    RowType type = RequestColumns.readType(request, table.rowType());
    read.withReadType(type);
    return withPositions(
        read.createReader(
            split.partition(), split.bucket(), List.of(file), (List<DeletionFile>) null),
        type,
        deleted);
  }

  /** Does the same with a reader of all the rows of a file. {@code deleted} may be null. */
  static BatchTask.HostReader withPositions(
      RecordReader<InternalRow> file, RowType type, long[] deleted) throws IOException {
    long[] sorted = deleted == null ? new long[0] : Arrays.stream(deleted).sorted().toArray();
    AtomicLong position = new AtomicLong(-1);
    RecordReader<InternalRow> rows =
        file.filter(row -> Arrays.binarySearch(sorted, position.incrementAndGet()) < 0)
            .transform(row -> JoinedRow.join(row, GenericRow.of(position.get())));
    List<DataField> fields = new ArrayList<>(type.getFields());
    fields.add(new DataField(-1, NativeFormatReader.POSITION, DataTypes.BIGINT()));
    return rows(rows, new RowType(fields), null);
  }

  /**
   * Wraps a reader as a task's input. The result closes {@code reader}, and also {@code disk}
   * unless that is null.
   */
  private static BatchTask.HostReader rows(
      RecordReader<InternalRow> reader, RowType type, IOManager disk) throws IOException {
    CloseableIterator<InternalRow> rows = Failures.unwrapping(reader::toCloseableIterator);
    return new BatchTask.HostReader(
        () -> Failures.unwrapping(() -> rows.hasNext() ? rows.next() : null),
        PaimonRows.buffer(type),
        () ->
            Failures.unwrapping(
                () -> {
                  IOUtils.closeAll(rows, disk);
                  return null;
                }));
  }
}
