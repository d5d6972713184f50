package io.varve.spark.internal.formats.paimon;

import io.varve.ReadProfile;
import io.varve.internal.model.Column;
import io.varve.internal.scan.PreparedScan;
import io.varve.paimon.internal.read.ReferencedFiles;
import io.varve.paimon.internal.read.SplitTasks;
import io.varve.paimon.internal.types.PaimonColumns;
import io.varve.spark.internal.host.RuntimeJar;
import io.varve.spark.internal.host.Scala;
import io.varve.spark.internal.scan.FileSplit;
import io.varve.spark.internal.scan.LeftToStock;
import io.varve.spark.internal.scan.Pushdown;
import io.varve.spark.internal.scan.ReferableFiles;
import io.varve.spark.internal.scan.TableSource;
import java.io.Reader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BiPredicate;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.spark.PaimonInputPartition;
import org.apache.paimon.spark.PaimonNumSplitsTaskMetric;
import org.apache.paimon.spark.PaimonPartitionSizeTaskMetric;
import org.apache.paimon.spark.PaimonReadBatchTimeTaskMetric;
import org.apache.paimon.spark.PaimonSparkTableBase;
import org.apache.paimon.spark.SparkUtils;
import org.apache.paimon.spark.data.SparkInternalRow;
import org.apache.paimon.spark.read.BaseScan;
import org.apache.paimon.spark.util.OptionUtils;
import org.apache.paimon.spark.util.SplitUtils;
import org.apache.paimon.table.AppendOnlyFileStoreTable;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.PrimaryKeyFileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.unsafe.types.UTF8String;

/** The splits that Paimon's scan plans. */
final class PaimonSource implements TableSource {
  private static final String FILE_PATH = "__paimon_file_path";
  private static final String ROW_INDEX = "__paimon_row_index";
  private static final String PARTITION = "__paimon_partition";
  private static final String BUCKET = "__paimon_bucket";
  private static final Set<String> SUPPLIED = Set.of(FILE_PATH, ROW_INDEX, PARTITION, BUCKET);

  private final Table table;
  private final BaseScan scan;
  private final boolean streams;
  // The metadata columns that the scan returns.
  private final List<String> metadata;

  private PaimonSource(BaseScan scan, boolean streams) {
    this.streams = streams;
    this.scan = scan;
    this.table = PaimonMembers.unwrapped(scan.table());
    this.metadata =
        Stream.of(scan.metadataFields()).map(StructField::name).filter(SUPPLIED::contains).toList();
  }

  static Map<String, String> options(org.apache.spark.sql.connector.catalog.Table table) {
    return table instanceof PaimonSparkTableBase own ? own.getTable().options() : Map.of();
  }

  static TableSource of(Scan stock, boolean readsFileName, boolean streams) throws LeftToStock {
    BaseScan scan = (BaseScan) stock;
    PaimonSource source = new PaimonSource(scan, streams);
    Table table = source.table;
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
    LeftToStock.unless(
        source.metadata.isEmpty() || source.everySplit(SplitTasks::hasPositions),
        "it reads a metadata column, and not from a known list of files that need no merge");
    return source;
  }

  /** A stream's splits aren't known when it is planned. */
  private boolean everySplit(BiPredicate<SplitTasks, Split> test) {
    SplitTasks tasks = new SplitTasks(table);
    return !streams && Stream.of(scan.inputSplits()).allMatch(split -> test.test(tasks, split));
  }

  @Override
  public List<Column> columns() {
    return PaimonColumns.of(table.rowType());
  }

  @Override
  public boolean supplies(String column) {
    return metadata.contains(column);
  }

  /**
   * The rows are not in key order. Varve merges overlapping files by reading only their keys, and
   * then reads the files one after another.
   */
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
    return new Splits(table, new ArrayList<>(Scala.list(scan.pushedDataFilters())), metadata);
  }

  @Override
  public Optional<ReferableFiles> referable() {
    return everySplit(SplitTasks::isNative)
        ? Optional.of(new PaimonDataFiles(scan, (FileStoreTable) table))
        : Optional.empty();
  }

  private record Splits(Table table, List<Predicate> filters, List<String> metadata)
      implements Reader {
    /**
     * Checks a partition again before it is read, because a runtime filter makes Paimon plan again,
     * perhaps from a later snapshot.
     */
    @Override
    public Optional<String> obstacle(InputPartition partition) {
      return metadata.isEmpty()
              || splitsOf(partition).stream().allMatch(new SplitTasks(table)::hasPositions)
          ? Optional.empty()
          : Optional.of("it reads a metadata column of rows that Paimon has to merge");
    }

    @Override
    public List<FileSplit> splits(InputPartition partition, Pushdown pushdown) {
      SplitTasks tasks = new SplitTasks(table, filters, SparkUtils::createIOManager);
      // A writer may take a whole Variant from its file.
      boolean mayBeReferredTo =
          table.rowType().getFields().stream()
              .anyMatch(
                  it -> it.type().is(DataTypeRoot.VARIANT) && pushdown.whole().contains(it.name()));
      return splitsOf(partition).stream()
          .flatMap(
              split ->
                  !metadata.isEmpty() || (mayBeReferredTo && tasks.isNative(split))
                      ? tasks.byFile((DataSplit) split).stream()
                          .map(file -> ofFile((DataSplit) split, file))
                      : Stream.of(new FileSplit(tasks.lazily(split), Map.of())))
          .toList();
    }

    private FileSplit ofFile(DataSplit split, SplitTasks.OfFile file) {
      Map<String, FileSplit.Supplied> supplied = new HashMap<>();
      for (String column : metadata) {
        supplied.put(
            column,
            switch (column) {
              case FILE_PATH -> new FileSplit.Constant(UTF8String.fromString(file.path()));
              case BUCKET -> new FileSplit.Constant(split.bucket());
              case PARTITION ->
                  new FileSplit.Constant(
                      SparkInternalRow.create(table.rowType().project(table.partitionKeys()))
                          .replace(split.partition()));
              default -> new FileSplit.Position();
            });
      }
      FileSplit.Origin origin =
          new FileSplit.Origin(ReferencedFiles.locationOf(split, file.file()), 0);
      return new FileSplit(file.task(), supplied, origin, () -> {});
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
