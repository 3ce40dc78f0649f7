"""A cell while its table is worked on: the figure that it is tied to, or why there is none."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from recompute.document import Cell
from recompute.engine.figure import Figure
from recompute.engine.keys import Keys
from recompute.plan.claim import ChosenBy, Claim, name_of
from recompute.plan.plan import Kind, Note
from recompute.printed.number import Printed, Unit


class Pair(NamedTuple):
    claim: Claim
    figure: Figure

    def moved(self, figure: Figure) -> "Pair":
        return Pair(replace(self.claim, figure=figure.name, name=name_of(figure)), figure)


@dataclass(eq=False)
class Tie:
    cell: Cell
    figure: Figure | None = None
    # The keys that the table's words or the labels file set. The figure's others are defaults.
    given: Keys = field(default_factory=dict)
    part: str = ""
    scale: Unit | None = None
    chosen_by: ChosenBy = ChosenBy.NAME
    # The convention that it fits, where too few cells settle one.
    reading: str = ""
    excuse: str = ""
    reason: Note | None = None
    ignored: tuple[str, ...] = ()
    # No word names a metric, so it is the method's main one.
    is_main_metric: bool = False
    # The labels set the key `of` themselves.
    says_measure: bool = False
    # The caption set one of its keys.
    rests_on_caption: bool = False
    is_partial: bool = False
    # One for each piece of the cell that is checked.
    pairs: list[Pair] = field(default_factory=list)

    @property
    def wanting(self) -> tuple[str, ...]:
        """The labels that might bind it, if they had a meaning."""
        return self.reason.labels if self.reason else ()

    def pair(self, piece: Printed) -> Pair:
        assert self.figure
        claim = Claim(
            self.figure.name,
            piece,
            name=name_of(self.figure),
            chosen_by=self.chosen_by,
            part=self.part,
            scale=self.scale,
            reading=self.reading,
            excuse=self.excuse,
        )
        return Pair(claim, self.figure)

    def unbind(self, kind: Kind, reason: str, labels: tuple[str, ...] = ()) -> None:
        self.figure, self.pairs, self.reason = None, [], Note(kind, reason, labels)


def bound(ties: Iterable[Tie]) -> list[tuple[Tie, Figure]]:
    return [(tie, tie.figure) for tie in ties if tie.figure]


def grouped(ties: Iterable[Tie], key: Callable[[Tie, Figure], Hashable]) -> dict[Hashable, list[Tie]]:
    """The bound ones, but for those whose key is None."""
    groups = defaultdict(list)
    for tie, figure in bound(ties):
        if (name := key(tie, figure)) is not None:
            groups[name].append(tie)
    return groups
