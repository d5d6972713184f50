package io.varve.tests.stock;

import java.sql.Array;
import java.sql.Blob;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Struct;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.spark.types.variant.Variant;
import org.duckdb.DuckDBStruct;

/** DuckDB in memory, on one thread. */
final class DuckDbEngine implements Engine {
  private Connection connection;

  private Statement statement() throws SQLException {
    if (connection == null) {
      Properties settings = new Properties();
      settings.setProperty("autoinstall_known_extensions", "false");
      settings.setProperty("autoload_known_extensions", "false");
      settings.setProperty("threads", "1");
      settings.setProperty("memory_limit", "4GB");
      connection = DriverManager.getConnection("jdbc:duckdb:", settings);
    }
    return connection.createStatement();
  }

  List<List<String>> query(String sql) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    try (Statement statement = statement()) {
      ResultSet result = statement.execute(sql) ? statement.getResultSet() : null;
      while (result != null && result.next()) {
        List<String> cells = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          cells.add(result.getString(i));
        }
        rows.add(cells);
      }
    }
    return rows;
  }

  /** DuckDB has a layout of its own in memory, and encodes each value again from that. */
  @Override
  public void read(String source, BiConsumer<Long, Variant> rows) throws SQLException {
    try (Statement statement = statement();
        ResultSet result =
            statement.executeQuery(
                "SELECT id, variant_to_parquet_variant(payload) FROM " + source)) {
      while (result.next()) {
        rows.accept(result.getLong(1), variant(result.getObject(2)));
      }
    }
  }

  @Override
  public void read(RowQuery query, Consumer<List<?>> rows) throws SQLException {
    List<String> select = new ArrayList<>(query.columns());
    int payload = select.indexOf("payload");
    select.set(payload, "variant_to_parquet_variant(payload)");
    // That function makes a Variant null of an SQL NULL.
    select.add("payload IS NULL");
    try (Statement statement = statement();
        ResultSet result = statement.executeQuery(query.sql(select))) {
      while (result.next()) {
        List<Object> cells = new ArrayList<>();
        for (int i = 0; i < query.columns().size(); i++) {
          Object cell = result.getObject(i + 1);
          cells.add(
              i != payload ? plain(cell) : result.getBoolean(select.size()) ? null : variant(cell));
        }
        rows.accept(cells);
      }
    }
  }

  private static Object plain(Object cell) throws SQLException {
    if (!(cell instanceof Array || cell instanceof Struct)) {
      return cell;
    }
    List<Object> items = new ArrayList<>();
    for (Object item :
        cell instanceof Array array
            ? (Object[]) array.getArray()
            : ((Struct) cell).getAttributes()) {
      items.add(plain(item));
    }
    return items;
  }

  private static Variant variant(Object cell) throws SQLException {
    Map<String, Object> parts = ((DuckDBStruct) cell).getMap();
    return new Variant(bytes(parts.get("value")), bytes(parts.get("metadata")));
  }

  private static byte[] bytes(Object blob) throws SQLException {
    return ((Blob) blob).getBytes(1, (int) ((Blob) blob).length());
  }
}
