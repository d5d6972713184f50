package io.varve.tests.stock;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.varve.tests.support.Workload;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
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
  public record Row(Map<String, String> values, String lineage, String place, int sortOrder) {}

  record Request(boolean isIceberg, String folder, String branch) {}

  record Reply(List<Row> rows, String error) {}

  private static final ObjectMapper JSON = new ObjectMapper();

  private final Process process;
  private final Path log;
  private final PrintStream requests;
  private final BufferedReader replies;

  /** Starts the JVM, and doesn't wait for it. */
  public StockTables(Path scratch) throws IOException {
    Path target = Workload.ROOT.resolve("tests/engines/stock/target");
    log = scratch.resolve("stock-tables.log");
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx1g",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Djava.io.tmpdir=" + scratch,
                "-cp",
                target.resolve("classes")
                    + File.pathSeparator
                    + Files.readString(target.resolve("classpath.txt")).strip(),
                "io.varve.tests.stock.TableServer")
            .redirectError(log.toFile())
            .start();
    requests = new PrintStream(process.getOutputStream(), true, UTF_8);
    replies = process.inputReader(UTF_8);
  }

  /** The rows of a branch, in the order in which the reader gives them. */
  public List<Row> read(boolean isIceberg, Path folder, String branch) throws IOException {
    requests.println(JSON.writeValueAsString(new Request(isIceberg, folder.toString(), branch)));
    String line = replies.readLine();
    if (line == null) {
      throw new IOException("The stock JVM ended:\n" + Files.readString(log));
    }
    Reply reply = JSON.readValue(line, Reply.class);
    if (reply.error() != null) {
      throw new IOException("Stock can't read " + folder + ": " + reply.error());
    }
    return reply.rows();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
