package io.varve.cli.load;

import static java.util.stream.Collectors.joining;

import io.varve.cli.console.CommandException;
import io.varve.cli.query.Operand;
import io.varve.cli.table.Append;
import io.varve.cli.table.Role;
import io.varve.cli.table.Shape;
import io.varve.cli.table.Target;
import io.varve.internal.host.Settings;
import io.varve.internal.model.Column;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Keeps a load from putting a null, or the record's number, where a table needs a real value. */
public final class LoadRules {
  /**
   * Marks a table that was created with the record's number in a column that has a {@link Role},
   * such as a key.
   */
  private static final String NUMBERED_PROPERTY = "varve.internal.numbered";

  private final Target target;
  private final Shape shape;
  private final LoadColumns columns;
  private final boolean numbersWanted;

  /**
   * Creates the rules for one load. {@code numbersWanted} is whether the user gave {@code
   * --numbered}.
   */
  public LoadRules(Target target, Shape shape, LoadColumns columns, boolean numbersWanted) {
    this.target = target;
    this.shape = shape;
    this.columns = columns;
    this.numbersWanted = numbersWanted;
  }

  /**
   * Adds a property to a new table's definition if its {@code id} has a {@link Role} and holds
   * record numbers, so that later loads know.
   */
  public static Shape marked(Shape shape) {
    if (roleOfId(shape).isEmpty()
        || shape.properties().containsKey(LoadColumns.PATH_PROPERTY + LoadColumns.ID)) {
      return shape;
    }
    Map<String, String> properties = new HashMap<>(shape.properties());
    properties.put(NUMBERED_PROPERTY, LoadColumns.ID);
    return new Shape(shape.columns(), shape.partitionBy(), shape.primaryKey(), properties);
  }

  /** Whether a table property tells loads how to fill a column. */
  public static boolean isOwn(String property) {
    return property.startsWith(LoadColumns.PATH_PROPERTY) || property.equals(NUMBERED_PROPERTY);
  }

  /** Refuses a load that the table's definition rules out. */
  public void check() {
    if (numbersWanted && !columns.numbered()) {
      throw CommandException.misuse(
          "--numbered has no use here, as no column id is left for the record's number", null);
    }
    List<Column> unmet = new ArrayList<>(Role.unmet(target, shape, columns.filled()));
    boolean numbersRefused =
        columns.numbered() && roleOfId(shape).isPresent() && !numbersWanted && !madeForNumbers();
    if (numbersRefused) {
      unmet.add(0, id());
    }
    if (!unmet.isEmpty()) {
      throw CommandException.misuse(
          unmet.stream()
              .map(column -> column.name() + ", which " + Role.of(column, shape).orElseThrow())
              .collect(joining(", or for ", "This load has no value for ", "")),
          "Say which field of the records to take, as in "
              + flags(unmet)
              + (numbersRefused ? ". With --numbered, id gets the record's number." : ".")
              + (numbersRefused && idReplacesRows()
                  ? "\nIf its rows have their records' numbers as id, use a new table, or fields would replace them."
                  : ""));
    }
  }

  /**
   * Requires an empty table if its rows are merged by record number. Numbers start again in each
   * load, so a second load would overwrite the first.
   */
  public void guard(Append append) {
    if (numbersReplaceRows()) {
      append.requireEmptyTable(
          CommandException.misuse(
              "This load would overwrite rows of %s, where id %s and is each record's number in its load"
                  .formatted(target, roleOfId(shape).orElseThrow()),
              "Load all the records into a new table with a field as their key, as in "
                  + flags(List.of(id()))
                  + ". With --numbered, a record replaces the row of its number."));
    }
  }

  /** What the user should know of a load that has succeeded. */
  public List<String> notes() {
    List<String> notes = new ArrayList<>();
    if (numbersReplaceRows()) {
      notes.add(
          "id is the record's number and %s, so the table takes no second load. For a field of the records, create it with %s."
              .formatted(roleOfId(shape).orElseThrow(), flags(List.of(id()))));
    }
    for (Column column : shape.columns()) {
      if (!columns.filled().contains(column.name()) && !target.hasDefault(column.name())) {
        notes.add(column.name() + " is null in the new rows, as no --column fills it.");
      }
    }
    return notes;
  }

  private boolean numbersReplaceRows() {
    return !numbersWanted && shape.properties().containsKey(NUMBERED_PROPERTY) && idReplacesRows();
  }

  private boolean idReplacesRows() {
    return roleOfId(shape).filter(Role::replacesRows).isPresent();
  }

  /**
   * Whether the table's {@code id} is meant to hold record numbers. That includes a table that a
   * load created and that was partitioned by id later.
   */
  private boolean madeForNumbers() {
    return shape.properties().containsKey(NUMBERED_PROPERTY)
        || (roleOfId(shape).equals(Optional.of(Role.PARTITION))
            && id().nullable()
            && shape.properties().keySet().stream()
                .anyMatch(
                    key -> isOwn(key) || key.equals(Settings.SHRED_PREFIX + Operand.PAYLOAD)));
  }

  private Column id() {
    return shape.column(LoadColumns.ID).orElseThrow();
  }

  private static Optional<Role> roleOfId(Shape shape) {
    return shape.column(LoadColumns.ID).flatMap(id -> Role.of(id, shape));
  }

  private static String flags(List<Column> columns) {
    return columns.stream()
        .map(
            column ->
                "--column '$.%1$s:%2$s:%1$s'"
                    .formatted(
                        column.name(),
                        // Casts have no names for Paimon's millisecond and INT96 types, so the
                        // nearest type is suggested.
                        column.type().toString().replace("_ms", "").replace("_int96", "_ns")))
        .collect(joining(" "));
  }
}
