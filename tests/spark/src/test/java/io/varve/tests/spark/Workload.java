package io.varve.tests.spark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;

/** The events and the ten queries of tests/workload. */
public final class Workload {
  public static final Path ROOT = Path.of(System.getProperty("varve.root"));

  private Workload() {}

  static List<String> queries(String table) throws IOException {
    return queriesIn("queries.sql").stream()
        .map(query -> query.replace("FROM events", "FROM " + table))
        .toList();
  }

  /** The queries of a file under tests/workload. */
  public static List<String> queriesIn(String file) throws IOException {
    String text = Files.readString(ROOT.resolve("tests/workload").resolve(file));
    return Stream.of(text.replaceAll("(?m)^--.*$", "").split(";", -1))
        .map(String::strip)
        .filter(query -> !query.isEmpty())
        .toList();
  }

  /** A JSON Lines file of events, which is kept for the next run. */
  public static Path events(int rows) throws IOException, InterruptedException {
    Path file =
        Files.createDirectories(ROOT.resolve("target/workload"))
            .resolve("events-" + rows + ".jsonl");
    if (!Files.exists(file)) {
      Path partial = Files.createTempFile(file.getParent(), "events", ".tmp");
      Process generator =
          new ProcessBuilder(
                  "python3", ROOT.resolve("tests/workload/events.py").toString(), "" + rows)
              .redirectOutput(partial.toFile())
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start();
      if (generator.waitFor() != 0) {
        throw new IOException("events.py failed");
      }
      Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
    }
    return file;
  }
}
