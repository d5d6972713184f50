package io.varve.spark.internal.scan;

import io.varve.internal.host.Settings;
import io.varve.internal.scan.PreparedScan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.colstats.ColumnStatistics;
import org.apache.spark.sql.types.StructType;

/** Reads natively the partitions that Iceberg's or Paimon's own scan plans. */
public final class NativeScan extends WrappedScan {
  private final TableSource source;
  private final StructType schema;
  private final Pushdown pushdown;
  private final boolean keepPartitions;
  private final Map<String, String> strict = new HashMap<>();
  private ReferencedColumns referenced = ReferencedColumns.NONE;
  private volatile long filesSkipped;

  /**
   * Unless {@code keepPartitions} is set, a partition that can't match gets no task, and small
   * partitions share one.
   */
  public NativeScan(
      Scan stock,
      TableSource source,
      StructType schema,
      Pushdown pushdown,
      boolean keepPartitions,
      Map<String, String> tableProperties) {
    super(stock);
    Optional.ofNullable(tableProperties.get(Settings.STRICT))
        .ifPresent(value -> strict.put(Settings.STRICT, value));
    this.source = source;
    this.schema = schema;
    this.pushdown = pushdown;
    this.keepPartitions = keepPartitions;
  }

  public Pushdown pushdown() {
    return pushdown;
  }

  public TableSource source() {
    return source;
  }

  /** Returns a scan of the same files with other columns and another pushdown. */
  public NativeScan with(StructType newSchema, Pushdown newPushdown) {
    NativeScan scan = new NativeScan(stock, source, newSchema, newPushdown, keepPartitions, strict);
    scan.referenced = referenced;
    return scan;
  }

  /** Returns a scan that gives references in place of some Variants. */
  public NativeScan with(ReferencedColumns columns) {
    NativeScan scan = with(schema, pushdown);
    scan.referenced = columns;
    return scan;
  }

  public ReferencedColumns referenced() {
    return referenced;
  }

  /** Plans the format's own scan again, with the runtime filters that it has had. */
  public InputPartition[] stockPartitions() {
    return stock.toBatch().planInputPartitions();
  }

  @Override
  public StructType readSchema() {
    return schema;
  }

  @Override
  public Batch toBatch() {
    return new NativeBatches(this, stock.toBatch());
  }

  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return ColumnarSupportMode.SUPPORTED;
  }

  @Override
  public String description() {
    return "Varve(" + pushdown + referenced.describe() + ") " + stock.description();
  }

  /**
   * The estimate is smaller than stock's only if every column has a fixed width, since one string
   * path may be most of the files.
   */
  @Override
  public Statistics estimateStatistics() {
    Statistics estimate = super.estimateStatistics();
    OptionalLong rows = estimate.numRows();
    OptionalLong bytes = estimate.sizeInBytes();
    if (pushdown.paths().isEmpty() || rows.isEmpty() || bytes.isEmpty()) {
      return estimate;
    }
    boolean bounded =
        Stream.of(schema.fields())
            .allMatch(
                field ->
                    NativeTypes.isFixedWidth(field.dataType())
                        || pushdown.isOfFailures(field.name()));
    long size =
        bounded
            ? (long)
                Math.min(
                    (double) bytes.getAsLong(), (double) rows.getAsLong() * schema.defaultSize())
            : Math.max(bytes.getAsLong(), source.fileBytes());
    return new Estimate(OptionalLong.of(size), rows, estimate.columnStats());
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return Stream.concat(Stream.of(super.supportedCustomMetrics()), ScanMetrics.forTables())
        .toArray(CustomMetric[]::new);
  }

  @Override
  public CustomTaskMetric[] reportDriverMetrics() {
    return Stream.concat(
            Stream.of(super.reportDriverMetrics()),
            Stream.of(ScanMetrics.skippedInPlanning(filesSkipped)))
        .toArray(CustomTaskMetric[]::new);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof NativeScan that
        && stock.equals(that.stock)
        && schema.equals(that.schema)
        && pushdown.equals(that.pushdown)
        && referenced.equals(that.referenced)
        && keepPartitions == that.keepPartitions;
  }

  @Override
  public int hashCode() {
    return Objects.hash(schema, pushdown);
  }

  PartitionReaderFactory readers(PartitionReaderFactory ofStock) {
    return new TableReaders(
        new Frozen<>(source.reader()),
        source.jar(),
        schema,
        pushdown,
        referenced,
        new Frozen<>(ofStock),
        stock.readSchema(),
        strict,
        Usage.note(source.identity(), pushdown));
  }

  private InputPartition[] prune(InputPartition[] planned) {
    if (pushdown.filter() == null) {
      return planned;
    }

    List<InputPartition> kept = new ArrayList<>();
    long skipped = 0;
    try (PreparedScan scan =
        new PreparedScan(pushdown.request(/* pruning= */ true), pushdown.hints(), null, false)) {
      ToIntFunction<InputPartition> skips = source.filesSkipped(scan);
      for (InputPartition partition : planned) {
        int files = skips.applyAsInt(partition);
        skipped += files;
        if (files == 0) {
          kept.add(partition);
        }
      }
    }
    filesSkipped = skipped;
    return kept.toArray(InputPartition[]::new);
  }

  private record Estimate(
      OptionalLong sizeInBytes,
      OptionalLong numRows,
      Map<NamedReference, ColumnStatistics> columnStats)
      implements Statistics {}

  /** Spark reuses an exchange when the batches beneath are equal, so this is a record. */
  private record NativeBatches(NativeScan scan, Batch stock) implements Batch {
    @Override
    public InputPartition[] planInputPartitions() {
      InputPartition[] planned = stock.planInputPartitions();
      return scan.keepPartitions ? planned : scan.source.combine(scan.prune(planned));
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
      return scan.readers(stock.createReaderFactory());
    }
  }
}
