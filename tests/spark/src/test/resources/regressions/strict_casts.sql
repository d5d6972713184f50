-- A strict cast fails only where stock evaluates it.
-- kinds: ICEBERG PARQUET
SELECT IF(id % 10 = 9, 0, variant_get(v, '$.n', 'int')) FROM <orders>;
SELECT variant_get(v, '$.n', 'int') FROM <orders> WHERE id % 10 <> 9;
SELECT id FROM <orders> WHERE id % 10 <> 9 AND variant_get(v, '$.n', 'int') > 50;
SELECT count(*) FROM <orders> WHERE CAST(v AS INT) IS NOT NULL AND id % 1000 > 198;
SELECT variant_get(v, '$.n', 'int') FROM <orders> JOIN range(9) r USING (id);
-- gives: INVALID_VARIANT_CAST
SELECT sum(variant_get(v, '$.n', 'int')) FROM <orders>;
-- gives: INVALID_VARIANT_CAST
SELECT id FROM <orders> WHERE variant_get(v, '$.n', 'int') > 50;
-- gives: INVALID_VARIANT_GET_PATH
SELECT variant_get(v, 'k', 'int') FROM <orders>;
