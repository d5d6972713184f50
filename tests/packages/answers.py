"""Save each query's rows and plan as JSON: answers.py QUERIES.sql OUTPUT.json SOURCE..., where a source is SQL."""

import contextlib
import io
import json
import sys
from pathlib import Path

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()


def answer(query):
    frame = spark.sql(query)
    rows = [list(row) for row in frame.collect()]
    with contextlib.redirect_stdout(io.StringIO()) as plan:
        frame.explain()
    return {"rows": rows, "plan": plan.getvalue()}


queries, output, *sources = sys.argv[1:]
answers = []
for source in sources:
    spark.sql(f"CREATE OR REPLACE TEMPORARY VIEW events AS {source}")
    answers.append([answer(query) for query in Path(queries).read_text().split(";") if query.strip()])
Path(output).write_text(json.dumps(answers))
spark.stop()
