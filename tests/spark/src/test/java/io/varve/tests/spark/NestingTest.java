package io.varve.tests.spark;

import static io.varve.tests.spark.Sql.assertNativeAndStock;
import static io.varve.tests.spark.Sql.plan;
import static io.varve.tests.spark.Sql.rows;
import static io.varve.tests.spark.Sql.sql;
import static io.varve.tests.spark.Sql.stockRows;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What is nested too deeply for native code is left to the host, and still answered. */
class NestingTest {
  private static final String EVERY_KIND = "io.varve.tests.spark.Kind#all";
  private static final String SCANS = "io.varve.tests.spark.PlanningTest#scans";

  /** True for 3, inside ANDs and ORs that alternate, so that none can be flattened. */
  private static String deepCondition(String operand) {
    String condition = operand + " = 3";
    for (int level = 0; level < 70; level++) {
      String outer = level % 2 == 0 ? " = %d OR " : " <> %d AND ";
      condition = "(" + operand + outer.formatted(1000 + level) + condition + ")";
    }
    return condition;
  }

  /** A table whose column {@code s} has this many levels, with its leaf. */
  private static String tableOfDepth(Kind kind, int levels) {
    String table = kind.table("depth_" + levels);
    int structs = levels - 1;
    sql(
        "CREATE TABLE %s (id BIGINT, v VARIANT, s %s) %s",
        table, "struct<a:".repeat(structs) + "int" + " >".repeat(structs), kind.storage(true));
    sql(
        "INSERT INTO %s SELECT 1, parse_json('[2]'), %s",
        table, "named_struct('a',".repeat(structs) + "3" + ")".repeat(structs));
    return table;
  }

  @ParameterizedTest
  @MethodSource(SCANS)
  void aDeepFilterStaysInSparkAboveTheNativeScan(Kind kind) {
    assertNativeAndStock(
        "SELECT id FROM %s WHERE %s",
        Orders.of(kind), deepCondition("try_variant_get(v, '$.at', 'int')"));
    assertNativeAndStock("SELECT v FROM %s WHERE %s", Orders.of(kind), deepCondition("id"));
  }

  @ParameterizedTest
  @MethodSource(SCANS)
  void aPathMayBeLongerThanAnyValueIsDeep(Kind kind) {
    assertNativeAndStock(
        "SELECT id, variant_get(v, '$%s', 'int') FROM %s", ".user".repeat(1100), Orders.of(kind));
  }

  @ParameterizedTest
  @MethodSource(EVERY_KIND)
  @AllowsFallback
  void aColumnPastTheLimitIsWrittenAndReadByStock(Kind kind) {
    assertNativeAndStock("SELECT * FROM " + tableOfDepth(kind, 60));

    String query = "SELECT * FROM " + tableOfDepth(kind, 61);
    assertThat(rows(query))
        .containsExactly("[1, [2], " + "[".repeat(60) + "3" + "]".repeat(61))
        .isEqualTo(stockRows(query));
    assertThat(plan(sql(query))).contains("column s is nested over 60 levels deep");
  }
}
