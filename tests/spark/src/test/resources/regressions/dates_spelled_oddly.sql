-- The bounds of a file's texts must not skip a date that is spelled oddly.
-- kinds: PARQUET
SET spark.sql.variant.writeShredding.enabled = true;
SET spark.sql.variant.forceShreddingSchemaForTest = ts string;
CREATE TABLE <t> (v VARIANT) <shredded>;
INSERT INTO <t> SELECT /*+ COALESCE(1) */ to_variant_object(struct(ts))
FROM explode(array('2024-01-19T10:00:00Z', '2024-01-2', '2024-01-20T10:00:00Z')) t(ts);
INSERT INTO <t> SELECT /*+ COALESCE(1) */ to_variant_object(struct(ts))
FROM explode(array('2024-09-30', '2024-1', '2024-10-01')) t(ts);
INSERT INTO <t> SELECT /*+ COALESCE(1) */ to_variant_object(struct(ts))
FROM explode(array('2024-01-03T01:00:00+14:00', '2024-01-03T02:00:00 Asia/Tokyo')) t(ts);
INSERT INTO <t> SELECT /*+ COALESCE(1) */ to_variant_object(struct(ts))
FROM explode(array('2024-12-31', '20245-01-01', '2025-01-01')) t(ts);
-- gives: [4]
SELECT count(*) FROM <t> WHERE variant_get(v, '$.ts', 'timestamp') < '2024-01-03';
SELECT variant_get(v, '$.ts', 'timestamp')::string FROM <t> WHERE variant_get(v, '$.ts', 'timestamp') > '2030-01-01';
