-- Spark SQL over events(id BIGINT, payload VARIANT), loaded from the real set of this name.
-- Its objects are maps, so each path below the top is in one record of thousands.

SELECT count(variant_get(payload, '$.api.Request.__compat.mdn_url', 'string')) AS n FROM events;

SELECT variant_get(payload, '$.css.properties.color.__compat.status.deprecated', 'boolean') AS old,
       count(*) AS n
FROM events GROUP BY 1 ORDER BY 1;

SELECT max(id) AS last FROM events
WHERE variant_get(payload, '$.api.AbortSignal.__compat.support.edge.version_added', 'string') = '16';
