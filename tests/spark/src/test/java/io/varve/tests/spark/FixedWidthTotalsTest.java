package io.varve.tests.spark;

import static io.varve.tests.spark.Sql.SPARK;
import static io.varve.tests.spark.Sql.assertNativeAndStock;
import static io.varve.tests.spark.Sql.plan;
import static io.varve.tests.spark.Sql.rows;
import static io.varve.tests.spark.Sql.sql;
import static org.assertj.core.api.Assertions.assertThat;

import org.apache.iceberg.spark.Spark3Util;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** Spark shows a UUID as a string, while native code keeps its 16 bytes. */
class FixedWidthTotalsTest {
  @Test
  void theLeastAndGreatestUuids() throws Exception {
    String table = Kind.ICEBERG.table("uuid_totals");
    sql("CREATE TABLE %s (id BIGINT, v VARIANT) %s", table, Kind.ICEBERG.storage(false));
    Spark3Util.loadIcebergTable(SPARK, table)
        .updateSchema()
        .addColumn("u", Types.UUIDType.get())
        .commit();
    sql("REFRESH TABLE " + table);
    String low = "0b6a4c1e-2f3d-4a5b-8c7d-9e0f1a2b3c4d";
    String high = "f0e1d2c3-b4a5-4697-8879-6a5b4c3d2e1f";
    sql(
        "INSERT INTO %s SELECT /*+ COALESCE(1) */ id, parse_json('1'), u FROM VALUES (1, '%s'), (1, '%s'), (2, NULL) AS t(id, u)",
        table, high, low);

    Dataset<Row> totals =
        assertNativeAndStock("SELECT id, min(u), max(u) FROM %s GROUP BY id", table);
    assertThat(rows(totals)).containsExactly("[1, " + low + ", " + high + "]", "[2, null, null]");
    assertThat(plan(totals)).contains("aggregate=");
  }
}
