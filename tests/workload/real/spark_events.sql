-- Spark SQL over events(id BIGINT, payload VARIANT), loaded from the real set of this name.

SELECT variant_get(payload, '$.Event', 'string') AS event, count(*) AS n
FROM events GROUP BY 1 ORDER BY 1;

SELECT variant_get(payload, '$["Stage ID"]', 'int') AS stage,
       sum(variant_get(payload, '$["Task Metrics"]["Executor Run Time"]', 'bigint')) AS run_time
FROM events WHERE variant_get(payload, '$.Event', 'string') = 'SparkListenerTaskEnd'
GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10;

SELECT variant_get(payload, '$["Task Info"].Locality', 'string') AS locality,
       max(variant_get(payload, '$["Task Info"]["Finish Time"]', 'bigint')) AS last
FROM events GROUP BY 1 ORDER BY 1;
