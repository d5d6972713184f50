package io.varve.tests.bench.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.varve.tests.spark.Kind;
import io.varve.tests.spark.Sessions;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import org.apache.commons.io.FileUtils;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A Spark with the plugin and a temporary warehouse, and the ways to time it with and without. */
final class Harness implements AutoCloseable {
  private static final int MAX_RUNS = 8;
  private static final double ENOUGH_SECONDS = 2;

  /**
   * The least of some runs, in seconds.
   *
   * @param tasks the tasks' time on the clock, and {@code cpu} on their threads
   */
  record Time(double clock, double tasks, double cpu) {
    Time least(Time other) {
      return new Time(
          Math.min(clock, other.clock), Math.min(tasks, other.tasks), Math.min(cpu, other.cpu));
    }
  }

  /** A query's time and its rows, as sorted text. */
  record Answer(Time time, List<String> rows) {
    double seconds() {
      return time.clock();
    }

    /** Itself, if it has the same rows. */
    Answer sameAs(Answer stock) {
      if (!rows.equals(stock.rows)) {
        throw new IllegalStateException(
            "The answers differ: " + rows + " and stock's " + stock.rows);
      }
      return this;
    }
  }

  final Path folder;
  final SparkSession spark;
  private final AtomicLong taskMillis = new AtomicLong();
  private final AtomicLong cpuNanos = new AtomicLong();

  Harness() throws IOException {
    this((builder, folder) -> {});
  }

  /** {@code settings} may add to the session, and is given the warehouse's folder. */
  Harness(BiConsumer<SparkSession.Builder, Path> settings) throws IOException {
    folder = Files.createTempDirectory("varve-bench");
    SparkSession.Builder builder =
        Sessions.builder("local[2]", folder).config("spark.plugins", "io.varve.spark.VarvePlugin");
    settings.accept(builder, folder);
    spark = builder.getOrCreate();
    spark
        .sparkContext()
        .addSparkListener(
            new SparkListener() {
              @Override
              public void onTaskEnd(SparkListenerTaskEnd task) {
                taskMillis.addAndGet(task.taskInfo().duration());
                cpuNanos.addAndGet(
                    task.taskMetrics().executorCpuTime()
                        + task.taskMetrics().executorDeserializeCpuTime());
              }
            });
  }

  /**
   * Makes an empty table anew, with {@code id}, {@code payload} and the columns in {@code more}.
   */
  String create(Kind kind, String name, boolean shredded, String more, String partitioning)
      throws IOException {
    drop(kind, name);
    String storage =
        kind.storage(shredded).replace(" TBLPROPERTIES", partitioning + " TBLPROPERTIES");
    spark.sql(
        "CREATE TABLE "
            + kind.table(name)
            + " (id BIGINT, payload VARIANT"
            + more
            + ") "
            + storage);
    return kind.table(name);
  }

  /** Makes a table of the view {@code texts}. */
  String load(Kind kind, String name, boolean shredded) throws IOException {
    spark.sql(
        "INSERT INTO "
            + create(kind, name, shredded, "", "")
            + " SELECT id, parse_json(json) FROM texts");
    return kind.table(name);
  }

  void drop(Kind kind, String name) throws IOException {
    spark.sql("DROP TABLE IF EXISTS " + kind.table(name));
    FileUtils.deleteDirectory(kind.folder(folder, name).toFile());
  }

  List<Path> files(Kind kind, String name) throws IOException {
    return FileCache.parquetFiles(kind.folder(folder, name));
  }

  long bytes(Kind kind, String name) throws IOException {
    return files(kind, name).stream().mapToLong(file -> file.toFile().length()).sum();
  }

  Answer ask(String query) throws Exception {
    List<Row> rows = new ArrayList<>();
    Time time =
        best(
            () -> {
              rows.clear();
              return rows.addAll(spark.sql(query).collectAsList());
            });
    return new Answer(time, rows.stream().map(Row::toString).sorted().toList());
  }

  Time best(Callable<?> work) throws Exception {
    Time best = once(work);
    double spent = best.clock();
    for (int run = 1; run < MAX_RUNS && spent < ENOUGH_SECONDS; run++) {
      Time time = once(work);
      best = best.least(time);
      spent += time.clock();
    }
    return best;
  }

  Time once(Callable<?> work) throws Exception {
    spark.sparkContext().listenerBus().waitUntilEmpty();
    taskMillis.set(0);
    cpuNanos.set(0);
    long start = System.nanoTime();
    work.call();
    double clock = (System.nanoTime() - start) / 1e9;
    spark.sparkContext().listenerBus().waitUntilEmpty();
    return new Time(clock, taskMillis.get() / 1e3, cpuNanos.get() / 1e9);
  }

  <T> T asStock(Callable<T> work) throws Exception {
    return with("spark.varve.enabled", "false", work);
  }

  <T> T with(String setting, String value, Callable<T> work) throws Exception {
    spark.conf().set(setting, value);
    try {
      return work.call();
    } finally {
      spark.conf().unset(setting);
    }
  }

  static Void drain(Dataset<Row> rows) {
    rows.write().format("noop").mode("append").save();
    return null;
  }

  static double geometricMean(Collection<Double> ratios) {
    return Math.exp(ratios.stream().mapToDouble(Math::log).average().orElseThrow());
  }

  /** A command that runs a class in a JVM like this one. */
  static List<String> inNewJvm(String classPath, Class<?> main, String... arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of("-cp", classPath, main.getName()));
    command.addAll(List.of(arguments));
    return command;
  }

  /** The lines that a command prints. */
  static List<String> output(List<String> command) throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    List<String> lines = process.inputReader(UTF_8).lines().toList();
    if (process.waitFor() != 0) {
      throw new IOException("Failed: " + command);
    }
    return lines;
  }

  @Override
  public void close() throws IOException {
    spark.stop();
    FileUtils.deleteDirectory(folder.toFile());
  }
}
