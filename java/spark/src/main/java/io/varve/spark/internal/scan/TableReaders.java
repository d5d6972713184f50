package io.varve.spark.internal.scan;

import io.varve.BadRowException;
import io.varve.ReadProfile;
import io.varve.internal.host.HandOver;
import io.varve.internal.host.InternalErrorException;
import io.varve.internal.host.Notices;
import io.varve.internal.scan.PreparedScan;
import io.varve.spark.internal.host.Hosts;
import io.varve.spark.internal.host.RuntimeJar;
import io.varve.spark.internal.host.Scala;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.QueryContext;
import org.apache.spark.SparkRuntimeException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.LongAccumulator;

/**
 * Opens a reader for each partition of an Iceberg or Paimon scan.
 *
 * @param stock for an executor that can't run native code. Its rows have {@code stockSchema}
 * @param strict the table's switch for strict mode, if it has one
 */
record TableReaders(
    Frozen<TableSource.Reader> source,
    RuntimeJar jar,
    StructType schema,
    Pushdown pushdown,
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
    Optional<String> obstacle =
        Hosts.obstacle().or(() -> jar.gate().obstacle()).or(() -> source.get().obstacle(partition));
    if (obstacle.isEmpty()) {
      return new NativeReader(partition);
    }
    Notices.fallBack(obstacle.get(), strict);
    return stockReader(partition);
  }

  private PartitionReader<ColumnarBatch> stockReader(InputPartition partition) {
    Iterator<InputPartition> parts = PartitionGroup.partsOf(partition).iterator();
    StockBatches.Input rows =
        stock.get().supportColumnarReads(PartitionGroup.partsOf(partition).get(0))
            ? new StockRows<>(parts, stock.get()::createColumnarReader, ColumnarBatch::rowIterator)
                .as(stockSchema)
            : new StockRows<>(parts, stock.get()::createReader, row -> List.of(row).iterator())
                .as(stockSchema);
    return new StockBatches(rows, schema, pushdown, pushdown.filter());
  }

  @Override
  public boolean supportColumnarReads(InputPartition partition) {
    return true;
  }

  /** Reports the host's metrics beside ours, and errors as Spark does. */
  private final class NativeReader implements PartitionReader<ColumnarBatch> {
    private final InputPartition partition;
    private final ColumnarReader reader;
    private final PreparedScan scan;
    private long nanos;
    private boolean hasReturned;
    // Null unless native code failed even on stock's rows of a file.
    private PartitionReader<ColumnarBatch> fallback;

    NativeReader(InputPartition partition) {
      this.partition = partition;
      List<FileSplit> splits = source.get().splits(partition, pushdown);
      OutputColumns columns =
          new OutputColumns(
              schema, pushdown, splits.isEmpty() ? Map.of() : splits.get(0).supplied());
      this.scan = columns.prepare(/* pruning= */ true);
      this.reader = new ColumnarReader(splits, columns, scan);
    }

    @Override
    public boolean next() throws IOException {
      long start = System.nanoTime();
      try {
        boolean hasBatch = (fallback == null ? reader : fallback).next();
        hasReturned = true;
        return hasBatch;
      } catch (InternalErrorException e) {
        if (hasReturned || fallback != null) {
          throw e;
        }
        HandOver.announce(e, strict);
        fallback = stockReader(partition);
        return fallback.next();
      } catch (BadRowException e) {
        // No term is strict, so a bad row can only hold bytes that are not a Variant.
        throw new SparkRuntimeException(
            "MALFORMED_VARIANT", Scala.map(Map.of()), e, new QueryContext[0], "");
      } finally {
        nanos += System.nanoTime() - start;
      }
    }

    @Override
    public ColumnarBatch get() {
      return (fallback == null ? reader : fallback).get();
    }

    @Override
    public CustomTaskMetric[] currentMetricsValues() {
      ReadProfile profile = reader.profile();
      return Stream.concat(
              Stream.of(ScanMetrics.values(profile, reader.peakMemory())),
              source.get().hostMetrics(partition, profile, nanos).stream())
          .toArray(CustomTaskMetric[]::new);
    }

    @Override
    public void close() throws IOException {
      scanNanos.add(nanos);
      PartitionReader<ColumnarBatch> stockReader = fallback;
      try (scan;
          stockReader) {
        reader.close();
      }
    }
  }
}
