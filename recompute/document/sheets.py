"""Leaderboards as CSV, TSV or a workbook. An empty row parts one table from the next."""

import io
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, pairwise
from pathlib import Path

from recompute import limits
from recompute.document.assembly import Found
from recompute.document.columns import grouped
from recompute.document.grid import Grid, Slot
from recompute.document.model import Paragraph
from recompute.document.source import SourceText
from recompute.document.text import Place, Run, extent
from recompute.errors import InputError
from recompute.format import delimited


def read_delimited(path: Path) -> Iterator[Found]:
    source = SourceText.read(path, limits.LEADERBOARD_BYTES)
    yield from tables_of_rows(rows_of(source), Place(path, 1), path.stem)


def rows_of(source: SourceText) -> Iterator[list[Slot]]:
    try:
        delimiter = delimited.separator_of(lambda: io.StringIO(source.text))
        records = list(delimited.records(io.StringIO(source.text), delimiter=delimiter))
    except delimited.CsvError as error:
        raise InputError(f"{source.path}, {error}") from None
    # Counting cells is far cheaper than placing them.
    if sum(len(texts) for _, texts in records) > limits.PAPER_CELLS:
        raise InputError(f"{source.path}: more than the limit of {limits.PAPER_CELLS:,} cells.")
    for (line, texts), (following, _) in pairwise([*records, (len(source.starts), [])]):
        cursor, end = source.starts[line - 1], source.starts[following - 1]
        slots = []
        for text in texts:
            quoted = text.replace('"', '""')
            stored = quoted if source.text.find(quoted, cursor, end) >= 0 else text
            start = source.text.find(stored, cursor, end)
            place = source.place(start, start + len(stored)) if start >= 0 else Place(source.path, line)
            cursor = max(start, cursor) + len(stored)
            slots.append(Slot([Run(text, place)] if text.strip() else []))
        yield slots


def tables_of_rows(rows: Iterable[list[Slot]], place: Place, name: str = "") -> Iterator[Found]:
    """Rows of one cell above a table are its title. An empty row parts tables only where a new header follows it."""
    blocks = (list(block) for is_filled, block in groupby(rows, key=lambda row: _filled(row) > 0) if is_filled)
    parts = [list(chain(*group)) for group in grouped(blocks, _goes_on)]
    title = ""
    for part in parts:
        is_wide = max(map(_filled, part)) > 1 or len(parts) > 1
        while part and is_wide and part[0][0].runs and _filled(part[0]) == 1:
            paragraph = Paragraph(tuple(part.pop(0)[0].runs))
            title = paragraph.text
            yield paragraph
        if part:
            yield Grid(extent((run for slot in part[0] for run in slot.runs), place), part, caption=title or name)
            title = ""


def _filled(row: list[Slot]) -> int:
    return sum(bool(slot.runs) for slot in row)


def _goes_on(above: list[list[list[Slot]]], block: list[list[Slot]]) -> bool:
    """Whether the rows after an empty one open with a label and numbers, and the rows before it were no title."""
    label, *values = block[0]
    return bool(label.runs) and any(slot.reading for slot in values) and _filled(above[-1][-1]) > 1
