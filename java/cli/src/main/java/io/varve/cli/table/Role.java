package io.varve.cli.table;

import io.varve.internal.model.Column;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The reason why a table needs a real value in a column. Its {@code toString} completes a sentence
 * whose subject is the column.
 */
public enum Role {
  KEY("is in the primary key"),
  SEQUENCE("decides which row of a key is kept"),
  PARTITION("partitions the table"),
  BUCKET("chooses a row's bucket"),
  REQUIRED("can't be null");

  private final String words;

  Role(String words) {
    this.words = words;
  }

  /**
   * Returns the first role that a column has. It checks the properties too, since Paimon also
   * accepts keys and partitions as options.
   */
  public static Optional<Role> of(Column column, Shape shape) {
    String name = column.name();
    if (shape.primaryKey().contains(name) || listed(name, shape, "primary-key")) {
      return Optional.of(KEY);
    } else if (listed(name, shape, "sequence.field")) {
      return Optional.of(SEQUENCE);
    } else if (partitions(name, shape) || listed(name, shape, "partition")) {
      return Optional.of(PARTITION);
    } else if (listed(name, shape, "bucket-key")) {
      return Optional.of(BUCKET);
    }
    return column.nullable() ? Optional.empty() : Optional.of(REQUIRED);
  }

  /** Whether a wrong value in such a column makes one row replace another. */
  public boolean replacesRows() {
    return this == KEY || this == SEQUENCE;
  }

  /**
   * Returns the columns that need a value, and would get none if only the {@code filled} columns
   * were written.
   */
  public static List<Column> unmet(Target target, Shape shape, List<String> filled) {
    return shape.columns().stream()
        .filter(column -> !filled.contains(column.name()))
        .filter(
            column ->
                of(column, shape)
                    .filter(role -> role.replacesRows() || !target.hasDefault(column.name()))
                    .isPresent())
        .toList();
  }

  private static boolean partitions(String name, Shape shape) {
    return shape.partitionBy().stream()
        .map(field -> shape.column(field).isPresent() ? field : IcebergShapes.source(field))
        .anyMatch(
            source ->
                source.equals(name)
                    || (source.startsWith(name + ".") && shape.column(source).isEmpty()));
  }

  private static boolean listed(String name, Shape shape, String option) {
    return Stream.of(shape.properties().getOrDefault(option, "").split(",", -1))
        .anyMatch(item -> item.strip().equals(name));
  }

  @Override
  public String toString() {
    return words;
  }
}
