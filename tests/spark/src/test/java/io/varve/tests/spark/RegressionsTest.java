package io.varve.tests.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.varve.internal.host.Activity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each file in {@code resources/regressions}. CONTRIBUTING.md describes their form. */
class RegressionsTest {
  private static final Path FOLDER = Path.of("src/test/resources/regressions");
  private static final Pattern STORAGE = Pattern.compile("<(un)?shredded ?([^>]*)>");

  static List<Arguments> cases() throws IOException {
    List<Arguments> cases = new ArrayList<>();
    try (Stream<Path> files = Files.list(FOLDER)) {
      for (Path file : files.sorted().toList()) {
        List<Kind> kinds =
            comment("kinds", Files.readString(file))
                .map(names -> Stream.of(names.split(" ")).map(Kind::valueOf).toList())
                .orElse(List.of(Kind.values()));
        String name = file.getFileName().toString().replace(".sql", "");
        Kind.all().filter(kinds::contains).forEach(kind -> cases.add(Arguments.of(name, kind)));
      }
    }
    return cases;
  }

  @ParameterizedTest
  @MethodSource("cases")
  void givesStocksAnswers(String name, Kind kind) throws IOException {
    Tally tally = new Tally();
    try (Comparison comparison = new Comparison(kind, tally, Map.of())) {
      for (String text : Files.readString(FOLDER.resolve(name + ".sql")).split(";\\s*\n", 0)) {
        String statement = fill(text.replaceAll("(?m)^--.*\n", "").strip(), name, kind);
        if (statement.matches("(?is)(SELECT|WITH)\\s.*")) {
          compare(comparison, statement, comment("gives", text));
        } else if (kind == Kind.PARQUET || !text.contains("<t>")) {
          comparison.inBoth(statement);
        } else {
          changeSharedTable(comparison, statement);
        }
      }
    }
    assertThat(tally.total(Tally.Count.STATEMENTS)).as("queries").isPositive();
  }

  private static void compare(Comparison comparison, String query, Optional<String> expected) {
    long read = Activity.FILES_READ.sum();
    Answer stock = comparison.compare(query).stock();
    if (expected.isPresent()) {
      assertThat(stock.failed() ? stock.error() : String.join(" ", stock.sortedRows()))
          .as(query)
          .isEqualTo(expected.get());
    } else {
      assertThat(stock.orThrow(query).rows()).as(query).isNotEmpty();
    }
    if (!stock.failed()) {
      assertThat(Activity.FILES_READ.sum()).as("native reads by " + query).isGreaterThan(read);
    }
  }

  /** The two JVMs share the formats' catalogs, so stock reads what this one writes. */
  private static void changeSharedTable(Comparison comparison, String statement) {
    long written = Activity.FILES_WRITTEN.sum();
    comparison.inVarve(statement).orThrow(statement);
    if (statement.matches("(?is)(INSERT|CREATE.*\\sSELECT)\\s.*")
        && comparison.session.conf().get("spark.varve.enabled", "true").equals("true")) {
      assertThat(Activity.FILES_WRITTEN.sum()).as("writes by " + statement).isGreaterThan(written);
    }
  }

  private static String fill(String statement, String name, Kind kind) {
    if (statement.contains("<orders>")) {
      // Asking through the mirror defines a plain Parquet table in the stock JVM.
      Sql.stockRows("SELECT id FROM " + Orders.of(kind) + " LIMIT 0");
      return fill(statement.replace("<orders>", Orders.of(kind)), name, kind);
    }
    return STORAGE
        .matcher(statement.replace("<t>", kind.table(name)))
        .replaceAll(
            found -> {
              String[] more =
                  found.group(2).isEmpty() ? new String[0] : found.group(2).split(" ", 0);
              return Matcher.quoteReplacement(kind.storage(found.group(1) == null, more));
            });
  }

  /** What follows {@code -- key:} in a text. */
  private static Optional<String> comment(String key, String text) {
    return Pattern.compile("(?m)^-- " + key + ": (.*)")
        .matcher(text)
        .results()
        .map(found -> found.group(1))
        .findFirst();
  }
}
