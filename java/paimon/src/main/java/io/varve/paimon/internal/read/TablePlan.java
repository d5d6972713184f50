package io.varve.paimon.internal.read;

import io.varve.ReadRequest;
import io.varve.paimon.internal.types.Failures;
import io.varve.paimon.internal.types.Predicates;
import java.io.IOException;
import java.util.List;
import org.apache.paimon.metrics.Gauge;
import org.apache.paimon.metrics.Metric;
import org.apache.paimon.metrics.MetricGroup;
import org.apache.paimon.metrics.MetricGroupImpl;
import org.apache.paimon.operation.metrics.ScanMetrics;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.source.TableScan;

/**
 * The splits that Paimon plans for a filter.
 *
 * @param skippedFiles the number of files that Paimon pruned, among the manifests that it read
 */
public record TablePlan(List<Split> splits, long skippedFiles) {
  public static TablePlan of(Table table, ReadRequest request) throws IOException {
    ReadBuilder builder = table.newReadBuilder().dropStats();
    if (request.pruning()) {
      Predicates.implied(request.filter(), table.rowType()).ifPresent(builder::withFilter);
    }
    TableScan scan = builder.newScan();
    MetricGroup metrics = new MetricGroupImpl(ScanMetrics.GROUP_NAME);
    scan.withMetricRegistry((name, variables) -> metrics);
    List<Split> splits = Failures.unwrapping(() -> scan.plan().splits());
    Metric skipped = metrics.getMetrics().get(ScanMetrics.LAST_SCAN_SKIPPED_TABLE_FILES);
    return new TablePlan(
        splits, skipped instanceof Gauge<?> gauge ? ((Number) gauge.getValue()).longValue() : 0);
  }
}
