package io.varve.tests.spark;

import static io.varve.tests.spark.Sql.assertNativeAndStock;
import static io.varve.tests.spark.Sql.rows;
import static io.varve.tests.spark.Sql.sql;
import static io.varve.tests.spark.Sql.stock;
import static io.varve.tests.spark.Sql.stockRows;
import static io.varve.tests.spark.Sql.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.varve.tests.support.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Arrays, maps, searches and texts come from the scan, with stock's answers and stock's errors. */
class ElementsTest {
  private static final String SHREDDING =
      "m array<struct<role: string, n: bigint, calls: array<struct<ok: boolean>>>>, o struct<a: bigint, b: string>, s string, tags array<string>";

  private static final List<String> ODD_TEXTS =
      """
      {"m":[],"o":{},"tags":[],"s":""}
      {"m":null,"o":null,"tags":null,"s":null}
      {}
      null
      [{"role":"top"}]
      {"m":"text","o":7,"tags":{"a":"x"},"s":{"k":"Needle"}}
      {"m":{"k":{"role":"in a map","n":1},"z":3},"o":[1],"tags":"x","s":12.50}
      {"m":[null,{},{"role":null},7,[{"role":"deep"}],{"role":{"a":1},"n":"x","calls":{"c":{"ok":true}}}]}
      {"m":[{"role":"user","n":5000000000,"more":{"x":[1.5,2]},"calls":[{"ok":"yes"},null]}],"tags":[1,null,"t1",{}]}
      {"o":{"a":"2024-03-10","b":2,"\\uffff":1,"😀":2,"é `":[]},"s":"İSTANBUL Straße ΟΔΟΣ K 100%_\\\\"}
      {"s":"line\\nNEEDLE 😀","o":{"a":[{"a":1},{"A":2}],"b":[1,2.5,1e3],"c":[{"a":1},{"b":"x"},{"a":0.001}]}}
      """
          .lines()
          .toList();

  private static final String EXPLODED = "<t>, LATERAL variant_explode(variant_get(v, '$.m')) e";
  private static final String MESSAGES = "try_variant_get(v, '$.m', 'array<variant>')";
  private static final String TEXT = "variant_get(v, '$.s', 'string')";

  private static final List<String> QUERIES =
      List.of(
          "SELECT id, pos, key, variant_get(value, '$.role', 'string'), try_variant_get(value, '$.n', 'int'), try_variant_get(value, '$.more.x[0]', 'double') FROM "
              + EXPLODED,
          "SELECT id, e.value, variant_get(e.value, '$.calls') IS NULL FROM " + EXPLODED,
          "SELECT count(*) FROM " + EXPLODED,
          "SELECT id, e.pos, c.pos, c.key, try_variant_get(c.value, '$.ok', 'boolean') FROM "
              + EXPLODED
              + ", LATERAL variant_explode_outer(variant_get(e.value, '$.calls')) c",
          "SELECT id, pos, key, to_json(value) FROM <t>, LATERAL variant_explode_outer(variant_get(v, '$.o'))",
          "SELECT sum(variant_get(value, '$.n', 'int')) FROM " + EXPLODED,
          "SELECT sum(variant_get(value, '$.n', 'int')) FROM "
              + EXPLODED
              + " WHERE variant_get(value, '$.role', 'string') = 'r1'",
          "SELECT id, p, variant_get(x, '$.role', 'string') FROM <t> LATERAL VIEW OUTER posexplode("
              + MESSAGES
              + ") e AS p, x WHERE x IS NOT NULL",
          "SELECT count(*) FROM <t> LATERAL VIEW explode(variant_get(v, '$.m', 'array<variant>')) x",
          "SELECT id, size("
              + MESSAGES
              + "), transform(filter("
              + MESSAGES
              + ", (x, i) -> i > 0), x -> struct(try_variant_get(x, '$.n', 'int') + id, "
              + TEXT
              + ", x)) FROM <t>",
          "SELECT id FROM <t> WHERE exists("
              + MESSAGES
              + ", x -> variant_get(x, '$.role', 'string') = 'r1' AND exists(try_variant_get(x, '$.calls', 'array<variant>'), c -> try_variant_get(c, '$.ok', 'boolean')))",
          "SELECT id FROM <t> WHERE forall("
              + MESSAGES
              + ", x -> try_variant_get(x, '$.n', 'bigint') > 3) OR array_contains(try_variant_get(v, '$.tags', 'array<string>'), 't1')",
          "SELECT id FROM <t> WHERE exists("
              + MESSAGES
              + ", x -> variant_get(x, '$.n', 'int') = 3)",
          "SELECT id, try_variant_get(v, '$.m', 'array<struct<role: string, n: int, calls: array<map<string, boolean>>, more: variant>>'), try_variant_get(v, '$.o', 'struct<a: date, b: string, c: int>'), try_variant_get(v, '$.o', 'map<string, string>'), try_variant_get(v, '$.tags', 'struct<a: string>') FROM <t>",
          "SELECT variant_get(v, '$.m', 'array<struct<n: int>>') FROM <t>",
          "SELECT id, IF(id > 10, variant_get(v, '$.m', 'array<struct<n: int, role: string>>'), NULL) FROM <t>",
          "SELECT id FROM <t> WHERE lower("
              + TEXT
              + ") LIKE '%needle%' OR upper("
              + TEXT
              + ") LIKE '%STRASSE%_0!%!_\\\\' ESCAPE '!'",
          "SELECT id FROM <t> WHERE "
              + TEXT
              + " LIKE 'li_e_N%E _' OR "
              + TEXT
              + " LIKE 's%1' OR lower("
              + TEXT
              + ") LIKE 'i_stanbul% k %' OR to_json(variant_get(v, '$.s')) = '12.5'",
          "SELECT id, to_json(v), schema_of_variant(v), to_json(variant_get(v, '$.s')), schema_of_variant(variant_get(v, '$.o.a')) FROM <t>",
          "SELECT schema_of_variant_agg(v), schema_of_variant_agg(variant_get(v, '$.m[0]')), count(*) FROM <t>");

  /** Those whose strict casts meet an odd value that stock evaluates. */
  private static final int FAILING = 4;

  private static String table(Kind kind, String name, boolean shredded) {
    List<String> texts = new ArrayList<>(ODD_TEXTS);
    for (int i = 0; i < 60; i++) {
      texts.add(
          """
          {"m":[{"role":"r%d","n":%d,"calls":[{"ok":%b}]},{"role":"last","n":9}],"o":{"a":%2$d,"b":"b"},"s":"s%2$d","tags":["t%1$d"]}"""
              .formatted(i % 3, i, i % 2 == 0));
    }
    String table = kind.table(name + shredded);
    Sql.texts("texts_" + kind + name + shredded, texts);
    sql("CREATE TABLE %s (id BIGINT, v VARIANT) %s", table, kind.storage(shredded));
    stock(
        () ->
            Sql.insert(
                table,
                shredded ? SHREDDING : null,
                "SELECT /*+ COALESCE(1) */ id, parse_json(json) FROM texts_"
                    + kind
                    + name
                    + shredded));
    return table;
  }

  private static void compare(String table, Map<String, String> settings) {
    SoftAssertions softly = new SoftAssertions();
    int failing = 0;
    for (String template : QUERIES) {
      String query = template.replace("<t>", table);
      List<String> expected = Sql.stockOutcome(query);
      failing += expected.equals(List.of(Sql.error("INVALID_VARIANT_CAST"))) ? 1 : 0;
      softly
          .assertThat(with(settings, () -> Sql.outcome(query)))
          .as(query)
          .isEqualTo(expected)
          .isNotEmpty();
      softly.assertThat(Sql.plan(sql(query))).contains("Varve(").doesNotContain("whole=");
    }
    softly.assertThat(failing).isEqualTo(FAILING);
    softly.assertAll();
  }

  static Stream<Arguments> tables() {
    return Stream.of(
        Arguments.of(Kind.PARQUET, true),
        Arguments.of(Kind.all().findFirst().orElseThrow(), false));
  }

  @ParameterizedTest
  @MethodSource("tables")
  void areReadNatively(Kind kind, boolean shredded) {
    String table = table(kind, "elements", shredded);
    compare(table, Map.of());
  }

  @Test
  void areTakenFromTheRowsOfAFileThatIsLeftToStock() {
    String table = table(Kind.PARQUET, "left_elements", false);
    assertThat(
            Sql.notices(
                () -> compare(table, Map.of("spark.sql.parquet.int96TimestampConversion", "true"))))
        .anyMatch(notice -> notice.contains("legacy conversions"));
  }

  @Test
  void anyTwoTypesMergeAsInStock() {
    String values =
        "VALUES (CAST(1 AS VARIANT)), (CAST(0.05 AS VARIANT)), (CAST(1.0 AS VARIANT)), (parse_json('1"
            + "0".repeat(37)
            + "')), (CAST(FLOAT(1) AS VARIANT)), (CAST(1D AS VARIANT)), (CAST(DATE '2020-01-01' AS VARIANT)), (CAST(TIMESTAMP '2020-01-01' AS VARIANT)), (CAST(TIMESTAMP_NTZ '2020-01-01' AS VARIANT)), (CAST(X'00' AS VARIANT)), (parse_json('null')), (parse_json('true')), (parse_json('\"s\"')), (parse_json('[]')), (parse_json('[2]')), (parse_json('{}')), (parse_json('{\"a\":1}')), (parse_json('{\"A\":1e0}')), (parse_json('{\"A\":\"s\"}'))";
    sql(
        "CREATE TABLE type_pairs USING parquet AS SELECT to_variant_object(array(a, b)) AS v FROM (%s) x(a), (%1$s) y(b)",
        values);
    assertNativeAndStock("SELECT to_json(v), schema_of_variant(v) FROM type_pairs");
  }

  @Test
  void theQuestionsOnTraces() throws IOException {
    Kind kind = Sessions.HAS_PAIMON ? Kind.PAIMON_APPEND : Kind.all().findFirst().orElseThrow();
    String table = kind.table("traces");
    Sql.texts("traces_" + kind, Files.readAllLines(Workload.traces(1000)));
    sql("CREATE TABLE %s (id BIGINT, payload VARIANT) %s", table, kind.storage(true));
    sql("INSERT INTO %s SELECT id, parse_json(json) FROM traces_%s", table, kind);
    sql(
        "CREATE TABLE stock_traces_%s USING parquet AS SELECT id, parse_json(json) AS payload FROM traces_%1$s",
        kind);
    List<Workload.Question> questions = Workload.questions("traces");
    assertThat(questions).hasSizeGreaterThanOrEqualTo(20);
    for (Workload.Question question : questions) {
      Dataset<Row> ours = sql(question.on(table));
      assertThat(rows(ours))
          .as(question.name())
          .isEqualTo(stockRows(question.on("stock_traces_" + kind)));
      assertThat(Sql.plan(ours)).contains("Varve(");
      if (question.kind().equals("search")) {
        assertThat(Plans.metric(ours, "varve_rows_returned")).as(question.name()).isLessThan(500);
      } else {
        assertThat(Sql.plan(ours)).doesNotContain("whole=");
      }
    }
  }
}
