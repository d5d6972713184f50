package io.varve.tests.bench.spark;

import io.varve.tests.spark.Kind;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;

/** JSON files into tables, against stock's load of an unshredded one. */
final class LoadBenchmark {
  private static final long WARM_UP_BYTES = 60_000_000;
  private static final int REAL_SHARE = 5;

  /** The real sets have no day, so they are spread over a week by a path. */
  private static final Map<String, String> DAYS =
      Map.of(
          "events", "CAST(timestamp_millis(variant_get(payload, '$.ts_ms', 'bigint')) AS DATE)",
          "traces", "variant_get(payload, '$.ts', 'date')",
          "llm_calls", week("$.request.model"),
          "spark_events", week("$.Event"),
          "mdn_compat", week("$.api.Request.__compat.mdn_url"),
          "geo_features", week("$.properties.scalerank"));

  private final Harness bench;

  private LoadBenchmark(Harness bench) {
    this.bench = bench;
  }

  private static String week(String path) {
    return "date_from_unix_date(pmod(hash(variant_get(payload, '" + path + "', 'string')), 7))";
  }

  /** Takes the megabytes of each workload, of which a real set gets a fifth, and the sets. */
  public static void main(String[] arguments) throws Exception {
    long bytes = Long.parseLong(arguments[0]) * 1_000_000;
    try (Harness bench = new Harness()) {
      LoadBenchmark loads = new LoadBenchmark(bench);
      loads.measure("events", WARM_UP_BYTES);
      System.out.printf(
          "%nJSON files into a table, against stock's unshredded load. Its seconds are in brackets%n");
      System.out.printf(
          "  %-14s%s%n",
          "",
          Stream.of(
                  "Iceberg",
                  "unshredded",
                  "by day",
                  "Paimon",
                  "unshredded",
                  "by day",
                  "primary key")
              .map("%-15s"::formatted)
              .collect(Collectors.joining()));
      for (String set : JsonSet.available(arguments[1])) {
        System.out.printf(
            "  %-14s%s%n",
            set, loads.measure(set, JsonSet.isReal(set) ? bytes / REAL_SHARE : bytes));
      }
      System.out.println("  Targets: 4x, by day 3x, primary key 2x");
    }
  }

  private String measure(String set, long bytes) throws Exception {
    Path file = JsonSet.file(set, bytes, false, bench.folder);
    bench
        .spark
        .read()
        .option("singleVariantColumn", "payload")
        .json(file.toString())
        .createOrReplaceTempView("files");
    StringBuilder line = new StringBuilder();
    for (Kind kind : List.of(Kind.ICEBERG, Kind.PAIMON_APPEND, Kind.PAIMON_KEYED)) {
      line.append(
          compare(
              file, kind, null, kind == Kind.PAIMON_KEYED ? List.of(true) : List.of(true, false)));
      if (kind != Kind.PAIMON_KEYED) {
        line.append(compare(file, kind, DAYS.get(set), List.of(true)));
      }
    }
    return line.toString();
  }

  private String compare(Path file, Kind kind, String day, List<Boolean> layouts) throws Exception {
    double stock = bench.asStock(() -> insert(file, kind, day, false));
    List<Row> expected = digest(kind);
    StringBuilder cells = new StringBuilder();
    for (boolean shredded : layouts) {
      double ours = insert(file, kind, day, shredded);
      if (!digest(kind).equals(expected)) {
        throw new IllegalStateException("The rows differ from stock's in " + kind);
      }
      cells.append("%-15s".formatted("%.1fx (%.1f)".formatted(stock / ours, stock)));
    }
    return cells.toString();
  }

  private double insert(Path file, Kind kind, String day, boolean shredded) throws Exception {
    String table =
        bench.create(
            kind,
            "loaded",
            shredded,
            day == null ? "" : ", day DATE",
            day == null ? "" : " PARTITIONED BY (day)");
    FileCache.fill(List.of(file));
    String rows =
        "SELECT monotonically_increasing_id(), payload"
            + (day == null ? "" : ", " + day)
            + " FROM files";
    return bench.once(() -> bench.spark.sql("INSERT INTO " + table + " " + rows)).clock();
  }

  /** The number of rows, and a hundredth of their values. */
  private List<Row> digest(Kind kind) {
    String table = kind.table("loaded");
    return bench
        .spark
        .sql(
            "SELECT (SELECT count(*) FROM %1$s), sum(crc32(to_json(payload))) FROM %1$s WHERE id %% 100 = 0"
                .formatted(table))
        .collectAsList();
  }
}
