package io.varve.tests.spark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Prints each ratio beside its target, once the answers are known to agree: {@code FOLDER CASE...}.
 */
final class BenchmarkReport {
  private static final List<String> TEN =
      IntStream.rangeClosed(1, 10).mapToObj("q%02d"::formatted).toList();

  @SuppressWarnings("InlineFormatString")
  private static final String LINE = "%-20s %-22s %9.2f %9.2f %7.1fx %7.1fx  %s%n";

  private final BenchmarkCase table;
  private final Properties stock;
  private final Properties varve;

  private BenchmarkReport(Path folder, BenchmarkCase table) throws IOException {
    this.table = table;
    this.stock = read(BenchmarkRun.results(folder, table, "stock"));
    this.varve = read(BenchmarkRun.results(folder, table, "varve"));
    for (String key : stock.stringPropertyNames()) {
      if (key.endsWith(".answer") && !stock.get(key).equals(varve.get(key))) {
        throw new IllegalStateException(
            table.name()
                + " "
                + key
                + " is "
                + varve.get(key)
                + ", but stock's is "
                + stock.get(key));
      }
    }
  }

  public static void main(String[] args) throws IOException {
    List<BenchmarkReport> reports = new ArrayList<>();
    Map<String, BenchmarkReport> lastInJvm = new TreeMap<>();
    for (String name : List.of(args).subList(1, args.length)) {
      BenchmarkReport report = new BenchmarkReport(Path.of(args[0]), BenchmarkCase.named(name));
      reports.add(report);
      lastInJvm.put(report.table.spark(), report);
    }
    System.out.printf(
        "%-20s %-22s %9s %9s %8s %8s%n", "table", "", "stock", "Varve", "ratio", "target");
    reports.forEach(BenchmarkReport::printTimes);
    lastInJvm.values().forEach(BenchmarkReport::printMemory);
  }

  private void printTimes() {
    print(table.name(), "ten queries, s", TEN, 1, table.queryTarget());
    String weakest =
        Collections.min(
            TEN, Comparator.comparing(q -> sum(stock, List.of(q)) / sum(varve, List.of(q))));
    print("", "least gain: " + weakest + ", s", List.of(weakest), 1, 1);
    print("", "SELECT *, s", List.of("all"), 1, 1);
    print("", "SELECT sum(id), s", List.of("id"), 1, 1);
    if (table.loadTarget() > 0) {
      print("", "INSERT parse_json, s", List.of("load"), 1, table.loadTarget());
    }
  }

  private void printMemory() {
    if (stock.containsKey("memory")) {
      print("Spark " + table.spark(), "peak memory, GiB", List.of("memory"), 1 << 20, 1);
    }
  }

  private void print(String title, String what, List<String> keys, double unit, double target) {
    double theirs = sum(stock, keys) / unit;
    double ours = sum(varve, keys) / unit;
    System.out.printf(
        Locale.ROOT,
        LINE,
        title,
        what,
        theirs,
        ours,
        theirs / ours,
        target,
        theirs / ours >= target ? "holds" : "MISSED");
  }

  private static double sum(Properties results, List<String> keys) {
    return keys.stream().mapToDouble(key -> Double.parseDouble(results.getProperty(key))).sum();
  }

  private static Properties read(Path file) throws IOException {
    Properties results = new Properties();
    try (var in = Files.newBufferedReader(file)) {
      results.load(in);
    }
    return results;
  }
}
