package io.varve.tests.engines;

import static io.varve.tests.engines.Lake.varve;
import static org.assertj.core.api.Assertions.assertThat;

import io.varve.tests.stock.StockJvm.Reader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Stock Spark finds in a copy what it wrote into the source. */
@ExtendWith(Lake.Shared.class)
class CopyTest {
  private static final String TYPED_ROWS =
      """
      SELECT id, CASE WHEN id % 10 <> 9 THEN to_variant_object(named_struct(
        'day', date_add(DATE'2024-02-28', int(id)),
        'at', timestamp_micros(1700000000123456 + id),
        'local', TIMESTAMP_NTZ'1969-12-31 23:59:59.999999',
        'bytes', unhex(hex(id * 1000)),
        'price', CAST(id + 0.25 AS DECIMAL(12, 2)),
        'huge', CAST('12345678901234567890.123456789' AS DECIMAL(38, 9)),
        'ratio', CAST(id / 8 AS FLOAT),
        'days', array(DATE'2000-01-01', NULL))) END AS payload
      FROM range(0, 50, 1, 1)
      """;

  private final Lake lake;

  CopyTest(Lake lake) {
    this.lake = lake;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "inferred | auto",
        "whole    | none",
        "pinned   | day date, at timestamp, local timestamp_ntz, bytes binary, price decimal(12,2)",
        "misfit   | day string, at timestamp_ntz, local timestamp, bytes string, price double"
      })
  void typesInsideVariantsSurviveEveryFormat(String name, String shred) {
    createIceberg("typed", TYPED_ROWS);
    String paimon = "paimon:" + lake.paimon("typed_" + name);
    Path parquet = lake.parquet("typed_" + name);
    varve("copy", "iceberg:" + lake.iceberg("typed"), paimon, "--shred", shred);
    varve("copy", paimon, parquet, "--shred", shred);
    varve("copy", parquet, "iceberg:" + lake.iceberg("typed_" + name), "--shred", shred);

    String select = "SELECT id, schema_of_variant(payload), to_json(payload) FROM %s ORDER BY id";
    List<List<String>> source = lake.spark40.spark(select.formatted("ice.db.typed"));
    assertThat(source.get(1).get(1))
        .contains("day: DATE", "at: TIMESTAMP,", "TIMESTAMP_NTZ", "BINARY", "DECIMAL(29,9)");
    assertThat(lake.spark40.spark(select.formatted("pm.db.typed_" + name))).isEqualTo(source);
    assertThat(lake.spark41.spark(select.formatted("parquet.`" + parquet + "`"))).isEqualTo(source);
    assertThat(lake.spark40.spark(select.formatted("ice.db.typed_" + name))).isEqualTo(source);
  }

  @Test
  void ordinaryAndNestedColumnsSurviveAndPrint() {
    createIceberg(
        "wide",
        """
        SELECT id, id = 0 AS first, int(id) AS i, float(id / 2) AS f, 1.25BD AS d, X'00FF' AS b,
          DATE'2024-02-29' AS day, TIMESTAMP'2024-02-29 01:02:03.456789' AS ts,
          TIMESTAMP_NTZ'2024-02-29 01:02:03' AS ntz, array('a', NULL) AS tags, map(7, 'x') AS byKey,
          named_struct('n', id, 'v', parse_json('{"k":[1]}')) AS inner, parse_json('2') AS payload
        FROM range(0, 3, 1, 1)
        """);
    varve("copy", "iceberg:" + lake.iceberg("wide"), "paimon:" + lake.paimon("wide"));
    varve("copy", "paimon:" + lake.paimon("wide"), "iceberg:" + lake.iceberg("wide_back"));

    String select = "SELECT to_json(struct(*)) FROM %s ORDER BY id";
    assertThat(lake.spark40.spark(select.formatted("ice.db.wide_back")))
        .isEqualTo(lake.spark40.spark(select.formatted("pm.db.wide")))
        .isEqualTo(lake.spark40.spark(select.formatted("ice.db.wide")));
    assertThat(varve("read", "paimon:" + lake.paimon("wide"), "--where", "id = 1"))
        .isEqualTo(
            """
            {"id":1,"first":false,"i":1,"f":0.5,"d":1.25,"b":"AP8=","day":"2024-02-29",\
            "ts":"2024-02-29 01:02:03.456789+00:00","ntz":"2024-02-29 01:02:03","tags":["a",null],\
            "byKey":{"7":"x"},"inner":{"n":1,"v":{"k":[1]}},"payload":2}
            """);
  }

  @Test
  void parseTurnsStringsIntoVariants() throws IOException {
    Path lines = Lake.jsonLines(Lake.EVENTS);
    createIceberg(
        "strings",
        "SELECT monotonically_increasing_id() AS id, value AS payload FROM"
            + (" (SELECT /*+ COALESCE(1) */ value FROM text.`" + lines + "`)"));
    varve(
        "copy",
        "iceberg:" + lake.iceberg("strings"),
        "paimon:" + lake.paimon("parsed"),
        "--parse",
        "payload");

    assertThat(lake.spark40.differences(Reader.SPARK, "pm.db.parsed", lines)).isEmpty();
  }

  private void createIceberg(String name, String query) {
    lake.spark40.spark(
        "CREATE TABLE IF NOT EXISTS ice.db.%s USING iceberg TBLPROPERTIES ('format-version'='3') AS %s"
            .formatted(name, query));
  }
}
