"""The numerals that a claim can be about, going by its text and its `where`."""

import re
from bisect import bisect_left
from collections import defaultdict

from recompute.audit.claims import Claim
from recompute.audit.printed import SCALES, Bound, Printed, Quantity
from recompute.scan.manuscript import Manuscript, Span, words
from recompute.scan.numerals import Numeral, parsed, quantities, spelling
from recompute.scan.where import Place, Words, names_of

DISTINCTIVE_DIGITS = 3


def is_distinctive(claim: Claim) -> bool:
    """Enough digits that another number is unlikely to read the same: 18.5% and 145 of 783, not 7, 100% or 50/50."""
    printed = parsed(claim.printed)
    parts = {part.value / part.step for part in quantities(printed) if part.step} if printed else set()
    return sum(len(str(abs(part)).strip("0")) for part in parts) >= DISTINCTIVE_DIGITS


class Finder:
    """The numerals, indexed by everything that a claim can say about one."""

    def __init__(self, manuscript: Manuscript, numerals: list[Numeral]) -> None:
        self.manuscript, self.numerals = manuscript, numerals
        self._starts = [numeral.start for numeral in numerals]
        self._spelt: dict[object, list[Numeral]] = defaultdict(list)
        self._in_row: dict[object, list[Numeral]] = defaultdict(list)
        for numeral in numerals:
            for printed in filter(None, map(parsed, numeral.readings)):
                self._spelt[spelling(printed)].append(numeral)
                if numeral.line.tabs:
                    self._in_row[spelling(printed), tuple(words(numeral.line.label))].append(numeral)
        self._names = {
            sections: {name for heading in sections for name in names_of(heading)}
            for sections in {line.sections for line in manuscript.lines}
        }
        self._headings = set[Words]().union(*self._names.values())
        self._homes: dict[object, list[tuple[Numeral, ...]]] = {}
        self._rows = {tuple(words(line.label)) for line in manuscript.lines if line.tabs}
        self._shared: dict[tuple[Numeral, ...], tuple[Numeral, ...]] = {}

    def within(self, span: Span) -> list[Numeral]:
        """Those that overlap it."""
        first, last = max(0, bisect_left(self._starts, span[0]) - 1), bisect_left(self._starts, span[1])
        return [numeral for numeral in self.numerals[first:last] if numeral.end > span[0]]

    def spelt_like(self, claim: Claim) -> list[Numeral]:
        printed = parsed(claim.printed)
        return [n for n in self._spelt.get(spelling(printed), ()) if _same_unit(claim, printed, n)] if printed else []

    def homes(self, claim: Claim, place: Place) -> list[tuple[Numeral, ...]]:
        """For each section that it names, the numerals that a claim can be about. Equal tuples are one object."""
        sections = frozenset(self._headings.intersection(place.pieces))
        rows = frozenset(self._rows.intersection(place.pieces))
        key = claim.printed, claim.scale, place.quotation, place.row, place.column, place.line, sections, rows
        if key not in self._homes:
            found = self._narrowed(claim, place)
            if rows:
                found = [n for n in found if n.cell is None or tuple(words(n.line.label)) in rows] or found
            by_section = self._by_section(found, sections, may_stray=place.is_pinned or is_distinctive(claim))
            homes = (tuple([n for n in group if n.line.number == place.line] or group) for group in by_section)
            self._homes[key] = [self._shared.setdefault(home, home) for home in homes]
        return self._homes[key]

    def wording(self, claim: Claim, place: Place) -> list[Span]:
        """Where a claim stands that is no numeral: a date, a word, a phrase, or a quotation that it puts in numbers."""
        printed = parsed(claim.printed)
        is_prose = bool(place.quotation) and not re.search(r"(?<![^\W\d])\d", place.quotation)
        if is_prose and (isinstance(printed, Bound) or not is_distinctive(claim)):
            spans = self.manuscript.find(place.quotation)
        else:
            spans = self.manuscript.find(claim.printed) if printed is None else []
        sections = self._headings.intersection(place.pieces)
        return [s for s in spans[:100] if sections & self._names[self.manuscript.line_at(s[0]).sections]] or spans

    def why_not(self, claim: Claim) -> str:
        printed = parsed(claim.printed)
        others = self._spelt.get(spelling(printed), []) if printed else []
        if other := next((n for n in others[:100] if n.is_listed), None):
            return f"it is not where the claim says, though line {other.line.number} has {other.text}"
        return "it is not in the manuscript"

    def _narrowed(self, claim: Claim, place: Place) -> list[Numeral]:
        if (printed := parsed(claim.printed)) is None:
            return []
        key = spelling(printed)
        if place.quotation:
            quoted = dict.fromkeys(n for span in self.manuscript.find(place.quotation) for n in self.within(span))
            found = [n for n in quoted if key in (spelling(p) for p in map(parsed, n.readings) if p)]
        else:
            found = self._spelt.get(key, []) if place.row is None else self._in_row.get((key, place.row), [])
        found = [n for n in found if _same_unit(claim, printed, n)]
        if place.column is not None:
            found = [n for n in found if tuple(words(n.column)) == place.column]
        is_sure = place.is_pinned or is_distinctive(claim)
        return [n for n in found if not n.is_skipped] or (found if is_sure or _is_year(printed) else [])

    def _by_section(self, found: list[Numeral], named: frozenset[Words], *, may_stray: bool) -> list[list[Numeral]]:
        """With "Results, Table 1", those in the table; with "Abstract and Results", those of each."""
        groups: dict[frozenset[Words], list[Numeral]] = defaultdict(list)
        for numeral in found:
            groups[named & self._names[numeral.line.sections]].append(numeral)
        fullest = [names for names in groups if not any(names < other for other in groups)]
        return [groups[names] for names in fullest if names or may_stray or not named]


def _is_year(printed: Printed) -> bool:
    return isinstance(printed, Quantity) and 1900 <= printed.value < 2100


def _same_unit(claim: Claim, printed: Printed, numeral: Numeral) -> bool:
    """A claim of 0.335 is about "0.335 s" but not "0.335%". A cell may leave its unit to the header."""
    mark = quantities(printed)[0].mark
    claimed = mark or SCALES.get(claim.scale.lower())
    shown = quantities(numeral.printed)[0].mark if numeral.printed else None
    if shown is None:
        return mark is None or numeral.cell is not None
    return shown.scale == (claimed.scale if claimed else 1) and (mark is None or mark.units == shown.units)
