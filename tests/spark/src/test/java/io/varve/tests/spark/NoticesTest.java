package io.varve.tests.spark;

import static io.varve.tests.spark.Sql.assertNativeAndStock;
import static io.varve.tests.spark.Sql.plan;
import static io.varve.tests.spark.Sql.rows;
import static io.varve.tests.spark.Sql.sql;
import static io.varve.tests.spark.Sql.stockRows;
import static io.varve.tests.spark.Sql.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What Varve leaves to stock or can't use, it says: in the log, in EXPLAIN and in strict mode. */
class NoticesTest {
  private static final String MARK = "Varve left this scan to stock";

  private static String filled(Kind kind, String name, String... properties) {
    String table = SameAnswersTest.create(kind, name, false, properties);
    sql("INSERT INTO " + table + " " + SameAnswersTest.numbered(100));
    return table;
  }

  private static void assertReported(String query) {
    assertThat(Sql.notices(() -> assertThat(plan(sql(query))).contains(MARK)))
        .anyMatch(notice -> notice.contains("leaves this to stock"));
    Sql.leniently(() -> assertThat(rows(query)).isEqualTo(stockRows(query)).isNotEmpty());
    assertThatThrownBy(() -> rows(query)).hasStackTraceContaining("varve.strict");
  }

  @Test
  void parquetThroughSparksOtherSource() {
    filled(Kind.PARQUET, "second_source");
    with(
        Map.of("spark.sql.sources.useV1SourceList", ""),
        () -> {
          Sql.SPARK
              .read()
              .parquet(Kind.PARQUET.folder(Sql.WAREHOUSE, "second_source").toString())
              .createOrReplaceTempView("second_source");
          assertReported("SELECT variant_get(v, '$.n', 'int') FROM second_source");
          return null;
        });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      ICEBERG       | false | varve.shred.v=n bigint      | write.parquet.shred-variants is not true
      ICEBERG       | true  | varve.shred.v=s timestamp   | $.s
      ICEBERG       | true  | varve.shred.w=n bigint      | no Variant column w
      ICEBERG       | true  | varve.bloom-filter.v=absent | absent
      ICEBERG       | true  | write.parquet.row-group-size-track-uncompressed=true | leaves this to stock
      ICEBERG       | true  | write.parquet.page-version=v2 | leaves this to stock
      """)
  void aPropertyThatIsNotFollowed(Kind kind, boolean shredded, String property, String words) {
    String table =
        SameAnswersTest.create(
            kind, "property_" + Integer.toHexString(property.hashCode()), shredded, property);
    assertThat(Sql.notices(() -> sql("INSERT INTO " + table + " " + SameAnswersTest.numbered(100))))
        .anyMatch(notice -> notice.contains(words));
    assertThat(assertNativeAndStock("SELECT v FROM " + table).count()).isEqualTo(100);
  }

  @Tag("paimon")
  @ParameterizedTest
  @CsvSource({
    "varve.shreds.v=n bigint, no such table property",
    "parquet.writer.version=v2, leaves this to stock"
  })
  void aPropertyOfPaimonsThatIsNotFollowed(String property, String words) {
    aPropertyThatIsNotFollowed(Kind.PAIMON_APPEND, true, property, words);
  }

  @Test
  void adaptiveBloomFiltersAreFollowed() throws IOException {
    filled(
        Kind.ICEBERG,
        "adaptive",
        "write.parquet.bloom-filter-enabled.column.id=true",
        "write.parquet.bloom-filter-adaptive-enabled=true");
    assertThat(Files.size(Disk.dataFiles(Kind.ICEBERG.folder(Sql.WAREHOUSE, "adaptive")).get(0)))
        .isLessThan(20_000);
  }

  @Test
  void aSettingThatIsNotOurs() {
    assertThat(
            Sql.notices(() -> with(Map.of("spark.varve.strict", "true"), () -> rows("SELECT 1"))))
        .anyMatch(notice -> notice.startsWith("spark.varve.strict has no effect"));
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#formats")
  void aFileThatIsCutShortIsNamed(Kind kind) throws IOException {
    String table = filled(kind, "cut");
    Path file = Disk.dataFiles(kind.folder(Sql.WAREHOUSE, "cut")).get(0);
    Disk.replace(file, Arrays.copyOf(Files.readAllBytes(file), 100));
    assertThatThrownBy(() -> rows("SELECT v FROM " + table))
        .hasMessageContaining(file.getFileName().toString());
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#all")
  void aScanShowsItsWholeValuesAndItsInput(Kind kind) throws TimeoutException {
    String table = filled(kind, "metered");
    AtomicLong input = new AtomicLong();
    SparkListener meter =
        new SparkListener() {
          @Override
          public void onTaskEnd(SparkListenerTaskEnd task) {
            input.addAndGet(task.taskMetrics().inputMetrics().bytesRead());
          }
        };
    Sql.SPARK.sparkContext().listenerBus().waitUntilEmpty();
    Sql.SPARK.sparkContext().addSparkListener(meter);
    Dataset<Row> query = sql("SELECT v FROM " + table);
    assertThat(rows(query)).hasSize(100);
    Sql.SPARK.sparkContext().listenerBus().waitUntilEmpty();
    Sql.SPARK.sparkContext().removeSparkListener(meter);
    assertThat(plan(query)).contains("whole=[v]");
    assertThat(input.get())
        .isGreaterThanOrEqualTo(Plans.metric(query, "varve_bytes_read"))
        .isPositive();
    if (kind != Kind.PARQUET) {
      assertThat(Plans.metric(query, "numSplits")).isPositive();
    }
  }
}
