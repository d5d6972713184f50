package io.varve.spark.internal.scan;

import io.varve.ReadProfile;
import io.varve.internal.model.Column;
import io.varve.internal.scan.PreparedScan;
import io.varve.spark.internal.host.RuntimeJar;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.InputPartition;

/** A table format's planned scan, on the driver. */
public interface TableSource {
  /** Turns one of the stock scan's partitions into work, on an executor. */
  interface Reader extends Serializable {
    /** Why only stock can read a partition. A stream's files aren't known when it is planned. */
    default Optional<String> obstacle(InputPartition partition) {
      return Optional.empty();
    }

    List<FileSplit> splits(InputPartition partition, Pushdown pushdown);

    /** Returns the metrics that the format's own reader would report for the same work. */
    List<CustomTaskMetric> hostMetrics(InputPartition partition, ReadProfile profile, long nanos);
  }

  /** The columns that native code can read. */
  List<Column> columns();

  /** Whether a column is one of the metadata columns that each {@link FileSplit} supplies. */
  boolean supplies(String column);

  /** Whether rows come in the order that the stock scan promises. */
  boolean keepsOrder();

  /** Gives the number of files in a partition if none of them can match, and otherwise 0. */
  ToIntFunction<InputPartition> filesSkipped(PreparedScan scan);

  /** May combine partitions into fewer, which read the same rows in the same order. */
  default InputPartition[] combine(InputPartition[] partitions) {
    return partitions;
  }

  /** The size of the data files that the scan reads, or 0 for a stream. */
  long fileBytes();

  /** Identifies the table, whatever name a query uses for it. */
  String identity();

  /** An executor asks its gate before it touches the {@link #reader}. */
  RuntimeJar jar();

  Reader reader();

  /** Returns nothing unless each {@link FileSplit} has an origin. */
  default Optional<ReferableFiles> referable() {
    return Optional.empty();
  }
}
