package io.varve.tests.engines;

import static io.varve.tests.engines.Lake.varve;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Stock Spark shows each number with the type and the text that it had before Varve stored it. */
@ExtendWith(Lake.Shared.class)
class NumberTypesTest {
  /** Most of {@code n} are decimals, and most of {@code m} integers. */
  private static final String LINES =
      """
      {"n":7,"m":7,"a":[7,2.5]}
      {"n":2.5,"m":2.5,"a":[3.0]}
      {"n":3.00,"m":3.00,"a":[]}
      {"n":0.125,"m":100}
      {"n":0.0,"m":0}
      {"n":100.0,"m":-9223372036854775808}
      {"n":12345678901234567890,"m":1e2}
      """;

  private static final String SELECT =
      "SELECT id, schema_of_variant(payload), to_json(payload) FROM %s ORDER BY id";

  private final Lake lake;
  private final Path lines;
  private final String parsed;

  NumberTypesTest(Lake lake) throws IOException {
    this.lake = lake;
    lines = Files.writeString(lake.warehouse.resolve("numbers.jsonl"), LINES);
    parsed =
        "(SELECT monotonically_increasing_id() AS id, parse_json(value) AS payload FROM text.`%s`)"
            .formatted(lines);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "inferred | auto",
        "decimals | n decimal(9,3), m decimal(38,0), a[] decimal(18,1)",
        "integers | n tinyint, m bigint, a[] int",
        "floats   | n double, m double, a[] float"
      })
  void afterALoad(String name, String shred) {
    String table = "numbers_" + name;
    Path file = lake.parquet(table);
    for (Object target :
        List.of("iceberg:" + lake.iceberg(table), "paimon:" + lake.paimon(table), file)) {
      varve("load", lines, target, "--shred", shred);
    }

    List<List<String>> expected = expected();
    assertThat(lake.spark40.spark(SELECT.formatted("ice.db." + table))).isEqualTo(expected);
    assertThat(lake.spark40.spark(SELECT.formatted("pm.db." + table))).isEqualTo(expected);
    assertThat(lake.spark41.spark(SELECT.formatted("parquet.`" + file + "`"))).isEqualTo(expected);
    // Spark 4.1 casts a shredded leaf without building its Variant.
    String texts = "SELECT id, variant_get(payload, '$.n', 'string') FROM %s ORDER BY id";
    assertThat(lake.spark41.spark(texts.formatted("parquet.`" + file + "`")))
        .isEqualTo(lake.spark41.spark(texts.formatted(parsed)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"ice", "pm"})
  void afterOptimize(String catalog) {
    String name = "numbers_optimized";
    String target =
        catalog.equals("ice") ? "iceberg:" + lake.iceberg(name) : "paimon:" + lake.paimon(name);
    varve("load", lines, target, "--shred", "none");

    assertThat(varve("optimize", target, "--pin", "n, m"))
        .contains("n decimal(38,3)", "m bigint", "Rewrote 1 file");

    assertThat(lake.spark40.spark(SELECT.formatted(catalog + ".db." + name))).isEqualTo(expected());
  }

  private List<List<String>> expected() {
    List<List<String>> rows = lake.spark40.spark(SELECT.formatted(parsed));
    assertThat(rows.get(0).get(1)).contains("n: BIGINT");
    assertThat(rows.get(1).get(1)).contains("n: DECIMAL(2,1)");
    return rows;
  }
}
