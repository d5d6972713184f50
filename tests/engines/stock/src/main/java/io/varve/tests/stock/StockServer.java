package io.varve.tests.stock;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.varve.tests.stock.StockJvm.Reply;
import io.varve.tests.stock.StockJvm.Request;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The other end of {@link StockJvm}: answers a line of JSON with another, until its input ends. */
final class StockServer {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final SparkEngine spark;
  private final DuckDbEngine duckDb = new DuckDbEngine();
  private final Map<String, List<String>> expected = new HashMap<>();
  private String lastRowsFile;
  private ExpectedRows lastRows;

  private StockServer(SparkEngine spark) {
    this.spark = spark;
  }

  public static void main(String[] arguments) throws IOException {
    if (StockServer.class.getResource("/io/varve/Varve.class") != null) {
      throw new IllegalStateException("Varve is on the stock class path");
    }
    PrintStream replies = new PrintStream(System.out, true, UTF_8);
    System.setOut(System.err);
    StockServer server =
        new StockServer(
            new SparkEngine(StockJvm.Spark.valueOf(arguments[0]), Path.of(arguments[1])));
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      replies.println(JSON.writeValueAsString(server.answer(JSON.readValue(line, Request.class))));
    }
    System.exit(0);
  }

  private Reply answer(Request request) {
    try {
      return new Reply(run(request.operation(), request.arguments()), null);
    } catch (Exception | LinkageError e) {
      StringWriter trace = new StringWriter();
      e.printStackTrace(new PrintWriter(trace));
      return new Reply(null, trace.toString());
    }
  }

  private List<List<String>> run(String operation, List<String> arguments) throws Exception {
    return switch (operation) {
      case "spark" -> spark.query(arguments.get(0));
      case "duckdb" -> duckDb.query(arguments.get(0));
      case "differences" ->
          List.of(differences(engine(arguments.get(0)), arguments.get(1), arguments.get(2)));
      case "rows" ->
          List.of(rowDifferences(engine(arguments.get(0)), arguments.get(1), arguments.get(2)));
      case "count" -> List.of(count(engine(arguments.get(0)), arguments.get(1), arguments.get(2)));
      default -> throw new IllegalArgumentException(operation);
    };
  }

  private Engine engine(String reader) {
    return switch (StockJvm.Reader.valueOf(reader)) {
      case ICEBERG -> new IcebergEngine();
      case PAIMON -> new PaimonEngine();
      case SPARK -> spark;
      case DUCKDB -> duckDb;
    };
  }

  private List<String> differences(Engine engine, String source, String file) throws Exception {
    if (!expected.containsKey(file)) {
      expected.put(file, ParsedWorkload.parse(Path.of(file)).stream().map(TypedText::of).toList());
    }
    Differences differences = new Differences(expected.get(file));
    engine.read(source, (id, value) -> differences.see(id, TypedText.of(value)));
    return differences.list();
  }

  private List<String> rowDifferences(Engine engine, String json, String file) throws Exception {
    if (!file.equals(lastRowsFile)) {
      lastRows = new ExpectedRows(Path.of(file));
      lastRowsFile = file;
    }
    RowQuery query = JSON.readValue(json, RowQuery.class);
    Differences differences = lastRows.differences(query);
    engine.read(query, differences::see);
    return differences.list();
  }

  private static List<String> count(Engine engine, String source, String paths) throws Exception {
    long[] counts =
        engine.countValues(source, Arrays.stream(paths.split(" ")).map(TypedPath::parse).toList());
    return Arrays.stream(counts).mapToObj(Long::toString).toList();
  }
}
