-- kinds: PARQUET
CREATE TABLE <t> <unshredded> AS SELECT parse_json('{"_tmp_metadata_row_index":50}') AS v;
SELECT variant_get(v, '$._tmp_metadata_row_index', 'long') FROM <t>;
-- gives: [50, 0]
SELECT variant_get(v, '$._tmp_metadata_row_index', 'long'), _metadata.row_index FROM <t>;
