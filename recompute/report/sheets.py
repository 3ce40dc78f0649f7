"""A PDF's pages with the marks on them, and corrections in the margin as a proofreader would write them."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from recompute.document import Document
from recompute.document.text import Box, Place
from recompute.errors import excerpt
from recompute.judge.agreement import DIFFERS
from recompute.report.paper import Mark, MarkedPapers
from recompute.report.pdf_pages import PageImage, page_images

LINE_POINTS = 6
# Of the margin: the characters in a line, the width of one, and the height of a line.
LETTERS, LETTER_POINTS, LEADING_POINTS = 36, 4.7, 8.5

Boxed = tuple[Box, Mark]


@dataclass(frozen=True)
class Correction:
    # The bottom right corner of the first cell that it corrects.
    x: float
    y: float
    # Each with the height at which it stands.
    lines: list[tuple[float, str]]


@dataclass(frozen=True)
class MarkedPage:
    image: PageImage
    marks: list[Boxed]
    corrections: list[Correction]

    @property
    def margin(self) -> int:
        return round(LETTER_POINTS * max((len(text) for each in self.corrections for _, text in each.lines), default=0))


def sheets(paper: Document, marked: MarkedPapers) -> list[MarkedPage]:
    """Those with a checked number, any with a difference first if there is not room for all."""
    cells = (cell for table in paper.tables for cell in table.numeric_cells)
    placed = [(cell.place, marked.marks[cell]) for cell in cells if cell in marked.marks]
    placed += [(each.numeral.place, mark) for each, mark in marked.in_text if each.paper is paper]
    checked = sorted((entry for entry in placed if entry[1].verdicts), key=lambda entry: entry[1].kind != DIFFERS)
    numbers = list(dict.fromkeys(place.page for place, _ in checked if place.page and place.box))
    images = page_images(paper.path, numbers) if numbers else []
    return [MarkedPage(image, own := _on_page(placed, image.number), list(_corrections(own))) for image in images]


def _on_page(placed: Iterable[tuple[Place, Mark]], number: int) -> list[Boxed]:
    """Those that differ last, so that they are drawn on top."""
    own = ((place.box, mark) for place, mark in placed if place.page == number and place.box)
    return sorted(own, key=lambda entry: entry[1].kind == DIFFERS)


def _corrections(marks: Iterable[Boxed]) -> Iterator[Correction]:
    """One for each line of the page that has a difference. It breaks between numbers, and below any other."""
    by_line: dict[int, list[Boxed]] = defaultdict(list)
    for box, mark in marks:
        if mark.correction:
            by_line[round(box[3] / LINE_POINTS)].append((box, mark))
    taken = 0.0
    for line in (sorted(by_line[height], key=lambda entry: entry[0]) for height in sorted(by_line)):
        (_, _, x, y), first = line[0]
        text = f"{first.source}: {'; '.join(excerpt(mark.correction, LETTERS) for _, mark in line)}"
        wrapped = textwrap.wrap(text, LETTERS, break_long_words=False, break_on_hyphens=False)
        top = max(y - 4.5, taken + LEADING_POINTS)
        lines = [(round(top + LEADING_POINTS * place, 1), words) for place, words in enumerate(wrapped)]
        taken = lines[-1][0]
        yield Correction(round(x, 1), round(y + 0.5, 1), lines)
