-- Casts keep bytes that are not UTF-8, and round as Spark does.
CREATE TABLE <t> <unshredded> AS SELECT id, to_variant_object(named_struct(
  'b', b, 't', TIMESTAMP '9999-12-31 23:59:59.999999', 'f', '0x1.000001000000001p0')) AS v
FROM VALUES (0, X'80'), (1, X'81'), (2, X'FE') t(id, b);
-- gives: [3]
SELECT count(DISTINCT variant_get(v, '$.b', 'string')) FROM <t>;
SELECT try_variant_get(v, '$.t', 'decimal(38,6)'), try_variant_get(v, '$.f', 'float') FROM <t>;
