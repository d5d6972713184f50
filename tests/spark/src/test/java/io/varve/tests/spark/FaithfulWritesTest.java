package io.varve.tests.spark;

import static io.varve.tests.spark.Sql.rows;
import static io.varve.tests.spark.Sql.sql;
import static io.varve.tests.spark.Sql.stock;
import static org.assertj.core.api.Assertions.assertThat;

import io.varve.internal.host.Activity;
import io.varve.tests.support.Workload;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Stock reads back the values and the types that the plugin wrote or rewrote. */
class FaithfulWritesTest {
  private static final String FORMATS = "io.varve.tests.spark.Kind#formats";

  @ParameterizedTest
  @MethodSource(FORMATS)
  void aListThatIsNullForItsFirstPage(Kind kind) {
    String table = kind.table("late_tags");
    // A keyed table needs an id, and one bucket keeps the rows together.
    boolean keyed = kind == Kind.PAIMON_KEYED;
    sql(
        "CREATE TABLE %s (%s v VARIANT, tags ARRAY<STRING>) %s",
        table,
        keyed ? "id BIGINT," : "",
        keyed ? kind.storage(false, "bucket=1") : kind.storage(false));

    natively(
        "INSERT INTO %s SELECT %s parse_json('1'), IF(id < 19400, NULL, array('a','b','c')) FROM range(0, 30000, 1, 1)"
            .formatted(table, keyed ? "id," : ""));

    assertThat(stock(() -> rows("SELECT count(tags) FROM " + table))).containsExactly("[10600]");
  }

  @ParameterizedTest
  @MethodSource(FORMATS)
  void aShreddedArrayThatIsMissingForItsFirstPage(Kind kind) {
    String table = kind.table("late_items");
    sql(
        "CREATE TABLE %s (id BIGINT, v VARIANT) %s",
        table, kind.storage(true, "varve.shred.v=items[].q string, *"));

    natively(
        """
        INSERT INTO %s SELECT id, parse_json(IF(id < 19400, '{}', '{"items":[{"q":"a"},{"q":"b"},{"q":"c"}]}'))
        FROM range(0, 30000, 1, 1)
        """
            .formatted(table));

    assertThat(
            stock(
                () -> rows("SELECT count(variant_get(v, '$.items[2].q', 'string')) FROM " + table)))
        .containsExactly("[10600]");
  }

  @ParameterizedTest
  @MethodSource(FORMATS)
  void anIntegerBesideADecimalKeepsItsType(Kind kind) {
    String source =
        "SELECT id, parse_json(IF(id = 0, '{\"n\":7}', '{\"n\":2.5}')) AS v FROM range(0, 9, 1, 1)";
    String written = kind.table("numbers_written");
    String rewritten = kind.table("numbers_rewritten");
    natively("CREATE TABLE %s %s AS %s".formatted(written, kind.storage(true), source));
    stock(() -> sql("CREATE TABLE %s %s AS %s", rewritten, kind.storage(false), source));

    natively("CALL varve.optimize('%s')".formatted(rewritten));

    for (String table : List.of(written, rewritten)) {
      assertThat(
              stock(() -> rows("SELECT DISTINCT to_json(v), schema_of_variant(v) FROM " + table)))
          .containsExactly(
              "[{\"n\":2.5}, OBJECT<n: DECIMAL(2,1)>]", "[{\"n\":7}, OBJECT<n: BIGINT>]");
    }
  }

  /** There is none in a Spark that Paimon has no build for. */
  static Stream<Kind> paimon() {
    return Kind.all().filter(Kind.PAIMON_APPEND::equals);
  }

  @ParameterizedTest(allowZeroInvocations = true)
  @MethodSource("paimon")
  void optimizeRepairsATableOfAnEarlierRelease(Kind kind) throws IOException {
    FileUtils.copyDirectory(
        Workload.ROOT.resolve("tests/engines/suite/src/test/resources/misread/paimon").toFile(),
        kind.folder(Sql.WAREHOUSE, "misread").toFile());
    String table = kind.table("misread");

    natively("CALL varve.optimize('%s')".formatted(table));

    assertThat(
            stock(
                () ->
                    rows(
                        "SELECT count(id), count(variant_get(payload, '$.items[2].q', 'string')) FROM "
                            + table)))
        .containsExactly("[26000, 2600]");
  }

  private static void natively(String statement) {
    long before = Activity.FILES_WRITTEN.sum();
    sql(statement).collectAsList();
    assertThat(Activity.FILES_WRITTEN.sum()).as(statement).isGreaterThan(before);
  }
}
