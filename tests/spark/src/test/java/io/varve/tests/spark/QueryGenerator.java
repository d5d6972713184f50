package io.varve.tests.spark;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes random queries on a table {@code (id, v)}, with paths and constants from its own data. */
final class QueryGenerator {
  /** A path, and the text of a value that one row has there. */
  record Sample(String path, String value) {}

  private static final List<String> TYPES =
      List.of(
          "string",
          "string",
          "bigint",
          "bigint",
          "int",
          "smallint",
          "tinyint",
          "double",
          "double",
          "float",
          "boolean",
          "decimal(10,2)",
          "decimal(38,10)",
          "date",
          "timestamp",
          "timestamp_ntz",
          "binary");
  private static final List<String> OTHER_TYPES =
      List.of("variant", "array<string>", "map<string,variant>", "struct<a: int>");

  private final Random random;
  private final List<Sample> samples;
  private final String table;
  private boolean strict;

  QueryGenerator(Random random, List<Sample> samples, String table) {
    this.random = random;
    this.samples = samples;
    this.table = table;
  }

  String next() {
    strict = random.nextInt(3) == 0;
    return switch (random.nextInt(8)) {
      case 0, 1 -> "SELECT id, %s FROM %s".formatted(columns("v", strict ? 2 : 12), table);
      case 2, 3 ->
          "SELECT id, %s FROM %s WHERE %s".formatted(columns("v", 3), table, condition("v", 2));
      case 4 ->
          "SELECT %s, count(%s), max(%s) FROM %s WHERE %s GROUP BY 1"
              .formatted(
                  scalar("v"), scalar("v"), get("v", sample(), "bigint"), table, condition("v", 1));
      case 5 ->
          "SELECT a.id, %s, %s FROM %s a %s JOIN %3$s b ON a.id = b.id * 2 AND %s"
              .formatted(
                  columns("a.v", 2),
                  columns("b.v", 2),
                  table,
                  pick(List.of("INNER", "LEFT", "FULL")),
                  condition("b.v", 1));
      case 6 ->
          "SELECT id, rank() OVER (PARTITION BY %s ORDER BY %s), IF(%s, %s, NULL) FROM %s"
              .formatted(scalar("v"), scalar("v"), condition("v", 1), scalar("v"), table);
      default -> "SELECT id, v FROM %s WHERE %s".formatted(table, condition("v", 1));
    };
  }

  private String columns(String column, int count) {
    return Stream.generate(
            () ->
                random.nextInt(6) == 0 ? get(column, sample(), pick(OTHER_TYPES)) : scalar(column))
        .limit(count)
        .collect(Collectors.joining(", "));
  }

  private String scalar(String column) {
    Sample sample = sample();
    return get(column, sample, typeFor(sample));
  }

  private String get(String column, Sample sample, String type) {
    String prefix = strict && random.nextBoolean() ? "" : "try_";
    return random.nextInt(5) == 0
        ? "%scast(variant_get(%s, %s) AS %s)".formatted(prefix, column, quote(sample.path()), type)
        : "%svariant_get(%s, %s, '%s')".formatted(prefix, column, quote(sample.path()), type);
  }

  private String condition(String column, int depth) {
    if (depth > 0 && random.nextBoolean()) {
      return "%s(%s %s %s)"
          .formatted(
              pick(List.of("", "", "NOT ")),
              condition(column, depth - 1),
              pick(List.of("AND", "OR", "OR")),
              condition(column, depth - 1));
    }
    Sample sample = sample();
    String type = typeFor(sample);
    String operand = get(column, sample, type);
    String constant = "try_cast(%s AS %s)".formatted(quote(sample.value()), type);
    return switch (random.nextInt(10)) {
      case 0 -> operand + " IS NULL";
      case 1 -> operand + " IS NOT NULL";
      case 2 -> "%s IN (%s, try_cast('0' AS %s))".formatted(operand, constant, type);
      case 3 ->
          "startswith(%s, left(%s, 2))"
              .formatted(get(column, sample, "string"), quote(sample.value()));
      case 4 ->
          pick(List.of("id % 3 = 0", column + " IS NOT NULL"))
              .replace("id", column.replace("v", "id"));
      default ->
          operand + pick(List.of(" = ", " <> ", " < ", " <= ", " > ", " >= ", " <=> ")) + constant;
    };
  }

  /** Half of the time, a type that the sampled value has. */
  private String typeFor(Sample sample) {
    if (random.nextBoolean()) {
      return pick(TYPES);
    }
    return sample.value().matches("-?\\d+")
        ? "bigint"
        : sample.value().matches("-?[\\d.]+") ? "double" : "string";
  }

  private Sample sample() {
    return pick(samples);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static String quote(String text) {
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'";
  }
}
