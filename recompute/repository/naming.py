"""Which entry of a trial a cell's words lead to, and so what its tie rests on."""

from statistics import median

import numpy as np

from recompute.plan.claim import ChosenBy
from recompute.repository.matches import Settled
from recompute.repository.trials import GridEntry, Trial, agreeing, is_said
from recompute.repository.words import FILLERS, GENERIC, bits_of, words


def rests_on(trial: Trial, cell: int) -> ChosenBy:
    """Of a cell that fits: whether names lead to its entry and to no other, or only its value does."""
    fit = trial.fits[cell]
    is_alone = fit.is_first or likeliest(trial, cell, trial.common) == [fit.entry]
    is_contested = (trial.line.is_column and _has_namesake(trial, cell)) or _is_against_caption(trial, cell)
    return ChosenBy.EVIDENCE if is_alone and _is_named(trial, cell) and not is_contested else ChosenBy.VALUE


def _is_named(trial: Trial, cell: int) -> bool:
    frame, printed, fit = trial.frame, trial.frame.printed, trial.fits[cell]
    is_said_by_row = is_said(printed, cell, fit.entry, rows=True)
    is_named = fit.is_named or (fit.is_first and is_said_by_row) or len(frame.entries) == 1
    if trial.line.is_column:
        return is_named
    shares_a_word = frame.by_row[printed.row_of[cell], frame.position(fit.entry.place)] > 0
    is_of_row = shares_a_word or is_said_by_row or len(frame.grid.grouping.firsts) == 1
    return is_of_row and (is_named or is_said(printed, cell, fit.entry))


def _has_namesake(trial: Trial, cell: int) -> bool:
    """Another row of the column names the entry as well, and none better, so the two could change places."""
    entry, values = trial.fits[cell].entry, trial.frame.printed.values
    at = trial.frame.position(entry.place)
    likeness, cells = trial.likeness[:, at], trial.line.cells
    is_as_like = (likeness >= likeness[cells == cell]) & (likeness == trial.likeness.max(axis=1))
    namesakes = cells[is_as_like & (trial.own[:, at] > 0) & (values[cells] != values[cell])].tolist()
    if namesakes and not _gaps(trial, cell, entry)[0]:
        # The entry has every word of this row's, so a row with a word more names it worse.
        return any(not _gaps(trial, other, entry)[0] for other in namesakes)
    return bool(namesakes)


def _is_against_caption(trial: Trial, cell: int) -> bool:
    """For most of the line, the caption speaks of other rows. So two tables could have changed places."""
    if not _has_rival_by_caption(trial, cell):
        return False
    cells = list(trial.fits)[:12]
    return 2 * sum(_has_rival_by_caption(trial, each) for each in cells) > len(cells)


def _has_rival_by_caption(trial: Trial, cell: int) -> bool:
    """Another group has the labels' words too and more of the caption's, and gives another number."""
    printed, entry = trial.frame.printed, trial.fits[cell].entry
    grid, shown = entry.grid, printed.cells[cell]
    said = grid.group_masks(printed.caption) & ~bits_of(printed.caption, GENERIC)
    is_rival = (said & said[entry.group] == said[entry.group]) & (said != said[entry.group])
    for masks in map(grid.group_masks, (*shown.row, *shown.column)):
        is_rival &= masks & masks[entry.group] == masks[entry.group]
    places = np.flatnonzero(is_rival[grid.group] & (grid.quantity == grid.quantity[entry.place]))
    return not agreeing(printed, np.array([cell]), grid, places, trial.factor).all()


def likeliest(trial: Trial, cell: int, usual: frozenset[str]) -> list[GridEntry]:
    """By name, among the entries that have all the `usual` words."""
    place = trial.place(cell)
    own = np.where(trial.is_free[place], trial.own[place], -1)
    named = np.flatnonzero(own == own.max())[:200].tolist() if own.max() > 0 else []
    kept = [(trial.likeness[place, at], entry) for at in named if usual <= (entry := trial.entry(at)).words]
    ranks = {entry: (-likeness, len(entry.words)) for likeness, entry in kept}
    best = min(ranks.values(), default=None)
    return [entry for entry, rank in ranks.items() if rank == best]


def by_name(trial: Trial, cell: int) -> GridEntry | None:
    """The likeliest, if its name is as like the cell's labels as those of the fitting cells are like theirs."""
    found = likeliest(trial, cell, trial.common)
    named = [(at, fit.entry) for at, fit in trial.fits.items() if fit.is_named][:40]
    if len(found) != 1 or len(named) < 2 or found[0] in trial.fitting:
        return None
    (lacking, spare), usual = _gaps(trial, cell, found[0]), [_gaps(trial, *each) for each in named]
    is_like = len(lacking) <= median(len(each) for each, _ in usual) and spare <= median(each for _, each in usual)
    # A word that it lacks and another entry has, such as a size, says that it is something else.
    is_other = any(word.isdigit() or len(word) < 3 or trial.frame.grid.group_masks(word).any() for word in lacking)
    return found[0] if is_like and not is_other else None


def _gaps(trial: Trial, cell: int, entry: GridEntry) -> tuple[list[str], int]:
    """The labels' words that the entry lacks, and how many of its own they lack."""
    shown, grid = trial.frame.printed.cells[cell], entry.grid
    labels = shown.row if trial.line.is_column else shown.column
    lacking = []
    for label in labels:
        mask = grid.group_masks(label)[entry.group] | grid.quantity_masks(label)[grid.quantity[entry.place]]
        mask |= bits_of(label, GENERIC)
        lacking += [word for place, word in enumerate(words(label)) if not mask >> place & 1]
    said = "".join(word for label in labels for word in words(label))
    return lacking, sum(word not in said for word in entry.words - trial.common - FILLERS)


def by_analogy(trial: Trial, cell: int, settled: Settled) -> GridEntry | None:
    """The entry that has the words of the cell's line, and those that its mates have and their lines lack."""
    subjects = [_subject(trial, mate, settled) for mate in settled.mates(trial, cell)[:8]]
    wanted = {subject | trial.common for subject in subjects if subject is not None}
    if not wanted or len(trial.fits) < 2:
        return None
    place = trial.place(cell)
    free = np.flatnonzero(trial.is_free[place])
    free = free[np.argsort(-trial.likeness[place, free], kind="stable")[:300]]
    found = [entry for entry in map(trial.entry, free.tolist()) if entry.words in wanted and entry not in trial.fitting]
    return found[0] if len(found) == 1 else None


def _subject(trial: Trial, mate: int, settled: Settled) -> frozenset[str] | None:
    """The words that tell a mate's entry from the others of its line, which runs beside the trial's."""
    entry, along = settled.fit(mate).entry, trial.along
    line = [settled.fit(cell).entry for cell in settled.witnesses if along[cell] == along[mate]][:30]
    line = [each for each in line if each.family is entry.family]
    if len(line) < 2 or entry.quantity.is_count:
        return None
    return entry.words - frozenset.intersection(*(each.words for each in line))
