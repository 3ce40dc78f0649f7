"""A claim: a printed number, what it should equal, and who says so."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from recompute.engine.figure import Figure
from recompute.engine.keys import Keys
from recompute.plan.relation import Relation
from recompute.printed.number import Number, Printed, Unit

PARTS = ("value", "numerator", "denominator", "low", "high", "stderr", "margin")


class ChosenBy(StrEnum):
    """What the tie between a number and its figure comes from, the strongest first."""

    # A claim, or a label that a person wrote or took.
    DECLARED = "declared"
    # The table's words alone.
    NAME = "name"
    # A choice that the words suggest or many cells share, and that the other cells settle.
    EVIDENCE = "evidence"
    # The values alone. Swapped rows would pass too, so it is never confirmed.
    VALUE = "value"


_STRONGEST_FIRST = tuple(ChosenBy)


def weakest(links: Iterable[ChosenBy]) -> ChosenBy:
    return max(links, key=_STRONGEST_FIRST.index)


class Name(NamedTuple):
    study: str
    metric: str
    keys: Keys


class Group(NamedTuple):
    """Claims that may share the cause of a miss. `scope` is what to call them, such as "row"."""

    scope: str
    identity: object


@dataclass(frozen=True)
class Claim:
    # The figure's name or a SELECT, as it was written.
    figure: str
    printed: Printed
    # Where the number stands in its source, and the file and line that hold the claim.
    where: str = ""
    place: str = "claim"
    groups: tuple[Group, ...] = ()
    # None for a SELECT, and for a claim with no figure.
    name: Name | None = field(default=None, compare=False)
    # The study whose claims file holds it.
    study: str | None = None
    chosen_by: ChosenBy = field(default=ChosenBy.DECLARED, compare=False)
    # Which of the figure's numbers a lone number shows, and the unit that it is in without saying so.
    part: str = ""
    scale: Unit | None = None
    tolerance: Number | None = None
    is_exact: bool = False
    interval: str | None = field(default=None, compare=False)
    level: float | None = None
    # For `71.2 ± 2.9`, the claim that its second number makes.
    spread: "Claim | None" = field(default=None, compare=False)
    # The other printed numbers that it follows from. Such a claim needs no figure.
    relation: Relation | None = field(default=None, compare=False)
    # What was chosen for it, in words, and why a miss would then show nothing.
    reading: str = field(default="", compare=False)
    excuse: str = field(default="", compare=False)
    # Why the rows cannot settle it; why a difference is tolerated; why it may differ.
    missing: str = ""
    accepted: str = ""
    known_cause: str = ""
    # Why it cannot be used as it was written.
    problem: str = ""

    @property
    def rests_on(self) -> ChosenBy:
        """Its weakest link, that of its spread included."""
        return weakest((self.chosen_by, self.spread.chosen_by)) if self.spread else self.chosen_by

    @property
    def is_sql(self) -> bool:
        return bool(self.figure) and self.name is None and not self.problem


def name_of(figure: Figure) -> Name:
    return Name(figure.study, figure.metric, figure.keys)
