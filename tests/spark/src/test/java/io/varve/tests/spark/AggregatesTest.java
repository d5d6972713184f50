package io.varve.tests.spark;

import static io.varve.tests.spark.Sql.assertNativeAndStock;
import static io.varve.tests.spark.Sql.outcome;
import static io.varve.tests.spark.Sql.plan;
import static io.varve.tests.spark.Sql.sql;
import static io.varve.tests.spark.Sql.stock;
import static io.varve.tests.spark.Sql.with;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Aggregates that the scan starts give stock's rows and stock's errors. */
class AggregatesTest {
  private static final int ROWS = 6000;
  private static final Map<Kind, String> TABLES = new HashMap<>();
  private static final String KIND = get("kind", "string");
  private static final String N = get("n", "bigint");

  private static String get(String path, String type) {
    return "variant_get(v, '$." + path + "', '" + type + "')";
  }

  /** Stock shreds half of the rows as it likes, and Varve the others. */
  private static String table(Kind kind) {
    return TABLES.computeIfAbsent(
        kind,
        unused -> {
          String table = kind.table("folded");
          sql("CREATE TABLE %s (id BIGINT, v VARIANT) %s", table, kind.storage(true));
          String rows =
              """
              SELECT id, IF(id % 97 = 0, NULL, parse_json(concat(
                '{"kind":', element_at(array('"a"', '"A"', '"b"', 'null'), int(id % 4) + 1),
                ',"n":', id % 1000 - 100, ',"price":', id % 50, '.25,"ms":', 1709999000000 + id * 7001,
                ',"x":', element_at(array('-0e0', '0e0', '"NaN"', '5e-1', '-2e0'), int(id % 5) + 1),
                ',"big":', IF(id % 2 = 0, 9223372036854775807, -5), ',"mixed":', IF(id = 4321, '"text"', '1'),
                ',"items":[', repeat(concat('{"sku":"s', id % 7, '","qty":2},'), int(id % 3)), '{"qty":1}]}')))
              FROM range(0, 6000, 1, 2) WHERE id % 3\s""";
          stock(() -> Sql.insert(table, "kind string, n bigint, ms bigint", rows + "= 0"));
          Sql.insert(table, null, rows + "> 0");
          return table;
        });
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#all")
  void theScanReturnsARowForEachGroup(Kind kind) {
    for (String query :
        List.of(
            "SELECT %s, count(*), count(%s), sum(%2$s), min(%2$s), max(%2$s), avg(%2$s) FROM T GROUP BY 1"
                .formatted(KIND, N),
            "SELECT sum(%s), avg(%1$s), sum(%s), max(%2$s) FROM T"
                .formatted(get("price", "decimal(20,2)"), get("price", "decimal(6,2)")),
            "SELECT %s, count(*), min(%s) FROM T GROUP BY 1".formatted(get("x", "double"), KIND),
            "SELECT %s, max(%s), min(%2$s) FROM T WHERE id %% 1 = 0 OR true GROUP BY 1"
                .formatted(KIND, get("x", "float")),
            "SELECT count(DISTINCT %s), sum(%s) FROM T WHERE %2$s BETWEEN 0 AND 800 AND id > 5"
                .formatted(KIND, N),
            "SELECT count(*) FROM T GROUP BY collate(%s, 'UTF8_LCASE')".formatted(KIND),
            "SELECT date_trunc('HOUR', timestamp_millis(%s)), count_if(%s = 'a') FROM T GROUP BY 1"
                .formatted(get("ms", "bigint"), KIND),
            "SELECT %s DIV 300, sum(IF(%s = 'b', 2, 1)) FROM T WHERE %1$s > -3 GROUP BY 1"
                .formatted(N, KIND),
            "SELECT rate, count(*), max(%s) FROM T JOIN (VALUES ('a', 1), ('a', 2), ('b', 1)) r(k, rate) ON k = %s GROUP BY 1"
                .formatted(N, KIND),
            """
            SELECT %s, variant_get(i.value, '$.sku', 'string'), sum(variant_get(i.value, '$.qty', 'int')), count(*)
            FROM T, LATERAL variant_explode(variant_get(v, '$.items')) i GROUP BY 1, 2"""
                .formatted(KIND))) {
      Dataset<Row> folded = assertNativeAndStock(query.replace("FROM T", "FROM " + table(kind)));
      assertThat(plan(folded)).as(query).contains("Varve(aggregate=");
      assertThat(Plans.metric(folded, "varve_rows_returned")).as(query).isBetween(1L, ROWS / 10L);
    }
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#all")
  void overflowsAndFailedCastsAreStocks(Kind kind) {
    String big = "SELECT %s(" + get("big", "bigint") + ") FROM " + table(kind);
    String mixed = "SELECT sum(" + get("mixed", "int") + ") FROM " + table(kind);
    assertThat(outcome(big.formatted("sum"))).containsExactly(Sql.error("ARITHMETIC_OVERFLOW"));
    assertThat(outcome(mixed)).containsExactly(Sql.error("INVALID_VARIANT_CAST"));
    assertNativeAndStock(big.formatted("try_sum"));
    with(
        Map.of("spark.sql.ansi.enabled", "false"),
        () -> assertNativeAndStock(big.formatted("sum")));
    // The row that fails is one that Spark's own filter drops.
    assertNativeAndStock(
        mixed + " WHERE length(" + KIND + " || 'x') > 5 OR ascii(" + KIND + ") > 90");
  }

  @ParameterizedTest
  @ValueSource(strings = {"America/St_Johns", "Asia/Kathmandu", "+05:30", "America/New_York"})
  void aTimeBucketFollowsTheZone(String zone) {
    String time = "timestamp_millis(" + get("ms", "bigint") + ")";
    with(
        Map.of("spark.sql.session.timeZone", zone),
        () ->
            assertNativeAndStock(
                "SELECT to_date(%s), hour(%1$s), count(*) FROM %s GROUP BY 1, 2",
                time, table(Kind.PARQUET)));
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#formats")
  void theFooterAnswersUnlessRowsAreDeleted(Kind kind) {
    String table = kind.table("footers");
    sql(
        "CREATE TABLE %s (id BIGINT, v VARIANT) %s",
        table,
        kind.storage(true, "write.delete.mode=merge-on-read", "deletion-vectors.enabled=true"));
    sql(
        "INSERT INTO "
            + table
            + " SELECT id, parse_json(concat('{\"n\":', IF(id % 9 = 0, 'null', string(id)), '}')) FROM range(0, 500, 1, 1)");
    String query = "SELECT min(%s), max(%1$s), count(%1$s), count(*) FROM %s".formatted(N, table);
    assertThat(Plans.metric(assertNativeAndStock(query), "varve_pages_read")).isZero();
    sql("DELETE FROM %s WHERE id = 499", table);
    assertThat(Plans.metric(assertNativeAndStock(query), "varve_pages_read")).isPositive();
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#all")
  void aBroadcastJoinsKeysFilterTheScan(Kind kind) {
    for (String key : List.of(N, get("n", "int"), get("n", "string"))) {
      String wanted =
          key.contains("string") ? "string(id)" : key.contains("big") ? "id" : "int(id)";
      Dataset<Row> join =
          assertNativeAndStock(
              "SELECT /*+ BROADCAST(w) */ t.id FROM %s t JOIN (SELECT %s AS k FROM range(-2, 2)) w ON k = %s",
              table(kind), wanted, key);
      assertThat(Plans.metric(join, "varve_rows_returned")).isBetween(1L, 24L);
    }
    assertThat(
            outcome(
                "SELECT /*+ BROADCAST(w) */ t.id FROM %s t JOIN range(5, 7) w ON w.id = %s"
                    .formatted(table(kind), get("mixed", "bigint"))))
        .containsExactly(Sql.error("INVALID_VARIANT_CAST"));
  }
}
