package io.varve.tests.bench.spark;

import io.varve.internal.scan.FileLayout;
import io.varve.internal.storage.Source;
import io.varve.tests.spark.Kind;
import java.io.IOException;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * The files that inference gives, against stock's shredded ones: their size, and stock's time on
 * them.
 */
final class InferenceBenchmark {
  private static final int ROUNDS = 3;

  private InferenceBenchmark() {}

  /** Takes the megabytes of the large size, and the sets. */
  public static void main(String[] arguments) throws Exception {
    System.out.printf(
        "%nInferred files against stock's shredded ones: size (target: at most 1), and stock's time to read them (1.5)%n");
    try (Harness bench = new Harness()) {
      for (String set : JsonSet.available(arguments[1]).stream().filter(JsonSet::isReal).toList()) {
        for (long megabytes : LongStream.of(0, Long.parseLong(arguments[0])).distinct().toArray()) {
          for (boolean shuffled : List.of(false, true)) {
            JsonSet.asTexts(
                bench.spark, JsonSet.file(set, megabytes * 1_000_000, shuffled, bench.folder));
            System.out.printf(
                "  %-14s%-10s%-10s Iceberg %s  Paimon %s%n",
                set,
                megabytes == 0 ? "own size" : megabytes + " MB",
                shuffled ? "shuffled" : "in order",
                compare(bench, Kind.ICEBERG),
                compare(bench, Kind.PAIMON_APPEND));
          }
        }
      }
    }
  }

  private static String compare(Harness bench, Kind kind) throws Exception {
    String theirs = bench.asStock(() -> bench.load(kind, "theirs", true));
    String ours = bench.load(kind, "ours", true);
    double time = bench.asStock(() -> readRatio(bench, ours, theirs));
    return "%5.3f %5.2f (%3d paths, stock %3d)"
        .formatted(
            (double) bench.bytes(kind, "ours") / bench.bytes(kind, "theirs"),
            time,
            paths(bench, kind, "ours"),
            paths(bench, kind, "theirs"));
  }

  /** The tables take turns, since the first to be read pays for compiling stock's reader. */
  private static double readRatio(Harness bench, String ours, String theirs) throws Exception {
    double[] least = {Double.MAX_VALUE, Double.MAX_VALUE};
    for (int turn = 0; turn < 2 * ROUNDS; turn++) {
      Dataset<Row> table = bench.spark.table(turn % 2 == 0 ? ours : theirs);
      least[turn % 2] = Math.min(least[turn % 2], bench.once(() -> Harness.drain(table)).clock());
    }
    return least[0] / least[1];
  }

  private static long paths(Harness bench, Kind kind, String name) throws IOException {
    return FileLayout.read(Source.of(bench.files(kind, name).get(0))).paths().size();
  }
}
