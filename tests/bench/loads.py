"""Prints the CPU seconds of loading JSON Lines with Varve's command, ClickHouse and DuckDB.

usage: loads.py VARVE FILE.jsonl FOLDER
"""

import multiprocessing
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import duckdb  # type: ignore[import-not-found]
from chdb import session  # type: ignore[import-not-found]

# DuckDB can take many minutes and most of the memory on a set that has thousands of keys.
MAX_SECONDS = 75


def cpu_seconds(work: Callable[[], object]) -> float:
    def used() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    start = used()
    work()
    return used() - start


def clickhouse(file: Path, folder: Path) -> Callable[[], object]:
    server = session.Session(str(folder / "clickhouse"))
    server.query("SET max_threads = 2")
    server.query("CREATE TABLE t (payload JSON(max_dynamic_paths = 64)) ENGINE = MergeTree ORDER BY tuple()")
    path = str(file).replace("\\", "\\\\").replace("'", "\\'")
    return lambda: server.query(f"INSERT INTO t SELECT line FROM file('{path}', LineAsString)")


def duck(file: Path, folder: Path) -> Callable[[], object]:
    database = duckdb.connect(str(folder / "duck.db"), config={"threads": 2, "autoinstall_known_extensions": False})
    load = "CREATE TABLE t AS SELECT json::VARIANT AS payload FROM read_ndjson_objects(?); CHECKPOINT"
    return lambda: [database.execute(part, [str(file)] if "?" in part else []) for part in load.split(";")]


def measure(prepare: Callable[[Path, Path], Callable[[], object]], file: Path, folder: Path) -> float:
    return cpu_seconds(prepare(file, folder))


def main(varve: str, file: Path, folder: Path) -> None:
    folder.mkdir()
    command = [varve, "load", str(file), f"iceberg:{folder / 'lake' / 't'}"]
    ours = cpu_seconds(lambda: subprocess.run(command, check=True, capture_output=True))
    cells = [f"the command {ours:.1f}"]
    for name, prepare in (("ClickHouse", clickhouse), ("DuckDB", duck)):
        try:
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                theirs = pool.apply_async(measure, (prepare, file, folder)).get(MAX_SECONDS)
            cells.append(f"{name} {theirs:.1f} ({theirs / ours:.1f}x)")
        except multiprocessing.TimeoutError:
            cells.append(f"{name} was stopped after {MAX_SECONDS} s")
        except (RuntimeError, duckdb.Error) as error:
            cells.append(f"{name} failed ({str(error).splitlines()[0][:80]})")
    print("  CPU seconds of a load:", ", ".join(cells))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
