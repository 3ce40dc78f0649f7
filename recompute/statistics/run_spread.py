"""Runs that differ by more than their items explain, as trained models with different seeds do.

An interval over items takes the runs as fixed. In the two-way layout of items by runs, the variance of a mean is the
items' share plus the runs' own, which the spread of the runs' values shows on few degrees of freedom.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recompute.statistics.interval import Interval, Span, tail_of
from recompute.statistics.sample import Floats

# The level of the test that runs differ. A higher one covers better where they differ a little, but makes a difference
# of three runs that do not differ more than a tenth wider on average.
DIFFER_AT = 0.09
TITLE = "t interval over runs and items"


@dataclass(frozen=True)
class RunSpread:
    """Variances of a mean over runs. Each field may be an array, for many figures at once."""

    # As the runs' values show it, and as it would be if they differed only by chance on each item.
    seen: Floats | float = 0.0
    explained: Floats | float = 0.0
    # `seen` squared over its degrees of freedom, which adds up over independent parts (Satterthwaite).
    noise: Floats | float = 0.0

    @classmethod
    def of(cls, values: Sequence[float], errors: Sequence[float], pooled_error: float) -> "RunSpread":
        """From each run's value and standard error over items, and the standard error of all runs together.

        Pooling R runs divides by R the part of the variance that they do not share, which tells how large that is.
        """
        runs = len(values)
        seen = float(np.var(values, ddof=1)) / runs if np.ptp(values) > 1e-12 * np.abs(values).max() else 0.0
        explained = max(0.0, float(np.mean(np.square(errors))) - pooled_error**2) / (runs - 1)
        return cls(seen, explained, seen**2 / (runs - 1))

    def __add__(self, other: "RunSpread") -> "RunSpread":
        """For a sum or a difference of figures whose runs are independent."""
        return RunSpread(self.seen + other.seen, self.explained + other.explained, self.noise + other.noise)

    def scaled(self, factor: float) -> "RunSpread":
        return RunSpread(self.seen * factor**2, self.explained * factor**2, self.noise * factor**4)

    @property
    def is_beyond_items(self) -> NDArray[np.bool_]:
        if not np.any(self.seen):
            return np.zeros(np.shape(self.seen), bool)
        from scipy.special import chdtri

        with np.errstate(divide="ignore", invalid="ignore"):
            freedom = np.divide(self.seen**2, self.noise)
        return np.asarray(self.seen * freedom > self.explained * chdtri(freedom, DIFFER_AT))

    def error(self, item_error: Floats | float) -> tuple[Floats, Floats]:
        """The standard error over runs and items, and its degrees of freedom."""
        variance = np.maximum(np.square(item_error) - self.explained, 0) + self.seen
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.sqrt(variance), np.divide(variance**2, self.noise)

    def widened(self, interval: Interval, value: float, item_error: float, bounds: Span | None) -> Interval:
        from scipy.special import stdtrit

        if not self.is_beyond_items or interval.level is None:
            return interval
        error, freedom = self.error(item_error)
        margin = float(error * stdtrit(freedom, 1 - tail_of(interval.level)))
        least, most = bounds or (-np.inf, np.inf)
        low, high = min(interval.low, max(least, value - margin)), max(interval.high, min(most, value + margin))
        if (low, high) == (interval.low, interval.high):
            return interval
        detail = "the runs differ by more than their items explain"
        return Interval(low, high, "runs", TITLE, interval.level, detail)

    def p(self, item_p: Floats | float, difference: Floats | float, item_error: Floats | float) -> Floats:
        """The test that belongs with `widened`."""
        from scipy.special import stdtr

        error, freedom = self.error(item_error)
        with np.errstate(divide="ignore", invalid="ignore"):
            with_runs = 2 * stdtr(freedom, -np.abs(difference) / error)
        return np.where(self.is_beyond_items, np.fmax(item_p, with_runs), item_p)
