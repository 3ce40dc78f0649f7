"""Pages, as paragraphs and tables in reading order."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

from recompute.document.assembly import Found
from recompute.document.columns import Line
from recompute.document.grid import Grid
from recompute.document.layout import grid_of
from recompute.document.model import Unread
from recompute.document.pdf.captions import Placed, give_captions
from recompute.document.pdf.margins import margins
from recompute.document.pdf.marks import Marks
from recompute.document.pdf.prose import aside, flows, gutter_of, paragraphs_of
from recompute.document.pdf.ruled import Region, lines_in, ruled_regions
from recompute.document.pdf.sifting import is_equation, tables_of_words, without_strays
from recompute.document.pdf.unruled import unruled_spans
from recompute.document.pdf.words import Word, line_of, words_of
from recompute.document.text import UNKNOWN, Place

FEWEST_LETTERS = 50
# In points: the last row's label may wrap to a line below the table.
LAST_LINE = 20


def read_pages(pages: Iterable[Marks], path: Path) -> list[Found]:
    """A table that ends one page is joined by one that opens the next with no caption of its own."""
    found: list[Found] = []
    last: Grid | None = None
    for marks in pages:
        blocks = list(_page(marks, path))
        grids = [(block.place.box, block) for block in blocks if isinstance(block, Grid) and block.place.box]
        grids.sort(key=lambda entry: entry[0][1])
        if last and grids and grids[0][0][1] < marks.height / 4 and _joins(last, grids[0][1]):
            blocks = [block for block in blocks if block is not grids[0][1]]
            grids[0] = grids[0][0], last
        # Where nothing follows it, the next rows may have been too tall for what was left of the page.
        bottom = grids[-1][0][3] if grids else 0
        is_last = bottom > 0.5 * marks.height and all(
            each.y < bottom + LAST_LINE for each in marks.letters if each.text.strip()
        )
        last = grids[-1][1] if is_last or bottom > 0.7 * marks.height else None
        found += blocks
    return found


def _joins(first: Grid, rest: Grid) -> bool:
    titles, again = ([[slot.text for slot in row] for row in grid.rows[: grid.header_rows]] for grid in (first, rest))
    widths = [sum(slot.width for slot in grid.rows[0]) for grid in (first, rest)]
    if goes_on := rest.number in (None, first.number) and (again == titles or not again) and widths[0] == widths[1]:
        first.rows += rest.rows[len(again) :]
    return goes_on


def _page(marks: Marks, path: Path) -> Iterator[Found]:
    place = Place(path, page=marks.number)
    yield from _unread(marks, place)
    words = words_of(marks, path)
    edges = margins(words)
    words = [word for word in words if word not in edges]
    gutter = gutter_of(words, marks.height if marks.turn % 180 else marks.width)
    tables: list[Placed] = []
    for region in list(ruled_regions(marks, words)):
        inside = region.among(words)
        if len(inside) > 3 and (grid := grid_of(lines_in(region, inside, marks), place)) and len(grid.rows) > 1:
            tables.append((grid, replace(region, top=min(region.top, *(word.box[1] for word in inside)))))
            words = [word for word in words if not region.holds(word.x, word.middle)]
    level = [word for word in words if not word.is_turned]
    size = median(word.size for word in level) if level else 10
    placed = [block for rows in flows(level, gutter) for block in _blocks(rows, marks, size, place)]
    for table in sorted(tables, key=lambda table: (round(table[1].top), table[1].left)):
        placed.insert(_place_of(table[1], placed), table)
    give_captions(placed)
    yield from without_strays(placed)
    yield from tables_of_words(placed, marks, level, place)
    yield from (aside(word) for word in words if word.is_turned)


def _unread(marks: Marks, place: Place) -> Iterator[Unread]:
    covered = sum((x1 - x0) * (y1 - y0) for x0, y0, x1, y1 in marks.pictures) / (marks.width * marks.height or 1)
    unknown = sum(letter.text == UNKNOWN for letter in marks.letters)
    if len(marks.letters) < FEWEST_LETTERS and (covered > 0.3 or (marks.pictures and not marks.letters)):
        yield Unread(place, "the page is a picture, such as a scan, with no text")
    elif covered > 0.9:
        yield Unread(place, "the page is a scan, and its text is only a program's reading of it")
    elif not marks.letters and len(marks.curves) > FEWEST_LETTERS:
        yield Unread(place, "the page is drawn in outlines, with no text")
    elif unknown > max(10, len(marks.letters) / 5):
        yield Unread(place, "the page's fonts do not say which letters they draw")


def _around(lines: Sequence[Line]) -> Region:
    left, right = min(line.words[0].left for line in lines), max(line.words[-1].right for line in lines)
    return Region(left, lines[0].y - lines[0].size, right, lines[-1].y + 0.3 * lines[-1].size)


def _blocks(rows: Sequence[Sequence[Word]], marks: Marks, size: float, place: Place) -> Iterator[Placed]:
    lines = [line_of(row) for row in rows]

    def prose(part: Sequence[Line]) -> Iterator[Placed]:
        return ((text, _around([first, last])) for text, first, last in paragraphs_of(part, size))

    done = 0
    for first, stop in unruled_spans(lines):
        region = _around(lines[first:stop])
        is_plot = any(
            x0 < region.right and region.left < x1 and y0 < region.bottom and region.top < y1
            for x0, y0, x1, y1 in marks.curves
            if x1 - x0 > 20
        )
        words = [word for row in rows[first:stop] for word in row]
        grid = None if is_plot else grid_of(lines_in(region, words, marks), place)
        if grid and not is_equation(grid):
            yield from prose(lines[done:first])
            yield grid, region
            done = stop
    yield from prose(lines[done:])


def _place_of(region: Region, placed: Sequence[Placed]) -> int:
    """After a panel at its side, or else next to the nearest block above or below it."""
    beside = [at for at, (block, other) in enumerate(placed) if isinstance(block, Grid) and other.is_beside(region)]
    if beside:
        return beside[-1] + 1
    at = min(range(len(placed)), key=lambda at: region.distance(placed[at][1]), default=None)
    return 0 if at is None else at + (placed[at][1].top < region.top or not region.is_in_line(placed[at][1]))
