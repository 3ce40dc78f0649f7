"""One number tried against one set of others, and the claim that results."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from recompute.errors import excerpt
from recompute.judge.relations import range_of, result_of
from recompute.plan.claim import ChosenBy, Claim, weakest
from recompute.plan.relation import Relation, Rule, Term
from recompute.printed.number import Printed, Role
from recompute.propose.relations.grid import NumberGrid, TableNumber, as_count

FLOAT_ERROR = 1e-9
TELLING = 2.5
_DIVIDING = (Rule.GAIN, Rule.RATIO, Rule.HARMONIC_MEAN)


@dataclass(frozen=True)
class RelationTrial:
    target: TableNumber
    rule: Rule
    terms: Sequence[TableNumber]
    times: int = 1
    weights: Sequence[Fraction] = ()
    # The terms are counts, which were not rounded.
    is_exact: bool = False
    # Some cells that it would be over are empty.
    has_gaps: bool = False

    @cached_property
    def is_possible(self) -> bool:
        """Its units agree, and it divides by nothing that may be zero."""
        alike = (*self.terms, *([self.target] if self.rule in (Rule.MEAN, Rule.SUM, Rule.DIFFERENCE) else []))
        if len({slot.unit for slot in alike}) > 1 or self.target in self.terms:
            return False
        if self.rule is Rule.SHARE:
            return all(term.value >= 0 for term in self.terms) and any(term.value for term in self.terms)
        return self.rule not in _DIVIDING or (self.terms[-1].value > 0 and self.terms[0].value >= 0)

    @cached_property
    def given(self) -> float | None:
        """What the rows give for it."""
        values = [term.given for term in self.terms if term.given is not None]
        if len(values) < len(self.terms) or (self.rule in (*_DIVIDING, Rule.SHARE) and not values[-1]):
            return None
        return self.times * result_of(self.rule, values, self._weights)

    @cached_property
    def miss(self) -> float:
        """How far the target is above (+) or below (−) all that rounding allows, in its last digits."""
        target, (low, high) = self.target, self._range
        above, below = (target.value - high) / target.step - 0.5, (low - target.value) / target.step - 0.5
        return above if above > FLOAT_ERROR else -below if below > FLOAT_ERROR else 0

    @cached_property
    def fits(self) -> bool:
        return not self.miss or shows(self.target, self.given)

    @property
    def is_telling(self) -> bool:
        """Rounding leaves so little room that it would seldom fit by chance."""
        low, high = self._range
        room = self.target.step + (0 if self.rule is Rule.WITHIN or shows(self.target, self.given) else high - low)
        return abs(self.target.value) >= TELLING * room

    @cached_property
    def _range(self) -> list[float]:
        half = 0 if self.is_exact else 0.5
        ends = [(term.value - half * term.step, term.value + half * term.step) for term in self.terms]
        return sorted(self.times * end for end in range_of(self.rule, ends, self._weights))

    @cached_property
    def _weights(self) -> list[float]:
        return list(map(float, self.weights)) or [1.0] * len(self.terms)

    def claim(self, grid: NumberGrid, chosen_by: ChosenBy, **more: str) -> Claim:
        target, planned = self.target, self.target.planned
        assert planned
        weights = self.weights or [Fraction(1)] * len(self.terms)
        terms = [
            Term(as_count(slot.number) if self.is_exact else slot.number, grid.table, slot.cell, slot.claim, weight)
            for slot, weight in zip(self.terms, weights, strict=True)
        ]
        printed = Printed(target.number.text, (replace(target.number, role=Role.VALUE),))
        links = [chosen_by, *(term.claim.chosen_by for term in terms if term.claim and self.given is not None)]
        return Claim(
            "",
            printed,
            f"{grid.planned.name}: {planned.address}",
            str(planned.cell.place),
            chosen_by=weakest(links),
            relation=Relation(self.rule, tuple(terms), self.words, self.times),
            excuse=more.get("excuse", ""),
            reading=more.get("reading", ""),
            missing=more.get("missing", ""),
        )

    @property
    def words(self) -> str:
        first, last = self.terms[0], self.terms[-1]
        a, b = self._named(first), self._named(last)
        is_in_row = first.cell and last.cell and first.cell.top == last.cell.top
        cells = f"{len(self.terms)} numbers of its {'row' if is_in_row else 'column'}"
        cells += f", from {a} to {b}" if len(self.terms) > 2 else f", {a} and {b}"
        percent = ", in percent" if abs(self.times) == 100 else ""
        return {
            Rule.MEAN: f"the {'weighted ' if self.weights else ''}mean of {cells}",
            Rule.SUM: f"the sum of {cells}",
            Rule.SHARE: f"the share of {a} in a total of {sum(term.value for term in self.terms):,.0f}{percent}",
            Rule.DIFFERENCE: f"{a} minus {b}{percent}" if self.times > 0 else f"{b} minus {a}{percent}",
            Rule.GAIN: f"the {'gain' if self.times > 0 else 'fall'} from {b} to {a}{percent}",
            Rule.RATIO: f"{a} over {b}{percent}",
            Rule.HARMONIC_MEAN: f"the harmonic mean of {a} and {b}",
            Rule.WITHIN: f"its interval, {first.number.text} to {last.number.text}",
        }[self.rule]

    def _named(self, term: TableNumber) -> str:
        name = name_beside(term, self.target)
        return f"{term.number.text} ({name})" if name else term.number.text


def name_beside(slot: TableNumber, other: TableNumber) -> str:
    """The labels that tell it from the other."""
    if not (slot.cell and other.cell):
        return "its n"
    shared = {*other.cell.row, *other.cell.column}
    return excerpt(" ".join(label for label in (*slot.cell.row, *slot.cell.column) if label not in shared), 40)


def shows(slot: TableNumber, value: float | None) -> bool:
    return value is not None and abs(value - slot.value) <= slot.step * (0.5 + FLOAT_ERROR)
