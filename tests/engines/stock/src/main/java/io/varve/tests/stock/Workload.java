package io.varve.tests.stock;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.apache.spark.types.variant.Variant;
import org.apache.spark.types.variant.VariantBuilder;

/** The data of tests and benchmarks: the generated events, their queries and the real sets. */
public final class Workload {
  public static final List<String> REAL_SETS =
      List.of("llm_calls", "spark_events", "mdn_compat", "geo_features");

  private static final Pattern EXTRACTION =
      Pattern.compile("variant_get\\([\\w.]+, '([^']+)', '(\\w+)'\\)");

  private Workload() {}

  static Path root() {
    return Path.of(System.getProperty("varve.root"));
  }

  /** Where a real set is, if this machine has it. */
  public static Path realSet(String name) {
    return Path.of(System.getProperty("varve.data"), "real", name + ".jsonl.gz");
  }

  /** A file of so many events, which is generated once. */
  public static Path events(int rows) throws IOException {
    Path folder = Files.createDirectories(root().resolve("target/workload"));
    Path file = folder.resolve("events-" + rows + ".jsonl");
    if (!Files.exists(file)) {
      Path partial = Files.createTempFile(folder, "events", ".tmp");
      Process generator =
          new ProcessBuilder(
                  "python3", root().resolve("tests/workload/events.py").toString(), "" + rows)
              .redirectOutput(partial.toFile())
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start();
      try {
        if (generator.waitFor() != 0) {
          throw new IOException("events.py failed");
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("while generating events");
      }
      Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
    }
    return file;
  }

  /** The paths that each query extracts, by the query's name. */
  public static Map<String, List<TypedPath>> queryPaths() throws IOException {
    Map<String, List<TypedPath>> paths = new LinkedHashMap<>();
    String queries = Files.readString(root().resolve("tests/workload/queries.sql"));
    for (String query : queries.split("-- (?=q\\d\\d:)", -1)) {
      if (query.startsWith("q")) {
        paths.put(
            query.substring(0, query.indexOf(':')),
            EXTRACTION
                .matcher(query)
                .results()
                .map(call -> new TypedPath(call.group(1), call.group(2)))
                .distinct()
                .toList());
      }
    }
    return paths;
  }

  /** Opens a file of JSON Lines, plain or gzipped. */
  public static InputStream open(Path file) throws IOException {
    InputStream in = Files.newInputStream(file);
    return file.toString().endsWith(".gz") ? new GZIPInputStream(in) : in;
  }

  /** Each line as Spark's {@code parse_json} gives it. */
  public static List<Variant> parse(Path file) throws IOException {
    List<Variant> values = new ArrayList<>();
    try (InputStream in = open(file)) {
      for (String line : new String(in.readAllBytes(), UTF_8).lines().toList()) {
        values.add(VariantBuilder.parseJson(line, false));
      }
    }
    return values;
  }
}
