package io.varve.tests.spark;

import static io.varve.tests.spark.Sql.assertNativeAndStock;
import static io.varve.tests.spark.Sql.sql;
import static io.varve.tests.spark.Sql.stock;
import static io.varve.tests.spark.Sql.with;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Varve keeps each skip that the host's own filters, indexes and runtime filters make. */
class HostSkipsTest {
  private static final String ROWS = SameAnswersTest.numbered(100_000);

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#all")
  void whateverStandsBesideAFilter(Kind kind) {
    String table =
        SameAnswersTest.create(
            kind,
            "beside",
            false,
            "write.parquet.row-group-size-bytes=500000",
            "parquet.block.size=500000");
    stock(
        () ->
            with(
                Map.of("parquet.block.size", "500000"),
                () -> sql("INSERT INTO " + table + " " + ROWS)));
    for (String filter :
        List.of(
            "id = (SELECT max(id) FROM range(5000))",
            "id < 100 AND rand(1) < 2",
            "id < 100 AND rand(1) + id < 50",
            "rand(1) + id < 50 AND id < 100",
            "id IN (1, 2, NULL)")) {
      if (!filter.contains("SELECT") || kind == Kind.PARQUET) {
        Disk.assertReadsNoMoreThanStock("SELECT id, v FROM " + table + " WHERE " + filter);
      }
    }
    if (kind != Kind.PAIMON_KEYED) {
      assertNativeAndStock("SELECT id, v FROM %s WHERE id < 100 AND rand(1) < 0.5", table);
    }
  }

  @Test
  @Tag("paimon")
  void paimonsOwnMergeGetsTheFilter() {
    String table =
        SameAnswersTest.create(
            Kind.PAIMON_KEYED,
            "partial",
            false,
            "merge-engine=partial-update",
            "bucket=1",
            "write-only=true",
            "parquet.block.size=500000");
    sql("INSERT INTO " + table + " " + ROWS);
    sql("INSERT INTO " + table + " SELECT id * 1000, NULL, parse_json('1') FROM range(100)");
    Disk.assertReadsNoMoreThanStock("SELECT * FROM " + table + " WHERE id = 5000");
    // The old version of a row passes this, and must not come back.
    assertNativeAndStock(
        "SELECT count(*), count(v) FROM %s WHERE flag AND try_variant_get(v, '$.n', 'int') < 3000",
        table);
  }

  @Test
  @Tag("paimon")
  void paimonSkipsByMillisecondsAndByFileIndexes() throws Exception {
    String table = Kind.PAIMON_APPEND.table("indexed");
    sql(
        "CREATE TABLE %s (id BIGINT, hash STRING, few INT, v VARIANT) %s",
        table,
        Kind.PAIMON_APPEND.storage(
            false,
            "file-index.bloom-filter.columns=hash",
            "file-index.bloom-filter.hash.items=20000",
            "file-index.bitmap.columns=few",
            "parquet.block.size=300000",
            "write-only=true"));
    PaimonTables.addMillisecondColumn("paimon_append_indexed", "at");
    sql("REFRESH TABLE " + table);
    sql(
        "INSERT INTO %s SELECT id, sha2(string(id), 256), IF(id = 777, 5, id %% 2 * 10), parse_json(concat('\"', sha2(string(-id), 256), '\"')), timestamp_millis(id) FROM range(0, 120000, 1, 6)",
        table);
    for (String filter :
        List.of(
            "hash = sha2('4321', 256)",
            "few = 5",
            "at BETWEEN timestamp_millis(5000) AND timestamp_millis(5010)",
            "at > timestamp_micros(119990500)",
            "at = timestamp_micros(1500) OR at <= timestamp_micros(999)")) {
      Disk.assertReadsNoMoreThanStock("SELECT * FROM " + table + " WHERE " + filter);
    }
    assertThat(
            Plans.metric(
                assertNativeAndStock("SELECT v FROM %s WHERE hash = sha2('4321', 256)", table),
                "varve_files_skipped"))
        .isPositive();
  }

  @Test
  void aJoinPrunesPartitionsByAStructsField() {
    String table = Kind.ICEBERG.table("by_field");
    sql(
        "CREATE TABLE %s (m STRUCT<region: STRING, n: INT>, v VARIANT) %s PARTITIONED BY (m.region)",
        table, Kind.ICEBERG.storage(false));
    sql(
        "INSERT INTO %s SELECT struct(string(id %% 8), 1), parse_json(string(id)) FROM range(800)",
        table);
    sql(
        "CREATE TABLE regions USING parquet AS SELECT string(id) AS region, id AS size FROM range(8)");
    Dataset<Row> query =
        assertNativeAndStock(
            "SELECT sum(variant_get(v, '$', 'int')) FROM %s t JOIN regions r ON t.m.region = r.region WHERE size = 3",
            table);
    assertThat(Plans.metric(query, "varve_files_read")).isOne();
  }

  @Test
  void deleteFilesAreReadOnceForAnExecutor() throws IOException {
    String table = SameAnswersTest.create(Kind.ICEBERG, "cached_deletes", false);
    int tasks = 12;
    sql("ALTER TABLE %s SET TBLPROPERTIES ('read.split.target-size'='4194304')", table);
    sql("INSERT INTO %s SELECT id, true, parse_json('1') FROM range(0, 120, 1, %d)", table, tasks);
    Table files =
        new HadoopTables().load(Kind.ICEBERG.folder(Sql.WAREHOUSE, "cached_deletes").toString());
    var key = files.schema().select("id");
    var deletes =
        new GenericFileWriterFactory.Builder(files)
            .equalityFieldIds(new int[] {1})
            .equalityDeleteRowSchema(key)
            .build()
            .newEqualityDeleteWriter(
                OutputFileFactory.builderFor(files, 0, 0).build().newOutputFile(),
                files.spec(),
                null);
    try (deletes) {
      deletes.write(GenericRecord.create(key).copy("id", 7L));
      new Random(1)
          .longs(100_000)
          .forEach(id -> deletes.write(GenericRecord.create(key).copy("id", id)));
    }
    files.newRowDelta().addDeletes(deletes.toDeleteFile()).commit();
    sql("REFRESH TABLE " + table);
    Dataset<Row> query = assertNativeAndStock("SELECT v FROM " + table);
    assertThat(Plans.metric(query, "numDeletes")).isOne();
    assertThat(Plans.metric(query, "numSplits")).isEqualTo(tasks);
    // Iceberg empties its cache whenever an earlier query's broadcast is collected.
    assertThat(Disk.bytesRead("SELECT v FROM " + table)).isLessThan(tasks / 2 * deletes.length());
  }
}
