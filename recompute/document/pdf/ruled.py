"""Tables between rules of one length, as booktabs and full grids have them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from recompute.document.assembly import CAPTION
from recompute.document.columns import Line
from recompute.document.pdf.marks import Marks, Stroke
from recompute.document.pdf.prose import FIGURE, is_prose, stretches
from recompute.document.pdf.unruled import ends_label
from recompute.document.pdf.words import Word, line_of, rows_of

SHORTEST_RULE, SLACK = 40, 3
MOST_RULES = 2000


@dataclass(frozen=True)
class Region:
    left: float
    top: float
    right: float
    bottom: float

    def holds(self, x: float, y: float) -> bool:
        return self.left - SLACK < x < self.right + SLACK and self.top < y < self.bottom

    def is_in_line(self, other: "Region") -> bool:
        return self.left < other.right and other.left < self.right

    def is_beside(self, other: "Region") -> bool:
        return abs(self.top - other.top) < SLACK and abs(self.bottom - other.bottom) < SLACK

    def distance(self, other: "Region") -> float:
        return max(self.top - other.bottom, other.top - self.bottom) if self.is_in_line(other) else float("inf")

    def among(self, words: Sequence[Word]) -> list[Word]:
        return [word for word in words if self.holds(word.x, word.middle)]


def ruled_regions(marks: Marks, words: Sequence[Word]) -> Iterator[Region]:
    """The widest first, so that the short rules within a table make no table of their own."""
    families: list[list[Stroke]] = []
    for rule in [rule for rule in marks.rules if rule.end - rule.start > SHORTEST_RULE][:MOST_RULES]:
        alike = (f for f in families if max(abs(f[0].start - rule.start), abs(f[0].end - rule.end)) < SLACK)
        if family := next(alike, None):
            family.append(rule)
        else:
            families.append([rule])
    spread = [replace(row[0], phrase=phrase) for row in rows_of(words) for phrase in stretches(row)] if families else []
    for family in sorted(families, key=lambda family: family[0].start - family[0].end):
        yield from _regions(sorted(family), marks, words, spread) if len(family) > 1 else ()


def _regions(family: Sequence[Stroke], marks: Marks, words: Sequence[Word], spread: Sequence[Word]) -> Iterator[Region]:
    left, right = family[0].start, family[0].end
    words = Region(left, 0, right, float("inf")).among(words)
    # The heights at which text runs out past the rules' ends.
    ends = (left - SLACK, right + SLACK)
    crossings = [part.middle for part in spread if any(part.phrase.crosses(x, SLACK) for x in ends)]
    for run in _runs_of_bands(family, marks, words, crossings):
        top = max((y for y in crossings if y < run[0].top), default=0)
        bottom = min((y for y in crossings if y > run[-1].bottom), default=float("inf"))
        yield _widened(replace(run[0], bottom=run[-1].bottom), Region(left, top + 2, right, bottom - 2).among(words))


def _runs_of_bands(
    family: Sequence[Stroke], marks: Marks, words: Sequence[Word], crossings: Sequence[float]
) -> Iterator[list[Region]]:
    """The bands between the rules, in a run for each table."""
    runs: list[list[Region]] = [[]]
    has_numbers = False
    for upper, lower in pairwise(family):
        band = Region(family[0].start, upper.at, family[0].end, lower.at)
        lines = [line_of(row) for row in rows_of(band.among(words))]
        is_gap = not lines and (lower.at - upper.at > 8 or not runs[-1])
        is_foreign = is_gap or any(upper.at < y < lower.at for y in crossings) or _is_foreign(band, lines, marks)
        # Titles after rows of numbers begin another panel.
        is_header = 0 < len(lines) <= 2 and all(map(_is_titles, lines)) and len(lines[-1].phrases) > 2
        if is_foreign or (has_numbers and is_header):
            runs.append([])
            has_numbers = False
        if not is_foreign:
            has_numbers = has_numbers or any(line.has_numbers for line in lines)
            runs[-1].append(band)
    return filter(None, runs)


def _is_titles(line: Line) -> bool:
    return not line.has_numbers and all(any(map(str.isalpha, phrase.text)) for phrase in line.phrases)


def _is_foreign(band: Region, lines: Sequence[Line], marks: Marks) -> bool:
    """What lies between two tables, or within a plot's frame."""
    width = band.right - band.left
    is_drawn = any(
        band.distance(Region(x0, y0, x1, y1)) < -SLACK and width * 1.2 > x1 - x0 > width / 4 and y1 - y0 > 20
        for x0, y0, x1, y1 in [*marks.curves, *marks.pictures]
    )
    has_caption = any(CAPTION.match(line.text) or FIGURE.match(line.text) for line in lines)
    prose = sum(is_prose(line, width) for line in lines)
    return is_drawn or has_caption or prose > max(1, len(lines) / 3)


def _widened(region: Region, words: Sequence[Word]) -> Region:
    """A table may have no rule above its header or under its last row."""
    rows = rows_of(words)
    inside = [line_of(row) for row in rows if region.top < row[0].middle < region.bottom]
    fullest = max((len(line.phrases) for line in inside), default=0)

    def is_data(line: Line) -> bool:
        return len(line.phrases) > fullest / 2 and any(phrase.is_number for phrase in line.phrases[1:])

    def is_header(line: Line) -> bool:
        return len(line.phrases) > 1 or line.words[0].left > region.left + 3 * line.size

    def reach(beyond: Sequence[Sequence[Word]], edge: float, belongs: Callable[[Line], bool], is_sought: bool) -> float:
        """A header or a body that the rules lack is sought farther, since a manuscript's lines are far apart."""
        last, reached, waiting = edge, edge, 0
        for row in beyond:
            line = line_of(row)
            is_text = CAPTION.match(line.text) or is_prose(line, region.right - region.left)
            farthest = 2.6 if is_sought and len(line.phrases) > max(1, fullest / 2) else 1.6
            if abs(row[0].middle - last) > farthest * line.size or is_text or waiting > 2:
                break
            last, waiting = row[0].middle, 0 if belongs(line) else waiting + 1
            reached = reached if waiting else last + (2 if last > edge else -2)
        return reached

    first = next((line for line in inside if len(line.phrases) > 1), None)
    lacks_header = first is not None and any(phrase.is_number for phrase in first.phrases[1:])
    above = [row for row in reversed(rows) if row[0].middle < region.top and lacks_header]
    below = [row for row in rows if row[0].middle > region.bottom]
    top = reach(above, region.top, is_header, is_sought=True)
    bottom = reach(below, region.bottom, is_data, is_sought=not any(map(is_data, inside)))
    for last, line in pairwise(map(line_of, below) if bottom > region.bottom else ()):
        if last.y - last.size < bottom < line.y - line.size / 2 and ends_label(line, last):
            return replace(region, top=top, bottom=line.y)
    return replace(region, top=top, bottom=bottom)


def lines_in(region: Region, words: Sequence[Word], marks: Marks) -> list[Line]:
    """Its lines, each with the rules around it. A label on its side, beside rows, stands at its own middle."""
    level = [word for word in words if not word.is_turned]
    numbers = min((word.y for word in level if word.phrase.is_number), default=0)
    turned = [
        replace(w, y=(w.box[1] + w.box[3]) / 2 + 0.3 * w.size) if w.y > numbers else w for w in words if w.is_turned
    ]
    bars = [bar for bar in marks.bars if region.left - SLACK < bar.at < region.right + SLACK]
    lines = []
    for row in rows_of([*level, *turned]):
        beside = [bar for bar in bars if bar.start < row[0].middle < bar.end]
        lines.append(line_of(row, [bar.at for bar in beside if bar.end - bar.start > 0.8 * row[0].size]))
    for rule in marks.rules:
        if region.holds((rule.start + rule.end) / 2, rule.at):
            _note_rule(rule, lines, region)
    return lines


def _note_rule(rule: Stroke, lines: list[Line], region: Region) -> None:
    """One across the whole table parts two lines. A shorter one underlines the titles above it."""
    above = [line for line in lines if line.y - 0.3 * line.size < rule.at]
    if rule.start < region.left + 4 * SLACK and rule.end > region.right - 4 * SLACK:
        if len(above) < len(lines):
            lines[len(above)].is_ruled_above = True
    elif over := [line for line in above[-3:] if any(rule.start < word.middle < rule.end for word in line.words)]:
        over[-1].underlines.append((rule.start, rule.end))
