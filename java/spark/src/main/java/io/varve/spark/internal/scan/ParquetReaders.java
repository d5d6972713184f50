package io.varve.spark.internal.scan;

import io.varve.Filter;
import io.varve.Term;
import io.varve.VarveException;
import io.varve.internal.host.CorruptFileException;
import io.varve.internal.host.HandOver;
import io.varve.spark.internal.host.Hosts;
import io.varve.spark.internal.host.Tasks;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import org.apache.spark.SparkException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Function1;
import scala.collection.AbstractIterator;

/**
 * Opens a reader for each plain Parquet file of a scan.
 *
 * @param batches whether Spark expects batches in place of rows
 */
record ParquetReaders(
    ParquetSplits splits,
    StructType schema,
    Pushdown pushdown,
    boolean batches,
    Map<String, SQLMetric> metrics)
    implements Function1<PartitionedFile, scala.collection.Iterator<InternalRow>>, Serializable {
  @Override
  @SuppressWarnings("unchecked") // Spark's file scan passes batches off as rows.
  public scala.collection.Iterator<InternalRow> apply(PartitionedFile file) {
    Output output = new Output(file);
    Tasks.closeAtEnd(output);
    return (scala.collection.Iterator<InternalRow>) (scala.collection.Iterator<?>) output;
  }

  /** Reads natively, and with Spark's reader from the row at which native code gives up. */
  private final class Output extends AbstractIterator<Object> implements Closeable {
    private final UnsafeProjection toRow = batches ? null : UnsafeProjection.create(schema);
    private final PartitionedFile file;
    private PartitionReader<ColumnarBatch> reader;
    private Iterator<?> pending = Collections.emptyIterator();
    private boolean ended;

    Output(PartitionedFile file) {
      this.file = file;
      try {
        LeftToStock.ifPresent(Hosts.obstacle());
        reader = ParquetFiles.including(file).open(file, splits, schema, pushdown);
      } catch (LeftToStock e) {
        handOver(new VarveException(e.getMessage()), 0);
      } catch (VarveException e) {
        handOver(e, 0);
      } catch (IOException e) {
        throw Tasks.rethrow(e);
      }
    }

    @Override
    public boolean hasNext() {
      try {
        return pending.hasNext() || load();
      } catch (IOException e) {
        throw Tasks.rethrow(e);
      }
    }

    private synchronized boolean load() throws IOException {
      if (!ended && advance()) {
        pending = batches ? List.of(reader.get()).iterator() : reader.get().rowIterator();
        return true;
      }
      close();
      return false;
    }

    private boolean advance() throws IOException {
      try {
        return reader.next();
      } catch (VarveException e) {
        long position = reader instanceof ColumnarReader own ? own.returnedUntil() : -1;
        close();
        handOver(e, position);
        ended = false;
        return reader.next();
      }
    }

    /** {@code position} is negative if no other reader can go on. */
    private void handOver(VarveException failure, long position) {
      if (failure instanceof CorruptFileException) {
        throw failure;
      } else if (position < 0) {
        throw notIgnored(failure);
      }
      try {
        HandOver.announce(failure, Map.of());
      } catch (VarveException strict) {
        throw notIgnored(strict);
      }
      Filter rest = Filter.atLeast(Term.column(ParquetSplits.ROW_INDEX), position);
      reader =
          new StockBatches(
              splits.byStock(file), schema, pushdown, Filter.both(rest, pushdown.filter()));
    }

    /** With ignoreCorruptFiles, Spark would take an unchecked exception for a file to skip. */
    private static RuntimeException notIgnored(VarveException failure) {
      return Tasks.rethrow(new SparkException(failure.getMessage(), failure));
    }

    @Override
    public Object next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      return batches ? pending.next() : toRow.apply((InternalRow) pending.next());
    }

    @Override
    public synchronized void close() throws IOException {
      if (!ended) {
        ended = true;
        try (PartitionReader<ColumnarBatch> finished = reader) {
          ScanMetrics.addTo(metrics, finished.currentMetricsValues());
        }
      }
    }
  }
}
