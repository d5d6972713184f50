-- parquet-java leaves a boolean column's bloom filter empty, so it must skip nothing.
-- kinds: ICEBERG
SET spark.varve.enabled = false;
CREATE TABLE <t> <unshredded write.parquet.bloom-filter-enabled.column.flag=true> AS
SELECT id, id % 2 = 0 AS flag, parse_json(string(id)) AS v FROM range(0, 1000, 1, 1);
SET spark.varve.enabled = true;
SELECT v FROM <t> WHERE flag;
DELETE FROM <t> WHERE flag;
-- gives: [500]
SELECT count(DISTINCT string(v)) FROM <t>;
