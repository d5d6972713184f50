package io.varve.spark.internal.write;

import io.varve.WrittenFile;
import io.varve.internal.write.Copied;
import io.varve.spark.internal.host.Scala;
import io.varve.spark.internal.host.TaskMemory;
import io.varve.spark.internal.scan.ScanMetrics;
import java.util.List;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.util.AccumulatorV2;

/** The SQL metrics of a native write. */
public final class WriteMetrics {
  private static final CustomMetric ROWS =
      new ScanMetrics.Count("varve_rows_written", "rows written");
  private static final CustomMetric ROWS_COPIED =
      new ScanMetrics.Count("varve_rows_copied", "rows whose leaves were copied");
  private static final CustomMetric BYTES_COPIED =
      new ScanMetrics.Size("varve_bytes_copied", "bytes copied as they were");
  private static final CustomMetric PATHS =
      new ScanMetrics.Count("varve_paths_shredded", "paths shredded in all files");
  private static final CustomMetric MEMORY =
      new ScanMetrics.Peak("varve_write_peak_memory", "peak native memory of a writing task");

  public static final List<CustomMetric> ALL =
      List.of(ROWS, ROWS_COPIED, BYTES_COPIED, PATHS, MEMORY);

  private WriteMetrics() {}

  /**
   * Sets this task's metrics. Spark asks a writer for them only before its last rows are written,
   * so they are looked up among the task's accumulators.
   */
  public static void report(long rows, Copied copied, List<WrittenFile> files) {
    long paths =
        files.stream()
            .flatMap(file -> file.columns().stream())
            .filter(column -> column.path().isPresent())
            .count();
    Map<String, Long> values =
        Map.of(
            ROWS.description(), rows,
            ROWS_COPIED.description(), copied.rows(),
            BYTES_COPIED.description(), copied.bytes(),
            PATHS.description(), paths,
            MEMORY.description(), TaskMemory.sample());
    for (AccumulatorV2<?, ?> each : Scala.list(TaskContext.get().taskMetrics().accumulators())) {
      if (each instanceof SQLMetric metric && metric.name().exists(values::containsKey)) {
        metric.set(values.get(metric.name().get()));
      }
    }
  }
}
