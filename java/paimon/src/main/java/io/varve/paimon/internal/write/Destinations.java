package io.varve.paimon.internal.write;

import io.varve.ReadRequest;
import io.varve.Term;
import io.varve.internal.batch.NativeBatch;
import io.varve.internal.batch.RowBuffer;
import io.varve.internal.model.Column;
import io.varve.internal.scan.PreparedScan;
import io.varve.paimon.internal.types.HeapColumns;
import io.varve.paimon.internal.types.PaimonColumns;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.columnar.ColumnVector;
import org.apache.paimon.data.columnar.ColumnarRow;
import org.apache.paimon.data.columnar.VectorizedColumnBatch;
import org.apache.paimon.io.BundleRecords;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.sink.TableWrite;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.IntArrayList;

/** Divides the rows of batches among the partitions and buckets of an append table. */
final class Destinations {
  // Paimon starts a new file only between bundles, so a bundle must be small compared with a file.
  private static final int ASSUMED_ROW_BYTES = 1024;
  private static final int MIN_BUNDLE_ROWS = 256;

  record Destination(BinaryRow partition, int bucket) {}

  private final TableWrite write;
  private final RowType type;
  private final List<Column> columns;
  private final List<String> routingColumns;
  private final int bundleRows;

  Destinations(TableSchema schema, TableWrite write) {
    this.write = write;
    type = schema.logicalRowType();
    columns = PaimonColumns.of(type);
    routingColumns =
        Stream.concat(schema.partitionKeys().stream(), schema.bucketKeys().stream())
            .distinct()
            .toList();
    long rowsInFile = new CoreOptions(schema.options()).targetFileSize(false) / ASSUMED_ROW_BYTES;
    bundleRows = (int) Math.max(MIN_BUNDLE_ROWS, Math.min(rowsInFile, Integer.MAX_VALUE / 2));
  }

  /** A bundle would bypass default values, and the limit on a file's number of rows. */
  static boolean takeBundles(TableSchema schema) {
    return schema.primaryKeys().isEmpty()
        && schema.fields().stream().allMatch(field -> field.defaultValue() == null)
        && new CoreOptions(schema.options()).targetFileRowNum() == Long.MAX_VALUE;
  }

  /** {@code buckets} has each row's bucket, or is null if Paimon is to compute them. */
  Map<Destination, IntArrayList> of(NativeBatch batch, int[] buckets) {
    Map<Destination, IntArrayList> groups = new LinkedHashMap<>();
    ColumnarRow keys = new ColumnarRow(routingValues(batch));
    Destination last = null;
    IntArrayList rows = null;
    for (int i = 0; i < batch.rows(); i++) {
      if (last == null || !routingColumns.isEmpty()) {
        keys.setRowId(i);
        int bucket = buckets == null ? write.getBucket(keys) : buckets[i];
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

  /**
   * Writes the given rows of a batch, or all of them for null. {@code bundle} likewise gets null
   * for the whole batch.
   */
  void write(Destination to, NativeBatch batch, int[] chosen, Function<int[], BundleRecords> bundle)
      throws Exception {
    int[] rows = chosen == null ? IntStream.range(0, batch.rows()).toArray() : chosen;
    for (int start = 0; start < rows.length; start += bundleRows) {
      int end = Math.min(rows.length, start + bundleRows);
      write(
          to,
          bundle.apply(end - start == batch.rows() ? null : Arrays.copyOfRange(rows, start, end)));
    }
  }

  void write(Destination to, BundleRecords bundle) throws Exception {
    write.writeBundle(to.partition(), to.bucket(), bundle);
  }

  /** A batch of the table's type that has only the partition and bucket keys. */
  private VectorizedColumnBatch routingValues(NativeBatch batch) {
    ColumnVector[] vectors = new ColumnVector[type.getFieldCount()];
    if (!routingColumns.isEmpty()) {
      ReadRequest request =
          ReadRequest.builder()
              .build()
              .withSelect(routingColumns.stream().map(name -> Term.column(name)).toList());
      try (VectorSchemaRoot values =
          PreparedScan.evaluate(batch, columns, request, RowBuffer.ALLOCATOR)) {
        for (int i = 0; i < routingColumns.size(); i++) {
          int index = type.getFieldIndex(routingColumns.get(i));
          vectors[index] = HeapColumns.copy(values.getVector(i), type.getTypeAt(index));
        }
      }
    }
    return new VectorizedColumnBatch(vectors);
  }
}
