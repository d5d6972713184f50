package io.varve.iceberg;

import io.varve.Api;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.metrics.LoggingMetricsReporter;
import org.apache.iceberg.metrics.MetricsReport;
import org.apache.iceberg.metrics.MetricsReporter;

/**
 * Installs Varve where a catalog is loaded, when the catalog's {@code metrics-reporter-impl} names
 * this class. Reports are forwarded to the reporter that {@code varve.metrics-reporter-impl} names,
 * or are logged if it names none.
 */
@Api
public final class VarveMetricsReporter implements MetricsReporter {
  private static final String NEXT_REPORTER = "varve." + CatalogProperties.METRICS_REPORTER_IMPL;

  private MetricsReporter next = LoggingMetricsReporter.instance();

  /** Called by Iceberg. */
  public VarveMetricsReporter() {
    VarveIceberg.install();
  }

  @Override
  public void initialize(Map<String, String> properties) {
    Map<String, String> own = new HashMap<>(properties);
    String reporter = own.remove(NEXT_REPORTER);
    if (reporter != null) {
      own.put(CatalogProperties.METRICS_REPORTER_IMPL, reporter);
      next = CatalogUtil.loadMetricsReporter(own);
    }
  }

  @Override
  public void report(MetricsReport report) {
    next.report(report);
  }

  @Override
  public void close() {
    next.close();
  }
}
