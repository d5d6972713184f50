-- kinds: ICEBERG PAIMON_APPEND PAIMON_KEYED
CREATE TABLE <t> <unshredded write.parquet.compression-level=23 file.compression.zstd-level=23> AS
SELECT id, parse_json(string(id)) AS v FROM range(0, 10, 1, 1);
SELECT v FROM <t>;
