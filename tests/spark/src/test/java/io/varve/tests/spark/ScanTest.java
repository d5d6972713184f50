package io.varve.tests.spark;

import static io.varve.tests.spark.Sql.SPARK;
import static io.varve.tests.spark.Sql.assertNativeAndStock;
import static io.varve.tests.spark.Sql.plan;
import static io.varve.tests.spark.Sql.rows;
import static io.varve.tests.spark.Sql.sql;
import static io.varve.tests.spark.Sql.stockRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.varve.internal.host.Activity;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.spark.Spark3Util;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the stock scans give, the native one gives too. */
class ScanTest {
  private static final String READ = "SELECT id, variant_get(v, '$.k', 'string') FROM %s";
  private static final String TWO_COLUMNS = "SELECT id, v FROM (" + Orders.ROWS + ")";

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#all")
  void readsEveryTypeBesideAVariant(Kind kind) {
    String values =
        """
        SELECT id, IF(id = 3, NULL, named_struct('b', id > 1, 'v', parse_json(concat('{"a":', id, '}')))) AS s,
          CAST(id AS TINYINT) AS tiny, CAST(id AS SMALLINT) AS small, CAST(id / 4 AS FLOAT) AS f,
          IF(id = 2, DOUBLE('NaN'), -id / 4) AS d, CAST(-id / 8 AS DECIMAL(9, 3)) AS narrow,
          CAST(-id * 1e22 AS DECIMAL(30, 2)) AS wide, date_add(DATE '1969-12-30', INT(id)) AS dt,
          TIMESTAMP '1969-12-31 23:59:58.123456' + make_dt_interval(0, 0, 0, id) AS ts,
          TIMESTAMP '9999-01-02 03:04:05' AS far, TIMESTAMP_NTZ '2024-01-02 03:04:05.678901' AS ntz,
          IF(id = 1, NULL, concat('é', id)) AS text, CAST(concat('b', id) AS BINARY) AS bin,
          IF(id = 0, NULL, array(parse_json('[1]'), NULL)) AS variants,
          map(concat('k', id), array(named_struct('x', id, 'y', 'z'))) AS m, parse_json(STRING(id)) AS v
        FROM range(0, 5, 1, 1)
        """;
    String table = kind.table("types");
    long written = Activity.ROWS_WRITTEN.sum();
    sql(
        "CREATE TABLE %s %s AS %s",
        table, kind.storage(false, "read.parquet.vectorization.enabled=false"), values);
    assertThat(Activity.ROWS_WRITTEN.sum() - written).isEqualTo(kind == Kind.PARQUET ? 0 : 5);

    assertThat(rows(assertNativeAndStock("SELECT * FROM " + table))).isEqualTo(stockRows(values));
    Dataset<Row> nested =
        assertNativeAndStock(
            "SELECT s.b, variant_get(s.v, '$.a', 'int'), s.v IS NULL, m['k1'][0].y FROM " + table);
    assertThat(Plans.wholeValues(nested)).isEmpty();
    for (String filter :
        List.of(
            "d > 0 OR d = 0",
            "narrow < -0.2 AND wide <= -2e22",
            "dt >= DATE '1970-01-01' AND tiny <> 3",
            "ts < TIMESTAMP '1970-01-01 00:00:00' AND far > ts",
            "text LIKE 'é%' AND NOT s.b",
            "NOT (text <=> 'é2') AND bin IN (X'6231', X'6232')")) {
      assertNativeAndStock("SELECT id, v FROM " + table + " WHERE " + filter);
    }
    Sql.with(
        Map.of("spark.sql.codegen.wholeStage", "false"),
        () -> assertNativeAndStock("SELECT * FROM " + table));
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#formats")
  void followsSchemaEvolutionAndTimeTravel(Kind kind) {
    String table = kind.table("evolved");
    sql("CREATE TABLE %s (id BIGINT, v VARIANT, n INT, gone STRING) %s", table, kind.storage(true));
    sql("INSERT INTO %s SELECT *, INT(id), 'old' FROM (%s) WHERE id < 20", table, TWO_COLUMNS);
    String first =
        kind.isPaimon()
            ? "1"
            : sql("SELECT snapshot_id FROM %s.snapshots", table).head().get(0).toString();
    sql("ALTER TABLE %s RENAME COLUMN v TO doc", table);
    sql("ALTER TABLE %s ALTER COLUMN n TYPE BIGINT", table);
    sql("ALTER TABLE %s DROP COLUMN gone", table);
    sql("ALTER TABLE %s ADD COLUMNS (gone STRING, v VARIANT)", table);
    sql(
        "INSERT INTO %s SELECT *, id, 'new', v FROM (%s) WHERE id BETWEEN 20 AND 29",
        table, TWO_COLUMNS);

    assertNativeAndStock(
        "SELECT *, variant_get(doc, '$.at', 'int'), variant_get(v, '$.at', 'int') FROM " + table);
    assertThat(rows(assertNativeAndStock(READ + " VERSION AS OF " + first, table))).hasSize(20);
  }

  @Test
  @AllowsFallback
  void suppliesMetadataColumns() {
    assertNativeAndStock(
        "SELECT id, _file, _pos, _spec_id, _partition, _row_id, _last_updated_sequence_number, input_file_name()"
            + " FROM %s WHERE variant_get(v, '$.k', 'string') = 'k2'",
        Orders.of(Kind.ICEBERG));
    assertNativeAndStock(
        "SELECT id, day, _metadata.file_name, _metadata.row_index, input_file_name() FROM %s"
            + " WHERE variant_get(v, '$.k', 'string') = 'k2' AND day > 1",
        Orders.of(Kind.PARQUET));
    if (Sessions.HAS_PAIMON) {
      assertNativeAndStock(
          "SELECT __paimon_bucket, v, __paimon_file_path, __paimon_row_index, __paimon_partition FROM %s"
              + " WHERE variant_get(v, '$.k', 'string') = 'k2'",
          Orders.of(Kind.PAIMON_APPEND));
    }
  }

  @Test
  void appliesEachKindOfIcebergDeleteFile() throws Exception {
    // Variant needs version 3, and only version 2 writes position delete files.
    String table = Kind.ICEBERG.table("deletes");
    sql(
        "CREATE TABLE %s (id BIGINT) %s",
        table, Kind.ICEBERG.storage(true, "format-version=2", "write.delete.mode=merge-on-read"));
    sql("INSERT INTO %s SELECT id FROM range(1000, 1010, 1, 1)", table);
    sql("DELETE FROM %s WHERE id = 1003", table);
    sql("ALTER TABLE %s SET TBLPROPERTIES ('format-version'='3')", table);
    sql("ALTER TABLE %s ADD COLUMN v VARIANT", table);
    sql("INSERT INTO %s %s", table, TWO_COLUMNS);
    sql("DELETE FROM %s WHERE variant_get(v, '$.k', 'string') = 'k1'", table);
    deleteByEquality(Spark3Util.loadIcebergTable(SPARK, table), 5);
    sql("REFRESH TABLE " + table);

    assertThat(rows(sql("SELECT content, file_format FROM %s.delete_files", table)))
        .containsExactly("[1, PARQUET]", "[1, PUFFIN]", "[2, PARQUET]");
    assertThat(rows(assertNativeAndStock(READ, table))).hasSize(9 + 160 - 1);
    assertNativeAndStock("SELECT _pos FROM %s WHERE variant_get(v, '$.at', 'int') < 10", table);
  }

  private static void deleteByEquality(Table table, long id) throws IOException {
    Schema key = table.schema().select("id");
    var writer =
        new GenericFileWriterFactory.Builder(table)
            .deleteFileFormat(FileFormat.PARQUET)
            .equalityDeleteRowSchema(key)
            .equalityFieldIds(new int[] {key.findField("id").fieldId()})
            .build()
            .newEqualityDeleteWriter(
                EncryptedFiles.plainAsEncryptedOutput(
                    table.io().newOutputFile(table.location() + "/data/ids.parquet")),
                table.spec(),
                null);
    try (writer) {
      writer.write(GenericRecord.create(key).copy("id", id));
    }
    table.newRowDelta().addDeletes(writer.toDeleteFile()).commit();
  }

  @Test
  void skipsIcebergFilesByTheirVariantBounds() {
    String table = Kind.ICEBERG.table("bounded");
    sql(
        "CREATE TABLE %s (id BIGINT, v VARIANT) %s",
        table, Kind.ICEBERG.storage(true, "read.split.target-size=4194304"));
    for (int part = 0; part < 3; part++) {
      sql("INSERT INTO %s %s WHERE id DIV 70 = %d", table, TWO_COLUMNS, part);
    }
    Dataset<Row> query =
        assertNativeAndStock(
            READ + " WHERE variant_get(v, '$.at', 'int') BETWEEN 80 AND 90", table);
    assertThat(Plans.metric(query, "varve_files_skipped_in_planning")).isEqualTo(2);
    assertThat(Plans.metric(query, "varve_files_read")).isEqualTo(1);
  }

  @Test
  void runsWhatStockFailsOnInAShreddedIcebergTable() {
    String table = Kind.ICEBERG.table("vectorized");
    sql(
        "CREATE TABLE %s %s AS %s",
        table, Kind.ICEBERG.storage(true, "read.parquet.vectorization.enabled=true"), TWO_COLUMNS);
    assertThatThrownBy(() -> stockRows("SELECT sum(id) FROM " + table))
        .hasMessageContaining("shredded");
    sql("DELETE FROM %s WHERE id %% 100 >= 10", table);
    assertThat(rows("SELECT sum(id) FROM " + table)).containsExactly("[1090]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "merge-engine=deduplicate",
        "merge-engine=partial-update",
        "deletion-vectors.enabled=true"
      })
  @Tag("paimon")
  void aFilterNeverBringsBackAnOldVersion(String option) {
    String table = Kind.PAIMON_KEYED.table(option.replaceAll("\\W", "_"));
    sql("CREATE TABLE %s %s AS %s", table, Kind.PAIMON_KEYED.storage(true, option), TWO_COLUMNS);
    sql("INSERT INTO %s SELECT id, parse_json('{\"k\":\"new\"}') FROM range(0, 200, 2)", table);
    assertThat(
            rows(
                assertNativeAndStock(
                    READ + " WHERE variant_get(v, '$.k', 'string') = 'k1'", table)))
        .hasSize(20);
    assertNativeAndStock("SELECT * FROM %s WHERE id < 9", table);
  }

  @Test
  @AllowsFallback
  void leavesOddParquetFilesToSparksReader() {
    String folder = Sql.WAREHOUSE.resolve("odd").toString();
    String row = "SELECT %s AS N, DATE '1200-01-01' AS d, parse_json('{\"a\":%1$s}') AS v";
    sql(row, "1").write().parquet(folder);
    Sql.with(
        Map.of("spark.sql.parquet.datetimeRebaseModeInWrite", "LEGACY"),
        () -> {
          sql(row, "20000000000").write().mode("append").parquet(folder);
          return null;
        });
    sql(row, "30000000000").write().mode("append").parquet(folder);
    SPARK
        .read()
        .schema("n BIGINT, d DATE, v VARIANT, absent INT")
        .parquet(folder)
        .select("*", "_metadata.row_index")
        .createOrReplaceTempView("odd");

    Dataset<Row> query =
        assertNativeAndStock("SELECT * FROM odd WHERE variant_get(v, '$.a', 'bigint') > 0");
    assertThat(rows(query)).hasSize(3);
    assertThat(Plans.metric(query, "varve_files_read")).isEqualTo(1);
  }

  @Test
  void keepsStoragePartitionedJoins() {
    Map<String, String> settings =
        Map.of(
            "spark.sql.sources.v2.bucketing.enabled", "true",
            "spark.sql.iceberg.planning.preserve-data-grouping", "true",
            "spark.sql.autoBroadcastJoinThreshold", "-1");
    String join =
        "SELECT a.id, variant_get(b.v, '$.at', 'int') FROM %1$s a JOIN %1$s b ON a.day = b.day"
            + " WHERE variant_get(a.v, '$.at', 'int') = 6";
    assertThat(plan(Sql.with(settings, () -> assertNativeAndStock(join, Orders.of(Kind.ICEBERG)))))
        .doesNotContain("Exchange");
  }

  @Test
  void findsKeysWhereSparkSearchesForThem() {
    String keys =
        IntStream.range(0, 40).mapToObj(i -> "\"k" + i + "\":0").collect(Collectors.joining(","));
    String table = Kind.ICEBERG.table("key_order");
    sql(
        "CREATE TABLE %s %s AS SELECT id, parse_json(concat('{%s,\"\uE000\":1,\"😀\":', id, '}')) AS v FROM range(2, 3)",
        table, Kind.ICEBERG.storage(false), keys);
    assertThat(
            rows(
                sql(
                    "SELECT variant_get(v, concat('$.', k), 'int') FROM %s, VALUES ('\uE000'), ('😀') t(k)",
                    table)))
        .containsExactly("[1]", "[2]");
  }
}
