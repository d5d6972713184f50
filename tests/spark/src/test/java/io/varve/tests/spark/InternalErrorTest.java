package io.varve.tests.spark;

import static io.varve.tests.spark.Sql.rows;
import static io.varve.tests.spark.Sql.sql;
import static io.varve.tests.spark.Sql.stock;
import static io.varve.tests.spark.Sql.with;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.varve.internal.scan.PreparedScan;
import io.varve.tests.support.InternalErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A panic in native code costs no row, and says where it was. Nor does a notice show a value. */
class InternalErrorTest {
  private static final String PLACE =
      "(?s).*\\.parquet: row group 0: internal error in Varve: .* at native/\\S+\\.rs:\\d+.*";
  private static final Map<String, String> IGNORING =
      Map.of("spark.sql.files.ignoreCorruptFiles", "true");

  @AfterEach
  void stopPanicking() {
    System.clearProperty(PreparedScan.PANIC_AT_ROW);
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#all")
  @AllowsFallback
  void aPanicFallsBackWithOneLineOrIsAnErrorIfStrict(Kind kind) {
    String table = kind.table("panics");
    sql(
        "CREATE TABLE %s (id BIGINT, v VARIANT) %s",
        table, kind.storage(false, "bucket=" + (kind == Kind.PAIMON_KEYED ? 1 : -1)));
    sql(
        "INSERT INTO %s SELECT id, parse_json(concat('{\"n\":', id, '}')) FROM range(0, 12000, 1, 1)",
        table);
    for (String select :
        List.of("id, variant_get(v, '$.n', 'int')", "sum(try_variant_get(v, '$.n', 'int'))")) {
      String query = "SELECT " + select + " FROM " + table;
      List<String> expected = stock(() -> rows(query));
      // The second batch fails, and then every batch, also those that are made of stock's rows.
      for (String row : List.of("10000", "0")) {
        System.setProperty(PreparedScan.PANIC_AT_ROW, row);
        assertThat(
                Sql.notices(
                    () -> assertThat(with(IGNORING, () -> rows(query))).isEqualTo(expected)))
            .singleElement()
            .asString()
            .matches(PLACE)
            .doesNotContain("damaged");
        assertThat(InternalErrors.take()).isNotNull();
      }
      Sql.strictly(
          () ->
              assertThatThrownBy(() -> with(IGNORING, () -> rows(query)))
                  .hasStackTraceContaining("varve.strict")
                  .hasStackTraceContaining(InternalErrors.WORDS));
      // This is what JUnit runs after each test.
      assertThatThrownBy(() -> new InternalErrors().afterEach(null)).hasMessageMatching(PLACE);
      System.clearProperty(PreparedScan.PANIC_AT_ROW);
    }
  }

  @Test
  void theReasonForAFallbackShowsNoValue() throws IOException {
    String folder = Sql.WAREHOUSE.resolve("twice").toString();
    String variant = "parse_json('{\"secret\uffff\":1,\"secret\ufffe\":2,\"😀\":3}')";
    sql("SELECT %s AS v", variant)
        .write()
        .option("compression", "none")
        .option("parquet.page.write-checksum.enabled", "false")
        .parquet(folder);
    // The key that ends in U+FFFE becomes the other.
    Path file = Disk.dataFiles(Path.of(folder)).get(0);
    String bytes = Files.readString(file, ISO_8859_1);
    Disk.replace(
        file,
        bytes.replace("secret\u00ef\u00bf\u00be", "secret\u00ef\u00bf\u00bf").getBytes(ISO_8859_1));

    assertThat(Sql.notices(() -> Sql.outcome("SELECT to_json(v) FROM parquet.`" + folder + "`")))
        .singleElement()
        .asString()
        .endsWith("row 0: an object has a key twice")
        .doesNotContain("secret");
  }
}
