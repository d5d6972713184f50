package io.varve.tests.spark;

import static io.varve.tests.spark.Sql.assertNativeAndStock;
import static io.varve.tests.spark.Sql.rows;
import static io.varve.tests.spark.Sql.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.varve.internal.advice.PathUse;
import io.varve.internal.advice.UsageFolder;
import io.varve.tests.support.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What each release's plugin stored, under tests/fixtures, is still read whole. */
@Tag("spark-4.1")
class SparkFixturesTest {
  /** The first two releases stored nothing that the command doesn't. */
  static Stream<Path> versions() throws IOException {
    try (Stream<Path> all = Files.list(Workload.ROOT.resolve("tests/fixtures"))) {
      return all.filter(version -> Files.exists(version.resolve("delta"))).toList().stream();
    }
  }

  @ParameterizedTest
  @MethodSource("versions")
  void plainParquetHoldsItsRecords(Path version) throws IOException {
    assertHolds("parquet.`" + version.resolve("spark-parquet") + "`", records(version));
  }

  @ParameterizedTest
  @MethodSource("versions")
  void theDeltaTableHoldsItsRecordsAndItsPins(Path version) throws IOException {
    String name = "fixture_" + version.getFileName().toString().replace('.', '_');
    Path folder = Files.createDirectories(Path.of(DeltaTables.folder(name)));
    PathUtils.copyDirectory(version.resolve("delta"), folder);
    String table = DeltaTables.name(name);
    List<String> records = new ArrayList<>(records(version));
    records.add("{}");

    assertHolds(table, records);
    assertThat(
            rows(
                sql("CALL varve.paths('%s')", table)
                    .where("pinned_as IS NOT NULL")
                    .select("path", "pinned_as", "bloom_filter")))
        .contains("[$.region, string, false]", "[$.user.id, bigint, true]");
  }

  @ParameterizedTest
  @MethodSource("versions")
  void recordedUseIsFoundAndRead(Path version) throws IOException {
    // By today's date the use would be forgotten.
    Clock early = Clock.fixed(Instant.EPOCH, ZoneOffset.UTC);
    UsageFolder usage =
        new UsageFolder(
            version.resolve("usage").toString(),
            new Configuration(),
            "file:/tmp/varve-fixtures/delta",
            early);

    assertThat(usage.read())
        .extracting(PathUse::column, PathUse::path, PathUse::types, PathUse::selected)
        .contains(tuple("payload", "$.region", Set.of("string"), 1L));
  }

  private static List<String> records(Path version) throws IOException {
    return Files.readAllLines(version.resolve("records.jsonl"));
  }

  private static void assertHolds(String table, List<String> records) {
    String view = "records_" + Integer.toUnsignedString(table.hashCode());
    Sql.texts(view, records);
    assertThat(rows(assertNativeAndStock("SELECT to_json(payload) FROM %s", table)))
        .isEqualTo(Sql.stockRows("SELECT to_json(parse_json(json)) FROM " + view));
  }
}
