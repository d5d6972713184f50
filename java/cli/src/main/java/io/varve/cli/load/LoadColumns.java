package io.varve.cli.load;

import io.varve.ValueType;
import io.varve.cli.console.CommandException;
import io.varve.cli.query.Operand;
import io.varve.cli.table.Shape;
import io.varve.internal.model.Column;
import io.varve.internal.model.ColumnType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Which of a table's columns a load fills, and with what.
 *
 * @param numbered whether {@code id} takes the record's number
 * @param required the lifted columns that can't be null
 */
public record LoadColumns(
    boolean numbered, String payload, List<Lift> lifts, Set<String> required) {
  static final String ID = "id";

  /**
   * Followed by a column's name, this is the table property that holds the path from which loads
   * fill that column.
   */
  static final String PATH_PROPERTY = "varve.load.column.";

  /**
   * Defines a new table with {@code id}, the lifted columns and {@code payload}. A lifted column
   * may itself be named id.
   */
  public static Shape newShape(List<Lift> lifts) {
    Map<String, Column> columns = new LinkedHashMap<>();
    columns.put(ID, Column.of(ID, null, ColumnType.Plain.BIGINT, true));
    Map<String, String> properties = new HashMap<>();
    for (Lift lift : lifts) {
      if (lift.name().equals(Operand.PAYLOAD)
          || properties.put(PATH_PROPERTY + lift.name(), lift.path()) != null) {
        throw CommandException.misuse(
            "Two columns would be named '" + lift.name() + "'",
            "Give --column another name: '$.PATH:TYPE:NAME'.");
      }
      columns.put(
          lift.name(),
          Column.of(lift.name(), null, ColumnType.named(lift.type().toString()), true));
    }
    columns.put(Operand.PAYLOAD, Column.of(Operand.PAYLOAD, null, ColumnType.Plain.VARIANT, true));
    return new Shape(List.copyOf(columns.values()), List.of(), List.of(), properties);
  }

  /** Fills the columns that are given, and those that the table remembers. */
  public static LoadColumns of(Shape shape, List<Lift> given) {
    String payload = Operand.variantColumn(shape);
    Map<String, Lift> lifts = new LinkedHashMap<>();
    for (Column column : shape.columns()) {
      String path = shape.properties().get(PATH_PROPERTY + column.name());
      if (path != null) {
        lifts.put(
            column.name(),
            new Lift(path, ValueType.parse(column.type().toString()), column.name()));
      }
    }
    for (Lift lift : given) {
      if (shape.column(lift.name()).isEmpty() || lift.name().equals(payload)) {
        throw CommandException.misuse(
            "--column names '" + lift.name() + "', which is not an ordinary column of the table",
            shape.listColumns());
      }
      lifts.put(lift.name(), lift);
    }
    boolean numbered = shape.column(ID).isPresent() && !lifts.containsKey(ID);
    Set<String> required =
        lifts.keySet().stream()
            .filter(
                name ->
                    shape.primaryKey().contains(name)
                        || !shape.column(name).orElseThrow().nullable())
            .collect(Collectors.toSet());
    return new LoadColumns(numbered, payload, new ArrayList<>(lifts.values()), required);
  }

  /** The names of the columns that get values. */
  List<String> filled() {
    List<String> names = new ArrayList<>(numbered ? List.of(ID, payload) : List.of(payload));
    lifts.forEach(lift -> names.add(lift.name()));
    return names;
  }
}
