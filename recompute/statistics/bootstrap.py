"""Resampling whole clusters, for a ratio of totals."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recompute.statistics.exact import TAIL, Interval, Span

Floats = NDArray[np.float64]
Counts = NDArray[np.floating[Any]]

DEFAULT_DRAWS = 10_000
ASSUMED_DRAWS = 1_000
BLOCK_CELLS = 500_000
SHARED_CELLS = 20_000_000
# An honest end falls outside its Monte Carlo range at most 0.45% of the time. Most of that is spent on the inner
# side, because the intervals that mislead are the ones that are too narrow.
OUTER_SIGMAS, INNER_SIGMAS = 3.29, 2.65


@dataclass(frozen=True)
class Resampling:
    """A study's declared bootstrap. With no seed, the draws behind a printed interval are unknown."""

    resampler: str = "items"
    seed: int | None = None
    draws: int | None = None

    @property
    def own_seed(self) -> int:
        return self.seed or 0

    @property
    def own_draws(self) -> int:
        return max(self.draws or 0, DEFAULT_DRAWS) if self.seed is None else self.draws or DEFAULT_DRAWS


def percentile_interval(totals: Floats, weights: Floats, resampling: Resampling) -> Interval:
    """`totals` holds a (numerator, denominator) row per cluster, or per pattern that `weights` clusters share."""
    if resampling.resampler == "multinomial":
        # In order of weight, a rate and its complement share their draws, and their intervals mirror each other.
        order = np.argsort(weights, kind="stable")
        totals, weights = totals[order], weights[order]
    ratios = _ratios(_resamples(weights, resampling), totals, weights.sum())
    low, high = _quantiles(ratios, TAIL, 1 - TAIL)
    method = (
        f"clustered percentile bootstrap, 95% (resampler {resampling.resampler}, "
        f"seed {resampling.own_seed}, {resampling.own_draws:,} draws)"
    )
    return Interval(low, high, method, _monte_carlo(ratios, resampling) if resampling.seed is None else None)


def _quantiles(ratios: Floats, first: float, second: float) -> Span:
    low, high = np.quantile(ratios, [first, second])
    return float(low), float(high)


def _ratios(blocks: Iterable[Counts], totals: Floats, clusters: float) -> Floats:
    # Single precision is twice as fast, and exact for whole numbers whose sums stay under 2^24.
    is_narrow = np.array_equal(totals, np.round(totals)) and np.abs(totals).max() * clusters < 2**24
    columns: Counts = np.ascontiguousarray(totals.T, np.float32 if is_narrow else np.float64)
    # Not a matrix product: the order in which BLAS adds depends on its threads.
    sums = np.concatenate([np.einsum("dc,tc->dt", counts, columns) for counts in blocks], dtype=np.float64)
    ratios: Floats = sums[:, 0] / sums[:, 1]
    return ratios


def _resamples(weights: Floats, resampling: Resampling) -> Iterable[Counts]:
    """Blocks of resamples: how often each cluster or pattern was drawn."""
    clusters, draws, seed = len(weights), resampling.own_draws, resampling.own_seed
    if resampling.resampler == "items":
        return (_shared_draws if clusters * draws <= SHARED_CELLS else _draw_items)(clusters, draws, seed)
    return (_shared_patterns if clusters * draws <= BLOCK_CELLS else _draw_patterns)(tuple(weights), draws, seed)


def _draw_patterns(weights: tuple[float, ...], draws: int, seed: int) -> Iterator[Counts]:
    generator, total = np.random.default_rng(seed), int(sum(weights))
    for size in _blocks(len(weights), draws):
        yield generator.multinomial(total, np.array(weights) / total, size).astype(np.float64)


@lru_cache(maxsize=64)
def _shared_patterns(weights: tuple[float, ...], draws: int, seed: int) -> tuple[Counts, ...]:
    return tuple(_draw_patterns(weights, draws, seed))


def _blocks(clusters: int, draws: int) -> Iterator[int]:
    block = max(1, BLOCK_CELLS // clusters)
    return (min(block, draws - start) for start in range(0, draws, block))


def _draw_items(clusters: int, draws: int, seed: int) -> Iterator[Counts]:
    generator = np.random.default_rng(seed)
    for size in _blocks(clusters, draws):
        drawn = generator.integers(0, clusters, (size, clusters))
        drawn += np.arange(size)[:, None] * clusters
        yield np.bincount(drawn.ravel(), minlength=size * clusters).reshape(size, clusters).astype(np.float32)


@lru_cache(maxsize=4)
def _shared_draws(clusters: int, draws: int, seed: int) -> tuple[Counts, ...]:
    """Every statistic starts the generator afresh, so those with equally many clusters share their draws."""
    return tuple(_draw_items(clusters, draws, seed))


def _monte_carlo(ratios: Floats, resampling: Resampling) -> tuple[Span, Span]:
    """The range of each end over other seeds.

    A percentile of B draws lies at a level of the bootstrap distribution whose square root has a standard error of
    about sqrt((1 − level) / 4B). Working in levels keeps the range right on lumpy and skewed distributions.
    """
    theirs = resampling.draws or ASSUMED_DRAWS
    error = math.sqrt((1 - TAIL) / 4 * (1 / theirs + 1 / len(ratios)))
    centre = math.sqrt(TAIL + 0.5 / theirs)
    outer, inner = max(0, centre - OUTER_SIGMAS * error) ** 2, (centre + INNER_SIGMAS * error) ** 2
    return _quantiles(ratios, outer, inner), _quantiles(ratios, 1 - inner, 1 - outer)
