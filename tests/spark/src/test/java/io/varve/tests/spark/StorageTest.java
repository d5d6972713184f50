package io.varve.tests.spark;

import static io.varve.tests.spark.Sql.assertNativeAndStock;
import static io.varve.tests.spark.Sql.rows;
import static io.varve.tests.spark.Sql.sql;
import static io.varve.tests.spark.Sql.stock;
import static io.varve.tests.spark.Sql.stockRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.varve.internal.batch.NativeMemory;
import io.varve.internal.storage.ReadAhead;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Many small files in remote storage are read ahead, once each, and leave nothing behind. */
class StorageTest {
  private static final int FILES = 24;
  private static final Map<Kind, String> TABLES = new EnumMap<>(Kind.class);

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#all")
  void eachSmallFileIsOneRequestOnAThreadOfItsTask(Kind kind) throws IOException {
    String query = "SELECT sum(variant_get(v, '$.n', 'int')) FROM " + table(kind);
    assertNativeAndStock(query);
    NativeMemory.clearCache();
    RemoteDisk.READERS.clear();
    int opened = RemoteDisk.OPENED.get();

    Dataset<Row> first = sql(query);
    rows(first);
    long files = Plans.metric(first, "varve_files_read");
    assertThat(files).isGreaterThanOrEqualTo(FILES);
    assertThat(Plans.metric(first, "varve_requests")).isEqualTo(files);
    assertThat(Plans.metric(first, "varve_wait_nanos")).isPositive();
    if (kind != Kind.PAIMON_KEYED) {
      assertThat(Plans.metric(first, "varve_cache_hits")).isZero();
      assertThat(RemoteDisk.OPENED.get() - opened).isEqualTo(files);
      assertThat(RemoteDisk.READERS)
          .contains(
              "varve-storage " + UserGroupInformation.getCurrentUser().getUserName() + " true");
    }

    Dataset<Row> repeat = sql(query);
    rows(repeat);
    assertThat(Plans.metric(repeat, "varve_cache_hits")).isGreaterThanOrEqualTo(files);
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#all")
  void aTenthOfTheReadsAreCutOff(Kind kind) {
    String query = "SELECT id, v FROM " + table(kind);
    List<String> expected = stockRows(query);
    RemoteDisk.cutsOff = true;
    try {
      assertThat(rows(query)).isEqualTo(expected);
    } finally {
      RemoteDisk.cutsOff = false;
    }
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#all")
  void aLimitOrACancellationLeavesNothing(Kind kind) throws InterruptedException {
    String table = table(kind);
    long handles = NativeMemory.usage().handles();
    int streams = RemoteDisk.OPEN.get();
    Sql.SPARK.udf().register("cancel", new MemoryTest.Cancel(), DataTypes.StringType);

    assertThat(rows("SELECT v FROM " + table + " LIMIT 1")).hasSize(1);
    assertThatThrownBy(() -> rows("SELECT cancel(variant_get(v, '$.s', 'string')) FROM " + table))
        .hasMessageContaining("cancelled");

    MemoryTest.assertFreed(handles);
    assertThat(ReadAhead.bytesInJvm()).isZero();
    assertThat(RemoteDisk.OPEN.get()).isLessThanOrEqualTo(streams);
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread.getName().equals("varve-storage")) {
        thread.join(60_000);
        assertThat(thread.isAlive()).isFalse();
      }
    }
  }

  @Test
  void icebergsSmallFilesShareTasksUnlessTheAnswerOrTheUserSaysOtherwise() {
    String table = table(Kind.ICEBERG);
    String query = "SELECT id, variant_get(v, '$.n', 'int') FROM " + table;
    int stockTasks = stock(() -> sql(query).rdd().getNumPartitions());
    int cores = Sql.SPARK.sparkContext().defaultParallelism();
    assertThat(stockTasks).isGreaterThan(cores);
    assertThat(assertNativeAndStock(query).rdd().getNumPartitions()).isEqualTo(cores);
    assertNativeAndStock("SELECT id, v, rand(7), spark_partition_id() FROM " + table);

    Dataset<Row> chosen = Sql.SPARK.read().option("split-size", 8 << 20).table(table).select("v");
    assertThat(chosen.rdd().getNumPartitions()).isGreaterThan(cores);
  }

  private static String table(Kind kind) {
    return TABLES.computeIfAbsent(kind, StorageTest::create);
  }

  private static String create(Kind kind) {
    String warehouse = "remote://" + Sql.WAREHOUSE.resolve("remote_" + kind);
    String table = "remote_" + kind.table("files");
    String catalog =
        "spark.sql.catalog." + table.split("\\.", -1)[0] + (kind.isPaimon() ? "_" + kind : "");
    if (kind != Kind.PARQUET) {
      table = catalog.substring(catalog.lastIndexOf('.') + 1) + ".default.files";
      Sql.SPARK
          .conf()
          .set(
              catalog,
              "org.apache." + (kind.isPaimon() ? "paimon" : "iceberg") + ".spark.SparkCatalog");
      Sql.SPARK.conf().set(catalog + ".warehouse", warehouse);
      if (kind == Kind.ICEBERG) {
        Sql.SPARK.conf().set(catalog + ".type", "hadoop");
      }
    }
    sql(
        "CREATE TABLE %s (id BIGINT, flag BOOLEAN, v VARIANT) %s %s",
        table,
        kind.storage(true, "write-only=true", "bucket=" + (kind == Kind.PAIMON_KEYED ? FILES : -1)),
        kind == Kind.PARQUET ? "LOCATION '" + warehouse + "'" : "");
    sql(
        "INSERT INTO %s SELECT id, true, parse_json(concat('{\"n\":', id, ',\"s\":\"x\"}')) FROM range(0, 2400, 1, %d)",
        table, FILES);
    return table;
  }
}
