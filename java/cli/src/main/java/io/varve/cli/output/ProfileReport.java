package io.varve.cli.output;

import io.varve.ReadProfile;
import io.varve.ReadProfile.Counter;
import io.varve.cli.console.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Formats a reader's profile, with a line for each counter. */
public final class ProfileReport {
  private ProfileReport() {}

  public static List<String> lines(ReadProfile profile, long elapsedNanos) {
    List<String> lines = new ArrayList<>();
    for (Counter counter : Counter.values()) {
      long count = profile.get(counter);
      lines.add(
          switch (counter) {
            case REBUILD_NANOS -> line("time rebuilding", millis(count));
            case WAIT_NANOS -> line("time waiting for storage", millis(count));
            default ->
                line(counter.name().toLowerCase(Locale.ROOT).replace('_', ' '), Text.number(count));
          });
    }
    lines.add(line("time in all", millis(elapsedNanos)));
    return lines;
  }

  private static String line(String label, String value) {
    return String.format(Locale.ROOT, "%-25s%14s", label, value);
  }

  private static String millis(long nanos) {
    return String.format(Locale.ROOT, "%,.1f ms", nanos / 1e6);
  }
}
