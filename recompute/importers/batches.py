"""Rows of text that Python has read, put into the database."""

import json
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np

from recompute.engine.database import Database, literal
from recompute.errors import InputError

BATCH_ROWS = 100_000
# Up to this share of a batch, rows go as text, which saves importing pyarrow.
FEW_ROWS = 0.02

Columns = Sequence[Sequence[str]]


def insert_rows(
    database: Database,
    table: str,
    part: int,
    rows: Iterable[tuple[int, Sequence[str | None]]],
    path: str,
    batch_rows: int = BATCH_ROWS,
) -> None:
    """Into a table of `_part`, `_row` and the cells. An empty cell becomes null."""
    remaining = iter(rows)
    while batch := list(islice(remaining, batch_rows)):
        numbers, records = zip(*batch, strict=True)
        columns = [list(map(str, numbers)), *([cell or "" for cell in column] for column in zip(*records, strict=True))]
        insert = _insert_as_text if len(batch) <= FEW_ROWS * batch_rows else _insert_as_arrow
        try:
            insert(database, table, part, columns)
        except UnicodeEncodeError:
            raise InputError(f"{path}: some text holds half of a Unicode surrogate pair.") from None


def _insert_as_text(database: Database, table: str, part: int, columns: Columns) -> None:
    lists = (json.dumps(column, ensure_ascii=False).encode().decode() for column in columns)
    cells = ", ".join(f"nullif(unnest(json_extract_string({literal(text)}, '$[*]')), '')" for text in lists)
    database.rows(f"insert into {table} select {part}, {cells}")


def _insert_as_arrow(database: Database, table: str, part: int, columns: Columns) -> None:
    """From buffers and as a stream, since any other way has pyarrow or DuckDB import pandas."""
    import pyarrow as pa

    def array(column: Sequence[str]) -> Any:
        encoded = list(map(str.encode, column))
        ends = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
        buffers = [None, pa.py_buffer(ends), pa.py_buffer(b"".join(encoded))]
        return pa.Array.from_buffers(pa.large_string(), len(encoded), buffers)

    names = [f"c{place}" for place in range(len(columns))]
    batch = pa.RecordBatch.from_arrays(list(map(array, columns)), names)
    database.connection.register("batch", batch.__arrow_c_stream__())
    database.rows(f"insert into {table} select {part}, nullif(columns(*), '') from batch")
    database.connection.unregister("batch")
