-- The planning rules keep what Spark's own operators depend on.
CREATE TABLE <t> <shredded> AS SELECT id, timestamp_seconds(60 * id) AS ts,
  IF(id = 0, NULL, parse_json(concat('{"n":', 9 - id, ',"email":"u', id, '@example.com"}'))) AS v
FROM range(0, 8, 1, 1);

-- A session window keeps its marker.
-- gives: [3, 8]
SELECT count(*), max(variant_get(v, '$.n', 'int')) FROM <t> WHERE id < 3 GROUP BY session_window(ts, '5 minutes');

-- Two spellings of a path keep their guards.
SELECT id > 9 AND variant_get(v, '$.email', 'int') > 0, id > 9 AND int(variant_get(v, '$.email')) > 1,
  id < 9 OR size(variant_get(v, '$.n', 'array<variant>')) > 0,
  id < 9 OR size(variant_get(v, '$["n"]', 'array<variant>')) > 1,
  id < 9 OR int(variant_get(v, '$.email', 'string')) > 0, id < 9 OR int(try_variant_get(v, '$.email', 'string')) > 1
FROM <t>;

-- A seeded function sees stock's rows. Generated and interpreted code run a filter's null tests at different points.
SELECT id, variant_get(v, '$.email', 'string') FROM <t> WHERE rand(3) < 0.5 AND variant_get(v, '$.n', 'int') > 0;
SELECT id, variant_get(v, '$.email', 'string') FROM <t> WHERE variant_get(v, '$.n', 'int') > 2 AND rand(3) < 0.5;
SELECT id, variant_get(v, '$.email', 'string') FROM <t> WHERE v IS NOT NULL AND rand(3) < 0.5;
SELECT id, variant_get(v, '$.email', 'string') FROM <t> WHERE variant_get(v, '$.n', 'int') IS NOT NULL AND rand(3) < 0.5;
SELECT id, variant_get(v, '$.email', 'string') FROM <t> WHERE coalesce(variant_get(v, '$.n', 'int'), 1) <> 7 AND rand(3) < 0.5 AND variant_get(v, '$.n', 'int') > 0;
SET spark.sql.codegen.wholeStage = false;
SELECT id, variant_get(v, '$.email', 'string') FROM <t> WHERE rand(3) < 0.5 AND variant_get(v, '$.n', 'int') > 0;
SELECT id, variant_get(v, '$.email', 'string') FROM <t> WHERE variant_get(v, '$.n', 'int') > 2 AND rand(3) < 0.5;
SELECT id, variant_get(v, '$.email', 'string') FROM <t> WHERE v IS NOT NULL AND rand(3) < 0.5;
SELECT id, variant_get(v, '$.email', 'string') FROM <t> WHERE variant_get(v, '$.n', 'int') IS NOT NULL AND rand(3) < 0.5;
SELECT id, variant_get(v, '$.email', 'string') FROM <t> WHERE coalesce(variant_get(v, '$.n', 'int'), 1) <> 7 AND rand(3) < 0.5 AND variant_get(v, '$.n', 'int') > 0;
