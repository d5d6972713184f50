package io.varve.cli.table;

import io.varve.internal.model.Column;
import io.varve.internal.model.ColumnType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The definition of a target.
 *
 * @param partitionBy names of columns, or Iceberg's transforms such as {@code day(ts)}
 */
public record Shape(
    List<Column> columns,
    List<String> partitionBy,
    List<String> primaryKey,
    Map<String, String> properties) {

  public static Shape of(List<Column> columns) {
    return new Shape(columns, List.of(), List.of(), Map.of());
  }

  public Optional<Column> column(String name) {
    return columns.stream().filter(column -> column.name().equals(name)).findFirst();
  }

  /** The names of the top-level Variant columns. */
  public List<String> variantColumns() {
    return columns.stream()
        .filter(each -> each.type() == ColumnType.Plain.VARIANT)
        .map(Column::name)
        .toList();
  }

  /** Lists the columns and their types, as the hint of an error about a column. */
  public String listColumns() {
    return columns.stream()
        .map(column -> column.name() + " " + column.type())
        .collect(Collectors.joining(", ", "The columns are: ", "."));
  }
}
