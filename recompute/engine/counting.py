"""Running a figure's SQL. The columns that it returns choose the estimator."""

import math
from decimal import Decimal
from fractions import Fraction
from functools import cache
from typing import Any

from recompute import limits
from recompute.engine import estimators
from recompute.engine.catalog import Catalog
from recompute.engine.database import Row, identifier
from recompute.engine.figure import Figure, key_number, key_text
from recompute.engine.lookup import Counted
from recompute.engine.relations import Relation
from recompute.errors import InputError
from recompute.statistics.bootstrap import Resampling

MEASURES = frozenset(
    {"value", "numerator", "denominator", "cluster", "weight", "wins", "losses", "low", "high"}
    | {"reason", "uncertainty", "is_input"}
)


def count(catalog: Catalog, definition: Relation, resampling: Resampling) -> list[Counted]:
    """Run a figure's SQL. The inference waits until a figure is asked for, and needs no database."""
    with catalog.running(definition) as sql:
        columns = catalog.database.columns(f"from (\n{sql}\n)")
        keys = [name for name in columns if name not in MEASURES]
        estimator = _choose(columns, definition)
        if estimator is estimators.clustered:
            sql, measures = _cluster_totals(sql, keys, columns, resampling), ["totals"]
        else:
            measures = [name for name in columns if name in MEASURES]
        selected = [f"{identifier(key)}::varchar" for key in keys] + [_fetchable(name, columns) for name in measures]
        rows = catalog.database.rows(
            f"select {', '.join(selected)} from (\n{sql}\n) limit {limits.FIGURES_PER_DEFINITION + 1}"
        )
    if len(rows) > limits.FIGURES_PER_DEFINITION:
        raise InputError(f"{definition.where}: more than the limit of {limits.FIGURES_PER_DEFINITION:,} figures.")
    if estimator is estimators.clustered:
        _check_draws(sum(len(row[-1] or ()) for row in rows), definition, resampling)

    def counted(row: Row) -> Counted:
        named = {key: key_text(key, text) for key, text in zip(keys, row, strict=False) if text is not None}
        blank = Figure(catalog.study, definition, named, None, definition.options.get("unit", "number"))
        found = {name: _value(value) for name, value in zip(measures, row[len(keys) :], strict=True)}
        return Counted(blank, cache(lambda: estimators.infer(estimator, blank, found, resampling)))

    return sorted(map(counted, rows), key=lambda entry: _order(entry.blank))


def single_value(catalog: Catalog, query: Relation) -> Figure:
    """The one value of a claim's own SELECT."""
    with catalog.running(query) as sql:
        types = list(catalog.database.columns(sql).values())
        if len(types) != 1:
            raise InputError(f"{query.where} must return one value, not {len(types)} columns.")
        value = _fetchable("value", {"value": types[0]})
        rows = catalog.database.rows(f"select {value} from (\n{sql}\n) as claimed(value) limit 2")
    if len(rows) > 1:
        raise InputError(f"{query.where} must return one value, not several rows.")
    found = _value(rows[0][0]) if rows else None
    return Figure(catalog.study, query, {}, found, reason=f"{query.where} returned no value" if found is None else "")


def _choose(columns: dict[str, str], definition: Relation) -> estimators.Estimator:
    for name in columns.keys() & MEASURES - {"value", "cluster", "reason", "is_input"}:
        if (
            not columns[name].endswith(("INT", "INTEGER", "DOUBLE", "FLOAT", '"NULL"'))
            and "DECIMAL" not in columns[name]
        ):
            raise InputError(f"{definition.where}: {name} must be a number, not {columns[name]}.")
    shapes: list[tuple[set[str], estimators.Estimator]] = [
        ({"cluster", "numerator", "denominator"}, estimators.clustered),
        ({"value"}, estimators.plain),
        ({"numerator", "denominator"}, estimators.proportion),
        ({"wins", "losses"}, estimators.paired_test),
    ]
    for needed, estimator in shapes:
        if needed <= columns.keys():
            return estimator
    raise InputError(f"{definition.where}: a figure needs the column `value`, or `numerator` and `denominator`.")


def _fetchable(name: str, columns: dict[str, str]) -> str:
    """Numbers come back as numbers; all else as text of a bounded length."""
    kind = columns.get(name, "DOUBLE")
    if kind == "FLOAT":
        return f"{identifier(name)}::varchar::double"
    if (
        name == "is_input"
        or kind.endswith(("INT", "INTEGER", "DOUBLE"))
        or (kind.startswith("DECIMAL") and "[" not in kind)
    ):
        return identifier(name)
    return f"left({identifier(name)}::varchar, {limits.SQL_TEXT_CELL})"


def _value(value: Any) -> Any:
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else Fraction(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _cluster_totals(sql: str, keys: list[str], columns: dict[str, str], resampling: Resampling) -> str:
    """A row per figure, listing [numerator, denominator, clusters] in the order that the resampler defines."""
    by = "".join(f"{identifier(key)}, " for key in keys)

    def total(name: str) -> str:
        # Floats are added in a fixed order, so that the threads' timing cannot reach the last digit.
        added = f"fsum({name} order by {name})" if columns[name] in ("DOUBLE", "FLOAT") else f"sum({name})"
        return f"({added} filter (numerator is not null and denominator is not null))::double as {name}"

    weight = "max(weight)" if "weight" in columns else "1"
    clusters = (
        f"select {by}cluster, {total('numerator')}, {total('denominator')}, {weight}::double as weight "
        f"from (\n{sql}\n) group by all"
    )
    order = "cluster"
    if resampling.resampler == "multinomial":
        clusters = f"select {by}numerator, denominator, sum(weight) as weight from ({clusters}) group by all"
        order = "numerator, denominator"
    return (
        f"select {by}list([numerator, denominator, weight] order by {order}) filter (denominator > 0) as totals "
        f"from ({clusters}) group by all"
    )


def _check_draws(clusters: int, definition: Relation, resampling: Resampling) -> None:
    if resampling.resampler == "items" and clusters * resampling.own_draws > limits.DRAWS_PER_DEFINITION:
        raise InputError(
            f"{definition.where}: {resampling.own_draws:,} resamples of {clusters:,} clusters pass the limit of "
            f'{limits.DRAWS_PER_DEFINITION:,} draws. Declare resampler = "multinomial".'
        )


def _order(figure: Figure) -> tuple[int, list[tuple[str, Decimal, str]]]:
    return len(figure.keys), [(key, key_number(key, text) or Decimal(0), text) for key, text in figure.keys.items()]
