package io.varve.spark.internal.formats.paimon;

import io.varve.internal.host.Gate;
import io.varve.spark.internal.scan.LeftToStock;
import io.varve.spark.internal.scan.TableSource;
import io.varve.spark.internal.spi.FormatTable;
import io.varve.spark.internal.spi.FunctionWrite;
import io.varve.spark.internal.spi.TableFormat;
import io.varve.spark.internal.spi.TableWrite;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.write.RowLevelOperationTable;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.StructType;

/** Paimon as a table format of Spark. */
public record PaimonFormat() implements TableFormat {
  private static final String POSTPONED_BUCKETS = "-2";
  private static final Set<String> SCANS =
      Set.of(
          "org.apache.paimon.spark.PaimonScan",
          "org.apache.paimon.spark.read.PaimonSplitScan",
          "org.apache.paimon.spark.rowops.PaimonCopyOnWriteScan");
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
    return SCANS.contains(scan.getClass().getName())
        && !POSTPONED_BUCKETS.equals(table.properties().get("bucket"));
  }

  @Override
  public Map<String, String> properties(Table table) {
    // A statement may wrap a table, to change its rows or to scan only some of its splits. The
    // wrapper reports no properties, so they come from the table inside it.
    if (table instanceof RowLevelOperationTable changed) {
      return changed.table().properties();
    }
    Map<String, String> shown = table.properties();
    return shown.isEmpty() && obstacle(table.getClass().getClassLoader()).isEmpty()
        ? PaimonSource.options(table)
        : shown;
  }

  @Override
  public Optional<TableWrite> write(Object write) {
    return PaimonWrite.of(write);
  }

  @Override
  public boolean ownsFunction(Object function) {
    return function.getClass().getName().startsWith("org.apache.paimon.spark.commands.");
  }

  @Override
  public Optional<FunctionWrite> functionWrite(Object function, StructType rows) {
    return PaimonFunction.of(function, rows);
  }

  @Override
  public Optional<LogicalPlan> asOperators(
      Object function, LogicalPlan input, List<Attribute> output) {
    return PaimonMerge.asOperators(function, input, output);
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
