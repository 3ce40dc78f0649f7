"""Readings that names alone lead to, for the cells that the search left: those of small tables, counts, round numbers.

A line of a table is often of one subject, which is a group of rows, and each line that crosses it of one quantity.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from recompute.plan.claim import ChosenBy, weakest
from recompute.propose.evidence import RISK
from recompute.repository.accusing import is_comparable
from recompute.repository.grid import Quantity, ValueGrid
from recompute.repository.matches import Match, Settled
from recompute.repository.printed import SoughtTable
from recompute.repository.trials import FACTORS, GridEntry, agreeing, may_show
from recompute.repository.words import FILLERS, GENERIC, Masks, bits_of, words
from recompute.survey.family import Codes, FamilyColumn

MOST_CELLS, MOST_ENTRIES, MOST_QUANTITIES = 120, 2_000, 24
# A reading that is further than this from a number, as a ratio, is of something else.
NEAR = 2
# The cells that must fit a reading before another may differ from it.
ENOUGH = 3
_BLAND = FILLERS | {"mean", "avg", "average", "rate", "overall", "value"}
_SCORE = frozenset(("acc", "accuracy", "correct", "pass", "score", "success"))
_THINGS = "(items|tasks|questions|examples|samples|instances|problems|cases|trials|runs|episodes)"
_COUNT = re.compile(rf"(n|no|num|number|count|total)( {_THINGS})?|{_THINGS}")


class _Layout(NamedTuple):
    """For each cell the line of its subject and that of its quantity, and each line's labels."""

    subject_of: Codes
    subjects: list[tuple[str, ...]]
    heading_of: Codes
    headings: list[tuple[str, ...]]


class _Subject(NamedTuple):
    grid: ValueGrid
    group: int
    chosen_by: ChosenBy = ChosenBy.EVIDENCE
    # That of its first tie. A count is of the rows that have it.
    column: FamilyColumn | None = None


class _Reading(NamedTuple):
    """One quantity, for the cells under one heading."""

    matches: dict[int, Match]
    # The quantities that were at least as likely by name, this one included.
    rivals: Sequence[Quantity]
    # It has every word of the heading.
    is_exact: bool

    @property
    def fits(self) -> list[int]:
        return [cell for cell, match in self.matches.items() if match.agrees]

    @property
    def is_of_one_metric(self) -> bool:
        """Its rivals are conventions, such as the macro average and the positive class."""
        return len({(each.metric, each.column, each.pairing) for each in self.rivals}) == 1


def add_named(printed: SoughtTable, settled: Settled, grids: Sequence[ValueGrid], searched: int) -> None:
    """`grids` are the plainest of the likeliest families, and `searched` is the number of families that were tried."""
    by_rows = _Layout(printed.row_of, printed.rows, printed.column_of, printed.columns)
    layouts = by_rows, _Layout(*by_rows[2:], *by_rows[:2])
    if not settled.ties:
        _read_by_names(printed, settled, [(each, grid) for grid in grids for each in layouts], searched)
    readings = []
    for layout in layouts:
        for reading in _readings(printed, layout, _tied_subjects(settled, layout), _wanting(printed, settled, layout)):
            _take(printed, settled, reading)
            readings.append((layout, reading))
    for layout, reading in readings:
        _accuse_lone_miss(printed, settled, layout, reading)


def _accuse_lone_miss(printed: SoughtTable, settled: Settled, layout: _Layout, reading: _Reading) -> None:
    """Where rows give every other cell under its heading, and most in its line, and names alone lead to them."""
    misses = [cell for cell, match in reading.matches.items() if not match.agrees]
    if len(misses) != 1 or misses[0] in settled.ties:
        return
    cell, match = misses[0], reading.matches[misses[0]]

    def are_given(line_of: Codes) -> list[bool]:
        others = [other for other in np.flatnonzero(line_of == line_of[cell]).tolist() if other != cell]
        ties = map(settled.ties.get, others)
        return [bool(tie and tie.agrees and not tie.entry.is_summary) for tie in ties]

    under, beside = are_given(layout.heading_of), are_given(layout.subject_of)
    is_borne_out = all(under) and len(reading.fits) >= ENOUGH and 2 * sum(beside) > len(beside)
    is_named = match.chosen_by is not ChosenBy.VALUE and all(tie.entry != match.entry for tie in settled.ties.values())
    is_plain = not match.entry.is_summary and not match.entry.quantity.is_count and is_comparable(printed, cell, match)
    if is_borne_out and is_named and is_plain and _chance(printed, reading) <= RISK:
        settled.ties[cell] = match
        settled.nearest.pop(cell, None)


def _chance(printed: SoughtTable, reading: _Reading) -> float:
    """M × P. A number counts once."""
    return len(reading.rivals) * math.prod({printed.values[c]: printed.chances[c] for c in reading.fits}.values())


def _read_by_names(
    printed: SoughtTable, settled: Settled, ways: Sequence[tuple[_Layout, ValueGrid]], searched: int
) -> None:
    """The best is taken if chance would not fit so well. Otherwise it is the nearest, if most headings name it."""
    cells = range(min(len(printed.cells), MOST_CELLS))
    tried = [(way[0], list(_readings(printed, way[0], _named_subjects(printed, *way), cells))) for way in ways]
    if not (found := [(layout, readings) for layout, readings in tried if readings]):
        return
    layout, best = max(found, key=lambda pair: (max(0, _surprise(printed, pair[1])), _size(pair[1])))
    is_believed = _surprise(printed, best) >= math.log(max(len(found), searched) / RISK)
    for reading in best:
        if is_believed:
            _take(printed, settled, reading)
        elif 2 * len(best) > len(layout.headings):
            _note_nearest(printed, settled, reading)


def _size(readings: Sequence[_Reading]) -> int:
    return sum(len(reading.matches) for reading in readings)


def _surprise(printed: SoughtTable, readings: Sequence[_Reading]) -> float:
    """Minus the logarithm of M × P. A number counts once, and the metrics of one set of predictions as two at most."""
    fits = {printed.values[cell]: (cell, each.matches[cell].entry) for each in readings for cell in each.fits}
    tried, seen, total = _size(readings), Counter[object](), 0.0
    if len(fits) < 2 or 2 * sum(len(each.fits) for each in readings) <= tried:
        return 0
    for cell, entry in fits.values():
        seen[source := (entry.group, entry.quantity.pairing or cell)] += 1
        total += printed.surprises[cell] * (seen[source] <= 2)
    return total - math.log(math.comb(tried, len(fits)) * math.prod(len(each.rivals) for each in readings))


def _take(printed: SoughtTable, settled: Settled, reading: _Reading) -> None:
    """Most of its cells must fit. With too few to settle a convention, all must, and are at best compatible."""
    chance = _chance(printed, reading)
    is_settled = (reading.is_exact and len(reading.rivals) == 1) or (chance <= RISK and len(reading.fits) > 1)
    is_convention = reading.is_exact and reading.is_of_one_metric and len(reading.fits) == len(reading.matches)
    if 2 * len(reading.fits) > len(reading.matches) and (is_settled or is_convention):
        for cell in reading.fits:
            match = reading.matches[cell]
            if _is_open(settled, cell, by_rows=not match.entry.is_summary):
                settled.ties[cell] = match if is_settled else match._replace(chosen_by=ChosenBy.VALUE)
    _note_nearest(printed, settled, reading)


def _is_open(settled: Settled, cell: int, *, by_rows: bool = True) -> bool:
    """Rows beat a summary."""
    return cell not in settled.ties or (by_rows and settled.ties[cell].entry.is_summary)


def _note_nearest(printed: SoughtTable, settled: Settled, reading: _Reading) -> None:
    for cell in settled.untied(reading.matches) if reading.is_of_one_metric else ():
        match = reading.matches[cell]
        ours, theirs = match.entry.value * match.factor, printed.values[cell]
        if theirs and not match.agrees and 1 / NEAR < ours / theirs < NEAR:
            settled.nearest.setdefault(cell, match)


def _wanting(printed: SoughtTable, settled: Settled, layout: _Layout) -> list[int]:
    """The cells under the headings that have an open one."""
    headings = {layout.heading_of[cell] for cell in range(len(printed.cells)) if _is_open(settled, cell)}
    return [cell for cell, heading in enumerate(layout.heading_of) if heading in headings][: 10 * MOST_CELLS]


def _tied_subjects(settled: Settled, layout: _Layout) -> dict[int, _Subject]:
    """The lines whose ties are all of the same rows, which no heading had a part in choosing."""
    lines: dict[int, list[Match]] = defaultdict(list)
    for cell, tie in sorted(settled.ties.items()):
        entry, line = tie.entry, int(layout.subject_of[cell])
        of_heading = _shared(entry.grid.group_masks, layout.headings[layout.heading_of[cell]], GENERIC)
        of_subject = _shared(entry.grid.quantity_masks, layout.subjects[line], GENERIC)
        if tie.agrees and not of_heading[entry.group] and not of_subject[entry.grid.quantity[entry.place]]:
            lines[line].append(tie)
    found = {}
    for line, ties in lines.items():
        own = [tie for tie in ties if not tie.entry.is_summary] or ties
        if len({tie.entry.rows for tie in own}) == 1:
            entry, link = own[0].entry, weakest(tie.chosen_by for tie in own)
            found[line] = _Subject(entry.grid, entry.group, link, entry.quantity.column)
    return found


def _named_subjects(printed: SoughtTable, layout: _Layout, grid: ValueGrid) -> dict[int, _Subject]:
    """The lines that name one group, which no other names. The caption may name a lone line's, or decide a draw."""
    groups, of_caption = {}, _shared(grid.group_masks, [printed.caption], GENERIC)
    for line, labels in enumerate(layout.subjects[:MOST_CELLS]):
        likeness = 100 * _shared(grid.group_masks, labels, GENERIC)
        is_named = likeness > 0
        if len(layout.subjects) == 1 and not any(set(words(label)) - GENERIC for label in labels):
            is_named = (of_caption > 0) | (len(of_caption) == 1)
        best = np.flatnonzero(likeness + of_caption == (likeness + of_caption).max()).tolist()
        if len(best) == 1 and is_named[best[0]] and _has_a_whole_label(grid, best[0], labels):
            groups[line] = best[0]
    uses = Counter(groups.values())
    return {line: _Subject(grid, group) for line, group in groups.items() if uses[group] == 1}


def _has_a_whole_label(grid: ValueGrid, group: int, labels: Sequence[str]) -> bool:
    telling = {label: bits for label in labels if (bits := ((1 << len(words(label))) - 1) & ~bits_of(label, GENERIC))}
    return not telling or any(grid.group_masks(label)[group] & bits == bits for label, bits in telling.items())


def _shared(masks_of: Callable[[str], Masks], labels: Iterable[str], ignored: frozenset[str]) -> Masks:
    """For each group or quantity, how many of the labels' words it has."""
    counts = [np.bitwise_count(masks_of(label) & ~bits_of(label, ignored)) for label in ("", *labels)]
    total: Masks = np.sum(counts, axis=0, dtype=np.int64)
    return total


def _readings(
    printed: SoughtTable, layout: _Layout, subjects: dict[int, _Subject], cells: Iterable[int]
) -> Iterator[_Reading]:
    """For each heading that names a quantity, the one that fits most cells."""
    options: dict[int, dict[Quantity, dict[int, Match]]] = defaultdict(lambda: defaultdict(dict))
    for cell in cells:
        if subject := subjects.get(int(layout.subject_of[cell])):
            heading = int(layout.heading_of[cell])
            for entry in _called(subject, layout.headings[heading]):
                if may_show(printed, cell, entry):
                    options[heading][entry.quantity][cell] = _match(printed, cell, entry, subject)
    for heading, own in options.items():
        # Quantities that give the same values are one.
        distinct: dict[object, Quantity] = {}
        for quantity in sorted(own, key=_rank):
            distinct.setdefault(tuple((cell, match.entry.value) for cell, match in own[quantity].items()), quantity)
        best = max(distinct.values(), key=lambda quantity: sum(match.agrees for match in own[quantity].values()))
        rivals = [quantity for quantity in distinct.values() if _rank(quantity) <= _rank(best)]
        yield _Reading(own[best], rivals, _is_exact(next(iter(own[best].values())).entry, layout.headings[heading]))


def _rank(quantity: Quantity) -> bool:
    """A column's name stands for its mean, before any other statistic."""
    return quantity.column is not None and quantity.metric != "mean"


def _said(labels: Sequence[str]) -> list[str]:
    return [word for label in labels for word in words(label) if word not in _BLAND]


def _is_exact(entry: GridEntry, labels: Sequence[str]) -> bool:
    """A letter alone is taken for a unit."""
    said = _said(labels)
    if entry.quantity.is_count and _COUNT.fullmatch(" ".join(said)):
        return True
    if entry.quantity.is_usual and _SCORE.issuperset(said):
        return True
    shared = _shared(entry.grid.quantity_masks, labels, _BLAND)[entry.grid.quantity[entry.place]]
    return bool(shared >= sum(len(word) > 1 or word.isdigit() for word in said))


def _called(subject: _Subject, labels: Sequence[str]) -> list[GridEntry]:
    """The subject's entries that have the most of a heading's words, and at least half of them."""
    grid, said = subject.grid, _said(labels)
    places = np.flatnonzero(grid.group == subject.group)[:MOST_ENTRIES]
    entries = (GridEntry(grid, place) for place in places.tolist())
    shared = _shared(grid.quantity_masks, labels, _BLAND)[grid.quantity[places]]
    if _COUNT.fullmatch(" ".join(said)) and not grid.is_stated[places].all():
        found = [each for each in entries if each.quantity.is_count and subject.column in (None, each.quantity.column)]
    elif shared.any() and 2 * shared.max() >= sum(len(word) > 1 for word in said):
        found = [GridEntry(grid, place) for place in places[shared == shared.max()].tolist()]
    else:
        found = [entry for entry in entries if entry.quantity.is_usual] if said and _SCORE.issuperset(said) else []
    return found if len(found) <= MOST_QUANTITIES else []


def _match(printed: SoughtTable, cell: int, entry: GridEntry, subject: _Subject) -> Match:
    """A share may be printed as a percentage."""
    is_share = abs(entry.value) <= 1 and not entry.quantity.is_count and entry.quantity.metric != "sum"
    is_share &= not printed.totals[cell]
    factor = min(FACTORS if is_share else FACTORS[:1], key=lambda each: abs(entry.value * each - printed.values[cell]))
    agrees = agreeing(printed, np.array([cell]), entry.grid, np.array([entry.place]), factor)
    return Match(entry, factor, subject.chosen_by, bool(agrees.item()))
