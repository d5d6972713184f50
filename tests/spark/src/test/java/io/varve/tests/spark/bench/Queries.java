package io.varve.tests.spark.bench;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Times queries: cold, or as the best of several runs. */
final class Queries {
  static final String WHOLE_ROWS = "select-all";
  static final String NO_VARIANT = "sum-id";

  private static final int MAX_RUNS = 8;

  /** A query is not run again once its runs have taken this long. */
  private static final double ENOUGH_SECONDS = 4;

  private static final double LONG_SECONDS = 30;

  private static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);

  private Queries() {}

  /** The data's own queries, with one that reads whole rows and one that reads no Variant. */
  static Map<String, String> withExtremes(Data data) throws IOException {
    Map<String, String> queries = data.queries();
    queries.put(NO_VARIANT, "SELECT sum(id) FROM events");
    queries.put(WHOLE_ROWS, "SELECT * FROM events");
    return queries;
  }

  /** Each query's first run, after the table's files are dropped from the file cache. */
  static void cold(Run run, Table table) throws Exception {
    view(run, table);
    for (Map.Entry<String, String> query : table.data().queries().entrySet()) {
      dropFromCache(table.dataFiles(run));
      run.measure(table.subject(run.engine(), query.getKey()), () -> answer(run, query.getValue()));
    }
  }

  static void hot(Run run, Table table, Map<String, String> queries) throws Exception {
    view(run, table);
    hot(run, queries, work -> table.subject(run.engine(), work));
  }

  static void hot(
      Run run, Map<String, String> queries, Function<String, Measurement.Subject> subjects)
      throws Exception {
    boolean first = true;
    for (Map.Entry<String, String> query : queries.entrySet()) {
      Measurement.Subject subject = subjects.apply(query.getKey());
      // A long cold run stands for the hot one, except where it also warmed its JVM.
      double spent = !first && run.coldSeconds(subject) > LONG_SECONDS ? ENOUGH_SECONDS : 0;
      for (int runs = 0; runs < MAX_RUNS && spent < ENOUGH_SECONDS; runs++) {
        spent +=
            run.measure(subject, () -> answerUnlessWhole(run, query.getKey(), query.getValue()));
      }
      first = false;
    }
  }

  private static void view(Run run, Table table) {
    run.spark()
        .sql("CREATE OR REPLACE TEMPORARY VIEW events AS SELECT * FROM " + table.sqlName(run));
  }

  private static String answerUnlessWhole(Run run, String name, String query) {
    if (!name.equals(WHOLE_ROWS)) {
      return answer(run, query);
    }
    run.spark().sql(query).write().format("noop").mode("append").save();
    return null;
  }

  static String answer(Run run, String query) {
    return run.spark().sql(query).collectAsList().stream()
        .map(row -> IntStream.range(0, row.size()).mapToObj(i -> cell(row.get(i))).toList())
        .toList()
        .toString();
  }

  /** A form in which engines agree: they differ in how they print numbers and order keys. */
  static String cell(Object value) {
    if (value instanceof Number) {
      return new BigDecimal(value.toString()).stripTrailingZeros().toPlainString();
    }
    String text = String.valueOf(value);
    try {
      return text.startsWith("{") ? JSON.writeValueAsString(JSON.readValue(text, Map.class)) : text;
    } catch (JsonProcessingException e) {
      return text;
    }
  }

  /** GNU dd can do this for a file with no privilege. Elsewhere the cache stays as it is. */
  private static void dropFromCache(List<Path> files) throws IOException, InterruptedException {
    for (Path file : files) {
      new ProcessBuilder("dd", "if=" + file, "iflag=nocache", "count=0")
          .redirectError(ProcessBuilder.Redirect.DISCARD)
          .start()
          .waitFor();
    }
  }
}
