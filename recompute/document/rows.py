"""The rows of a table whose lines are known. A row may take several lines, and a label several rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import inf
from statistics import median

from recompute.document.columns import Line, grouped, spaced
from recompute.document.grid import TICKS, Slot

_SPREADS = ("(", "[", "±")


@dataclass(eq=False)
class LaidOutRow:
    line: Line
    # By first column.
    cells: dict[int, Slot]

    has_numbers: bool = False
    # The baseline of its last line.
    bottom: float = 0

    def __post_init__(self) -> None:
        self.bottom = self.line.y

    def take(self, other: "LaidOutRow") -> None:
        self.bottom = max(self.bottom, other.bottom)
        for left, slot in other.cells.items():
            mine = self.cells.get(left, Slot())
            parts = (slot.runs, mine.runs) if other.line.y < self.line.y else (mine.runs, slot.runs)
            self.cells[left] = replace(mine if mine.runs else slot, runs=spaced(parts))


def whole_rows(lines: Sequence[LaidOutRow], first_data: int) -> list[LaidOutRow]:
    """`first_data` is the first column of numbers. Nothing is joined across a rule."""
    bands = grouped(lines, lambda _, row: not row.line.is_ruled_above)
    pitch = median([b.line.y - a.line.y for a, b in pairwise(lines)] or [0])
    # Where rules part the groups, only a line under a rule is a group's heading.
    has_headings = len(bands) == 1 and not lines[0].has_numbers and len(lines[0].cells) == 1
    done = []
    for band in bands:
        is_ruled, rows = band[0].line.is_ruled_above, _around(_interleaved(band, first_data), first_data)
        for left in range(first_data):
            rows = _with_centred_labels(rows, left, first_data)
        rows = _carried_on(rows, first_data, pitch, has_headings)
        rows[0].line.is_ruled_above = is_ruled
        done += rows
    return done


def _interleaved(rows: Sequence[LaidOutRow], first_data: int) -> list[LaidOutRow]:
    """Cells of two lines, with cells of one centred between them."""
    done: list[LaidOutRow] = []
    for row in rows:
        done.append(row)
        if len(done) > 2:
            upper, middle, lower = done[-3:]
            is_close = all(b.line.y - a.line.y < 0.8 * b.line.size for a, b in pairwise(done[-3:]))
            is_one = middle.has_numbers or _gives_spreads(upper, lower, first_data)
            is_between = is_close and is_one and not middle.cells.keys() & {*upper.cells, *lower.cells}
            if is_between and _are_two_rows(upper, lower, first_data):
                upper.take(middle)
                for left in middle.cells:
                    upper.cells[left].height = 2
                del done[-2]
            elif is_between:
                middle.take(upper)
                middle.take(lower)
                middle.has_numbers = True
                done[-3:] = [middle]
    return done


def _are_two_rows(upper: LaidOutRow, lower: LaidOutRow, first_data: int) -> bool:
    is_labelled = all(min(row.cells) < first_data and row.has_numbers for row in (upper, lower))
    return is_labelled and not _gives_spreads(upper, lower, first_data)


def _around(rows: Sequence[LaidOutRow], first_data: int) -> list[LaidOutRow]:
    """A label of three lines, with its numbers on the middle one and more space to the rows around it."""
    done, at = [], 0
    while at < len(rows):
        part, before, after = rows[at : at + 3], rows[max(0, at - 1) : at], rows[at + 3 : at + 4]
        gaps = [b.line.y - a.line.y for a, b in pairwise([*before, *part, *after])]
        inner = gaps[len(before) : len(before) + 2]
        is_label = len(part) == 3 and all(set(row.cells) == {first_data - 1} for row in part[::2])
        is_apart = is_label and sum(gap < 1.1 * min(inner) for gap in gaps) == 2 and max(inner) < 1.1 * min(inner)
        if is_apart and part[1].has_numbers:
            part[1].take(part[0])
            part[1].take(part[2])
            at += 2
        done.append(part[1] if rows[at] is not part[0] else part[0])
        at += 1
    return done


def _with_centred_labels(rows: list[LaidOutRow], left: int, first_data: int) -> list[LaidOutRow]:
    """A label that is centred beside several rows goes to the first of them. One in the last column goes to each."""
    is_last = left == first_data - 1
    data = [row for row in rows if row.has_numbers]
    labelled = [row for row in rows if left in row.cells and left + row.cells[left].width < first_data + is_last]
    if not labelled or len(data) < 2 or labelled[0].line.y <= data[0].line.y or labelled[0].cells[left].text in TICKS:
        return rows
    _share_out(labelled, data, left, is_last=is_last)
    return [row for row in rows if row.cells]


def _share_out(labelled: list[LaidOutRow], data: list[LaidOutRow], left: int, *, is_last: bool) -> None:
    pitch = min(b.line.y - a.line.y for a, b in pairwise(data))
    # The lines of one label follow each other as closely as the rows do.
    stacks = grouped(labelled, lambda stack, row: not is_last and row.line.y - stack[-1].line.y < 1.2 * pitch)
    for stack in stacks:
        if data:
            mirrored = stack[0].line.y + stack[-1].line.y - data[0].line.y + pitch / 2
            group = [row for row in data if row.line.y < (inf if stack is stacks[-1] else mirrored)] or data[:1]
            runs = spaced([row.cells.pop(left).runs for row in stack])
            for row in group if is_last else group[:1]:
                row.cells.setdefault(left, Slot(runs))
            data = data[len(group) :]


def _carried_on(rows: Sequence[LaidOutRow], first_data: int, pitch: float, has_headings: bool) -> list[LaidOutRow]:
    """A line that only carries on a label, or gives the spread of the numbers above, is no row."""
    done: list[LaidOutRow] = []
    for row, below in zip(rows, [*rows[1:], None], strict=True):
        above = done[-1] if done and done[-1].has_numbers else None
        is_label = all(left + slot.width <= first_data for left, slot in row.cells.items())
        is_unlabelled = below and below.has_numbers and not row.cells.keys() & below.cells.keys()
        if above and _gives_spreads(above, row, first_data):
            above.take(row)
        elif is_label and below and is_unlabelled and max(row.cells) == first_data - 1:
            below.take(row)
        elif is_label and below and _heads_indented(row, below):
            done.append(row)
        elif is_label and above and (below is None or _is_wrapped(above, row, pitch, has_headings)):
            above.take(row)
        else:
            done.append(row)
    return done


def _heads_indented(row: LaidOutRow, below: LaidOutRow) -> bool:
    return 0 in row.cells and 0 in below.cells and below.cells[0].indent > row.cells[0].indent + 0.3


def _gives_spreads(above: LaidOutRow, row: LaidOutRow, first_data: int) -> bool:
    values = [(slot.text, above.cells.get(left, Slot()).text) for left, slot in row.cells.items() if left >= first_data]
    is_broken = len(values) == len(row.cells) and all(re.search(r"\d ?[-–±,]$", over) for _, over in values)
    return bool(values) and (
        is_broken or all(text.startswith(_SPREADS) and text[0] != over[:1] for text, over in values)
    )


def _is_wrapped(above: LaidOutRow, row: LaidOutRow, pitch: float, has_headings: bool) -> bool:
    text, space = next(iter(row.cells.values())).text, row.line.y - above.bottom
    return space <= 1.25 * pitch and (not has_headings or space < 0.8 * pitch or not text[:1].isupper())
