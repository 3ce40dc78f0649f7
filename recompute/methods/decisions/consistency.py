"""What the schemas cannot say: the tables of a decisions study must refer to each other, and their JSON must parse."""

import json
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

from recompute.engine.database import Row, identifier
from recompute.engine.study import Study
from recompute.errors import and_more, excerpt, named
from recompute.methods.decisions.derivations import derivation_files

CASE, CHOICE, CLAIM = ("case",), ("case", "choice"), ("case", "claim")
OPTION, REFERENCE, CLAUSE = (*CHOICE, "option"), (*CHOICE, "reference"), (*CLAIM, "clause")
REQUEST = ("model", "case", "variant", "repeat")
ABSENT = {"variant": "'original'"}

Place = tuple[int, int]
Columns = tuple[str, ...]
ValuesOf = Callable[[str, Columns], dict[Row, Place]]

# A table and its columns, then the table and columns that must hold their values.
LINKS = (
    ("cases", CASE, "choices", CASE),
    ("choices", CASE, "cases", CASE),
    ("choices", REFERENCE, "options", OPTION),
    ("options", CHOICE, "choices", CHOICE),
    ("records", CASE, "cases", CASE),
    ("outputs", CASE, "cases", CASE),
    ("outputs", CLAIM, "case_claims", CLAIM),
    ("case_claims", CASE, "cases", CASE),
    ("case_claims", CLAIM, "clauses", CLAIM),
    ("clauses", CLAIM, "case_claims", CLAIM),
    ("effects", CLAUSE, "clauses", CLAUSE),
    ("effects", OPTION, "options", OPTION),
    ("rules", OPTION, "options", OPTION),
    ("variants", REFERENCE, "options", OPTION),
    ("requests", CASE, "cases", CASE),
    ("requests", ("case", "variant"), "variants", ("case", "variant")),
    ("selections", REQUEST, "requests", REQUEST),
)
JSON_CELLS = (("records", "fields", dict), ("outputs", "reference", object), ("clauses", "claimed", object))


def problems(study: Study) -> Iterator[str]:
    values = cache(partial(_values, study))
    for link in LINKS:
        yield from _dangling(study, values, *link)
    for cell in JSON_CELLS:
        yield from _bad_json(study, *cell)
    yield from _unknown_choices(study)
    yield from _unmatched_derivations(study)


def missing_rows(study: Study) -> Iterator[str]:
    absent = study.rows(
        """select count(*) over (), model, "case", variant, repeat from responses
        where outcome = 'absent' order by all limit 1"""
    )
    for count, model, case, variant, repeat in absent:
        yield (
            f"{study.path_of('requests')}: no row for model {model}, case {case}, variant {variant}, "
            f"repeat {repeat}{and_more(count, 'planned request')}. A failed request keeps its row."
        )


def _values(study: Study, table: str, columns: Columns) -> dict[Row, Place]:
    """Each distinct value of the columns, with the first row that holds it."""
    if not study.has(table):
        return {}
    listed = ", ".join(identifier(name) if study.has(table, name) else ABSENT.get(name, "null") for name in columns)
    rows = study.catalog.database.rows(f"select _part, _row, {listed} from {study.catalog.tables[table].placed_view}")
    return {row[2:]: row[:2] for row in reversed(rows)}


def _dangling(
    study: Study, values_of: ValuesOf, table: str, columns: Columns, target: str, keys: Columns
) -> Iterator[str]:
    known = values_of(target, keys)
    missing = sorted(
        (row, values)
        for values, row in values_of(table, columns).items()
        if values not in known and None not in values and not (target == "variants" and values[1] == "original")
    )
    if missing:
        row, values = missing[0]
        place = _place(study, table, row)
        yield f"{place}: {named(columns, values)} is not in the {target} table{and_more(len(missing))}."


def _bad_json(study: Study, table: str, column: str, kind: type) -> Iterator[str]:
    for (text,), row in sorted(_values(study, table, (column,)).items(), key=lambda entry: entry[1]):
        if text is not None and not _is_json(text, kind):
            wanted = "a JSON object with members" if kind is dict else 'JSON, such as 3, true, null or "text"'
            yield f"{_place(study, table, row)}: {column} is {excerpt(text)}, which is not {wanted}."
            return


def _is_json(text: str, kind: type) -> bool:
    try:
        value: Any = json.loads(text)
    except (ValueError, RecursionError):
        return False
    return isinstance(value, kind) and (kind is not dict or bool(value))


def _unknown_choices(study: Study) -> Iterator[str]:
    known = _values(study, "choices", CHOICE)
    for (case, choices), row in _values(study, "case_claims", ("case", "choices")).items():
        for choice in (choices or "").split():
            if (case, choice) not in known:
                yield f"{_place(study, 'case_claims', row)}: case {case} has no Choice called {excerpt(choice)}."


def _unmatched_derivations(study: Study) -> Iterator[str]:
    files, cases = derivation_files(study), _values(study, "cases", CASE)
    for (case,), row in cases.items():
        if case not in files:
            yield (
                f"{_place(study, 'cases', row)}: the package lists no derivations/{case}.sql. "
                "Write it in the study's corpus folder, then run `recompute seal`."
            )
    for case, file in files.items():
        if (case,) not in cases:
            yield f"{file.path}: there is no case called {case}."
    if not cases:
        yield f"{study.path_of('cases')}: there are no cases."


def _place(study: Study, table: str, row: Place) -> str:
    return study.catalog.tables[table].place(*row)
