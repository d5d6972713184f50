-- kinds: ICEBERG
CREATE TABLE <t> <shredded> AS
SELECT id, parse_json(array('{"x":7}', '{"x":2.5}', '{"x":1.25}')[id]) AS v FROM range(0, 3, 1, 1);
-- gives: [OBJECT<x: BIGINT>]
SELECT schema_of_variant(v) FROM <t> WHERE id = 0;
