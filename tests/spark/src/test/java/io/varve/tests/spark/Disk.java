package io.varve.tests.spark;

import static io.varve.tests.spark.Sql.plan;
import static io.varve.tests.spark.Sql.rows;
import static io.varve.tests.spark.Sql.sql;
import static io.varve.tests.spark.Sql.stock;
import static io.varve.tests.spark.Sql.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Looks at, changes and meters the files beneath tables. */
final class Disk {
  private static final Path COUNTERS = Path.of("/proc/self/io");

  private Disk() {}

  static List<Path> dataFiles(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(file -> file.toString().endsWith(".parquet")).sorted().toList();
    }
  }

  /** Replaces a file, and removes Hadoop's checksums of it. */
  static void replace(Path file, byte[] bytes) throws IOException {
    Files.write(file, bytes);
    Files.deleteIfExists(file.resolveSibling("." + file.getFileName() + ".crc"));
  }

  /**
   * Checks that a query gives stock's rows natively, and reads at most a fifth or 1 MiB more. Not
   * every host counts its bytes, so the kernel's count is taken, of a run that loads no class.
   */
  static void assertReadsNoMoreThanStock(String query) {
    assertReadsNoMoreThanStock(query, stock(() -> rows(query)), Map.of());
  }

  static void assertReadsNoMoreThanStock(
      String query, List<String> expected, Map<String, String> stocksSettings) {
    assumeTrue(Files.exists(COUNTERS), "This system doesn't count a process's reads");
    long ofStock = stock(() -> with(stocksSettings, () -> bytesRead(query)));
    Dataset<Row> ours = sql(query);
    assertThat(rows(ours)).as(query).isEqualTo(expected);
    assertThat(plan(ours)).as(query).containsAnyOf("Varve(", "LocalTableScan", "EmptyRelation");
    assertThat(bytesRead(query))
        .as("bytes read for " + query)
        .isLessThanOrEqualTo(Math.max(ofStock * 6 / 5, ofStock + (1 << 20)));
  }

  static long bytesRead(String query) {
    long before = bytesRead();
    sql(query).collectAsList();
    return bytesRead() - before;
  }

  private static long bytesRead() {
    try {
      return Long.parseLong(Files.readAllLines(COUNTERS).get(0).replace("rchar: ", ""));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
