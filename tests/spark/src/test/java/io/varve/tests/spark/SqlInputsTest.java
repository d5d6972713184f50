package io.varve.tests.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.varve.tests.spark.Tally.Count;
import io.varve.tests.spark.VariantViews.Storage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The statements of Spark's own SQL tests give stock's answers on tables kept in Variants. */
class SqlInputsTest {
  /** Patterns for the files to run in full and in this order, such as {@code join.*,udf/.*}. */
  private static final String CHOSEN = System.getProperty("varve.inputs");

  private static final int SAMPLED_FILES = 12;
  private static final int SAMPLED_QUERIES = 10;

  /** A sample takes no file that spends its time on commands. */
  private static final int MAX_SAMPLED_COMMANDS = 12;

  /** What would run a program or a method, or names an address or a place outside the warehouse. */
  private static final Pattern REACHES_OUTSIDE =
      Pattern.compile(
          String.join(
              "|",
              "\\b(transform|map|reduce)\\b.*\\busing\\s+['\"]",
              "\\b(try_)?(reflect|java_method)\\b",
              "://|\\bfile:|\\bjdbc\\b",
              "\\b(parquet|orc|csv|json|text|avro|xml|binaryfile)\\s*\\.\\s*`",
              "\\blocation\\s+['\"]|\\boptions\\b.*\\bpath\\b|\\bdirectory\\b|\\binpath\\b",
              "\\b(add|list|using)\\s+(jar|file|archive)"),
          Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

  /** A query with none of these words is a constant, in which the plugin has no part. */
  private static final Pattern READS =
      Pattern.compile("(?i)\\b(from|table|values)\\b|json|variant");

  private static final Tally TALLY = new Tally();

  /** The functions of udaf/ and udtf/ come from Spark's test classes and from Python. */
  private static List<String> runnableFiles() {
    return SparkTestJar.sqlFiles(SqlInput.FOLDER).stream()
        .filter(name -> !name.matches("ud[at]f/.*"))
        .toList();
  }

  static List<String> files() {
    List<String> files = new ArrayList<>(runnableFiles());
    if (CHOSEN != null) {
      return Stream.of(CHOSEN.split(",", -1))
          .flatMap(pattern -> files.stream().filter(name -> name.matches(pattern)))
          .distinct()
          .toList();
    } else if (Sampling.ALL) {
      return files;
    }
    Collections.shuffle(files, Sampling.random("files"));
    return files.stream().filter(SqlInputsTest::suitsASample).limit(SAMPLED_FILES).toList();
  }

  private static boolean suitsASample(String name) {
    List<String> statements = statements(SqlInput.read(name, Sampling.random(name)));
    List<String> commands = statements.stream().filter(it -> !SqlInputRun.isQuery(it)).toList();
    return statements.size() - commands.size() >= SAMPLED_QUERIES
        && commands.size() <= MAX_SAMPLED_COMMANDS
        && commands.stream().anyMatch(it -> it.matches("(?is)create\\b.*\\b(view|table)\\b.*"));
  }

  private static List<String> statements(SqlInput input) {
    return input.statements().stream()
        .filter(statement -> !REACHES_OUTSIDE.matcher(statement).find())
        .filter(statement -> !SqlInputRun.isQuery(statement) || READS.matcher(statement).find())
        .toList();
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("files")
  void givesStocksAnswers(String name) {
    Random random = Sampling.random(name);
    SqlInput input = SqlInput.read(name, random);
    List<String> statements = statements(input);
    List<String> queries = statements.stream().filter(SqlInputRun::isQuery).toList();
    Set<String> sampled =
        Set.copyOf(CHOSEN == null ? Sampling.of(name, SAMPLED_QUERIES, queries) : queries);

    List<Storage> storages = Storage.all();
    Storage storage = storages.get(random.nextInt(storages.size()));
    Map<String, String> settings = Comparison.variedSettings(random);
    settings.putAll(input.settings());

    Tally tally = new Tally();
    try (Comparison comparison = new Comparison(storage.kind(), tally, settings);
        SqlInputRun run = new SqlInputRun(comparison, new VariantViews(comparison, storage))) {
      statements.stream()
          .filter(statement -> !SqlInputRun.isQuery(statement) || sampled.contains(statement))
          .forEach(run::run);
    } finally {
      tally.print(name + (storage.shredded() ? ", shredded," : ", unshredded,"));
      TALLY.addAll(tally);
    }
  }

  @AfterAll
  static void manyRanNatively() {
    TALLY.print("Spark's SQL tests");
    if (CHOSEN == null) {
      assertThat(TALLY.total(Count.NATIVE)).isGreaterThan(Sampling.ALL ? 2500 : 25);
    }
  }
}
