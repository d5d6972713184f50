package io.varve.cli.input;

import static io.varve.cli.input.Window.END;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/**
 * Splits UTF-8 text into records: lines, indented values, or the elements of one top-level array.
 * It leaves validation to the parser, and takes care that a malformed record doesn't swallow the
 * valid one after it.
 */
final class RecordScanner implements AutoCloseable {
  /**
   * After this many records of exactly one line each, a line whose first and last bytes are
   * matching brackets is taken as a record without a scan.
   */
  private static final int LINES_TO_TRUST = 64;

  /** A first array that is longer than this is taken to be the whole file. */
  private static final int ARRAY_LOOKAHEAD = 32 << 20;

  private static final int MAX_TEXT_BYTES = 1 << 20;
  private static final int RECORD_SEPARATOR = 0x1E;

  private enum Framing {
    LINES,
    VALUES,
    ARRAY_START,
    ARRAY
  }

  private final Window window;
  private Framing framing;
  private long line = 1;
  private int indent;
  private int length;
  private int newlinesInRecord;
  private int oneLineRecords;

  /**
   * Creates a scanner. If {@code lines} is true, each line that is not blank is a record, whatever
   * it holds.
   */
  RecordScanner(InputStream text, boolean lines) {
    this.window = new Window(text);
    this.framing = lines ? Framing.LINES : null;
  }

  /** Moves to the next record, and returns false at the end. */
  boolean next() throws IOException {
    drop();
    skipBlanks();
    if (framing == null) {
      framing = isOneArray() ? Framing.ARRAY_START : Framing.VALUES;
    }
    if (framing == Framing.ARRAY_START || framing == Framing.ARRAY) {
      return nextElement();
    } else if (window.at(0) == END) {
      return false;
    }
    length = framing == Framing.LINES ? trimmed(window.lineEnd(0)) : valueLength();
    return true;
  }

  /** The line on which the record starts, from 1. */
  long line() {
    return line;
  }

  /** The current record's bytes, which are valid until {@link #drop}. */
  ByteBuffer bytes() {
    return window.first(length);
  }

  /** Lets go of the record, which may be large. */
  void drop() {
    window.advance(length);
    line += newlinesInRecord;
    length = 0;
    newlinesInRecord = 0;
  }

  /** Decodes the start of the current record, up to 1 MiB. */
  String text() {
    return UTF_8.decode(window.first(Math.min(length, MAX_TEXT_BYTES))).toString();
  }

  @Override
  public void close() {
    window.close();
  }

  /** Whether the text ends with this record, with not even a newline. */
  boolean endsText() throws IOException {
    return window.at(length) == END;
  }

  boolean isInArray() {
    return framing == Framing.ARRAY;
  }

  /**
   * Skips white space before a record. It skips byte-order marks too, since concatenated files have
   * one each.
   */
  private void skipBlanks() throws IOException {
    while (true) {
      int c = window.at(0);
      if (c == '\n') {
        line++;
        indent = 0;
      } else if (c == 0xEF && window.at(1) == 0xBB && window.at(2) == 0xBF) {
        window.advance(2);
      } else if (Brackets.isSpace(c) || c == RECORD_SEPARATOR) {
        indent++;
      } else {
        return;
      }
      window.advance(1);
    }
  }

  private int valueLength() throws IOException {
    int first = window.at(0);
    if (!Brackets.opens(first)) {
      return trimmed(window.lineEnd(0));
    }
    if (oneLineRecords >= LINES_TO_TRUST) {
      int end = trimmed(window.lineEnd(0));
      if (window.at(end - 1) == (first == '{' ? '}' : ']')) {
        return end;
      }
    }
    int end = Brackets.containerEnd(window, Integer.MAX_VALUE);
    if (end < 0) {
      end = trimmed(endOfBrokenRecord());
    }
    int following = firstOnLine(end);
    boolean sharesLine = Brackets.opens(following) || window.at(trailingBlanksEnd(end) - 1) == '\r';
    if (!sharesLine && following != '\n' && following != END) {
      // Stray text after the value makes the whole line one bad record. Otherwise only a part of it
      // would be loaded.
      end = trimmed(window.lineEnd(end));
    }
    newlinesInRecord = window.countNewlines(end);
    oneLineRecords = newlinesInRecord == 0 && following == '\n' ? oneLineRecords + 1 : 0;
    return end;
  }

  /**
   * Guesses by indentation where a malformed record ends: before the next line that is indented no
   * deeper than the record and doesn't start with a closing bracket.
   */
  private int endOfBrokenRecord() throws IOException {
    int end = window.lineEnd(0);
    while (window.at(end) != END) {
      int text = trailingBlanksEnd(end + 1);
      int c = window.at(text);
      if (text - end - 1 <= indent && c != '\n' && !Brackets.closes(c)) {
        break;
      }
      end = window.lineEnd(text);
    }
    return end;
  }

  /** Whether the text is one array, as opposed to records of which the first is an array. */
  private boolean isOneArray() throws IOException {
    if (window.at(0) != '[') {
      return false;
    }
    int end = Brackets.containerEnd(window, ARRAY_LOOKAHEAD);
    if (end >= 0) {
      return window.at(Brackets.skipSpace(window, end)) == END;
    }
    return end == Brackets.UNFINISHED || firstOnLine(1) == '\n' || firstOnLine(1) == '{';
  }

  private boolean nextElement() throws IOException {
    int separator = window.at(0);
    if (separator == ',' || framing == Framing.ARRAY_START) {
      window.advance(1);
      skipBlanks();
    } else if (separator != ']' && separator != END) {
      throw new IOException("a comma is missing between two elements of the file's array");
    }
    framing = Framing.ARRAY;
    if (window.at(0) == ']' && separator != ',') {
      window.advance(1);
      skipBlanks();
      if (window.at(0) != END) {
        throw new IOException(
            "text follows the file's array. If each line is a record, use --lines");
      }
      return false;
    }
    length = elementLength();
    newlinesInRecord = window.countNewlines(length);
    return true;
  }

  /**
   * Measures the next element of the file's array. A malformed element ends the load, since an
   * array has no safe place to resume after it.
   */
  private int elementLength() throws IOException {
    int first = window.at(0);
    int end =
        Brackets.opens(first)
            ? Brackets.containerEnd(window, Integer.MAX_VALUE)
            : first == '"' ? Brackets.stringEnd(window, 0) : wordEnd();
    if (end == Brackets.UNFINISHED) {
      throw new IOException("the file is cut off before the end of its array");
    } else if (end == Brackets.BROKEN) {
      throw new IOException("the element that starts here lacks a quote, a comma or a bracket");
    } else if (end == 0) {
      throw new IOException("the file's array has a comma too many");
    }
    return end;
  }

  private int wordEnd() throws IOException {
    for (int i = 0; ; i++) {
      int c = window.at(i);
      if (c == END || c == ',' || c == ']' || Brackets.isSpace(c)) {
        return c == END ? Brackets.UNFINISHED : i;
      }
    }
  }

  private int firstOnLine(int from) throws IOException {
    return window.at(trailingBlanksEnd(from));
  }

  /** Skips white space, but not past the end of the line. */
  private int trailingBlanksEnd(int from) throws IOException {
    int i = from;
    while (window.at(i) != '\n' && Brackets.isSpace(window.at(i))) {
      i++;
    }
    return i;
  }

  private int trimmed(int end) throws IOException {
    int i = end;
    while (Brackets.isSpace(window.at(i - 1))) {
      i--;
    }
    return i;
  }
}
