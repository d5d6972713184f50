package io.varve.cli;

import io.varve.WrittenFile;
import io.varve.cli.console.Console;
import io.varve.cli.console.Text;
import io.varve.cli.table.Target;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/**
 * The summary that is printed at the end of a load or a copy.
 *
 * @param jsonBytes the length of the text that was loaded, or 0 for a copy
 */
record Summary(long rows, long jsonBytes, List<WrittenFile> files, double seconds) {
  private static final int LISTED_PATHS = 12;

  void print(String verb, Target target, Console console) throws IOException {
    console.print(verb + " " + Text.count(rows, "row") + " into " + target);
    if (rows == 0) {
      return;
    }
    String stored =
        Text.bytes(files.stream().mapToLong(WrittenFile::length).sum())
            + " in "
            + Text.count(files.size(), "file");
    String speed =
        String.format(
            Locale.ROOT, "%.1f s, %s rows/s", seconds, Text.number((long) (rows / seconds)));
    if (jsonBytes > 0) {
      stored = Text.bytes(jsonBytes) + " of JSON became " + stored;
      speed += ", " + Text.bytes((long) (jsonBytes / seconds)) + "/s";
    }
    console.print("  " + stored);
    console.print("  " + speed);
    printPaths(target, console);
  }

  private void printPaths(Target target, Console console) throws IOException {
    List<String> paths =
        files.stream()
            .flatMap(file -> file.columns().stream())
            .flatMap(column -> column.path().stream())
            .distinct()
            .toList();
    if (paths.isEmpty()) {
      console.print("  No paths shredded");
      return;
    }
    String line = "  " + Text.count(paths.size(), "path") + " shredded: ";
    if (console.outWidth() == 0 || paths.size() <= LISTED_PATHS) {
      console.print(line + String.join(", ", paths));
    } else {
      console.print(line + String.join(", ", paths.subList(0, LISTED_PATHS)) + ", …");
      console.print("  To see them all: varve inspect " + Text.shellWord(target.toString()));
    }
  }
}
