package io.varve.tests.bench.spark;

import io.varve.tests.bench.spark.Harness.Answer;
import io.varve.tests.spark.Kind;
import io.varve.tests.support.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The workload's ten queries, against each peer. */
final class PeersBenchmark {
  private static final int SMALL_SHARE = 5;
  private static final int WARM_UP_ROWS = 50_000;
  private static final List<Kind> FORMATS = List.of(Kind.ICEBERG, Kind.PAIMON_APPEND);
  private static final Workload.Question EXPLODE =
      new Workload.Question(
          "arrays",
          "explode",
          "SELECT variant_get(i.value, '$.sku', 'string') AS sku, sum(variant_get(i.value, '$.qty', 'bigint')) AS qty"
              + " FROM events, LATERAL variant_explode(variant_get(payload, '$.items')) i GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10");

  private final Harness bench;

  private PeersBenchmark(Harness bench) {
    this.bench = bench;
  }

  /**
   * Takes the number of events, the Python that has chdb and the home of the newest Spark. That
   * Spark is started with a folder of Parquet files alone.
   */
  public static void main(String[] arguments) throws Exception {
    try (Harness bench = new Harness()) {
      PeersBenchmark peers = new PeersBenchmark(bench);
      if (arguments.length == 1) {
        peers.onPlainParquet(arguments[0]);
        return;
      }
      int rows = Integer.parseInt(arguments[0]);
      peers.warmUp();
      peers.atSmallSize(rows / SMALL_SHARE);
      peers.atFullSize(rows, arguments[1], arguments[2]);
    }
  }

  /** Stock's slow queries run once, and must not pay for compiling its code. */
  private void warmUp() throws Exception {
    JsonSet.asTexts(bench.spark, Workload.events(WARM_UP_ROWS));
    for (Kind kind : FORMATS) {
      for (boolean shredded : List.of(false, true)) {
        for (String query : Workload.queries(bench.load(kind, "warm", shredded))) {
          bench.asStock(() -> bench.spark.sql(query).collectAsList());
          bench.spark.sql(query).collectAsList();
        }
      }
    }
  }

  private void atSmallSize(int rows) throws Exception {
    System.out.printf("%nTen queries on %,d shredded events, in seconds%n", rows);
    JsonSet.asTexts(bench.spark, Workload.events(rows));
    for (Kind kind : FORMATS) {
      String table = bench.load(kind, "small", true);
      List<String> plain =
          PlainColumns.create(bench, kind, table, Workload.queriesIn("queries.sql"));
      List<Answer> ordinary = bench.asStock(() -> ask(plain, null));
      List<Answer> ours = ask(kind, "small", ordinary);
      System.out.printf(
          "  %-48s%.2f of the time (target: at most 0.8)%n",
          kind + ", against stock on plain columns", total(ours) / total(ordinary));
      if (kind == Kind.ICEBERG) {
        report(
            kind + ", against stock on the same files",
            ours,
            bench.asStock(() -> ask(kind, "small", ours)),
            "");
      }
    }
  }

  private void atFullSize(int rows, String python, String newestSpark) throws Exception {
    System.out.printf(
        "%nTen queries on %,d events, in seconds, against stock on its unshredded table%n", rows);
    JsonSet.asTexts(bench.spark, Workload.events(rows));
    bench.asStock(() -> bench.load(Kind.ICEBERG, "whole", false));
    List<Answer> stock = bench.asStock(() -> ask(Kind.ICEBERG, "whole", null));
    report("Unshredded", ask(Kind.ICEBERG, "whole", stock), stock, "4x");
    bench.with(
        "spark.varve.cache.size",
        "2g",
        () -> {
          for (String query : Workload.queries(Kind.ICEBERG.table("whole"))) {
            bench.spark.sql(query).collectAsList();
          }
          report(
              "Unshredded, repeated with the cache",
              ask(Kind.ICEBERG, "whole", stock),
              stock,
              "20x");
          return null;
        });
    for (Kind kind : List.of(Kind.PAIMON_APPEND, Kind.ICEBERG)) {
      bench.load(kind, "shredded", true);
      report(kind + ", shredded", ask(kind, "shredded", stock), stock, "40x");
    }
    List<String> queries = new ArrayList<>(Workload.queries(Kind.ICEBERG.table("shredded")));
    List<Answer> expected = new ArrayList<>(stock);
    queries.add(explode("shredded"));
    expected.add(bench.asStock(() -> bench.ask(explode("whole"))));
    try (ClickHouse peer = new ClickHouse(python, Workload.events(rows), bench.folder)) {
      peer.compare(bench, queries, expected);
    }
    String classPath =
        Stream.of(System.getProperty("java.class.path").split(":", -1))
            .filter(
                entry -> !entry.contains("/pyspark/jars/") && !entry.contains("/target/formats/"))
            .collect(Collectors.joining(":", "", ":" + newestSpark + "/jars/*"));
    String files = Kind.ICEBERG.folder(bench.folder, "shredded").resolve("data").toString();
    Harness.output(Harness.inNewJvm(classPath, PeersBenchmark.class, files))
        .forEach(System.out::println);
  }

  private static String explode(String table) {
    return EXPLODE.on(Kind.ICEBERG.table(table));
  }

  private void onPlainParquet(String folder) throws Exception {
    bench.spark.read().parquet(folder).createOrReplaceTempView("events");
    List<String> queries = Workload.queries("events");
    List<Answer> stock = bench.asStock(() -> ask(queries, null));
    report(
        "Against Spark " + bench.spark.version() + " on the same Parquet",
        ask(queries, stock),
        stock,
        "40x");
  }

  private List<Answer> ask(Kind kind, String name, List<Answer> expected) throws Exception {
    FileCache.fill(bench.files(kind, name));
    return ask(Workload.queries(kind.table(name)), expected);
  }

  private List<Answer> ask(List<String> queries, List<Answer> expected) throws Exception {
    List<Answer> answers = new ArrayList<>();
    for (String query : queries) {
      Answer answer = bench.ask(query);
      answers.add(expected == null ? answer : answer.sameAs(expected.get(answers.size())));
    }
    return answers;
  }

  private static double total(List<Answer> answers) {
    return answers.stream().mapToDouble(Answer::seconds).sum();
  }

  private static void report(String what, List<Answer> ours, List<Answer> stock, String target) {
    System.out.printf(
        "  %-48s%6.2f against %6.1f: %5.1fx%s  %s%n",
        what,
        total(ours),
        total(stock),
        total(stock) / total(ours),
        target.isEmpty() ? "" : " (target: " + target + ")",
        ours.stream().map(it -> "%.2f".formatted(it.seconds())).toList());
  }
}
