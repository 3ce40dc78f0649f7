"""JSON files in the database. Whatever its name, a file holds one value or a value on each line."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

import duckdb

from recompute import limits
from recompute.engine.database import Database, literal, unglobbed
from recompute.errors import InputError, NotTextError, listing, reading
from recompute.importers.batches import insert_rows
from recompute.importers.table.paths import pointer
from recompute.importers.table.query import plain_scan
from recompute.importers.table.source_file import SourceFile
from recompute.package.files import read_json
from recompute.tabular import JSON_LINES
from recompute.tabular.records import AS_TEXT, json_lines

if TYPE_CHECKING:
    from recompute.importers.table.loading import Loaded

# By part.
Files = Mapping[int, SourceFile]

# Numerals that a double would respell, and so could merge: the ids 1.10 and 1.1, or two times in nanoseconds.
_FRAGILE = r"-?(\d+\.\d+0|\d{8,}\.\d{8,})\b"
# DuckDB keeps the digits only of a text, so these get quotation marks. Each text and each such numeral is put between
# marks, which valid JSON cannot hold, and the marks around texts go again.
_MARKED = rf"""regexp_replace(json, '"([^"\\]|\\.)*"|{_FRAGILE}', e'\x01\\0\x01', 'g')"""
_QUOTED = rf"""replace(replace(replace({_MARKED}, e'\x01"', '"'), e'"\x01', '"'), e'\x01', '"')::json"""
_AS_WRITTEN = f"if(if(contains(json, '.'), regexp_matches(json, '{_FRAGILE}'), false), {_QUOTED}, json)"


def load(database: Database, loaded: "Loaded", files: Files, *, unwraps: bool) -> str:
    """Returns SQL for `_part`, `_row` and `_record`. `unwraps` takes the rows out of a file that is a list of them."""
    table = f"_{loaded.name}_documents"
    database.rows(f"create or replace table {table} (_part integer, _line bigint, _record json)")
    with database.supervised(str(files[min(files)].given), timed=False):
        lined = {part: file for part, file in files.items() if _has_lines(file)}
        whole = {part: file for part, file in files.items() if part not in lined}
        _read(database, table, lined, is_lined=True)
        _read(database, table, whole, is_lined=False)
        loaded.places |= {part: partial(_line_of, file) for part, file in lined.items()}
        lists = _unwrap(database, table, whole, loaded.notes) if unwraps else {}
        loaded.plain_scans |= {_plain_scan(lists.get(part), is_lined=part in lined) for part in files}
        if unwraps:
            loaded.places |= dict.fromkeys(whole, "record {:,}".format)
            if database.rows(f"select 1 from {table} where _record::varchar = '{{}}' limit 1"):
                database.rows(f"create or replace table {table} as from {table} where _record::varchar != '{{}}'")
        database.rows(
            f"create or replace table {table}_starts as select _part, min(rowid) as _start from {table} group by _part"
        )
    return (
        f"select _part, {table}.rowid - _start + 1 as _row, _record from {table} left join {table}_starts using (_part)"
    )


def _plain_scan(path: str | None, *, is_lined: bool) -> str:
    """`path` leads to a file's list of rows, if it has one."""
    form = "newline_delimited" if is_lined else "array" if path == "" else "unstructured"
    cells = "ordinality, json as _record"
    if path:
        entries = f"json_extract(json -> {literal(path)}, '$[*]')"
        cells = f"generate_subscripts({entries}, 1) as ordinality, unnest({entries}) as _record"
    return plain_scan("read_json_objects", f"format = '{form}'", cells)


def _has_lines(file: SourceFile) -> bool:
    """Whether the first line is a whole value, and something follows it."""
    if file.suffix in JSON_LINES:
        return True
    with reading(file.given), file.plain.open("rb") as stream:
        lines = filter(bytes.strip, iter(lambda: stream.readline(limits.JSON_LINE_BYTES), b""))
        if not (first := next(lines, b"")).endswith(b"\n") or not next(lines, None):
            return False
    try:
        json.loads(first)
    except (ValueError, RecursionError):
        return False
    return True


def _read(database: Database, table: str, files: Files, *, is_lined: bool) -> None:
    if not files:
        return
    size, part = max((file.plain.stat().st_size, part) for part, file in files.items())
    if size > limits.JSON_BYTES and not is_lined:
        raise InputError(f"{files[part].given}: larger than the limit of {limits.JSON_BYTES // limits.MIB:,} MiB.")
    # DuckDB allocates twice the largest value that it is told to expect.
    largest = min(size + 64, 16 * limits.MIB if is_lined else limits.JSON_BYTES)
    first, last = min(files), max(files)
    is_run = last - first + 1 == len(files)
    number = f"{first} + file_index" if is_run else f"{literal(list(files))}[file_index::bigint + 1]"
    try:
        database.rows(
            f"insert into {table} select {number}, null, {_AS_WRITTEN} "
            f"from read_json_objects({literal([unglobbed(file.plain) for file in files.values()])}, "
            f"format = '{'newline_delimited' if is_lined else 'unstructured'}', maximum_object_size = {largest}, "
            "compression = 'uncompressed', hive_partitioning = false)"
        )
    except duckdb.InvalidInputException as error:
        # Python names the line, or reads what DuckDB does not, such as a byte order mark.
        blamed = {part: file for part, file in files.items() if f'"{file.plain}"' in str(error)}
        for part, file in {**blamed, **files}.items():
            records = ((line, [_written(value)]) for line, value in _values(file, is_lined=is_lined))
            insert_rows(database, table, part, records, str(file.given))


def _values(file: SourceFile, *, is_lined: bool) -> Iterator[tuple[int, Any]]:
    path = str(file.given)
    try:
        if is_lined:
            yield from json_lines(file.plain, path, **AS_TEXT)
        else:
            yield 1, read_json(file.plain, limits.JSON_BYTES, **AS_TEXT)
    except NotTextError:
        raise file.not_text() from None
    except InputError as error:
        raise InputError(str(error).replace(str(file.plain), path, 1)) from None


def _written(value: Any) -> str:
    """Half of a surrogate pair, which a cut-off answer may end in, is spelt out: the database holds only Unicode."""
    return re.sub("[\ud800-\udfff]", lambda half: f"\\\\u{ord(half[0]):x}", json.dumps(value, ensure_ascii=False))


def _line_of(file: SourceFile, row: int) -> str:
    lines = (line for line, value in _values(file, is_lined=True) if value != {})
    return f"line {next(islice(lines, row - 1, None))}"


def _unwrap(database: Database, table: str, files: Files, notes: list[str]) -> dict[int, str]:
    """A list's entries are the rows, and so are those of an object's only list of objects. Any other object is one.

    Returns the path to each file's list.
    """
    if not files:
        return {}
    shapes = database.rows(
        "select _part, json_type(_record), json_keys(_record), list_transform(json_extract(_record, '$.*'), lambda v: "
        f"(json_type(v), json_type(v, '/0'), json_array_length(v))) from {table} where _part in {literal(list(files))}"
    )
    lists: dict[int, str] = {}
    for part, kind, keys, members in shapes:
        holders = [key for key, member in zip(keys, members, strict=True) if member[:2] == ("ARRAY", "OBJECT")]
        is_even = len({(member[0], member[2]) for member in members}) == 1
        are_alike = kind == "OBJECT" and len(members) > 1 and members[0][1] and is_even
        is_frame = (are_alike and not holders) or {"columns", "data"} <= set(keys) <= {"columns", "data", "index"}
        if is_frame and (records := _frame_rows(next(_values(files[part], is_lined=False))[1])):
            given = str(files[part].given)
            database.rows(f"delete from {table} where _part = {part}")
            insert_rows(database, table, part, [(1, [_written(records)])], given)
            lists[part] = ""
            notes.append(f"{given}: each key was read as a column. With --rows . the whole file is one row.")
        elif kind == "ARRAY" or len(holders) == 1:
            lists[part] = pointer(holders)
    if named := sorted({path[1:] for path in lists.values() if path}):
        notes.append(f"The rows are those under {listing(named)}. --rows names others.")
    paths = literal([lists.get(part) for part in range(max(files) + 1)]) + "::varchar[]"
    database.rows(
        f"create or replace table {table} as select _part, _line, unnest(if(path is null, [_record], "
        f"json_extract(json_extract(_record, path), '$[*]'))) as _record "
        f"from (select *, ({paths})[_part + 1] as path from {table})"
    )
    return lists


def _frame_rows(frame: dict[str, Any]) -> list[dict[str, Any]] | None:
    """The rows of a frame that was saved as its `columns` and its `data`, as Weights & Biases does, or by column."""
    if not {"columns", "data"} <= frame.keys() <= {"columns", "data", "index"}:
        return _by_column(frame)
    titles, rows = frame["columns"], frame["data"]
    if not isinstance(titles, list) or not isinstance(rows, list) or len(set(map(str, titles))) < len(titles):
        return None
    if not all(isinstance(row, list) and len(row) == len(titles) for row in rows):
        return None
    records = [dict(zip(map(str, titles), row, strict=True)) for row in rows]
    if isinstance(index := frame.get("index"), list) and len(index) == len(rows):
        return [{"": key} | record for key, record in zip(index, records, strict=True)]
    return records


def _by_column(columns: dict[str, Any]) -> list[dict[str, Any]] | None:
    """The rows of a frame that was saved a column at a time, as pandas does by default."""
    first = next(iter(columns.values()))
    if isinstance(first, list):
        return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    if all(key.isdecimal() for key in first) and all(cells.keys() == first.keys() for cells in columns.values()):
        return [{"": key} | {name: cells[key] for name, cells in columns.items()} for key in first]
    return None
