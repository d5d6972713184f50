package io.varve.cli.input;

import io.varve.cli.console.CommandException;
import java.util.regex.Pattern;

/**
 * Recognizes a CSV file by its first lines, and refuses the whole file, since skipping every line
 * as a bad record would help nobody.
 */
final class TabularCheck {
  private static final Pattern QUOTED = Pattern.compile("\"[^\"]*+\"");
  private static final Pattern ESCAPE = Pattern.compile("\\\\.");
  private static final String DELIMITERS = ",;\t|";

  private final String file;
  private String header;
  private boolean done;

  TabularCheck(String file) {
    this.file = file;
  }

  void see(RecordScanner record) {
    if (done) {
      return;
    }
    if (record.isInArray() || Brackets.opens(record.bytes().get(0))) {
      done = true;
      return;
    }
    String line = QUOTED.matcher(ESCAPE.matcher(record.text()).replaceAll("")).replaceAll("");
    if (header == null) {
      header = line;
      return;
    }
    done = true;
    if (DELIMITERS
        .chars()
        .anyMatch(c -> count(header, c) > 0 && count(header, c) == count(line, c))) {
      throw CommandException.failure(
          file + " looks like CSV or another delimited format, not JSON",
          "Convert it to JSON Lines first, with one object for each row.");
    }
  }

  private static long count(String line, int delimiter) {
    return line.chars().filter(c -> c == delimiter).count();
  }
}
