package io.varve.tests.bench;

import com.sun.management.OperatingSystemMXBean;
import io.varve.cli.Main;
import io.varve.cli.console.Console;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/** Runs a benchmark that needs no Spark, and gives it a size, a folder, a timer and a report. */
public final class Bench implements AutoCloseable {
  /** Something to time. */
  interface Work {
    void run() throws IOException;
  }

  /** What a timer counts. A busy machine disturbs the CPU times little. */
  enum Clock {
    WALL,
    PROCESS_CPU,
    THREAD_CPU;

    double seconds() {
      long nanos =
          switch (this) {
            case WALL -> System.nanoTime();
            case PROCESS_CPU ->
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class)
                    .getProcessCpuTime();
            case THREAD_CPU -> ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
          };
      return nanos / 1e9;
    }

    /** The seconds of the fastest of some runs. */
    double best(int runs, Work work) throws IOException {
      double best = Double.MAX_VALUE;
      for (int run = 0; run < runs; run++) {
        double started = seconds();
        work.run();
        best = Math.min(best, seconds() - started);
      }
      return best;
    }
  }

  final int rows;
  final Path scratch;
  private int targets;
  private int missed;

  private Bench(String[] arguments, int defaultRows) throws IOException {
    boolean sized =
        arguments.length == 2
            && arguments[0].equals("--rows")
            && arguments[1].matches("[1-9]\\d{2,7}");
    if (arguments.length > 0 && !sized) {
      System.err.println(
          "The one flag is --rows N, from 100 to 99999999. The default is " + defaultRows);
      System.exit(2);
    }
    rows = sized ? Integer.parseInt(arguments[1]) : defaultRows;
    scratch = Files.createTempDirectory("varve-bench");
  }

  /** The arguments are {@code NAME [--rows N]}. */
  public static void main(String[] arguments) throws IOException {
    String[] flags = Arrays.copyOfRange(arguments, 1, arguments.length);
    try (Bench bench = new Bench(flags, arguments[0].equals("rewrite") ? 300_000 : 40_000)) {
      switch (arguments[0]) {
        case "rewrite" -> RewriteBenchmark.run(bench);
        case "scaling" -> ScalingBenchmark.run(bench);
        default -> throw new IllegalArgumentException("There is no benchmark " + arguments[0]);
      }
      bench.heading(format("Targets met: %d of %d", bench.targets - bench.missed, bench.targets));
    }
  }

  /** Runs the command in this JVM. */
  static void varve(Object... arguments) throws IOException {
    Console quiet =
        new Console(
            InputStream.nullInputStream(), OutputStream.nullOutputStream(), System.err, 0, 0);
    if (Main.run(quiet, Stream.of(arguments).map(Object::toString).toArray(String[]::new)) != 0) {
      throw new IOException("varve " + arguments[0] + " failed");
    }
  }

  static String format(String format, Object... arguments) {
    return String.format(Locale.ROOT, format, arguments);
  }

  void heading(String text) {
    System.out.println("\n" + text);
  }

  /** A ratio that has no target. */
  void show(String what, double ratio) {
    print(what, ratio, "");
  }

  void atMost(String what, double ratio, double target) {
    targets++;
    missed += ratio <= target ? 0 : 1;
    print(
        what, ratio, format("target: at most %.1fx%s", target, ratio <= target ? "" : "  MISSED"));
  }

  private static void print(String what, double ratio, String verdict) {
    System.out.println(format("  %-62s %7.2fx  %s", what, ratio, verdict).stripTrailing());
  }

  @Override
  public void close() throws IOException {
    PathUtils.deleteDirectory(scratch);
  }
}
