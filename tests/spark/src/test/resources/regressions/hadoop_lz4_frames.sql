-- kinds: PARQUET
SET spark.sql.parquet.compression.codec = lz4;
CREATE TABLE <t> <unshredded> AS SELECT CAST(sha2(string(id), 256) AS VARIANT) AS v FROM range(0, 20000, 1, 1);
SELECT max(string(v)) FROM <t>;
