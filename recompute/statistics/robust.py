"""Intervals for bounded scores that keep their level on few clusters and near the ends of the range.

Each end of a mean's interval is a quantile of that mean under Dirichlet weights, after one more cluster is put at the
end of the range (Gaffke 2005). We take it from the beta distribution with the same two moments. On right-or-wrong
items that is exactly Clopper-Pearson.
"""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from recompute.statistics.exact import clopper_pearson
from recompute.statistics.interval import LEVEL, Interval, Span, Undefined, tail_of
from recompute.statistics.sample import Floats, Ratio


def robust_interval(ratio: Ratio, bounds: Span, level: float = LEVEL) -> Interval:
    from scipy.special import betaincinv

    if ratio.units < 2:
        raise Undefined("one cluster")
    numerators, denominators = ratio.totals.T
    if ratio.is_difference:
        reach = float(largest_gap(numerators, denominators, bounds[1]))
        bounds = (-reach, reach)
    least, width = bounds[0], bounds[1] - bounds[0]
    shares = (numerators - least * denominators) / width

    def distance_from_the_end(totals: Floats) -> float:
        a, b = lower_beta(totals, denominators, ratio.weights)
        # The approximation must not pass what as many clusters, all at the far end, would give.
        return float(min(betaincinv(a, b, tail_of(level)), tail_of(level) ** (1 / ratio.units))) if a > 0 else 0.0

    low, high = distance_from_the_end(shares), 1 - distance_from_the_end(denominators - shares)
    return Interval(least + width * low, least + width * high, "robust", "clustered Clopper-Pearson", level)


def f1_interval(ratio: Ratio, level: float = LEVEL) -> Interval:
    """F1 is no share, as it counts a hit twice. It is 2J / (1 + J), where J is the hits' share of hits and errors."""
    hits = ratio.totals[:, 0] / 2
    j = robust_interval(Ratio(np.column_stack([hits, ratio.totals[:, 1] - hits]), ratio.weights), (0, 1), level)
    low, high = (2 * end / (1 + end) for end in (j.low, j.high))
    return replace(j, low=low, high=high, detail="of the Jaccard index J, as F1 = 2J / (1 + J)")


def largest_gap(gaps: Floats, sizes: Floats, limit: float) -> Floats:
    """How far a difference's added cluster lies from zero: as far as any that was seen, or with none, the limit.

    At the limit always, two systems a steady 0.02 apart could not be told apart on a hundred items.
    """
    seen = np.max(np.abs(gaps) / np.where(sizes > 0, sizes, 1), axis=-1)
    return np.where(seen > 0, seen, limit)


def lower_beta(totals: Floats, sizes: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The beta distribution of a mean from 0 to 1, with one more cluster at 0. Clusters lie along the last axis."""

    def summed(values: ArrayLike) -> Floats:
        return np.asarray((weights * np.asarray(values)).sum(axis=-1))

    # The added cluster is as large as the one that a random item is in.
    added = summed(sizes * sizes) / summed(sizes)
    size, units = summed(sizes) + added, summed((sizes > 0) * 1.0) + 1
    mean = np.clip(summed(totals) / size, 0, 1)
    squares = summed((totals - mean[..., None] * sizes) ** 2) + (mean * added) ** 2
    variance = np.maximum(squares / size**2 * units / (units + 1), 1e-300)
    precision = np.maximum(mean * (1 - mean) / variance - 1, 1)
    return mean * precision, (1 - mean) * precision


def paired_interval(wins: float, losses: float, n: float, level: float = LEVEL) -> Interval:
    """For a difference of right-or-wrong scores. It leaves out zero exactly when McNemar's exact test rejects.

    The difference is the discordant share times the net share of wins among those. Each has a Clopper-Pearson interval,
    and MOVER-R (Newcombe 2016) joins the two.
    """
    discordant = wins + losses
    share = clopper_pearson(discordant, n, level)

    def lower_end(ahead: float) -> float:
        if not ahead:
            return -share.high
        net, net_low = 2 * ahead / discordant - 1, 2 * clopper_pearson(ahead, discordant, level).low - 1
        r, r_end = n / discordant, 1 / (share.low if net_low > 0 else share.high)
        a, c = r_end * (2 * r - r_end), net_low * (2 * net - net_low)
        root = math.sqrt(max(0, (net * r) ** 2 - a * c))
        return max(-1, c / (net * r + root) if net > 0 else (net * r - root) / a)

    return Interval(lower_end(wins), -lower_end(losses), "robust", "paired Clopper-Pearson", level)
