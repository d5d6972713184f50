package io.varve.tests.bench;

import io.varve.internal.batch.NativeMemory;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;

/** Loads and reads a table with one thing at its usual size, and then at ten times that. */
final class ScalingBenchmark {
  private static final int RUNS = 3;

  private record Input(int rows, int fields, int distinctKeys, int partitions) {}

  private record Cost(double seconds, long nativeBytes) {}

  private final Bench bench;
  private int tables;

  private ScalingBenchmark(Bench bench) {
    this.bench = bench;
  }

  static void run(Bench bench) throws IOException {
    ScalingBenchmark scaling = new ScalingBenchmark(bench);
    int rows = bench.rows;
    scaling.measure(new Input(rows, 20, 20, 10));
    scaling.compare("Rows, from " + rows, times -> new Input(rows * times, 20, 20, 1));
    scaling.compare(
        "Fields in a record, from 20", times -> new Input(rows, 20 * times, 20 * times, 1));
    scaling.compare("Distinct keys, from 10000", times -> new Input(rows, 20, 10_000 * times, 1));
    scaling.compare("Open partitions, from 100", times -> new Input(rows, 20, 20, 100 * times));
  }

  private void compare(String what, IntFunction<Input> input) throws IOException {
    List<Cost> usual = measure(input.apply(1));
    List<Cost> tenfold = measure(input.apply(10));
    bench.heading(what + ", at ten times");
    for (int step = 0; step < usual.size(); step++) {
      String name = step == 0 ? "load" : "read";
      Cost from = usual.get(step);
      Cost to = tenfold.get(step);
      bench.atMost(
          Bench.format("%s: %.2f s to %.2f s", name, from.seconds(), to.seconds()),
          to.seconds() / from.seconds(),
          10);
      bench.atMost(
          Bench.format(
              "%s: %.1f MB to %.1f MB of native memory",
              name, from.nativeBytes() / 1e6, to.nativeBytes() / 1e6),
          (double) to.nativeBytes() / from.nativeBytes(),
          10);
    }
  }

  /** The costs of a load into a new Iceberg table, and of reading its whole values. */
  private List<Cost> measure(Input input) throws IOException {
    Path records = records(input);
    return List.of(
        cost(
            () ->
                Bench.varve(
                    "load",
                    records,
                    table(++tables),
                    "--column=$.part:int",
                    "--partition-by=part")),
        cost(() -> Bench.varve("read", table(tables))));
  }

  private String table(int number) {
    return "iceberg:" + bench.scratch.resolve("table-" + number);
  }

  private static Cost cost(Bench.Work work) throws IOException {
    long before = NativeMemory.usage().current();
    NativeMemory.resetPeak();
    return new Cost(Bench.Clock.WALL.best(RUNS, work), NativeMemory.usage().peak() - before);
  }

  private Path records(Input input) throws IOException {
    Path file = bench.scratch.resolve("records.jsonl");
    Random random = new Random(1);
    try (BufferedWriter out = Files.newBufferedWriter(file)) {
      for (int row = 0; row < input.rows(); row++) {
        out.write("{\"part\":" + row % input.partitions());
        for (int field = 0; field < input.fields(); field++) {
          long key = ((long) row * input.fields() + field) % input.distinctKeys();
          String number = Integer.toString(random.nextInt(100_000));
          out.write(",\"key_" + key + "\":" + (key % 2 == 0 ? number : "\"text " + number + "\""));
        }
        out.write("}\n");
      }
    }
    return file;
  }
}
