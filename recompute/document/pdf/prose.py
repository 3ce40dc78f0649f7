"""A page's columns, and the paragraphs in them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median

from recompute.document.assembly import CAPTION
from recompute.document.columns import Line, Phrase, grouped, spaced
from recompute.document.model import Paragraph
from recompute.document.pdf.words import Word, line_of, rows_of
from recompute.document.text import Run, RunRole

FIGURE = re.compile(r"(?:Figure|Fig\.|FIGURE|Algorithm) ?[A-Z]?\d+\s*(?:[:.|]|[A-Z(])")
_SECTION = re.compile(r"(?P<number>(?:\d\d?|[A-Z])(?:\.\d\d?)*)\.? [A-Z]")


def is_prose(line: Line, width: float) -> bool:
    """Many words in lower case that fill most of the width, with none of a table's wide gaps."""
    gaps = [b.left - a.right for a, b in pairwise(line.words)]
    wordy = sum(word.text[:1].islower() for word in line.words)
    is_even = not gaps or max(gaps) < max(1.15 * line.size, 1.6 * median(gaps) * (max(gaps) < 2 * line.size))
    return wordy >= max(3, len(line.words) / 3) and is_even and line.words[-1].right - line.words[0].left > 0.6 * width


def stretches(row: Sequence[Word]) -> list[Phrase]:
    """Where its phrases lie, allowing for the wide spaces of justified text. They have their words but no text."""
    widest = 0.8 * max(word.size for word in row)
    groups = grouped((word.phrase for word in row), lambda group, word: word.left - group[-1].right <= widest)
    return [Phrase((), group[0].left, max(word.right for word in group), tuple(group)) for group in groups]


def gutter_of(words: Sequence[Word], width: float) -> float | None:
    """The strip near the middle of the page at which lines of prose end on one side and begin on the other."""
    ends, starts = Counter[int](), Counter[int]()
    for row in rows_of(words):
        for phrase in stretches(row):
            if len(phrase.words) >= 4 and 0.25 * width < phrase.right - phrase.left < 0.48 * width:
                ends[round(phrase.right)] += 0.4 * width < phrase.right < 0.52 * width
                starts[round(phrase.left)] += 0.48 * width < phrase.left < 0.6 * width
    (end, left), (start, right) = (max(side.items(), key=lambda e: e[1], default=(0, 0)) for side in (ends, starts))
    if min(left, right) >= 3 and end < start:
        return (end + start) / 2
    return end + 4 if left >= 3 and left >= right else start - 4 if right >= 3 else None


def flows(words: Sequence[Word], gutter: float | None) -> Iterator[list[list[Word]]]:
    """Rows in reading order: what crosses the gutter, then the left column and the right down to the next that does."""
    rows = rows_of(words)
    if gutter is None:
        yield rows
        return
    wide = [any(phrase.crosses(gutter, 2) for phrase in stretches(row)) for row in rows]
    _widen_tables(rows, wide, gutter)
    for is_wide, band in groupby(range(len(rows)), key=wide.__getitem__):
        part = [word for at in band for word in rows[at]]
        yield from map(rows_of, [part] if is_wide else _sides(part, gutter))


def _sides(words: Sequence[Word], gutter: float) -> list[list[Word]]:
    """The words left of the gutter and those right of it, without a side that has none."""
    sides = [word for word in words if word.x <= gutter], [word for word in words if word.x > gutter]
    return [side for side in sides if side]


def _widen_tables(rows: Sequence[Sequence[Word]], wide: list[bool], gutter: float) -> None:
    """A table as wide as the page may have nothing in the gutter. Its right half then has no labels."""
    halves = [list(map(line_of, _sides(row, gutter))) for row in rows]
    is_cells = [not any(is_prose(half, 0) or CAPTION.match(half.text) for half in both) for both in halves]
    for at, both in enumerate(halves):
        if len(both) == 2 and is_cells[at] and all(phrase.is_number for phrase in both[1].phrases[:2]):
            last, first = both[0].phrases[-1], both[1].phrases[0]
            wide[at] = wide[at] or first.left - last.right < (12 if last.is_number else 5) * both[0].size
    for order in (range(len(rows)), range(len(rows) - 1, -1, -1)):
        for before, at in pairwise(order):
            is_near = abs(rows[at][0].y - rows[before][0].y) < 2 * rows[at][0].size
            wide[at] = wide[at] or (wide[before] and is_near and is_cells[at] and is_cells[before])


def paragraphs_of(lines: Sequence[Line], body_size: float) -> Iterator[tuple[Paragraph, Line, Line]]:
    """Each with its first and last line."""
    for group in grouped(lines, lambda above, line: not _begins(above[-1], line, body_size)):
        yield _paragraph(group, body_size), group[0], group[-1]


def _level(line: Line, body_size: float) -> int:
    is_bold = all(run.is_bold for word in line.words for run in word.runs)
    section = _SECTION.match(line.text)
    stands_out = line.size > 1.1 * body_size or (is_bold and bool(section or line.text in ("Abstract", "References")))
    if not stands_out or len(line.words) > 14 or CAPTION.match(line.text) or not any(map(str.isalpha, line.text)):
        return 0
    return 1 + (section["number"].count(".") if section else 0)


def _begins(last: Line, line: Line, body_size: float) -> bool:
    is_indented = 0.7 * line.size < line.words[0].left - last.words[0].left < 4 * line.size
    has_ended = last.text.endswith((".", ":", "?", "!"))
    is_apart = line.y - last.y > 1.6 * line.size or abs(line.size - last.size) > 0.08 * line.size
    is_caption = bool(CAPTION.match(line.text) or FIGURE.match(line.text)) and (
        has_ended or line.y - last.y > 1.35 * line.size
    )
    return is_apart or is_caption or (is_indented and has_ended) or _level(line, body_size) != _level(last, body_size)


def _paragraph(lines: Sequence[Line], body_size: float) -> Paragraph:
    runs: list[Run] = []
    for line in lines:
        more = spaced(word.runs for word in line.words)
        if runs and re.search(r"[a-z]-$", runs[-1].text) and more[0].text[:1].islower():
            runs[-1] = replace(runs[-1], text=runs[-1].text[:-1])
        elif runs and not re.search(r"\w[-–]$", runs[-1].text):
            runs.append(Run(" ", runs[-1].place))
        runs += more
    return Paragraph(tuple(runs), _level(lines[0], body_size))


def aside(word: Word) -> Paragraph:
    return Paragraph(tuple(replace(run, role=RunRole.ASIDE) for run in word.phrase.runs))
