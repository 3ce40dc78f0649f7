"""The interval for a ratio of totals over clusters: which method applies, and what replaces a collapsed one."""

import math

import numpy as np

from recompute.statistics.bootstrap import Floats, Resampling, percentile_interval
from recompute.statistics.exact import ONE_SIDED_TAIL, TAIL, Interval, Span, upper_bound

FEWEST_EXCEPTIONS = 5
MOST_PATTERNS = 1_000


def clustered_interval(
    totals: Floats, weights: Floats, resampling: Resampling, bounds: Span | None = None, usual: float | None = None
) -> Interval | None:
    """A 95% interval, or None where there is no honest one.

    `bounds` is the range of a cluster's own ratio. `usual` is its ratio when nothing happens, such as 0 flips: with
    too few clusters away from it the bootstrap undercovers, and an exact bound takes its place.
    """
    if weights.sum() < 2:
        return None
    ratios = totals[:, 0] / totals[:, 1]
    if bounds and usual is not None and weights[ratios != usual].sum() < FEWEST_EXCEPTIONS:
        return _exact_bound(totals, weights, usual, bounds, ONE_SIDED_TAIL)
    if resampling.resampler == "multinomial" and len(weights) > MOST_PATTERNS:
        interval = _cluster_robust(totals, weights)
    else:
        interval = percentile_interval(totals, weights, resampling)
    if not math.isclose(interval.low, interval.high, rel_tol=1e-12):
        return interval
    return _exact_bound(totals, weights, interval.low, bounds, TAIL) if bounds else None


def clustered_stderr(totals: Floats, weights: Floats) -> float:
    """The cluster-robust standard error of a ratio of totals, with the factor G / (G − 1)."""
    clusters, denominator = weights.sum(), math.fsum(weights * totals[:, 1])
    residuals = totals[:, 0] - _ratio(totals, weights) * totals[:, 1]
    return math.sqrt(clusters / (clusters - 1) * math.fsum(weights * residuals**2)) / denominator


def _ratio(totals: Floats, weights: Floats) -> float:
    return math.fsum(weights * totals[:, 0]) / math.fsum(weights * totals[:, 1])


def _cluster_robust(totals: Floats, weights: Floats) -> Interval:
    from scipy.special import stdtrit

    margin = float(stdtrit(weights.sum() - 1, 1 - TAIL)) * clustered_stderr(totals, weights)
    value = _ratio(totals, weights)
    return Interval(value - margin, value + margin, "cluster-robust t interval, 95%")


def _exact_bound(totals: Floats, weights: Floats, usual: float, bounds: Span, tail: float) -> Interval:
    """Bound the share of clusters that leave `usual`, and let that share go to either end of the range."""
    exceptions = weights[~np.isclose(totals[:, 0] / totals[:, 1], usual, rtol=1e-12, atol=0)].sum()
    share = upper_bound(exceptions, weights.sum(), tail)
    low, high = (usual + share * (bound - usual) for bound in bounds)
    # One very large cluster can carry the ratio itself past a bound on the share of clusters.
    value = _ratio(totals, weights)
    sides = "one-sided 95%" if tail == ONE_SIDED_TAIL else "95%"
    method = f"exact bound over items, {sides} ({exceptions:,.0f} of {weights.sum():,.0f} differ from {usual:g})"
    return Interval(min(low, value), max(high, value), method)
