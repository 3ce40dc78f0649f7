"""Running a metric's SQL. Its declared statistic, or else the columns that it returns, chooses the estimator."""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from difflib import get_close_matches
from fractions import Fraction
from operator import itemgetter
from typing import Any

import numpy as np

from recompute import limits
from recompute.engine import estimators
from recompute.engine.catalog import Catalog
from recompute.engine.database import Row, identifier
from recompute.engine.figure import Figure
from recompute.engine.grouping import MEASURES, Layout, patterns_sql, totals_sql
from recompute.engine.lookup import Counts, Lookup
from recompute.engine.metric import Metric
from recompute.errors import InputError

# From this many rows, it pays to merge those that are alike before counting them again and again.
MERGED_FROM = 20_000
SHAPES: list[tuple[set[str], estimators.Estimator]] = [
    ({"cluster", "numerator", "denominator"}, estimators.clustered),
    ({"value"}, estimators.plain),
    ({"numerator", "denominator"}, estimators.proportion),
    ({"wins", "losses"}, estimators.paired_test),
]


def count(catalog: Catalog, metric: Metric, layout: Layout, keys: Sequence[str]) -> Lookup:
    """A metric's figures for each value of these keys. The inference waits until one is asked for."""
    estimator = estimators.weighted if metric.statistic else _choose(layout, metric)
    # A run is told by its items' names.
    needs_items = not {"item", *metric.rules.row_keys}.isdisjoint(keys)
    is_large = bool(metric.rules.row_keys) and catalog.size(metric.rules.table) >= MERGED_FROM
    is_merged = is_large and (estimator is not estimators.clustered or not _is_in_order(metric))
    twins = ("collapsed", "merged") if is_merged else ("collapsed",)
    with catalog.running(metric if needs_items else catalog.collapsed(metric, twins)) as sql:
        if metric.statistic:
            counts = Counts(keys, list(_patterns(catalog, sql, layout, keys, metric.statistic.columns)), itemgetter(-1))
        elif estimator is estimators.clustered:
            counts = _totals(catalog, sql, layout, keys, metric)
        else:
            counts = _measures(catalog, sql, layout, keys)
    if len(counts.rows) > limits.FIGURES_PER_DEFINITION:
        raise InputError(f"{metric.where}: more than the limit of {limits.FIGURES_PER_DEFINITION:,} figures.")
    return Lookup(catalog.study, metric, counts, estimator, (*metric.slips, *_slips(layout, metric)))


def single_value(catalog: Catalog, query: Metric) -> Figure:
    """The one value of a claim's own SELECT."""
    with catalog.running(query) as sql:
        types = list(catalog.database.columns(sql).values())
        if len(types) != 1:
            raise InputError(f"{query.where} must return one value, not {len(types)} columns.")
        value = _fetchable("value", {"value": types[0]})
        rows = catalog.database.rows(f"select {value} from (\n{sql}\n) as claimed(value) limit 2")
    if len(rows) > 1:
        raise InputError(f"{query.where} must return one value, not several rows.")
    return Figure(
        catalog.study, query, {}, _value(rows[0][0]) if rows else None, undefined=f"{query.where} returned no value"
    )


def _is_in_order(metric: Metric) -> bool:
    """Whether the units keep their places. A share has few distinct ones, whose order matters only to seeded draws."""
    rules = metric.rules
    is_unseeded_share = rules.is_robust and rules.resampling.seed is None and metric.unit in ("rate", "count")
    return rules.resampling.resampler == "items" and not is_unseeded_share


def _choose(layout: Layout, metric: Metric) -> estimators.Estimator:
    for name in layout.types.keys() & MEASURES - {"value", "cluster", "reason", "is_input"}:
        if (
            not (kind := layout.types[name]).endswith(("INT", "INTEGER", "DOUBLE", "FLOAT", '"NULL"'))
            and "DECIMAL" not in kind
        ):
            raise InputError(f"{metric.where}: {name} must be a number, not {kind}.")
    for needed, estimator in SHAPES:
        if needed <= layout.types.keys() | ({"cluster"} if layout.has_items else set()):
            return estimator
    needs = f"{metric.where}: a figure needs the column `value`, or `numerator` and `denominator`."
    raise InputError(needs, *_slips(layout, metric))


def _slips(layout: Layout, metric: Metric) -> Iterator[str]:
    for key in layout.keys if metric.from_package else ():
        for meant in get_close_matches(key.lower(), sorted(MEASURES - layout.types.keys()), 1, 0.85):
            yield f"{metric.where}: the column {key} is read as a key. Did you mean {meant}?"


def _totals(catalog: Catalog, sql: str, layout: Layout, keys: Sequence[str], metric: Metric) -> Counts:
    """For a ratio. A figure may have millions of totals, which come back far sooner as an array."""
    sql = totals_sql(sql, layout, keys, is_in_order=_is_in_order(metric))
    columns = catalog.database.arrays(_limited(sql, keys, ["totals", "is_repeated", "full_marks::double"]))
    rows = list(zip(*(column.tolist() for column in columns.values()), strict=True))
    return _named(keys, rows, ["totals", "is_repeated", "full_marks"])


def _measures(catalog: Catalog, sql: str, layout: Layout, keys: Sequence[str]) -> Counts:
    names = [name for name in layout.types if name not in layout.keys]
    rows = catalog.database.rows(_limited(sql, keys, [_fetchable(name, layout.types) for name in names]))
    return _named(keys, rows, names)


def _limited(sql: str, keys: Sequence[str], selected: Sequence[str]) -> str:
    listed = ", ".join([*(f"{identifier(key)}::varchar" for key in keys), *selected])
    return f"select {listed} from (\n{sql}\n) limit {limits.FIGURES_PER_DEFINITION + 1}"


def _named(keys: Sequence[str], rows: Sequence[Row], names: Sequence[str]) -> Counts:
    return Counts(keys, rows, lambda row: dict(zip(names, map(_value, row[len(keys) :]), strict=True)))


def _patterns(catalog: Catalog, sql: str, layout: Layout, keys: Sequence[str], columns: Sequence[str]) -> Iterator[Row]:
    """For a declared statistic: each figure's keys, then its distinct rows as arrays."""
    found = catalog.database.arrays(patterns_sql(sql, layout, keys, columns))
    starts = np.flatnonzero(np.diff(found["_figure"], prepend=0))
    for start, end in zip(starts, [*starts[1:], None], strict=False):
        # Null clusters come last, so the others are numbered from the first without a gap.
        clusters = found["_cluster"][start:end]
        yield (
            *(found[key][start] for key in keys),
            {
                "columns": {name: found[name][start:end] for name in columns},
                **({"full_marks": float(top)} if (top := found["_full_marks"][start]) else {}),
                "weights": found["_weight"][start:end],
                "clusters": np.where(clusters > 0, clusters - clusters[0], -1),
            },
        )


def _fetchable(name: str, types: dict[str, str]) -> str:
    """Numbers come back as numbers; all else as text of a bounded length."""
    kind = types[name]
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
