"""A table's numbers by their places, read along its rows or down its columns."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from recompute.document import Cell
from recompute.engine.boundary import Unavailable
from recompute.engine.figure import Figure
from recompute.engine.study import Study
from recompute.errors import InputError
from recompute.judge.parts import given_for
from recompute.judge.verdict import figure_of
from recompute.plan.claim import Claim
from recompute.plan.plan import SKIPPED, PlannedCell, PlannedTable
from recompute.printed.number import SHARES, Number, Role

LARGEST = 10**100


@dataclass(eq=False)
class TableNumber:
    """One printed number. One in a heading or a caption has no `planned`."""

    number: Number
    cell: Cell | None
    planned: PlannedCell | None = None
    # Its place among its cell's values, as in `86.7/85.9`.
    part: int = 0
    # What checks it, that claim's figure, and what the rows give for it.
    claim: Claim | None = None
    figure: Figure | None = None
    given: float | None = None

    @cached_property
    def value(self) -> float:
        return float(self.number.value)

    @cached_property
    def step(self) -> float:
        return float(self.number.step)

    @cached_property
    def unit(self) -> str:
        """Percentages and points mix with bare numbers, and millions do not mix with billions."""
        unit = self.number.unit
        return unit.name if unit and unit.suits != SHARES else ""

    @cached_property
    def size(self) -> Fraction | None:
        """How many items it is of, where its cell or the rows say."""
        if self.planned and (printed := self.planned.cell.printed.number(Role.DENOMINATOR)):
            return printed.value
        size = self.figure and (self.figure.denominator or self.figure.size)
        return Fraction(size) if size else None

    @property
    def text(self) -> str:
        return self.cell.text if self.cell else self.number.text

    @property
    def labels(self) -> str:
        return " ".join((*self.cell.row, *self.cell.column)) if self.cell else ""


class NumberGrid:
    def __init__(self, planned: PlannedTable, studies: Mapping[str, Study]) -> None:
        self.planned, self.table, self._studies = planned, planned.table, studies
        self._cells = {each.cell: each for each in planned.cells if each.status != SKIPPED}
        self._slots: dict[Cell, list[TableNumber]] = {}
        self._values: dict[Cell, list[TableNumber]] = {}
        self.across, self.down = Axis(self, is_across=True), Axis(self, is_across=False)

    @property
    def cells(self) -> Sequence[Cell]:
        return list(self._cells)

    def slots(self, cell: Cell) -> list[TableNumber]:
        """All its numbers. A cell that may have been misread has none."""
        if cell not in self._slots:
            numbers = () if cell.doubt or cell.printed.has_words else cell.printed.numbers
            is_usable = all(number.step and max(abs(number.value), number.step) < LARGEST for number in numbers)
            self._slots[cell] = [TableNumber(number, cell, self._cells[cell]) for number in numbers if is_usable]
            for claim in self._cells[cell].claims:
                self._take(claim, self._slots[cell])
        return self._slots[cell]

    def values(self, cell: Cell) -> list[TableNumber]:
        """Its value without spread or interval, or each of `86.7/85.9`."""
        if cell not in self._values:
            slots = self.slots(cell)
            if all(slot.number.role is Role.OTHER for slot in slots):
                found = slots if any(mark in cell.reading for mark in "/|") else []
            else:
                found = [slot for slot in slots if slot.number.role is Role.VALUE]
            for part, slot in enumerate(found):
                slot.part = part
            self._values[cell] = [] if any(slot.number.bound for slot in found) else found
        return self._values[cell]

    def _take(self, claim: Claim, slots: Sequence[TableNumber]) -> None:
        for place, number in enumerate(claim.printed.numbers):
            same = (s for s in slots if not s.claim and (s.number.value, s.number.step) == (number.value, number.step))
            if slot := next(same, None):
                slot.claim = claim
                if not place and claim.name and claim.name.study in self._studies:
                    with suppress(InputError, Unavailable):
                        slot.figure = figure_of(claim, self._studies[claim.name.study])
                        given = given_for(claim, slot.figure)
                        slot.given = None if given is None else float(given)


class Axis:
    """Across, a line is a row and a place in it is a column. Down, a line is a column and a place is a row."""

    def __init__(self, grid: NumberGrid, *, is_across: bool) -> None:
        self.grid, self.is_across = grid, is_across
        self.labels: dict[int, tuple[str, ...]] = {}
        self.lines: dict[int, dict[int, Cell]] = {}
        for cell in grid.cells:
            line, place = (cell.top, cell.left) if is_across else (cell.left, cell.top)
            self.lines.setdefault(line, {})[place] = cell
            self.labels.setdefault(place, cell.column if is_across else cell.row)
        self.places = sorted(self.labels)

    @property
    def turned(self) -> "Axis":
        return self.grid.down if self.is_across else self.grid.across

    def line_of(self, slot: TableNumber) -> dict[int, Cell]:
        assert slot.cell
        return self.lines[slot.cell.top if self.is_across else slot.cell.left]

    def place_of(self, slot: TableNumber) -> int:
        assert slot.cell
        return slot.cell.left if self.is_across else slot.cell.top

    def labels_across(self, slot: TableNumber) -> tuple[str, ...]:
        """Those of its line."""
        assert slot.cell
        return slot.cell.row if self.is_across else slot.cell.column

    def at(self, place: int) -> list[TableNumber]:
        """The values at this place in every line."""
        return [slot for line in self.lines.values() if place in line for slot in self.grid.values(line[place])]

    def precision(self, place: int) -> tuple[float, str] | None:
        """The last digit and the unit of the first value at this place."""
        cells = (line[place] for line in self.lines.values() if place in line)
        return next(((slot.step, slot.unit) for cell in cells for slot in self.grid.values(cell)), None)

    def beside(self, slot: TableNumber, place: int) -> list[TableNumber]:
        """At a place of its line: the value that matches it, or all of them if it is alone in its own cell."""
        assert slot.cell
        cell = self.line_of(slot).get(place)
        found, own = self.grid.values(cell) if cell else [], len(self.grid.values(slot.cell))
        return found if own < 2 else found[slot.part : slot.part + 1] if len(found) == own else []

    def one_beside(self, slot: TableNumber, place: int) -> TableNumber | None:
        found = self.beside(slot, place)
        return found[0] if len(found) == 1 else None


def as_count(number: Number) -> Number:
    """A count was not rounded."""
    return replace(number, step=Fraction(0))
