"""From what a figure's SQL counted to its value and interval."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from recompute.engine.figure import Figure
from recompute.errors import InputError
from recompute.statistics.bootstrap import Resampling, percentile_interval
from recompute.statistics.clustered import clustered_interval
from recompute.statistics.exact import Interval, clopper_pearson, sign_test
from recompute.statistics.rounding import Number, exact

BOUNDS = {"rate": (0.0, 1.0), "difference": (-1.0, 1.0)}
NO_ROWS = "no rows bear on it"

Measures = dict[str, Any]
Estimator = Callable[[Figure, Measures, Resampling], Figure]


def infer(estimator: Estimator, blank: Figure, found: Measures, resampling: Resampling) -> Figure:
    figure = estimator(blank, found, resampling)
    reason = figure.reason
    if figure.value is None:
        reason = str(found.get("reason") or figure.definition.options.get("undefined", NO_ROWS))
    uncertainty = abs(float(found.get("uncertainty") or 0))
    return replace(figure, reason=reason, uncertainty=uncertainty, is_input=bool(found.get("is_input")))


def _ratio(numerator: Number, denominator: Number) -> Number:
    is_exact = not isinstance(numerator, float) and not isinstance(denominator, float)
    return exact(numerator) / exact(denominator) if is_exact else numerator / denominator


def plain(blank: Figure, found: Measures, _: Resampling) -> Figure:
    low, high = found.get("low"), found.get("high")
    has_interval = low is not None and high is not None and low < high
    return replace(
        blank,
        value=found["value"],
        numerator=found.get("numerator"),
        denominator=found.get("denominator"),
        interval=Interval(float(found["low"]), float(found["high"]), "as its SQL defines it") if has_interval else None,
    )


def proportion(blank: Figure, found: Measures, resampling: Resampling) -> Figure:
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


def paired_test(blank: Figure, found: Measures, _: Resampling) -> Figure:
    wins, losses = found["wins"], found["losses"]
    return blank if wins is None or losses is None else replace(blank, value=sign_test(int(wins), int(losses)))


def clustered(blank: Figure, found: Measures, resampling: Resampling) -> Figure:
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


def _whole(total: float) -> Number:
    return int(total) if total.is_integer() else total
