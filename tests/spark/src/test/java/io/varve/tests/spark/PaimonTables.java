package io.varve.tests.spark;

import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.fs.Path;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.types.DataTypeJsonParser;
import org.apache.paimon.types.DataTypes;

/** What Spark's SQL can't do to a Paimon table. A test class must load without Paimon. */
final class PaimonTables {
  private PaimonTables() {}

  /** Makes a shredded table {@code (id, c, v)}, in which {@code c} has a type of Paimon's SQL. */
  static void create(Kind kind, String name, String type) throws Exception {
    Schema.Builder schema =
        Schema.newBuilder()
            .column("id", DataTypes.BIGINT())
            .column(
                "c",
                switch (type) {
                  case "MULTISET<STRING>" -> DataTypes.MULTISET(DataTypes.STRING());
                  case "VECTOR<FLOAT, 2>" -> DataTypes.VECTOR(2, DataTypes.FLOAT());
                  default -> DataTypeJsonParser.parseAtomicTypeSQLString(type);
                })
            .column("v", DataTypes.VARIANT())
            .option(kind.shredding(), "true");
    if (kind == Kind.PAIMON_KEYED) {
      schema.primaryKey("id").option("bucket", "2");
    }
    try (Catalog catalog = catalog()) {
      catalog.createDatabase("default", true);
      catalog.createTable(
          Identifier.fromString(kind.table(name).replace("pai.", "")), schema.build(), false);
    }
  }

  private static Catalog catalog() {
    return CatalogFactory.createCatalog(
        CatalogContext.create(new Path(Sql.WAREHOUSE.resolve("paimon").toString())));
  }

  static void addMillisecondColumn(String table, String column) throws Exception {
    try (Catalog catalog = catalog()) {
      catalog.alterTable(
          Identifier.create("default", table),
          SchemaChange.addColumn(column, DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(3)),
          false);
    }
  }
}
