package io.varve.spark.internal.formats.paimon;

import io.varve.internal.host.Gate;
import io.varve.spark.internal.scan.LeftToStock;
import io.varve.spark.internal.scan.TableSource;
import io.varve.spark.internal.spi.FormatTable;
import io.varve.spark.internal.spi.TableFormat;
import java.util.regex.Pattern;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/** Paimon as a table format of Spark. */
public record PaimonFormat() implements TableFormat {
  private static final String POSTPONED_BUCKETS = "-2";
  private static final Pattern SELECTS_SNAPSHOT =
      Pattern.compile("spark\\.paimon\\.(.*\\.)?(scan\\.|incremental-).*");

  @Override
  public String title() {
    return "Paimon";
  }

  @Override
  public String catalogClass() {
    return "org.apache.paimon.spark.SparkCatalog";
  }

  @Override
  public Gate gate() {
    return PaimonRuntime.GATE;
  }

  @Override
  public boolean owns(Table table) {
    return table.getClass().getName().startsWith("org.apache.paimon.");
  }

  @Override
  public boolean canReplace(Scan scan, Table table) {
    // On a table with postponed buckets, Paimon's planner looks for its own scan.
    return scan.getClass().getName().equals("org.apache.paimon.spark.PaimonScan")
        && !POSTPONED_BUCKETS.equals(table.properties().get("bucket"));
  }

  @Override
  public boolean selectsSnapshot(String setting) {
    return SELECTS_SNAPSHOT.matcher(setting).matches();
  }

  @Override
  public void install() {
    PaimonRuntime.install();
  }

  @Override
  public TableSource source(Scan scan, boolean isStreaming, boolean readsFileName)
      throws LeftToStock {
    return PaimonSource.of(scan, readsFileName, isStreaming);
  }

  @Override
  public FormatTable table(String name, DataSourceV2Relation relation) {
    return PaimonTable.of(name, relation);
  }
}
