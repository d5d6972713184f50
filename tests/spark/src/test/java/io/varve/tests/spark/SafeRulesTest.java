package io.varve.tests.spark;

import static io.varve.tests.spark.Sql.SPARK;
import static io.varve.tests.spark.Sql.assertNativeAndStock;
import static io.varve.tests.spark.Sql.plan;
import static io.varve.tests.spark.Sql.rows;
import static io.varve.tests.spark.Sql.sql;
import static io.varve.tests.spark.Sql.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.varve.spark.internal.host.Scala;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.BrittleIdentity;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The rules leave alone what they don't know, and a query outlives a rule that fails. */
class SafeRulesTest {
  private static final String N = "variant_get(v, '$.n', 'int')";
  private static final String EMAIL = "variant_get(v, '$.email', 'string')";
  private static final Map<Kind, String> TABLES = new EnumMap<>(Kind.class);

  /** Ids 0 to 7 in one file. The Variant is null in row 0. */
  private static String table(Kind kind) {
    return TABLES.computeIfAbsent(
        kind,
        unused -> {
          String table = kind.table("safe_rules");
          sql(
              "CREATE TABLE %s (id BIGINT, v VARIANT) %s",
              table,
              kind == Kind.PAIMON_KEYED ? kind.storage(true, "bucket=1") : kind.storage(true));
          sql(
              """
              INSERT INTO %s SELECT id, IF(id = 0, NULL,
                parse_json(concat('{"n":', 9 - id, ',"email":"u', id, '@example.com"}')))
              FROM range(0, 8, 1, 1)
              """,
              table);
          return table;
        });
  }

  private static void assertUntouched(Dataset<Row> query, String... expected) {
    assertThat(rows(query)).containsExactly(expected);
    assertThat(plan(query)).doesNotContain("Varve");
    assertThat(Scala.list(query.queryExecution().tracker().rules().toSeq()))
        .filteredOn(rule -> rule._1().startsWith("io.varve."))
        .isNotEmpty()
        .allMatch(rule -> rule._2().numEffectiveInvocations() == 0);
  }

  @Test
  void aQueryWithNoVariantKeepsSparksPlan() {
    String some = "(SELECT id FROM range(2))";
    assertUntouched(
        sql("SELECT id FROM range(5) WHERE id = 4 OR id IN " + some), "[0]", "[1]", "[4]");
    assertUntouched(sql("SELECT id IN " + some + " FROM range(1, 3)"), "[false]", "[true]");
    assertUntouched(
        sql(
            "SELECT sum(CASE WHEN EXISTS (SELECT 1 FROM range(2) b WHERE a.id = b.id) THEN 1 END)"
                + " FROM range(5) a"),
        "[2]");
    assertUntouched(
        sql("SELECT count(*) FROM range(3) GROUP BY session_window(timestamp(id), '5 minutes')"),
        "[3]");
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#all")
  void theSwitchKeepsSparksPlan(Kind kind) {
    String query =
        "SELECT sum(%s), count(parse_json(string(id))) FROM %s WHERE id = 4 OR id IN (SELECT id FROM range(2))"
            .formatted(N, table(kind));
    with(
        Map.of("spark.varve.enabled", "false"),
        () -> {
          assertUntouched(sql(query), "[13, 3]");
          return null;
        });
    assertThat(rows(assertNativeAndStock(query))).containsExactly("[13, 3]");
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#formats")
  void aDeleteWithASubqueryAndNoVariant(Kind kind) {
    String table = kind.table("safe_delete");
    sql("CREATE TABLE %s (id BIGINT, n BIGINT) %s", table, kind.storage(false));
    sql("INSERT INTO %s SELECT id, id FROM range(4)", table);
    sql("DELETE FROM %s WHERE id IN (SELECT id FROM range(2))", table);
    assertUntouched(sql("SELECT id FROM " + table), "[2]", "[3]");
  }

  @Test
  void aFieldKeepsItsMetadata() {
    String table = Kind.PARQUET.table("safe_metadata");
    sql("CREATE TABLE %s (s STRUCT<n: INT COMMENT 'kept', v: VARIANT>) USING parquet", table);
    sql("INSERT INTO %s SELECT struct(1, parse_json('2'))", table);
    Dataset<Row> query = assertNativeAndStock("SELECT s.n, int(s.v) FROM " + table);
    assertThat(query.queryExecution().optimizedPlan().schema().apply("n").getComment().get())
        .isEqualTo("kept");
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#all")
  void aPlanCountsTheKeysOfAJoinAndShowsNone(Kind kind) {
    Dataset<Row> join =
        with(
            Map.of("spark.sql.adaptive.enabled", "true"),
            () ->
                assertNativeAndStock(
                    "SELECT /*+ BROADCAST(w) */ t.id FROM %s t JOIN"
                        + " (SELECT %s AS k FROM %1$s WHERE id < 3) w ON k = %2$s",
                    table(kind), EMAIL));
    assertThat(plan(join)).contains("join=[v:$.email::string IN (2 keys)]");
    assertThat(plan(join) + join.queryExecution().stringWithStats()).doesNotContain("example.com");
  }

  @Test
  void fieldIdsMatterOnlyWhereAColumnHasOne() {
    String folder = Sql.WAREHOUSE.resolve("safe_ids").toString();
    Metadata id = Metadata.fromJson("{\"parquet.field.id\":1}");
    sql("SELECT parse_json('7') AS v")
        .select(functions.col("v").as("v", id))
        .write()
        .parquet(folder);
    with(
        Map.of("spark.sql.parquet.fieldId.read.enabled", "true"),
        () -> {
          assertNativeAndStock("SELECT %s FROM %s", N, table(Kind.PARQUET));
          StructType renamed = new StructType().add("w", DataTypes.VariantType, true, id);
          Dataset<Row> byId = SPARK.read().schema(renamed).parquet(folder).selectExpr("int(w)");
          Sql.leniently(() -> assertThat(rows(byId)).containsExactly("[7]"));
          assertThat(plan(byId)).contains("matched by field id");
          return null;
        });
  }

  @Test
  void setCanCorrectABadValueOfTheSwitch() {
    String query = "SELECT %s FROM %s WHERE id = 1".formatted(N, table(Kind.PARQUET));
    with(
        Map.of("spark.varve.enabled", "off"),
        () -> {
          assertThatThrownBy(() -> rows(query)).hasMessageContaining("true or false, not 'off'");
          assertThat(rows("SELECT id FROM range(1)")).containsExactly("[0]");
          SPARK.sql("SET spark.varve.enabled = true");
          return assertThat(rows(query)).containsExactly("[8]");
        });
  }

  @Test
  void parsingAheadComputesNoColumnThatSparkLeavesOut() {
    String joined =
        "SELECT /*+ BROADCAST(d) */ v FROM (SELECT id, parse_json(string(6 DIV (id - 2))) AS v"
            + " FROM range(4)) JOIN (SELECT id * 3 AS k FROM range(2)) d ON id = k";
    assertThat(rows(joined)).isEqualTo(Sql.stockRows(joined)).containsExactly("[-3]", "[6]");
    String guarded =
        "SELECT IF(id = 1, 0, n), parse_json(string(id))"
            + " FROM (SELECT id, 6 DIV (id - 1) AS n, rand(1) AS r FROM range(2)) WHERE r < 2";
    assertThat(rows(guarded))
        .isEqualTo(Sql.stockRows(guarded))
        .containsExactly("[-6, 0]", "[0, 1]");
  }

  private static String calling(String name, Function<Expression, Expression> function, Kind kind) {
    SPARK
        .sessionState()
        .functionRegistry()
        .createOrReplaceTempFunction(name, it -> function.apply(it.head()), "scala_udf");
    return "SELECT %s(%s) FROM %s WHERE id = 1".formatted(name, EMAIL, table(kind));
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#all")
  void anExtensionsExpressionKeepsItsArgument(Kind kind) {
    Dataset<Row> query = sql(calling("foreign_identity", ForeignIdentity::new, kind));
    assertThat(rows(query)).containsExactly("[u1@example.com]");
    assertThat(plan(query)).contains("Varve(paths=[]", "whole=[v]");
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#all")
  void aRuleThatFailsLeavesSparksPlanAndOneLine(Kind kind) {
    String query = calling("brittle", BrittleIdentity::new, kind);
    assertThat(Sql.notices(() -> assertThat(rows(query)).containsExactly("[u1@example.com]")))
        .singleElement()
        .asString()
        .contains("PushPathsIntoScans failed with java.lang.IllegalArgumentException at ")
        .doesNotContain("secret");
    Sql.strictly(
        () ->
            assertThatThrownBy(() -> rows(query))
                .hasMessageContaining("varve.strict")
                .hasRootCauseMessage("a secret value"));
  }
}
