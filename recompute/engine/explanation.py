"""Where a figure comes from: its definition, SQL to paste, its counts, its exclusions and its seed."""

import textwrap
from dataclasses import dataclass

from recompute.engine.counting import MEASURES
from recompute.engine.database import identifier, literal
from recompute.engine.figure import Figure, key_number
from recompute.engine.loading import Table
from recompute.engine.relations import Relation
from recompute.engine.study import Study


@dataclass(frozen=True)
class Explanation:
    figure: Figure
    # Runs as it stands in `recompute sql`, and gives the counts that the estimator starts from.
    sql: str
    # What became of the planned rows, by outcome.
    outcomes: dict[str, int]
    relations: tuple[Relation, ...]
    tables: tuple[Table, ...]


def explain(study: Study, figure: Figure) -> Explanation:
    lineage = study.catalog.lineage(figure.definition)
    return Explanation(figure, pasteable_sql(study, figure), outcomes(study, figure), lineage.relations, lineage.tables)


def pasteable_sql(study: Study, figure: Figure) -> str:
    with study.catalog.running(figure.definition) as sql:
        columns = study.catalog.database.columns(sql)
    steps = [f"{name} as (from {study.name}.{name})" for name in study.catalog.reads(figure.definition)]
    steps.append(f"figure as (\n{textwrap.indent(sql, '    ')}\n)")
    selected = "*"
    if "cluster" in columns:
        weight = " * weight" if "weight" in columns else ""
        selected = (
            f"sum(numerator{weight}) as numerator,\n"
            f"    sum(denominator{weight}) filter (numerator is not null) as denominator"
        )
    keys = [name for name in columns if name not in MEASURES]
    conditions = [
        _matches(key, figure.keys[key]) if key in figure.keys else f"{identifier(key)} is null" for key in keys
    ]
    where = f"\nwhere {' and '.join(conditions)}" if conditions else ""
    return "with " + ",\n".join(steps) + f"\nselect {selected}\nfrom figure{where}"


def outcomes(study: Study, figure: Figure) -> dict[str, int]:
    """The figure's tally, over the keys that the two share."""
    if not (tally := figure.definition.options.get("tally")):
        return {}
    study.catalog.require(tally, figure.definition.where)
    study.catalog.create(tally)
    columns = study.catalog.database.columns(f"from {identifier(study.name)}.{tally}")
    conditions = [_matches(key, value) for key, value in figure.keys.items() if key in columns]
    return dict(
        study.rows(
            f"select outcome::varchar, sum(total)::bigint as n from {tally} where {' and '.join(conditions) or 'true'} "
            "group by outcome having n > 0 order by n desc, outcome"
        )
    )


def _matches(key: str, value: str) -> str:
    return f"{identifier(key)} = {value if key_number(key, value) is not None else literal(value)}"
