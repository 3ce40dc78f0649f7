"""Each case's SELECT, given its records and the selected options, and run once for all combinations of options."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from recompute import limits
from recompute.engine.database import Row, identifier, literal
from recompute.engine.guard import check_select
from recompute.engine.study import Study
from recompute.engine.views import View
from recompute.errors import InputError, listing
from recompute.package.descriptor import Resource
from recompute.package.files import read_text

ALL_DERIVATIONS = """with combinations as (
    select distinct "case", combination from picks
),
returned as (
    {returned}
)
select
    "case",
    combination,
    if(
        count(fields) = 1,
        any_value(fields),
        error('the derivation of ' || "case" || ' returns ' || count(fields) || ' rows, not 1, for ' || combination)
    ) as fields
from combinations
left join returned using ("case", combination)
group by "case", combination"""


class RecordSet(NamedTuple):
    name: str
    rows: list[dict[str, Any]]
    # As DuckDB's from_json takes them.
    types: str

    @property
    def as_json(self) -> str:
        """An SQL literal, in which every row has every column."""
        blank = dict.fromkeys(column for row in self.rows for column in row)
        return literal(json.dumps([blank | row for row in self.rows], ensure_ascii=False))


def derivation_files(study: Study) -> dict[str, Resource]:
    """By case."""
    paths = ((PurePosixPath(resource.path), resource) for resource in study.resources.values())
    return {path.stem: resource for path, resource in paths if path.match("derivations/*.sql")}


def derivation_views(study: Study) -> Iterator[View]:
    records = cache(partial(record_sets, study))
    picked = cache(
        lambda: dict[str, list[str]](study.rows('select "case", list(distinct combination) from picks group by all'))
    )

    def sql(case: str, file: Resource) -> str:
        return derivation_sql(study, file, sorted(picked()[case]), records().get(case, []))

    by_case = {
        case: View(
            f"derivation_{re.sub('[^a-z0-9]', '_', case.lower())}",
            f"One row per combination of options in case {case}, with what its derivation returns.",
            partial(sql, case, file),
            path=file.path,
            from_package=True,
        )
        for case, file in derivation_files(study).items()
    }
    yield from by_case.values()
    yield View(
        "selected_combinations",
        "One row per combination of options that a model or a rule selected: further work for the derivations.",
        partial(_selected_combinations, study),
    )
    yield View(
        "derivations",
        "One row per case and combination of options, with what the case's derivation returns, as a JSON object.",
        partial(_all_derivations, study, by_case),
        is_stored=True,
        also_reads=("padded_records",),
    )


def _selected_combinations(study: Study) -> str:
    """Written out, so that a reference quantity is not said to rest on selections, which cannot move it."""
    found = study.rows(
        """select "case", combination from responses where is_received
        union select "case", rule_combination from routes where rule_combination is not null order by all"""
    )
    return written_out(found, "combination")


def written_out(pairs: Sequence[Row], column: str) -> str:
    """A SELECT of these cases, each with a text, that reads no view."""
    cases, texts = (literal([pair[place] for pair in pairs]) for place in (0, 1))
    return f'select unnest({cases}::text[]) as "case", unnest({texts}::text[]) as {column}'


def record_sets(study: Study) -> dict[str, list[RecordSet]]:
    """By case."""
    sets: dict[str, list[RecordSet]] = {}
    for case, name, records, structure in study.rows(
        """select "case", record_set, list(fields order by row), json_group_structure(fields::json)
        from padded_records group by all order by all"""
    ):
        # JSON's whole numbers are typed as unsigned, which cannot be subtracted freely.
        signed = structure.replace('"UBIGINT"', '"BIGINT"').replace('"HUGEINT"', '"BIGINT"')
        sets.setdefault(case, []).append(RecordSet(name, [json.loads(record) for record in records], signed))
    return sets


def derivation_sql(
    study: Study, file: Resource, combinations: list[str], records: list[RecordSet], *, as_parameters: bool = False
) -> str:
    """The file's SELECT under the WITH clauses that it reads: `selected`, and each set of records."""
    rows = [{"combination": each} | dict(pick.split("=") for pick in each.split()) for each in combinations]
    selected = RecordSet("selected", rows, json.dumps(dict.fromkeys(rows[0], "VARCHAR")))
    clauses = [_clause(selected, selected.as_json)]
    for place, each in enumerate(records, 1):
        clauses.append(_clause(each, f"${place}::varchar" if as_parameters else each.as_json))
    return (
        f"with {', '.join(clauses)}\n"
        f"select combination, to_json(derived) as fields from (\n{_text(study, file)}\n) as derived"
    )


def _clause(records: RecordSet, text: str) -> str:
    parsed = f"from_json_strict({text}, {literal(f'[{records.types}]')})"
    return f"{identifier(records.name)} as (\n    select unnest({parsed}, max_depth := 2)\n)"


def _text(study: Study, file: Resource) -> str:
    """The file's SQL, fit to be wrapped. The engine guards the whole."""
    text = read_text(file.file, limits.SQL_BYTES, file.path)
    return check_select(study.catalog.database, text, file.path).sql if ";" in text else text.strip()


def _all_derivations(study: Study, by_case: dict[str, View]) -> str:
    for relation in by_case.values():
        # A derivation that could read the references would be right by looking them up.
        if others := sorted(name for _, name in study.catalog.select(relation).mentions):
            raise InputError(
                f"{relation.path}: it reads {listing(others)}. A derivation reads `selected` and its record sets."
            )
    returned = (f'select {literal(case)} as "case", * from {relation.name}' for case, relation in by_case.items())
    return ALL_DERIVATIONS.format(returned="\n    union all ".join(returned))
