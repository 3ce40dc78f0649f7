"""The cells that no reading fits. One is accused only under a reading that its neighbours bear out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from recompute.plan.claim import ChosenBy
from recompute.printed.number import Role
from recompute.repository.matches import Match, Settled
from recompute.repository.naming import by_analogy, by_name
from recompute.repository.printed import SoughtTable
from recompute.repository.trials import GridEntry, Trial

# Of the named cells of a line, the share that must agree before another may differ.
CLEAR_MAJORITY = 0.66


class _Expectation(NamedTuple):
    trial: Trial
    match: Match
    # Its neighbours lead to the entry, whether or not its names do.
    is_analogous: bool


def add_expected(settled: Settled, used: Sequence[Trial], every: Sequence[Trial]) -> None:
    """What the readings in use give for the other cells of their lines: a tie, or else the nearest reading."""
    expected = _expectations(settled, used)
    settled.ties |= {cell: each.match for cell, each in expected.items() if each.match.agrees}
    missed = {cell: each for cell, each in expected.items() if not each.match.agrees}
    shown = Counter(match.entry for match in (*settled.ties.values(), *(miss.match for miss in missed.values())))
    for cell, (_, match, _) in missed.items():
        rivals = _rivals(cell, every)
        is_excused = shown[match.entry] > 1 or _is_given_otherwise(missed[cell], rivals)
        if not _may_accuse(cell, missed, settled, is_excused=is_excused):
            settled.nearest.setdefault(cell, match)
            continue
        settled.ties[cell] = match
        if not match.entry.is_summary and (stated := [entry for entry in rivals if entry.is_summary]):
            settled.stated[cell] = stated[0]


def _expectations(settled: Settled, used: Sequence[Trial]) -> dict[int, _Expectation]:
    found = {}
    for trial in used:
        for cell in settled.untied(trial.line.cells.tolist()):
            if cell not in found and (expected := _expected(trial, cell, settled)):
                found[cell] = expected
    return found


def _expected(trial: Trial, cell: int, settled: Settled) -> _Expectation | None:
    """The one entry that a cell's names or its neighbours lead to."""
    analogous, named = by_analogy(trial, cell, settled), by_name(trial, cell)
    if (entry := analogous or named) is None or (named and named != entry):
        return None
    agrees = bool(trial.agrees[trial.place(cell), trial.frame.position(entry.place)])
    link = ChosenBy.EVIDENCE if named else ChosenBy.VALUE
    return _Expectation(trial, Match(entry, trial.factor, link, agrees), bool(analogous))


def _rivals(cell: int, trials: Sequence[Trial]) -> list[GridEntry]:
    """Those that the cell names under other readings, and that give its number."""
    fits = (trial.fits[cell] for trial in trials if cell in trial.fits and len(trial.fits) > 1)
    return [fit.entry for fit in fits if fit.is_named]


def _is_given_otherwise(miss: _Expectation, rivals: Sequence[GridEntry]) -> bool:
    """Only rows that many cells bear out are believed against a summary file that states the printed number."""
    trial, entry = miss.trial, miss.match.entry
    is_strong = trial.share >= 0.8 and len(trial.fits) >= 5 and not entry.quantity.is_count and not entry.is_summary
    return any(not (rival.is_summary and is_strong) for rival in rivals)


def _may_accuse(cell: int, missed: dict[int, _Expectation], settled: Settled, *, is_excused: bool) -> bool:
    trial, match, _ = missed[cell]
    printed, in_line = trial.frame.printed, [other for other in trial.line.cells.tolist() if other in missed]
    # A reading that misses often is not the authors'. One value is likelier to be the wrong one than a mean is.
    if len(in_line) > max(2, len(trial.fits) * (0.05 if match.entry.is_summary else 0.15)):
        return False
    if any(_is_swap(printed, cell, other, missed) for other in in_line):
        return True
    return not is_excused and _is_borne_out(cell, missed, settled) and is_comparable(printed, cell, match)


def _is_borne_out(cell: int, missed: dict[int, _Expectation], settled: Settled) -> bool:
    """By its own line, and by the one that crosses it."""
    trial, _, is_analogous = missed[cell]
    tied = Counter(trial.along[other] for other in settled.ties)
    crossing = np.flatnonzero(trial.across == trial.across[cell]).tolist()
    # A cell that is left in a line with ties is a miss too, though that line's reading was too poor to be used.
    missing = sum(other in missed or (other not in settled.ties and tied[trial.along[other]] > 1) for other in crossing)
    mates = sum(not settled.fit(mate).entry.quantity.is_count for mate in settled.mates(trial, cell))
    if is_analogous and mates > 2 and missing == 1:
        # Among few rows, the crossing line is enough.
        return True
    is_clear = trial.share >= CLEAR_MAJORITY and (is_analogous or len(trial.fits) > 2)
    return is_clear and (mates >= missing or (missing == 1 and len(trial.fits) > 2))


def _is_swap(printed: SoughtTable, cell: int, other: int, missed: dict[int, _Expectation]) -> bool:
    def gives(one: int, shown: int) -> bool:
        tie = missed[one].match
        value = tie.entry.value * (1 if printed.totals[shown] else tie.factor)
        return bool(abs(value - printed.values[shown]) <= printed.steps[shown] / 2 + 1e-9)

    return cell != other and gives(cell, other) and gives(other, cell) and printed.chances[cell] < 0.1


def is_comparable(printed: SoughtTable, cell: int, tie: Match) -> bool:
    """A number of another size is more often in another unit, or of another thing, than misprinted."""
    if tie.entry.is_summary and Role.SPREAD in printed.cells[cell].printed.roles:
        return False
    if (pairing := tie.entry.quantity.pairing) and pairing.rule:
        # The authors took the answers from the replies by a rule of their own.
        return False
    if printed.totals[cell]:
        return bool(printed.totals[cell] == tie.entry.grid.sizes[tie.entry.place])
    slack = printed.steps[cell] / 2 + 1e-9
    if any(abs(mean * tie.factor - printed.values[cell]) <= slack for mean in _namesakes_means(tie.entry)):
        return False
    ours, theirs = abs(tie.entry.value * tie.factor), abs(printed.values[cell])
    return bool(max(ours, theirs) <= 9 * min(ours, theirs) + 9 * printed.steps[cell])


def _namesakes_means(entry: GridEntry) -> Iterator[float]:
    """Over the same rows, of the columns that end in the same name, as two judges' verdicts do."""
    column = entry.quantity.column
    if column is None or entry.is_summary or entry.quantity.metric != "mean":
        return
    rows = np.intersect1d(entry.grid.grouping.rows(entry.group), column.rows[~np.isnan(column.numbers)])
    for other in entry.family.columns.values():
        if other is not column and other.last_name == column.last_name and other.is_measure:
            numbers = other.numbers[np.isin(other.rows, rows) & ~np.isnan(other.numbers)]
            if len(numbers):
                yield float(numbers.mean())
