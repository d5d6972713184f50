package io.varve.tests.bench.spark;

import io.varve.tests.spark.Kind;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * The limit: the same queries in stock Spark, on a table that has each path as an ordinary column.
 */
final class PlainColumns {
  /** Groups: the function, the table's alias, the path and the type. */
  private static final Pattern EXTRACTION =
      Pattern.compile(
          "(try_variant_get|variant_get|to_json)\\((\\w+\\.)?payload(?:, '([^']*)', '(\\w+)')?\\)");

  private PlainColumns() {}

  /** Copies the paths that some queries read into a new table, and returns the queries on that. */
  static List<String> create(Harness bench, Kind kind, String source, List<String> queries)
      throws IOException {
    Map<String, String> columns = new LinkedHashMap<>();
    List<String> rewritten =
        queries.stream()
            .map(query -> query.replace("FROM events", "FROM " + kind.table("plain")))
            .map(query -> onColumns(query, columns))
            .toList();
    StringBuilder select = new StringBuilder("SELECT id");
    columns.forEach((extraction, name) -> select.append(", " + extraction + " AS " + name));
    bench.drop(kind, "plain");
    bench.spark.sql(
        "CREATE TABLE "
            + kind.table("plain")
            + " "
            + kind.storage(false)
            + " AS "
            + select
            + " FROM "
            + source);
    return rewritten;
  }

  /** Adds each of a query's extractions to {@code columns}, with its column's name. */
  private static String onColumns(String query, Map<String, String> columns) {
    return EXTRACTION
        .matcher(query)
        .replaceAll(
            found -> {
              String alias = Objects.toString(found.group(2), "");
              String extraction = found.group().replace("(" + alias, "(");
              return alias + columns.computeIfAbsent(extraction, unused -> "c" + columns.size());
            });
  }
}
