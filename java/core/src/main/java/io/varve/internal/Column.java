package io.varve.internal;

import java.io.Serializable;
import java.util.List;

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
