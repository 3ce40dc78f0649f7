"""What SQL counted for one figure, ready for inference. A unit is what is drawn: a cluster, or an item in none."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recompute.statistics.interval import Span, Undefined

Floats = NDArray[np.float64]
Columns = Mapping[str, NDArray[Any]]
# From weights, draws × patterns, to a value for each draw. NaN is undefined.
Weighted = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Statistic:
    """A function of weighted totals. `prepare` takes the columns, a row per pattern, and the figure's variant keys."""

    columns: tuple[str, ...]
    prepare: Callable[[Columns, Mapping[str, str]], Weighted]


@dataclass(frozen=True)
class Sample:
    """Any statistic, as a function of how often each unit is drawn. `weights` says how many each stands for."""

    function: Weighted
    weights: Floats

    @property
    def value(self) -> float:
        with np.errstate(divide="ignore", invalid="ignore"):
            return float(self.function(self.weights[None, :])[0])


@dataclass(frozen=True)
class Ratio:
    """A ratio of totals, the commonest statistic, which has intervals of its own."""

    # A (numerator, denominator) row per unit, or per pattern that `weights` units share.
    totals: Floats
    weights: Floats
    # The range of a unit's own ratio, where it has one.
    bounds: Span | None = None
    # A unit's ratio when nothing happens, such as 0 flips.
    usual: float | None = None
    # Every unit is one trial: right or wrong or, in a difference, won, lost or tied.
    is_binomial: bool = False
    # A hit adds 2 to both totals, and an error 1 to the denominator.
    is_f1: bool = False

    @classmethod
    def of_counts(cls, k: float, n: float) -> "Ratio":
        return cls(np.array([[0.0, 1.0], [1.0, 1.0]]), np.array([n - k, k], np.float64), (0, 1), is_binomial=True)

    @property
    def is_difference(self) -> bool:
        return self.usual == 0 and self.bounds is not None and self.bounds[0] < 0

    @property
    def is_right_or_wrong(self) -> bool:
        if self.bounds is None or self.bounds[0]:
            return False
        return bool(np.isin(self.totals[:, 0], self.bounds).all() and np.all(self.totals[:, 1] == 1))

    @property
    def units(self) -> float:
        return float(self.weights.sum())

    def total(self, column: int) -> float:
        return math.fsum(self.weights * self.totals[:, column])

    @property
    def value(self) -> float:
        return self.total(0) / self.total(1)

    def as_sample(self) -> Sample:
        return Sample(ratio_of(*self.totals.T), self.weights)

    @property
    def stderr(self) -> float:
        """Cluster-robust, with the factor G / (G − 1). Where every item stands alone, that is s / √n."""
        if self.units < 2:
            raise Undefined("one cluster")
        if np.ptp(self.totals[self.weights > 0, 0] / self.totals[self.weights > 0, 1]) == 0:
            return 0.0
        residuals = self.totals[:, 0] - self.value * self.totals[:, 1]
        return math.sqrt(self.units / (self.units - 1) * math.fsum(self.weights * residuals**2)) / self.total(1)


def ratio_of(numerators: Floats, denominators: Floats) -> Weighted:
    totals = np.array([numerators, denominators], np.float64)
    # Not a matrix product: the order in which BLAS adds depends on its threads.
    return lambda drawn: np.asarray(np.divide(*np.einsum("dp,tp->td", drawn, totals)))


def sample_of(function: Weighted, weights: Floats, clusters: NDArray[np.intp]) -> Sample:
    """From a function of patterns. `clusters` numbers each pattern's cluster from 0, or is −1 where it has none."""
    is_alone = clusters < 0
    if is_alone.all():
        return Sample(function, weights)
    count = int(clusters.max()) + 1
    unit = np.where(is_alone, count + np.cumsum(is_alone) - 1, clusters)
    within = np.where(is_alone, 1.0, weights)
    return Sample(by_unit(function, unit, within), np.concatenate([np.ones(count), weights[is_alone]]))


def by_unit(function: Weighted, unit: NDArray[np.intp], within: Floats) -> Weighted:
    """A pattern counts `within` times for each time that its unit is drawn."""
    step = max(1, 2_000_000 // len(unit))
    return lambda drawn: np.concatenate(
        [function(drawn[start : start + step, unit] * within) for start in range(0, len(drawn), step)]
    )
