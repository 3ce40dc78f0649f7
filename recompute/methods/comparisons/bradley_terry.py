"""Bradley-Terry ratings by maximum likelihood: Newton steps on the counts of each pair, many draws at once."""

import math

import numpy as np
from numpy.typing import NDArray

from recompute.errors import excerpt, listing
from recompute.statistics.interval import Undefined
from recompute.statistics.sample import Columns, Floats, Weighted
from recompute.statistics.weighted import Groups, quotient, total

MEAN, POINTS = 1000, 400 / math.log(10)
BLOCK_CELLS = 50_000
# Newton's error is about the square of its last step, plus the share of that step that was left unsolved.
LAST_STEP, RESIDUAL = 1e-6, 1e-4
LONGEST_STEP, MOST_STEPS = 2, 500


def ratings(columns: Columns) -> tuple[list[str], Weighted]:
    """The systems, and the function that gives draws × systems. `outcome` is for `first`, against `second`."""
    places = {name: place for place, name in enumerate(sorted({*columns["first"], *columns["second"]}))}
    first, second = (np.array([places[name] for name in columns[side]]) for side in ("first", "second"))
    systems, outcome = len(places), columns["outcome"].astype(float)
    by_pair = Groups(first * systems + second, systems**2)

    def wins(weights: Floats) -> Floats:
        won, lost = (by_pair(weights * share).reshape(-1, systems, systems) for share in (outcome, 1 - outcome))
        return won + lost.transpose(0, 2, 1)

    _check_finite(wins(np.ones((1, len(outcome)))) > 0, np.array(list(places)))

    def value(weights: Floats) -> Floats:
        block = max(1, BLOCK_CELLS // systems**2)
        strengths = [_fit(wins(weights[start : start + block])) for start in range(0, len(weights), block)]
        # Equal records give equal ratings, whatever the last bits of the fit.
        return (MEAN + POINTS * np.concatenate(strengths)).round(7)

    return list(places), value


def _reached(beat: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """In each draw, the first system and those that it beat through some chain of wins or ties."""
    reached = np.broadcast_to(np.arange(beat.shape[1]) == 0, beat.shape[:2])
    while not np.array_equal(wider := reached | (reached[:, :, None] & beat).any(axis=1), reached):
        reached = wider
    return reached


def _check_finite(beat: NDArray[np.bool_], names: NDArray[np.str_]) -> None:
    """The likelihood has a maximum only if each part of the field took something from the rest (Ford, 1957)."""

    def named(chosen: NDArray[np.bool_]) -> str:
        return listing(map(excerpt, names[chosen]), 4)

    lost_to = beat.transpose(0, 2, 1)
    if not (met := _reached(beat | lost_to)[0]).all():
        raise Undefined(f"no chain of comparisons links {named(met)} with {named(~met)}, so they share no scale")
    for never, results in (("lost", lost_to), ("won", beat)):
        if (extreme := ~results[0].any(axis=1)).any():
            raise Undefined(f"{named(extreme)} never {never} or tied, so no finite ratings fit the rows")
    for upper in (~_reached(beat)[0], _reached(lost_to)[0]):
        if upper.any() and not upper.all():
            raise Undefined(f"{named(upper)} never lost to or tied with the rest, so no finite ratings fit the rows")


def _fit(wins: Floats) -> Floats:
    """Log strengths with a mean of 0, or NaN in a draw that has no finite fit."""
    is_finite = (_reached(wins > 0) & _reached(wins.transpose(0, 2, 1) > 0)).all(axis=1)
    games, won = wins + wins.transpose(0, 2, 1), wins.sum(axis=2)
    strengths, active = np.full(won.shape, np.nan), np.flatnonzero(is_finite)
    odds = np.log(won[active] / wins[active].sum(axis=1))
    strengths[active] = odds - odds.mean(axis=1, keepdims=True)
    games, won = games[active], won[active]
    for _ in range(MOST_STEPS):
        if not len(active):
            break
        worth = np.exp(strengths[active])
        inverse = 1 / (worth[:, :, None] + worth[:, None, :])
        scaled = games * inverse
        surplus = won - worth * scaled.sum(axis=2)
        scaled *= inverse
        step = _newton_step(scaled, worth, surplus)
        length = abs(step).max(axis=1)
        strengths[active] += (step - step.mean(axis=1, keepdims=True)) / np.maximum(1, length / LONGEST_STEP)[:, None]
        if not (is_moving := length > LAST_STEP).all():
            active, games, won = active[is_moving], games[is_moving], won[is_moving]
    strengths[active] = np.nan
    return strengths


def _newton_step(scaled: Floats, worth: Floats, surplus: Floats) -> Floats:
    """By conjugate gradients, which need few passes over the pairs, and none of LAPACK's threads.

    The variance of the wins of i over j is worth[i] × scaled[i, j] × worth[j]. `surplus` is wins less expected wins.
    """

    def shared(vector: Floats) -> Floats:
        return np.asarray(worth * np.einsum("dij,dj->di", scaled, worth * vector))

    variance = shared(np.ones_like(worth))
    step, residual = np.zeros_like(worth), surplus - surplus.mean(axis=1, keepdims=True)
    direction = residual / variance
    size = first_size = total(residual, direction)
    for _ in range(2 * worth.shape[1]):
        if not (is_open := size > RESIDUAL**2 * first_size).any():
            break
        change = variance * direction - shared(direction)
        stride = (is_open * quotient(size, total(direction, change), otherwise=0))[:, None]
        step, residual = step + stride * direction, residual - stride * change
        size, last_size = total(residual, residual / variance), size
        direction = residual / variance + quotient(size, last_size, otherwise=0)[:, None] * direction
    return step
