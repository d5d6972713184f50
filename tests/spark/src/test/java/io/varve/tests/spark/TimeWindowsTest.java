package io.varve.tests.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.varve.tests.spark.Tally.Count;
import io.varve.tests.spark.VariantViews.Storage;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Time and session windows, on a column and on a path, give stock's rows. */
class TimeWindowsTest {
  private static final int SAMPLED_QUERIES = 8;

  /** Bursts of rows a minute apart, around the hour that New York's clocks skip. */
  private static final String ROWS =
      """
      SELECT id, ts, IF(id % 19 = 18, NULL, to_variant_object(
        named_struct('ts', ts, 'text', string(ts), 'k', concat('k', id % 3), 'n', id % 7))) AS v
      FROM (SELECT id, IF(id = 11, NULL, timestamp_seconds(1710052200 + id * 60 + id DIV 8 * 600)) AS ts
        FROM range(0, 60, 1, 1))""";

  private static final List<String> TIMES =
      List.of(
          "ts",
          "CAST(ts AS TIMESTAMP_NTZ)",
          "variant_get(v, '$.ts', 'timestamp')",
          "variant_get(v, '$.text', 'timestamp_ntz')");

  private static final List<String> QUERIES =
      """
      SELECT window, count(*), sum(<n>) FROM <t> GROUP BY window(<ts>, '10 minutes')
      SELECT window.start, <k>, max(<n>) FROM <t> GROUP BY window(<ts>, '10 minutes', '4 minutes', '1 minute'), <k>
      SELECT window_time(window), c FROM (SELECT window, count(v) AS c FROM <t> WHERE <n> > 1 GROUP BY window(<ts>, '1 hour'))
      SELECT window, sum(c) FROM (SELECT window AS w, count(<n>) AS c FROM <t> GROUP BY window(<ts>, '5 minutes')) GROUP BY window(w, '20 minutes')
      SELECT id, window(<ts>, '7 minutes', '5 minutes'), <k> FROM <t>
      SELECT session_window, count(*), count(v) FROM <t> GROUP BY session_window(<ts>, '5 minutes')
      SELECT session_window.end, <k>, sum(<n>), min(id) FROM <t> GROUP BY session_window(<ts>, '4 minutes'), <k>
      SELECT session_window, count(DISTINCT <n>) FROM <t> WHERE <k> <> 'k0' GROUP BY session_window(<ts>, '3 minutes')
      SELECT session_window, <k>, count(*) FROM <t> GROUP BY <k>, session_window(<ts>, IF(<n> > 3, '12 minutes', '1 minute'))
      SELECT window_time(session_window), a FROM (SELECT session_window, avg(<n>) AS a FROM <t> JOIN range(40) USING (id) GROUP BY session_window(<ts>, '5 minutes'))
      SELECT id, sum(<n>) OVER (PARTITION BY <k> ORDER BY <ts> RANGE BETWEEN INTERVAL 5 MINUTES PRECEDING AND CURRENT ROW) FROM <t>
      """
          .lines()
          .toList();

  static List<Storage> storages() {
    return Sampling.of("windows", 1, Storage.all().stream().filter(Storage::shredded).toList());
  }

  @ParameterizedTest
  @MethodSource("storages")
  void giveStocksRows(Storage storage) {
    Random random = Sampling.random("windows " + storage);
    Tally tally = new Tally();
    Map<String, String> settings = Comparison.variedSettings(random);
    settings.put("spark.sql.session.timeZone", "America/New_York");
    List<String> queries =
        QUERIES.stream()
            .flatMap(query -> TIMES.stream().map(time -> query.replace("<ts>", time)))
            .toList();
    try (Comparison comparison = new Comparison(storage.kind(), tally, settings)) {
      String table =
          new VariantViews(comparison, storage)
              .write(comparison.session.sql(ROWS), "ts timestamp, text string, k string, n bigint");
      for (String query : Sampling.of("windows", SAMPLED_QUERIES, queries)) {
        comparison
            .compare(
                query
                    .replace("<t>", table)
                    .replace("<k>", "variant_get(v, '$.k', 'string')")
                    .replace("<n>", "variant_get(v, '$.n', 'int')"))
            .stock()
            .orThrow(query);
      }
    }
    tally.print("Time windows");
    assertThat(List.of(tally.total(Count.NATIVE), tally.total(Count.WITH_ROWS)))
        .containsOnly(tally.total(Count.STATEMENTS));
  }
}
