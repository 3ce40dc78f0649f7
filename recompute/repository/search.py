"""The search for how a repository's files give its tables. It stops by a count, so it ends alike on any machine."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import zip_longest

from recompute import progress
from recompute.errors import InputError
from recompute.repository.completing import add_named
from recompute.repository.frames import Spoken
from recompute.repository.grid import Grouping, ValueGrid, names_of, naming_keys
from recompute.repository.groupings import groupings
from recompute.repository.importing import DraftPackage
from recompute.repository.matches import Settled
from recompute.repository.metrics import metric_grids, names_a_metric
from recompute.repository.printed import SoughtTable
from recompute.repository.rescaling import add_rescaled
from recompute.repository.settling import settle
from recompute.repository.statistics import cost_of, grid_of, statistics_for
from recompute.repository.trials import Trial, trials
from recompute.repository.words import FILLERS, Names, bits_of
from recompute.survey.family import Family
from recompute.survey.predictions import pairings, with_gold
from recompute.survey.walking import PassedOver

# A step is about a third of a millisecond's work, such as grouping this many cells.
MOST_STEPS, CELLS_IN_A_STEP = 70_000, 5_000
MOST_FAMILIES, MOST_IMPORTS = 40, 6
# So many grids of so many families are also read by their names alone.
PLAIN_GRIDS, PLAIN_FAMILIES = 3, 5


class Search:
    def __init__(self, families: Sequence[Family], scratch: DraftPackage, passed: PassedOver) -> None:
        self._scratch, self._passed, self._left = scratch, passed, MOST_STEPS
        self._families = [
            each for family in families for each in (family, *(() if pairings(family) else with_gold(family, families)))
        ]
        self._columns = {family: Names(list(family.columns)[:20_000]) for family in self._families}
        self._likeness, self._groupings = cache(self._likeness_of), cache(_groupings)
        self._likely = cache(self._likely_for)
        self._trials: dict[SoughtTable, list[Trial]] = {}
        self._explained: dict[SoughtTable, set[int]] = {}
        self._plainest: dict[SoughtTable, list[ValueGrid]] = defaultdict(list)
        # The tables whose search was cut short.
        self.unfinished: list[SoughtTable] = []

    def settled(self, tables: Sequence[SoughtTable]) -> dict[SoughtTable, Settled]:
        """A table that needs less than its share of the steps leaves the rest to the others."""
        found: dict[SoughtTable, Settled] = {}
        with progress.step("searching the files", lambda: 100 * len(found) / max(1, len(tables))):
            for table in tables:
                self._search(table, self._left // min(len(tables) - len(found), 8))
                found[table] = settle(table, self._trials[table], len(self._likely(table)))
        waiting = {family: self._waiting_for(family, found) for family in self._families if pairings(family)}
        likeness = {family: self._likeness(own[0], family) for family, own in waiting.items() if own}
        for family in sorted(likeness, key=lambda family: -likeness[family])[:MOST_IMPORTS]:
            grids = self._metric_grids(family, waiting[family])
            for table in waiting[family] if grids else ():
                for rank, grid in enumerate(grids):
                    self._try(table, grid, rank)
                found[table] = settle(table, self._trials[table], len(self._likely(table)))
        for table, settled in found.items():
            add_named(table, settled, self._plainest[table], len(self._likely(table)))
            add_rescaled(table, settled)
        return found

    def _likely_for(self, table: SoughtTable) -> list[Family]:
        alike = (family for family in self._families if self._likeness(table, family))
        return sorted(alike, key=lambda family: -self._likeness(table, family))[:MOST_FAMILIES]

    def _likeness_of(self, table: SoughtTable, family: Family) -> int:
        """How many of the table's labels share a word with the family's paths, texts or columns."""
        indexes = [self._columns[family], *map(names_of, naming_keys(family))]
        heard = sum(any((names.masks(t) & ~bits_of(t, FILLERS)).any() for names in indexes) for t in table.labels[:80])
        return heard or int(bool(family.playing("prediction")))

    def _search(self, table: SoughtTable, steps: int) -> None:
        """Every family's plainest grid comes before any family's second."""
        self._trials[table], self._explained[table] = [], set()
        statistics, floor = statistics_for(table.labels, table.caption), self._left - steps
        ways: list[tuple[int, Grouping]] = []
        for family in self._likely(table):
            if cost_of(family) and not family.joined and self._left > floor + steps // 2:
                ways += enumerate(own := self._groupings(table, family))
                self._left -= len(table.labels) // 4 + len(own) * (1 + family.size // CELLS_IN_A_STEP)
        for rank, way in sorted(ways, key=lambda pair: pair[0]):
            if len(self._explained[table]) == len(table.cells):
                return
            if self._left < floor:
                self.unfinished.append(table)
                return
            self._left -= 3 + cost_of(way.family) // CELLS_IN_A_STEP
            self._try(table, grid_of(way, statistics), rank)

    def _try(self, table: SoughtTable, grid: ValueGrid, rank: int) -> None:
        if rank < PLAIN_GRIDS and grid.grouping.family in self._likely(table)[:PLAIN_FAMILIES]:
            self._plainest[table].append(grid)
        found = trials(spoken := Spoken(table, grid), rank, self._explained[table])
        self._left -= spoken.steps
        found = [trial for trial in found if trial.surprise > 1]
        self._trials[table] += found
        for trial in found:
            if not trial.is_summary and not trial.misses and trial.surprise > 20:
                self._explained[table].update(cell for cell, fit in trial.fits.items() if fit.is_named and fit.is_first)

    def _waiting_for(self, family: Family, found: dict[SoughtTable, Settled]) -> list[SoughtTable]:
        """The tables that its predictions may yet explain. An import takes a second or more."""

        def is_open(table: SoughtTable) -> bool:
            by_rows = sum(not tie.entry.is_summary for tie in found[table].ties.values())
            is_scored = any(column.is_measure for column in family.playing("score"))
            return by_rows < len(table.cells) and (names_a_metric(table.texts) or not (by_rows or is_scored))

        tables = [table for table in found if self._likeness(table, family) and is_open(table)]
        return sorted(tables, key=lambda table: -self._likeness(table, family))[:12]

    def _metric_grids(self, family: Family, tables: Sequence[SoughtTable]) -> list[ValueGrid]:
        ways = zip_longest(*(self._groupings(table, family) for table in tables))
        ordered = list(dict.fromkeys(way for level in ways for way in level if way))
        try:
            return metric_grids(
                self._scratch, ordered, pairings(family)[:12], [t for each in tables for t in each.texts]
            )
        except InputError as error:
            cause = self._scratch.cause(error)
            self._passed.add("its predictions could not be imported", f"{family.files[0].name} ({cause})")
            return []


def _groupings(table: SoughtTable, family: Family) -> list[Grouping]:
    return groupings(family, [*table.labels[:200], *table.titles], table.caption)
