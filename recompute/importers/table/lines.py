"""Text files as rows: each line one value, each line a layout's cells apart by spaces, or each file one value."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

import duckdb

from recompute import limits
from recompute.engine.csv_cells import read_csv
from recompute.engine.database import Database, identifier, identifiers, literal, unglobbed
from recompute.errors import InputError, NotTextError, reading
from recompute.importers.batches import insert_rows
from recompute.importers.table.source_file import SourceFile

# A file has one kind of line end, and an answer may hold any other character. An empty line is an empty answer.
_LINES = r"""
    with texts as (select ltrim(content, chr(65279)) as text from read_text({file})),
    pieces as (select string_split(text, if(contains(text, e'\n'), e'\n', e'\r')) as lines from texts),
    numbered as (select unnest(lines) as line, generate_subscripts(lines, 1) as _line, len(lines) as last from pieces)
    select {part}, _line, nullif(trim(line, e' \t\r'), '') from numbered where _line < last or line != ''
"""
# A layout's column that no tool uses, and that some files leave out.
UNUSED = "iteration"
_HEADER = re.compile(r"(q|topic)\S*\s+(iter\S*\s+|Q0\s+)?(doc|corpus|p)\S*(\s+[a-z_-]+)+", re.IGNORECASE)
_TOO_LONG = f"longer than the limit of {limits.CSV_LINE_BYTES // limits.MIB} MiB"


def load_values(database: Database, table: str, files: Mapping[int, SourceFile], column: str) -> None:
    """Make a table of `_part`, `_row` and the column, with a row for each line."""
    database.rows(f"create or replace table {table} (_part integer, _row bigint, {identifier(column)} varchar)")
    for part, file in files.items():
        try:
            database.rows(f"insert into {table} " + _LINES.format(file=literal(unglobbed(file.plain)), part=part))
        except duckdb.InvalidInputException:
            raise file.not_text() from None
    is_long = f"strlen({identifier(column)}) > {limits.CSV_LINE_BYTES}"
    for part, line in database.rows(f"select _part, _row from {table} where {is_long} order by all limit 1"):
        raise InputError(f"{files[part].given}, line {line}: {_TOO_LONG}.")


def load_whole(database: Database, table: str, files: Mapping[int, SourceFile], column: str) -> None:
    """The same, with one row for each file."""

    def text_of(file: SourceFile) -> str:
        if file.plain.stat().st_size > limits.CSV_LINE_BYTES:
            raise InputError(f"{file.given}: {_TOO_LONG} for one item.")
        return "".join(_text_lines(file)).strip()

    database.rows(f"create or replace table {table} (_row bigint, _part integer, {identifier(column)} varchar)")
    # Every `_row` is 1, so the two leading columns change places and one batch holds many files.
    insert_rows(database, table, 1, ((part, [text_of(file)]) for part, file in files.items()), table)


def load_spaced(database: Database, table: str, files: Mapping[int, SourceFile], columns: Sequence[str]) -> set[str]:
    """The same, with a layout's columns. Returns DuckDB's options for the files that it could read alone."""
    cells, options = ", ".join(f"{identifier(name)} varchar" for name in columns), set[str]()
    database.rows(f"create or replace table {table} (_part integer, _row bigint, {cells})")
    for part, file in files.items():
        _, first = next(_filled_lines(file), (0, ""))
        has_header = _HEADER.fullmatch(first) is not None
        is_short = has_header and len(first.split()) == len(columns) - 1
        own = [name for name in columns if name != UNUSED] if is_short else columns
        separator, into = "\t" if "\t" in first else " ", f"{table} (_part, _row, {identifiers(own)})"
        scan = read_csv([file.plain], own, separator, "", f"header = {has_header}")
        is_odd = " or ".join([f"{identifier(own[0])} ^@ '#'", *(f"{identifier(name)} is null" for name in own)])
        try:
            database.rows(f"insert into {into} select {part}, row_number() over (), * from {scan}")
            is_regular = not database.rows(f"select 1 from {table} where _part = {part} and ({is_odd}) limit 1")
        except duckdb.InvalidInputException:
            is_regular = False
        if not is_regular or _mixes_spaces(file, separator):
            database.rows(f"delete from {table} where _part = {part}")
            insert_rows(database, into, part, enumerate(_split_lines(file, own), 1), str(file.given))
        options.add(f"delim = {literal(separator)}, header = {has_header}, names = {literal(list(own))}")
    return options


def spaced_place(file: SourceFile, row: int) -> str:
    return f"line {next(islice(_data_lines(file), row - 1, None))[0]}"


def _mixes_spaces(file: SourceFile, separator: str) -> bool:
    other = b" " if separator == "\t" else b"\t"
    with file.plain.open("rb") as stream:
        return any(other in block for block in iter(lambda: stream.read(limits.MIB), b""))


def _text_lines(file: SourceFile) -> Iterator[str]:
    try:
        with reading(file.given), file.plain.open(encoding="utf-8-sig") as stream:
            yield from iter(lambda: stream.readline(limits.CSV_LINE_BYTES + 1), "")
    except NotTextError:
        raise file.not_text() from None


def _filled_lines(file: SourceFile) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(_text_lines(file), 1):
        if len(line) > limits.CSV_LINE_BYTES:
            raise InputError(f"{file.given}, line {number}: {_TOO_LONG}.")
        if (text := line.strip()) and not text.startswith("#"):
            yield number, text


def _data_lines(file: SourceFile) -> Iterator[tuple[int, str]]:
    return (line for place, line in enumerate(_filled_lines(file)) if place or not _HEADER.fullmatch(line[1]))


def _split_lines(file: SourceFile, columns: Sequence[str]) -> Iterator[list[str]]:
    for number, text in _data_lines(file):
        if len(cells := text.split()) != len(columns):
            raise InputError(f"{file.given}, line {number}: {len(cells)} cells, where {' '.join(columns)} should be.")
        yield cells
