"""What a figure really rests on, found by experiment where the SQL's text would say too much or too little."""

import json
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

from recompute.engine.database import identifier
from recompute.engine.study import Study
from recompute.engine.views import View
from recompute.errors import InputError
from recompute.methods.decisions.derivations import (
    RecordSet,
    derivation_files,
    derivation_sql,
    record_sets,
    written_out,
)
from recompute.package.descriptor import Resource

# Per quantity, the record fields of the same value that are tried as its source.
MOST_SOURCES = 10
INVALID = """select model, "case", variant, repeat, outcome from responses where outcome = 'invalid'"""
NONE_INVALID = """select '' as model, '' as "case", '' as variant, 0 as repeat, '' as outcome where false"""

Quantities = dict[str, Any]
Derive = Callable[[list[RecordSet]], list[Quantities]]


def origin_views(study: Study) -> Iterator[View]:
    yield View(
        "invalid_responses",
        "One row per request that succeeded but lacks a valid option. With none, the selections bear on no latency, "
        "cost or count of returned requests.",
        lambda: INVALID if study.rows(f"{INVALID} limit 1") else NONE_INVALID,
    )
    yield View(
        "given_quantities",
        "One row per reference quantity that follows a single record field when that is changed, that only counts "
        "numbered copies of one record, or that no change to the records moves.",
        partial(_given_quantities, study),
    )


def _given_quantities(study: Study) -> str:
    files, records = derivation_files(study), record_sets(study)
    given = [
        (case, quantity)
        for case, combination, fields in study.rows(
            """select "case", combination, fields from derivations join reference_combinations using ("case")
            where combination = reference_combination order by all"""
        )
        for quantity in _given(_quantities(fields), records.get(case, []), _deriving(study, files[case], combination))
    ]
    return written_out(given, "quantity")


def _given(derived: Quantities, records: list[RecordSet], derive: Derive) -> Iterator[str]:
    changes = [[change(each) for each in records] for change in (_grown, _replaced)] if records else []
    for name, value in derived.items():
        if name in ("combination", "halt"):
            continue
        is_literal = all(other.get(name, value) == value for probe in changes for other in derive(probe))
        if is_literal or any(
            [other.get(name) for other in derive(probe)] == [expected] for probe, expected in _sources(value, records)
        ):
            yield name


def _sources(value: Any, records: list[RecordSet]) -> list[tuple[list[RecordSet], Any]]:
    """Records with one possible source of the value changed, and what a mere copy of it would then be."""
    probes = []

    def with_rows(changed: RecordSet, rows: list[dict[str, Any]]) -> list[RecordSet]:
        return [each._replace(rows=rows) if each is changed else each for each in records]

    for each in records:
        varying = [key for key, first in each.rows[0].items() if any(row.get(key) != first for row in each.rows)]
        if len(varying) == 1 and value == len(each.rows) == len({str(row.get(varying[0])) for row in each.rows}):
            last = each.rows[-1]
            added = last | {varying[0]: _other(last.get(varying[0]))}
            probes.append((with_rows(each, [*each.rows, added]), value + 1))
        for place, row in enumerate(each.rows):
            for key, field in row.items():
                is_quoted = isinstance(value, str) and isinstance(field, str) and field and field in value
                if is_quoted or (field is not None and field == value):
                    new = _other(field)
                    rows = [*each.rows[:place], row | {key: new}, *each.rows[place + 1 :]]
                    probes.append((with_rows(each, rows), value.replace(field, new) if is_quoted else new))
    return probes[:MOST_SOURCES]


def _grown(records: RecordSet) -> RecordSet:
    """With two copies of each row: one all new, and one that keeps its text, since derivations filter on that."""
    copies = [{key: old if isinstance(old, str) else _other(old) for key, old in row.items()} for row in records.rows]
    return records._replace(rows=[*records.rows, *copies, *map(_other, records.rows)])


def _replaced(records: RecordSet) -> RecordSet:
    """One row fewer, with other text, smaller numbers, shorter lists and no gaps."""

    def replaced(old: Any) -> Any:
        if type(old) in (int, float):
            return -abs(old) - 1
        return 1 if old is None else _other(old[:-1] or old) if isinstance(old, list) else _other(old)

    rows = [{key: replaced(old) for key, old in row.items()} for row in records.rows[:-1] or records.rows]
    return RecordSet(records.name, rows, records.types.replace('"NULL"', '"BIGINT"'))


def _other(value: Any) -> Any:
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return value + 1009
    if isinstance(value, list):
        return [_other(each) for each in value]
    if isinstance(value, dict):
        return {key: _other(each) for key, each in value.items()}
    return value and f"~{value}~"


def _deriving(study: Study, file: Resource, combination: str) -> Derive:
    """The view `derivations` has passed this SQL through the guard already. Only the records differ."""
    database, prepared = study.catalog.database, dict[tuple[str, ...], str]()

    @cache
    def run(statement: str) -> list[Quantities]:
        try:
            with database.supervised(file.path):
                return [_quantities(fields) for _, fields in database.rows(statement)]
        except InputError:
            # A derivation need not accept records that it was not written for.
            return []

    def derive(records: list[RecordSet]) -> list[Quantities]:
        # Planning a derivation takes three times as long as running it.
        if (types := tuple(each.types for each in records)) not in prepared:
            prepared[types] = identifier(f"{file.name} {len(prepared)}")
            sql = derivation_sql(study, file, [combination], records, as_parameters=True)
            run(f"prepare {prepared[types]} as from (\n{sql}\n) limit 100")
        return run(f"execute {prepared[types]}({', '.join(f'{each.as_json}::varchar' for each in records)})")

    return derive


def _quantities(fields: str) -> Quantities:
    """Named as in the view `quantities`."""
    returned = json.loads(fields)
    objects = {name: value for name, value in returned.items() if isinstance(value, dict)}
    return dict(returned) | {f"{name}.{key}": each for name, value in objects.items() for key, each in value.items()}
