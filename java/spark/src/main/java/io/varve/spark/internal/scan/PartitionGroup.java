package io.varve.spark.internal.scan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.read.InputPartition;

/**
 * Neighbouring partitions of small files, as one task. A host gives a task few of them, since its
 * own reader waits for each in turn. Ours fetches them together, so more tasks only add waits.
 */
public record PartitionGroup(List<InputPartition> parts) implements InputPartition {
  /** Opening a file takes about as long as reading this much of one. */
  private static final long OPEN_BYTES = 512 << 10;

  private static final long SMALL_FILE_BYTES = 4 << 20;
  private static final long TASK_BYTES = 64 << 20;

  public static List<InputPartition> partsOf(InputPartition partition) {
    return partition instanceof PartitionGroup group ? group.parts : List.of(partition);
  }

  /**
   * Combines partitions in their order, and leaves at least one task for each core. {@code
   * fileSizes} gives the sizes of a partition's files.
   */
  public static InputPartition[] combine(
      InputPartition[] planned, Function<InputPartition, List<Long>> fileSizes, int cores) {
    long[] costs =
        Stream.of(planned).mapToLong(part -> cost(part, fileSizes.apply(part))).toArray();
    long total = LongStream.of(costs).sum();
    // Whole waves of equal tasks, so that no core idles at the end.
    long tasks = (total / (TASK_BYTES * cores) + 1) * cores;
    List<InputPartition> combined = new ArrayList<>();
    int start = 0;
    long done = 0;
    for (int end = 1; end <= planned.length; end++) {
      long cost = costs[end - 1];
      done += cost;
      if (end == planned.length
          || cost == 0
          || costs[end] == 0
          || done / (total / tasks + 1) > (done - cost) / (total / tasks + 1)) {
        combined.add(
            end - start == 1
                ? planned[start]
                : new PartitionGroup(List.of(Arrays.copyOfRange(planned, start, end))));
        start = end;
      }
    }
    return combined.toArray(InputPartition[]::new);
  }

  /** Returns a partition's cost in bytes, or 0 if it must stay a task of its own. */
  private static long cost(InputPartition partition, List<Long> sizes) {
    return partition.preferredLocations().length == 0
            && sizes.stream().allMatch(size -> size < SMALL_FILE_BYTES)
        ? sizes.stream().mapToLong(size -> size + OPEN_BYTES).sum()
        : 0;
  }
}
