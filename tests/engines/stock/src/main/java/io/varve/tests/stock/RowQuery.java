package io.varve.tests.stock;

import java.io.Serializable;
import java.util.List;

/**
 * A read of some columns, the first of which is {@code id}.
 *
 * @param source a table's folder, or for Spark and DuckDB what follows FROM
 * @param where null for every row
 */
public record RowQuery(String source, List<String> columns, Where where) implements Serializable {
  /** That a column of strings has a value, or is null. */
  public record Where(String column, String value) implements Serializable {
    @Override
    public String toString() {
      return column + (value == null ? " IS NULL" : " = '" + value + "'");
    }
  }

  public String sql() {
    return sql(columns);
  }

  String sql(List<String> select) {
    return "SELECT "
        + String.join(", ", select)
        + " FROM "
        + source
        + (where == null ? "" : " WHERE " + where);
  }
}
