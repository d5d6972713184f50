package io.varve.tests.spark;

import static io.varve.tests.spark.Sql.assertNativeAndStock;
import static io.varve.tests.spark.Sql.rows;
import static io.varve.tests.spark.Sql.sql;
import static io.varve.tests.spark.Sql.with;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Whole values are built only for the rows that a query keeps. */
class SurvivorsTest {
  private static final int ROWS = 20_000;
  private static final String N = "variant_get(v, '$.n', 'int')";
  private static final String TIME = "variant_get(v, '$.ts', 'timestamp')";

  /** {@code n} rises with the id, and so does {@code ts}, by ten minutes a row. */
  private static String filled(Kind kind, String name) {
    String table = kind.table(name);
    sql(
        "CREATE TABLE %s (id BIGINT, v VARIANT) %s",
        table,
        kind.storage(
            true,
            "write.parquet.page-row-limit=500",
            "parquet.page.row.count.limit=500",
            "write-only=true"));
    with(
        Map.of("parquet.page.row.count.limit", "500"),
        () ->
            Sql.insert(
                table,
                "n bigint, mixed bigint, ts string",
                """
        SELECT id, parse_json(to_json(named_struct('n', id, 'mixed', id * 7919 %% 10007,
          'ts', date_format(TIMESTAMP '2024-01-01' + id * INTERVAL 10 MINUTES, "yyyy-MM-dd'T'HH:mm:ss'Z'"))))
        FROM range(0, %d, 1, 1)"""
                    .formatted(ROWS)));
    return table;
  }

  private static long built(String format, Object... arguments) {
    return Plans.metric(assertNativeAndStock(format, arguments), "varve_rows_rebuilt");
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#all")
  void filtersAndLimitsComeFirst(Kind kind) {
    String table = filled(kind, "survivors");
    assertThat(built("SELECT v FROM %s WHERE %s %% 1000 = 7", table, N)).isEqualTo(ROWS / 1000);
    assertThat(
            built(
                "SELECT v FROM %s WHERE id %% 2 = 0 ORDER BY variant_get(v, '$.mixed', 'int') DESC, id LIMIT 5",
                table))
        .isBetween(5L, 20L);
    assertThat(built("SELECT v FROM %s ORDER BY %s DESC LIMIT 5 OFFSET 2", table, N))
        .isBetween(7L, 28L);

    for (String query :
        List.of("SELECT v FROM %s LIMIT 3", "SELECT v FROM %s WHERE id %% 10 > 1 LIMIT 3")) {
      Dataset<Row> first = sql(query, table);
      assertThat(rows(first)).hasSize(3);
      assertThat(Plans.metric(first, "varve_rows_rebuilt")).isBetween(3L, 6L);
    }

    Dataset<Row> hour =
        assertNativeAndStock(
            "SELECT id FROM %s WHERE %s >= '2024-03-10 01:00' AND %2$s < '2024-03-10 02:00'",
            table, TIME);
    assertThat(Plans.metric(hour, "varve_rows_from_leaf")).isLessThan(ROWS);
  }

  @Test
  void aTopNSkipsWhatCannotBeatIt() {
    String table = filled(Kind.PARQUET, "bounded");
    Sql.insert(
        table,
        "n bigint",
        "SELECT id, parse_json('{\"n\":' || id || '}') FROM range(-400000, 0, 1, 1)");
    Dataset<Row> least = assertNativeAndStock("SELECT v FROM %s ORDER BY %s LIMIT 5", table, N);
    assertThat(Plans.metric(least, "varve_rows_from_leaf")).isLessThan(300_000);
  }

  @Test
  void anErrorIsRaisedOnlyWhereStockRaisesIt() {
    String table = filled(Kind.PARQUET, "raising");
    assertThat(Sql.outcome("SELECT v FROM %s WHERE 10 / (%s - 9000) > 5".formatted(table, N)))
        .containsExactly(Sql.error("DIVIDE_BY_ZERO"));
    assertNativeAndStock(
        "SELECT v FROM %s WHERE (SELECT max(id) FROM range(9000)) <> id - 1 AND 10 / (%s - 9000) > 5",
        table, N);
  }
}
