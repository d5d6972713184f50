package io.varve.tests.spark;

import static io.varve.tests.spark.Sql.SPARK;
import static io.varve.tests.spark.Sql.WAREHOUSE;
import static io.varve.tests.spark.Sql.assertNativeAndStock;
import static io.varve.tests.spark.Sql.rows;
import static io.varve.tests.spark.Sql.sql;
import static io.varve.tests.spark.Sql.with;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A plain Parquet file that is overwritten at the same length is served from neither cache. */
class OverwrittenFileTest {
  @ParameterizedTest
  @CsvSource({
    "remote, data, 2000000, false",
    "remote, part-0-0b6a4c1e-2f3d-4a5b-8c7d-9e0f1a2b3c4d, 2000000, false",
    "remote, data, 1000000, true",
    "file, data, 1000000, false"
  })
  void aViewGivesTheNewRows(String scheme, String name, long modified, boolean refreshes)
      throws IOException {
    Path file = Files.createTempDirectory(WAREHOUSE, "overwritten").resolve(name + ".parquet");
    long length = store(file, 1, 1_000_000);
    SPARK.read().parquet(scheme + "://" + file).createOrReplaceTempView("overwritten");
    assertServed(1);

    assertThat(store(file, 2, modified)).isEqualTo(length);
    if (refreshes) {
      sql("REFRESH TABLE overwritten");
    }
    assertServed(2);
  }

  /** The old footer's bounds would rule the row out, and the old path would have another value. */
  private static void assertServed(int number) {
    String query = "SELECT variant_get(v, '$.n', 'int') FROM overwritten WHERE id = " + number;
    with(
        Map.of("spark.varve.cache.size", "64m"),
        () -> {
          assertNativeAndStock(query);
          Dataset<Row> again = sql(query);
          assertThat(rows(again)).containsExactly("[" + number + "]");
          assertThat(Plans.metric(again, "varve_cache_hits")).isPositive();
          assertThat(Plans.metric(again, "varve_path_cache_hits")).isPositive();
          return null;
        });
  }

  /** Returns the file's length. */
  private static long store(Path file, int number, long modified) throws IOException {
    Path folder = file.resolveSibling("version" + number);
    sql("SELECT %1$dL AS id, parse_json('{\"n\":%1$d}') AS v", number)
        .write()
        .option("compression", "none")
        .option("parquet.page.write-checksum.enabled", "false")
        .parquet(folder.toString());
    Files.write(file, Files.readAllBytes(Disk.dataFiles(folder).get(0)));
    Files.setLastModifiedTime(file, FileTime.fromMillis(modified));
    return Files.size(file);
  }
}
