package io.varve.spark.internal.scan;

import io.varve.spark.internal.Tasks;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.StructType;
import scala.Function1;
import scala.collection.AbstractIterator;

/**
 * Opens a reader for each plain Parquet file of a scan.
 *
 * @param batches whether Spark expects batches in place of rows
 */
record ParquetReaders(
    ParquetPieces pieces,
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

  private final class Output extends AbstractIterator<Object> implements Closeable {
    private final UnsafeProjection toRow = batches ? null : UnsafeProjection.create(schema);
    private ColumnarReader reader;
    private Iterator<?> pending = Collections.emptyIterator();

    Output(PartitionedFile file) {
      try {
        reader = new ColumnarReader(List.of(pieces.of(file)).iterator(), schema, pushdown);
      } catch (IOException e) {
        throw Tasks.rethrow(e);
      }
    }

    @Override
    public boolean hasNext() {
      try {
        if (reader != null && !pending.hasNext()) {
          if (reader.next()) {
            pending = batches ? List.of(reader.get()).iterator() : reader.get().rowIterator();
          } else {
            close();
          }
        }
        return pending.hasNext();
      } catch (IOException e) {
        throw Tasks.rethrow(e);
      }
    }

    @Override
    public Object next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      return batches ? pending.next() : toRow.apply((InternalRow) pending.next());
    }

    @Override
    public void close() throws IOException {
      if (reader != null) {
        try (ColumnarReader finished = reader) {
          reader = null;
          pending = Collections.emptyIterator();
          ScanMetrics.addTo(metrics, finished.currentMetricsValues());
        }
      }
    }
  }
}
