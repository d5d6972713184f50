package io.varve.internal;

import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/**
 * A column as a table format declares it, which decides how it is stored and how it is read back.
 *
 * @param name what batches and requests call it
 * @param id its field id, or null. A read matches by id where the file has ids, else by name
 * @param type a {@link io.varve.ValueType} name; {@code struct}, {@code list} or {@code map}; or
 *     {@code fixed(N)}, {@code time_ms}, {@code timestamp_ms}, {@code timestamp_ntz_ms}, {@code
 *     timestamp_int96}, {@code timestamp_ntz_int96}, {@code geometry(CRS)}, {@code
 *     geography(CRS,ALGORITHM)} or {@code unknown}, which is always null and is not stored
 * @param children a struct's fields, a list's {@code element}, or a map's {@code key} and {@code
 *     value}
 * @param fileNames its name in a file where that differs. A read takes the first that it finds, and
 *     U+0000 before a number means the top-level column at that position
 * @param constant for a read, a {@link Literals literal} to return whatever the file has
 * @param fallback a literal to use when the file, or the batch being written, lacks the column.
 *     Without one, a nullable column is null and a required one is an error
 */
public record Column(
    String name,
    Integer id,
    String type,
    boolean nullable,
    List<Column> children,
    List<String> fileNames,
    byte[] constant,
    byte[] fallback)
    implements Serializable {
  /** Native code takes 60 levels, and Arrow Java 64 with the batch's and a Variant's own. */
  private static final int MAX_DEPTH = 60;

  /** Why only the host can handle these columns, if one is nested too deeply. */
  public static Optional<String> tooDeep(List<Column> columns) {
    return columns.stream()
        .filter(column -> column.depth() > MAX_DEPTH)
        .findFirst()
        .map(column -> "column " + column.name + " is nested over " + MAX_DEPTH + " levels deep");
  }

  /** In Arrow, a map's entries are a level of their own. */
  private int depth() {
    return (type.equals("map") ? 2 : 1) + children.stream().mapToInt(Column::depth).max().orElse(0);
  }

  public static Column of(
      String name, Integer id, String type, boolean nullable, List<Column> children) {
    return new Column(name, id, type, nullable, List.copyOf(children), null, null, null);
  }

  public static Column of(String name, Integer id, String type, boolean nullable) {
    return of(name, id, type, nullable, List.of());
  }

  public Column withFileNames(List<String> names) {
    return new Column(name, id, type, nullable, children, List.copyOf(names), constant, fallback);
  }

  public Column withConstant(Object value) {
    return new Column(
        name, id, type, nullable, children, fileNames, Literals.encode(value), fallback);
  }

  public Column withFallback(Object value) {
    return new Column(
        name, id, type, nullable, children, fileNames, constant, Literals.encode(value));
  }
}
