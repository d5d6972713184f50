package io.varve.tests.spark;

import static io.varve.tests.spark.Sql.rows;
import static io.varve.tests.spark.Sql.sql;
import static io.varve.tests.spark.Sql.stock;
import static io.varve.tests.spark.Sql.stockRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.varve.internal.host.Activity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Encoders;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The tables and sessions in which {@code CALL varve.optimize} could most easily change an answer.
 */
class OptimizeSafetyTest {
  private static final String V = "parse_json(concat('{\"n\":', 9 - id, '}'))";

  private static String create(
      Kind kind, String name, String columns, String partitions, String... properties) {
    String table = kind.table(name);
    sql(
        "CREATE TABLE %s (%s) %s %s",
        table,
        columns,
        kind.storage(false, properties),
        partitions.isEmpty() ? "" : "PARTITIONED BY (" + partitions + ")");
    return table;
  }

  private static void insert(String table, String select, int from, int to) {
    stock(() -> sql("INSERT INTO %s SELECT %s FROM range(%d, %d, 1, 1)", table, select, from, to));
  }

  /** Returns the number of old files, once it has seen that native code wrote the new ones. */
  private static int optimize(String table, String arguments) {
    long before = Activity.FILES_WRITTEN.sum();
    int rewritten =
        sql("CALL varve.optimize(table => '" + table + "'" + arguments + ")")
            .first()
            .<Integer>getAs("rewritten_files");
    assertThat(Activity.FILES_WRITTEN.sum() > before).isEqualTo(rewritten > 0);
    return rewritten;
  }

  private static void assertKeepsRows(String table, String arguments) {
    List<String> before = stockRows("SELECT * FROM " + table);
    assertThat(optimize(table, arguments)).isPositive();
    assertThat(stockRows("SELECT * FROM " + table)).isEqualTo(before).isNotEmpty();
  }

  private static void assertRefuses(String table, String arguments, String reason) {
    List<String> before = rows("SHOW TBLPROPERTIES " + table);
    assertThatThrownBy(() -> optimize(table, arguments)).hasMessageContaining(reason);
    assertThat(rows("SHOW TBLPROPERTIES " + table)).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(strings = {"primary-key=id", "bucket-key=id"})
  @Tag("paimon")
  void bucketsWithDeletionVectorsNeedStoppedWriters(String keys) throws IOException {
    String table =
        create(
            Kind.PAIMON_APPEND,
            "vectors_" + keys.charAt(0),
            "id BIGINT, v VARIANT",
            "",
            keys,
            "bucket=1",
            "deletion-vectors.enabled=true");
    // Paimon's DELETE would compact a file that is no larger than the one that holds the deletion.
    insert(table, "id, " + V, 0, 2000);
    assertRefuses(table, "", "it has buckets and deletion vectors");

    assertThat(
            OptimizeTest.interrupted(
                    table, true, commit -> sql("DELETE FROM %s WHERE id = 3", table))
                .conflicting())
        .isOne();
    assertKeepsRows(table, ", writers_stopped => true");
    assertThat(stockRows("SELECT id FROM " + table)).hasSize(1999).doesNotContain("[3]");
  }

  @Test
  @Tag("paimon")
  void aCommitThatFailsAfterItTookEffectKeepsItsFiles() throws IOException {
    String table =
        create(Kind.PAIMON_APPEND, "no_hint", "id BIGINT, v VARIANT", "", "commit.max-retries=0");
    insert(table, "id, " + V, 0, 9);
    List<String> before = stockRows("SELECT * FROM " + table);
    Path hint = Kind.PAIMON_APPEND.folder(Sql.WAREHOUSE, "no_hint").resolve("snapshot/LATEST");
    Files.delete(hint);
    Files.createDirectories(hint.resolve("in the way"));
    assertThatThrownBy(() -> optimize(table, "")).hasMessageContaining("but took effect");
    assertThat(stockRows("SELECT * FROM " + table)).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "c"})
  @Tag("paimon")
  void aDefaultIsNotAppliedToStoredRows(String partitions) {
    String table =
        create(
            Kind.PAIMON_APPEND, "default_" + partitions, "id BIGINT, v VARIANT, c INT", partitions);
    insert(table, "id, " + V + ", NULL", 0, 3);
    sql("ALTER TABLE %s ALTER COLUMN c SET DEFAULT 5", table);
    assertKeepsRows(table, ", sort_by => '$.n'");
    assertThat(stockRows("SELECT c FROM " + table)).containsOnly("[null]");
  }

  @Test
  @Tag("paimon")
  void aSessionsTimeTravelDoesNotReachTheRewrite() {
    String table = create(Kind.PAIMON_APPEND, "travelled", "id BIGINT, v VARIANT", "");
    insert(table, "id, " + V, 0, 3);
    sql("ALTER TABLE %s ADD COLUMN c INT", table);
    insert(table, "id, " + V + ", 7", 3, 5);
    assertThat(
            Sql.with(
                Map.of("spark.paimon.scan.snapshot-id", "1"),
                () -> optimize(table, ", where => 'c = 7 OR id < 3'")))
        .isEqualTo(2);
    assertThat(stockRows("SELECT count(*), sum(c) FROM " + table)).containsExactly("[5, 14]");
  }

  @Test
  void theTablesOrderIsKept() {
    String table = create(Kind.ICEBERG, "ordered", "n BIGINT, v VARIANT", "");
    sql("ALTER TABLE %s WRITE ORDERED BY n", table);
    for (int file = 0; file < 3; file++) {
      insert(table, "3 * id + " + file + ", " + V, 0, 3);
    }
    assertKeepsRows(table, "");
    assertThat(rows("SELECT sort_order_id FROM " + table + ".files")).containsExactly("[1]");
    assertThat(sql("SELECT n FROM " + table).as(Encoders.LONG()).collectAsList()).isSorted();
  }

  @Test
  void lineageHasTheSequenceNumberOfTheDataAndNotOfItsFile() {
    String table = create(Kind.ICEBERG, "upgraded", "id BIGINT", "", "format-version=2");
    insert(table, "id", 0, 2);
    stock(
        () ->
            sql(
                "CALL ice.system.rewrite_data_files(table => '%s', options => map('rewrite-all', 'true'))",
                table));
    sql("ALTER TABLE %s SET TBLPROPERTIES ('format-version' = '3')", table);
    sql("ALTER TABLE %s ADD COLUMN v VARIANT", table);
    insert(table, "id, " + V, 2, 3);
    assertKeepsRows(table, ", sort_by => '$.n'");
    assertThat(stockRows("SELECT id, _last_updated_sequence_number FROM " + table))
        .containsExactly("[0, 1]", "[1, 1]", "[2, 3]");
  }

  @Test
  void anIcebergBranchIsFollowed() {
    String table =
        create(Kind.ICEBERG, "branched", "id BIGINT, v VARIANT", "", "write.wap.enabled=true");
    insert(table, "id, " + V, 0, 3);
    sql("ALTER TABLE %s CREATE BRANCH x", table);
    sql("ALTER TABLE %s CREATE BRANCH y", table);
    insert(table + ".branch_x", "id, " + V, 3, 5);
    String main = "SELECT snapshot_id FROM " + table + ".refs WHERE name = 'main'";
    List<String> before = rows(main);

    assertKeepsRows(table + ".branch_x", ", where => 'id >= 0'");
    assertThat(optimize(table + ".branch_x", "")).isZero();
    assertThat(Sql.with(Map.of("spark.wap.branch", "y"), () -> optimize(table, ""))).isOne();
    assertThat(optimize(table + ".branch_y", "")).isZero();
    assertThatThrownBy(() -> Sql.with(Map.of("spark.wap.branch", "w"), () -> optimize(table, "")))
        .hasMessageContaining("has no branch w");
    assertThatThrownBy(() -> optimize(table + ".snapshot_id_" + sql(main).first().get(0), ""))
        .hasMessageContaining("past snapshot");
    assertThat(rows(main)).isEqualTo(before);
  }

  @Test
  @Tag("paimon")
  void aPaimonBranchIsFollowed() {
    String table = create(Kind.PAIMON_APPEND, "branched", "id BIGINT, v VARIANT", "");
    insert(table, "id, " + V, 0, 3);
    String name = table.substring("pai.".length());
    sql("CALL pai.sys.create_tag(table => '%s', tag => 't')", name);
    for (String branch : List.of("x", "y")) {
      sql("CALL pai.sys.create_branch(table => '%s', branch => '%s', tag => 't')", name, branch);
    }
    String branch = table.replaceFirst("\\w+$", "`$0\\$branch_%s`");

    assertKeepsRows(branch.formatted("x"), "");
    assertThat(Sql.with(Map.of("spark.paimon.branch", "y"), () -> optimize(table, ""))).isOne();
    assertThat(rows("SHOW TBLPROPERTIES " + branch.formatted("y")).toString()).contains("varve.");
    assertThat(rows("SHOW TBLPROPERTIES " + table).toString()).doesNotContain("varve.");
    assertThat(optimize(table, "")).isOne();
  }

  @Test
  void manyPartitionsShareACommit() {
    String table = create(Kind.ICEBERG, "partitions", "id BIGINT, v VARIANT", "id");
    insert(table, "id, " + V, 0, 40);
    assertKeepsRows(table, "");
    assertThat(rows("SELECT 1 FROM " + table + ".snapshots")).hasSize(1 + 10);
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#formats")
  void itSortsBySeveralKeysBesideNestedColumns(Kind kind) {
    String table =
        create(
            kind,
            "nested",
            "id BIGINT, v VARIANT, s STRUCT<k: STRING, w: VARIANT>, times ARRAY<TIMESTAMP>,"
                + " m MAP<STRING, ARRAY<DECIMAL(20, 2)>>, b BINARY, yes BOOLEAN",
            "");
    insert(
        table,
        "id, "
            + V
            + ", IF(id = 0, NULL, named_struct('k', string(id % 2), 'w', "
            + V
            + ")), IF(id = 2, NULL, array(timestamp_seconds(id), NULL)),"
            + " map('a', array(id + 0.25), 'b', NULL), binary(string(id)), id > 2",
        0,
        6);
    assertKeepsRows(table, kind == Kind.PAIMON_KEYED ? "" : ", sort_by => 's.k DESC, v:$.n'");
    if (kind != Kind.PAIMON_KEYED) {
      assertThat(sql("SELECT id FROM " + table).as(Encoders.LONG()).collectAsList())
          .containsExactly(5L, 3L, 1L, 4L, 2L, 0L);
      assertThat(optimize(table, ", sort_by => 's.k DESC'")).isZero();
    }
  }

  @Test
  void aDroppedPartitionColumnIsRefusedBeforeAnyChange() {
    String table = create(Kind.ICEBERG, "dropped", "id BIGINT, v VARIANT, p INT", "p");
    insert(table, "id, " + V + ", 1", 0, 3);
    sql("ALTER TABLE %s DROP PARTITION FIELD p", table);
    sql("ALTER TABLE %s DROP COLUMN p", table);
    assertRefuses(table, "", "partitioned by p, whose column was dropped");
  }

  @Test
  @Tag("paimon")
  void aPartitionWithAnOldNumberOfBucketsIsRewritten() {
    String table =
        create(
            Kind.PAIMON_KEYED, "rescaled", "id BIGINT, v VARIANT, p INT", "p", "primary-key=id,p");
    insert(table, "id, " + V + ", 1", 0, 6);
    sql("ALTER TABLE %s SET TBLPROPERTIES ('bucket' = '3')", table);
    assertKeepsRows(table, "");
  }

  @Test
  @Tag("paimon")
  void aMergeEngineSeesTheSameRecords() {
    String table =
        create(
            Kind.PAIMON_KEYED,
            "summed",
            "id BIGINT, v VARIANT, total BIGINT",
            "",
            "merge-engine=aggregation",
            "fields.total.aggregate-function=sum");
    insert(table, "id, " + V + ", 1", 0, 4);
    insert(table, "id, " + V + ", 10", 2, 6);
    assertKeepsRows(table, "");
    insert(table, "id, " + V + ", 100", 3, 4);
    assertThat(stockRows("SELECT total FROM " + table + " WHERE id = 3")).containsExactly("[111]");
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#formats")
  void anIntegerStaysAnIntegerBesideADecimal(Kind kind) {
    String table = create(kind, "kept_types", "id BIGINT, v VARIANT", "");
    insert(table, "id, parse_json(IF(id % 2 = 0, '{\"n\":7}', '{\"n\":2.5}'))", 0, 8);
    assertKeepsRows(table, "");
    assertThat(stockRows("SELECT DISTINCT schema_of_variant(v) FROM " + table))
        .containsExactly("[OBJECT<n: BIGINT>]", "[OBJECT<n: DECIMAL(2,1)>]");
  }

  @Test
  @Tag("paimon")
  void stocksNextCompactionKeepsAnInteger() {
    String table =
        create(Kind.PAIMON_APPEND, "compacted", "v VARIANT", "", "compaction.min.file-num=2");
    String mixed = "parse_json(IF(id % 2 = 0, '{\"n\":7}', '{\"n\":2.5}'))";
    insert(table, mixed, 0, 2);
    assertKeepsRows(table, "");
    // Varve goes on shredding the new files, so they need no rewrite.
    sql("INSERT INTO %s SELECT %s FROM range(0, 2, 1, 1)", table, mixed);
    assertThat(optimize(table, "")).isZero();
    stock(() -> sql("CALL pai.sys.compact(table => '%s')", table));
    assertThat(stockRows("SELECT count(DISTINCT __paimon_file_path) FROM " + table))
        .containsExactly("[1]");
    assertThat(stockRows("SELECT DISTINCT schema_of_variant(v) FROM " + table))
        .containsExactly("[OBJECT<n: BIGINT>]", "[OBJECT<n: DECIMAL(2,1)>]");
  }

  @Test
  void icebergKeepsTheGroupWhoseKeysWouldMove() {
    assertKeepsKeyOrder(Kind.ICEBERG);
  }

  @Test
  @Tag("paimon")
  void paimonKeepsTheGroupWhoseKeysWouldMove() {
    assertKeepsKeyOrder(Kind.PAIMON_APPEND);
  }

  /** An emoji sorts before a full-width sign in UTF-16, and after it in UTF-8. */
  private static void assertKeepsKeyOrder(Kind kind) {
    String table = create(kind, "kept_key_order", "id BIGINT, v VARIANT", "id");
    insert(table, "id, parse_json(concat('{\"😀\":1,\"', IF(id = 0, '！', 'a'), '\":2}'))", 0, 2);
    String query = "SELECT id, schema_of_variant(v), v FROM " + table;
    List<String> before = stockRows(query);
    assertThat(Sql.notices(() -> assertThat(optimize(table, "")).isOne()))
        .anyMatch(notice -> notice.contains("UTF-16 order"));
    assertThat(stockRows(query)).isEqualTo(before);
  }

  @Test
  void pathsGivesAnObjectsShareAndSize() {
    String table = create(Kind.ICEBERG, "sized_objects", "v VARIANT", "");
    insert(
        table,
        "parse_json(concat('{\"user\":{\"', IF(id % 2 = 0, 'a', 'b'), '\":', id, '}',"
            + " IF(id % 4 = 0, ',\"items\":[{\"q\":1}]', ''), '}'))",
        0,
        100);
    rows("SELECT variant_get(v, '$.user'), variant_get(v, '$.items[0]') FROM " + table);
    assertThat(
            rows(
                sql("CALL varve.paths('%s')", table)
                    .where("selected > 0")
                    .selectExpr("path", "row_share", "bytes > 0")))
        .containsExactly("[$.items[*], 0.25, true]", "[$.user, 1.0, true]");
  }

  @Test
  @AllowsFallback
  void avroFilesAreNamedAndRewritten() {
    String table =
        create(Kind.ICEBERG, "avro", "id BIGINT, v VARIANT", "", "write.format.default=avro");
    insert(table, "id, " + V, 0, 3);
    sql("ALTER TABLE %s UNSET TBLPROPERTIES ('write.format.default')", table);
    insert(table, "id, " + V, 3, 6);
    assertThat(Sql.notices(() -> assertKeepsRows(table, ", where => 'id >= 0'")))
        .anyMatch(notice -> notice.contains("has Avro files"));
    assertThat(rows("SELECT file_format FROM " + table + ".files")).containsOnly("[PARQUET]");
  }
}
