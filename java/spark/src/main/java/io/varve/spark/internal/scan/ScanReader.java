package io.varve.spark.internal.scan;

import io.varve.BadRowException;
import io.varve.ReadProfile;
import io.varve.VarveException;
import io.varve.internal.host.HandOver;
import io.varve.internal.scan.GuardedTask;
import io.varve.spark.internal.host.Hosts;
import io.varve.spark.internal.host.Scala;
import java.io.IOException;
import java.util.Map;
import org.apache.spark.QueryContext;
import org.apache.spark.SparkRuntimeException;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Reads one unit of a scan, which is a partition of a V2 scan or a file of a V1 scan. It reads
 * natively, and with Spark's own code from the row at which native code gives up. Unlike a {@link
 * HandOver}, it lets stock's errors through, since Spark and its users act on their classes.
 */
abstract class ScanReader implements PartitionReader<ColumnarBatch> {
  private final Map<String, String> strict;
  // The first is null until it is opened. The second is null unless stock has taken over.
  private ColumnarReader own;
  private StockBatches stock;

  /** {@code strict} has the table's switch for strict mode, if it has one. */
  ScanReader(Map<String, String> strict) {
    this.strict = strict;
  }

  /** Throws {@link LeftToStock} if this executor must leave the whole unit to stock. */
  abstract ColumnarReader openNative() throws IOException, LeftToStock;

  /** Opens Spark's own reader at a position that {@link #resumesAt} gave, or at 0. */
  abstract StockBatches openStock(long position);

  /** Where stock can go on after a failure of the native reader. Negative if it can't. */
  abstract long resumesAt(ColumnarReader failed, VarveException failure);

  /** Opens a reader, unless one is open. */
  void open() throws IOException {
    if (own == null && stock == null) {
      try {
        LeftToStock.ifPresent(Hosts.obstacle());
        own = openNative();
        own.openFirst();
      } catch (LeftToStock reason) {
        handOver(new VarveException(reason.getMessage()), 0);
      } catch (VarveException e) {
        handOver(e, own == null ? 0 : resumesAt(own, e));
      }
    }
  }

  @Override
  public boolean next() throws IOException {
    open();
    if (stock == null) {
      try {
        return own.next();
      } catch (VarveException e) {
        handOver(e, resumesAt(own, e));
      }
    }
    return stock.next();
  }

  private void handOver(VarveException failure, long position) throws IOException {
    if (position < 0 && failure instanceof BadRowException) {
      // No term is strict, so a bad row can only hold bytes that are not a Variant.
      throw new SparkRuntimeException(
          "MALFORMED_VARIANT", Scala.map(Map.of()), failure, new QueryContext[0], "");
    } else if (position < 0) {
      throw failure;
    }
    HandOver.announce(failure, strict);
    if (own != null) {
      own.close();
    }
    stock = openStock(position);
  }

  @Override
  public ColumnarBatch get() {
    return stock == null ? own.get() : stock.get();
  }

  ReadProfile profile() {
    ReadProfile read = own == null ? ReadProfile.of(Map.of()) : own.profile();
    return stock == null ? read : read.plus(GuardedTask.LEFT_TO_STOCK);
  }

  @Override
  public CustomTaskMetric[] currentMetricsValues() {
    return ScanMetrics.values(profile(), own == null ? 0 : own.peakMemory());
  }

  @Override
  public void close() throws IOException {
    ColumnarReader first = own;
    StockBatches second = stock;
    try (first;
        second) {
      // Either may be null, and the first is closed even if the second fails.
    }
  }
}
