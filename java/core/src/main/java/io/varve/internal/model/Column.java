package io.varve.internal.model;

import io.varve.internal.model.ColumnType.Plain;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/**
 * A column as a table format declares it, which decides how it is stored and how it is read back.
 *
 * @param name the name that batches and requests use
 * @param id the field id, or null. A read matches columns by id if the file has ids, and otherwise
 *     by name
 * @param children a struct's fields, a list's {@code element}, or a map's {@code key} and {@code
 *     value}
 * @param fileNames the names that the column may have in a file, if they differ from {@code name}.
 *     A read takes the first that it finds
 * @param filePosition the column's position in a file without field ids, which overrides matching
 *     by name, or null
 * @param constant the value that a read returns regardless of the file's contents
 * @param fallback the value to use when the file, or the batch being written, lacks the column.
 *     Without one, a nullable column is null and a required one is an error
 */
public record Column(
    String name,
    Integer id,
    ColumnType type,
    boolean nullable,
    List<Column> children,
    List<String> fileNames,
    Integer filePosition,
    Literal constant,
    Literal fallback)
    implements Serializable {
  /**
   * The deepest nesting that native code accepts. Arrow Java accepts 64 levels, which include those
   * of the batch itself and of a Variant's struct.
   */
  private static final int MAX_DEPTH = 60;

  /** Returns the reason to fall back to stock if one of the columns is nested too deeply. */
  public static Optional<String> tooDeep(List<Column> columns) {
    return columns.stream()
        .filter(column -> column.depth() > MAX_DEPTH)
        .findFirst()
        .map(column -> "column " + column.name + " is nested over " + MAX_DEPTH + " levels deep");
  }

  /** Counts the levels of nesting as Arrow does, where a map's entries are a level of their own. */
  private int depth() {
    return (type == Plain.MAP ? 2 : 1) + children.stream().mapToInt(Column::depth).max().orElse(0);
  }

  public static Column of(
      String name, Integer id, ColumnType type, boolean nullable, List<Column> children) {
    return new Column(name, id, type, nullable, List.copyOf(children), null, null, null, null);
  }

  public static Column of(String name, Integer id, ColumnType type, boolean nullable) {
    return of(name, id, type, nullable, List.of());
  }

  public Column asNullable() {
    return new Column(name, id, type, true, children, fileNames, filePosition, constant, fallback);
  }

  public Column withFileNames(List<String> names) {
    return new Column(
        name, id, type, nullable, children, List.copyOf(names), null, constant, fallback);
  }

  public Column withFilePosition(int position) {
    return new Column(name, id, type, nullable, children, null, position, constant, fallback);
  }

  public Column withConstant(Object value) {
    return new Column(
        name, id, type, nullable, children, fileNames, filePosition, Literal.of(value), fallback);
  }

  public Column withFallback(Object value) {
    return new Column(
        name, id, type, nullable, children, fileNames, filePosition, constant, Literal.of(value));
  }
}
