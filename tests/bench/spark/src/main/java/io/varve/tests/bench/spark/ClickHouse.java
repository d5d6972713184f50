package io.varve.tests.bench.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.varve.tests.bench.spark.Harness.Answer;
import io.varve.tests.support.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** ClickHouse with the events in its JSON type, as a peer in CPU time. */
final class ClickHouse implements AutoCloseable {
  private static final int ROUNDS = 2;

  private final Process process;

  ClickHouse(String python, Path events, Path folder) throws IOException {
    String script = Workload.ROOT.resolve("tests/bench/clickhouse/run.py").toString();
    process =
        new ProcessBuilder(
                python, script, events.toString(), folder.resolve("clickhouse").toString())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
  }

  /** Takes the ten queries and the explode. The two take turns, since a machine's speed drifts. */
  void compare(Harness bench, List<String> queries, List<Answer> expected) throws Exception {
    double[] ours = new double[queries.size()];
    Arrays.fill(ours, Double.MAX_VALUE);
    double[] theirs = ours.clone();
    for (int round = 0; round < ROUNDS; round++) {
      for (int i = 0; i < queries.size(); i++) {
        theirs[i] = Math.min(theirs[i], cpuSeconds(i, expected.get(i)));
        ours[i] = Math.min(ours[i], bench.ask(queries.get(i)).sameAs(expected.get(i)).time().cpu());
      }
    }
    System.out.println(
        "  CPU seconds of Varve's tasks on Iceberg, and of ClickHouse on its JSON type");
    int explode = queries.size() - 1;
    for (int i = 0; i < explode; i++) {
      report("q%02d".formatted(i + 1), ours[i], theirs[i], "1.1");
    }
    report(
        "the ten",
        Arrays.stream(ours, 0, explode).sum(),
        Arrays.stream(theirs, 0, explode).sum(),
        "0.5");
    report("explode", ours[explode], theirs[explode], "2");
  }

  private double cpuSeconds(int query, Answer expected) throws IOException {
    process.outputWriter(UTF_8).append(query + "\n").flush();
    String line = process.inputReader(UTF_8).readLine();
    if (line == null) {
      throw new IOException("ClickHouse ended before it answered query " + (query + 1));
    }
    List<String> parts = List.of(line.split("\t", -1));
    if (!comparable(expected.rows()).equals(comparable(parts.subList(1, parts.size())))) {
      throw new IllegalStateException("ClickHouse answers " + parts + " for " + expected.rows());
    }
    return Double.parseDouble(parts.get(0));
  }

  /** It prints a whole Variant in another way, and a whole double with no fraction. */
  private static List<String> comparable(List<String> rows) {
    return rows.stream()
        .map(row -> row.replaceFirst(",\\{.*", "]").replaceAll("\\.0(?=[,\\]])", ""))
        .sorted()
        .toList();
  }

  private static void report(String what, double ours, double theirs, String target) {
    System.out.printf(
        "    %-8s %6.3f %6.3f %5.2f (target: at most %s)%n",
        what, ours, theirs, ours / theirs, target);
  }

  @Override
  public void close() throws IOException {
    process.getOutputStream().close();
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException("ClickHouse ended with status " + process.exitValue());
    }
  }
}
