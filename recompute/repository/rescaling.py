"""Columns that show a mean on another scale: seconds as milliseconds, 1 to 5 as 0 to 100, a hit rate as misses."""

import math
from collections import defaultdict

import numpy as np

from recompute.plan.claim import ChosenBy
from recompute.propose.evidence import RISK
from recompute.repository.matches import Match, Settled
from recompute.repository.printed import SoughtTable
from recompute.repository.selecting import Rescaling
from recompute.repository.trials import GridEntry, is_said

FEWEST_CELLS, MOST_COLUMNS = 4, 60


def add_rescaled(printed: SoughtTable, settled: Settled) -> None:
    """Other cells tie each row to its rows, and the heading names the column. Two cells go to find the scale."""
    ties, groups = settled.ties, dict[int, GridEntry]()
    for cell, tie in ties.items():
        if tie.agrees and not tie.entry.is_summary and tie.entry.quantity.column:
            groups.setdefault(int(printed.row_of[cell]), tie.entry)
    untied = sorted(set(printed.column_of.tolist()) - {printed.column_of[cell] for cell in ties})[:MOST_COLUMNS]
    for column in untied if len(groups) >= FEWEST_CELLS else ():
        means: dict[object, dict[int, GridEntry]] = defaultdict(dict)
        for cell in np.flatnonzero((printed.column_of == column) & (printed.totals == 0)).tolist():
            if mate := groups.get(int(printed.row_of[cell])):
                for place in np.flatnonzero(mate.grid.group == mate.group).tolist():
                    entry = GridEntry(mate.grid, place)
                    if entry.quantity.metric == "mean" and not entry.is_summary and is_said(printed, cell, entry):
                        means[entry.quantity.column][cell] = entry
        for entries in means.values():
            if found := _rescaling(printed, entries, len(means) * len(untied)):
                ties |= {cell: Match(entry, 1, ChosenBy.VALUE, rescaling=found) for cell, entry in entries.items()}
                break


def _rescaling(printed: SoughtTable, entries: dict[int, GridEntry], tried: int) -> Rescaling | None:
    cells, ours = list(entries), np.array([entry.value for entry in entries.values()])
    theirs, low, high = printed.values[cells], ours.argmin(), ours.argmax()
    if len(set(theirs)) < FEWEST_CELLS or ours[low] == ours[high]:
        return None
    times = float(f"{(theirs[high] - theirs[low]) / (ours[high] - ours[low]):.2g}")
    plus = float(f"{np.round(np.mean(theirs - times * ours), 1):.2g}")
    fits = np.abs(times * ours + plus - theirs) <= printed.steps[cells] / 2 + 1e-9 * np.abs(theirs)
    # Between the two ends, a cell that merely rises with the others would fit this often.
    chance = math.prod(sorted(np.minimum(1, 10 * printed.steps[cells] / np.ptp(theirs)))[2 : len(set(theirs))])
    return Rescaling(times, plus) if times and fits.all() and chance * tried <= RISK else None
