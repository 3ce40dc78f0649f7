"""A plain table: which method it is for, and which of its columns are ours."""

import re
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from recompute.engine.database import Database
from recompute.engine.loading import read_parquet
from recompute.engine.method import Input
from recompute.errors import InputError, excerpt, listing, reading, suggest
from recompute.importers.imported import Imported, Request, Rows
from recompute.methods import METHODS
from recompute.package.descriptor import NAME
from recompute.package.schema import standard_schema
from recompute.tabular import read_sheet
from recompute.tabular.sheet import MissingColumnsError, Needed, NumberedRow, Sheet, header_place, no_header

TABLES = {"replay": ("calls",), "scores": ("scores",), "grading": ("verdicts", "counts")}
SUMMARY = re.compile(r"((grand )?totals?|sum|mean|average|avg|overall|accuracy):?", re.IGNORECASE)
# Only names that can hardly mean anything else. `id` is as often a request's as an item's.
OTHER_NAMES = {
    "item": ("item_id",),
    "probability": ("prob", "p"),
    "started_at": ("timestamp", "time"),
    "latency_seconds": ("latency_s", "latency_ms"),
    "served_model": ("model_version", "model"),
    "system": ("model",),
    "epoch": ("trial",),
}


def read(request: Request) -> Imported:
    method, table, first = _recognise(request)
    sheets = [first, *(_sheet(source, _needed(table, request.columns)) for source in request.sources[1:])]
    imported = Imported(method, table.name, [], list(request.sources))
    for source, sheet in zip(request.sources, sheets, strict=True):
        columns = _match_columns(sheet, table, request.columns)
        rows = source if _is_parquet(source) else replace(sheet, rows=_without_summary(sheet, columns.get("item")))
        imported.rows.append(Rows(rows, columns))
        if renamed := [f"{theirs} as {ours}" for ours, theirs in columns.items() if ours != theirs]:
            imported.notes.append(f"{sheet.path}: read {listing(renamed, 20)}.")
        if unused := [excerpt(title, 30) for title in sheet.header if title and title not in columns.values()]:
            imported.notes.append(f"{sheet.path}: left out {listing(unused)}. --column OURS=THEIRS brings one in.")
    return imported


def _without_summary(sheet: Sheet, item_column: str | None) -> Iterator[NumberedRow]:
    """A spreadsheet's closing total or mean would pass for one more item."""
    last = None
    for last in sheet.rows:
        yield last
    if last and item_column and SUMMARY.fullmatch(item := last[1][sheet.header.index(item_column)]):
        raise InputError(
            f"{sheet.place(last[0])}: {item} looks like a summary, not an item. Delete the row, or move it up."
        )


def _recognise(request: Request) -> tuple[str, Input, Sheet]:
    """The first method whose table the first source is."""
    if request.method is not None and request.method not in TABLES:
        raise InputError(
            f"A table cannot be imported for the method {request.method}. {suggest(request.method, TABLES)}"
        )
    candidates = [
        (name, table)
        for name, method in METHODS.items()
        for table in method.inputs
        if table.name in TABLES.get(name, ()) and request.method in (None, name)
    ]
    # A column that the user has named settles which table is meant.
    candidates.sort(key=lambda candidate: -len(request.columns.keys() & set(candidate[1].columns)))
    failures = []
    for method, table in candidates:
        try:
            return method, table, _sheet(request.sources[0], _needed(table, request.columns))
        except MissingColumnsError as error:
            failures.append(error)
    needs = "; ".join(
        f"{name} needs {', '.join(table.columns)}" for name, table in candidates if table.name != "counts"
    )
    raise InputError(f"{failures[0]} Name yours with --column OURS=THEIRS ({needs}).")


def _needed(table: Input, chosen: Mapping[str, str]) -> Needed:
    return [[chosen[name]] if name in chosen else [name, *OTHER_NAMES.get(name, ())] for name in table.columns]


def _is_parquet(source: Path) -> bool:
    return source.suffix.lower() in (".parquet", ".pq")


def _sheet(source: Path, needed: Needed) -> Sheet:
    """For a Parquet file, its header alone: the database reads the rows."""
    if not _is_parquet(source):
        return read_sheet(source, needed)
    with reading(source):
        file = source.resolve(strict=True)
    with closing(Database([file])) as database, database.supervised(str(source), timed=False):
        header = list(database.columns(f"from {read_parquet([file])}"))
    if header_place([(0, header)], needed) is None:
        raise no_header(str(source), [header], needed)
    return Sheet(str(source), header, ())


def _match_columns(sheet: Sheet, table: Input, chosen: Mapping[str, str]) -> dict[str, str]:
    standard, columns = standard_schema(table.name).fields, {}
    for ours, theirs in chosen.items():
        if (place := sheet.column(theirs)) is None:
            raise InputError(f"{sheet.path}: no column is called {theirs}. {suggest(theirs, sheet.header, most=20)}")
        if ours not in standard and (ours != theirs.lower() or not NAME.fullmatch(ours)):
            raise InputError(
                f"--column {ours}={theirs}: the table {table.name} has no column {ours}. "
                f"{suggest(ours, standard, most=20)} To keep a column of your own, as text, give its name twice."
            )
        columns[ours] = sheet.header[place]
    for ours in [name for name in standard if name not in columns]:
        places = (sheet.column(name) for name in (ours, *OTHER_NAMES.get(ours, ())))
        titles = (sheet.header[place] for place in places if place is not None)
        if title := next((title for title in titles if title not in columns.values()), None):
            columns[ours] = title
    return {name: columns[name] for name in dict.fromkeys([*standard, *columns]) if name in columns}
