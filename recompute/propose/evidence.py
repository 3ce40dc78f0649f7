"""The test of evidence: whether printed numbers settle a choice, or could have agreed with it by chance."""

import math
import random
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import pstdev
from typing import Generic, NamedTuple, TypeVar

from recompute.engine.figure import Figure
from recompute.engine.keys import without
from recompute.judge.agreement import factor
from recompute.judge.parts import agrees, as_claimed, part_of, target_of
from recompute.plan.claim import Claim
from recompute.printed.number import Role

RISK = 0.01
# A normal density peaks at 1 / (2.5 s).
PEAK = 2.5
# A candidate is dropped once its misses outnumber its fits by this.
HOPELESS = 4
# The candidates on which the spread of values is measured.
MOST_MEASURED = 24
# The items assumed behind a figure that does not say.
USUAL_SIZE = 1000

Choice = TypeVar("Choice")
Witness = TypeVar("Witness")


class Outcome(NamedTuple):
    """What one candidate gives for one printed number, in the unit printed."""

    fits: bool
    value: float
    # The worth of the last printed digit, and that of one item or of the range of a bootstrap's seeds.
    step: float
    grain: float
    # How far a near twin of the candidate, such as the next checkpoint, would be from it.
    noise: float
    # Numbers from the same rows are not independent.
    rows: Hashable


@dataclass(frozen=True)
class Ruling(Generic[Choice]):
    # The best fit, or the likeliest by name if none fits. None if no candidate gives any value.
    best: Choice | None = None
    agreeing: int = 0
    tried: int = 0
    # No other candidate was as likely by its name, so nothing was searched.
    is_first: bool = False
    is_alone: bool = False
    # M × P: how often so good a fit would be found by chance.
    chance: float = 1

    @property
    def is_majority(self) -> bool:
        return 2 * self.agreeing > self.tried

    @property
    def is_settled(self) -> bool:
        """One number cannot be its own witness."""
        return self.is_alone and self.is_majority and self.agreeing > 1 and self.chance <= RISK


def weigh(
    candidates: Sequence[tuple[float, Choice]],
    witnesses: Sequence[Witness],
    outcome_of: Callable[[Choice, Witness], Outcome | None],
    *,
    has_twins: bool = False,
) -> Ruling[Choice]:
    """Each candidate comes with its rank by name, 0 for the likeliest, and the plainest of equals comes first.

    `has_twins` says that the right one may be absent and yet lie close to these, as a sibling run does.
    """
    ranked = sorted(candidates, key=lambda candidate: candidate[0])
    outcome = cache(lambda place, witness: outcome_of(ranked[place][1], witnesses[witness]))
    if not (trials := _distinct_trials(len(ranked), len(witnesses), outcome)):
        return Ruling()
    fits = {place: sum(_pattern(found)) for place, found in trials.items()}
    best = max(fits, key=fits.__getitem__)
    rivals = [place for place in trials if ranked[place][0] <= ranked[best][0]]
    given = {witness: each for witness in range(len(witnesses)) if (each := outcome(best, witness))}
    agreeing = sum(each.fits for each in given.values())
    # Two conventions that fit the same numbers give the same verdicts. Two such runs are still two runs.
    equals = {place if has_twins else _pattern(trials[place]) for place in rivals if fits[place] == fits[best]}

    def chance(witness: int, own: Outcome) -> float:
        measured = rivals[:: math.ceil(len(rivals) / MOST_MEASURED)]
        values = [each.value for place in {best, *measured} if (each := outcome(place, witness))]
        if has_twins and len(rivals) > 1:
            spread = min(pstdev(values) if len(values) > 2 else math.inf, own.noise)
        else:
            # What we never thought of is a rival too, so the spread stays between a twentieth and a fifth of the value.
            spread = max(own.noise, abs(own.value) / 20, min(pstdev(values), abs(own.value) / 5))
        return min(1, max(own.step, own.grain) / (PEAK * spread)) if spread else 1

    independent = _independent(given) if 2 * agreeing > len(given) else {}
    by_chance = _at_least(sum(each.fits for each in independent.values()), [chance(*e) for e in independent.items()])
    return Ruling(ranked[best][1], agreeing, len(given), len(rivals) == 1, len(equals) == 1, len(rivals) * by_chance)


def _distinct_trials(
    candidates: int, witnesses: int, outcome_at: Callable[[int, int], Outcome | None]
) -> dict[int, list[Outcome | None]]:
    """By a candidate's place, its outcomes. Of those that give the same values, only the first is kept."""
    distinct: dict[object, tuple[int, list[Outcome | None]]] = {}
    for place in range(candidates):
        found = _until_hopeless(outcome_at(place, witness) for witness in range(witnesses))
        if any(found):
            shown = tuple(each and (each.fits, each.fits or round(each.value / each.step)) for each in found)
            distinct.setdefault(shown if len(found) == witnesses else place, (place, found))
    return dict(distinct.values())


def outcome(claim: Claim, figure: Figure) -> Outcome | None:
    """Of the claim's last number, which for an interval is its high end."""
    if figure.value is None or isinstance(figure.value, str) or not claim.printed.is_plain:
        return None
    number = claim.printed.numbers[-1]
    part = part_of(claim, number, figure)
    if (target := target_of(as_claimed(claim, figure), part)) is None or max(abs(number.value), number.step) > 1e100:
        return None
    scale = float(factor(number.unit or claim.scale, target.full_marks))
    value, size = float(target.value), figure.size or USUAL_SIZE
    is_share = part == "value" and number.role is not Role.SPREAD and _is_share_of_items(figure)
    noise = math.sqrt(abs(value * (1 - value)) / size) / 2 if is_share else abs(value) / (10 * math.sqrt(size))
    grain = 1 / figure.size if is_share and figure.size else 0
    grain += float(target.monte_carlo[1] - target.monte_carlo[0]) if target.monte_carlo else 0
    step = max(float(number.step), 1e-100)
    # The exact test is dear, and most candidates are nowhere near.
    is_loose = number.bound or target.monte_carlo or target.if_ties or target.uncertainty or claim.tolerance
    is_near = is_loose or math.isclose(value * scale, number.value, abs_tol=step)
    fits = bool(is_near) and agrees(claim, figure)
    return Outcome(fits, value * scale, step, grain * scale, noise * scale, _rows_behind(figure))


def _is_share_of_items(figure: Figure) -> bool:
    is_spread = figure.definition.family == "spreads" or "runs" in figure.keys
    return figure.unit == "rate" and not is_spread and not (figure.numerator or 0) % 1


def _rows_behind(figure: Figure) -> Hashable:
    keys = without(figure.keys, *figure.variant.keys() - {"system", "versus"}, "class")
    return figure.study, *sorted(keys.items())


def sample(members: Sequence[Witness], most: int) -> list[Witness]:
    """The same on every run, and in step with no row or column."""
    return random.Random(0).sample(members, min(most, len(members)))


def _until_hopeless(outcomes: Iterable[Outcome | None]) -> list[Outcome | None]:
    found, behind = [], 0
    for each in outcomes:
        found.append(each)
        behind += 0 if each is None else -1 if each.fits else 1
        if behind >= HOPELESS:
            break
    return found


def _pattern(outcomes: Iterable[Outcome | None]) -> tuple[bool, ...]:
    return tuple(bool(each and each.fits) for each in outcomes)


def _independent(outcomes: dict[int, Outcome]) -> dict[int, Outcome]:
    """Figures of one confusion matrix count as one number, or as two if there are three or more."""
    sizes, seen, kept = Counter(each.rows for each in outcomes.values()), Counter[Hashable](), {}
    for witness, each in outcomes.items():
        seen[each.rows] += 1
        if seen[each.rows] <= (2 if sizes[each.rows] > 2 else 1):
            kept[witness] = each
    return kept


def _at_least(count: int, chances: Sequence[float]) -> float:
    """The probability that so many of some independent events happen."""
    exactly = [1.0]
    for chance in chances:
        exactly = [one * (1 - chance) + fewer * chance for one, fewer in zip([*exactly, 0], [0, *exactly], strict=True)]
    return sum(exactly[count:])
