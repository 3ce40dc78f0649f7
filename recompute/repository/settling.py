"""From the trials of one table to its ties: which readings are believed, and which of their fits."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from recompute.plan.claim import ChosenBy
from recompute.propose.evidence import RISK
from recompute.repository.accusing import add_expected
from recompute.repository.matches import Match, Settled
from recompute.repository.naming import likeliest, rests_on
from recompute.repository.printed import SoughtTable
from recompute.repository.trials import GridEntry, Trial
from recompute.survey.family import Family

MOST_USED = 200


def settle(printed: SoughtTable, trials: Iterable[Trial], searched: int) -> Settled:
    """`searched` is the number of families that were tried."""
    settled, ordered = Settled(), _best_first(_believed(trials, searched))
    for is_summary in (False, True):
        own = [trial for trial in ordered if trial.is_summary == is_summary]
        _take(settled, own)
        add_expected(settled, [trial for trial in own if _is_used(settled, trial)][:MOST_USED], ordered)
    for trial in ordered:
        for cell in settled.untied(trial.fits):
            if trial.fits[cell].is_named and trial.fits[cell].chance <= RISK and len(trial.fits) > 2:
                _tie(settled, trial, cell)
    _drop_lone_copies(settled, printed)
    _look_beside(settled, printed)
    _drop_strays(settled, printed)
    _drop_loners(settled, printed)
    return settled


def _believed(trials: Iterable[Trial], searched: int) -> list[Trial]:
    """Those of the families that give more of the table than chance would."""
    by_family: dict[Family, list[Trial]] = defaultdict(list)
    for trial in trials:
        by_family[trial.frame.grid.grouping.family].append(trial)
    needed = math.log(max(1, searched) / RISK)
    return [trial for own in by_family.values() if _surprise(own) >= needed for trial in own]


def _surprise(trials: Sequence[Trial]) -> float:
    """That of the best lines that share no cell, less what so many lines would give by chance."""
    total, taken = 0.0, set[int]()
    for trial in sorted(trials, key=lambda trial: -trial.surprise):
        if trial.surprise > 2 and taken.isdisjoint(trial.fits):
            total += trial.surprise - 2
            taken.update(trial.fits)
    return total + 2 - math.log(len(trials[0].frame.printed.lines))


def _best_first(trials: Sequence[Trial]) -> list[Trial]:
    stated = [trial for trial in trials if trial.is_summary]
    kept = [trial for trial in trials if trial.is_summary or not any(_covers(other, trial) for other in stated)]
    return sorted(kept, key=lambda trial: (trial.is_summary, -len(trial.fits), -round(trial.surprise)))


def _covers(summary: Trial, trial: Trial) -> bool:
    """Rows beat a summary, unless they only average what it states, or give a few of its numbers and miss others."""
    if not summary.fits.keys() >= trial.fits.keys():
        return False
    is_weak = bool(trial.misses) or not all(fit.is_named for fit in trial.fits.values())
    if is_weak and 2 * trial.surprise < summary.surprise:
        return True
    return all(fit.entry.quantity.column is summary.fits[at].entry.quantity.column for at, fit in trial.fits.items())


def _take(settled: Settled, trials: Sequence[Trial]) -> None:
    """Each cell goes to the first trial that fits it, and is tied if its names or its mates bear that out."""
    taken: dict[int, Trial] = {}
    for trial in trials:
        cells = [cell for cell in settled.untied(trial.fits) if cell not in taken and not _is_odd(trial, cell)]
        if _stands_alone(trial, cells, taken.values()):
            taken |= dict.fromkeys(cells, trial)
    settled.witnesses |= taken
    for cell, trial in taken.items():
        if _is_beyond_chance(settled, trial, cell):
            _tie(settled, trial, cell)
    settled.witnesses = {cell: trial for cell, trial in settled.witnesses.items() if cell in settled.ties}


def _is_odd(trial: Trial, cell: int) -> bool:
    """It fits, say, the validation split, where all the others are of the test split and it could be too."""
    fit = trial.fits[cell]
    if fit.is_first or len(trial.fits) < 4 or len(trial.fits) > 60:
        return False
    usual = frozenset.intersection(*(other.entry.words for at, other in trial.fits.items() if at != cell))
    return not usual <= fit.entry.words and fit.is_named and bool(likeliest(trial, cell, usual))


def _stands_alone(trial: Trial, cells: list[int], earlier: Iterable[Trial]) -> bool:
    """A further reading of a line needs evidence of its own, or a misprint could choose one that suits it."""
    if not cells or trial.surprise_of(cells) <= 1:
        return False
    if len(trial.fits) == 1:
        return not any(cells[0] in other.misses for other in earlier)
    return len(cells) > 1


def _is_beyond_chance(settled: Settled, trial: Trial, cell: int) -> bool:
    fit = trial.fits[cell]
    if fit.is_named and fit.is_first:
        return True
    mates = map(settled.fit, settled.mates(trial, cell))
    alike = [mate.chance for mate in mates if _is_same_subject(trial, fit.entry, mate.entry)]
    return fit.chance * math.prod(alike[:3]) <= (3 if fit.is_named else 1) * RISK


def _is_same_subject(trial: Trial, entry: GridEntry, other: GridEntry) -> bool:
    if (entry.grid.grouping, entry.group) == (other.grid.grouping, other.group) and not entry.family.is_whole_files:
        return True
    own = entry.words - trial.common
    return own <= other.words and (bool(own) or entry.files == other.files)


def _tie(settled: Settled, trial: Trial, cell: int) -> None:
    settled.ties[cell] = Match(trial.fits[cell].entry, trial.factor, rests_on(trial, cell))


def _is_used(settled: Settled, trial: Trial) -> bool:
    """Most of its fits are ties, by it or by a trial of the lines that cross it."""
    same = [cell for cell, fit in trial.fits.items() if cell in settled.ties and settled.ties[cell].entry == fit.entry]
    return 2 * len(same) > len(trial.fits)


def _look_beside(settled: Settled, printed: SoughtTable) -> None:
    """For a column that no reading fits: the entries of a neighbouring cell's frame that its heading names."""
    for mate, trial in settled.witnesses.items():
        frame, row = trial.frame, printed.row_of[mate]
        for cell in settled.untied(np.flatnonzero(printed.row_of == row).tolist()) if trial.line.is_column else ():
            at = frame.position(trial.fits[mate].entry.place)
            shared = np.where(frame.by_row[row] >= frame.by_row[row, at], frame.by_column[printed.column_of[cell]], 0)
            if shared.max() > shared[at] > 0 and np.count_nonzero(shared == shared.max()) == 1:
                tie = Match(trial.entry(int(shared.argmax())), trial.factor, ChosenBy.EVIDENCE, agrees=False)
                settled.nearest.setdefault(cell, tie)


def _drop_lone_copies(settled: Settled, printed: SoughtTable) -> None:
    """Of two rows that show one entry, a row with no other tie may be another system that scores the same."""
    ties = settled.ties
    in_row = Counter(printed.row_of[cell] for cell in ties)
    most: dict[GridEntry, int] = defaultdict(int)
    for cell, tie in ties.items():
        most[tie.entry] = max(most[tie.entry], in_row[printed.row_of[cell]])
    for cell in [cell for cell, tie in ties.items() if in_row[printed.row_of[cell]] == 1 < most[tie.entry]]:
        del ties[cell]


def _drop_strays(settled: Settled, printed: SoughtTable) -> None:
    """In a column that mostly could not be reproduced, a fit or two are another column's numbers."""
    column_of = printed.column_of
    missed = Counter(column_of[cell] for cell in settled.untied(settled.nearest))
    tied = Counter(column_of[cell] for cell in settled.ties)
    for cell in [cell for cell in settled.ties if tied[column_of[cell]] <= 2 < missed[column_of[cell]]]:
        del settled.ties[cell]


def _drop_loners(settled: Settled, printed: SoughtTable) -> None:
    """Any cell of a large table could have been the one that fits by chance."""
    ties = settled.ties
    rows, columns = (Counter(line[cell] for cell in ties) for line in (printed.row_of, printed.column_of))
    for cell in [cell for cell in ties if rows[printed.row_of[cell]] == columns[printed.column_of[cell]] == 1]:
        if printed.chances[cell] * (len(printed.cells) - len(ties)) > 10 * RISK:
            del ties[cell]
