package io.varve.tests.spark;

import static io.varve.tests.spark.Sql.SPARK;
import static io.varve.tests.spark.Sql.rows;
import static io.varve.tests.spark.Sql.sql;
import static io.varve.tests.spark.Sql.stock;
import static io.varve.tests.spark.Sql.stockRows;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.varve.Shredding;
import io.varve.VariantWriter;
import io.varve.WriteOptions;
import io.varve.internal.host.Activity;
import io.varve.tests.support.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The ten queries on each kind of table, in each layout, from each writer. */
class WorkloadTest {
  private static final int ROWS = 2000;
  private static final String PARSED = "SELECT id, parse_json(json) AS payload FROM event_texts";
  private static final String FIELDS =
      "type string, ts_ms bigint, region string, amount bigint, user struct<id: bigint, tier: string>,"
          + " items array<struct<sku: string, qty: bigint>>, llm struct<model: string>";

  private static final List<List<String>> ANSWERS = new ArrayList<>();
  private static List<String> everything;

  enum Storage {
    UNSHREDDED,
    SHREDDED,
    MIXED
  }

  @BeforeAll
  static void askStock() throws Exception {
    Sql.texts("event_texts", Files.readAllLines(Workload.events(ROWS)));
    sql("CREATE TEMPORARY VIEW parsed_events AS " + PARSED);
    for (String query : queries("parsed_events")) {
      ANSWERS.add(stockRows(query));
    }
    assertThat(ANSWERS).hasSize(10).noneMatch(List::isEmpty);
    everything = stockRows(PARSED);
  }

  /** A mixed table has files of both layouts, so it is enough of what stock writes. */
  static Stream<Arguments> tables() {
    return Stream.concat(
        Kind.all().map(kind -> Arguments.of(kind, Storage.MIXED, false)),
        Kind.formats()
            .flatMap(
                kind ->
                    Stream.of(Storage.UNSHREDDED, Storage.SHREDDED)
                        .map(layout -> Arguments.of(kind, layout, true))));
  }

  @ParameterizedTest(name = "{0}, {1}, written by Varve: {2}")
  @MethodSource("tables")
  void givesStocksAnswers(Kind kind, Storage layout, boolean byVarve) throws IOException {
    String table = kind.table(("events_" + layout + "_" + byVarve).toLowerCase(Locale.ROOT));
    long written = Activity.ROWS_WRITTEN.sum();
    if (byVarve) {
      load(kind, table, layout);
      assertThat(Activity.ROWS_WRITTEN.sum() - written).isEqualTo(ROWS);
      assertThat(stockRows("SELECT * FROM " + table)).isEqualTo(everything);
    } else {
      stock(() -> load(kind, table, layout));
    }
    assertStocksAnswers(table, layout);
  }

  /** The plugin leaves plain Parquet writes to Spark, so these come from the library. */
  @ParameterizedTest
  @EnumSource(Storage.class)
  void givesStocksAnswersOnPlainFilesThatVarveWrote(Storage layout) throws Exception {
    Path folder = Files.createDirectories(Sql.WAREHOUSE.resolve("files_" + layout));
    List<String> events = Files.readAllLines(Workload.events(ROWS));
    for (int half = 0; half < 2; half++) {
      boolean shredded = layout == Storage.SHREDDED || (layout == Storage.MIXED && half == 0);
      WriteOptions options =
          WriteOptions.builder()
              .json("payload")
              .shredding(shredded ? Shredding.auto() : Shredding.none())
              .build();
      try (BufferAllocator allocator = new RootAllocator();
          BigIntVector ids = new BigIntVector("id", allocator);
          VarCharVector texts = new VarCharVector("payload", allocator)) {
        for (int row = 0; row < ROWS / 2; row++) {
          ids.setSafe(row, 2 * row + half);
          texts.setSafe(row, events.get(2 * row + half).getBytes(UTF_8));
        }
        VectorSchemaRoot batch = VectorSchemaRoot.of(ids, texts);
        batch.setRowCount(ROWS / 2);
        try (VariantWriter writer =
            VariantWriter.open(folder.resolve(half + ".parquet"), batch.getSchema(), options)) {
          writer.write(batch);
          writer.finish();
        }
      }
    }
    SPARK
        .read()
        .schema("id BIGINT, payload VARIANT")
        .parquet(folder.toString())
        .createOrReplaceTempView("files");

    assertStocksAnswers("files", layout);
    // Spark 4.0 can't open them by itself.
    if (!SPARK.version().startsWith("4.0")) {
      assertThat(stockRows("SELECT * FROM files")).isEqualTo(everything);
    }
  }

  private static void assertStocksAnswers(String table, Storage layout) throws IOException {
    List<String> queries = queries(table);
    for (int i = 0; i < queries.size(); i++) {
      Dataset<Row> query = sql(queries.get(i));
      assertThat(rows(query)).as(queries.get(i)).isEqualTo(ANSWERS.get(i));
      assertThat(Plans.metric(query, "varve_rows_returned")).isPositive();
      assertThat(Plans.wholeValues(query)).isEmpty();
      if (i == 1) {
        assertThat(Plans.metric(query, "varve_rows_from_leaf") > 0)
            .isEqualTo(layout != Storage.UNSHREDDED);
        assertThat(Plans.metric(query, "varve_rows_sought") > 0)
            .isEqualTo(layout != Storage.SHREDDED);
      }
    }
  }

  private static Dataset<Row> load(Kind kind, String table, Storage layout) {
    boolean shredded = layout != Storage.UNSHREDDED;
    sql("CREATE TABLE %s (id BIGINT, payload VARIANT) %s", table, kind.storage(shredded));
    if (layout != Storage.MIXED) {
      return Sql.insert(table, shredded ? FIELDS : null, PARSED);
    }
    Sql.insert(table, FIELDS, PARSED + " WHERE id % 2 = 0");
    sql("ALTER TABLE %s SET TBLPROPERTIES ('%s'='false')", table, kind.shredding());
    return Sql.insert(table, null, PARSED + " WHERE id % 2 = 1");
  }

  /** With the range of times moved to where so few rows are. */
  private static List<String> queries(String table) throws IOException {
    return Workload.queries(table).stream()
        .map(
            query ->
                query.replace("1790000500000 AND 1790000600000", "1790000005000 AND 1790000006000"))
        .toList();
  }
}
