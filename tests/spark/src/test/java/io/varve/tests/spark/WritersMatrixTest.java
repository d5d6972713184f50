package io.varve.tests.spark;

import static io.varve.tests.spark.Sql.assertNativeAndStock;
import static io.varve.tests.spark.Sql.sql;
import static io.varve.tests.spark.Sql.stock;
import static io.varve.tests.spark.Sql.with;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.varve.internal.host.Activity;
import io.varve.tests.support.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Other writers store the same rows in seeded layouts. With generated filters Varve returns stock's
 * rows, and reads no more. {@code scripts/test long} runs more layouts, with a new seed.
 */
class WritersMatrixTest {
  private static final long SEED = Long.getLong("varve.seed", 1);
  private static final int LAYOUTS = Integer.getInteger("varve.layouts", 1);
  private static final int FILTERS = Integer.getInteger("varve.queries", 6);
  private static final Path MODULE = Workload.ROOT.resolve("tests/spark");
  private static final MatrixData DATA = new MatrixData(SEED);

  enum Writer {
    SPARK,
    ICEBERG,
    ICEBERG_1_11,
    PAIMON,
    PYARROW,
    DUCKDB
  }

  /** Only Spark 4.0 has Paimon. Only 4.1 opens DuckDB's Variants, and shreds a table this wide. */
  static Stream<Writer> writers() {
    return Stream.of(Writer.values())
        .filter(
            writer ->
                writer == Writer.SPARK
                    || Sessions.HAS_PAIMON
                        != (writer == Writer.DUCKDB || writer == Writer.PYARROW));
  }

  @ParameterizedTest
  @MethodSource("writers")
  void givesStocksRowsAndReadsNoMore(Writer writer) throws Exception {
    Random random = new Random(SEED * 31 + writer.name().hashCode());
    SoftAssertions softly = new SoftAssertions();
    for (int i = 0; i < LAYOUTS; i++) {
      MatrixLayout layout = MatrixLayout.of(random);
      String table =
          write(writer, layout, "matrix_" + writer.name().toLowerCase(java.util.Locale.ROOT) + i);
      String rows =
          "SELECT count(*), sum(hash(id, i, flag, d, s, b, m, day, at, o, list, to_json(v))) FROM "
              + table;
      // Spark's vectorized reader fails on several of the encodings that come with version 2.
      Map<String, String> reader =
          Map.of("spark.sql.parquet.enableVectorizedReader", "" + !layout.secondVersion());
      // Spark skips a NaN that pyarrow has left out of a page's bounds.
      Map<String, String> withoutSkips = new HashMap<>(reader);
      withoutSkips.put("spark.sql.parquet.filterPushdown", "false");
      long filesRead = Activity.FILES_READ.sum();
      Disk.assertReadsNoMoreThanStock(rows, with(reader, () -> Sql.stockRows(rows)), reader);
      assertThat(Activity.FILES_READ.sum()).as("files read natively").isGreaterThan(filesRead);
      for (int query = 0; query < FILTERS; query++) {
        String filtered = rows + " WHERE " + MatrixData.filter(random);
        List<String> expected = stock(() -> with(withoutSkips, () -> Sql.rows(filtered)));
        try {
          Disk.assertReadsNoMoreThanStock(filtered, expected, reader);
        } catch (AssertionError e) {
          softly.fail("Seed %d, %s: %s", SEED, layout, e.getMessage());
        }
      }
    }
    softly.assertAll();
  }

  private static String write(Writer writer, MatrixLayout layout, String name) throws Exception {
    if (writer == Writer.ICEBERG_1_11) {
      return byOlderIceberg(name, statements(Kind.ICEBERG, layout, name));
    } else if (writer == Writer.ICEBERG || writer == Writer.PAIMON) {
      Kind kind = writer == Writer.PAIMON ? Kind.PAIMON_APPEND : Kind.ICEBERG;
      statements(kind, layout, name).forEach(statement -> stock(() -> sql(statement)));
      return kind.table(name);
    }
    Path folder = Sql.WAREHOUSE.resolve(name);
    Map<String, String> settings =
        new HashMap<>(
            Map.of(
                "spark.sql.parquet.outputTimestampType",
                writer == Writer.SPARK && layout.dictionary() ? "INT96" : "TIMESTAMP_MICROS",
                "spark.sql.variant.writeShredding.enabled",
                "" + (layout.shredded() && !Sessions.HAS_PAIMON),
                "spark.sql.variant.inferShreddingSchema",
                "true"));
    stock(
        () ->
            with(
                settings,
                () -> {
                  sql(DATA.query())
                      .drop(writer == Writer.DUCKDB ? "v" : "")
                      .write()
                      .options(writer == Writer.SPARK ? layout.parquetOptions() : Map.of())
                      .option("compression", writer == Writer.SPARK ? layout.codec() : "zstd")
                      .parquet(folder.toString());
                  return null;
                }));
    Path file = Disk.dataFiles(folder).get(0);
    if (writer != Writer.SPARK) {
      List<String> command =
          new ArrayList<>(
              List.of(
                  Workload.ROOT.resolve("tests/writers/run").toString(),
                  "rewrite.py",
                  writer.name(),
                  file.toString(),
                  folder + ".parquet"));
      command.addAll(layout.arguments());
      run(command);
      file = Path.of(folder + ".parquet");
    }
    Sql.SPARK
        .read()
        .schema(MatrixData.COLUMNS)
        .parquet(file.toString())
        .createOrReplaceTempView(name);
    return name;
  }

  private static List<String> statements(Kind kind, MatrixLayout layout, String name) {
    return List.of(
        "CREATE TABLE %s (%s) %s"
            .formatted(
                kind.table(name),
                MatrixData.COLUMNS,
                kind.storage(layout.shredded(), layout.properties(kind))),
        "INSERT INTO " + kind.table(name) + " " + DATA.query());
  }

  @Test
  @Tag("spark-4.0")
  void theBoundsThatIceberg111GetsWrongSkipNoRow() throws Exception {
    String table = Kind.ICEBERG.table("old_bounds");
    byOlderIceberg(
        "old_bounds",
        List.of(
            "CREATE TABLE "
                + table
                + " (id BIGINT, v VARIANT) "
                + Kind.ICEBERG.storage(true, "write.parquet.row-group-size-bytes=1000"),
            "INSERT INTO "
                + table
                + " SELECT 0, to_variant_object(named_struct('h', unhex(sha2('x', 256))))",
            "INSERT INTO "
                + table
                + " SELECT id, to_variant_object(named_struct('s', IF(id < 500, '\uFF21', '😀') || id, 'd', IF(id = 900, double('NaN'), -id))) FROM range(0, 1000, 1, 1)"));
    for (String filter :
        List.of(
            "variant_get(v, '$.h', 'binary') = unhex(sha2('x', 256))",
            "variant_get(v, '$.s', 'string') = '\uFF217'",
            "variant_get(v, '$.s', 'string') = '😀999'",
            "variant_get(v, '$.d', 'double') = -901",
            "variant_get(v, '$.d', 'double') > 5")) {
      assertNativeAndStock("SELECT id FROM " + table + " WHERE " + filter);
    }
  }

  private static String byOlderIceberg(String name, List<String> statements) throws Exception {
    Path script = Files.write(Sql.WAREHOUSE.resolve(name + ".sql"), statements);
    String classPath =
        System.getProperty("java.class.path")
            .replaceAll(
                "[^:]*iceberg-spark-runtime[^:]*",
                MODULE.resolve("target/older/iceberg-spark-runtime-4.0_2.13.jar").toString());
    run(
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "@" + MODULE.resolve("jvm.options"),
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-Dfile.encoding=UTF-8",
            "-cp",
            classPath,
            OlderIceberg.class.getName(),
            Sql.WAREHOUSE.toString(),
            script.toString()));
    return Kind.ICEBERG.table(name);
  }

  private static void run(List<String> command) throws Exception {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
  }

  /** Runs a file's statements in a Spark without Varve. */
  public static final class OlderIceberg {
    private OlderIceberg() {}

    public static void main(String[] arguments) throws IOException {
      assertThat(org.apache.iceberg.IcebergBuild.version()).startsWith("1.11");
      SparkSession spark = Sessions.builder("local[1]", Path.of(arguments[0])).getOrCreate();
      Files.readAllLines(Path.of(arguments[1])).forEach(spark::sql);
      spark.stop();
    }
  }
}
