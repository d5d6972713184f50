package io.varve.tests.spark;

import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Counts a suite's statements for each kind of table. */
final class Tally {
  enum Count {
    STATEMENTS,
    NATIVE,
    WITH_ROWS,
    FAILED_IN_BOTH,
    UNDETERMINED,
    DIFFERENT
  }

  private final Map<Kind, Map<Count, Integer>> counts = new TreeMap<>();

  void add(Kind kind, Count count) {
    row(kind).merge(count, 1, Integer::sum);
  }

  void addAll(Tally other) {
    other.counts.forEach(
        (kind, row) -> row.forEach((count, n) -> row(kind).merge(count, n, Integer::sum)));
  }

  private Map<Count, Integer> row(Kind kind) {
    return counts.computeIfAbsent(kind, unused -> new EnumMap<>(Count.class));
  }

  int total(Count count) {
    return counts.values().stream().mapToInt(row -> row.getOrDefault(count, 0)).sum();
  }

  /** The statements that didn't fail in both JVMs. */
  int answered() {
    return total(Count.STATEMENTS) - total(Count.FAILED_IN_BOTH);
  }

  void print(String suite) {
    counts.forEach(
        (kind, row) ->
            System.out.printf(
                "%s on Spark %s, %s: %s%n", suite, Sql.SPARK.version(), kind, describe(row)));
  }

  private static String describe(Map<Count, Integer> row) {
    return Stream.of(Count.values())
        .map(count -> row.getOrDefault(count, 0) + " " + count.name().replace('_', ' '))
        .collect(Collectors.joining(", "))
        .toLowerCase(Locale.ROOT);
  }
}
