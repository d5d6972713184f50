package io.varve.tests.engines;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * The rows of one file. Every column, field and path goes through a few runs of rows, each with its
 * own share of nulls, lengths of lists, spread of values and, inside the Variant, type.
 */
final class RandomRows {
  /** The value of {@code pick} in a few ranges of rows, so that a filter skips into other pages. */
  static final String PICKED = "yes";

  private static final List<String> JSON_TYPES =
      List.of("bigint", "bigint", "string", "string", "decimal(18,2)", "double", "boolean");

  private final Random random;
  private final int rows;
  private final int pageRows;
  private final List<String> pins = new ArrayList<>();
  private final List<IntFunction<?>> columns = new ArrayList<>();

  /** {@code payload} gets JSON text, and a struct the list of its fields. */
  RandomRows(Random random, List<Field> fields, long firstId, int rows, int pageRows) {
    this.random = random;
    this.rows = rows;
    this.pageRows = pageRows;
    for (Field field : fields) {
      columns.add(
          switch (field.getName()) {
            case "id" -> row -> firstId + row;
            case "pick" -> picks();
            case "payload" -> withNulls(jsonObject("$", 0), /* seldom= */ true);
            default -> column(field);
          });
    }
  }

  List<Object> row(int row) {
    return cells(columns, row);
  }

  /** Most of the Variant's paths, each with one of the types that it has. */
  String pins() {
    return String.join(", ", pins);
  }

  private static List<Object> cells(List<IntFunction<?>> columns, int row) {
    return Arrays.asList(columns.stream().map(column -> column.apply(row)).toArray());
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Makes a new choice for each run of rows. The first run is often most of the file. */
  private <T> IntFunction<T> runs(int most, Supplier<T> choice) {
    NavigableMap<Integer, T> starts = new TreeMap<>(Map.of(0, choice.get()));
    int earliest = pick(List.of(0, rows * 7 / 8));
    for (int i = random.nextInt(most); i > 0; i--) {
      starts.put(random.nextInt(earliest, rows), choice.get());
    }
    return row -> starts.floorEntry(row).getValue();
  }

  private IntFunction<String> picks() {
    int period = 1 + random.nextInt(rows);
    int length = 1 + random.nextInt(1 + period / 8);
    String padding = "o".repeat(random.nextInt(80));
    return row -> (row + length) % period < length ? PICKED : "n" + padding + row;
  }

  private <T> IntFunction<T> withNulls(IntFunction<T> values, boolean seldom) {
    int firstValue = random.nextInt(seldom ? 8 : 4) == 0 ? lateRow() : 0;
    List<Double> choices =
        seldom
            ? List.of(0.0, 0.0, 0.0, 0.05, 0.5)
            : List.of(0.0, 0.0, 0.0, 0.05, 0.05, 0.5, 0.9, 0.995, 1.0);
    IntFunction<Double> shares = runs(4, () -> pick(choices));
    return row ->
        row < firstValue || random.nextDouble() < shares.apply(row) ? null : values.apply(row);
  }

  /** Often just after a page's start, so that one batch has both that page and the one before. */
  private int lateRow() {
    if (pageRows < rows && random.nextInt(3) > 0) {
      return pageRows * (1 + random.nextInt(rows / pageRows)) + random.nextInt(2 + pageRows / 50);
    }
    return random.nextInt(pick(List.of(0, rows * 7 / 8)), rows);
  }

  /** Numbers that a dictionary holds well, badly or not at all, and some that rise. */
  private <T> IntFunction<T> scalars(LongFunction<T> value) {
    IntFunction<Integer> spreads = runs(3, () -> pick(List.of(0, 0, 1, 2, 5, 300, 1 << 30)));
    return row -> {
      int spread = spreads.apply(row);
      return value.apply(spread == 0 ? 3L * row + random.nextInt(3) : random.nextInt(spread));
    };
  }

  private IntFunction<Integer> lengths() {
    IntFunction<Integer> limits = runs(3, () -> pick(List.of(0, 1, 3, 3, 4)));
    return row -> {
      // A rare list is longer than a small page.
      return random.nextInt(rows) == 0
          ? random.nextInt(100)
          : random.nextInt(limits.apply(row) + 1);
    };
  }

  private <T> IntFunction<List<T>> lists(IntFunction<T> element) {
    IntFunction<Integer> lengths = lengths();
    return row -> IntStream.range(0, lengths.apply(row)).mapToObj(i -> element.apply(row)).toList();
  }

  private IntFunction<?> column(Field field) {
    List<Field> children = field.getChildren();
    IntFunction<?> values =
        switch (field.getType().getTypeID()) {
          case Bool -> scalars(n -> n % 2 == 0);
          case Int ->
              field.getType().equals(RandomTable.INT)
                  ? scalars(n -> (int) n - 2)
                  : scalars(n -> n << 20);
          case FloatingPoint -> scalars(n -> n == 4 ? Double.NaN : n / 4.0 - 1);
          case Decimal -> scalars(n -> BigDecimal.valueOf((n - 2) * 1_000_000_007, 3));
          case Utf8 -> scalars(RandomRows::string);
          case List -> lists(column(children.get(0)));
          case Map -> maps(lists(column(children.get(0).getChildren().get(1))));
          case Struct -> structs(children.stream().<IntFunction<?>>map(this::column).toList());
          default -> throw new IllegalArgumentException(field.toString());
        };
    return field.isNullable() ? withNulls(values, /* seldom= */ false) : values;
  }

  private static String string(long n) {
    return n == 3 ? "" : n == 7 ? "é".repeat(100) : "v" + n;
  }

  private static IntFunction<?> structs(List<IntFunction<?>> fields) {
    return row -> cells(fields, row);
  }

  private static IntFunction<?> maps(IntFunction<? extends List<?>> values) {
    return row -> {
      Map<String, Object> map = new HashMap<>();
      values.apply(row).forEach(value -> map.put("k" + map.size(), value));
      return map;
    };
  }

  private IntFunction<String> jsonObject(String path, int depth) {
    Map<String, IntFunction<String>> fields = new LinkedHashMap<>();
    for (int i = random.nextInt(depth == 0 ? 2 : 0, depth == 0 ? 5 : 2); i >= 0; i--) {
      fields.put("k" + i, withNulls(json(path + ".k" + i, depth + 1), /* seldom= */ false));
    }
    return row -> {
      StringJoiner object = new StringJoiner(",", "{", "}");
      fields.forEach(
          (key, field) -> {
            String value = field.apply(row);
            if (value != null) {
              object.add("\"" + key + "\":" + value);
            }
          });
      return object.toString();
    };
  }

  private IntFunction<String> json(String path, int depth) {
    int roll = depth < 4 ? random.nextInt(4 + depth) : -1;
    IntFunction<String> usual;
    if (roll == 0) {
      usual = jsonObject(path, depth);
    } else if (roll == 1) {
      IntFunction<List<String>> lists = lists(json(path + "[]", depth + 1));
      usual = row -> lists.apply(row).stream().collect(joining(",", "[", "]"));
    } else {
      IntFunction<String> types = runs(3, () -> pick(JSON_TYPES));
      IntFunction<Long> numbers = scalars(n -> n);
      usual = row -> jsonScalar(types.apply(row), numbers.apply(row));
      if (pins.isEmpty() || random.nextInt(5) > 0) {
        pins.add(path + " " + types.apply(random.nextInt(rows)));
      }
    }
    IntFunction<Double> strays = runs(3, () -> pick(List.of(0.0, 0.0, 0.0, 0.0, 0.03, 1.0)));
    List<String> others = List.of("null", "7", "7.0", "2.125", "\"other\"", "[]", "{\"z\":1}");
    return row -> random.nextDouble() < strays.apply(row) ? pick(others) : usual.apply(row);
  }

  private static String jsonScalar(String type, long n) {
    return switch (type) {
      case "bigint" -> Long.toString(n);
      case "string" -> '"' + string(n) + '"';
      case "double" -> n + "e-1";
      case "boolean" -> Boolean.toString(n % 2 == 0);
      default -> n + List.of(".5", ".25", ".00").get((int) (n % 3));
    };
  }
}
