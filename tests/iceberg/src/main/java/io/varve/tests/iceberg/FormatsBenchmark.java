package io.varve.tests.iceberg;

import io.varve.iceberg.VarveIceberg;
import io.varve.internal.Settings;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.flink.types.variant.BinaryVariant;
import org.apache.flink.types.variant.BinaryVariantInternalBuilder;

/** Times Iceberg's row API with Varve beneath it and without, on one thread. */
public final class FormatsBenchmark {
  private static final int WARM_UP_ROWS = 30_000;
  private static final int MAX_RUNS = 5;
  private static final double ENOUGH_SECONDS = 2;
  private static final double MIB = 1 << 20;

  /** Returns a number that must not depend on who did the work. */
  private interface Job {
    long run(Runnable afterRow) throws IOException;
  }

  private record Result(long answer, double seconds, long bytes) {}

  private final List<BinaryVariant> variants;
  private final Path folder;
  private final boolean measured;

  private FormatsBenchmark(List<BinaryVariant> variants, Path folder, boolean measured) {
    this.variants = variants;
    this.folder = folder;
    this.measured = measured;
  }

  /** Takes a file of JSON Lines and a folder for scratch files. */
  public static void main(String[] arguments) throws IOException {
    List<BinaryVariant> variants = new ArrayList<>();
    try (BufferedReader lines = Files.newBufferedReader(Path.of(arguments[0]))) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        variants.add(BinaryVariantInternalBuilder.parseJson(line, false));
      }
    }
    Path folder = Path.of(arguments[1]);
    System.setProperty(Settings.STRICT, "true");
    VarveIceberg.install();

    new FormatsBenchmark(
            variants.subList(0, Math.min(WARM_UP_ROWS, variants.size())), folder, false)
        .run();
    System.out.printf("Iceberg's row API, %,d rows, one thread%n", variants.size());
    System.out.printf(
        "%-30s %8s %8s %7s %-12s %9s %9s %s%n",
        "", "stock s", "Varve s", "ratio", " target", "stock MiB", "Varve MiB", " at most stock's");
    new FormatsBenchmark(variants, folder, true).run();
  }

  private void run() throws IOException {
    for (boolean shredded : new boolean[] {true, false}) {
      run(RowApi.records(), shredded);
      run(RowApi.flinkRows(), shredded);
    }
  }

  private <D> void run(RowApi<D> api, boolean shredded) throws IOException {
    String name = api.rowClass().getSimpleName() + (shredded ? " shredded " : " unshredded ");
    double target = shredded ? 3 : 1;
    // Both sides read the file that stock wrote.
    Path source = folder.resolve("stock.parquet");
    Path output = folder.resolve("output.parquet");
    report(
        name + "write",
        target,
        measureWrite(false, api, source, shredded),
        measureWrite(true, api, output, shredded));
    Job read = afterRow -> api.read(source, afterRow);
    report(
        name + "read", target, measure(false, read, () -> read), measure(true, read, () -> read));
    Job compact = afterRow -> api.compact(source, output, shredded, afterRow);
    report(
        name + "compaction",
        target,
        measure(false, compact, () -> compact),
        measure(true, compact, () -> compact));
  }

  /** The best time of up to five runs. Making a job is not timed. */
  private double seconds(Supplier<Job> jobs) throws IOException {
    double best = Double.MAX_VALUE;
    double total = 0;
    for (int run = 0; run < MAX_RUNS && (run < 2 || total < ENOUGH_SECONDS); run++) {
      Job job = jobs.get();
      System.gc();
      long start = System.nanoTime();
      job.run(() -> {});
      double seconds = (System.nanoTime() - start) / 1e9;
      best = Math.min(best, seconds);
      total += seconds;
    }
    return best;
  }

  private Result measure(boolean varve, Job forMemory, Supplier<Job> forTime) throws IOException {
    System.setProperty(Settings.ENABLED, String.valueOf(varve));
    if (!measured) {
      return new Result(forTime.get().run(() -> {}), 0, 0);
    }
    PeakMemory memory = new PeakMemory(variants.size());
    long answer = forMemory.run(memory::afterRow);
    long bytes = memory.bytes();
    return new Result(answer, seconds(forTime), bytes);
  }

  /** Iceberg's Variant objects cache what is read of them, so each run gets new rows. */
  private <D> Result measureWrite(boolean varve, RowApi<D> api, Path file, boolean shredded)
      throws IOException {
    return measure(
        varve,
        afterRow -> api.write(() -> api.rows(variants).iterator(), file, shredded, afterRow),
        () -> {
          List<D> rows = api.rows(variants).toList();
          return afterRow -> api.write(rows, file, shredded, afterRow);
        });
  }

  private void report(String name, double target, Result stock, Result varve) {
    if (stock.answer() != varve.answer()) {
      throw new IllegalStateException(name + ": " + stock + " differs from " + varve);
    }
    if (measured) {
      double ratio = stock.seconds() / varve.seconds();
      System.out.printf(
          "%-30s %8.3f %8.3f %6.2fx  %.0fx %-8s %9.1f %9.1f  %s%n",
          name,
          stock.seconds(),
          varve.seconds(),
          ratio,
          target,
          verdict(ratio >= target),
          stock.bytes() / MIB,
          varve.bytes() / MIB,
          verdict(varve.bytes() <= stock.bytes()));
    }
  }

  private static String verdict(boolean holds) {
    return holds ? "holds" : "MISSED";
  }
}
