package io.varve.tests.engines;

import static io.varve.tests.engines.Lake.varve;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.varve.tests.stock.StockJvm;
import io.varve.tests.stock.StockJvm.Reader;
import io.varve.tests.support.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What {@code varve load} writes, stock readers give back as Spark's parse_json of each line. */
@ExtendWith(Lake.Shared.class)
class StockReadsVarveTest {
  // Every object of that set is a map, so inference alone rightly shreds nothing.
  private static final String MDN_PATHS =
      "api.Element.__compat.mdn_url string, api.Element.__compat.tags[] string, *";

  private final Lake lake;

  StockReadsVarveTest(Lake lake) {
    this.lake = lake;
  }

  static Stream<Arguments> loads() {
    return Lake.dataSets()
        .flatMap(set -> Stream.of("auto", "none").map(shred -> Arguments.of(set, shred)));
  }

  @ParameterizedTest
  @MethodSource("loads")
  void iceberg(String dataSet, String shred) throws IOException {
    Path lines = Lake.jsonLines(dataSet);
    String name = dataSet + "_" + shred;
    long rows = load(lines, "iceberg:" + lake.iceberg(name), shred);

    assertThat(lake.spark40.differences(Reader.ICEBERG, lake.iceberg(name).toString(), lines))
        .isEmpty();
    assertSparkReads(lake.spark40, "ice.db." + name, lines, rows);
    assertSparkReads(lake.spark41, "ice.db." + name, lines, rows);
  }

  @ParameterizedTest
  @MethodSource("loads")
  void paimon(String dataSet, String shred) throws IOException {
    Path lines = Lake.jsonLines(dataSet);
    String name = dataSet + "_" + shred;
    long rows = load(lines, "paimon:" + lake.paimon(name), shred);

    assertThat(lake.spark40.differences(Reader.PAIMON, lake.paimon(name).toString(), lines))
        .isEmpty();
    assertSparkReads(lake.spark40, "pm.db." + name, lines, rows);
  }

  @ParameterizedTest
  @MethodSource("loads")
  void parquet(String dataSet, String shred) throws IOException {
    Path lines = Lake.jsonLines(dataSet);
    Path file = lake.parquet(dataSet + "_" + shred);
    long rows = load(lines, file.toString(), shred);

    assertSparkReads(lake.spark41, "parquet.`" + file + "`", lines, rows);
    assertThat(lake.spark41.differences(Reader.DUCKDB, "'" + file + "'", lines)).isEmpty();
  }

  @Test
  void aListThatIsNullForItsFirstPage() {
    Path source = lake.warehouse.resolve("late_tags");
    lake.spark40.spark(
        """
        INSERT OVERWRITE DIRECTORY '%s' USING parquet
        SELECT parse_json('1') AS v, IF(id < 19400, NULL, array('a','b','c')) AS tags
        FROM range(0, 30000, 1, 1)
        """
            .formatted(source + ".parquet"));

    varve("copy", source + ".parquet", "paimon:" + lake.paimon("late_tags"));

    assertThat(lake.spark40.spark("SELECT count(tags) FROM pm.db.late_tags"))
        .containsExactly(List.of("10600"));
  }

  @Test
  void aShreddedArrayThatIsMissingForItsFirstPage() throws IOException {
    String items = "{\"items\":[{\"q\":\"a\"},{\"q\":\"b\"},{\"q\":\"c\"}]}\n";
    Path lines = lake.warehouse.resolve("late_items.jsonl");
    Files.writeString(lines, "{}\n".repeat(19_400) + items.repeat(10_600));
    Path file = lake.parquet("late_items");

    load(lines, "paimon:" + lake.paimon("late_items"), "items[].q string, k string, *");
    load(lines, file.toString(), "items[].q string, k string, *");

    assertThat(lake.spark40.differences(Reader.SPARK, "pm.db.late_items", lines)).isEmpty();
    assertThat(lake.spark41.differences(Reader.SPARK, "parquet.`" + file + "`", lines)).isEmpty();
  }

  @Test
  void partitionsAndKeysFromLiftedColumns() throws IOException {
    Path lines = Workload.events(Lake.EVENT_ROWS);
    String region = "--column=$.region:string:region";
    varve(
        "load",
        lines,
        "iceberg:" + lake.iceberg("parts"),
        region,
        "--partition-by=region,bucket(2,id)");
    varve("load", lines, "paimon:" + lake.paimon("parts"), region, "--partition-by=region");
    for (int time = 0; time < 2; time++) {
      varve(
          "load",
          lines,
          "paimon:" + lake.paimon("keyed"),
          region,
          "--primary-key=id",
          "--numbered");
    }

    for (String table : List.of("ice.db.parts", "pm.db.parts", "pm.db.keyed")) {
      assertThat(lake.spark40.differences(Reader.SPARK, table, lines)).isEmpty();
      String count = "SELECT count(id) FROM " + table + " WHERE ";
      assertThat(lake.spark40.spark(count + "region = 'west'"))
          .isEqualTo(
              lake.spark40.spark(count + "variant_get(payload, '$.region', 'string') = 'west'"))
          .isNotEqualTo(List.of(List.of("0")));
    }
  }

  @Test
  void stockSparkAndVarveTakeTurnsOnOneTable() throws IOException {
    Path lines = Workload.events(Lake.EVENT_ROWS);
    List<String> targets =
        List.of("iceberg:" + lake.iceberg("turns"), "paimon:" + lake.paimon("turns"));
    targets.forEach(target -> varve("load", lines, target));
    lake.spark40.spark("DELETE FROM ice.db.turns WHERE id % 2 = 0");
    lake.spark40.spark("DELETE FROM pm.db.turns WHERE id % 2 = 0");
    targets.forEach(target -> varve("load", lines, target));

    int rows = Lake.EVENT_ROWS / 2 * 3;
    for (String table : List.of("ice.db.turns", "pm.db.turns")) {
      assertThat(lake.spark40.spark("SELECT count(payload) FROM " + table))
          .containsExactly(List.of("" + rows));
    }
    targets.forEach(
        target -> assertThat(varve("read", target, "--select", "$.type")).hasLineCount(rows));
  }

  @Test
  void thePackagedCommandCommitsToARelativeFolder() throws Exception {
    Path command = Path.of(System.getProperty("varve.root"), "java/cli/target/varve/bin/varve");
    assumeTrue(Files.exists(command), "The command is packaged by 'mvn verify', not 'mvn test'");
    Path lines = Lake.jsonLines("llm_calls");
    Process load =
        new ProcessBuilder(
                command.toString(), "load", lines.toAbsolutePath().toString(), "iceberg:demo/calls")
            .directory(lake.warehouse.toFile())
            .redirectErrorStream(true)
            .start();

    assertThat(new String(load.getInputStream().readAllBytes(), UTF_8))
        .startsWith("Loaded 1,172 rows into iceberg:demo/calls");
    assertThat(load.waitFor()).isZero();
    assertThat(lake.spark40.differences(Reader.ICEBERG, lake.warehouse + "/demo/calls", lines))
        .isEmpty();
  }

  /** Returns the rows loaded. */
  private static long load(Path lines, String target, String shred) {
    boolean pinned = shred.equals("auto") && lines.toString().contains("mdn_compat");
    String summary = varve("load", lines, target, "--shred", pinned ? MDN_PATHS : shred);
    assertThat(summary).contains(shred.equals("none") ? "No paths shredded" : "paths shredded: ");
    return Long.parseLong(summary.replaceAll("(?s)Loaded ([\\d,]+) rows.*", "$1").replace(",", ""));
  }

  private static void assertSparkReads(StockJvm spark, String table, Path lines, long rows) {
    assertThat(spark.differences(Reader.SPARK, table, lines)).isEmpty();
    // Without the Variant, Spark picks its vectorized reader.
    assertThat(spark.spark("SELECT sum(id) FROM " + table))
        .containsExactly(List.of("" + rows * (rows - 1) / 2));
  }
}
