package io.varve.tests.spark;

import static io.varve.tests.spark.Sql.SPARK;
import static io.varve.tests.spark.Sql.WAREHOUSE;
import static io.varve.tests.spark.Sql.assertNativeAndStock;
import static io.varve.tests.spark.Sql.sql;
import static io.varve.tests.spark.Sql.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.varve.internal.batch.NativeMemory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.SparkEnv;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The cache of extracted paths never changes an answer. */
class PathCacheTest {
  private static final String ROWS =
      """
      SELECT id, parse_json(concat('{"n":', id * %d, ',"s":"s', id %% 5, '","u":"', md5(string(id)),
        '","t":"2024-03-10 0', id %% 9, ':30:00"', IF(id %% 100 = 0, ',"rare":1.5', ''), '}')) AS v
      FROM range(%d, %d, 1, 1)""";
  private static final String QUERY =
      """
      SELECT id, variant_get(v, '$.n', 'int'), variant_get(v, '$.u', 'string'), variant_get(v, '$.rare', 'double'),
        unix_seconds(variant_get(v, '$.t', 'timestamp'))
      FROM %s WHERE variant_get(v, '$.s', 'string') = 's0'""";

  private static Dataset<Row> cached(String size, String from) {
    return with(Map.of("spark.varve.cache.size", size), () -> assertNativeAndStock(QUERY, from));
  }

  /** The second run seeks nothing. */
  private static void assertServed(String from) {
    cached("64m", from);
    Dataset<Row> again = cached("64m", from);
    assertThat(Plans.metric(again, "varve_path_cache_hits")).isPositive();
    assertThat(Plans.metric(again, "varve_rows_sought")).isZero();
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#formats")
  void itFollowsATablesChanges(Kind kind) {
    String table = kind.table("cached");
    sql(
        "CREATE TABLE %s (id BIGINT, v VARIANT) %s",
        table,
        kind.storage(false, "write.delete.mode=merge-on-read", "deletion-vectors.enabled=true"));
    sql("INSERT INTO " + table + " " + ROWS.formatted(1, 0, 20_000));
    Object first =
        kind.isPaimon() ? 1 : sql("SELECT snapshot_id FROM %s.snapshots", table).first().get(0);
    assertThat(Plans.metric(assertNativeAndStock(QUERY, table), "varve_path_cache_misses"))
        .isZero();
    assertServed(table);
    sql("INSERT INTO " + table + " " + ROWS.formatted(1000, 19_000, 21_000));
    assertServed(table);
    sql("DELETE FROM %s WHERE id %% 35 = 0", table);
    assertServed(table);
    with(Map.of("spark.sql.session.timeZone", "America/St_Johns"), () -> cached("64m", table));
    String name = table.replaceFirst("^\\w+\\.", "");
    sql(
        kind.isPaimon()
            ? "CALL pai.sys.compact(table => '%s')"
            : "CALL ice.system.rewrite_data_files(table => '%s', options => map('rewrite-all', 'true'))",
        name);
    assertServed(table);
    // Deletion vectors hide a primary-key table's first files until they are compacted.
    assertServed(table + " VERSION AS OF " + (kind == Kind.PAIMON_KEYED ? 2 : first));

    for (String size : List.of("1m", "100k", "1k")) {
      cached(size, table);
      assertThat(NativeMemory.usage().paths())
          .isLessThanOrEqualTo(JavaUtils.byteStringAsBytes(size));
    }
  }

  @Test
  void aRewrittenParquetFileIsNeverServed() throws IOException {
    Path file = WAREHOUSE.resolve("rewritten.parquet");
    for (int factor : List.of(2, 3)) {
      Path folder = WAREHOUSE.resolve("version" + factor);
      sql(ROWS.formatted(factor, 0, 4))
          .write()
          .option("compression", "none")
          .parquet(folder.toString());
      try (Stream<Path> files = Files.list(folder)) {
        Files.copy(
            files.filter(it -> it.toString().endsWith(".parquet")).findAny().orElseThrow(),
            file,
            StandardCopyOption.REPLACE_EXISTING);
      }
      Files.setLastModifiedTime(file, FileTime.fromMillis(1_000_000L * factor));
      SPARK.read().parquet(file.toString()).createOrReplaceTempView("rewritten");
      assertServed("rewritten");
    }
    assertThat(SparkEnv.get().memoryManager().offHeapStorageMemoryUsed()).isPositive();
  }

  @Test
  void aBadSizeIsNamed() {
    sql(ROWS.formatted(1, 0, 4)).write().parquet(WAREHOUSE.resolve("sized").toString());
    assertThatThrownBy(() -> cached("lots", "parquet.`" + WAREHOUSE.resolve("sized") + "`"))
        .hasMessageContaining("spark.varve.cache.size must be a size");
  }
}
