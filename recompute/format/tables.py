"""Writing a table. Small, plain tables are CSV so that they diff; the rest are Parquet.

A schema here is the JSON that a descriptor holds. In both formats an empty text is null, and times are UTC.
"""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, date, datetime
from itertools import chain, islice
from pathlib import Path
from typing import Any

from recompute.format.sql import identifier, identifiers, literal

Row = dict[str, Any]
SchemaJson = dict[str, Any]
RunSql = Callable[[str], Sequence[Sequence[Any]]]

MOST_CSV_ROWS = 50_000
BATCH_ROWS = 2_000
# Text that a spreadsheet would run or cut, or that CSV readers disagree about.
UNSAFE_IN_CSV = re.compile(r"\A\s*([=+@]|-.*[^\d.])|[\x00-\x08\x0b-\x1f]|\A.{32000}", re.DOTALL)
# Frictionless reads Parquet through pandas, which would turn a null into NaN unless it is told these types.
PANDAS_TYPES = {"integer": "Int64", "number": "Float64", "datetime": "timestamp[us][pyarrow]"}
PARSERS: dict[str, Callable[[str], Any]] = {
    "string": str,
    "integer": int,
    "number": float,
    "boolean": lambda text: text == "true",
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
}


def table_files(folder: Path, name: str) -> tuple[Path, Path]:
    """Where a table may go: as CSV, or as Parquet."""
    return folder / f"{name}.csv", folder / f"{name}.parquet"


def write_query(run: RunSql, source: str, schema: SchemaJson, files: tuple[Path, Path], order_by: str = "") -> Path:
    """Write the schema's columns of a DuckDB table, view or (query). A large table with a key is left unsorted."""
    names, order = _names(schema), f" order by {order_by}" if order_by else ""
    files[0].parent.mkdir(parents=True, exist_ok=True)
    if run(f"select count(*) from (from {source} limit {MOST_CSV_ROWS + 1})")[0][0] <= MOST_CSV_ROWS:
        found = run(f"select {identifiers(names)} from {source}{order}")
        if _write_csv([dict(zip(names, row, strict=True)) for row in found], schema, files[0]):
            return files[0]
    # Without a key, a repeat's number may come from its place in the file.
    return write_parquet(run, source + ("" if schema.get("primaryKey") else order), schema, files[1])


def write_rows(rows: Iterable[Row], schema: SchemaJson, files: tuple[Path, Path], most_csv_rows: int) -> Path:
    """Write rows as they come. Keys outside the schema are ignored, and those that a row lacks are null."""
    rest = iter(rows)
    head = list(islice(rest, most_csv_rows + 1))
    if len(head) <= most_csv_rows and _write_csv(head, schema, files[0]):
        return files[0]
    return _stream_parquet(chain(head, rest), schema, files[1])


def read_table(file: Path, schema: SchemaJson) -> list[Row]:
    """The rows of a table that this module wrote."""
    if file.suffix == ".parquet":
        import pyarrow.parquet as pq

        return [_typed(row, schema) for row in pq.ParquetFile(file).read().to_pylist()]
    with file.open(encoding="utf-8", newline="") as stream:
        return [_typed(row, schema) for row in csv.DictReader(stream)]


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_spelt, row) for row in rows)
    return text.getvalue()


def table_text(schema: SchemaJson, rows: Iterable[Row]) -> str:
    names = _names(schema)
    return csv_text([names, *(map(row.get, names) for row in rows)])


def _names(schema: SchemaJson) -> list[str]:
    return [field["name"] for field in schema["fields"]]


def _kinds(schema: SchemaJson) -> dict[str, str]:
    return {field["name"]: field["type"] for field in schema["fields"]}


def _spelt(cell: object) -> object:
    if isinstance(cell, datetime):
        return _in_utc(cell).replace(tzinfo=None).isoformat(timespec="microseconds") + "Z"
    return str(cell).lower() if isinstance(cell, bool) else cell


def _in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _typed(row: Mapping[str, Any], schema: SchemaJson) -> Row:
    def typed(value: Any, kind: str) -> Any:
        if value is None or value == "":
            return None
        value = PARSERS[kind](value) if isinstance(value, str) or kind == "number" else value
        return _in_utc(value) if kind == "datetime" else value

    return {field["name"]: typed(row.get(field["name"]), field["type"]) for field in schema["fields"]}


def _write_csv(rows: Sequence[Row], schema: SchemaJson, file: Path) -> bool:
    """Whether the rows could go into CSV."""
    texts = [field["name"] for field in schema["fields"] if field["type"] == "string"]
    if any(map(UNSAFE_IN_CSV.search, {row.get(name) or "" for row in rows for name in texts})):
        return False
    file.write_bytes(table_text(schema, rows).encode())
    return True


def write_parquet(run: RunSql, source: str, schema: SchemaJson, file: Path, notes: Mapping[str, str] = {}) -> Path:
    """`notes` go into the file's own metadata."""
    columns = ", ".join(
        f"nullif({identifier(name)}, '') as {identifier(name)}" if kind == "string" else identifier(name)
        for name, kind in _kinds(schema).items()
    )
    noted = {**_for_pandas(schema), **notes}
    pairs = ", ".join(f"{literal(key)}: {literal(value)}" for key, value in noted.items())
    run(
        f"copy (select {columns} from {source}) to {literal(str(file))} "
        f"(format parquet, compression zstd, kv_metadata {{{pairs}}}, use_tmp_file false)"
    )
    return file


def _for_pandas(schema: SchemaJson) -> dict[str, str]:
    nullable = [
        {"name": name, "field_name": name, "pandas_type": "object", "numpy_type": PANDAS_TYPES[kind], "metadata": None}
        for name, kind in _kinds(schema).items()
        if kind in PANDAS_TYPES
    ]
    return {"pandas": json.dumps({"index_columns": [], "columns": nullable})}


def _stream_parquet(rows: Iterator[Row], schema: SchemaJson, file: Path) -> Path:
    """A batch at a time, so that memory does not grow with a run's replies."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = {
        "string": pa.string(),
        "integer": pa.int64(),
        "number": pa.float64(),
        "boolean": pa.bool_(),
        "date": pa.date32(),
        "datetime": pa.timestamp("us"),
    }
    layout = pa.schema({name: types[kind] for name, kind in _kinds(schema).items()}, _for_pandas(schema))
    with pq.ParquetWriter(file, layout, compression="zstd") as writer:
        while batch := [_typed(row, schema) for row in islice(rows, BATCH_ROWS)]:
            writer.write_batch(pa.RecordBatch.from_pylist(batch, layout))
    return file
