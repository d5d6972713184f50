package io.varve.tests.spark;

import static io.varve.tests.spark.Sql.assertNativeAndStock;
import static io.varve.tests.spark.Sql.plan;
import static io.varve.tests.spark.Sql.rows;
import static io.varve.tests.spark.Sql.sql;
import static io.varve.tests.spark.Sql.stock;
import static io.varve.tests.spark.Sql.stockRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Where paths are found, what crosses a shuffle, and which errors are raised. */
class PlanningTest {
  private static final String K = "variant_get(v, '$.k', 'string')";
  private static final String N = "variant_get(v, '$.n', 'int')";
  private static final String AT = "variant_get(v, '$.at', 'int')";
  private static final Map<String, String> SHUFFLED =
      Map.of("spark.sql.autoBroadcastJoinThreshold", "-1");

  /** Iceberg and Paimon share their plan nodes. */
  static Stream<Kind> scans() {
    return Stream.of(Kind.ICEBERG, Kind.PARQUET);
  }

  static Stream<Arguments> pathQueries() {
    return scans()
        .flatMap(
            kind ->
                Stream.of(
                        "SELECT <k>, sum(<at>), count(DISTINCT <k>), count(DISTINCT <at> % 3) FROM <t> GROUP BY 1",
                        "SELECT day, sum(<at>) FROM <t> GROUP BY ROLLUP (day)",
                        "SELECT id FROM <t> ORDER BY <k>, <at> DESC LIMIT 7",
                        "SELECT id, sum(<at>) OVER (PARTITION BY <k> ORDER BY id) FROM <t>",
                        "SELECT <k> FROM (SELECT *, rank() OVER (PARTITION BY day ORDER BY id) r FROM <t>) WHERE r < 3",
                        "SELECT a.id, variant_get(b.v, '$.k', 'string'), b.v IS NULL FROM <t> a LEFT JOIN <t> b"
                            + " ON variant_get(a.v, '$.at', 'int') = variant_get(b.v, '$.user.id', 'int')",
                        "SELECT id FROM <t> WHERE <at> IN (SELECT variant_get(v, '$.user.id', 'int') FROM <t>)",
                        "SELECT id FROM <t> o WHERE id > (SELECT avg(<at>) FROM <t> WHERE day = o.day)",
                        "SELECT id, (SELECT max(<at>) FROM <t>), (SELECT min(<k>) FROM <t>) FROM <t>",
                        "SELECT <k>, count(*) FROM (SELECT v FROM <t> UNION ALL SELECT v FROM <t> WHERE id < 9) GROUP BY 1",
                        "SELECT variant_get(u, '$.tags[1]', 'string'), CAST(variant_get(u, '$.id') AS INT) FROM"
                            + " (SELECT /*+ REPARTITION(3) */ variant_get(v, '$.user') u FROM <t>)",
                        "SELECT <k>, x FROM <t> LATERAL VIEW explode(array(<at>, 0)) AS x",
                        "SELECT try_cast(v AS INT), v IS NOT NULL, CAST(v AS STRING) FROM <t>",
                        "SELECT count(*) FROM <t> WHERE v IS NULL")
                    .map(query -> Arguments.of(kind, query)));
  }

  @ParameterizedTest
  @MethodSource("pathQueries")
  void onlyTypedColumnsLeaveTheScan(Kind kind, String query) {
    Dataset<Row> result = Sql.with(SHUFFLED, () -> assertNativeAndStock(fill(query, kind)));
    assertThat(Plans.wholeValues(result)).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("scans")
  void noVariantLeavesTheScanForAStrictCastBesideComet(Kind kind) {
    Sql.with(
        Map.of("spark.comet.sparkToColumnar.enabled", "true"),
        () -> {
          Dataset<Row> result =
              assertNativeAndStock(
                  fill(
                      "SELECT <k>, sum(<at>), max(try_variant_get(v, '$.k', 'date')), min(try_variant_get(v, '$.at', 'timestamp')) FROM <t> GROUP BY 1",
                      kind));
          assertThat(result.queryExecution().optimizedPlan().toString()).contains("varve_cast(");
          assertThatThrownBy(
                  () -> rows(fill("SELECT sum(variant_get(v, '$.k', 'int')) FROM <t>", kind)))
              .hasMessageContaining("[INVALID_VARIANT_CAST]");
          return result;
        });
  }

  @ParameterizedTest
  @MethodSource("scans")
  void readsThroughAView(Kind kind) {
    sql("CREATE OR REPLACE TEMPORARY VIEW renamed AS SELECT id, v AS doc FROM " + Orders.of(kind));
    assertThat(
            Plans.wholeValues(
                assertNativeAndStock("SELECT variant_get(doc, '$.at', 'int') FROM renamed")))
        .isEmpty();
  }

  @ParameterizedTest
  @MethodSource("scans")
  void readsOnlyTheSubtreeForAnyOtherUseOfAPath(Kind kind) {
    for (String query :
        List.of(
            "SELECT variant_get(v, '$.user', 'string collate utf8_lcase') FROM <t>",
            "SELECT is_variant_null(variant_get(v, '$.user')) FROM <t>")) {
      assertThat(Plans.wholeValues(assertNativeAndStock(fill(query, kind))))
          .containsExactly("user");
    }
  }

  @ParameterizedTest
  @MethodSource("scans")
  void rebuildsOnlySurvivingRowsForADynamicPath(Kind kind) {
    Dataset<Row> query =
        assertNativeAndStock(
            fill(
                "SELECT variant_get(v, IF(id > 3, '$.k', '$.at'), 'string') FROM <t> WHERE <k> = 'k1'",
                kind));
    assertThat(Plans.wholeValues(query)).containsExactly("v");
    assertThat(Plans.metric(query, "varve_rows_rebuilt")).isEqualTo(40);
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#all")
  void aPathFilterOnTheDimensionStillPrunesPartitions(Kind kind) {
    String join =
        "SELECT variant_get(f.v, '$.k', 'string'), variant_get(d.v, '$.k', 'string') FROM %1$s f JOIN %1$s d"
            + " ON f.day = variant_get(d.v, '$.day', 'int') WHERE variant_get(d.v, '$.at', 'int') = 2";
    Dataset<Row> query =
        assertNativeAndStock(join.replace("SELECT", "SELECT /*+ BROADCAST(d) */"), Orders.of(kind));
    assertThat(plan(query)).contains("dynamicpruningexpression(day");
    assertThat(Plans.metric(query, "varve_rows_returned")).isEqualTo(50 + 1);
    assertThat(Plans.wholeValues(query)).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#all")
  void reusesAnExchangeOnlyForTheSameScan(Kind kind) {
    String union = "SELECT <k>, count(*) FROM <t> WHERE <k> > 'k1' GROUP BY 1 UNION ALL ";
    Dataset<Row> same = assertNativeAndStock(fill(union + union.replace(" UNION ALL ", ""), kind));
    assertThat(Plans.nodes(same, ReusedExchangeExec.class)).hasSize(1);
    assertNativeAndStock(fill(union + union.replace(" UNION ALL ", "").replace("k1", "k2"), kind));
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#all")
  void explainShowsPathsAndFilters(Kind kind) {
    assertThat(plan(sql(fill("SELECT <at> FROM <t> WHERE <k> IN ('k1', 'k2')", kind))))
        .contains(
            "Varve(paths=[v:$.at::int, v:$.at::int failures], filter=[v:$.k::string IN ('k1', 'k2')])");
  }

  @Test
  @AllowsFallback
  void explainSaysWhyAScanIsStock() {
    String deleted = fill("SELECT <k>, _deleted FROM <t>", Kind.ICEBERG);
    assertThat(plan(sql(deleted)))
        .contains("Varve left this scan to stock (only stock supplies the column _deleted)");
    assertThat(rows(deleted)).isEqualTo(stockRows(deleted));

    sql(
        "CREATE TABLE collated USING parquet AS SELECT 'A' COLLATE UTF8_LCASE AS s, parse_json('1') AS v");
    Dataset<Row> collated = sql("SELECT CAST(v AS INT) FROM collated WHERE s = 'a'");
    assertThat(plan(collated)).contains("Varve left this scan to stock (column s has the type");
    assertThat(rows(collated)).containsExactly("[1]");
  }

  @Test
  void theSwitchWorksAtAnyTimeAndOtherExtensionsStay() {
    String query = fill("SELECT <k> FROM <t>", Kind.ICEBERG);
    assertThat(stock(() -> plan(sql(query)))).doesNotContain("Varve");
    assertThat(plan(sql(query))).contains("Varve(");
    assertThat(Sql.SPARK.conf().get("spark.sql.extensions"))
        .contains("IcebergSparkSessionExtensions");
    assertThatThrownBy(() -> Sql.with(Map.of("spark.varve.enabled", "no"), () -> rows(query)))
        .hasMessageContaining("spark.varve.enabled must be true or false, not 'no'");
  }

  @Test
  @Tag("spark-4.1")
  void pushesTheColonSyntax() {
    Dataset<Row> query =
        assertNativeAndStock(
            "SELECT v:user.id::int FROM %s WHERE v:k::string = 'k1'", Orders.of(Kind.PARQUET));
    assertThat(plan(query)).contains("v:$.user.id::int", "filter=[v:$.k::string = 'k1']");
    assertThat(Plans.wholeValues(query)).isEmpty();
  }

  private static String fill(String query, Kind kind) {
    return query
        .replace("<k>", K)
        .replace("<n>", N)
        .replace("<at>", AT)
        .replace("<t>", Orders.of(kind));
  }
}
