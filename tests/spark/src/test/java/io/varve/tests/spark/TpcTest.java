package io.varve.tests.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.varve.tests.spark.Tally.Count;
import io.varve.tests.spark.VariantViews.Storage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The TPC-DS and TPC-H queries of Spark's tests give stock's answers on tables kept in Variants.
 */
class TpcTest {
  /** A pattern for the queries to run, such as {@code tpcds/q1.*}. */
  private static final String CHOSEN = System.getProperty("varve.tpc");

  private static final int SAMPLED_QUERIES = 6;
  private static final Tally TALLY = new Tally();

  /** Spark reads no table for this one, since its discounts have no fractions in Spark's schema. */
  private static final String ALWAYS_EMPTY = "tpch/q6.sql";

  private static int queriesWithoutScan;

  /** Deals the queries out to the kinds of table. A sample has only one kind. */
  static Stream<Arguments> shares() {
    List<String> all =
        Stream.of("tpcds", "tpch")
            .flatMap(set -> SparkTestJar.sqlFiles(set).stream().map(name -> set + "/" + name))
            .toList();
    List<String> queries =
        new ArrayList<>(CHOSEN == null ? Sampling.of("TPC", SAMPLED_QUERIES, all) : all);
    Collections.shuffle(queries, Sampling.random("TPC"));
    List<Storage> storages =
        CHOSEN == null ? Sampling.of("TPC tables", 1, Storage.all()) : Storage.all();
    return IntStream.range(0, storages.size())
        .mapToObj(
            share ->
                Arguments.of(
                    storages.get(share),
                    IntStream.range(0, queries.size())
                        .filter(i -> i % storages.size() == share)
                        .mapToObj(queries::get)
                        .filter(name -> CHOSEN == null || name.matches(CHOSEN))
                        .toList()));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("shares")
  void givesStocksAnswers(Storage storage, List<String> names) {
    queriesWithoutScan += Collections.frequency(names, ALWAYS_EMPTY);
    Random random = Sampling.random(storage.toString());
    List<String> queries =
        names.stream().map(name -> "-- " + name + "\n" + SparkTestJar.text(name)).toList();
    Map<String, String> settings = Comparison.variedSettings(random);
    // A ratio of sums of these few rows can divide by zero.
    settings.put("spark.sql.ansi.enabled", "false");
    try (Comparison comparison = new Comparison(storage.kind(), TALLY, settings)) {
      VariantViews views = new VariantViews(comparison, storage);
      // Both benchmarks have a table of customers.
      for (String benchmark : List.of("tpcds", "tpch")) {
        List<String> own = queries.stream().filter(it -> it.startsWith("-- " + benchmark)).toList();
        schemas(benchmark)
            .forEach(
                (table, schema) -> {
                  List<Row> rows = rows(table, schema, own);
                  if (!rows.isEmpty()) {
                    views.store(table, comparison.session.createDataFrame(rows, schema));
                  }
                });
        for (String query : own) {
          Answer answer = views.compare(query);
          // The queries share their tables, so a scalar subquery can find another query's row too.
          if (!answer.failed() || !answer.error().equals("SCALAR_SUBQUERY_TOO_MANY_ROWS")) {
            answer.orThrow(query);
          }
        }
      }
    }
  }

  private static List<Row> rows(String table, StructType schema, List<String> queries) {
    Pattern name = Pattern.compile("\\b" + table + "\\b");
    List<Row> rows = new ArrayList<>();
    for (int i = 0; i < queries.size(); i++) {
      String query = queries.get(i);
      if (name.matcher(query).find()) {
        rows.addAll(new TpcData(query, i, Sampling.random(table + query)).rows(table, schema));
      }
    }
    return rows;
  }

  /** Spark's tests keep each table's name, and after it the text that has its columns. */
  private static Map<String, StructType> schemas(String benchmark) {
    List<String> constants =
        SparkTestJar.constants(
            "org.apache.spark.sql." + (benchmark.equals("tpch") ? "TPCHBase" : "TPCDSSchema"));
    Pattern column = Pattern.compile("`\\w+` [A-Z]+(\\([\\d, ]+\\))?");
    Map<String, StructType> schemas = new TreeMap<>();
    for (int i = 1; i < constants.size(); i++) {
      List<String> columns = new ArrayList<>();
      for (Matcher found = column.matcher(constants.get(i)); found.find(); ) {
        columns.add(found.group().replaceFirst(" (VAR)?CHAR.*", " STRING"));
      }
      if (!columns.isEmpty()) {
        schemas.put(constants.get(i - 1), StructType.fromDDL(String.join(", ", columns)));
      }
    }
    return schemas;
  }

  @AfterAll
  static void allRanNativelyAndMostFoundRows() {
    TALLY.print("TPC-DS and TPC-H");
    int statements = TALLY.total(Count.STATEMENTS);
    assertThat(TALLY.total(Count.NATIVE))
        .isGreaterThanOrEqualTo(statements - TALLY.total(Count.FAILED_IN_BOTH) - queriesWithoutScan)
        .isPositive();
    assertThat(TALLY.total(Count.WITH_ROWS)).isGreaterThan(Sampling.ALL ? statements * 2 / 3 : 0);
  }
}
