package io.varve.spark.internal.scan;

import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.connector.read.SupportsRuntimeV2Filtering;

/** A scan that leaves planning, estimates and runtime filters to a table format's own. */
abstract class WrappedScan implements Scan, SupportsReportStatistics, SupportsRuntimeV2Filtering {
  final Scan stock;

  WrappedScan(Scan stock) {
    this.stock = stock;
  }

  @Override
  public Statistics estimateStatistics() {
    return ((SupportsReportStatistics) stock).estimateStatistics();
  }

  @Override
  public NamedReference[] filterAttributes() {
    if (!(stock instanceof SupportsRuntimeV2Filtering filtering)) {
      return new NamedReference[0];
    }
    List<String> columns = List.of(readSchema().fieldNames());
    return Stream.of(filtering.filterAttributes())
        .filter(reference -> columns.contains(reference.fieldNames()[0]))
        .toArray(NamedReference[]::new);
  }

  @Override
  public void filter(Predicate[] predicates) {
    if (stock instanceof SupportsRuntimeV2Filtering filtering) {
      filtering.filter(predicates);
    }
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return stock.supportedCustomMetrics();
  }

  @Override
  public CustomTaskMetric[] reportDriverMetrics() {
    return stock.reportDriverMetrics();
  }
}
