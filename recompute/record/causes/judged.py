"""One judged number: the mistakes that would give it, and whether such a match is more than chance."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

from recompute.engine.figure import Figure
from recompute.engine.mistakes import Mistake, valued
from recompute.engine.study import Study
from recompute.judge.agreement import CONFIRMED, DIFFERS
from recompute.judge.parts import agrees, compare
from recompute.judge.verdict import Verdict
from recompute.plan.claim import Claim
from recompute.printed.number import ENDS, Role
from recompute.record.causes import candidates
from recompute.record.causes.digits import Digits, is_slip, slips

# The share of mere misprints that may be given another cause. A range takes in many numbers by its nature.
RISK, RISK_OF_RANGE = 0.05, 0.25
# With fewer significant digits, one of the many other figures matches by chance.
ENOUGH_DIGITS = 3


@dataclass(eq=False)
class Judged:
    """A judged claim, and what each mistake would make of it."""

    study: Study
    verdict: Verdict
    figure: Figure
    _outcomes: dict[str, bool | None] = field(default_factory=dict)

    @cached_property
    def differs(self) -> bool:
        return self.verdict.verdict == DIFFERS

    @cached_property
    def claim(self) -> Claim:
        """Without its allowances. Of `71.2 ± 2.9`, only the value, if that is what differs."""
        claim = replace(self.verdict.claim, tolerance=None, interval=None)
        first = replace(claim, printed=claim.printed.pieces[0])
        is_value = claim.printed.parts and first.printed.roles == (Role.VALUE,)
        return first if is_value and compare(first, self.figure).verdict == DIFFERS else claim

    @cached_property
    def digits(self) -> Digits | None:
        return Digits.of(self.claim, self.figure)

    @cached_property
    def size(self) -> int:
        """How many significant digits are printed."""
        return len(re.sub(r"\D", "", self.claim.printed.text).lstrip("0"))

    @cached_property
    def is_about_interval(self) -> bool:
        return Role.LOW in self.claim.printed.roles or self.claim.part in (*ENDS, "margin")

    @cached_property
    def mistakes(self) -> list[Mistake]:
        figure, value = self.figure, self.figure.value
        roundings = self.digits.roundings(value) if self.digits and not isinstance(value, str | None) else ()
        found = chain(
            candidates.likely(self.study, figure),
            candidates.ignoring_clusters(figure) if self.is_about_interval else (),
            (Mistake(words, valued(figure, float(other)), "rounding") for words, other in roundings),
            candidates.unlikely(self.study, figure),
        )
        return list(found)

    def is_given_by(self, description: str) -> bool | None:
        """None if that mistake does not touch this figure."""
        if description not in self._outcomes:
            alike = [mistake for mistake in self.mistakes if mistake.description == description]
            self._outcomes[description] = any(map(self.fits, alike)) if alike else None
        return self._outcomes[description]

    def fits(self, mistake: Mistake) -> bool:
        if mistake.span and self.digits:
            return self.digits.whole(mistake.span[0]) <= self.digits.printed <= self.digits.whole(mistake.span[1])
        return self.shows(mistake.figure)

    def shows(self, other: Figure) -> bool:
        """Exactly, without the allowances that make a claim compatible."""
        other = replace(other, uncertainty=0, if_ties=None)
        if self.is_about_interval:
            other = other.under(None, self.figure.level)
            other = other.with_interval(other.interval and replace(other.interval, monte_carlo=None))
        return agrees(self.claim, other, (CONFIRMED,))


def is_beyond_chance(number: Judged, mistake: Mistake, *, is_opposed: bool) -> bool:
    """Of the misprints that were as easy to make, the share that this mistake or a commoner one would also give."""
    digits, value = number.digits, number.figure.value
    if mistake.kind == "other_figure" and number.size < ENOUGH_DIGITS:
        return False
    if digits is None or isinstance(value, str | None):
        return True
    right = digits.whole(value)
    reach = 2 * abs(digits.printed - right)
    is_easy = is_slip(right, digits.printed)
    given = {whole for other in _up_to(number.mistakes, mistake) for whole in _printable(other, digits)}
    hit = [whole for whole in given if (is_slip(right, whole) if is_easy else 0 < abs(whole - right) <= reach)]
    possible = slips(right) if is_easy else max(slips(right), 2 * reach)
    if is_opposed and (is_easy or mistake.kind == "rounding"):
        return False
    # Rounding twice lifts one number in twenty, by one step, so a misprint seldom looks like it.
    if mistake.kind == "rounding" and abs(digits.printed) > abs(right):
        return True
    if mistake.span and not is_easy:
        return not is_opposed or len(hit) <= RISK_OF_RANGE * possible
    return len(hit) <= max(1, RISK * possible)


def _printable(mistake: Mistake, digits: Digits) -> range:
    """What the mistake might print, in last digits."""
    ends = [digits.whole(end) for end in mistake.span or (mistake.figure.value,) if not isinstance(end, str | None)]
    return range(ends[0], min(ends[-1], ends[0] + 1000) + 1) if ends else range(0)


def _up_to(mistakes: Sequence[Mistake], last: Mistake) -> Iterator[Mistake]:
    for mistake in mistakes:
        if mistake is last or not mistake.span:
            yield mistake
        if mistake is last:
            return
