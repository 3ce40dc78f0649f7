"""A source's rows in the database, typed, with the place in the source that each came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from recompute.engine.database import Database, identifier, literal
from recompute.engine.loading import Table, from_parquet, is_stored_as, read_parquet, spelt_value
from recompute.errors import InputError, and_more, excerpt
from recompute.importers.imported import Rows
from recompute.importers.spellings import SpellingError, respeller
from recompute.package.schema import Field, Schema
from recompute.tabular.sheet import Sheet

BATCH_ROWS = 100_000


@dataclass(frozen=True)
class StagedTable(Table):
    """Lets the checks on a package's table name a line of the user's own file."""

    sources: Sequence[Rows] = ()

    @property
    def path(self) -> str:
        return _path(self.sources[0])

    @property
    def view(self) -> str:
        return "staged"

    @property
    def placed_view(self) -> str:
        return "staged"

    def place(self, part: int, row: int) -> str:
        return _place(self.sources[part], row)


def stage(database: Database, sources: Sequence[Rows], schema: Schema) -> StagedTable:
    problems: list[str] = []
    queries = []
    for part, rows in enumerate(sources):
        with database.supervised(_path(rows), timed=False):
            raw = _load(database, rows, f"source_{part}")
            stored = database.columns(f"from {raw}")
            cells = []
            for name in rows.columns:
                try:
                    cells.append(
                        f"{_typed(database, raw, schema.fields[name], stored[name], rows)} as {identifier(name)}"
                    )
                except InputError as error:
                    problems += error.messages
        queries.append(f"select {', '.join(cells)}, {part} as _part, _row from {raw}")
    if problems:
        raise InputError(*problems)
    database.rows(f"create view staged as {' union all by name '.join(queries)}")
    return StagedTable((), schema, sources)


def _path(rows: Rows) -> str:
    return rows.source.path if isinstance(rows.source, Sheet) else str(rows.source)


def _place(rows: Rows, row: int) -> str:
    return rows.source.place(row) if isinstance(rows.source, Sheet) else f"{rows.source}, row {row + 1:,}"


def _load(database: Database, rows: Rows, name: str) -> str:
    if isinstance(rows.source, Path):
        cells = ", ".join(f"{identifier(theirs)} as {identifier(ours)}" for ours, theirs in rows.columns.items())
        scan = read_parquet([rows.source.resolve()])
        database.rows(f"create view {name} as select {cells}, file_row_number as _row from {scan}")
        return name
    places = {ours: list(rows.source.header).index(theirs) for ours, theirs in rows.columns.items()}
    database.rows(f"create table {name} (_row bigint, {', '.join(f'{identifier(ours)} varchar' for ours in places)})")
    remaining = iter(rows.source.rows)
    while batch := list(islice(((n, [cells[p] for p in places.values()]) for n, cells in remaining), BATCH_ROWS)):
        columns = {ours: [cells[n] or None for _, cells in batch] for n, ours in enumerate(places)}
        _insert(database, name, {"_row": [number for number, _ in batch], **columns}, _path(rows))
    return name


def _insert(database: Database, table: str, columns: Mapping[str, Sequence[object]], path: str) -> None:
    import pyarrow as pa

    try:
        database.connection.register("batch", pa.table(columns))
    except UnicodeEncodeError:
        raise InputError(f"{path}: some text holds half of a Unicode surrogate pair.") from None
    database.rows(f"insert into {table} from batch")
    database.connection.unregister("batch")


def _typed(database: Database, raw: str, field: Field, stored: str, rows: Rows) -> str:
    """SQL for a column's values. SQL reads plain spellings; Python reads each distinct odd one, once."""
    choices = field.constraints.get("enum")
    if is_stored_as(field, stored) and not choices:
        value = from_parquet(field, stored)
    else:
        text = f"{identifier(field.name)}::varchar"
        value = f"if({text} in {literal(choices)}, {text}, null)" if choices else spelt_value(field, text)
        if field.type != "string" or choices:
            value = _with_odd_spellings(database, raw, field, value, rows)
    if field.type == "string":
        return f"nullif({value}, '')"
    if field.name == "latency_seconds" and rows.is_in_milliseconds:
        value = f"round({value} / 1000, 9)"
    return f"nullif({value}, 'nan'::double)" if field.type == "number" else value


def _with_odd_spellings(database: Database, raw: str, field: Field, plain: str, rows: Rows) -> str:
    text = f"{identifier(field.name)}::varchar"
    odd = database.rows(
        f"select {text}, min(_row) as first, count(*) from {raw} where {text} is not null and {plain} is null "
        "group by all order by first"
    )
    if not odd:
        return plain
    has_points = database.rows(f"select bool_or(contains({text}, '.')) from {raw}")[0][0]
    where = f"{_path(rows)}, column {rows.columns[field.name]}"
    respell = respeller(field, [cell for cell, _, _ in odd], has_points=has_points, where=where)
    meanings, failures = [], []
    for cell, row, count in odd:
        try:
            meanings.append(respell(cell))
        except SpellingError as error:
            failures.append((f"{_place(rows, row)}: {rows.columns[field.name]} is {excerpt(cell)!r}, {error}", count))
    if failures:
        raise InputError(f"{failures[0][0]}{and_more(sum(count for _, count in failures))}.")
    lookup = identifier(f"{raw}_{field.name}")
    database.rows(f"create table {lookup} (_spelling varchar, _meaning {field.sql_type})")
    _insert(database, lookup, {"_spelling": [cell for cell, _, _ in odd], "_meaning": meanings}, _path(rows))
    return f"coalesce({plain}, (select any_value(_meaning) from {lookup} where _spelling = {text}))"
