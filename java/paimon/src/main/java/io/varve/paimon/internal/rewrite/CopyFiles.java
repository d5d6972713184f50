package io.varve.paimon.internal.rewrite;

import io.varve.VarveException;
import io.varve.WriteOptions;
import io.varve.internal.advice.SortBy;
import io.varve.internal.advice.SortedRows;
import io.varve.internal.advice.StoredTable;
import io.varve.internal.advice.Verification;
import io.varve.internal.batch.NativeBatch;
import io.varve.internal.batch.RowBuffer;
import io.varve.internal.host.Closing;
import io.varve.internal.host.Settings;
import io.varve.paimon.internal.format.ArrowBundle;
import io.varve.paimon.internal.format.RowCursor;
import io.varve.paimon.internal.format.WriteSession;
import io.varve.paimon.internal.hook.FormatHook;
import io.varve.paimon.internal.host.FileSources;
import io.varve.paimon.internal.types.Failures;
import io.varve.paimon.internal.types.HeapColumns;
import io.varve.paimon.internal.types.PaimonColumns;
import io.varve.paimon.internal.types.PaimonRows;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.apache.paimon.AppendOnlyFileStore;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.KeyValue;
import org.apache.paimon.KeyValueFileStore;
import org.apache.paimon.KeyValueSerializer;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.deletionvectors.DeletionVector;
import org.apache.paimon.format.FileFormat;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.KeyValueFileReaderFactory;
import org.apache.paimon.io.KeyValueFileWriterFactory;
import org.apache.paimon.io.RollingFileWriter;
import org.apache.paimon.io.RowDataRollingFileWriter;
import org.apache.paimon.manifest.FileSource;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.SpecialFields;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.DeletionFile;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.LazyField;
import org.apache.paimon.utils.LongCounter;
import org.apache.paimon.utils.StatsCollectorFactories;

/**
 * Writes the rows of a split's files to new ones, as they are stored, except those that a deletion
 * vector removes. It returns the split of the new files.
 */
record CopyFiles(FileStoreTable table, DataSplit split, StoredTable.RewriteOptions rewriteOptions)
    implements StoredTable.Work {
  private static final int BATCH_BYTES = 1 << 20;
  private static final int BATCH_ROWS = 8192;

  @Override
  public Serializable run() throws IOException {
    if (!FormatHook.install()) {
      throw new VarveException("Varve can't write " + table.name() + " with this Paimon");
    }
    try (WriteSession session = WriteSession.open(WriteOptions.defaults())) {
      FileStoreTable stamped =
          BranchSnapshot.with(
              table,
              Map.of(Settings.STAMP, rewriteOptions.stamp(), WriteSession.OPTION, session.id()));
      List<DataFileMeta> written =
          Failures.unwrapping(
              () ->
                  stamped.store() instanceof KeyValueFileStore store
                      ? copyRecords(store)
                      : copyRows((AppendOnlyFileStore) stamped.store()));
      return DataSplit.builder()
          .withPartition(split.partition())
          .withBucket(split.bucket())
          .withBucketPath(split.bucketPath())
          .withDataFiles(written)
          .build();
    }
  }

  /** Copies the rows of an append table, with their row ids if the table tracks those. */
  private List<DataFileMeta> copyRows(AppendOnlyFileStore store) throws Exception {
    CoreOptions options = store.options();
    boolean tracks = options.rowTrackingEnabled();
    RowType type = tracks ? SpecialFields.rowTypeWithRowTracking(table.rowType()) : table.rowType();
    DataFileMeta first = split.dataFiles().get(0);
    // The new files take the old ones' place in the order of their bucket.
    LongCounter sequence = new LongCounter(first.minSequenceNumber());
    RollingFileWriter<InternalRow, DataFileMeta> writer =
        new RowDataRollingFileWriter(
            table.fileIO(),
            table.schema().id(),
            FileFormat.fileFormat(options),
            PaimonFiles.staysApart(table, first) ? Long.MAX_VALUE : options.targetFileSize(false),
            type,
            store.pathFactory().createDataFilePathFactory(split.partition(), split.bucket()),
            () -> sequence,
            options.fileCompression(),
            new StatsCollectorFactories(options).statsCollectors(type.getFieldNames()),
            options.indexColumnsOptions(),
            FileSource.COMPACT,
            options.asyncFileWrite(),
            options.statsDenseStore(),
            /* writeCols= */ tracks ? type.getFieldNames() : null,
            /* rowSidecarFormat= */ null,
            /* targetFileRowNum= */ Long.MAX_VALUE);
    SortedRows.Sink sink =
        batch -> {
          LazyField<RowCursor> cursor =
              new LazyField<>(
                  () -> new RowCursor(HeapColumns.copy(batch, type.getFieldTypes()), type));
          try (NativeBatch rows = NativeBatch.of(batch, null)) {
            writer.writeBundle(new ArrowBundle(rows, null, cursor::get));
          }
        };
    Verification verification = verification(type);
    Callable<?> copy =
        () -> {
          try (RecordReader<InternalRow> rows =
                  store.newRead().withReadType(type).createReader(split);
              SortedRows sorted =
                  new SortedRows(
                      PaimonColumns.byName(type),
                      rewriteOptions.sortBy().stream().map(SortBy::key).toList(),
                      sink)) {
            inBatches(
                rows,
                type,
                row -> row,
                batch -> {
                  sorted.add(batch);
                  verification.add(batch);
                });
            sorted.finish();
          }
          return null;
        };
    return verified(copy, writer, verification).stream()
        .map(file -> first.level() == 0 ? file : file.upgrade(first.level()))
        .toList();
  }

  /**
   * Copies the records of one file of a table with a primary key. Each record keeps its sequence
   * number and its kind, so the new file merges with the others just as the old one did.
   */
  private List<DataFileMeta> copyRecords(KeyValueFileStore store) throws Exception {
    CoreOptions options = store.options();
    DataFileMeta old = split.dataFiles().get(0);
    KeyValueFileReaderFactory.Builder readers = store.newReaderFactoryBuilder();
    RollingFileWriter<KeyValue, DataFileMeta> writer =
        KeyValueFileWriterFactory.builder(
                table.fileIO(),
                table.schema().id(),
                readers.keyType(),
                table.rowType(),
                FileFormat.fileFormat(options),
                format -> store.pathFactory(),
                /* suggestedFileSize= */ Long.MAX_VALUE)
            .build(split.partition(), split.bucket(), options)
            .createRollingMergeTreeFileWriter(old.level(), FileSource.COMPACT);
    // In thin mode, a file has no separate key columns, and stores its keys only among its values.
    boolean isThin = options.dataFileThinMode();
    RowType keyType = isThin ? RowType.of() : readers.keyType();
    RowType type = KeyValue.schema(keyType, table.rowType());
    KeyValueSerializer asStored = new KeyValueSerializer(keyType, table.rowType());
    Verification verification = verification(type);
    Callable<?> copy =
        () -> {
          DeletionVector.Factory vectors =
              DeletionVector.factory(
                  table.fileIO(), split.dataFiles(), split.deletionFiles().orElse(null));
          try (RecordReader<KeyValue> records =
              readers.build(split.partition(), split.bucket(), vectors).createRecordReader(old)) {
            inBatches(
                records,
                type,
                it -> {
                  writer.write(it);
                  return asStored.toRow(
                      isThin ? BinaryRow.EMPTY_ROW : it.key(),
                      it.sequenceNumber(),
                      it.valueKind(),
                      it.value());
                },
                verification::add);
          }
          return null;
        };
    return verified(copy, writer, verification);
  }

  private interface ToRow<T> {
    InternalRow apply(T value) throws IOException;
  }

  private static <T> void inBatches(
      RecordReader<T> reader, RowType type, ToRow<T> toRow, SortedRows.Sink sink)
      throws IOException {
    try (RowBuffer buffer = PaimonRows.buffer(type)) {
      for (var part = reader.readBatch(); part != null; part = reader.readBatch()) {
        for (T next = part.next(); next != null; next = part.next()) {
          buffer.add(toRow.apply(next));
          if (buffer.rows() >= BATCH_ROWS || buffer.bytes() >= BATCH_BYTES) {
            sink.write(buffer.batch());
            // A sort holds on to the batch's memory.
            buffer.shrink();
          }
        }
        part.releaseBatch();
      }
      if (buffer.rows() > 0) {
        sink.write(buffer.batch());
      }
    }
  }

  private Verification verification(RowType type) {
    return new Verification(
        PaimonColumns.byName(type), PaimonFiles.nameOf(split, split.dataFiles().get(0)));
  }

  /** Runs a copy and verifies its files. If either step fails, it deletes them. */
  private List<DataFileMeta> verified(
      Callable<?> copy, RollingFileWriter<?, DataFileMeta> writer, Verification verification)
      throws Exception {
    try {
      copy.call();
      writer.close();
      List<DataFileMeta> written = writer.result();
      List<DeletionFile> vectors =
          split.deletionFiles().orElse(List.of()).stream().filter(Objects::nonNull).toList();
      if (vectors.stream().allMatch(vector -> vector.cardinality() != null)) {
        verification.checkRowsRead(
            rows(split.dataFiles()) - vectors.stream().mapToLong(DeletionFile::cardinality).sum());
      }
      verification.checkWritten(
          written.stream()
              .map(file -> new BranchSnapshot.Stored(split, file, null))
              .map(it -> FileSources.of(table.fileIO(), it.path(), it.file().fileSize()))
              .toList(),
          rows(written),
          rewriteOptions.sortBy().isEmpty());
      return written;
    } catch (Exception | Error e) {
      Closing.after(e, writer::abort);
      throw e;
    }
  }

  private static long rows(List<DataFileMeta> files) {
    return files.stream().mapToLong(DataFileMeta::rowCount).sum();
  }
}
