package io.varve.cli.table;

import io.varve.cli.console.CommandException;
import java.util.HashMap;
import java.util.Map;

/** What the definitions of new Iceberg and Paimon tables have in common. */
final class NewTables {
  private NewTables() {}

  /** Merges the format's properties for shredding with those that the user gave, which win. */
  static Map<String, String> properties(Shape shape, Map<String, String> shredding) {
    Map<String, String> properties = new HashMap<>(shredding);
    properties.putAll(shape.properties());
    return properties;
  }

  static CommandException noSuchColumn(String flag, String column, Shape shape) {
    String lift = column.startsWith("$") ? column : "$." + column;
    return CommandException.misuse(
        flag + " names '" + column + "', which is not a column",
        shape.listColumns() + " A load makes one with --column '" + lift + ":TYPE:NAME'.");
  }

  static CommandException noPrimaryKey() {
    return CommandException.misuse("Only a Paimon table has a primary key", "Use paimon:DIR.");
  }
}
