package io.varve.tests.engines;

import static io.varve.tests.engines.Lake.varve;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.varve.tests.support.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.file.PathUtils;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.hadoop.HadoopTables;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Files of 0.2.0 that stock fails on or misreads still open, are named, and can be repaired. */
@ExtendWith(Lake.Shared.class)
class MisreadFilesTest {
  private static final Path STORED =
      Workload.ROOT.resolve("tests/engines/suite/src/test/resources/misread");
  private static final String WARNING = "can fail on or misread";
  private static final String LIST_LEAF =
      "payload.typed_value.items.typed_value.list.element.typed_value.q.typed_value";
  private static final String DELTA_LEAF = "payload.typed_value.n.typed_value";
  private static final String COUNT_LISTS =
      "SELECT count(variant_get(payload, '$.items[2].q', 'string')) FROM ";

  /** Each {@code n} was written as its row's id. */
  private static final String COUNT_WRONG =
      "SELECT count_if(variant_get(payload, '$.n', 'bigint') <> id) FROM ";

  private static final List<List<String>> LISTS = List.of(List.of("2600"));
  private static final List<List<String>> NONE = List.of(List.of("0"));

  private final Lake lake;

  MisreadFilesTest(Lake lake) {
    this.lake = lake;
  }

  @Test
  void aFileWithALateDictionaryIsRepairedByACopy() {
    Path file = STORED.resolve("late-list.parquet");
    assertThatThrownBy(() -> lake.spark41.spark(COUNT_LISTS + parquet(file)))
        .hasMessageContaining("ArrayIndexOutOfBoundsException");
    assertThat(varve("inspect", file))
        .contains(WARNING, file + ": " + LIST_LEAF + "\n", "varve copy");

    Path copy = copy(file, "items[].q string");

    assertThat(lake.spark41.spark(COUNT_LISTS + parquet(copy))).containsExactly(List.of("1700"));
  }

  @Test
  void aFileWithDeltasThatAFilterSkipsIntoIsRepairedByACopy() {
    Path file = STORED.resolve("deltas.parquet");
    String where = " WHERE s >= 'b'";
    assertThat(lake.spark41.spark(COUNT_WRONG + parquet(file) + where)).isNotEqualTo(NONE);
    assertThat(varve("inspect", file)).contains(WARNING, file + ": " + DELTA_LEAF + "\n");

    Path copy = copy(file, "n bigint");

    assertThat(lake.spark41.spark(COUNT_WRONG + parquet(copy) + where)).isEqualTo(NONE);
  }

  @Test
  void healthyFilesAreNotNamed() {
    Path file = STORED.resolve("healthy.parquet");
    assertThat(lake.spark41.spark(COUNT_WRONG + parquet(file) + " WHERE id > 21000"))
        .isEqualTo(NONE);
    assertThat(varve("inspect", file)).doesNotContain(WARNING);
    for (String version : List.of("0.1.0", "0.2.0")) {
      assertThat(
              varve(
                  "inspect",
                  Workload.ROOT.resolve("tests/fixtures/" + version + "/shredded.parquet")))
          .doesNotContain(WARNING);
    }
  }

  @Test
  void optimizeRewritesOnlySuchFilesOfAPaimonTable() throws IOException {
    Path folder = Files.createDirectories(lake.paimon("misread"));
    PathUtils.copyDirectory(STORED.resolve("paimon"), folder);
    String target = "paimon:" + folder;
    assertThatThrownBy(() -> lake.spark40.spark(COUNT_LISTS + "pm.db.misread"))
        .hasMessageContaining("ArrayIndexOutOfBoundsException");
    List<String> rows = varve("read", target).lines().sorted().toList();
    assertThat(rows).hasSize(26_000);
    String report = varve("inspect", target);
    assertThat(report).contains(WARNING, LIST_LEAF, "varve optimize");
    assertThat(report.lines().filter(line -> line.contains("bucket-0"))).hasSize(1);

    assertThat(varve("optimize", target)).contains("Rewrote 1 file");

    assertThat(varve("inspect", target)).doesNotContain(WARNING);
    assertThat(varve("read", target).lines().sorted().toList()).isEqualTo(rows);
    assertThat(lake.spark40.spark(COUNT_LISTS + "pm.db.misread")).isEqualTo(LISTS);
  }

  /** Iceberg's own readers take the file, but other engines may bring Spark's to it. */
  @Test
  void optimizeRewritesSuchAFileOfAnIcebergTable() throws IOException {
    Path folder = lake.iceberg("misread");
    String target = "iceberg:" + folder;
    Path line = Files.writeString(lake.warehouse.resolve("misread.jsonl"), "{}");
    varve("load", line, target, "--shred", "items[].q string");
    Path file =
        Files.copy(STORED.resolve("iceberg-data.parquet"), folder.resolve("data/old.parquet"));
    Table table = new HadoopTables().load(folder.toString());
    table
        .newAppend()
        .appendFile(
            DataFiles.builder(table.spec())
                .withPath(file.toString())
                .withFileSizeInBytes(Files.size(file))
                .withRecordCount(22_000)
                .build())
        .commit();
    assertThat(varve("inspect", target)).contains(WARNING, "old.parquet: " + LIST_LEAF);

    assertThat(varve("optimize", target)).contains("Rewrote 1 file");

    assertThat(varve("inspect", target)).doesNotContain(WARNING);
    assertThat(lake.spark40.spark(COUNT_LISTS + "ice.db.misread")).isEqualTo(LISTS);
  }

  private Path copy(Path file, String shred) {
    Path copy = lake.warehouse.resolve("repaired-" + file.getFileName());
    varve("copy", file, copy, "--shred", shred);
    assertThat(varve("read", copy)).isEqualTo(varve("read", file));
    assertThat(varve("inspect", copy)).doesNotContain(WARNING);
    return copy;
  }

  private static String parquet(Path file) {
    return "parquet.`" + file + "`";
  }
}
