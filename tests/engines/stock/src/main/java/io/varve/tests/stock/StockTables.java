package io.varve.tests.stock;

import io.varve.tests.support.StockProcess;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Reads whole tables with the formats' own Java readers, in a JVM with no Varve on its class path.
 * It starts no Spark, so a small table takes milliseconds.
 */
public final class StockTables implements AutoCloseable {
  /**
   * A row, as text.
   *
   * @param values of the columns that are not null. A Variant shows which numbers are decimals
   * @param lineage its row id and last sequence number, where the table has those
   * @param place its file in Iceberg, and its partition and bucket in Paimon
   * @param sortOrder the id that Iceberg lists for its file
   */
  public record Row(Map<String, String> values, String lineage, String place, int sortOrder)
      implements Serializable {}

  private final StockProcess<TableServer> process;

  /** Starts the JVM, and doesn't wait for it. */
  public StockTables(Path scratch) throws IOException {
    process =
        new StockProcess<>(
            scratch.resolve("stock-tables"),
            StockJvm.Spark.V4_0.classPath(),
            List.of(
                "-Xmx1g",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "io.varve.tests.stock.TableServer"));
  }

  /** The rows of a branch, in the order in which the reader gives them. */
  public List<Row> read(boolean isIceberg, Path folder, String branch) {
    String path = folder.toString();
    return process.ask(
        path, server -> isIceberg ? server.iceberg(path, branch) : server.paimon(path, branch));
  }

  @Override
  public void close() {
    process.close();
  }
}
