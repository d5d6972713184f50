package io.varve.spark.internal.scan;

import io.varve.BadRowException;
import io.varve.ReadProfile;
import io.varve.VarveException;
import io.varve.internal.host.HandOver;
import io.varve.internal.scan.GuardedTask;
import io.varve.spark.internal.host.Hosts;
import io.varve.spark.internal.host.Scala;
import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import org.apache.spark.QueryContext;
import org.apache.spark.SparkRuntimeException;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Reads one unit of a scan, which is a partition of a V2 scan or a file of a V1 scan. It reads
 * natively, and with Spark's own code from the row at which native code gives up.
 */
abstract class ScanReader implements PartitionReader<ColumnarBatch> {
  private final Map<String, String> strict;
  // Both are null until the reader is opened. The second stays null if native code can't start.
  private HandOver<Batches> readers;
  private ColumnarReader own;

  /** A batch is valid until the next call of {@code next}. */
  interface Batches extends Closeable {
    /** Opens the first file now, so that its errors don't wait for the first batch. */
    default Void openFirst() throws IOException {
      return null;
    }

    boolean next() throws IOException;

    ColumnarBatch get();
  }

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
    if (readers == null) {
      readers =
          new HandOver<>(
              this::start,
              this::position,
              this::openStock,
              failure -> HandOver.announce(failure, strict),
              HandOver.ErrorOf.STOCK);
      readers.read(Batches::openFirst);
    }
  }

  private Batches start() throws IOException {
    try {
      LeftToStock.ifPresent(Hosts.obstacle());
      own = openNative();
      return own;
    } catch (LeftToStock reason) {
      throw new VarveException(reason.getMessage());
    }
  }

  private long position(Batches failed, VarveException failure) {
    long position = resumesAt(own, failure);
    if (position < 0 && failure instanceof BadRowException) {
      // No term is strict, so a bad row can only hold bytes that are not a Variant.
      throw new SparkRuntimeException(
          "MALFORMED_VARIANT", Scala.map(Map.of()), failure, new QueryContext[0], "");
    }
    return position;
  }

  @Override
  public boolean next() throws IOException {
    open();
    return readers.read(Batches::next);
  }

  @Override
  public ColumnarBatch get() {
    return readers.reader().get();
  }

  ReadProfile profile() {
    ReadProfile read = own == null ? ReadProfile.of(Map.of()) : own.profile();
    boolean isStocks = readers != null && readers.reader() instanceof StockBatches;
    return isStocks ? read.plus(GuardedTask.LEFT_TO_STOCK) : read;
  }

  @Override
  public CustomTaskMetric[] currentMetricsValues() {
    return ScanMetrics.values(profile(), own == null ? 0 : own.peakMemory());
  }

  @Override
  public void close() throws IOException {
    if (readers != null) {
      readers.close();
    }
  }
}
