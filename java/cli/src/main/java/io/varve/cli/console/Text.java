package io.varve.cli.console;

import java.util.Locale;
import org.jline.utils.WCWidth;

/** Text and figures as people read them in a terminal. */
public final class Text {
  private static final String[] BYTE_UNITS = {"kB", "MB", "GB", "TB", "PB"};

  private Text() {}

  /** Escapes what could move the cursor, change colours or reorder the line. */
  public static String printable(String text) {
    StringBuilder safe = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (Character.isISOControl(c) || changesLayout(c)) {
        safe.append(String.format("\\u%04x", (int) c));
      } else {
        safe.append(c);
      }
    }
    return safe.toString();
  }

  /**
   * Whether a character is a Unicode line or paragraph separator, or a bidirectional override or
   * isolate.
   */
  private static boolean changesLayout(char c) {
    return (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
  }

  /** The terminal columns that printable text takes. */
  public static int width(String text) {
    return text.codePoints().map(Text::width).sum();
  }

  private static int width(int codePoint) {
    return Math.max(0, WCWidth.wcwidth(codePoint));
  }

  /** Cuts printable text to a width, with an ellipsis. */
  public static String clip(String text, int width) {
    if (width(text) <= width) {
      return text;
    }
    int end = 0;
    int room = width - 1;
    while (width(text.codePointAt(end)) <= room) {
      room -= width(text.codePointAt(end));
      end = text.offsetByCodePoints(end, 1);
    }
    return text.substring(0, end) + "…";
  }

  public static String number(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  /** Formats a count with its noun, such as {@code 1 file} or {@code 1,200 files}. */
  public static String count(long number, String noun) {
    return number(number) + " " + noun + (number == 1 ? "" : "s");
  }

  public static String bytes(long bytes) {
    if (bytes < 1000) {
      return bytes + " B";
    }
    double scaled = bytes / 1000.0;
    int unit = 0;
    while (scaled >= 999.95 && unit < BYTE_UNITS.length - 1) {
      scaled /= 1000;
      unit++;
    }
    return String.format(Locale.ROOT, "%.1f %s", scaled, BYTE_UNITS[unit]);
  }

  /** Formats a fraction as a percentage. It never rounds to 0% or to 100%, so those are exact. */
  public static String share(long part, long whole) {
    if (part == 0 || part == whole) {
      return part == 0 ? "0%" : "100%";
    }
    double percent = 100.0 * part / whole;
    if (percent < 0.1 || (percent > 99.9 && part < whole)) {
      return percent < 0.1 ? "<0.1%" : ">99.9%";
    }
    return String.format(Locale.ROOT, "%.1f%%", percent);
  }

  /** Quotes a word for a POSIX shell, where it needs that. */
  public static String shellWord(String word) {
    if (word.matches("[\\w./:=,@+-]+")) {
      return word;
    }
    return word.contains("'")
        ? '"' + word.replaceAll("[\"$`\\\\]", "\\\\$0") + '"'
        : "'" + word + "'";
  }
}
