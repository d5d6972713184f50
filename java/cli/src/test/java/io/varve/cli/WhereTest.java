package io.varve.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A condition that {@code --where} takes means what it does in SQL. */
class WhereTest extends CommandTest {
  private static final String TEXTS =
      """
      {"s":"abc"}
      {"s":"a_c"}
      {"s":"a%"}
      {"s":"a\\\\d"}
      {"s":"a😀c\\n"}
      {}
      """;

  @ParameterizedTest
  @MethodSource(KINDS)
  void likeIsWholeOnPathsAndOnColumns(String kind) {
    load(TEXTS, target(kind), "--column=$.s:string").succeeded();

    for (String item : List.of("$.s", "s")) {
      assertThat(ids(target(kind), item + " LIKE 'a_c%'")).isEqualTo("0 1 4");
      assertThat(ids(target(kind), item + " NOT LIKE 'a_c'")).isEqualTo("2 3 4");
      assertThat(ids(target(kind), item + " LIKE '%c'")).isEqualTo("0 1");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          'abc'              | 0
          'ab'               | ~~
          ''                 | ~~
          '%'                | 0 1 2 3 4
          'a\\_c'            | 1
          'a\\%'             | 2
          'a\\\\_'           | 3
          'a\\d%'            | 3
          'a!_%' ESCAPE '!'  | 1
          'a\\_' escape '!'  | 3
          'a\\_' ESCAPE ''   | 3
          'a%%' ESCAPE '%'   | 2
          """)
  void likesEscapes(String pattern, String ids) {
    load(TEXTS, target("parquet")).succeeded();

    assertThat(ids(target("parquet"), "$.s LIKE " + pattern)).isEqualTo(ids);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          $.n IN (1, 9007199254740993)           | 0 2
          $.n NOT IN (1, 9007199254740993)       | 1 3 4 5
          $.n > 9007199254740992                 | 2 4
          NOT $.n > 9007199254740992             | 0 1 3 5
          $.n BETWEEN 1.2 AND 9007199254740992   | 1 3
          $.n < 1e400                            | 0 1 2 3 4 5
          $.n IN ('x', 1.4)                      | 1 6
          """)
  void aPathWithNoTypeIsComparedWithEachLiteralExactly(String condition, String ids) {
    String records =
        Stream.of("1", "1.4", "9007199254740993", "9007199254740992", "1e300", "-1e300", "\"x\"")
            .map(value -> "{\"n\":" + value + "}\n")
            .collect(joining());
    load(records, target("parquet")).succeeded();

    assertThat(ids(target("parquet"), condition)).isEqualTo(ids);
  }

  @Test
  void randomConditionsKeepTheRowsThatSqliteKeeps() throws SQLException {
    Random random = new Random(1);
    StringBuilder records = new StringBuilder();
    try (Connection sqlite = DriverManager.getConnection("jdbc:sqlite::memory:");
        Statement statement = sqlite.createStatement()) {
      statement.execute("PRAGMA case_sensitive_like = true");
      statement.execute("CREATE TABLE t (id, n, s)");
      try (PreparedStatement insert = sqlite.prepareStatement("INSERT INTO t VALUES (?, ?, ?)")) {
        for (int id = 0; id < 60; id++) {
          Double n = random.nextInt(5) == 0 ? null : random.nextInt(8) / 2.0;
          String s = random.nextInt(5) == 0 ? null : word(random, "a", "A", "é", "%", "_");
          records.append("{\"n\":%s,\"s\":%s}\n".formatted(n, s == null ? null : '"' + s + '"'));
          insert.setInt(1, id);
          insert.setObject(2, n);
          insert.setString(3, s);
          insert.execute();
        }
      }
      load(records.toString(), target("parquet")).succeeded();

      for (int i = 0; i < 150; i++) {
        String condition = condition(random, 3);
        String query = "SELECT group_concat(id, ' ' ORDER BY id) FROM t WHERE ";
        try (ResultSet kept = statement.executeQuery(query + condition.replace("$.", ""))) {
          String expected = kept.getString(1) == null ? "" : kept.getString(1);
          assertThat(ids(target("parquet"), condition)).as(condition).isEqualTo(expected);
        }
      }
    }
  }

  private static String condition(Random random, int depth) {
    return switch (depth == 0 ? 0 : random.nextInt(5)) {
      case 0 -> test(random);
      case 1 -> "NOT " + condition(random, depth - 1);
      case 2 -> "(" + condition(random, depth - 1) + ")";
      default ->
          condition(random, depth - 1)
              + oneOf(random, " AND ", " or ")
              + condition(random, depth - 1);
    };
  }

  private static String test(Random random) {
    boolean text = random.nextBoolean();
    String item = text ? "$.s" : "$.n";
    String a = literal(random, text);
    String b = literal(random, text);
    String not = oneOf(random, " ", " NOT ");
    return switch (random.nextInt(6)) {
      case 0 -> item + oneOf(random, "=", " == ", "!=", " <> ", "<", " <= ", " > ", ">=") + a;
      case 1 -> item + not + "IN (" + a + "," + b + ")";
      case 2 -> item + not + "BETWEEN " + a + " AND " + b;
      case 3 -> item + " IS" + not + "NULL";
      default ->
          "$.s" + not + "LIKE '" + word(random, "a", "é", "%", "_", "!%", "!_") + "' ESCAPE '!'";
    };
  }

  private static String literal(Random random, boolean text) {
    return text
        ? "'" + word(random, "a", "A", "é") + "'"
        : oneOf(random, "0", "1", "1.5", "-.5", "2e0");
  }

  private static String word(Random random, String... parts) {
    return Stream.generate(() -> oneOf(random, parts)).limit(random.nextInt(4)).collect(joining());
  }

  private static String oneOf(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private static String ids(String target, String condition) {
    return read(target, "--select", "id", "--where", condition).stream()
        .map(line -> line.replaceAll("\\D", ""))
        .collect(joining(" "));
  }
}
