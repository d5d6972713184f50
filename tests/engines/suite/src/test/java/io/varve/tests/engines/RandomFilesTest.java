package io.varve.tests.engines;

import static org.assertj.core.api.Assertions.assertThat;

import io.varve.tests.stock.RowQuery;
import io.varve.tests.stock.RowQuery.Where;
import io.varve.tests.stock.StockJvm;
import io.varve.tests.stock.StockJvm.Reader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/**
 * Every stock reader finds in random files the rows and the types that Varve was given, also
 * through filters that skip pages. {@code -Dvarve.files} sets the number of files, and {@code
 * -Dvarve.seed} the first one's seed.
 *
 * <p>Each test writes one table of many files, since a query costs more than a file does.
 */
@ExtendWith(Lake.Shared.class)
class RandomFilesTest {
  private static final long FIRST_SEED = Long.getLong("varve.seed", 0);
  private static final int FORMATS = 4;
  private static final int FILES =
      (Integer.getInteger("varve.files", 64) + FORMATS - 1) / FORMATS * FORMATS;
  private static final int FILES_PER_TABLE = 50;
  static final List<Integer> ROUNDS =
      Stream.iterate(0, round -> round * FILES_PER_TABLE * FORMATS < FILES, round -> round + 1)
          .toList();

  private static final String SCHEMA =
      """
      (id BIGINT NOT NULL, pick STRING, label STRING, flag BOOLEAN, n INT, x DOUBLE, wide DECIMAL(25,3),
      tags ARRAY<STRING>, grid ARRAY<ARRAY<INT>>, items ARRAY<STRUCT<q: BIGINT, ok: BOOLEAN>>,
      attrs MAP<STRING, STRING>, info STRUCT<a: BIGINT, b: ARRAY<DOUBLE>>, payload VARIANT)
      """;
  private static final List<String> NOT_NESTED =
      List.of("id", "pick", "label", "flag", "n", "x", "wide", "payload");
  private static final List<Where> FILTERS =
      Arrays.asList(
          null,
          new Where("pick", RandomRows.PICKED),
          new Where("label", "v1"),
          new Where("label", null));

  /** One reader's differences from the table's rows. */
  private interface Read {
    List<String> differences(Where where) throws Exception;
  }

  private final Lake lake;
  private final BufferAllocator allocator = new RootAllocator();
  private final List<String> failures = new ArrayList<>();
  @TempDir Path folder;
  private RandomTable table;
  private int round;

  RandomFilesTest(Lake lake) {
    this.lake = lake;
  }

  @AfterEach
  void closeAllocator() {
    allocator.close();
  }

  @ParameterizedTest
  @FieldSource("ROUNDS")
  void parquet(int number) throws Exception {
    Path files = folder.resolve("files");
    write(TableWriter.parquet(files, new Schema(RandomTable.FIELDS)), number, 0);

    readWithSparksOwnReaders("Spark 4.1", lake.spark41, files);
    read("DuckDB", lake.spark41, Reader.DUCKDB, "'" + files + "/*.parquet'", RandomTable.COLUMNS);
    read(
        "pyarrow",
        where ->
            Pyarrow.differences(
                new RowQuery(files.toString(), RandomTable.COLUMNS, where),
                table.expected,
                allocator));
    assertNoFailures();
  }

  @ParameterizedTest
  @FieldSource("ROUNDS")
  void paimon(int number) throws Exception {
    String name = "random_" + number;
    String properties = "'write-only'='true', 'read.batch-size'='" + batchRows(number, 1024) + "'";
    lake.spark40.spark(
        "CREATE TABLE pm.default.%s %s TBLPROPERTIES (%s)".formatted(name, SCHEMA, properties));
    Path home = lake.warehouse.resolve("pm/default.db").resolve(name);
    write(TableWriter.paimon(home), number, 1);

    read("Paimon", lake.spark40, Reader.PAIMON, home.toString(), RandomTable.COLUMNS);
    // Spark 4.0 can open only files with no VARIANT annotation, which Paimon's are.
    readWithSparksOwnReaders("Spark 4.0", lake.spark40, home.resolve("bucket-0"));
    assertNoFailures();
  }

  @ParameterizedTest
  @FieldSource("ROUNDS")
  void shreddedIceberg(int number) throws Exception {
    String name = "random_shredded_" + number;
    createIceberg(
        name,
        "'write.parquet.shred-variants'='true', 'read.parquet.vectorization.enabled'='false'");
    write(TableWriter.iceberg(lake.iceberg(name)), number, 2);

    read(
        "Iceberg",
        lake.spark40,
        Reader.ICEBERG,
        lake.iceberg(name).toString(),
        RandomTable.COLUMNS);
    StockJvm spark = number % 2 == 0 ? lake.spark41 : lake.spark40;
    read("Iceberg's rows in Spark", spark, Reader.SPARK, "ice.db." + name, RandomTable.COLUMNS);
    assertNoFailures();
  }

  /** Iceberg's vectorized reader takes neither nested columns nor a shredded Variant. */
  @ParameterizedTest
  @FieldSource("ROUNDS")
  void unshreddedIceberg(int number) throws Exception {
    String name = "random_whole_" + number;
    createIceberg(
        name, "'read.parquet.vectorization.batch-size'='" + batchRows(number, 5000) + "'");
    write(TableWriter.iceberg(lake.iceberg(name)), number, 3);

    for (StockJvm spark : List.of(lake.spark40, lake.spark41)) {
      assertThat(isVectorized(spark, "ice.db." + name, NOT_NESTED)).isTrue();
      read("Iceberg's vectors in Spark", spark, Reader.SPARK, "ice.db." + name, NOT_NESTED);
    }
    assertNoFailures();
  }

  private void createIceberg(String name, String properties) {
    lake.spark40.spark(
        "CREATE TABLE ice.db.%s %s USING iceberg TBLPROPERTIES ('format-version'='3', %s)"
            .formatted(name, SCHEMA, properties));
  }

  private void write(TableWriter writer, int number, int format) throws Exception {
    round = number;
    List<Long> seeds =
        LongStream.iterate(
                (long) round * FILES_PER_TABLE * FORMATS + format,
                file -> file < FILES,
                file -> file + FORMATS)
            .limit(FILES_PER_TABLE)
            .mapToObj(file -> FIRST_SEED + file)
            .toList();
    table = new RandomTable(writer, seeds, folder.resolve("expected.tsv"), allocator);
  }

  /** A small batch meets the edges of small pages as a usual one does those of usual pages. */
  private static int batchRows(int round, int usual) {
    return List.of(100, usual, 17).get(round % 3);
  }

  private void readWithSparksOwnReaders(String name, StockJvm spark, Path files) {
    spark.spark(
        "CREATE OR REPLACE TEMPORARY VIEW random_files %s USING parquet OPTIONS (path '%s')"
            .formatted(SCHEMA, files));
    for (boolean vectorized : List.of(true, false)) {
      Map<String, Object> settings =
          Map.of(
              "spark.sql.variant.allowReadingShredded",
              true,
              "spark.sql.parquet.enableVectorizedReader",
              vectorized,
              "spark.sql.parquet.columnarReaderBatchSize",
              batchRows(round, 4096));
      settings.forEach((key, value) -> spark.spark("SET " + key + "=" + value));
      try {
        assertThat(isVectorized(spark, "random_files", RandomTable.COLUMNS)).isEqualTo(vectorized);
        read(
            name + (vectorized ? "'s vectors" : "'s rows"),
            spark,
            Reader.SPARK,
            "random_files",
            RandomTable.COLUMNS);
      } finally {
        settings.keySet().forEach(key -> spark.spark("RESET " + key));
      }
    }
  }

  private static boolean isVectorized(StockJvm spark, String source, List<String> columns) {
    return spark
        .spark("EXPLAIN " + new RowQuery(source, columns, null).sql())
        .toString()
        .contains("ColumnarToRow");
  }

  private void read(String name, StockJvm jvm, Reader reader, String source, List<String> columns) {
    read(
        name,
        where -> jvm.differences(reader, new RowQuery(source, columns, where), table.expected));
  }

  /** Reads all rows, the picked ones, and by turns those with a label or with none. */
  private void read(String name, Read read) {
    for (Where where : Arrays.asList(FILTERS.get(0), FILTERS.get(1), FILTERS.get(2 + round % 2))) {
      String place = name + (where == null ? "" : ", where " + where) + ": ";
      try {
        read.differences(where).forEach(difference -> failures.add(place + difference));
      } catch (Exception e) {
        failures.add(
            place
                + String.join(
                    "\n", e.toString().lines().filter(line -> !line.startsWith("\t")).toList()));
      }
    }
  }

  private void assertNoFailures() {
    assertThat(failures).as(() -> String.join("\n", table.files)).isEmpty();
  }
}
