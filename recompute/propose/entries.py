"""Cells that hold several figures, such as `71.2 / 65.3` under `EM / F1`. Each part is bound as a cell of its own."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from recompute.document import Cell, Table
from recompute.plan.labels import EVERY_CELL, Labels, table_number
from recompute.plan.plan import UNBOUND, PlannedCell

MOST_PARTS = 8
_COUNT_AND_NUMBER = re.compile(r"(\d[\d,]*) ?\((\d{1,2}(?:\.\d+)?|100(?:\.0+)?)\)")
_SAYS_SHARE = re.compile(r"(\b(n|no\.?|counts?|numbers?)|#) ?[(\[](%|percent(age)?s?)[)\]]", re.IGNORECASE)


@dataclass(frozen=True)
class Split:
    table: Table
    # For each numeric cell of the original, those that stand for it.
    parts: dict[Cell, list[Cell]]

    def joined(self, planned: Sequence[PlannedCell]) -> list[PlannedCell]:
        by_cell = {each.cell: each for each in planned}
        return [_joined(cell, [by_cell[part] for part in parts]) for cell, parts in self.parts.items()]


def split(table: Table, labels: Labels) -> Split:
    number = table_number(table.number)
    parts = {cell: _parts(_with_percent(cell, table), labels, number) for cell in table.numeric_cells}
    if all(found == [cell] for cell, found in parts.items()):
        return Split(table, parts)
    for cell, found in parts.items():
        parts[cell] = [replace(part, left=MOST_PARTS * cell.left + place) for place, part in enumerate(found)]
    rows = tuple(tuple(part for cell in row for part in parts.get(cell, [cell])) for row in table.rows)
    return Split(replace(table, rows=rows), parts)


def _with_percent(cell: Cell, table: Table) -> Cell:
    """Under "n (%)", `343 (85.8)` is a count with its share, and no value with its spread."""
    if not (match := _COUNT_AND_NUMBER.fullmatch(cell.reading)):
        return cell
    words = " ".join((*cell.column, *cell.row, table.caption[:1000], table.footnotes[:1000]))
    is_too_large = len(match[1]) > 2 and match[1] != "100" and "%" in words and "." in match[2]
    return replace(cell, reading=f"{match[1]} ({match[2]}%)") if is_too_large or _SAYS_SHARE.search(words) else cell


def _parts(cell: Cell, labels: Labels, number: str) -> list[Cell]:
    inner = re.sub(r"^[(\[](.*)[)\]]$", r"\1", cell.reading)
    splits = (re.split(rf"(?<=[\d%)]) ?{mark} ?", inner) for mark in ("/", ";", ",", "[-–]"))
    pieces = next((found for found in splits if 1 < len(found) <= MOST_PARTS and all(found)), [])
    # Whole numbers around one slash are a share of counts, unless the labels file says otherwise.
    is_plain_list = len(pieces) > 2 or ("/" in inner and "." in inner)
    for place, label in reversed(list(enumerate((EVERY_CELL, *cell.column), -1))) if pieces else ():
        typed = _typed_names(label, labels, number)
        names = typed or [name.strip() for name in label.split("/")]
        if len(names) == len(pieces) and (typed or is_plain_list):
            kept = tuple(other for at, other in enumerate(cell.column) if at != place)
            return [
                replace(cell, reading=piece, column=(*kept, name), is_bold=False)
                for piece, name in zip(pieces, names, strict=True)
            ]
    return [cell]


def _typed_names(label: str, labels: Labels, number: str) -> list[str]:
    """What the labels file calls each part of the cells under a label."""
    given = [*labels.exact(label, number), labels.nearest(label, number)]
    return next((list(map(str, meaning.each)) for meaning in given if meaning and meaning.each), [])


def _joined(cell: Cell, parts: Sequence[PlannedCell]) -> PlannedCell:
    first = next((part for part in parts if part.claims), parts[0])
    return replace(
        first,
        cell=cell,
        claims=[claim for part in parts for claim in part.claims],
        reason=next((part.reason for part in parts if part.status == UNBOUND), first.reason),
        is_partial=any(part.is_partial or part.status == UNBOUND for part in parts),
    )
