package io.varve.paimon.internal.write;

import io.varve.internal.batch.NativeBatch;
import io.varve.internal.write.WriteSpec;
import io.varve.paimon.internal.format.ArrowBundle;
import io.varve.paimon.internal.format.RowCursor;
import io.varve.paimon.internal.write.Destinations.Destination;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.InternalRow;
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
  private final BatchTableWrite write;
  private final RowType type;
  private final WriteSpec spec;
  // Null unless the table takes bundles.
  private final Destinations destinations;
  // Null unless the table has dynamic buckets.
  private final ToIntFunction<InternalRow> dynamicBucket;

  BatchRouter(FileStoreTable table, BatchTableWrite write, WriteSpec spec) {
    this.write = write;
    this.type = table.rowType();
    this.spec = spec;
    destinations =
        Destinations.takeBundles(table.schema()) ? new Destinations(table.schema(), write) : null;
    dynamicBucket = table.bucketMode() == BucketMode.HASH_DYNAMIC ? assigner(table) : null;
  }

  void write(NativeBatch batch) throws Exception {
    if (batch.rows() == 0) {
      return;
    }
    if (destinations != null) {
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
    for (Map.Entry<Destination, IntArrayList> group : destinations.of(batch, null).entrySet()) {
      destinations.write(
          group.getKey(),
          batch,
          group.getValue().toArray(),
          rows -> new ArrowBundle(batch, rows, cursor));
    }
  }

  private RowCursor asRows(NativeBatch batch) {
    return WholeRows.conformed(batch, spec, type);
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
