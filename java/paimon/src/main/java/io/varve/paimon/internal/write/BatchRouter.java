package io.varve.paimon.internal.write;

import io.varve.ReadRequest;
import io.varve.Term;
import io.varve.internal.batch.NativeBatch;
import io.varve.internal.batch.RowBuffer;
import io.varve.internal.scan.PreparedScan;
import io.varve.internal.write.NativeWriter;
import io.varve.internal.write.WriteSpec;
import io.varve.paimon.internal.format.ArrowBundle;
import io.varve.paimon.internal.format.RowCursor;
import io.varve.paimon.internal.types.HeapColumns;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.columnar.ColumnVector;
import org.apache.paimon.data.columnar.ColumnarRow;
import org.apache.paimon.data.columnar.VectorizedColumnBatch;
import org.apache.paimon.index.HashBucketAssigner;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.RowPartitionKeyExtractor;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.IntArrayList;
import org.apache.paimon.utils.LazyField;

/** Hands Arrow batches to Paimon's writer: as bundles where it takes them, else as rows. */
final class BatchRouter {
  // Paimon starts a new file only between bundles, so a bundle must be small compared with a file.
  private static final int ASSUMED_ROW_BYTES = 1024;
  private static final int MIN_BUNDLE_ROWS = 256;

  private record Destination(BinaryRow partition, int bucket) {}

  private final BatchTableWrite write;
  private final RowType type;
  private final WriteSpec spec;
  private final List<String> routingColumns;
  private final boolean takesBundles;
  private final int bundleRows;
  // Null unless the table has dynamic buckets.
  private final ToIntFunction<InternalRow> dynamicBucket;

  BatchRouter(FileStoreTable table, BatchTableWrite write, WriteSpec spec) {
    this.write = write;
    this.type = table.rowType();
    this.spec = spec;
    CoreOptions options = table.coreOptions();
    routingColumns =
        Stream.concat(table.partitionKeys().stream(), table.schema().bucketKeys().stream())
            .distinct()
            .toList();
    // A bundle would bypass default values, and the limit on a file's number of rows.
    takesBundles =
        table.primaryKeys().isEmpty()
            && type.getFields().stream().allMatch(field -> field.defaultValue() == null)
            && options.targetFileRowNum() == Long.MAX_VALUE;
    long rowsInFile = options.targetFileSize(false) / ASSUMED_ROW_BYTES;
    bundleRows = (int) Math.max(MIN_BUNDLE_ROWS, Math.min(rowsInFile, Integer.MAX_VALUE / 2));
    dynamicBucket = table.bucketMode() == BucketMode.HASH_DYNAMIC ? assigner(table) : null;
  }

  void write(NativeBatch batch) throws Exception {
    if (batch.rows() == 0) {
      return;
    }
    if (takesBundles) {
      writeBundles(batch);
      return;
    }
    RowCursor cursor = asRows(batch);
    for (int i = 0; i < batch.rows(); i++) {
      InternalRow row = cursor.at(i);
      if (dynamicBucket == null) {
        write.write(row);
      } else {
        write.write(row, dynamicBucket.applyAsInt(row));
      }
    }
  }

  private void writeBundles(NativeBatch batch) throws Exception {
    Supplier<RowCursor> cursor = new LazyField<>(() -> asRows(batch))::get;
    for (Map.Entry<Destination, IntArrayList> group : route(batch).entrySet()) {
      Destination to = group.getKey();
      int[] rows = group.getValue().toArray();
      for (int start = 0; start < rows.length; start += bundleRows) {
        int end = Math.min(rows.length, start + bundleRows);
        int[] part = end - start == batch.rows() ? null : Arrays.copyOfRange(rows, start, end);
        write.writeBundle(to.partition(), to.bucket(), new ArrowBundle(batch, part, cursor));
      }
    }
  }

  private Map<Destination, IntArrayList> route(NativeBatch batch) {
    Map<Destination, IntArrayList> groups = new LinkedHashMap<>();
    ColumnarRow keys = new ColumnarRow(routingValues(batch));
    Destination last = null;
    IntArrayList rows = null;
    for (int i = 0; i < batch.rows(); i++) {
      if (last == null || !routingColumns.isEmpty()) {
        keys.setRowId(i);
        int bucket = write.getBucket(keys);
        BinaryRow partition = write.getPartition(keys);
        if (last == null || bucket != last.bucket() || !partition.equals(last.partition())) {
          last = new Destination(partition.copy(), bucket);
          rows = groups.computeIfAbsent(last, unused -> new IntArrayList(16));
        }
      }
      rows.add(i);
    }
    return groups;
  }

  /** A batch of the table's type that has only the partition and bucket keys. */
  private VectorizedColumnBatch routingValues(NativeBatch batch) {
    ColumnVector[] columns = new ColumnVector[type.getFieldCount()];
    if (!routingColumns.isEmpty()) {
      ReadRequest request =
          ReadRequest.builder()
              .build()
              .withSelect(routingColumns.stream().map(name -> Term.column(name)).toList());
      try (VectorSchemaRoot values =
          PreparedScan.evaluate(batch, spec.columns, request, RowBuffer.ALLOCATOR)) {
        for (int i = 0; i < routingColumns.size(); i++) {
          int index = type.getFieldIndex(routingColumns.get(i));
          columns[index] = HeapColumns.copy(values.getVector(i), type.getTypeAt(index));
        }
      }
    }
    return new VectorizedColumnBatch(columns);
  }

  private RowCursor asRows(NativeBatch batch) {
    try (VectorSchemaRoot values = NativeWriter.conform(batch, spec)) {
      return new RowCursor(HeapColumns.copy(values, type.getFieldTypes()), type);
    }
  }

  private static ToIntFunction<InternalRow> assigner(FileStoreTable table) {
    HashBucketAssigner assigner =
        new HashBucketAssigner(
            table.snapshotManager(),
            CoreOptions.createCommitUser(table.coreOptions().toConfiguration()),
            table.store().newIndexFileHandler(),
            /* numChannels= */ 1,
            /* numAssigners= */ 1,
            /* assignId= */ 0,
            table.coreOptions().dynamicBucketTargetRowNum(),
            table.coreOptions().dynamicBucketMaxBuckets());
    RowPartitionKeyExtractor keys = new RowPartitionKeyExtractor(table.schema());
    return row -> assigner.assign(keys.partition(row), keys.trimmedPrimaryKey(row).hashCode());
  }
}
