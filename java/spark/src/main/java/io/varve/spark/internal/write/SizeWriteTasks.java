package io.varve.spark.internal.write;

import io.varve.spark.internal.host.OptionalRule;
import io.varve.spark.internal.host.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.spark.MapOutputStatistics;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.CoalescedPartitionSpec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.ShufflePartitionsUtil;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;
import scala.jdk.javaapi.OptionConverters;

/**
 * Divides the last shuffle of a write among tasks as if its rows held their Variants. Spark sizes
 * tasks by the bytes that were shuffled, and would give a few tasks all the rows with references.
 */
public final class SizeWriteTasks extends OptionalRule<SparkPlan> {
  public SizeWriteTasks() {}

  @Override
  protected boolean concerns(SparkPlan plan) {
    return plan.exists(node -> valueBytes(node).isPresent())
        && SQLConf.get().coalesceShufflePartitionsEnabled();
  }

  private static Optional<Double> valueBytes(SparkPlan node) {
    return node instanceof SortExec sort
            && sort.sortOrder().nonEmpty()
            && sort.sortOrder().head().child() instanceof Attribute key
            && key.metadata().contains(FileOrder.VALUE_BYTES)
        ? Optional.of(key.metadata().getDouble(FileOrder.VALUE_BYTES))
        : Optional.empty();
  }

  @Override
  protected SparkPlan rewrite(SparkPlan plan) {
    return valueBytes(plan)
        .map(bytes -> plan.mapChildren(input -> resized(input, bytes)))
        .orElseGet(() -> plan.mapChildren(this::rewrite));
  }

  private static SparkPlan resized(SparkPlan plan, double valueBytes) {
    if (plan instanceof ProjectExec) {
      return plan.mapChildren(input -> resized(input, valueBytes));
    }
    SparkPlan input = plan instanceof AQEShuffleReadExec read ? read.child() : plan;
    if (!(input instanceof ShuffleQueryStageExec stage) || stage.mapStats().isEmpty()) {
      return plan;
    }
    MapOutputStatistics sizes = stage.mapStats().get();
    double shuffled = (double) LongStream.of(sizes.bytesByPartitionId()).sum();
    double rows = stage.getRuntimeStatistics().rowCount().get().doubleValue();
    if (rows == 0) {
      return plan;
    }
    double total = shuffled + rows * valueBytes;
    SQLConf settings = SQLConf.get();
    long advisory =
        OptionConverters.toJava(stage.advisoryPartitionSize())
            .map(Long.class::cast)
            .orElse((Long) settings.getConf(SQLConf.ADVISORY_PARTITION_SIZE_IN_BYTES()));
    int tasks =
        (Boolean) settings.getConf(SQLConf.COALESCE_PARTITIONS_PARALLELISM_FIRST())
            ? stage.sparkContext().defaultParallelism()
            : 1;
    long least = (Long) settings.getConf(SQLConf.COALESCE_PARTITIONS_MIN_PARTITION_SIZE());
    double share = shuffled / total;
    double target = Math.max((double) least, Math.min((double) advisory, total / tasks));
    return new AQEShuffleReadExec(
        stage, Scala.seq(pack(sizes, target * share, (long) Math.max(1, advisory * share))));
  }

  /** Joins neighbouring partitions up to {@code target}, and splits those over {@code most}. */
  private static List<ShufflePartitionSpec> pack(
      MapOutputStatistics stats, double target, long most) {
    long[] sizes = stats.bytesByPartitionId();
    List<ShufflePartitionSpec> tasks = new ArrayList<>();
    int start = 0;
    long open = 0;
    for (int next = 0; next < sizes.length; next++) {
      List<? extends ShufflePartitionSpec> parts =
          sizes[next] > most ? split(stats, next, most) : List.of();
      if (open > 0 && (!parts.isEmpty() || open + sizes[next] / 2.0 > target)) {
        tasks.add(new CoalescedPartitionSpec(start, next, Option.apply(open)));
        start = next;
        open = 0;
      }
      tasks.addAll(parts);
      start = parts.isEmpty() ? start : next + 1;
      open += parts.isEmpty() ? sizes[next] : 0;
    }
    if (open > 0) {
      tasks.add(new CoalescedPartitionSpec(start, sizes.length, Option.apply(open)));
    }
    return tasks;
  }

  private static List<? extends ShufflePartitionSpec> split(
      MapOutputStatistics stats, int partition, long most) {
    double small =
        (Double)
            SQLConf.get().getConf(SQLConf.ADAPTIVE_REBALANCE_PARTITIONS_SMALL_PARTITION_FACTOR());
    return OptionConverters.toJava(
            ShufflePartitionsUtil.createSkewPartitionSpecs(
                stats.shuffleId(), partition, most, small))
        .map(Scala::list)
        .orElse(List.of());
  }
}
