"""From the rows of a figure's SQL to figures. The columns that it returns choose the estimator."""

import math
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from recompute import limits
from recompute.engine.catalog import Catalog
from recompute.engine.database import Row, identifier
from recompute.engine.figure import Figure, key_number, key_text
from recompute.engine.lookup import Counted
from recompute.engine.relations import Relation
from recompute.errors import InputError
from recompute.statistics.bootstrap import Resampling, percentile_interval
from recompute.statistics.clustered import clustered_interval
from recompute.statistics.exact import Interval, clopper_pearson, sign_test
from recompute.statistics.rounding import Number, exact

MEASURES = frozenset(
    {"value", "numerator", "denominator", "cluster", "weight", "wins", "losses", "low", "high"}
    | {"reason", "uncertainty", "is_input"}
)
BOUNDS = {"rate": (0.0, 1.0), "difference": (-1.0, 1.0)}
NO_ROWS = "no rows bear on it"

Measures = dict[str, Any]
Estimator = Callable[[Figure, Measures, Resampling], Figure]


def count(catalog: Catalog, definition: Relation, resampling: Resampling) -> list[Counted]:
    """Run a figure's SQL. The inference waits until a figure is asked for, and needs no database."""
    with catalog.running(definition) as sql:
        columns = catalog.database.columns(f"from (\n{sql}\n)")
        keys = [name for name in columns if name not in MEASURES]
        estimator = _choose(columns, definition)
        if estimator is _clustered:
            sql, measures = _cluster_totals(sql, keys, columns, resampling), ["totals"]
        else:
            measures = [name for name in columns if name in MEASURES]
        selected = [f"{identifier(key)}::varchar" for key in keys] + [_fetchable(name, columns) for name in measures]
        rows = catalog.database.rows(
            f"select {', '.join(selected)} from (\n{sql}\n) limit {limits.FIGURES_PER_DEFINITION + 1}"
        )
    if len(rows) > limits.FIGURES_PER_DEFINITION:
        raise InputError(f"{definition.where}: more than the limit of {limits.FIGURES_PER_DEFINITION:,} figures.")
    if estimator is _clustered:
        _check_draws(sum(len(row[-1] or ()) for row in rows), definition, resampling)

    def counted(row: Row) -> Counted:
        named = {key: key_text(key, text) for key, text in zip(keys, row, strict=False) if text is not None}
        blank = Figure(catalog.study, definition, named, None, definition.options.get("unit", "number"))
        found = {name: _value(value) for name, value in zip(measures, row[len(keys) :], strict=True)}
        return Counted(blank, cache(lambda: _annotated(estimator(blank, found, resampling), found)))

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


def _choose(columns: dict[str, str], definition: Relation) -> Estimator:
    for name in columns.keys() & MEASURES - {"value", "cluster", "reason", "is_input"}:
        if (
            not columns[name].endswith(("INT", "INTEGER", "DOUBLE", "FLOAT", '"NULL"'))
            and "DECIMAL" not in columns[name]
        ):
            raise InputError(f"{definition.where}: {name} must be a number, not {columns[name]}.")
    shapes: list[tuple[set[str], Estimator]] = [
        ({"cluster", "numerator", "denominator"}, _clustered),
        ({"value"}, _plain),
        ({"numerator", "denominator"}, _proportion),
        ({"wins", "losses"}, _sign_test),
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


def _ratio(numerator: Number, denominator: Number) -> Number:
    is_exact = not isinstance(numerator, float) and not isinstance(denominator, float)
    return exact(numerator) / exact(denominator) if is_exact else numerator / denominator


def _plain(blank: Figure, found: Measures, _: Resampling) -> Figure:
    low, high = found.get("low"), found.get("high")
    has_interval = low is not None and high is not None and low < high
    return replace(
        blank,
        value=found["value"],
        numerator=found.get("numerator"),
        denominator=found.get("denominator"),
        interval=Interval(float(found["low"]), float(found["high"]), "as its SQL defines it") if has_interval else None,
    )


def _proportion(blank: Figure, found: Measures, resampling: Resampling) -> Figure:
    k, n, options = found["numerator"], found["denominator"], blank.definition.options
    if k is None or not n:
        return replace(blank, unit=options.get("unit", "rate"), numerator=k, denominator=n)
    is_share = isinstance(k, int) and isinstance(n, int) and 0 <= k <= n and options.get("unit", "rate") == "rate"
    figure = replace(blank, value=_ratio(k, n), numerator=k, denominator=n, unit="rate" if is_share else blank.unit)
    if not is_share or options.get("interval") == "none":
        return figure
    interval = clopper_pearson(k, n)
    if "interval" in options and resampling.seed is None and 0 < k < n:
        totals, weights = np.array([[0.0, 1.0], [1.0, 1.0]]), np.array([n - k, k], dtype=np.float64)
        resampled = percentile_interval(totals, weights, replace(resampling, resampler="multinomial"))
        interval = replace(interval, if_resampled=resampled.monte_carlo)
    return replace(blank, value=interval.low, unit="rate") if "value" in options else replace(figure, interval=interval)


def _sign_test(blank: Figure, found: Measures, _: Resampling) -> Figure:
    wins, losses = found["wins"], found["losses"]
    return blank if wins is None or losses is None else replace(blank, value=sign_test(int(wins), int(losses)))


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


def _clustered(blank: Figure, found: Measures, resampling: Resampling) -> Figure:
    if not found["totals"]:
        return replace(blank, numerator=0, denominator=0)
    table = np.array(found["totals"], dtype=np.float64)
    totals, weights = table[:, :2], table[:, 2]
    _check_totals(blank, table, resampling)
    numerator, denominator = (_whole(math.fsum(totals[:, column] * weights)) for column in (0, 1))
    options = blank.definition.options
    is_share = "unit" not in options and bool(np.all((totals[:, 0] >= 0) & (totals[:, 0] <= totals[:, 1])))
    unit = "rate" if is_share and np.array_equal(totals, np.round(totals)) else blank.unit
    figure = replace(
        blank, value=_ratio(numerator, denominator), numerator=numerator, denominator=denominator, unit=unit
    )
    if options.get("interval") == "none":
        return figure
    usual = float(options["usual"]) if "usual" in options else None
    if interval := clustered_interval(totals, weights, resampling, BOUNDS.get(unit), usual):
        return replace(figure, interval=interval)
    return replace(
        figure, reason="no interval: " + ("one cluster" if weights.sum() < 2 else "the clusters do not vary")
    )


def _check_totals(figure: Figure, table: np.ndarray, resampling: Resampling) -> None:
    weights = table[:, 2]
    if not np.all(np.abs(table) < 1e100) or np.any(weights < 1) or weights.sum() > 1e15:
        raise InputError(f"{figure.definition.where}: a cluster's total is not finite, or its weight is out of range.")
    if resampling.resampler == "items" and np.any(weights != 1):
        raise InputError(f'{figure.definition.where}: weights need resampler = "multinomial" in the declaration.')


def _check_draws(clusters: int, definition: Relation, resampling: Resampling) -> None:
    if resampling.resampler == "items" and clusters * resampling.own_draws > limits.DRAWS_PER_DEFINITION:
        raise InputError(
            f"{definition.where}: {resampling.own_draws:,} resamples of {clusters:,} clusters pass the limit of "
            f'{limits.DRAWS_PER_DEFINITION:,} draws. Declare resampler = "multinomial".'
        )


def _whole(total: float) -> Number:
    return int(total) if total.is_integer() else total


def _annotated(figure: Figure, found: Measures) -> Figure:
    reason = figure.reason
    if figure.value is None:
        reason = str(found.get("reason") or figure.definition.options.get("undefined", NO_ROWS))
    uncertainty = abs(float(found.get("uncertainty") or 0))
    return replace(figure, reason=reason, uncertainty=uncertainty, is_input=bool(found.get("is_input")))


def _order(figure: Figure) -> tuple[int, list[tuple[str, Decimal, str]]]:
    return len(figure.keys), [(key, key_number(key, text) or Decimal(0), text) for key, text in figure.keys.items()]
