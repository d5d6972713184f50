-- kinds: ICEBERG PARQUET
SELECT id, rand(7) FROM <orders> WHERE variant_get(v, '$.at', 'int') = 3;
SELECT id FROM <orders> TABLESAMPLE (50 PERCENT) REPEATABLE (1) WHERE variant_get(v, '$.k', 'string') = 'k1';
