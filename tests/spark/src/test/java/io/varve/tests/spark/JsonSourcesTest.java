package io.varve.tests.spark;

import static io.varve.tests.spark.Sql.SPARK;
import static io.varve.tests.spark.Sql.WAREHOUSE;
import static io.varve.tests.spark.Sql.notices;
import static io.varve.tests.spark.Sql.outcome;
import static io.varve.tests.spark.Sql.plan;
import static io.varve.tests.spark.Sql.rows;
import static io.varve.tests.spark.Sql.sql;
import static io.varve.tests.spark.Sql.stockOutcome;
import static io.varve.tests.spark.Sql.stockRows;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.varve.internal.host.Activity;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** JSON from files, lines and bytes is parsed natively, with stock's rows and errors. */
class JsonSourcesTest {
  private static final Path FOLDER = WAREHOUSE.resolve("json");
  private static final int GOOD = 12_000;
  private static final List<String> ODD =
      List.of(
          "",
          "  ",
          "null",
          "7",
          " [1, {\"a\": 2}]",
          "{'single': 1}",
          "{\"n\":NaN}",
          "{\"n\":1} trailing",
          "{\"cut\":",
          "{\"k\":1,\"k\":2}",
          "/* note */ {\"n\":01}",
          "// only a note",
          "{\"s\":\"\\ud800\"}",
          "text",
          "[",
          "{\"long\":\"" + "x".repeat(3 << 20) + "\"}");

  /** A plain file as Windows saves it, and a compressed one, in two partitions. */
  @BeforeAll
  static void makeFiles() throws IOException {
    List<String> lines = new ArrayList<>();
    for (int i = 0; i < GOOD / 2; i++) {
      lines.add("{\"n\":%d,\"day\":\"2026-01-0%d\",\"é\":[1.50]}".formatted(i, 1 + i % 3));
      lines.addAll(i % 5000 == 10 ? ODD : List.of());
    }
    Files.writeString(
        Files.createDirectories(FOLDER.resolve("p=1")).resolve("a.jsonl"),
        "\uFEFF" + String.join("\r\n", lines));
    try (OutputStream out =
        new GZIPOutputStream(
            Files.newOutputStream(
                Files.createDirectories(FOLDER.resolve("p=2")).resolve("b.json.gz")))) {
      out.write(String.join("\n", lines).getBytes(UTF_8));
      out.write(new byte[] {'\n', '{', '"', (byte) 0xff, '"', ':', '1', '}'});
    }
  }

  private static void view(String schema, String options) {
    sql(
        "CREATE OR REPLACE TEMP VIEW files %s USING json OPTIONS (path '%s', singleVariantColumn 'v' %s)",
        schema, FOLDER, options);
  }

  /** Returns the rows that were parsed natively. */
  private static long assertAsStock(String query) {
    List<String> expected = stockOutcome(query);
    long before = Activity.ROWS_TRANSFORMED.sum();
    assertThat(outcome(query)).isEqualTo(expected).isNotEmpty();
    return Activity.ROWS_TRANSFORMED.sum() - before;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        ", mode 'DROPMALFORMED'",
        ", mode 'FAILFAST'",
        ", allowComments true, allowNumericLeadingZeros true, allowSingleQuotes false",
        ", lineSep '\\n'"
      })
  void optionsAndModesAreFollowed(String options) {
    view("", options);
    assertThat(assertAsStock("SELECT p, md5(to_json(v)), schema_of_variant(v) FROM files"))
        .isPositive();
    assertThat(assertAsStock("SELECT input_file_name(), count(v) FROM files GROUP BY 1"))
        .isPositive();
  }

  @Test
  void theColumnOfCorruptRecordsIsFilled() {
    view("(v VARIANT, _corrupt_record STRING)", "");
    assertThat(assertAsStock("SELECT md5(to_json(v)), _corrupt_record FROM files"))
        .isGreaterThan(GOOD);
  }

  @ParameterizedTest
  @ValueSource(strings = {"multiLine true", "encoding 'UTF-8'", "maxNestingDepth 1"})
  void otherOptionsAreLeftToStockAndTold(String option) {
    view("", ", " + option);
    String query = "SELECT md5(to_json(v)) FROM files";
    assertThat(notices(() -> assertThat(assertAsStock(query)).isZero()))
        .singleElement()
        .asString()
        .containsIgnoringCase("the JSON option " + option.split(" ", 2)[0]);
    assertThat(plan(sql(query))).contains("VarveLeftToStock");
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.ParseInWriterTest#appendTables")
  void theWriterParsesAFilesLinesAndBadOnesAreNull(Kind kind, boolean shredded) {
    view("", "");
    String table = kind.table("from_json_" + shredded);
    sql("CREATE TABLE %s (id BIGINT, p INT, v VARIANT) %s", table, kind.storage(shredded));
    long deferred = Activity.TEXTS_PARSED_IN_WRITER.sum();
    sql("INSERT INTO %s SELECT monotonically_increasing_id(), p, v FROM files", table);
    assertThat(Activity.TEXTS_PARSED_IN_WRITER.sum() - deferred).isGreaterThan(GOOD);
    for (String query :
        List.of(
            "SELECT p, md5(to_json(v)) FROM ",
            "SELECT count(*) FILTER (WHERE v IS NULL), count(v) FROM ")) {
      assertThat(stockRows(query + table)).isEqualTo(stockRows(query + "files"));
    }
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#appendFormats")
  void aLiftedPartitionCostsNoSecondParse(Kind kind) {
    String table = kind.table("lifted");
    sql(
        "CREATE TABLE %s (day DATE, v VARIANT) %s",
        table, kind.storage(true).replace(" TBLPROPERTIES", " PARTITIONED BY (day) TBLPROPERTIES"));
    String rows =
        "SELECT try_variant_get(try_parse_json(value), '$.day', 'date') AS day, try_parse_json(value) AS v FROM text.`"
            + FOLDER.resolve("p=1")
            + "`";
    long before = Activity.ROWS_TRANSFORMED.sum();
    sql("INSERT INTO " + table + " " + rows);
    // Each row is counted once as it is parsed, and once as the writer finds its partition.
    assertThat(Activity.ROWS_TRANSFORMED.sum() - before)
        .isEqualTo(2 * (GOOD / 2 + 2L * ODD.size()));
    String digest = "SELECT day, md5(to_json(v)) FROM ";
    assertThat(stockRows(digest + table)).isEqualTo(stockRows(digest + "(" + rows + ")"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "try_parse_json(value)",
        "from_json(value, 'variant')",
        "from_json(value, 'variant', map('mode', 'FAILFAST'))",
        "try_parse_json(CAST(bytes AS STRING))",
        "parse_json(value)"
      })
  void aCallThatSparkCopiedIntoAFilterIsParsedOnce(String call) {
    Path lines = WAREHOUSE.resolve("lines");
    SPARK
        .read()
        .text(FOLDER.toString())
        .selectExpr("value", "CAST(value AS BINARY) AS bytes")
        .write()
        .mode("ignore")
        .format("orc")
        .save(lines.toString());
    String query =
        "SELECT md5(to_json(v)) FROM (SELECT %s AS v FROM orc.`%s` WHERE length(value) > 20) WHERE try_variant_get(v, '$.n', 'int') < 100"
            .formatted(call, lines);
    assertThat(assertAsStock(query)).isBetween((long) GOOD, GOOD + 20L);
    assertThat(assertAsStock(query.replace("> 20", "> 0"))).isBetween(1L, GOOD + 100L);
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#appendFormats")
  void aStreamOfFilesIsParsedNatively(Kind kind) throws Exception {
    String table = kind.table("json_stream");
    sql("CREATE TABLE %s (v VARIANT) %s", table, kind.storage(true));
    long before = Activity.ROWS_TRANSFORMED.sum() + Activity.TEXTS_PARSED_IN_WRITER.sum();
    var writer =
        SPARK
            .readStream()
            .schema("v VARIANT")
            .option("singleVariantColumn", "v")
            .option("maxFilesPerTrigger", 1)
            .json(FOLDER.toString())
            .select("v")
            .writeStream()
            .trigger(Trigger.AvailableNow())
            .option("checkpointLocation", WAREHOUSE.resolve("json_" + kind).toString());
    (kind.isPaimon()
            ? writer.format("paimon").start(kind.folder(WAREHOUSE, "json_stream").toString())
            : writer.toTable(table))
        .awaitTermination();
    assertThat(Activity.ROWS_TRANSFORMED.sum() + Activity.TEXTS_PARSED_IN_WRITER.sum() - before)
        .isGreaterThan(GOOD);
    view("", "");
    sql("REFRESH TABLE " + table);
    assertThat(stockRows("SELECT md5(to_json(v)) FROM " + table))
        .isEqualTo(stockRows("SELECT md5(to_json(v)) FROM files"));
  }
}
