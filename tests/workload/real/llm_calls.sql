-- Spark SQL over events(id BIGINT, payload VARIANT), loaded from the real set of this name.

SELECT variant_get(payload, '$.request.model', 'string') AS model, count(*) AS n,
       sum(try_variant_get(payload, '$.response.usage.total_tokens', 'bigint')) AS tokens
FROM events GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10;

SELECT variant_get(payload, '$.uri', 'string') AS uri, count(*) AS n
FROM events WHERE variant_get(payload, '$.status', 'int') >= 400 GROUP BY 1 ORDER BY 1;

SELECT variant_get(payload, '$.request.messages[0].role', 'string') AS role, count(*) AS n
FROM events GROUP BY 1 ORDER BY 1;
