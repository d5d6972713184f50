package io.varve.tests.engines;

import static org.assertj.core.api.Assertions.assertThat;

import io.varve.ReadProfile.Counter;
import io.varve.ReadRequest;
import io.varve.Term;
import io.varve.ValueType;
import io.varve.VariantReader;
import io.varve.cli.table.Target;
import io.varve.cli.table.Targets;
import io.varve.tests.stock.Differences;
import io.varve.tests.stock.ParsedWorkload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.spark.types.variant.Variant;
import org.apache.spark.types.variant.VariantUtil;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What stock engines write, Varve gives back as its source, whole and by path. */
@ExtendWith(Lake.Shared.class)
class VarveReadsStockTest {
  private static final Pattern DECIMAL_MARK = Pattern.compile("(?<=\\d)m(?=,|$)");
  private static final int SAMPLED_PATHS = 8;

  private final Lake lake;

  VarveReadsStockTest(Lake lake) {
    this.lake = lake;
  }

  /** Unshredded files differ little between data sets, so two of them do. */
  static Stream<Arguments> writes() {
    return Stream.concat(
        Lake.dataSets().map(set -> Arguments.of(set, true)),
        Stream.of(Lake.EVENTS, "llm_calls").map(set -> Arguments.of(set, false)));
  }

  @ParameterizedTest
  @MethodSource("writes")
  void iceberg(String dataSet, boolean shredded) throws IOException {
    Path lines = Lake.jsonLines(dataSet);
    String name = "stock_" + dataSet + "_" + shredded;
    lake.spark40.spark(
        "CREATE TABLE ice.db.%s USING iceberg TBLPROPERTIES ('format-version'='3', 'write.parquet.shred-variants'='%s') AS %s"
            .formatted(name, shredded, parsed(lines)));

    // Iceberg finds no key in that set that is frequent enough to shred.
    assertReads("iceberg:" + lake.iceberg(name), lines, shredded && !dataSet.equals("mdn_compat"));
  }

  @ParameterizedTest
  @MethodSource("writes")
  void paimon(String dataSet, boolean shredded) throws IOException {
    Path lines = Lake.jsonLines(dataSet);
    String name = "stock_" + dataSet + "_" + shredded;
    lake.spark40.spark("CREATE DATABASE IF NOT EXISTS pm.db");
    lake.spark40.spark(
        "CREATE TABLE pm.db.%s TBLPROPERTIES ('variant.inferShreddingSchema'='%s') AS %s"
            .formatted(name, shredded, parsed(lines)));

    assertReads("paimon:" + lake.paimon(name), lines, shredded);
  }

  @ParameterizedTest
  @MethodSource("writes")
  void spark41(String dataSet, boolean shredded) throws IOException {
    Path lines = Lake.jsonLines(dataSet);

    assertReads(writtenBySpark41(dataSet, shredded).toString(), lines, shredded);
  }

  private Path writtenBySpark41(String dataSet, boolean shredded) throws IOException {
    Path folder = lake.parquet("spark_" + dataSet + "_" + shredded);
    if (!Files.exists(folder)) {
      lake.spark41.spark("SET spark.sql.variant.writeShredding.enabled=" + shredded);
      lake.spark41.spark("SET spark.sql.variant.inferShreddingSchema=" + shredded);
      lake.spark41.spark(
          "INSERT OVERWRITE DIRECTORY '%s' USING parquet %s"
              .formatted(folder, parsed(Lake.jsonLines(dataSet))));
    }
    return folder;
  }

  /** From Spark's values, since DuckDB's own parser types numbers otherwise and fails past 2^63. */
  @ParameterizedTest
  @MethodSource("io.varve.tests.engines.Lake#dataSets")
  void duckDb(String dataSet) throws IOException {
    Path source = writtenBySpark41(dataSet, false).resolve("*.parquet");
    Path file = lake.parquet("duckdb_" + dataSet);
    // Left to itself, DuckDB shreds all 10,602 keys of that set and runs out of memory.
    String options =
        dataSet.equals("mdn_compat")
            ? "(SHREDDING {'payload': 'STRUCT(api STRUCT(Element STRUCT(__compat STRUCT(mdn_url VARCHAR))))'})"
            : "";
    lake.spark41.duckDb("COPY (FROM '%s') TO '%s' %s".formatted(source, file, options));

    assertReads(file.toString(), Lake.jsonLines(dataSet), true);
  }

  /** In one partition, the increasing id is the line's number. */
  private static String parsed(Path lines) {
    return "SELECT monotonically_increasing_id() AS id, parse_json(value) AS payload FROM"
        + " (SELECT /*+ COALESCE(1) */ value FROM text.`"
        + lines
        + "`)";
  }

  private static void assertReads(String name, Path lines, boolean shredded) throws IOException {
    List<Variant> source = ParsedWorkload.parse(lines);
    List<SparkGet> paths = samplePaths(source);
    List<Differences> columns = new ArrayList<>();
    ReadRequest.Builder request = ReadRequest.builder().select(Term.column("id"));
    for (SparkGet get : paths) {
      request.select(Term.path("payload", get.path, ValueType.parse(get.type)).as(get.toString()));
      columns.add(new Differences(source.stream().map(row -> text(get.from(row))).toList()));
    }
    try (BufferAllocator allocator = new RootAllocator();
        Target target = Targets.open(name, null)) {
      Targets.existing(target);
      try (VariantReader reader = target.read(request.build(), allocator)) {
        while (reader.loadNextBatch()) {
          compare(reader.getVectorSchemaRoot(), columns);
        }
        assertThat(reader.profile().get(Counter.ROWS_REBUILT) > 0).isEqualTo(shredded);
      }
    }
    for (int i = 0; i < paths.size(); i++) {
      assertThat(columns.get(i).list()).as(paths.get(i).toString()).isEmpty();
    }
  }

  /** Without the mark of a decimal, since stock's writers turn integers into decimals and back. */
  private static String text(Object value) {
    return DECIMAL_MARK.matcher(String.valueOf(value)).replaceAll("");
  }

  private static void compare(VectorSchemaRoot batch, List<Differences> columns) {
    for (int row = 0; row < batch.getRowCount(); row++) {
      long id = (Long) batch.getVector(0).getObject(row);
      for (int i = 0; i < columns.size(); i++) {
        columns.get(i).see(id, text(ArrowValues.get(batch.getVector(i + 1), row)));
      }
    }
  }

  /** The whole value, and random walks down random rows: each leaf typed, and as a Variant. */
  private static List<SparkGet> samplePaths(List<Variant> source) {
    Map<String, SparkGet> paths = new LinkedHashMap<>();
    add(paths, "$", "variant");
    Random random = new Random(source.size());
    for (int i = 0; i < SAMPLED_PATHS; i++) {
      Variant value = source.get(random.nextInt(source.size()));
      String path = "$";
      String parent = path;
      while (size(value) > 0) {
        int child = random.nextInt(size(value));
        parent = path;
        if (value.getType() == VariantUtil.Type.ARRAY) {
          path += "[" + child + "]";
          value = value.getElementAtIndex(child);
        } else {
          path += "[\"" + value.getFieldAtIndex(child).key + "\"]";
          value = value.getFieldAtIndex(child).value;
        }
      }
      add(paths, i % 4 == 0 ? parent : path, "variant");
      switch (value.getType()) {
        case STRING -> add(paths, path, "string");
        case BOOLEAN -> add(paths, path, "boolean");
        case LONG -> add(paths, path, "bigint");
        default -> add(paths, path, "double");
      }
    }
    return List.copyOf(paths.values());
  }

  private static int size(Variant value) {
    return value.getType() == VariantUtil.Type.OBJECT
        ? value.objectSize()
        : value.getType() == VariantUtil.Type.ARRAY ? value.arraySize() : 0;
  }

  private static void add(Map<String, SparkGet> paths, String path, String type) {
    paths.putIfAbsent(path + type, new SparkGet(path, type, ZoneOffset.UTC));
  }
}
