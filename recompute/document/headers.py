"""The columns that each title of a header stands over, where only its place on the page tells."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from math import inf

from recompute.document.columns import Extent, Line, Phrase, nearest, parted, under

# The first and last column of a title.
Title = tuple[int, int, Phrase]
Titles = list[Title]
WIDEST = 40


def header_titles(lines: Sequence[Line], columns: Sequence[Extent], first_data: int) -> list[Titles]:
    """From the lowest line up, since a title spans only columns that have titles below it."""
    placed: list[Titles] = []
    below: dict[int, Phrase] = {}
    for line in reversed(lines):
        wide = _with_titles(columns, below)
        parts = [part for phrase in line.phrases for part in _titles_in(phrase, line, columns, below)]
        titles = [_own_columns(part, columns) for part in parts]
        if below:
            free = {at for at in below if at >= first_data}
            # A rule with no titles under it only ends the header.
            over = [(a, b) for a, b in line.underlines if any(a < title.middle < b for title in below.values())]
            ruled = _between_rules(titles, replace(line, underlines=over), wide)
            titles = ruled or _over_repeats(titles, below) or _centred(titles, wide, below, free, line.size)
        placed.append(titles)
        # A title with none below it, above the lowest line, is centred beside the others and under none of them.
        spans = [title for title in titles if not below or title[0] in below]
        below = {at: phrase for first, last, phrase in spans for at in range(first, last + 1)} | below
    return placed[::-1]


def _titles_in(phrase: Phrase, line: Line, columns: Sequence[Extent], below: dict[int, Phrase]) -> list[Phrase]:
    """Titles may be only a space apart. Then each is centred on its column, as words of one title would not be."""
    close = parted(phrase, columns, 0)
    offsets = [abs(part.middle - sum(columns[nearest(columns, part)]) / 2) for part in close]
    if line.space and max(offsets) < line.size / 25:
        return close
    is_over_titles = any(at in below for at in under(columns, phrase))
    return [phrase] if is_over_titles or line.bars else parted(phrase, columns, line.space)


def _with_titles(columns: Sequence[Extent], below: dict[int, Phrase]) -> list[Extent]:
    """A column is as wide as its numbers or its own title."""
    shared = list(below.values())
    return [
        (min(left, title.left), max(right, title.right))
        if (title := below.get(at)) and shared.count(title) == 1
        else (left, right)
        for at, (left, right) in enumerate(columns)
    ]


def _own_columns(phrase: Phrase, columns: Sequence[Extent]) -> tuple[int, int, Phrase]:
    touched = under(columns, phrase)
    return touched[0], touched[-1], phrase


def _between_rules(titles: Titles, line: Line, columns: Sequence[Extent]) -> Titles:
    """Each title takes the columns over its underline or between its upright rules. Several there share them out."""
    cells = list(pairwise([-inf, *sorted(line.bars), inf])) if line.bars else []
    done: dict[Phrase, tuple[int, int, Phrase]] = {}
    for left, right in [*cells, *line.underlines]:
        inside = [at for at, (start, end) in enumerate(columns) if left < (start + end) / 2 < right]
        rivals = [title for title in titles if left < title[2].middle < right]
        is_alone = len(rivals) == 1 and inside and inf not in (-left, right)
        if is_alone and (left, right) not in line.underlines:
            # Far to the right between upright rules, it is the first line of its own column's title.
            is_alone = rivals[0][2].middle < left + 0.7 * (right - left) or len(inside) == 1
        if is_alone:
            done[rivals[0][2]] = inside[0], inside[-1], rivals[0][2]
        else:
            done = {title[2]: title for title in _best_spans(rivals, columns, set(inside), line.size)} | done
    return [done.get(title[2], title) for title in titles] if done else []


def _over_repeats(titles: Titles, below: dict[int, Phrase]) -> Titles:
    """If each title begins a group of titles that repeat, it takes that group."""
    flush = list(pairwise([*(first for first, _, _ in titles), max(below) + 1]))
    repeats = {tuple(below[at].text if at in below else "" for at in range(*span)) for span in flush}
    if len(titles) > 1 and len(repeats) == 1 and all(len(texts) > 1 and all(texts) for texts in repeats):
        return [(first, stop - 1, title[2]) for (first, stop), title in zip(flush, titles, strict=True)]
    return []


def _centred(titles: Titles, columns: list[Extent], below: dict[int, Phrase], free: set[int], size: float) -> Titles:
    """A title is centred over its own. Over one, it may be that title's first line."""
    spread = _best_spans(titles, columns, free, size)
    lower = [[below[at].text for at in range(first, last + 1) if at in below] for first, last, _ in spread]
    if free <= {at for first, last, _ in spread for at in range(first, last + 1)}:
        return spread
    return [
        own if own[0] == own[1] and _is_aligned(own, wide, columns, size) and lower.count(texts) < 2 else wide
        for own, wide, texts in zip(titles, spread, lower, strict=True)
    ]


def _is_aligned(own: Title, wide: Title, columns: Sequence[Extent], size: float) -> bool:
    """It lines up with its own column, and no worse than it is centred over several."""
    phrase, (left, right) = own[2], columns[own[0]]
    offset = min(map(abs, (phrase.left - left, phrase.right - right, phrase.middle - (left + right) / 2)))
    off_centre = abs(phrase.middle - (columns[wide[0]][0] + columns[wide[1]][1]) / 2)
    return offset < size / 4 and offset <= off_centre + size / 50


def _best_spans(titles: Titles, columns: Sequence[Extent], free: set[int], size: float) -> Titles:
    """The spans that cover most columns, with each title near the middle of its own."""

    @cache
    def best(index: int, start: int) -> tuple[float, tuple[tuple[int, int], ...]]:
        if index == len(titles):
            return 0, ()
        low, high, phrase = titles[index]
        stop = titles[index + 1][0] if index + 1 < len(titles) else len(columns)
        options = [(0.0, low, high)]
        for first in range(max(start, low - WIDEST), high + 1):
            for last in range(max(first, low), min(stop, high + WIDEST)):
                off = abs((columns[first][0] + columns[last][1]) / 2 - phrase.middle)
                if off < 2 * size and first <= low and high <= last and free.issuperset(range(first, last + 1)):
                    options.append((last - first + 1 - 2 * off / size, first, last))
        return max(
            (gain + rest[0], ((first, last), *rest[1]))
            for gain, first, last in options
            for rest in [best(index + 1, last + 1)]
        )

    if len(titles) > WIDEST:
        return titles
    return [(first, last, title[2]) for (first, last), title in zip(best(0, 0)[1], titles, strict=True)]
