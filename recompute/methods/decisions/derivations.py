"""Each case's SELECT, given its records and the selected options, and run once for all combinations of options."""

import json
import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import groupby
from pathlib import PurePosixPath

from recompute import limits
from recompute.engine.database import identifier, literal
from recompute.engine.guard import check_select
from recompute.engine.relations import Relation
from recompute.engine.study import Study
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


def derivation_files(study: Study) -> dict[str, Resource]:
    """By case."""
    paths = ((PurePosixPath(resource.path), resource) for resource in study.resources.values())
    return {path.stem: resource for path, resource in paths if path.match("derivations/*.sql")}


def derivation_relations(study: Study) -> Iterator[Relation]:
    inputs = cache(partial(_inputs, study))

    def sql(case: str, file: Resource) -> str:
        return (
            f"with {inputs()[case]}\n"
            f"select combination, to_json(derived) as fields from (\n{_text(study, file)}\n) as derived"
        )

    by_case = {
        case: Relation(
            f"derivation_{re.sub('[^a-z0-9]', '_', case.lower())}",
            f"One row per combination of options in case {case}, with what its derivation returns.",
            partial(sql, case, file),
            path=file.path,
            is_own=True,
        )
        for case, file in derivation_files(study).items()
    }
    yield from by_case.values()
    yield Relation(
        "derivations",
        "One row per case and combination of options, with what the case's derivation returns, as a JSON object.",
        partial(_all_derivations, study, by_case),
        {"stored": "true"},
        also_reads=("padded_records",),
    )


def _inputs(study: Study) -> dict[str, str]:
    """By case, the WITH clauses that its derivation reads: `selected`, and each set of its records."""
    clauses: dict[str, str] = {}
    for case, choices in groupby(study.rows('select "case", choice from choices order by all'), lambda row: row[0]):
        columns = ", ".join(
            f"max(if(choice = {literal(name)}, option, null)) as {identifier(name)}" for _, name in choices
        )
        clauses[case] = (
            f"selected as (\n    select combination, {columns}\n"
            f'    from picks where "case" = {literal(case)} group by combination\n)'
        )
    record_sets = """
        select "case", record_set, list(fields order by row), json_group_structure(fields::json)
        from padded_records group by all order by all"""
    for case, name, records, structure in study.rows(record_sets):
        rows = json.dumps([json.loads(record) for record in records], ensure_ascii=False)
        # JSON's whole numbers are typed as unsigned, which cannot be subtracted freely.
        types = f"[{structure}]".replace('"UBIGINT"', '"BIGINT"').replace('"HUGEINT"', '"BIGINT"')
        records_sql = f"select unnest(from_json_strict({literal(rows)}, {literal(types)}), max_depth := 2)"
        clauses[case] += f",\n{identifier(name)} as (\n    {records_sql}\n)"
    return clauses


def _text(study: Study, file: Resource) -> str:
    """The file's SQL, fit to be wrapped. The engine guards the whole."""
    text = read_text(file.file, limits.SQL_BYTES, file.path)
    return check_select(study.catalog.database, text, file.path).sql if ";" in text else text.strip()


def _all_derivations(study: Study, by_case: dict[str, Relation]) -> str:
    for relation in by_case.values():
        # A derivation that could read the references would be right by looking them up.
        if others := sorted(name for _, name in study.catalog.select(relation).mentions if name != "picks"):
            raise InputError(
                f"{relation.path}: it reads {listing(others)}. A derivation reads `selected` and its record sets."
            )
    returned = (f'select {literal(case)} as "case", * from {relation.name}' for case, relation in by_case.items())
    return ALL_DERIVATIONS.format(returned="\n    union all ".join(returned))
