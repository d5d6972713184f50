package io.varve.tests.spark;

import static io.varve.tests.spark.Sql.outcome;
import static io.varve.tests.spark.Sql.rows;
import static io.varve.tests.spark.Sql.sql;
import static io.varve.tests.spark.Sql.stock;
import static io.varve.tests.spark.Sql.stockRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.varve.internal.host.Activity;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.SparkThrowable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Where the writer parses an INSERT's texts, the table and the errors are stock's. */
class ParseInWriterTest {
  private static final String PARSED = "SELECT id, parse_json(json) AS v FROM ";

  @BeforeAll
  static void makeTexts() {
    List<String> odd =
        Arrays.asList(
            "{\"n\":1} x",
            "\"\\ud800\"",
            null,
            "1e999",
            "[1]]",
            "\"" + "long ".repeat(500_000) + "\"");
    // Past the sample too, so that each is met before and after the shredding is chosen.
    Sql.texts(
        "odd_texts",
        IntStream.range(0, 12_000)
            .mapToObj(
                i ->
                    i % 5000 > 0 && i % 5000 <= odd.size()
                        ? odd.get(i % 5000 - 1)
                        : "{\"n\":" + i + "}")
            .toList());
  }

  static Stream<Arguments> appendTables() {
    return Kind.appendFormats()
        .flatMap(kind -> Stream.of(Arguments.of(kind, true), Arguments.of(kind, false)));
  }

  @ParameterizedTest
  @MethodSource("appendTables")
  void textThatOnlySparkAcceptsIsStoredAsSparkParsesIt(Kind kind, boolean shredded) {
    String table = create(kind, "odd_" + shredded, shredded);
    long written = Activity.ROWS_WRITTEN.sum();

    long deferred = Activity.TEXTS_PARSED_IN_WRITER.sum();
    sql("INSERT INTO " + table + " " + PARSED + "odd_texts");

    assertThat(Activity.ROWS_WRITTEN.sum() - written).isEqualTo(12_000);
    assertThat(Activity.TEXTS_PARSED_IN_WRITER.sum() - deferred).isGreaterThan(11_980);

    assertHoldsOddTexts(table);
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#formats")
  void aStockWriterNeverGetsText(Kind kind) {
    String table = create(kind, "odd_off", false, "varve.enabled=false");
    sql("INSERT INTO " + table + " " + PARSED + "odd_texts");

    assertHoldsOddTexts(table);
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#formats")
  void badTextFailsAsInStockAndCommitsNothing(Kind kind) {
    String table = create(kind, "bad_text", true);
    for (String bad : List.of("{", "{\"k\":0,\"k\":1}")) {
      // In a keyed table the next row replaces the bad one, which must still fail.
      String insert =
          "INSERT INTO %s SELECT id DIV 2, parse_json(IF(id = 4, '%s', STRING(id))) FROM range(0, 9, 1, 1)"
              .formatted(table, bad);
      Throwable expected = stock(() -> catchThrowable(() -> sql(insert)));

      assertThat(catchThrowable(() -> sql(insert)))
          .hasSameClassAs(expected)
          .hasFieldOrPropertyWithValue("condition", ((SparkThrowable) expected).getCondition());
      assertThat(outcome(insert)).isEqualTo(stock(() -> outcome(insert))).hasSize(1);
    }
    assertThat(rows("SELECT id FROM " + table)).isEmpty();
  }

  private static String create(Kind kind, String name, boolean shredded, String... properties) {
    sql(
        "CREATE TABLE %s (id BIGINT, v VARIANT) %s",
        kind.table(name), kind.storage(shredded, properties));
    return kind.table(name);
  }

  private static void assertHoldsOddTexts(String table) {
    String digest = "SELECT id, md5(to_json(v)) FROM ";
    assertThat(stockRows(digest + table))
        .isEqualTo(stockRows(digest + "(" + PARSED + "odd_texts)"));
  }
}
