"""A plain table: which method it is for, and which of its columns are ours."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from recompute.engine.database import Database
from recompute.engine.loading import read_parquet
from recompute.engine.method import Input
from recompute.errors import InputError, and_more, excerpt, listing, reading, suggest
from recompute.importers.imported import Imported, Request, Rows
from recompute.methods import METHODS
from recompute.package.descriptor import NAME
from recompute.package.integrity import file_hash
from recompute.package.schema import standard_schema
from recompute.tabular import read_sheet
from recompute.tabular.sheet import MissingColumnsError, Needed, NumberedRow, Sheet, header_place, no_header

TABLES = {"replay": ("calls",), "scores": ("scores",), "grading": ("verdicts", "counts")}
SUMMARY = re.compile(r"((grand |sub)?totals?|sum|mean|average|avg|overall|accuracy)( \w+)?:?", re.IGNORECASE)
# Only names that can hardly mean anything else. `id` is as often a request's as an item's.
OTHER_NAMES = {
    "item": ("item_id",),
    "probability": ("prob", "p"),
    "started_at": ("timestamp", "time"),
    "latency_seconds": ("latency_s", "latency_ms", "latency (s)", "latency (ms)"),
    "served_model": ("model_version", "model"),
    "system": ("model",),
    "epoch": ("trial",),
}


def read(request: Request) -> Imported:
    _refuse_copies(request.sources)
    method, table, first = _recognise(request)
    sheets = [first, *(_sheet(source, _needed(table, request.columns)) for source in request.sources[1:])]
    imported = Imported(method, table.name, [], list(request.sources))
    for source, sheet in zip(request.sources, sheets, strict=True):
        columns = _match_columns(sheet, table, request.columns)
        rows = _watching_for_summaries(sheet, columns.get("item"), imported.notes)
        imported.rows.append(Rows(source if _is_parquet(source) else replace(sheet, rows=rows), columns))
        if renamed := [f"{theirs} as {ours}" for ours, theirs in columns.items() if ours != theirs]:
            imported.notes.append(f"{sheet.path}: read {listing(renamed, 20)}.")
        if imported.rows[-1].is_in_milliseconds:
            imported.notes.append(f"{sheet.path}: divided {columns['latency_seconds']} by 1,000, to give seconds.")
        if unused := [excerpt(title, 30) for title in sheet.header if title and title not in columns.values()]:
            imported.notes.append(f"{sheet.path}: left out {listing(unused)}. --column OURS=THEIRS brings one in.")
    return imported


def _watching_for_summaries(sheet: Sheet, item_column: str | None, notes: list[str]) -> Iterator[NumberedRow]:
    """A spreadsheet's total or mean would pass for one more item. Elsewhere than at the end it may well be one."""
    place = sheet.header.index(item_column) if item_column else None
    suspects: list[str] = []
    is_last_a_suspect = False
    for number, cells in sheet.rows:
        if is_last_a_suspect := place is not None and SUMMARY.fullmatch(cells[place]) is not None:
            suspects.append(f"{sheet.place(number)}: {excerpt(cells[place or 0])} looks like a summary, not an item")
        yield number, cells
    if is_last_a_suspect:
        raise InputError(f"{suspects[-1]}. Delete the row; if it is an item, give it another id.")
    if suspects:
        notes.append(f"WARNING: {suspects[0]}{and_more(len(suspects))}. It was imported as an item.")


def _refuse_copies(sources: Sequence[Path]) -> None:
    """A second copy of a log would pair every call with itself."""
    seen: dict[str, Path] = {}
    for source in sources if len(sources) > 1 else ():
        with reading(source):
            if (first := seen.setdefault(file_hash(source), source)) is not source:
                raise InputError(f"{source} is a copy of {first}, which would double its rows.")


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
