"""One reading tried on one line of a table. Names say which entry each cell should be, and values bear that out."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recompute.repository.frames import Frame, Spoken
from recompute.repository.grid import Quantity, ValueGrid
from recompute.repository.printed import SoughtTable, Strip
from recompute.repository.words import FILLERS, bits_of
from recompute.survey.family import Codes, Family
from recompute.survey.walking import File

# What a value is multiplied by to be printed.
FACTORS = (1, 100)
_EXTREME = re.compile(r"(?<![a-z])(min|max)(imum)?(?![a-z])|peak", re.IGNORECASE)
MOST_FRAMES, MOST_HITS, LARGEST_FRAME = 6, 4, 3_000


class GridEntry(NamedTuple):
    grid: ValueGrid
    place: int

    @property
    def quantity(self) -> Quantity:
        return self.grid.quantities[int(self.grid.quantity[self.place])]

    @property
    def group(self) -> int:
        return int(self.grid.group[self.place])

    @property
    def value(self) -> float:
        return float(self.grid.values[self.place])

    @property
    def family(self) -> Family:
        return self.grid.grouping.family

    @property
    def rows(self) -> tuple[Family, bytes]:
        """The same for two entries of the same rows, however they were grouped."""
        return self.family, self.grid.grouping.rows(self.group).tobytes()

    @property
    def files(self) -> list[File]:
        return [self.family.files[place] for place in self.grid.grouping.files(self.group)]

    @property
    def is_summary(self) -> bool:
        return bool(self.grid.is_stated[self.place])

    @property
    def words(self) -> frozenset[str]:
        return self.grid.words(self.place)


class CellFit(NamedTuple):
    entry: GridEntry
    # How often so good a fit would be found by chance among the entries that were as likely by name.
    chance: float
    # A word of the cell's own leads to the entry; and to no other as well.
    is_named: bool
    is_first: bool


@dataclass(eq=False)
class Trial:
    frame: Frame
    line: Strip
    factor: int
    # The logarithm of the number of readings that were at least as likely by their names.
    cost: float = 0
    fits: dict[int, CellFit] = field(default_factory=dict)
    # The cells that name an entry which gives another number, and which no other cell fits.
    misses: dict[int, GridEntry] = field(default_factory=dict)

    def __post_init__(self) -> None:
        frame, printed, cells = self.frame, self.frame.printed, self.line.cells
        rows, columns = printed.row_of[cells], printed.column_of[cells]
        # For each of the table's cells, its line in the trial's direction, and the one that crosses it.
        lines = printed.column_of, printed.row_of
        self.along, self.across = lines if self.line.is_column else lines[::-1]
        self.own = frame.by_row[rows] if self.line.is_column else frame.by_column[columns]
        self.is_free = frame.is_free_for_row[rows] & frame.is_free_for_column[columns]
        self.likeness = np.where(self.is_free, frame.likeness(rows, columns), -1)
        self.agrees = agreeing(printed, cells, frame.grid, frame.entries, self.factor)
        values = frame.grid.values[frame.entries] * self.factor
        spread = np.clip(
            values.std() if len(values) > 3 else 0,
            np.abs(printed.values[cells]) / 10,
            np.abs(printed.values[cells]) / 5,
        )
        # The table's chances take the spread for a tenth of the value.
        self._chances = printed.chances[cells] * np.where(
            printed.totals[cells] + (spread == 0), 1, np.abs(printed.values[cells]) / 10 / np.maximum(spread, 1e-99)
        )
        self._is_unclaimed = ~self.agrees.any(axis=0)
        self._match()
        self._narrow()

    def _narrow(self) -> None:
        """A value that all the fits share, such as the test split, is one choice for the line and not one a cell."""
        grid = self.frame.grid
        for key, shared in grid.grouping.names[: len(grid.grouping.keys)]:
            if len(self.fits) < 3 or all(fit.is_first for fit in self.fits.values()):
                return
            code = Counter(shared[fit.entry.group] for fit in self.fits.values()).most_common(1)[0][0]
            others = [fit for fit in self.fits.values() if shared[fit.entry.group] != code]
            codes = shared[grid.group[self.frame.entries]]
            if len(others) <= len(self.fits) // 5 and not any(fit.is_first for fit in others) and (codes != code).any():
                self.is_free = self.is_free & (codes == code)
                self.likeness = np.where(self.is_free, self.likeness, -1)
                self.cost += math.log(len(key.values))
                self.fits, self.misses = {}, {}
                self._match()

    def _match(self) -> None:
        frame, cells = self.frame, self.line.cells.tolist()
        fitting = np.where(self.agrees, self.likeness, -1)
        best, likeliest = fitting.argmax(axis=1), self.likeness.argmax(axis=1)
        is_taken = np.zeros(len(frame.entries), bool)
        for place in np.flatnonzero(fitting.max(axis=1) >= 0).tolist():
            at, likeness, own = best[place], self.likeness[place], self.own[place]
            rivals = np.count_nonzero((likeness >= likeness[at]) & ~self.agrees[place])
            is_named = bool(own[at] > 0 and own[at] >= own[self.is_free[place]].max())
            if self._is_overruled(place, at):
                continue
            chance = min(1, float(self._chances[place]) * (1 + rivals))
            self.fits[cells[place]] = CellFit(self.entry(at), chance, is_named, not rivals)
            is_taken |= (likeness == likeness[at]) & is_named
        for place, at in enumerate(likeliest.tolist()):
            if cells[place] not in self.fits and self.own[place, at] and self.is_free[place, at] and not is_taken[at]:
                # A row may hold percentages beside fractions, which its columns then give.
                size = abs(self.entry(at).value * self.factor / (frame.printed.values[cells[place]] or 1))
                if not self.line.is_column and not 0.05 < size < 20:
                    continue
                self.misses[cells[place]] = self.entry(at)
                is_taken[at] = True

    def _is_overruled(self, place: int, at: int) -> bool:
        """Another entry has more of the words of the cell's row or column, and no fewer of the other's."""
        printed, cell = self.frame.printed, self.line.cells[place]
        by_row, by_column = self.frame.by_row[printed.row_of[cell]], self.frame.by_column[printed.column_of[cell]]
        # A stray word of a long label says little.
        is_of_row = (by_row > by_row[at]) & (2 * by_row > printed.telling_in_rows[printed.row_of[cell]])
        is_likelier = (by_row >= by_row[at]) & (by_column >= by_column[at]) & (is_of_row | (by_column > by_column[at]))
        return bool((is_likelier & self.is_free[place] & self._is_unclaimed).any())

    def entry(self, at: int) -> GridEntry:
        return GridEntry(self.frame.grid, int(self.frame.entries[at]))

    def place(self, cell: int) -> int:
        """Where the table's cell stands in the line."""
        return int(np.flatnonzero(self.line.cells == cell)[0])

    @cached_property
    def fitting(self) -> set[GridEntry]:
        return {fit.entry for fit in self.fits.values()}

    @cached_property
    def common(self) -> frozenset[str]:
        """The words that all the fitting entries have."""
        return frozenset.intersection(*(entry.words for entry in self.fitting))

    @property
    def share(self) -> float:
        return len(self.fits) / max(1, len(self.fits) + len(self.misses))

    @cached_property
    def is_summary(self) -> bool:
        return 2 * sum(fit.entry.is_summary for fit in self.fits.values()) > len(self.fits)

    @property
    def surprise(self) -> float:
        return self.surprise_of(list(self.fits))

    def surprise_of(self, cells: list[int]) -> float:
        """Minus the logarithm of M × P, for the fits of these cells. A number that is printed twice counts once."""
        chances = {self.frame.printed.values[cell]: self.fits[cell].chance for cell in cells}
        named = sum(self.fits[cell].is_named for cell in cells)
        unnamed = len(self.line.cells) - len(self.misses) - sum(fit.is_named for fit in self.fits.values())
        ways = math.comb(named + len(self.misses), named) * math.comb(unnamed, len(cells) - named)
        return -sum(map(math.log, chances.values())) - math.log(ways) - self.cost


def agreeing(printed: SoughtTable, cells: Codes, grid: ValueGrid, entries: Codes, factor: int) -> NDArray[np.bool_]:
    totals, values = printed.totals[cells, None], printed.values[cells, None]
    ours = grid.values[entries] * np.where(totals > 0, 1, factor)
    is_near = np.abs(ours - values) <= printed.steps[cells, None] / 2 + 1e-9 * np.abs(values)
    agrees: NDArray[np.bool_] = is_near & ((totals == 0) | (totals == grid.sizes[entries]))
    return agrees


def trials(spoken: Spoken, rank: int, explained: set[int]) -> list[Trial]:
    """Only readings under which enough of a line's numbers occur are tried. `rank` counts the plainer grids.

    `explained` are the cells that rows give by name, where no other reading is of use.
    """
    frames: dict[tuple[int, int], Frame] = {}
    found = []
    printed, grid = spoken.printed, spoken.grid
    ways = (grid.quantity, grid.kind, grid.group)
    for factor in FACTORS:
        hits = _hits(spoken, factor)
        spoken.steps += 1 + len(hits) // 10
        for line in printed.lines if hits else ():
            cells = [cell for cell in line.cells.tolist() if cell in hits]
            if explained.issuperset(cells) or (len(cells) == 1 and len(line.cells) > 3):
                continue
            for way, code in _promising(printed, {cell: hits[cell] for cell in cells}, ways):
                if (way, code) not in frames:
                    frames[way, code] = Frame(spoken, np.flatnonzero(ways[way] == code)[:LARGEST_FRAME])
                trial = Trial(frames[way, code], line, factor)
                spoken.steps += 3 + len(trial.fits) // 8 + len(printed.texts) * len(trial.frame.entries) // 20_000
                if trial.fits and trial.share > 0.5 and (rivals := _rivals(trial, way)):
                    trial.cost += math.log(rivals)
                    found.append(trial)
    # The lines that a grid gives share the choice of it.
    given = {trial.line for trial in found if trial.surprise > 4}
    for trial in found:
        trial.cost += math.log(rank + 1) / max(1, sum(line.is_column == trial.line.is_column for line in given))
    return found


def _hits(spoken: Spoken, factor: int) -> dict[int, Codes]:
    """For each cell, the entries that give its number. Where many do, only those that its labels speak of."""
    printed, grid = spoken.printed, spoken.grid
    scale = np.where(printed.totals > 0, 1, factor)
    slack = printed.steps / 2 + 1e-9 * np.abs(printed.values)
    starts = np.searchsorted(grid.ascending, (printed.values - slack) / scale)
    ends = np.searchsorted(grid.ascending, (printed.values + slack) / scale, "right")
    hits = {}
    for cell in np.flatnonzero(ends > starts).tolist():
        entries = grid.order[starts[cell] : ends[cell]]
        if printed.totals[cell]:
            entries = entries[grid.sizes[entries] == printed.totals[cell]]
        if len(entries) > MOST_HITS:
            likeness = spoken.of_cell(cell, entries)
            entries = entries[likeness >= max(1, likeness.max() - 1)]
        if len(entries):
            hits[cell] = entries
    return hits


def _promising(printed: SoughtTable, hits: dict[int, Codes], ways: tuple[Codes, ...]) -> list[tuple[int, int]]:
    """The frames that hold the most telling of a line's numbers."""
    count, entries = len(printed.cells), np.concatenate(list(hits.values()))
    owners = np.repeat(list(hits), [len(each) for each in hits.values()])
    weighed = []
    for way, codes in enumerate(ways):
        pairs = np.unique(codes[entries] * count + owners)
        weights = np.bincount(pairs // count, printed.surprises[pairs % count])
        weighed += [(-weights[code], way, code) for code in np.argsort(-weights, kind="stable")[:MOST_FRAMES].tolist()]
    least = max(2.5, -0.6 * min(weighed)[0])
    found: dict[bytes, tuple[int, int]] = {}
    for weight, way, code in sorted(weighed):
        if -weight > least:
            found.setdefault(entries[ways[way][entries] == code].tobytes(), (way, code))
    return list(found.values())[:MOST_FRAMES]


def _rivals(trial: Trial, way: int) -> int:
    """How many frames were as likely by name. None at all if no word speaks for this one."""
    grid, printed = trial.frame.grid, trial.frame.printed
    cell, fit = next(iter(trial.fits.items()))
    labels = printed.columns[printed.column_of[cell]] if trial.line.is_column else printed.rows[printed.row_of[cell]]
    named = sum(each.is_named for each in trial.fits.values())
    if not all(may_show(printed, at, each.entry) for at, each in trial.fits.items()):
        return 0
    if way == 2:
        shared = sum(
            (np.bitwise_count(grid.group_masks(label)).astype(int) for label in labels),
            np.zeros(len(grid.grouping.firsts), int),
        )
        are_said = [is_said(printed, cell, each.entry) for cell, each in trial.fits.items()]
        return int(np.count_nonzero(shared >= shared[fit.entry.group])) * (2 * sum(are_said) > len(are_said))
    texts = (*labels, printed.caption)
    counts = [np.bitwise_count(grid.quantity_masks(text) & ~bits_of(text, FILLERS)) for text in texts]
    shared = np.sum(counts[:-1], axis=0) + 0.01 * counts[-1]
    own = shared[grid.quantity[fit.entry.place]]
    if own:
        return len(set(grid.kind[shared[grid.quantity] >= own].tolist()))
    if fit.entry.quantity.is_usual and named:
        return 3
    return (int(grid.kind.max()) + 1) * (named > 1 or fit.entry.quantity.is_usual)


def may_show(printed: SoughtTable, cell: int, entry: GridEntry) -> bool:
    """An extreme, or a column that we derived, is shown only under a label that says so."""
    if entry.quantity.metric in ("min", "max"):
        return bool(_EXTREME.search(" ".join(printed.cells[cell].column + printed.cells[cell].row[-1:])))
    return not entry.quantity.needs_naming or is_said(printed, cell, entry)


def is_said(printed: SoughtTable, cell: int, entry: GridEntry, *, rows: bool = False) -> bool:
    """Whether one of the cell's labels, or of its row's alone, has a word of the entry's quantity."""
    labels = printed.rows[printed.row_of[cell]] + (() if rows else printed.columns[printed.column_of[cell]])
    return any(entry.grid.quantity_masks(label)[entry.grid.quantity[entry.place]] for label in labels)
