"""From what a metric's SQL counted to a figure's value, and the means to its intervals."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from recompute import limits
from recompute.engine.figure import Figure, remembered
from recompute.engine.keys import Keys
from recompute.engine.metric import Metric, Rules
from recompute.errors import InputError
from recompute.statistics.exact import clopper_pearson, sign_test
from recompute.statistics.interval import Interval, Undefined
from recompute.statistics.named import default_interval, named_interval
from recompute.statistics.rounding import Number
from recompute.statistics.sample import Ratio, Sample, in_clusters, patterns_of

BOUNDS = {"rate": (0.0, 1.0), "difference": (-1.0, 1.0)}
NO_ROWS = "no rows bear on it"

Measures = dict[str, Any]
Estimator = Callable[[Figure, Measures], Figure]


def blank_figure(
    study: str, metric: Metric, keys: Keys, variant: Keys, found: Measures, slips: tuple[str, ...]
) -> Figure:
    """All but what an estimator adds."""
    top = found.get("full_marks")
    return Figure(
        study,
        metric,
        {**keys, **variant},
        None,
        variant=variant,
        remarks=slips,
        unit=("rate" if top == 1 else "number") if metric.unit == "score" else metric.unit or "number",
        full_marks=top or 1,
        undefined=str(found.get("reason") or metric.undefined or NO_ROWS),
        uncertainty=abs(float(found.get("uncertainty") or 0)),
        is_input=bool(found.get("is_input")),
    )


def infer(estimator: Estimator, blank: Figure, found: Measures) -> Figure:
    try:
        return estimator(blank, found)
    except Undefined as why:
        return replace(blank, undefined=str(why))


def chooses_intervals(rules: Rules) -> bool:
    """A study that declares a kind of interval and a seed keeps the digits that those give. `auto` is no kind."""
    return rules.is_robust and (rules.resampling.seed is None or rules.is_auto)


def with_sample(figure: Figure, sample: Ratio | Sample, **changes: Any) -> Figure:
    """The figure with every interval that suits its sample, and any other fields changed."""
    metric, rules = figure.definition, figure.definition.rules

    def interval(name: str | None, level: float) -> Interval:
        if name:
            _check_draws(figure, sample, is_drawn=name == "bootstrap")
            return named_interval(sample, name, level, rules.resampling)
        _check_draws(figure, sample, is_drawn=not rules.is_robust and not getattr(sample, "is_binomial", False))
        is_robust = rules.is_robust if isinstance(sample, Ratio) else chooses_intervals(rules)
        return default_interval(sample, level, rules.resampling, is_robust=is_robust)

    intervals = remembered(interval) if metric.has_interval else None
    return replace(figure, size=sample.weights.sum(), sample=sample, intervals=intervals, **changes)


def with_ratio(blank: Figure, ratio: Ratio, **changes: Any) -> Figure:
    numerator, denominator = (int(total) if total.is_integer() else total for total in map(ratio.total, (0, 1)))
    value = _divided(numerator, denominator)
    return with_sample(blank, ratio, value=value, numerator=numerator, denominator=denominator, **changes)


def plain(blank: Figure, found: Measures) -> Figure:
    low, high = found.get("low"), found.get("high")
    figure = replace(
        blank, value=found["value"], numerator=found.get("numerator"), denominator=found.get("denominator")
    )
    if low is None or high is None or low >= high:
        return figure
    return figure.with_interval(Interval(float(low), float(high), "sql", "as its SQL defines it", None))


def proportion(blank: Figure, found: Measures) -> Figure:
    k, n, metric = found["numerator"], found["denominator"], blank.definition
    if k is None or not n:
        return replace(blank, unit=blank.unit if metric.unit else "rate", numerator=k, denominator=n)
    figure = replace(blank, value=_divided(k, n), numerator=k, denominator=n)
    if not (isinstance(k, int) and isinstance(n, int) and 0 <= k <= n and metric.unit in (None, "rate")):
        return figure
    if metric.is_lower_end and metric.has_interval:
        return replace(blank, value=clopper_pearson(k, n).low, unit="rate")
    return with_sample(figure, Ratio.of_counts(k, n), unit="rate")


def paired_test(blank: Figure, found: Measures) -> Figure:
    wins, losses = found["wins"], found["losses"]
    blank = replace(blank, is_p_value=True)
    return blank if wins is None or losses is None else replace(blank, value=sign_test(int(wins), int(losses)))


def clustered(blank: Figure, found: Measures) -> Figure:
    if found["totals"] is None:
        return replace(blank, numerator=0, denominator=0)
    metric, table = blank.definition, found["totals"].reshape(-1, 3)
    totals, weights = table[:, :2], table[:, 2]
    if not np.abs(table).max() < 1e100 or weights.min() < 1 or weights.sum() > 1e15:
        raise InputError(f"{metric.where}: a cluster's total is not finite, or its weight is out of range.")
    if metric.from_package and metric.rules.resampling.resampler == "items" and np.any(weights != 1):
        raise InputError(f'{metric.where}: weights need resampler = "multinomial" in the declaration.')
    parts, wholes = totals.T
    is_count = (totals == totals.round()).all() and parts.min() >= 0 and (parts <= wholes).all()
    unit = "rate" if is_count and metric.unit is None else blank.unit
    bounds = (0.0, float(top)) if (top := found["full_marks"]) else BOUNDS.get(unit)
    is_binomial = unit == "rate" and not found["is_repeated"] and bool(is_count and (wholes == 1).all())
    ratio = Ratio(totals, weights, bounds, metric.usual, is_binomial and not metric.is_f1, metric.is_f1)
    return with_ratio(blank, ratio, unit=unit)


def weighted(blank: Figure, found: Measures) -> Figure:
    """A declared statistic."""
    assert blank.definition.statistic
    patterns = patterns_of(blank.definition.statistic, found["columns"], blank.variant, found["weights"])
    sample = in_clusters(patterns, found["clusters"])
    return with_sample(blank, sample, value=value) if math.isfinite(value := sample.value) else blank


def _divided(numerator: Number, denominator: Number) -> Number:
    if isinstance(numerator, float) or isinstance(denominator, float):
        return numerator / denominator
    return Fraction(numerator, denominator)


def _check_draws(figure: Figure, sample: Ratio | Sample, *, is_drawn: bool) -> None:
    resampling, units = figure.definition.rules.resampling, len(sample.weights)
    if is_drawn and resampling.resampler == "items" and units * resampling.own_draws > limits.DRAWS_PER_DEFINITION:
        raise InputError(
            f"{figure.definition.where}: {resampling.own_draws:,} resamples of {units:,} clusters pass the limit of "
            f'{limits.DRAWS_PER_DEFINITION:,} draws. Declare resampler = "multinomial".'
        )
