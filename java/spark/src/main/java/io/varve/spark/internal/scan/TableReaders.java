package io.varve.spark.internal.scan;

import io.varve.VarveException;
import io.varve.internal.host.InternalErrorException;
import io.varve.internal.scan.PreparedScan;
import io.varve.spark.internal.host.RuntimeJar;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.LongAccumulator;

/**
 * Opens a reader for each partition of a V2 scan.
 *
 * @param stock for an executor that can't run native code. Its rows have {@code stockSchema}
 * @param strict the table's switch for strict mode, if it has one
 */
record TableReaders(
    Frozen<TableSource.Reader> source,
    RuntimeJar jar,
    StructType schema,
    Pushdown pushdown,
    ReferencedColumns referenced,
    Frozen<PartitionReaderFactory> stock,
    StructType stockSchema,
    Map<String, String> strict,
    LongAccumulator scanNanos)
    implements PartitionReaderFactory {
  @Override
  public PartitionReader<InternalRow> createReader(InputPartition partition) {
    throw new UnsupportedOperationException("Varve's scan is columnar");
  }

  @Override
  public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
    return new OfPartition(partition);
  }

  @Override
  public boolean supportColumnarReads(InputPartition partition) {
    return true;
  }

  /** Reports the format's own metrics beside ours. */
  private final class OfPartition extends ScanReader {
    private final InputPartition partition;
    // Null unless this executor can run native code for the format.
    private PreparedScan scan;
    private long nanos;

    OfPartition(InputPartition partition) {
      super(strict);
      this.partition = partition;
    }

    @Override
    ColumnarReader openNative() throws LeftToStock {
      LeftToStock.ifPresent(jar.gate().obstacle().or(() -> source.get().obstacle(partition)));
      List<FileSplit> splits =
          source.get().splits(partition, pushdown).stream().map(referenced::addTo).toList();
      OutputColumns columns =
          new OutputColumns(
              schema, pushdown, splits.isEmpty() ? Map.of() : splits.get(0).supplied());
      scan = columns.prepare(/* pruning= */ true);
      return new ColumnarReader(splits, columns, scan);
    }

    /**
     * Each file has had its own hand-over, after which native code still evaluates stock's rows. If
     * that fails too, the partition can only start again.
     */
    @Override
    long resumesAt(ColumnarReader failed, VarveException failure) {
      return failure instanceof InternalErrorException && failed.get() == null ? 0 : -1;
    }

    @Override
    StockBatches openStock(long position) {
      PartitionReaderFactory readers = stock.get();
      List<InputPartition> parts = PartitionGroup.partsOf(partition);
      StockRows<?> rows =
          readers.supportColumnarReads(parts.get(0))
              ? new StockRows<>(
                  parts.iterator(), readers::createColumnarReader, ColumnarBatch::rowIterator)
              : new StockRows<>(
                  parts.iterator(), readers::createReader, row -> List.of(row).iterator());
      return new StockBatches(rows.as(stockSchema), schema, pushdown, pushdown.filter());
    }

    @Override
    public boolean next() throws IOException {
      long start = System.nanoTime();
      try {
        return super.next();
      } finally {
        nanos += System.nanoTime() - start;
      }
    }

    @Override
    public CustomTaskMetric[] currentMetricsValues() {
      List<CustomTaskMetric> ofHost =
          scan == null ? List.of() : source.get().hostMetrics(partition, profile(), nanos);
      return Stream.concat(Stream.of(super.currentMetricsValues()), ofHost.stream())
          .toArray(CustomTaskMetric[]::new);
    }

    @Override
    public void close() throws IOException {
      scanNanos.add(nanos);
      PreparedScan prepared = scan;
      try (prepared) {
        super.close();
      }
    }
  }
}
