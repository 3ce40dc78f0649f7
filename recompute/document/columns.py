"""Words at their places on a line, gathered into phrases and columns. Typed text and PDF pages share this."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

from recompute.document.cells import reading_of
from recompute.document.text import Run, plain

Extent = tuple[float, float]
Item = TypeVar("Item")

_OPENS_NUMBER = re.compile(r"[-+−–<>≤≥$]?\.?\d.*(?<![BM])")
_ENDS_NUMBER = re.compile(r".*[\d%)\]*†‡]")
_JOINS = re.compile(r"(?:±|\+/-|/$|%$|[↑↓*∗†‡]+$)")


@dataclass(frozen=True, eq=False)
class Phrase:
    """A word, or several that stand together."""

    runs: tuple[Run, ...]
    left: float
    right: float
    parts: tuple["Phrase", ...] = ()

    @cached_property
    def text(self) -> str:
        return plain(self.runs)

    @cached_property
    def is_number(self) -> bool:
        return bool(reading_of(self.runs))

    @property
    def words(self) -> tuple["Phrase", ...]:
        return self.parts or (self,)

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    def crosses(self, x: float, by: float) -> bool:
        return self.left < x - by and x + by < self.right


def grouped(items: Iterable[Item], goes_on: Callable[[list[Item], Item], bool]) -> list[list[Item]]:
    """The items in order, with a new group wherever one does not go on with the group before it."""
    groups: list[list[Item]] = []
    for item in items:
        if not groups or not goes_on(groups[-1], item):
            groups.append([])
        groups[-1].append(item)
    return groups


def joined(phrases: Sequence[Phrase]) -> Phrase:
    if len(phrases) == 1:
        return phrases[0]
    words = tuple(word for phrase in phrases for word in phrase.words)
    runs = spaced(word.runs for word in words)
    return Phrase(tuple(runs), min(word.left for word in words), max(word.right for word in words), words)


def spaced(parts: Iterable[Sequence[Run]]) -> list[Run]:
    runs: list[Run] = []
    for part in filter(None, parts):
        if runs and not (runs[-1].text.endswith("-") and runs[-1].text[-2:-1].isalpha()):
            place = runs[-1].place
            runs.append(Run(" ", replace(place, span=None) if place.span else place))
        runs += part
    return runs


@dataclass(eq=False)
class Line:
    words: list[Phrase]
    # Its baseline, counted downwards, and the height of its letters.
    y: float
    size: float
    # A wider gap than this parts two cells, as does an upright rule.
    gap: float
    bars: Sequence[float] = ()
    # A wider gap than this may part two cells. In typed text, one space may.
    space: float = 0
    is_ruled_above: bool = False
    # Rules straight under it that do not cross the whole table.
    underlines: list[Extent] = field(default_factory=list)

    @cached_property
    def phrases(self) -> list[Phrase]:
        return [joined(group) for group in grouped(self.words, self._goes_on)]

    def _goes_on(self, words: Sequence[Phrase], word: Phrase) -> bool:
        last, gap = words[-1], word.left - words[-1].right
        if any(last.middle < bar < word.middle for bar in self.bars):
            return False
        if gap <= self.space or (gap <= 3 * self.gap and _are_one_number(last, word)):
            return True
        if gap > self.gap or not _OPENS_NUMBER.fullmatch(word.text):
            return gap <= self.gap
        before = "".join(other.text for other in words[-4:])
        is_open = sum(map(before.count, "([")) > sum(map(before.count, ")]"))
        return is_open or not (_ENDS_NUMBER.fullmatch(last.text) and last.is_number)

    @property
    def has_numbers(self) -> bool:
        return any(phrase.is_number for phrase in self.phrases)

    @cached_property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


def _are_one_number(last: Phrase, word: Phrase) -> bool:
    is_title = word.text == "%" and not _ENDS_NUMBER.fullmatch(last.text)
    return last.text.endswith(("±", "+/-")) or (bool(_JOINS.match(word.text)) and not is_title)


def overlapped(columns: Sequence[Extent], left: float, right: float) -> list[int]:
    return [at for at, (start, end) in enumerate(columns) if left < end and start < right]


def nearest(columns: Sequence[Extent], phrase: Phrase) -> int:
    def distance(at: int) -> float:
        return max(columns[at][0] - phrase.right, phrase.left - columns[at][1])

    return min(range(len(columns)), key=distance)


def under(columns: Sequence[Extent], phrase: Phrase) -> list[int]:
    """The columns that it touches, or else the nearest."""
    return overlapped(columns, phrase.left, phrase.right) or [nearest(columns, phrase)]


def columns_of(rows: Iterable[Sequence[Phrase]]) -> list[Extent]:
    """The fullest rows set the columns. A phrase that reaches over two of them spans, and moves neither."""
    columns: list[Extent] = []
    for row in sorted(rows, key=len, reverse=True):
        for phrase in row:
            touched = overlapped(columns, phrase.left, phrase.right)
            if not touched:
                columns = sorted([*columns, (phrase.left, phrase.right)])
            elif len(touched) == 1:
                start, end = columns[touched[0]]
                columns[touched[0]] = min(start, phrase.left), max(end, phrase.right)
    return columns


def parted(phrase: Phrase, columns: Sequence[Extent], space: float) -> list[Phrase]:
    """A phrase whose words each stand in one column is several cells that a narrow gap had joined."""

    def goes_on(words: Sequence[Phrase], word: Phrase) -> bool:
        return nearest(columns, word) == nearest(columns, words[-1]) or word.left - words[-1].right <= space

    if any(len(overlapped(columns, word.left, word.right)) > 1 for word in phrase.words):
        return [phrase]
    parts = [joined(words) for words in grouped(phrase.words, goes_on)]
    return parts if all(overlapped(columns, part.left, part.right) for part in parts) else [phrase]


def freed(lines: Sequence[Line], titles: Sequence[Phrase]) -> list[list[Phrase]]:
    """A number one space after its row's label is a cell if another row has a cell, or the header a title, there."""
    cells = [phrase for line in lines for phrase in line.phrases[1:] if phrase.is_number]
    known = list({(phrase.left, phrase.right) for phrase in [*cells, *titles[1:]]})

    def split(phrase: Phrase, space: float) -> list[Phrase]:
        words = phrase.words
        for at in range(max(1, len(words) - 3), len(words) * (not phrase.is_number)):
            tail = joined(words[at:])
            is_apart = tail.left - words[at - 1].right > space and not tail.text.startswith("(")
            if is_apart and tail.is_number and overlapped(known, tail.left, tail.right):
                return [joined(words[:at]), tail]
        return [phrase]

    return [[part for phrase in line.phrases for part in split(phrase, line.space)] for line in lines]


def without_strays(columns: list[Extent], rows: Sequence[Sequence[Phrase]], titles: Sequence[Phrase]) -> list[Extent]:
    """A justified label has wide spaces, and its later words seem a column that has no title and few cells."""
    cells: list[list[Phrase]] = [[] for _ in columns]
    for phrase in (phrase for row in rows for phrase in row):
        cells[under(columns, phrase)[0]].append(phrase)
    titled = {under(columns, title)[0] for title in titles}
    kept: list[Extent] = []
    is_labels = False
    for at, (left, right) in enumerate(columns):
        if is_labels and titles and at not in titled and 2 * len(cells[at]) <= len(rows):
            kept[-1] = kept[-1][0], right
        else:
            kept.append((left, right))
            is_labels = 2 * sum(not phrase.is_number for phrase in cells[at]) > len(rows)
    return kept
