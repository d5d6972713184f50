package io.varve.tests.stock;

import io.varve.tests.support.StockProcess;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The other end of {@link StockJvm}. */
final class StockServer {
  private final SparkEngine spark;
  private final DuckDbEngine duckDb = new DuckDbEngine();
  private final Map<String, List<String>> expected = new HashMap<>();
  private String lastRowsFile;
  private ExpectedRows lastRows;

  private StockServer(SparkEngine spark) {
    this.spark = spark;
  }

  public static void main(String[] arguments) {
    StockJvm.Spark version = StockJvm.Spark.valueOf(arguments[0]);
    StockProcess.serve(() -> new StockServer(new SparkEngine(version, Path.of(arguments[1]))));
  }

  List<List<String>> spark(String sql) {
    return spark.query(sql);
  }

  List<List<String>> duckDb(String sql) throws SQLException {
    return duckDb.query(sql);
  }

  private Engine engine(StockJvm.Reader reader) {
    return switch (reader) {
      case ICEBERG -> new IcebergEngine();
      case PAIMON -> new PaimonEngine();
      case SPARK -> spark;
      case DUCKDB -> duckDb;
    };
  }

  List<String> differences(StockJvm.Reader reader, String source, String file) throws Exception {
    if (!expected.containsKey(file)) {
      expected.put(file, ParsedWorkload.parse(Path.of(file)).stream().map(TypedText::of).toList());
    }
    Differences differences = new Differences(expected.get(file));
    engine(reader).read(source, (id, value) -> differences.see(id, TypedText.of(value)));
    return differences.list();
  }

  List<String> differences(StockJvm.Reader reader, RowQuery query, String file) throws Exception {
    if (!file.equals(lastRowsFile)) {
      lastRows = new ExpectedRows(Path.of(file));
      lastRowsFile = file;
    }
    Differences differences = lastRows.differences(query);
    engine(reader).read(query, differences::see);
    return differences.list();
  }
}
