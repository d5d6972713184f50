"""Loads events into ClickHouse and times queries.sql: run.py EVENTS.jsonl FOLDER.

Each line of its input is a query's number, from 0. It answers with a line: the least CPU seconds of
some runs, and then the rows as Spark prints them, with tabs.
"""

import json
import re
import sys
import time
from pathlib import Path

from chdb import session  # type: ignore[import-not-found]

RUNS = 8


def cell(value: object) -> str:
    return "null" if value is None else str(value)


def main(events: str, folder: str) -> None:
    clickhouse = session.Session(folder)
    clickhouse.query("SET max_threads = 2, output_format_json_quote_64bit_integers = 0")
    clickhouse.query(
        "CREATE TABLE events (id Int64, payload JSON(max_dynamic_paths = 64))"
        " ENGINE = MergeTree ORDER BY tuple()"
    )
    # As in the other tables, a line's id is its place in the file.
    path = events.replace("\\", "\\\\").replace("'", "\\'")
    clickhouse.query(
        "INSERT INTO events SELECT sum(length(line) + 1) OVER (ROWS UNBOUNDED PRECEDING) - length(line) - 1,"
        f" line FROM file('{path}', LineAsString)"
    )
    clickhouse.query("OPTIMIZE TABLE events FINAL")
    # It would remember which granules a filter passed, and so answer a repeat from the first run.
    clickhouse.query("SET use_query_condition_cache = 0")
    text = re.sub(r"(?m)^--.*$", "", (Path(__file__).parent / "queries.sql").read_text())
    queries = list(filter(str.strip, text.split(";")))
    for number in sys.stdin:
        least = float("inf")
        for _ in range(RUNS):
            start = time.process_time()
            result = clickhouse.query(queries[int(number)], "JSONCompactEachRow")
            least = min(least, time.process_time() - start)
        rows = (json.loads(line) for line in result.bytes().decode().splitlines())
        shown = (",".join(cell(value) for value in row if not cell(value).startswith("{")) for row in rows)
        print(least, *(f"[{row}]" for row in shown), sep="\t", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
