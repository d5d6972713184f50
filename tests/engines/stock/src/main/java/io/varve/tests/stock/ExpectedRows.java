package io.varve.tests.stock;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.types.variant.Variant;

/** A table's rows as text, in a file that has the columns' names and then a line for each id. */
public final class ExpectedRows {
  private static final String SEPARATOR = "\t";

  private final List<String> columns;
  private final List<String[]> rows;

  public ExpectedRows(Path file) throws IOException {
    List<String> lines = Files.readAllLines(file);
    columns = List.of(lines.get(0).split(SEPARATOR, -1));
    rows = lines.stream().skip(1).map(line -> line.split(SEPARATOR, -1)).toList();
  }

  /** A row's line. A struct must come as the list of its fields. */
  public static String line(List<?> cells) {
    return cells.stream().map(ExpectedRows::text).collect(joining(SEPARATOR));
  }

  private static String text(Object cell) {
    if (cell instanceof List<?> items) {
      return items.stream().map(ExpectedRows::text).collect(joining(",", "[", "]"));
    } else if (cell instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(entry -> entry.getKey() + ":" + text(entry.getValue()))
          .sorted()
          .collect(joining(",", "{", "}"));
    } else if (cell instanceof Variant variant) {
      return TypedText.of(variant);
    }
    return cell == null ? "NULL" : cell.toString();
  }

  /** What compares the lines of a query's result with these rows. */
  public Differences differences(RowQuery query) {
    int[] selected = query.columns().stream().mapToInt(columns::indexOf).toArray();
    RowQuery.Where where = query.where();
    int tested = where == null ? -1 : columns.indexOf(where.column());
    return new Differences(
        rows.stream()
            .map(
                row ->
                    where == null || row[tested].equals(text(where.value()))
                        ? IntStream.of(selected)
                            .mapToObj(column -> row[column])
                            .collect(joining(SEPARATOR))
                        : null)
            .toList());
  }
}
