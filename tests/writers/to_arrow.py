"""Read each Parquet file of a folder with pyarrow, and store its rows as an Arrow stream in another.

After the two folders may come a column to filter by, and its value. With no value it must be null.
"""

import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

source, target = map(Path, sys.argv[1:3])
condition = None
if len(sys.argv) > 3:
    column = pc.field(sys.argv[3])
    condition = column == sys.argv[4] if len(sys.argv) > 4 else column.is_null()

for file in source.glob("*.parquet"):
    table = pq.read_table(file, filters=condition, page_checksum_verification=True, use_threads=False)
    with pa.ipc.new_stream(target / f"{file.stem}.arrows", table.schema) as stream:
        stream.write_table(table.combine_chunks())
