"""What is drawn on a page, as pdfminer finds it: letters, rules and pictures, measured from the top left."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from math import atan2, degrees, hypot
from typing import Any, NamedTuple

from pdfminer.converter import PDFLayoutAnalyzer
from pdfminer.layout import LTChar, LTContainer, LTCurve, LTImage, LTPage, LTRect
from pdfminer.pdffont import PDFType3Font
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage

from recompute.document.columns import grouped
from recompute.document.text import UNKNOWN, Box

THICKEST_RULE = 2.5


class Letter(NamedTuple):
    text: str
    box: Box
    # Where its baseline begins.
    x: float
    y: float
    size: float
    font: str
    # Degrees, anticlockwise.
    angle: int


class Stroke(NamedTuple):
    """From `start` to `end`, at the height or, if it is upright, the distance from the left `at`."""

    at: float
    start: float
    end: float


@dataclass
class Marks:
    number: int
    width: float
    height: float
    letters: list[Letter] = field(default_factory=list)
    rules: list[Stroke] = field(default_factory=list)
    bars: list[Stroke] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)
    curves: list[Box] = field(default_factory=list)
    # The angle through which the page was turned to make its text level.
    turn: int = 0

    def turned(self, x: float, y: float) -> tuple[float, float]:
        return {0: (x, y), 90: (self.height - y, x), 180: (self.width - x, self.height - y)}.get(
            self.turn, (y, self.width - x)
        )

    def on_paper(self, box: Box) -> Box:
        """A box of the turned page, as it lies on the page itself."""
        if not self.turn:
            return box
        back = Marks(
            0, *((self.height, self.width) if self.turn % 180 else (self.width, self.height)), turn=-self.turn % 360
        )
        return _box([back.turned(*box[:2]), back.turned(*box[2:])])


class OutOfTime(Exception):
    pass


class _Device(PDFLayoutAnalyzer):
    def __init__(self, resources: PDFResourceManager, deadline: float) -> None:
        super().__init__(resources)
        self._deadline, self._operations = deadline, 0
        self.page: LTPage | None = None
        # Of each letter of the page, in the order of drawing.
        self.sizes: list[float] = []

    def receive_layout(self, ltpage: LTPage) -> None:
        self.page = ltpage

    def handle_undefined_char(self, font: Any, cid: int) -> str:
        return UNKNOWN

    def render_char(self, matrix: Any, font: Any, fontsize: float, *rest: Any, **named: Any) -> float:
        # A bitmap font's size is only nominal, so there the letter's own height must do.
        self.sizes.append(0 if isinstance(font, PDFType3Font) else abs(fontsize) * hypot(*matrix[2:4]))
        return super().render_char(matrix, font, fontsize, *rest, **named)

    def render_string(self, *given: Any, **named: Any) -> None:
        self._watch()
        super().render_string(*given, **named)

    def set_ctm(self, ctm: Any) -> None:
        self._watch()
        super().set_ctm(ctm)

    def paint_path(self, *given: Any, **named: Any) -> None:
        self._watch()
        super().paint_path(*given, **named)

    def _watch(self) -> None:
        # Asking the clock costs more than most operations do.
        self._operations += 1
        if self._operations % 64 == 1 and time.process_time() > self._deadline:
            raise OutOfTime


def marks_of(pages: Sequence[PDFPage], deadline: float) -> Iterator[Marks]:
    resources = PDFResourceManager()
    device = _Device(resources, deadline)
    for number, page in enumerate(pages, 1):
        PDFPageInterpreter(resources, device).process_page(page)
        if device.page is not None:
            yield _marks(device.page, number, iter(device.sizes))
        device.sizes = []


def _flat(container: LTContainer[Any]) -> Iterator[Any]:
    for item in container:
        yield from _flat(item) if isinstance(item, LTContainer) else [item]


def _angle(letter: LTChar) -> int:
    return round(degrees(atan2(letter.matrix[1], letter.matrix[0]))) % 360


def _box(points: Sequence[tuple[float, float]]) -> Box:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def _marks(page: LTPage, number: int, sizes: Iterator[float]) -> Marks:
    items = list(_flat(page))
    angles = [_angle(item) for item in items if isinstance(item, LTChar)]
    marks = Marks(number, page.width, page.height, turn=max((0, 90, 180, 270), key=angles.count))

    def point(x: float, y: float) -> tuple[float, float]:
        return marks.turned(x, page.height - y) if marks.turn else (x, page.height - y)

    letter_angles = iter(angles)
    for item in items:
        box = item.x0, page.height - item.y1, item.x1, page.height - item.y0
        if marks.turn:
            box = _box([marks.turned(*box[:2]), marks.turned(*box[2:])])
        if isinstance(item, LTChar):
            size = next(sizes) or box[3] - box[1]
            angle = (next(letter_angles) - marks.turn) % 360
            marks.letters.append(
                Letter(item.get_text(), box, *point(*item.matrix[4:]), size, str(item.fontname), angle)
            )
        elif isinstance(item, LTImage):
            marks.pictures.append(box)
        elif isinstance(item, LTCurve):
            _add_path(marks, item, box, [point(*corner) for corner in item.pts])
    marks.rules, marks.bars = _merged(marks.rules), _merged(marks.bars)
    return marks


def _add_path(marks: Marks, path: LTCurve, box: Box, points: list[tuple[float, float]]) -> None:
    """A thin shape is a rule, and so is each side of an outlined box. Shading is neither a rule nor a curve."""
    left, top, right, bottom = box
    if min(right - left, bottom - top) <= THICKEST_RULE:
        sides = [box]
    elif isinstance(path, LTRect):
        corners = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
        sides = [_box(pair) for pair in pairwise(corners)] if path.stroke else []
    else:
        sides = [_box(pair) for pair in pairwise(points)]
    if any(min(x1 - x0, y1 - y0) > THICKEST_RULE for x0, y0, x1, y1 in sides):
        marks.curves.append(box)
        return
    for x0, y0, x1, y1 in sides:
        if x1 - x0 > THICKEST_RULE:
            marks.rules.append(Stroke((y0 + y1) / 2, x0, x1))
        elif y1 - y0 > THICKEST_RULE:
            marks.bars.append(Stroke((x0 + x1) / 2, y0, y1))


def _merged(rules: list[Stroke]) -> list[Stroke]:
    """A grid's rule is often drawn cell by cell."""
    merged: list[Stroke] = []
    for level in grouped(sorted(rules), lambda level, rule: rule.at - level[0].at <= 0.6):
        first = len(merged)
        for rule in sorted(level, key=lambda rule: rule.start):
            if len(merged) > first and rule.start <= merged[-1].end + 3:
                merged[-1] = merged[-1]._replace(end=max(rule.end, merged[-1].end))
            else:
                merged.append(rule)
    return merged
