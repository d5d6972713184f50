package io.varve.tests.spark;

import java.util.List;

/**
 * A table of the benchmark, with the speed-ups that it must show.
 *
 * @param updated whether a tenth of the rows are written again, and left for the reader to merge
 * @param loadTarget 0 where loading is not compared
 */
record BenchmarkCase(
    String name,
    Kind kind,
    boolean shredded,
    boolean updated,
    double queryTarget,
    double loadTarget) {
  static final List<BenchmarkCase> ALL =
      List.of(
          new BenchmarkCase("iceberg-shredded", Kind.ICEBERG, true, false, 25, 4),
          new BenchmarkCase("iceberg-unshredded", Kind.ICEBERG, false, false, 2.5, 3),
          new BenchmarkCase("append-shredded", Kind.PAIMON_APPEND, true, false, 25, 4),
          new BenchmarkCase("append-unshredded", Kind.PAIMON_APPEND, false, false, 2.5, 3),
          new BenchmarkCase("keyed-shredded", Kind.PAIMON_KEYED, true, false, 25, 2),
          new BenchmarkCase("keyed-unshredded", Kind.PAIMON_KEYED, false, false, 2.5, 2),
          new BenchmarkCase("keyed-merging", Kind.PAIMON_KEYED, true, true, 3, 0),
          new BenchmarkCase("parquet-shredded", Kind.PARQUET, true, false, 20, 0));

  static BenchmarkCase named(String name) {
    return ALL.stream()
        .filter(each -> each.name.equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "No case "
                        + name
                        + " among "
                        + ALL.stream().map(BenchmarkCase::name).toList()));
  }

  /** Plain Parquet is compared on the Spark that has a pushdown of its own. */
  String spark() {
    return kind == Kind.PARQUET ? "4.1" : "4.0";
  }
}
