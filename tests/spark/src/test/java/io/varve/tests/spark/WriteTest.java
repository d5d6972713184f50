package io.varve.tests.spark;

import static io.varve.tests.spark.Sql.SPARK;
import static io.varve.tests.spark.Sql.rows;
import static io.varve.tests.spark.Sql.sql;
import static io.varve.tests.spark.Sql.stock;
import static io.varve.tests.spark.Sql.stockRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.varve.internal.batch.NativeMemory;
import io.varve.internal.host.Activity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each kind of write goes through the native writer, and leaves the table that stock leaves. */
class WriteTest {
  private static final String SOURCE = "SELECT id, parse_json(json) AS v FROM write_texts";

  @BeforeAll
  static void makeTexts() {
    Sql.texts(
        "write_texts",
        IntStream.range(0, 100)
            .mapToObj(i -> "{\"k\":\"k%d\",\"n\":%d}".formatted(i % 5, i))
            .toList());
  }

  static Stream<Arguments> tables() {
    String[] mergeOnRead = {
      "write.delete.mode=merge-on-read",
      "write.update.mode=merge-on-read",
      "write.merge.mode=merge-on-read"
    };
    return Stream.of(
            Arguments.of(Kind.ICEBERG, "cow", new String[0]),
            Arguments.of(Kind.ICEBERG, "mor", mergeOnRead),
            Arguments.of(Kind.PAIMON_APPEND, "cow", new String[] {"compaction.min.file-num=2"}),
            Arguments.of(
                Kind.PAIMON_APPEND,
                "dv",
                new String[] {"compaction.min.file-num=2", "deletion-vectors.enabled=true"}),
            Arguments.of(Kind.PAIMON_KEYED, "lsm", new String[0]))
        .filter(table -> Kind.formats().anyMatch(table.get()[0]::equals));
  }

  @ParameterizedTest(name = "{0} {1}")
  @MethodSource("tables")
  void eachStatementLeavesStocksTable(Kind kind, String mode, String[] properties) {
    String theirs = kind.table(mode + "_stock");
    String ours = kind.table(mode + "_varve");
    String delete = "DELETE FROM <t> WHERE variant_get(v, '$.k', 'string') = 'k3'";
    for (String statement :
        List.of(
            "CREATE TABLE <t> "
                + kind.storage(true, properties)
                + " AS "
                + SOURCE
                + " WHERE id < 9",
            "INSERT OVERWRITE <t> " + SOURCE + " WHERE id < 60",
            "INSERT INTO <t> " + SOURCE + " WHERE id >= 80",
            "UPDATE <t> SET v = parse_json(concat('{\"was\":', to_json(v), '}')) WHERE variant_get(v, '$.n', 'int') % 7 = 0",
            delete,
            "MERGE INTO <t> t USING ("
                + SOURCE
                + " WHERE id BETWEEN 50 AND 70) s ON t.id = s.id"
                + " WHEN MATCHED AND variant_get(t.v, '$.k', 'string') = 'k1' THEN DELETE"
                + " WHEN MATCHED THEN UPDATE SET v = variant_get(s.v, '$.n') WHEN NOT MATCHED THEN INSERT *",
            // Paimon has compacted by itself by now, so this gives the procedure work.
            "INSERT INTO <t> " + SOURCE + " WHERE id BETWEEN 71 AND 79",
            kind.isPaimon()
                ? "CALL pai.sys.compact(table => '<t>')"
                : "CALL ice.system.rewrite_data_files(table => '<t>', options => map('rewrite-all', 'true'))")) {
      stock(() -> run(statement, theirs));
      long written = Activity.FILES_WRITTEN.sum();
      run(statement, ours);
      boolean onlyMarksRows = statement.equals(delete) && (mode.equals("mor") || mode.equals("dv"));
      assertThat(Activity.FILES_WRITTEN.sum() > written).as(statement).isEqualTo(!onlyMarksRows);
      assertSame(ours, theirs);
    }
    if (kind == Kind.ICEBERG) {
      String lineage =
          "SELECT id, _last_updated_sequence_number, count(*) OVER (PARTITION BY _row_id) FROM ";
      assertThat(rows(lineage + ours)).isEqualTo(stockRows(lineage + theirs));
    }
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#formats")
  void appendsAStream(Kind kind) throws Exception {
    String table = kind.table("streamed");
    sql("CREATE TABLE %s (id BIGINT, v VARIANT) %s", table, kind.storage(true));
    long written = Activity.ROWS_WRITTEN.sum();
    long parsed = Activity.ROWS_TRANSFORMED.sum() + Activity.TEXTS_PARSED_IN_WRITER.sum();
    var stream =
        SPARK
            .readStream()
            .schema("id BIGINT, json STRING")
            .option("maxFilesPerTrigger", 1)
            .parquet(Sql.WAREHOUSE.resolve("write_texts").toString())
            .selectExpr("id", "parse_json(json) AS v")
            .writeStream()
            .trigger(Trigger.AvailableNow())
            .option("checkpointLocation", Sql.WAREHOUSE.resolve("checkpoint_" + kind).toString());
    Path paimonFolder =
        Sql.WAREHOUSE.resolve("paimon/default.db/" + table.replace("pai.default.", ""));
    (kind.isPaimon()
            ? stream.format("paimon").start(paimonFolder.toString())
            : stream.toTable(table))
        .awaitTermination();

    assertThat(Activity.ROWS_WRITTEN.sum() - written).isEqualTo(100);
    // Spark parses the row that opens each of Paimon's writers.
    assertThat(Activity.ROWS_TRANSFORMED.sum() + Activity.TEXTS_PARSED_IN_WRITER.sum() - parsed)
        .isGreaterThan(90);
    sql("REFRESH TABLE " + table);
    assertSame(table, "(" + SOURCE + ")");
  }

  /** Paimon's sink adds no casts, so its own conversion sees the numbers that don't fit. */
  @Test
  @Tag("paimon")
  void aStreamStoresADecimalThatIsTooLargeAsNull() throws Exception {
    Kind kind = Kind.PAIMON_APPEND;
    String table = kind.table("overflow");
    sql("CREATE TABLE %s (id BIGINT, d DECIMAL(5, 1), v VARIANT) %s", table, kind.storage(true));
    long written = Activity.ROWS_WRITTEN.sum();
    SPARK
        .readStream()
        .schema("id BIGINT, json STRING")
        .parquet(Sql.WAREHOUSE.resolve("write_texts").toString())
        .selectExpr("id", "CAST(id % 2 * 100000 AS DECIMAL(20, 3)) AS d", "parse_json(json) AS v")
        .writeStream()
        .trigger(Trigger.AvailableNow())
        .option("checkpointLocation", Sql.WAREHOUSE.resolve("checkpoint_overflow").toString())
        .format("paimon")
        .start(kind.folder(Sql.WAREHOUSE, "overflow").toString())
        .awaitTermination();

    assertThat(Activity.ROWS_WRITTEN.sum() - written).isEqualTo(100);
    sql("REFRESH TABLE " + table);
    assertThat(Sql.stockRows("SELECT DISTINCT id % 2, d FROM " + table))
        .containsExactly("[0, 0.0]", "[1, null]");
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#formats")
  void aRetriedTaskCommitsOnceAndFreesItsWriter(Kind kind) {
    String table = kind.table("retried");
    sql("CREATE TABLE %s (id BIGINT, v VARIANT) %s", table, kind.storage(true));
    SPARK.udf().register("fail_once", new FailOnce(), DataTypes.LongType);
    String source =
        "SELECT %s AS id, parse_json(concat('{\"n\":', id, '}')) AS v FROM range(0, 12000, 1, 1)";
    long handles = NativeMemory.usage().handles();
    int failures = FailOnce.FAILURES.get();

    sql("INSERT INTO " + table + " " + source, "fail_once(id)");

    assertThat(FailOnce.FAILURES).hasValue(failures + 1);
    assertThat(NativeMemory.usage().handles()).isLessThanOrEqualTo(handles);
    assertSame(table, "(" + source.formatted("id") + ")");
  }

  static Stream<Kind> batchedKinds() {
    return Kind.formats().filter(kind -> kind != Kind.PAIMON_KEYED);
  }

  @ParameterizedTest
  @MethodSource("batchedKinds")
  void aCancelledWriteStopsEvenIfItsInterruptIsLost(Kind kind) throws IOException {
    String table = kind.table("cancelled");
    sql("CREATE TABLE %s (id BIGINT, v VARIANT) %s", table, kind.storage(true));
    SPARK.udf().register("cancel", new Cancel(), DataTypes.LongType);
    long handles = NativeMemory.usage().handles();
    long parsed = Activity.TEXTS_PARSED_IN_WRITER.sum();

    assertThatThrownBy(
            () ->
                sql(
                    "INSERT INTO %s SELECT cancel(id), parse_json(STRING(id)) FROM range(0, 2000000, 1, 1)",
                    table))
        .hasStackTraceContaining("cancelled");
    Sql.awaitRunningTasks();

    assertThat(Cancel.LAST.get()).isBetween(Cancel.AT, 2 * Cancel.AT);
    assertThat(Activity.TEXTS_PARSED_IN_WRITER.sum()).isGreaterThan(parsed);
    assertThat(NativeMemory.usage().handles()).isLessThanOrEqualTo(handles);
    try (Stream<Path> files = Files.walk(kind.folder(Sql.WAREHOUSE, "cancelled"))) {
      assertThat(files).noneMatch(file -> file.toString().endsWith(".parquet"));
    }
  }

  @Test
  @Tag("paimon")
  void copiesFromIcebergToPaimonWithoutText() {
    String from = Kind.ICEBERG.table("typed");
    String to = Kind.PAIMON_APPEND.table("typed");
    // JSON text would turn these into strings.
    sql(
        "CREATE TABLE %s %s AS SELECT 1L AS id, to_variant_object(named_struct('d', DATE '2024-05-06', 'b', X'00FF')) AS v",
        from, Kind.ICEBERG.storage(true));
    sql("CREATE TABLE %s (id BIGINT, v VARIANT) %s", to, Kind.PAIMON_APPEND.storage(true));
    long read = Activity.ROWS_READ.sum();
    long written = Activity.ROWS_WRITTEN.sum();
    sql("INSERT INTO %s SELECT * FROM %s", to, from);
    // The scan reads the row's position, and the writer its value.
    assertThat(Activity.ROWS_READ.sum() - read).isEqualTo(2);
    assertThat(Activity.ROWS_WRITTEN.sum() - written).isOne();
    assertThat(stockRows("SELECT schema_of_variant(v) FROM " + to))
        .containsExactly("[OBJECT<b: BINARY, d: DATE>]");
  }

  private static List<String> run(String statement, String table) {
    return rows(
        statement.replace(
            "<t>", statement.startsWith("CALL") ? table.substring("ice.".length()) : table));
  }

  /** Stock and Varve both read {@code ours} as stock reads {@code theirs}. */
  private static void assertSame(String ours, String theirs) {
    List<String> expected = stockRows("SELECT * FROM " + theirs);
    assertThat(stockRows("SELECT * FROM " + ours)).isEqualTo(expected).isNotEmpty();
    assertThat(rows("SELECT * FROM " + ours)).isEqualTo(expected);
  }

  /** Cancels its own job, and then clears the thread's interrupt as Hadoop's shell commands do. */
  private record Cancel() implements UDF1<Long, Long> {
    static final long AT = 300_000;
    static final AtomicLong LAST = new AtomicLong();

    @Override
    public Long call(Long id) {
      LAST.set(id);
      if (id == AT) {
        SPARK.sparkContext().cancelAllJobs();
        while (!TaskContext.get().isInterrupted()) {
          Thread.onSpinWait();
        }
      }
      Thread.interrupted();
      return id;
    }
  }

  /** Fails a task's first attempt, late enough that its writer holds rows. */
  private record FailOnce() implements UDF1<Long, Long> {
    static final AtomicInteger FAILURES = new AtomicInteger();

    @Override
    public Long call(Long id) {
      if (id == 11_000 && TaskContext.get().attemptNumber() == 0) {
        FAILURES.incrementAndGet();
        throw new IllegalStateException("The first attempt fails");
      }
      return id;
    }
  }
}
