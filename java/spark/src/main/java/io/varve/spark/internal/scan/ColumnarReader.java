package io.varve.spark.internal.scan;

import io.varve.BadRowException;
import io.varve.ReadProfile;
import io.varve.ReadProfile.Counter;
import io.varve.spark.internal.Scala;
import io.varve.spark.internal.TaskMemory;
import java.io.IOException;
import java.util.Iterator;
import java.util.Map;
import org.apache.spark.QueryContext;
import org.apache.spark.SparkRuntimeException;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Reads the pieces of one Spark partition. A batch is valid until the next call of {@code next}.
 */
final class ColumnarReader implements PartitionReader<ColumnarBatch> {
  private static final ReadProfile ONE_SKIPPED = ReadProfile.of(Map.of(Counter.FILES_SKIPPED, 1L));

  private final Iterator<Piece> pieces;
  private final StructType schema;
  private final Pushdown pushdown;
  private PieceReader current;
  private ReadProfile finished = ReadProfile.of(Map.of());
  private long peakMemory;

  ColumnarReader(Iterator<Piece> pieces, StructType schema, Pushdown pushdown) {
    this.pieces = pieces;
    this.schema = schema;
    this.pushdown = pushdown;
  }

  @Override
  public boolean next() throws IOException {
    try {
      while (current == null || !current.next()) {
        close();
        if (!pieces.hasNext()) {
          return false;
        }
        TaskContext.get().killTaskIfInterrupted();
        Piece piece = pieces.next();
        if (piece.task() == null) {
          finished = finished.plus(ONE_SKIPPED);
        } else {
          current = new PieceReader(piece, schema, pushdown);
        }
      }
    } catch (BadRowException e) {
      throw malformedVariant(e);
    }
    peakMemory = TaskMemory.sample();
    return true;
  }

  @Override
  public ColumnarBatch get() {
    return current.batch();
  }

  @Override
  public CustomTaskMetric[] currentMetricsValues() {
    return ScanMetrics.values(
        current == null ? finished : finished.plus(current.profile()), peakMemory);
  }

  @Override
  public void close() throws IOException {
    if (current != null) {
      try (PieceReader piece = current) {
        current = null;
        finished = finished.plus(piece.profile());
      }
    }
  }

  /** No term is strict, so a bad row can only hold bytes that are not a Variant. */
  private static RuntimeException malformedVariant(BadRowException cause) {
    return new SparkRuntimeException(
        "MALFORMED_VARIANT", Scala.map(Map.of()), cause, new QueryContext[0], "");
  }
}
