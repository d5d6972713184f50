package io.varve.tests.stock;

import io.varve.tests.support.StockProcess;
import io.varve.tests.support.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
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

    List<String> classPath() throws IOException {
      Path engines = Workload.ROOT.resolve("tests/engines").toAbsolutePath();
      return List.of(
          engines.resolve("../support/target/classes").toString(),
          engines.resolve("stock/target/classes").toString(),
          Files.readString(engines.resolve(module + "/target/classpath.txt")).strip());
    }
  }

  /** What reads a table or a file. The first two are the formats' own Java readers. */
  public enum Reader {
    ICEBERG,
    PAIMON,
    SPARK,
    DUCKDB
  }

  private final StockProcess<StockServer> process;

  /** Starts the JVM, and doesn't wait for it. */
  public StockJvm(Spark spark, Path warehouse, String... jvmOptions) throws IOException {
    List<String> command = new ArrayList<>(List.of(jvmOptions));
    Stream.of("lang", "lang.invoke", "io", "net", "nio", "util", "util.concurrent")
        .forEach(name -> command.add("--add-opens=java.base/java." + name + "=ALL-UNNAMED"));
    Stream.of("nio.ch", "nio.cs", "security.action", "util.calendar")
        .forEach(name -> command.add("--add-opens=java.base/sun." + name + "=ALL-UNNAMED"));
    command.addAll(List.of("io.varve.tests.stock.StockServer", spark.name(), warehouse.toString()));
    process = new StockProcess<>(warehouse.resolve("scratch-" + spark), spark.classPath(), command);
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
    return process.ask(sql, server -> server.spark(sql));
  }

  /** Runs DuckDB SQL, and returns each value as text. */
  public List<List<String>> duckDb(String sql) {
    return process.ask(sql, server -> server.duckDb(sql));
  }

  /**
   * Reads {@code (id, payload)}, and tells of the first rows that are not as Spark parses line
   * {@code id} of a file, or are missing or repeated.
   *
   * @param source a table's folder, or for Spark and DuckDB what follows FROM
   */
  public List<String> differences(Reader reader, String source, Path jsonLines) {
    String file = jsonLines.toString();
    return process.ask(source, server -> server.differences(reader, source, file));
  }

  /** Tells of the first rows of a query that differ from a file of {@link ExpectedRows}. */
  public List<String> differences(Reader reader, RowQuery query, Path expected) {
    String file = expected.toString();
    return process.ask(query, server -> server.differences(reader, query, file));
  }

  @Override
  public void close() {
    process.close();
  }
}
