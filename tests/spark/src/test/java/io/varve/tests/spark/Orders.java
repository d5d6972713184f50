package io.varve.tests.spark;

import static io.varve.tests.spark.Sql.sql;
import static io.varve.tests.spark.Sql.stock;

import java.util.HashSet;
import java.util.Set;

/** A small shredded table {@code (id, v, day)} of each kind, which stock writes once. */
final class Orders {
  /** 200 rows. In each tenth, {@code n} is a word; the last row's {@code v} is null. */
  static final String ROWS =
      """
      SELECT id, CASE WHEN id < 199 THEN parse_json(concat(
          '{"k":"k', id % 5, '","n":', IF(id % 10 = 9, '"none"', CAST(id AS STRING)), ',"at":', id,
          ',"day":', id % 4, ',"user":{"id":', id % 7, ',"tags":["a","t', id % 3, '"]}}')) END AS v,
        CAST(id % 4 AS INT) AS day
      FROM range(0, 200, 1, 1)
      """;

  private static final Set<Kind> MADE = new HashSet<>();

  private Orders() {}

  static String of(Kind kind) {
    String table = kind.table("orders");
    if (MADE.add(kind)) {
      String storage =
          kind == Kind.PAIMON_KEYED ? kind.storage(true, "primary-key=id,day") : kind.storage(true);
      sql(
          "CREATE TABLE %s (id BIGINT, v VARIANT, day INT) %s PARTITIONED BY (day)",
          table, storage);
      stock(
          () -> Sql.insert(table, "k string, n bigint, at bigint, user struct<id: bigint>", ROWS));
    }
    return table;
  }
}
