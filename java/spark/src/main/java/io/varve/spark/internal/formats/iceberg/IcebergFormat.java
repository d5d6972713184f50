package io.varve.spark.internal.formats.iceberg;

import io.varve.internal.host.Gate;
import io.varve.spark.internal.scan.LeftToStock;
import io.varve.spark.internal.scan.TableSource;
import io.varve.spark.internal.spi.FormatTable;
import io.varve.spark.internal.spi.TableFormat;
import io.varve.spark.internal.spi.TableWrite;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/** Iceberg as a table format of Spark. */
public record IcebergFormat() implements TableFormat {
  private static final String SOURCE = "org.apache.iceberg.spark.source.";
  private static final Set<String> SCANS =
      Set.of(
          SOURCE + "SparkBatchQueryScan",
          SOURCE + "SparkChangelogScan",
          SOURCE + "SparkCopyOnWriteScan",
          SOURCE + "SparkIncrementalAppendScan",
          SOURCE + "SparkStagedScan");

  @Override
  public String title() {
    return "Iceberg";
  }

  @Override
  public String catalogClass() {
    return "org.apache.iceberg.spark.SparkCatalog";
  }

  @Override
  public Gate gate() {
    return IcebergRuntime.GATE;
  }

  @Override
  public boolean owns(Table table) {
    return table.getClass().getName().startsWith("org.apache.iceberg.");
  }

  @Override
  public boolean canReplace(Scan scan, Table table) {
    return SCANS.contains(scan.getClass().getName());
  }

  @Override
  public Optional<TableWrite> write(Object write) {
    return IcebergWrite.of(write);
  }

  @Override
  public void install() {
    IcebergRuntime.install();
  }

  @Override
  public TableSource source(Scan scan, boolean isStreaming, boolean readsFileName)
      throws LeftToStock {
    return IcebergSource.of(scan, isStreaming);
  }

  @Override
  public FormatTable table(String name, DataSourceV2Relation relation) {
    return IcebergTable.of(name, relation);
  }
}
