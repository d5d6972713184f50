package io.varve.cli.console;

import java.util.Locale;

/** One line on a terminal's standard error, redrawn as rows are written and erased at the end. */
public final class Progress implements AutoCloseable {
  private static final String ERASE_LINE = "\r\u001b[K";
  private static final long REDRAW_NANOS = 100_000_000;
  private static final int BAR_WIDTH = 24;

  private final Console console;
  private final long started = System.nanoTime();
  private long drawn = started - REDRAW_NANOS;

  public Progress(Console console) {
    this.console = console;
  }

  public double seconds() {
    return (System.nanoTime() - started) / 1e9;
  }

  /**
   * Redraws the line if that is due. {@code done} is a fraction from 0 to 1, or NaN if the total is
   * unknown.
   */
  public void show(long rows, double done) {
    if (console.errWidth() == 0 || System.nanoTime() - drawn < REDRAW_NANOS) {
      return;
    }
    show(Text.count(rows, "row") + "  " + Text.number((long) (rows / seconds())) + "/s", done);
  }

  /** Draws the bar now, with any text after it. */
  public void show(String text, double done) {
    if (console.errWidth() > 0) {
      drawn = System.nanoTime();
      console
          .err()
          .print(ERASE_LINE + Text.clip(bar(done) + text, Math.max(1, console.errWidth() - 1)));
      console.err().flush();
    }
  }

  private static String bar(double done) {
    if (Double.isNaN(done)) {
      return "";
    }
    double share = Math.min(done, 1);
    int filled = (int) (share * BAR_WIDTH);
    return "█".repeat(filled)
        + "░".repeat(BAR_WIDTH - filled)
        + String.format(Locale.ROOT, " %3.0f%%  ", Math.floor(share * 100));
  }

  @Override
  public void close() {
    if (console.errWidth() > 0) {
      console.err().print(ERASE_LINE);
      console.err().flush();
    }
  }
}
