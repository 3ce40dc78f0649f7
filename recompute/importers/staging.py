"""A selection's cells as typed rows, each with the place in the sources that it came from."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from recompute.engine.database import Database, Row, identifier, literal
from recompute.engine.loading import LoadedTable, from_parquet, is_stored_as, spelt_value
from recompute.errors import InputError, and_more, excerpt, listing
from recompute.format.schema import Field, Schema
from recompute.importers import labels
from recompute.importers.batches import insert_rows
from recompute.importers.imported import Imported, Selection
from recompute.importers.spellings import ABSENT, POINT_GROUPED, SpellingError, respeller, trimmed
from recompute.tabular.sheet import Sheet

# The column whose values may be names, and the column that keeps those names beside the numbers given to them.
NAMED, NAMES = "epoch", "epoch_name"


@dataclass(frozen=True)
class StagedTable(LoadedTable):
    """Lets the checks on a package's table name a line of the user's own file."""

    selection: Selection

    @property
    def path(self) -> str:
        return self.selection.path

    @property
    def view(self) -> str:
        return f"staged_{self.selection.table}"

    @property
    def placed_view(self) -> str:
        return self.view

    def place(self, part: int | None, row: int) -> str:
        return "a row that --planned added" if part is None else self.selection.place(part, row)


def selections_of(database: Database, imported: Imported) -> Iterator[Selection]:
    """The rows that a log's importer has read, in the database too."""
    for table in sorted(imported.sheets, key=lambda table: table != imported.table):
        yield _selection(database, table, imported.sheets[table])


def _selection(database: Database, table: str, sheets: Sequence[Sheet]) -> Selection:
    names, relation = list(dict.fromkeys(name for sheet in sheets for name in sheet.header)), f"selected_{table}"
    database.rows(
        f"create table {relation} (_part integer, _row bigint, {', '.join(f'{identifier(n)} varchar' for n in names)})"
    )
    for part, sheet in enumerate(sheets):
        places = [sheet.header.index(name) if name in sheet.header else None for name in names]
        cells = ((n, [None if place is None else row[place] for place in places]) for n, row in sheet.rows)
        with database.supervised(sheet.path, timed=False):
            insert_rows(database, relation, part, cells, sheet.path)
    titles = {name: name for name in names}
    return Selection(table, relation, sheets[0].path, titles, lambda part, row: sheets[part].place(row))


def epoch_names(database: Database, selection: Selection) -> list[str]:
    """The runs' names in natural order, if they have names and not numbers."""
    if NAMED not in selection.titles:
        return []
    text = f"trim({NAMED}::varchar)"
    known = f"lower({text}) not in {literal(['', *sorted(ABSENT)])}"
    if database.rows(f"select 1 from {selection.relation} where try_cast({text} as double) is not null limit 1"):
        return []
    names = [name for (name,) in database.rows(f"select distinct {text} from {selection.relation} where {known}")]
    return sorted(names, key=lambda name: (re.sub(r"\d+", lambda digits: digits[0].zfill(30), name), name))


def stage(
    database: Database, selection: Selection, schema: Schema, names: Sequence[str], imported: Imported
) -> StagedTable:
    staged, stored = StagedTable((), schema, selection), database.columns(f"from {selection.relation}")
    problems: list[str] = []
    respelt: set[str] = set()
    cells = {}
    if names:
        cells = {NAMED: f"list_position({literal(names)}, trim({NAMED}::varchar))::bigint", NAMES: f"{NAMED}::varchar"}
        numbered = listing((f"{excerpt(name, 30)} is {place}" for place, name in enumerate(names, 1)), 4)
        imported.notes.append(f"The epochs have names, which {NAMES} keeps. As numbers, {numbered}.")
    answers = {name: _text(database, selection, name) for name in selection.labels}
    cells |= labels.tidied(database, selection, answers, imported.origin.caveats)
    for name, field in schema.fields.items():
        try:
            cells[name] = cells.get(name) or _typed(database, selection, field, stored[name], respelt)
        except InputError as error:
            problems += error.messages
    if problems:
        raise InputError(*problems)
    is_tidied = any(cells[name] != f"nullif({text}, '')" for name, text in answers.items())
    if is_tidied or respelt or selection.in_milliseconds:
        # A plain cast of the authors' cells would give other values.
        imported.origin.readers.clear()
    columns = ", ".join(f"{sql} as {identifier(name)}" for name, sql in cells.items())
    database.rows(f"create view {staged.view} as select {columns}, _part, _row from {selection.relation}")
    return staged


def _text(database: Database, selection: Selection, name: str) -> str:
    text = f"{identifier(name)}::varchar"
    untidy = f"select 1 from {selection.relation} where {text} != {trimmed(text)} limit 1"
    return trimmed(text) if name in selection.to_trim and database.rows(untidy) else text


def _typed(database: Database, selection: Selection, field: Field, stored: str, respelt: set[str]) -> str:
    """SQL for a column's values. SQL reads plain spellings; Python reads each distinct odd one, once for a file."""
    choices, text = field.constraints.get("enum"), f"{identifier(field.name)}::varchar"
    if field.type == "string" and not choices:
        return f"nullif({_text(database, selection, field.name)}, '')"
    if is_stored_as(field, stored) and not choices:
        value = from_parquet(field, stored)
    elif stored == "BOOLEAN" and field.type in ("number", "integer"):
        value = f"{identifier(field.name)}::{field.sql_type}"
    else:
        plain = f"if({text} in {literal(choices)}, {text}, null)" if choices else spelt_value(field, text)
        value = _with_odd_spellings(database, selection, field, plain, respelt)
    if parts := selection.in_milliseconds.get(field.name):
        value = f"if(_part in {literal(sorted(parts))}, round({value} / 1000, 9), {value})"
    return f"nullif({value}, 'nan'::double)" if field.type == "number" else value


def _with_odd_spellings(database: Database, selection: Selection, field: Field, plain: str, respelt: set[str]) -> str:
    """`respelt` takes the column's name if some cell is more than a word for true, false or no value."""
    text, relation, title = f"{identifier(field.name)}::varchar", selection.relation, selection.titles[field.name]

    def counted(condition: str) -> list[Row]:
        cells = f"select _part, {text}, min(_row) as first, count(*) from {relation} where {condition} group by all"
        return database.rows(f"{cells} order by _part, first")

    if not (odd := counted(f"{text} is not null and {plain} is null")):
        return f"{text}::{field.sql_type}" if field.type in ("number", "integer") else plain
    is_grouped = f"regexp_full_match({text}, {literal(POINT_GROUPED)})"
    has_points, has_groups = set[int](), set[int]()
    if field.type == "number" and field.constraints.get("maximum") != 1:
        if any(cell.strip().endswith("%") for _, cell, *_ in odd):
            _refuse_mixed_percentages(database, selection, field)
        marks = f"select _part, {is_grouped} from {relation} where contains({text}, '.') and not contains({text}, ',')"
        for part, grouped in database.rows(f"select distinct * from ({marks})"):
            (has_groups if grouped else has_points).add(part)
        if has_groups:
            odd += counted(f"{is_grouped} and {plain} is not null")
    lookup = identifier(f"{relation}_{field.name}")
    database.rows(f"create table {lookup} (_of integer, _first bigint, _spelling varchar, _meaning {field.sql_type})")
    failures = []
    for part, group in groupby(sorted(odd, key=itemgetter(0)), key=itemgetter(0)):
        cells = [found for _, *found in group]
        # Finding a row's line reads its file again, and only dates need the place.
        file = selection.place(part, cells[0][1]).rpartition(", ")[0] if field.type == "datetime" else ""
        where = f"{file}, column {title}"
        respell = respeller(field, [cell for cell, _, _ in cells], has_points=part in has_points, where=where)
        meanings: list[tuple[int, tuple[str, str | None]]] = []
        for cell, row, count in cells:
            try:
                meanings.append((row, (cell, respell(cell))))
            except SpellingError as error:
                failures.append((part, row, f"{title} is {excerpt(cell)!r}, {error}", count))
        if any(_is_respelt(*pair) for _, pair in meanings):
            respelt.add(field.name)
        insert_rows(database, lookup, part, meanings, selection.path)
    if failures:
        part, row, complaint, _ = min(failures)
        raise InputError(f"{selection.place(part, row)}: {complaint}{and_more(sum(entry[3] for entry in failures))}.")
    return f"coalesce((select any_value(_meaning) from {lookup} where _of = _part and _spelling = {text}), {plain})"


def _is_respelt(cell: str, meaning: str | None) -> bool:
    return meaning is not None and cell.strip().lower() not in ("true", "false")


def _refuse_mixed_percentages(database: Database, selection: Selection, field: Field) -> None:
    """Beside 80%, a bare 60 may be 60% or 6,000%. Scorers may differ in this, and a zero is the same either way."""
    text, scorer = f"trim({identifier(field.name)}::varchar)", "scorer" if "scorer" in selection.titles else "0"
    for part, row, cell, other in database.rows(
        f"select _part, _row, {text}, min({text}) filter ({text} like '%\\%' escape '\\') over (partition by "
        f"{scorer}) as other "
        f"from {selection.relation} qualify other is not null and try_cast(replace({text}, ',', '.') as "
        "double) not in (0, 'nan') "
        "order by all limit 1"
    ):
        raise InputError(
            f"{selection.place(part, row)}: {selection.titles[field.name]} is {excerpt(cell)!r} beside "
            f"{excerpt(other)!r}. "
            "Write all of a column as percentages, or none of it."
        )
