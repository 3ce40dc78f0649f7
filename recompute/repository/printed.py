"""A printed table as the search sees it: its numbers, their labels, and the lines that they stand in."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from recompute.document import Cell, Table
from recompute.plan.labels import Labels
from recompute.printed.number import Role
from recompute.propose.entries import split
from recompute.repository.words import GENERIC, bits_of, words
from recompute.survey.family import Codes, Numbers, factorised

# A column of these follows from other cells, or is no result.
_DERIVED = re.compile(r"(?i)^(#|rank|no\.?|year|date)$")


@dataclass(frozen=True, eq=False)
class Strip:
    """A column, or a row: cells that one reading should give."""

    cells: Codes
    is_column: bool


class SoughtTable:
    """The arrays have a place for each cell that shows a value."""

    def __init__(self, original: Table, folder: str = "") -> None:
        """`folder` is where the paper lies in the repository. Its words count as the caption's."""
        self.original, self.table = original, split(original, Labels()).table
        shown = [(cell, value) for cell in self.table.numeric_cells if (value := _value(cell))]
        self.cells = [cell for cell, _ in shown]
        # `totals` is the n of a cell such as 20/28, and otherwise 0.
        self.values, self.steps, self.totals = np.array([value for _, value in shown]).reshape(-1, 3).T
        self.row_of, tops = factorised([cell.top for cell in self.cells])
        self.column_of, lefts = factorised([cell.left for cell in self.cells])
        rows, columns = {c.top: c.row for c in self.cells}, {c.left: c.column for c in self.cells}
        self.rows, self.columns = [rows[top] for top in tops], [columns[left] for left in lefts]
        titles = self.cells[0].row_titles if self.cells else ()
        self.caption = " ".join((original.caption[:300], *original.sections[-1:], *titles, folder))
        self.labels = list(dict.fromkeys(label for line in (*self.rows, *self.columns) for label in line))
        self.titles = list(filter(None, titles))
        # The caption comes last. Each of the two matrices says which texts a row or a column has.
        self.texts = [*self.labels, self.caption]
        self.in_rows, self.in_columns = self._holding(self.rows), self._holding(self.columns)
        self.telling_words = np.array([~bits_of(text, GENERIC) for text in self.texts])
        counts = [len(words(text)) - bits_of(text, GENERIC).bit_count() for text in self.texts]
        self.telling_in_rows, self.telling_in_columns = (
            held @ np.array(counts) for held in (self.in_rows, self.in_columns)
        )

    def _holding(self, lines: list[tuple[str, ...]]) -> NDArray[np.float32]:
        places, held = (
            {label: place for place, label in enumerate(self.labels)},
            np.zeros((len(lines), len(self.texts)), np.float32),
        )
        for line, labels in enumerate(lines):
            held[line, [places[label] for label in labels]] = 1
        return held

    @cached_property
    def surprises(self) -> Numbers:
        surprises: Numbers = -np.log(self.chances)
        return surprises

    @cached_property
    def lines(self) -> list[Strip]:
        members: dict[tuple[bool, int], list[int]] = defaultdict(list)
        for is_column, places in ((True, self.column_of), (False, self.row_of)):
            for cell, place in enumerate(places.tolist()):
                members[is_column, place].append(cell)
        # In a long table the columns say all. A lone cell is a line once.
        has_rows = len(self.rows) <= 30
        return [
            Strip(np.array(cells), is_column)
            for (is_column, _), cells in members.items()
            if is_column or (has_rows and len(cells) > 1)
        ]

    @cached_property
    def chances(self) -> Numbers:
        """That a value of about its size rounds to each. Round numbers are common, and so are 0 and 1."""
        size, steps = np.abs(self.values), self.steps.copy()
        for _ in range(6):
            is_round = np.isclose(np.round(size / steps) % 10, 0) & (size > 0)
            steps[is_round] *= np.where(np.isclose(size % 1, 0), 10, 2)[is_round]
        # The spread that the test of evidence assumes, short of a measured one.
        chances: Numbers = np.clip(steps / (2.5 * np.maximum(size, steps) / 10), 1e-6, 0.5)
        chances[self.totals > 0] = 0.2 / (self.totals[self.totals > 0] + 1)
        return chances


def _value(cell: Cell) -> tuple[float, float, float] | None:
    printed = cell.printed
    if not printed.is_plain or any(map(_DERIVED.match, cell.column[-1:])):
        return None
    count, total = printed.number(Role.NUMERATOR), printed.number(Role.DENOMINATOR)
    if count and total and 0 < total.value < 1e9:
        return float(count.value / total.value), 1e-9, float(total.value)
    number = printed.number(Role.VALUE)
    if number is None or number.bound or not number.step or not 1e-30 < number.step + abs(number.value) < 1e30:
        return None
    return float(number.value), float(number.step), 0
