"""Finding a table among typed lines."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from recompute.document.assembly import CAPTION
from recompute.document.columns import Line, Phrase, joined, spaced
from recompute.document.grid import Grid, Slot
from recompute.document.layout import grid_of
from recompute.document.text import Run, RunRole, extent

RULE = re.compile(r"(?=.*[-=─-╿]{2}|.*-\|)[-=+:| \t─-╿]+(?<![│┃║] [│┃║])")
_BAR = re.compile(r"(?<!\\)[|│┃║]")
LONGEST_LINE = 5000


@dataclass
class TypedLine:
    runs: list[Run]

    @cached_property
    def text(self) -> str:
        return "".join(run.text for run in self.runs if run.role is not RunRole.COMMENT).rstrip("\n")

    @cached_property
    def is_rule(self) -> bool:
        return len(self.text) < LONGEST_LINE and RULE.fullmatch(self.text) is not None and bool(self.text.strip("│┃║ "))

    def cut(self, start: int, end: int) -> list[Run]:
        """The runs between two places of its text. A comment goes with the text before it."""
        runs, at = [], 0
        for run in self.runs:
            if run.role is RunRole.COMMENT:
                runs += [run] * (start < len(self.text[:at].rstrip()) <= end)
                continue
            if at < end and start < at + len(run.text):
                runs.append(run.cut(max(0, start - at), min(len(run.text), end - at)))
            at += len(run.text)
        return runs

    @cached_property
    def words(self) -> list[Phrase]:
        found = re.finditer(r"[^\s]+", self.text) if len(self.text) < LONGEST_LINE else ()
        return [Phrase(tuple(self.cut(*word.span())), *word.span()) for word in found]

    @cached_property
    def phrases(self) -> list[Phrase]:
        return Line(self.words, 0, 2, 1).phrases

    @cached_property
    def values(self) -> list[Phrase]:
        """The numbers that it ends with, if the rest is short enough for a label."""
        if not re.search(r"\d[^\w.,;]{0,4}$|\d.*  ", self.text[-300:]):
            return []
        phrases = self.phrases
        if len(phrases) > 1 and any(phrase.is_number for phrase in phrases[1:]):
            return [p for p in phrases[1:] if p.is_number] if all(len(p.words) <= 9 for p in phrases) else []
        return [self.words[-1]] if 1 < len(self.words) <= 5 and self.words[-1].is_number else []


def with_headers_freed(lines: Sequence[TypedLine]) -> list[TypedLine]:
    """A table that is printed after some words, such as "report = ", has its first line pushed to the right by them."""
    done = []
    for at, line in enumerate(lines):
        below = next((other for other in lines[at + 1 : at + 3] if other.text.strip()), line)
        values = below.values if "   " in line.text.strip() and not line.values else []
        titles = line.phrases[-len(values) :] if 1 < len(values) < len(line.phrases) else []
        shifts = {int(title.right - value.right) for title, value in zip(titles, values, strict=False)}
        shift = shifts.pop() if len(shifts) == 1 else 0
        if shift > 2 and 0 <= shift - line.phrases[-len(values) - 1].right <= 1:
            done += [TypedLine(line.cut(0, shift)), TypedLine([]), TypedLine(line.cut(shift, len(line.text) + 1))]
        else:
            done.append(line)
    return done


def table_at(lines: Sequence[TypedLine], at: int, floor: int, *, needs_borders: bool) -> tuple[Grid | None, int, int]:
    """The table that has this line, if any, with its first line, from `floor` on, and the one after its last."""
    if lines[at].is_rule and at + 1 < len(lines) and lines[at + 1].is_rule:
        return None, at, at + 1
    for mark in (_BAR, re.compile(r"(?<=[^\t])\t|^\t(?=.*\t)")):
        stop = at
        while stop < len(lines) and (mark.search(lines[stop].text) or lines[stop].is_rule):
            stop += 1
        part = lines[at:stop]
        count = sum(not line.is_rule for line in part)
        is_drawn = mark is _BAR and count and (count < len(part) or _BAR.match(part[0].text.lstrip()))
        if is_drawn or (mark is not _BAR and count > 1 and not needs_borders):
            return _parted(part, _BAR if is_drawn else re.compile("\t")), at, stop
        if count > 1:
            return None, at, stop
    return (None, at, at + 1) if needs_borders or not lines[at].values else _aligned(lines, at, floor)


def _between_bars(text: str, bars: list[int]) -> list[int]:
    """The edges of its cells. There is none outside the outer bars, unless something is written there."""
    before = [-1] if text[: bars[0]].strip() else []
    after = [len(text)] if text[bars[-1] + 1 :].strip() else []
    return [*before, *bars, *after]


def _as_one_row(band: list[list[Slot]]) -> list[Slot]:
    return [Slot(spaced(slot.runs for slot in slots), slots[0].width) for slots in zip(*band, strict=True)]


def _parted(lines: Sequence[TypedLine], mark: re.Pattern[str]) -> Grid:
    """A cell spans where its row lacks borders that the fullest row has, and the others line up."""
    bars = {id(line): [bar.start() for bar in mark.finditer(line.text)] for line in lines if not line.is_rule}
    fullest = max(bars.values(), key=len)
    rows, ruled = list[list[Slot]](), set()
    for line in lines:
        if line.is_rule:
            ruled.add(len(rows))
            continue
        places = bars[id(line)]
        edges = _between_bars(line.text, places) if mark is _BAR else [-1, *places, len(line.text)]
        crossed = fullest if mark is _BAR and set(places) < set(fullest) else []
        spans = ((a, b, bisect_left(crossed, b) - bisect_right(crossed, a)) for a, b in pairwise(edges))
        rows.append([Slot(line.cut(a + 1, b), 1 + lacking) for a, b, lacking in spans])
    inner = sorted(top for top in ruled if 0 < top < len(rows))
    bands = [rows[a:b] for a, b in pairwise([0, *inner, len(rows)])]
    if len(bands) > 2 and all(_is_one_row(band) for band in bands):
        rows, inner = list(map(_as_one_row, bands)), [1]
    place = extent((run for line in lines for run in line.runs), lines[0].runs[0].place)
    return Grid(place, rows, inner[0] if inner else None, ruled=set(inner))


def _is_one_row(band: Sequence[Sequence[Slot]]) -> bool:
    return len(set(map(len, band))) == 1 and sum(any(slot.reading for slot in row) for row in band) <= 1


def _is_part(line: TypedLine) -> bool:
    is_short = bool(line.phrases) and all(len(phrase.words) <= 9 for phrase in line.phrases)
    is_label = len(line.phrases) > 1 or not line.text.rstrip().endswith((".", ":", ","))
    return line.is_rule or (is_short and is_label and not CAPTION.match(line.text))


def _bridges(lines: Sequence[TypedLine], at: int) -> bool:
    """An empty line between a row of cells and a row of numbers that end in the same columns."""
    if lines[at].words or not 0 < at < len(lines) - 1 or not lines[at + 1].values:
        return False
    above, below = ({phrase.right for phrase in line.phrases} for line in (lines[at - 1], lines[at + 1]))
    return len(above & below) >= 2


def _reach(lines: Sequence[TypedLine], at: int, floor: int) -> tuple[int, int]:
    stop = probe = at + 1
    while probe < len(lines) and probe - stop < 3:
        if not (lines[probe].values or _is_part(lines[probe]) or _bridges(lines, probe)):
            break
        if not lines[probe].values and len(lines[probe].phrases) > len(lines[at].phrases) + 1:
            # The header of a wider table, below a line such as "loss = 0.2".
            break
        probe += 1
        stop = probe if lines[probe - 1].values or lines[probe - 1].is_rule else stop
    first = at
    while first > max(floor, at - 5) and (_is_part(lines[first - 1]) or _bridges(lines, first - 1)):
        first -= 1
    # A title above the header is one phrase at the margin.
    is_header = at + 1 < len(lines) and lines[at + 1].is_rule
    while first < at and not lines[first].is_rule and not re.search(r"  \S", lines[first].text):
        if not is_header and all(line.is_rule for line in lines[first + 1 : at]):
            break
        first += 1
    return first, stop


def _aligned(lines: Sequence[TypedLine], at: int, floor: int) -> tuple[Grid | None, int, int]:
    first, stop = _reach(lines, at, floor)
    drawn = [line for line in lines[first:stop] if line.words]
    part = [line for line in drawn if not line.is_rule]
    data = [line for line in part if line.values]
    is_spaced = all(re.search(r"\S  +\S", line.text) is None for line in data)
    if len(data) < 2 and (is_spaced or len(part) < 2 or (len(part[0].phrases) < 2 and len(part) == len(drawn))):
        return None, at, stop
    grid = _by_count(part) if is_spaced else grid_of(_laid_out(drawn), part[0].runs[0].place)
    return grid, first, stop


def _laid_out(lines: Sequence[TypedLine]) -> list[Line]:
    done: list[Line] = []
    is_ruled = False
    width = max(len(line.text.strip()) for line in lines)
    for line in lines:
        if not line.is_rule:
            done.append(Line(line.words, 2 * len(done), 2, 1, is_ruled_above=is_ruled))
        elif done and len(line.text.strip()) < 0.85 * width and line.text.startswith(" "):
            done[-1].underlines = [(word.left, word.right) for word in line.words]
            continue
        is_ruled = line.is_rule
    return done


def _by_count(lines: Sequence[TypedLine]) -> Grid | None:
    """Rows with single spaces line nothing up. They are a table if a header has a word for each of their numbers."""
    header, *body = lines
    rows = []
    for line in body:
        rows.append([word for phrase in line.phrases for word in ([phrase] if phrase.is_number else phrase.words)])
    count = min(next((n for n, word in enumerate(reversed(row)) if not word.is_number), len(row) - 1) for row in rows)
    titles = header.words
    if count < 1 or header.values or len(titles) not in (count, count + 1) or (count == 1 and len(titles) < 2):
        return None
    cells = [[joined(row[:-count]) if row[:-count] else None, *row[-count:]] for row in [titles, *rows]]
    slots = [[Slot(phrase.runs if phrase else ()) for phrase in row] for row in cells]
    return Grid(extent((run for line in lines for run in line.runs), header.runs[0].place), slots, 1)
