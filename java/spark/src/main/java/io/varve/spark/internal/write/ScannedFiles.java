package io.varve.spark.internal.write;

import io.varve.VarveException;
import io.varve.spark.internal.host.Scala;
import io.varve.spark.internal.scan.Frozen;
import io.varve.spark.internal.scan.NativeScan;
import io.varve.spark.internal.scan.ReferableFiles;
import io.varve.spark.internal.scan.RowReference;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.spark.QueryContext;
import org.apache.spark.SparkRuntimeException;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.read.InputPartition;

/**
 * Finds the files that {@link RowReference}s refer to.
 *
 * @param byKey maps each file's key to its length, a space and its location. The entry is a string
 *     so that any serializer can broadcast it
 */
public record ScannedFiles(Broadcast<Map<Long, String>> byKey, Frozen<ReferableFiles.Opener> opener)
    implements Serializable {

  /**
   * Lists a scan's files, or returns null if the scan has no tasks. Call this once its tasks are
   * planned.
   */
  public static ScannedFiles of(NativeScan scan) {
    ReferableFiles files = scan.source().referable().orElseThrow();
    InputPartition[] partitions = scan.stockPartitions();
    if (partitions.length == 0) {
      return null;
    }
    Map<Long, String> byKey = new HashMap<>();
    files
        .planned()
        .forEach(
            file -> {
              String entry = file.length() + " " + file.location();
              long key = RowReference.keyOf(file.location(), scan.referenced().seed());
              if (!byKey.computeIfAbsent(key, unused -> entry).equals(entry)) {
                throw new VarveException(
                    "Two data files got the same key. Run the statement again");
              }
            });
    return new ScannedFiles(
        JavaSparkContext.fromSparkContext(SparkSession.active().sparkContext()).broadcast(byKey),
        new Frozen<>(files.opener(partitions[0])));
  }

  /**
   * Opens the file that has a key. It raises Spark's MALFORMED_VARIANT if {@code files} is null or
   * has no such file.
   */
  static <T> T open(ScannedFiles files, long key, BiFunction<String, Long, T> open) {
    String entry = files == null ? null : files.byKey.value().get(key);
    if (entry == null) {
      throw new SparkRuntimeException(
          "MALFORMED_VARIANT", Scala.map(Map.of()), null, new QueryContext[0], "");
    }
    String[] parts = entry.split(" ", 2);
    return open.apply(parts[1], Long.parseLong(parts[0]));
  }
}
