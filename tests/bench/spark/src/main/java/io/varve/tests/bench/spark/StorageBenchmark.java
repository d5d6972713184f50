package io.varve.tests.bench.spark;

import io.varve.internal.batch.NativeMemory;
import io.varve.tests.spark.Kind;
import io.varve.tests.support.S3Server;
import io.varve.tests.support.SlowStore;
import io.varve.tests.support.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** The workload on S3, with an object store's delay and without it, in one Spark. */
final class StorageBenchmark {
  private static final int MANY = 100;

  /** A hundred files of about 100 KB. */
  private static final int TINY_ROWS = 80_000;

  private final SlowStore store;
  private final Harness bench;
  private final SparkSession spark;
  private final int rows;
  private final Map<String, Long> fileBytes = new HashMap<>();

  private record Timed(double[] seconds, long requests, List<List<String>> answers) {
    double total() {
      return Arrays.stream(seconds).sum();
    }
  }

  private StorageBenchmark(SlowStore store, Harness bench, int rows) throws IOException {
    this.store = store;
    this.bench = bench;
    this.spark = bench.spark;
    this.rows = rows;
    // The tables are loaded by ranges of ids, so a line's id is its number.
    JavaRDD<Row> lines =
        spark
            .read()
            .textFile(Workload.events(rows).toString())
            .javaRDD()
            .zipWithIndex()
            .map(line -> RowFactory.create(line._2(), line._1()));
    String texts = bench.folder.resolve("texts").toString();
    spark
        .createDataFrame(lines, StructType.fromDDL("id BIGINT, json STRING"))
        .write()
        .parquet(texts);
    spark.read().parquet(texts).createOrReplaceTempView("texts");
  }

  private static void useStore(SparkSession.Builder builder, Path folder, SlowStore store) {
    builder
        .config("spark.sql.catalog.ice.type", "jdbc")
        .config("spark.sql.catalog.ice.uri", "jdbc:sqlite:" + folder.resolve("catalog.db"))
        .config("spark.sql.catalog.pai.warehouse", "s3a://" + S3Server.BUCKET + "/paimon");
    S3Server.catalog(store.endpoint()).entrySet().stream()
        .filter(setting -> !setting.getKey().equals("catalog-impl"))
        .forEach(
            setting ->
                builder.config("spark.sql.catalog.ice." + setting.getKey(), setting.getValue()));
    S3Server.hadoop(store.endpoint())
        .forEach((key, value) -> builder.config("spark.hadoop." + key, value));
  }

  /** Takes the number of rows, and the sources, with commas. */
  public static void main(String[] arguments) throws Exception {
    try (SlowStore store = new SlowStore();
        Harness bench = new Harness((builder, folder) -> useStore(builder, folder, store))) {
      StorageBenchmark benchmark =
          new StorageBenchmark(store, bench, Integer.parseInt(arguments[0]));
      for (String source :
          arguments[1].toUpperCase(Locale.ROOT).replace("PAIMON", "PAIMON_APPEND").split(",", -1)) {
        benchmark.run(Kind.valueOf(source));
      }
    }
  }

  private void run(Kind kind) throws Exception {
    System.out.printf(
        "%n%s, %,d rows. Seconds for the ten queries, with no delay and with it%n", kind, rows);
    String few = table(kind, true, 2, rows);
    String many = table(kind, true, MANY, rows);
    String whole = table(kind, false, 2, rows);
    for (int warmUp = 0; warmUp < 2; warmUp++) {
      time(few, false);
    }
    double[] inFew = withAndWithoutDelay("shredded, 2 files", few);
    double[] inMany = withAndWithoutDelay("shredded, " + MANY + " files", many);
    withAndWithoutDelay("unshredded, 2 files", whole);
    System.out.printf(
        "  %d files against 2, with no delay: %.2fx first, %.2fx repeated (target: at most 1.3x)%n",
        MANY, inMany[0] / inFew[0], inMany[1] / inFew[1]);
    againstStock(table(kind, false, MANY, Math.min(rows, TINY_ROWS)));
    againstStock(table(kind, false, 64, rows));
    againstStock(whole);
    if (kind != Kind.PARQUET) {
      insert(kind);
    }
  }

  /** Returns the first and the repeated time with no delay. */
  private double[] withAndWithoutDelay(String what, String table) throws Exception {
    time(table, false);
    Timed[] runs = new Timed[4];
    for (int run = 0; run < runs.length; run++) {
      if (run % 2 == 0) {
        NativeMemory.clearCache();
      }
      runs[run] = time(table, run >= 2);
    }
    for (int run = 0; run < 2; run++) {
      System.out.printf(
          "  %-20s %-8s %6.2f %6.2f %5.2fx (target: at most 1.5x) %6d requests%n",
          what,
          run == 0 ? "first" : "repeated",
          runs[run].total(),
          runs[run + 2].total(),
          runs[run + 2].total() / runs[run].total(),
          runs[run + 2].requests());
    }
    return new double[] {runs[0].total(), runs[1].total()};
  }

  private void againstStock(String table) throws Exception {
    long bytes = fileBytes.get(table);
    time(table, false);
    NativeMemory.clearCache();
    Timed ours = time(table, true);
    Timed stock = bench.asStock(() -> time(table, true));
    if (!ours.answers().equals(stock.answers())) {
      throw new IllegalStateException("The answers differ on " + table);
    }
    double worst =
        IntStream.range(0, ours.seconds().length)
            .mapToDouble(i -> stock.seconds()[i] / ours.seconds()[i])
            .min()
            .orElseThrow();
    System.out.printf(
        "  unshredded files of %,7d KB, delayed: stock %6.2f, Varve %6.2f. The worst query gains %.2fx (target: at least 1x)%n",
        bytes / 1000, stock.total(), ours.total(), worst);
  }

  /** Stock writes its faster layout. */
  private void insert(Kind kind) throws Exception {
    double[] seconds = new double[4];
    for (int run = 0; run < seconds.length; run++) {
      boolean ours = run < 2;
      String table = kind.table("inserted" + run);
      spark.conf().set("spark.varve.enabled", ours);
      store.setSlow(false);
      create(kind, table, ours);
      store.setSlow(run % 2 == 1);
      String insert = "INSERT INTO " + table + " SELECT id, parse_json(json) FROM texts";
      seconds[run] = bench.once(() -> spark.sql(insert)).clock();
    }
    spark.conf().unset("spark.varve.enabled");
    System.out.printf(
        "  INSERT: Varve %.2f and %.2f, %.2fx (target: at most 1.2x, or no more added than stock). Stock %.2f and %.2f%n",
        seconds[0], seconds[1], seconds[1] / seconds[0], seconds[2], seconds[3]);
  }

  private Timed time(String table, boolean slow) throws Exception {
    store.setSlow(slow);
    List<String> queries = Workload.queries(table);
    double[] seconds = new double[queries.size()];
    List<List<String>> answers = new ArrayList<>();
    long before = store.dataRequests();
    for (int i = 0; i < seconds.length; i++) {
      String query = queries.get(i);
      seconds[i] =
          bench
              .once(
                  () ->
                      answers.add(
                          spark.sql(query).collectAsList().stream().map(Row::toString).toList()))
              .clock();
    }
    store.setSlow(false);
    return new Timed(seconds, store.dataRequests() - before, answers);
  }

  /** Plain Parquet is the folder of a Paimon table's files. */
  private String table(Kind kind, boolean shredded, int files, int tableRows) {
    Kind writer = kind == Kind.PARQUET ? Kind.PAIMON_APPEND : kind;
    String name = (shredded ? "shredded_" : "whole_") + files + "_" + tableRows;
    String table = writer.table(name);
    if (!fileBytes.containsKey(table)) {
      store.setSlow(false);
      create(writer, table, shredded);
      spark.sql(
          "INSERT INTO %s SELECT id, parse_json(json) FROM (SELECT /*+ REPARTITION_BY_RANGE(%d, id) */ * FROM texts WHERE id < %d SORT BY id)"
              .formatted(table, files, tableRows));
      String manifest =
          writer == Kind.ICEBERG
              ? table + ".files"
              : table.replaceFirst("\\.(\\w+)$", ".`$1\\$files`");
      fileBytes.put(
          table,
          (long) spark.sql("SELECT avg(file_size_in_bytes) FROM " + manifest).first().getDouble(0));
    }
    if (kind != Kind.PARQUET) {
      return table;
    }
    spark
        .read()
        .schema("id BIGINT, payload VARIANT")
        .parquet(
            "s3a://%s/paimon/default.db/paimon_append_%s/bucket-0".formatted(S3Server.BUCKET, name))
        .createOrReplaceTempView(name);
    fileBytes.put(name, fileBytes.get(table));
    return name;
  }

  private void create(Kind kind, String table, boolean shredded) {
    spark.sql(
        "CREATE TABLE "
            + table
            + " (id BIGINT, payload VARIANT) "
            + kind.storage(shredded, "write-only=true", "write.distribution-mode=none"));
  }
}
