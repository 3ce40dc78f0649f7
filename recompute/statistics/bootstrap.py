"""Resampling whole clusters, for a ratio of totals."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from recompute.statistics.exact import TAIL, Interval, Span

Floats = NDArray[np.float64]

DEFAULT_DRAWS = 10_000
ASSUMED_DRAWS = 1_000
BLOCK_CELLS = 4_000_000
# Each end of an honest interval falls outside its Monte Carlo range about 3 times in 1,000.
MONTE_CARLO_SIGMAS = 3.0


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
    ratios = np.concatenate([_ratios(counts, totals) for counts in _resamples(weights, resampling)])
    low, high = _quantiles(ratios, TAIL, 1 - TAIL)
    method = (
        f"clustered percentile bootstrap, 95% (resampler {resampling.resampler}, "
        f"seed {resampling.own_seed}, {resampling.own_draws:,} draws)"
    )
    return Interval(low, high, method, _monte_carlo(ratios, resampling) if resampling.seed is None else None)


def _quantiles(ratios: Floats, first: float, second: float) -> Span:
    low, high = np.quantile(ratios, [first, second])
    return float(low), float(high)


def _ratios(counts: Floats, totals: Floats) -> Floats:
    # Whole numbers add up exactly in any order. Others avoid BLAS, whose order depends on its threads.
    sums = counts @ totals if np.array_equal(totals, np.round(totals)) else np.einsum("dc,ct->dt", counts, totals)
    ratios: Floats = sums[:, 0] / sums[:, 1]
    return ratios


def _resamples(weights: Floats, resampling: Resampling) -> Iterator[Floats]:
    """Blocks of resamples: how often each cluster or pattern was drawn."""
    clusters, draws, seed = len(weights), resampling.own_draws, resampling.own_seed
    if resampling.resampler == "items" and clusters * draws <= BLOCK_CELLS:
        yield _shared_draws(clusters, draws, seed)
        return
    generator = np.random.default_rng(seed)
    block = max(1, BLOCK_CELLS // clusters)
    for start in range(0, draws, block):
        size = min(block, draws - start)
        if resampling.resampler == "items":
            yield _draw_items(generator, clusters, size)
        else:
            yield generator.multinomial(int(weights.sum()), weights / weights.sum(), size).astype(np.float64)


@lru_cache(maxsize=4)
def _shared_draws(clusters: int, draws: int, seed: int) -> Floats:
    """Every statistic starts the generator afresh, so those with equally many clusters share their draws."""
    return _draw_items(np.random.default_rng(seed), clusters, draws)


def _draw_items(generator: np.random.Generator, clusters: int, draws: int) -> Floats:
    drawn = generator.integers(0, clusters, (draws, clusters))
    drawn += np.arange(draws)[:, None] * clusters
    return np.bincount(drawn.ravel(), minlength=draws * clusters).reshape(draws, clusters).astype(np.float64)


def _monte_carlo(ratios: Floats, resampling: Resampling) -> tuple[Span, Span]:
    """The range of each end over other seeds.

    A percentile of B draws lies at a level of the bootstrap distribution whose square root has a standard error of
    about sqrt((1 − level) / 4B). Working in levels keeps the range right on lumpy and skewed distributions.
    """
    theirs = resampling.draws or ASSUMED_DRAWS
    spread = MONTE_CARLO_SIGMAS * math.sqrt((1 - TAIL) / 4 * (1 / theirs + 1 / len(ratios)))
    centre = math.sqrt(TAIL + 0.5 / theirs)
    outer, inner = max(0, centre - spread) ** 2, min(0.5, (centre + spread) ** 2)
    return _quantiles(ratios, outer, inner), _quantiles(ratios, 1 - inner, 1 - outer)
