"""The closed-form intervals that papers print. Those for k of n follow Brown, Cai and DasGupta (2001)."""

import math
from statistics import NormalDist

from recompute.statistics.interval import LEVEL, Interval, tail_of
from recompute.statistics.sample import Ratio


def normal_quantile(level: float) -> float:
    return NormalDist().inv_cdf(1 - tail_of(level))


def wilson(k: float, n: float, level: float = LEVEL) -> Interval:
    z = normal_quantile(level)
    return _share(
        (k + z * z / 2) / (n + z * z), z * math.sqrt(k * (n - k) / n + z * z / 4) / (n + z * z), "Wilson", level
    )


def agresti_coull(k: float, n: float, level: float = LEVEL) -> Interval:
    z = normal_quantile(level)
    p = (k + z * z / 2) / (n + z * z)
    return _share(p, z * math.sqrt(p * (1 - p) / (n + z * z)), "Agresti-Coull", level)


def wald(k: float, n: float, level: float = LEVEL) -> Interval:
    return _share(k / n, normal_quantile(level) * math.sqrt(k * (n - k) / n**3), "Wald", level)


def jeffreys(k: float, n: float, level: float = LEVEL) -> Interval:
    """As in statsmodels, the ends are not moved to 0 and 1 where k is 0 or n."""
    from scipy.special import betaincinv

    low, high = betaincinv(k + 0.5, n - k + 0.5, [tail_of(level), 1 - tail_of(level)])
    return Interval(float(low), float(high), "jeffreys", "Jeffreys", level)


def normal_interval(value: float, error: float, level: float = LEVEL) -> Interval:
    margin = normal_quantile(level) * error
    return Interval(value - margin, value + margin, "normal", "normal interval on the standard error", level)


def t_interval(ratio: Ratio, level: float = LEVEL) -> Interval:
    from scipy.special import stdtrit

    margin = ratio.stderr * float(stdtrit(ratio.units - 1, 1 - tail_of(level)))
    return Interval(ratio.value - margin, ratio.value + margin, "t", "cluster-robust t interval", level)


def _share(centre: float, margin: float, title: str, level: float) -> Interval:
    return Interval(max(0, centre - margin), min(1, centre + margin), title.lower().replace("-", "_"), title, level)
