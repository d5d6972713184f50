package io.varve.spark.internal.formats.paimon;

import io.varve.ReadProfile;
import io.varve.internal.model.Column;
import io.varve.internal.scan.PreparedScan;
import io.varve.paimon.internal.read.SplitTasks;
import io.varve.paimon.internal.types.PaimonColumns;
import io.varve.spark.internal.host.RuntimeJar;
import io.varve.spark.internal.host.Scala;
import io.varve.spark.internal.scan.FileSplit;
import io.varve.spark.internal.scan.LeftToStock;
import io.varve.spark.internal.scan.Pushdown;
import io.varve.spark.internal.scan.TableSource;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.spark.PaimonInputPartition;
import org.apache.paimon.spark.PaimonNumSplitsTaskMetric;
import org.apache.paimon.spark.PaimonPartitionSizeTaskMetric;
import org.apache.paimon.spark.PaimonReadBatchTimeTaskMetric;
import org.apache.paimon.spark.PaimonScan;
import org.apache.paimon.spark.SparkUtils;
import org.apache.paimon.spark.util.OptionUtils;
import org.apache.paimon.spark.util.SplitUtils;
import org.apache.paimon.table.AppendOnlyFileStoreTable;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.PrimaryKeyFileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.Scan;

/** The splits that Paimon's scan plans. */
final class PaimonSource implements TableSource {
  private final Table table;

  private final PaimonScan scan;
  private final boolean streams;

  private PaimonSource(PaimonScan scan, boolean streams) {
    this.streams = streams;
    this.scan = scan;
    this.table = scan.table();
  }

  static TableSource of(Scan stock, boolean readsFileName, boolean streams) throws LeftToStock {
    PaimonScan scan = (PaimonScan) stock;
    Table table = scan.table();
    LeftToStock.unless(
        table instanceof AppendOnlyFileStoreTable || table instanceof PrimaryKeyFileStoreTable,
        "it is not a plain Paimon table");
    LeftToStock.unless(!readsFileName, "the query asks for the name of a Paimon file");
    LeftToStock.unless(!scan.coreOptions().queryAuthEnabled(), "the catalog authorizes each query");
    LeftToStock.unless(!scan.coreOptions().dataEvolutionEnabled(), "the table has data evolution");
    LeftToStock.unless(
        scan.pushedVectorSearch().isEmpty()
            && scan.pushedHybridSearch().isEmpty()
            && scan.pushedFullTextSearch().isEmpty(),
        "it is a search");
    LeftToStock.unless(
        scan.pushedVariantExtractions().isEmpty() && scan.pushedMapSelectedKeys().isEmpty(),
        "Paimon has pushed down paths or map keys");
    LeftToStock.unless(
        scan.readBuilder().readType().getFieldTypes().stream()
            .noneMatch(type -> type.is(DataTypeRoot.BLOB)),
        "it reads a blob");
    LeftToStock.unless(
        !OptionUtils.legacyTimestampMappingEnabled(), "timestamps have their legacy mapping");
    return new PaimonSource(scan, streams);
  }

  @Override
  public List<Column> columns() {
    return PaimonColumns.of(table.rowType());
  }

  @Override
  public boolean supplies(String column) {
    return false;
  }

  /** Overlapping files are merged on their keys alone, and then read one after another. */
  @Override
  public boolean keepsOrder() {
    return false;
  }

  /** Paimon's manifests have no Variant bounds. */
  @Override
  public ToIntFunction<InputPartition> filesSkipped(PreparedScan prepared) {
    return partition -> 0;
  }

  @Override
  public long fileBytes() {
    return streams ? 0 : Stream.of(scan.inputSplits()).mapToLong(SplitUtils::splitSize).sum();
  }

  @Override
  public String identity() {
    return PaimonTable.identity((FileStoreTable) table);
  }

  @Override
  public RuntimeJar jar() {
    return new PaimonFormat();
  }

  @Override
  public Reader reader() {
    return new Splits(table, new ArrayList<>(Scala.list(scan.pushedDataFilters())));
  }

  private record Splits(Table table, List<Predicate> filters) implements Reader {
    @Override
    public List<FileSplit> splits(InputPartition partition, Pushdown pushdown) {
      SplitTasks tasks = new SplitTasks(table, filters, SparkUtils::createIOManager);
      return splitsOf(partition).stream()
          .map(split -> new FileSplit(tasks.lazily(split), Map.of()))
          .toList();
    }

    @Override
    public List<CustomTaskMetric> hostMetrics(
        InputPartition partition, ReadProfile profile, long nanos) {
      List<Split> splits = splitsOf(partition);
      return List.of(
          new PaimonNumSplitsTaskMetric(splits.size()),
          new PaimonPartitionSizeTaskMetric(splits.stream().mapToLong(SplitUtils::splitSize).sum()),
          new PaimonReadBatchTimeTaskMetric(TimeUnit.NANOSECONDS.toMillis(nanos)));
    }

    private static List<Split> splitsOf(InputPartition partition) {
      return Scala.list(((PaimonInputPartition) partition).splits());
    }
  }
}
