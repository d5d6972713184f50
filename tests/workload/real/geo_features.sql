-- Spark SQL over events(id BIGINT, payload VARIANT), loaded from the real set of this name.

SELECT variant_get(payload, '$.geometry.type', 'string') AS type, count(*) AS n,
       max(variant_get(payload, '$.properties.min_zoom', 'double')) AS zoom
FROM events GROUP BY 1 ORDER BY 1;

SELECT variant_get(payload, '$.properties.featurecla', 'string') AS class, count(*) AS n
FROM events WHERE variant_get(payload, '$.properties.scalerank', 'int') <= 3
GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10;

SELECT variant_get(payload, '$.properties.ADM0NAME', 'string') AS country,
       max(try_variant_get(payload, '$.properties.POP_MAX', 'bigint')) AS largest
FROM events GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10;
