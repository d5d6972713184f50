package io.varve.tests.stock;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.varve.tests.support.Workload;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Stock engines in a JVM of their own, with no Varve on its class path. Spark has the catalogs
 * {@code ice} and, in 4.0, {@code pm}, whose tables are in the folders that {@link #iceberg} and
 * {@link #paimon} give.
 */
public final class StockJvm implements AutoCloseable {
  /** A version of Spark, and the module that has its class path. */
  public enum Spark {
    V4_0("stock"),
    V4_1("spark41");

    private final String module;

    Spark(String module) {
      this.module = module;
    }
  }

  /** What reads a table or a file. The first two are the formats' own Java readers. */
  public enum Reader {
    ICEBERG,
    PAIMON,
    SPARK,
    DUCKDB
  }

  record Request(String operation, List<String> arguments) {}

  record Reply(List<List<String>> rows, String error) {}

  private static final ObjectMapper JSON = new ObjectMapper();

  private final Process process;
  private final Path log;
  private final PrintStream requests;
  private final BufferedReader replies;

  /** Starts the JVM, and doesn't wait for it. */
  public StockJvm(Spark spark, Path warehouse, String... jvmOptions) throws IOException {
    Path engines = Workload.ROOT.resolve("tests/engines");
    Path scratch = Files.createDirectories(warehouse.resolve("scratch-" + spark));
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    Stream.of("lang", "lang.invoke", "io", "net", "nio", "util", "util.concurrent")
        .forEach(name -> command.add("--add-opens=java.base/java." + name + "=ALL-UNNAMED"));
    Stream.of("nio.ch", "nio.cs", "security.action", "util.calendar")
        .forEach(name -> command.add("--add-opens=java.base/sun." + name + "=ALL-UNNAMED"));
    command.addAll(List.of(jvmOptions));
    command.add("-Djava.io.tmpdir=" + scratch);
    command.add("-cp");
    command.add(
        engines.resolve("../support/target/classes")
            + File.pathSeparator
            + engines.resolve("stock/target/classes")
            + File.pathSeparator
            + Files.readString(engines.resolve(spark.module + "/target/classpath.txt")).strip());
    command.addAll(List.of("io.varve.tests.stock.StockServer", spark.name(), warehouse.toString()));
    log = scratch.resolve("stderr.log");
    ProcessBuilder builder = new ProcessBuilder(command).directory(scratch.toFile());
    builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    process = builder.redirectError(log.toFile()).start();
    requests = new PrintStream(process.getOutputStream(), true, UTF_8);
    replies = process.inputReader(UTF_8);
  }

  /** The folder of the table {@code ice.db.NAME}. */
  public static Path iceberg(Path warehouse, String name) {
    return warehouse.resolve("ice/db").resolve(name);
  }

  /** The folder of the table {@code pm.db.NAME}. */
  public static Path paimon(Path warehouse, String name) {
    return warehouse.resolve("pm/db.db").resolve(name);
  }

  /** Runs Spark SQL, and returns each value as text. */
  public List<List<String>> spark(String sql) {
    return call("spark", sql);
  }

  /** Runs DuckDB SQL, and returns each value as text. */
  public List<List<String>> duckDb(String sql) {
    return call("duckdb", sql);
  }

  /**
   * Reads {@code (id, payload)}, and tells of the first rows that are not as Spark parses line
   * {@code id} of a file, or are missing or repeated.
   *
   * @param source a table's folder, or for Spark and DuckDB what follows FROM
   */
  public List<String> differences(Reader reader, String source, Path jsonLines) {
    return call("differences", reader.name(), source, jsonLines.toString()).get(0);
  }

  /** Tells of the first rows of a query that differ from a file of {@link ExpectedRows}. */
  public List<String> differences(Reader reader, RowQuery query, Path expected) throws IOException {
    return call("rows", reader.name(), JSON.writeValueAsString(query), expected.toString()).get(0);
  }

  /**
   * Extracts paths, each as {@code $.path:type}, from every row on one thread, and returns how many
   * values each has.
   */
  public List<Long> countValues(Reader reader, String source, List<String> paths) {
    return call("count", reader.name(), source, String.join(" ", paths)).get(0).stream()
        .map(Long::valueOf)
        .toList();
  }

  private synchronized List<List<String>> call(String operation, String... arguments) {
    try {
      requests.println(JSON.writeValueAsString(new Request(operation, List.of(arguments))));
      String line = replies.readLine();
      if (line == null) {
        throw new IllegalStateException("The stock JVM ended:\n" + Files.readString(log));
      }
      Reply reply = JSON.readValue(line, Reply.class);
      if (reply.error() != null) {
        throw new IllegalStateException(List.of(arguments) + " failed: " + reply.error());
      }
      return reply.rows();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    requests.close();
    try {
      process.waitFor(30, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      process.destroyForcibly();
    }
  }
}
