"""Write and query a table of each format from PySpark, and print how that was done."""

from pathlib import Path

from pyspark.sql import SparkSession  # type: ignore[import-not-found, unused-ignore]

PROPERTIES = {
    "ice": "'format-version'='3', 'write.parquet.shred-variants'='true'",
    "pai": "'variant.inferShreddingSchema'='true'",
}

spark = (
    SparkSession.builder.config("spark.plugins", "io.varve.spark.VarvePlugin")
    .config("spark.sql.extensions", "org.apache.paimon.spark.extensions.PaimonSparkSessionExtensions")
    .config("spark.sql.catalog.ice", "org.apache.iceberg.spark.SparkCatalog")
    .config("spark.sql.catalog.ice.type", "hadoop")
    .config("spark.sql.catalog.ice.warehouse", str(Path("ice").resolve()))
    .config("spark.sql.catalog.pai", "org.apache.paimon.spark.SparkCatalog")
    .config("spark.sql.catalog.pai.warehouse", str(Path("pai").resolve()))
    .getOrCreate()
)
for catalog, properties in PROPERTIES.items():
    table = f"{catalog}.default.events"
    spark.sql(f"CREATE TABLE {table} (id BIGINT, v VARIANT) TBLPROPERTIES ({properties})")
    spark.sql(f"""INSERT INTO {table} SELECT id, parse_json('{{"n":' || id || '}}') FROM range(0, 100, 1, 4)""")
    query = spark.sql(f"SELECT v FROM {table} WHERE variant_get(v, '$.n', 'int') >= 98")
    assert sorted(row.v.toJson() for row in query.collect()) == ['{"n":98}', '{"n":99}']

    footers = [file.read_bytes()[-200:] for file in Path(catalog).rglob("*.parquet")]
    assert footers
    writer = "stock" if any(b"parquet-mr" in footer for footer in footers) else "native"
    plan = query._jdf.queryExecution().executedPlan().toString()
    print(f"{catalog}: {writer} write, {'native' if 'Varve(' in plan else 'stock'} scan\n{plan}")
spark.stop()
