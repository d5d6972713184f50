package io.varve.tests.spark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.DoubleSupplier;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/**
 * Times some cases in one JVM, with or without the plugin: {@code FOLDER ROWS ENGINE CASE...}. Both
 * engines query the tables that stock wrote. Each case's results go to a properties file.
 */
final class BenchmarkRun {
  private static final int MAX_RUNS = 8;

  private final SparkSession spark;
  private final Path folder;
  private final int rows;
  private final String engine;

  private BenchmarkRun(Path folder, int rows, String engine) {
    this.folder = folder;
    this.rows = rows;
    this.engine = engine;
    this.spark =
        Sessions.builder("local[2]", folder)
            .config("spark.plugins", engine.equals("varve") ? "io.varve.spark.VarvePlugin" : "")
            .getOrCreate();
  }

  public static void main(String[] args) throws Exception {
    BenchmarkRun run = new BenchmarkRun(Path.of(args[0]), Integer.parseInt(args[1]), args[2]);
    run.prepareTexts();
    for (String name : List.of(args).subList(3, args.length)) {
      run.measure(BenchmarkCase.named(name));
    }
    run.spark.stop();
  }

  static Path results(Path folder, BenchmarkCase table, String engine) {
    return folder.resolve(table.name() + "." + engine + ".properties");
  }

  /** The events as two Parquet files of {@code (id, json)}, in order. */
  private void prepareTexts() throws IOException, InterruptedException {
    Path texts = folder.resolve("texts");
    if (!Files.exists(texts.resolve("_SUCCESS"))) {
      var numbered =
          spark
              .read()
              .textFile(Workload.events(rows).toString())
              .javaRDD()
              .zipWithIndex()
              .map(line -> RowFactory.create(line._2(), line._1()));
      spark
          .createDataFrame(numbered, StructType.fromDDL("id BIGINT, json STRING"))
          .repartitionByRange(2, functions.col("id"))
          .sortWithinPartitions("id")
          .write()
          .mode("overwrite")
          .parquet(texts.toString());
    }
    spark.read().parquet(texts.toString()).createOrReplaceTempView("texts");
  }

  private void measure(BenchmarkCase table) throws IOException {
    System.err.println(engine + ": " + table.name());
    Properties results = new Properties();
    if (engine.equals("stock") || table.loadTarget() > 0) {
      load(table, "WHERE id < " + rows / 20);
      results.put("load", "" + best(() -> load(table, "")));
    }
    if (engine.equals("stock") && table.kind() == Kind.PAIMON_KEYED) {
      spark.sql("CALL pai.sys.compact(table => '" + name(table, engine).replace("pai.", "") + "')");
      if (table.updated()) {
        insert(table, "WHERE id % 10 = 0");
      }
    }
    spark.sql("CREATE OR REPLACE TEMPORARY VIEW events AS SELECT * FROM " + name(table, "stock"));

    Map<String, String> queries = new LinkedHashMap<>();
    Workload.queries("events")
        .forEach(query -> queries.put("q%02d".formatted(queries.size() + 1), query));
    queries.put("id", "SELECT sum(id) FROM events");
    queries.forEach(
        (query, text) -> {
          Runnable run =
              () -> results.put(query + ".answer", spark.sql(text).collectAsList().toString());
          results.put(query, "" + best(() -> seconds(run)));
        });
    Runnable all = () -> spark.table("events").write().format("noop").mode("append").save();
    results.put("all", "" + best(() -> seconds(all)));
    peakMemory().ifPresent(kibibytes -> results.put("memory", kibibytes));
    try (var out = Files.newBufferedWriter(results(folder, table, engine))) {
      results.store(out, null);
    }
  }

  /** Makes the table anew, and returns the seconds that the INSERT took. */
  private double load(BenchmarkCase table, String where) {
    if (table.kind() == Kind.PARQUET) {
      spark.conf().set("spark.sql.variant.writeShredding.enabled", true);
      spark.conf().set("spark.sql.variant.inferShreddingSchema", true);
      return seconds(
          () ->
              spark
                  .sql(parsed(where))
                  .write()
                  .mode("overwrite")
                  .parquet(folder.resolve(table.name()).toString()));
    }
    String name = name(table, engine);
    spark.sql("DROP TABLE IF EXISTS " + name);
    spark.sql(
        "CREATE TABLE "
            + name
            + " (id BIGINT, payload VARIANT) "
            + table.kind().storage(table.shredded()));
    return seconds(() -> insert(table, where));
  }

  private void insert(BenchmarkCase table, String where) {
    spark.sql("INSERT INTO " + name(table, engine) + " " + parsed(where));
  }

  private static String parsed(String where) {
    return "SELECT id, parse_json(json) AS payload FROM texts " + where;
  }

  private String name(BenchmarkCase table, String writer) {
    return table.kind() == Kind.PARQUET
        ? "parquet.`" + folder.resolve(table.name()) + "`"
        : table.kind().table(table.name().replace('-', '_') + "_" + writer);
  }

  /** The best of several runs, or of fewer once they have taken 4 s for 2,000,000 rows. */
  private double best(DoubleSupplier run) {
    double best = Double.MAX_VALUE;
    double total = 0;
    for (int i = 0; i < MAX_RUNS && total < rows / 500_000.0; i++) {
      double seconds = run.getAsDouble();
      best = Math.min(best, seconds);
      total += seconds;
    }
    return best;
  }

  private static double seconds(Runnable action) {
    long start = System.nanoTime();
    action.run();
    return (System.nanoTime() - start) / 1e9;
  }

  /** The most that this process has had resident, in KiB, where Linux tells. */
  private static Optional<String> peakMemory() throws IOException {
    Path status = Path.of("/proc/self/status");
    return (Files.exists(status) ? Files.readAllLines(status) : List.<String>of())
        .stream()
            .filter(line -> line.startsWith("VmHWM"))
            .map(line -> line.replaceAll("\\D", ""))
            .findFirst();
  }
}
