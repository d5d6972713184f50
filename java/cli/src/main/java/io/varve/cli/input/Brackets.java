package io.varve.cli.input;

import static io.varve.cli.input.Window.END;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/**
 * Finds where JSON values end, by brackets and quotes alone. Offsets are relative to a {@link
 * Window}'s start.
 */
final class Brackets {
  /**
   * The result for a value that can never close, because a string has a line break or a new line
   * starts without a separator.
   */
  static final int BROKEN = -1;

  /** The result when the text, or the part that is searched, ends inside the value. */
  static final int UNFINISHED = -2;

  private Brackets() {}

  static boolean opens(int c) {
    return c == '{' || c == '[';
  }

  static boolean closes(int c) {
    return c == '}' || c == ']';
  }

  static boolean isSpace(int c) {
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
  }

  /**
   * Returns the offset after the object or array at the window's start, or else {@link #BROKEN} or
   * {@link #UNFINISHED}.
   */
  static int containerEnd(Window window, int searchLimit) throws IOException {
    int depth = 0;
    boolean afterValue = false;
    boolean newLine = false;
    int i = 0;
    while (i < searchLimit) {
      int c = window.at(i);
      if (c == END) {
        return UNFINISHED;
      } else if (isSpace(c)) {
        newLine |= c == '\n';
        i++;
        continue;
      }
      boolean separator = c == ',' || c == ':';
      if (newLine && afterValue && !separator && !closes(c)) {
        return BROKEN;
      }
      newLine = false;
      afterValue = !separator && !opens(c);
      i = c == '"' ? stringEnd(window, i) : i + 1;
      depth += opens(c) ? 1 : closes(c) ? -1 : 0;
      if (i < 0 || depth == 0) {
        return i;
      }
    }
    return UNFINISHED;
  }

  /** Whether text ends inside the object or array that it starts with. */
  static boolean isUnfinished(InputStream text) {
    try (Window window = new Window(text)) {
      return opens(window.at(0)) && containerEnd(window, Integer.MAX_VALUE) == UNFINISHED;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Returns the offset after the string whose opening quote is at {@code from}, or else {@link
   * #BROKEN} or {@link #UNFINISHED}.
   */
  static int stringEnd(Window window, int from) throws IOException {
    int i = from + 1;
    while (true) {
      int c = window.at(i++);
      if (c == '"') {
        return i;
      } else if (c == '\n' || c == END) {
        return c == END ? UNFINISHED : BROKEN;
      } else if (c == '\\' && window.at(i) != '\n') {
        i++;
      }
    }
  }

  /** The offset of the first byte from {@code from} that is not white space, or of the end. */
  static int skipSpace(Window window, int from) throws IOException {
    int i = from;
    while (isSpace(window.at(i))) {
      i++;
    }
    return i;
  }
}
