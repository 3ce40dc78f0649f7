"""Tables that have no rules, among the lines of one column."""

from collections.abc import Iterator, Sequence

from recompute.document.assembly import CAPTION
from recompute.document.columns import Line
from recompute.document.pdf.prose import FIGURE, is_prose

LONGEST_LABEL = 9


def unruled_spans(lines: Sequence[Line]) -> Iterator[tuple[int, int]]:
    """The first line of each, and the one after its last: rows of numbers close together, and the titles above."""
    width = max(line.words[-1].right for line in lines) - min(line.words[0].left for line in lines) if lines else 0

    def is_part(at: int) -> bool:
        line = lines[at]
        is_text = is_prose(line, width) or CAPTION.match(line.text) or FIGURE.match(line.text)
        return not is_text and all(len(phrase.words) <= LONGEST_LABEL for phrase in line.phrases)

    def is_data(at: int) -> bool:
        return is_part(at) and any(phrase.is_number for phrase in lines[at].phrases[1:])

    def is_close(at: int) -> bool:
        return lines[at].y - lines[at - 1].y < 2.6 * lines[at].size

    def is_titles(at: int) -> bool:
        return len(lines[at].phrases) > 1 and all(any(map(str.isalpha, p.text)) for p in lines[at].phrases)

    def end_of(at: int) -> int:
        stop = probe = at + 1
        while probe < len(lines) and probe - stop < 4 and is_close(probe) and is_part(probe) and not is_titles(probe):
            probe += 1
            stop = probe if is_data(probe - 1) else stop
        return stop + (stop < len(lines) and ends_label(lines[stop], lines[stop - 1]))

    stop = floor = 0
    for at in range(len(lines)):
        if at < stop or not is_data(at):
            continue
        first, stop = at, end_of(at)
        while first > max(floor, at - 5) and is_close(first) and is_part(first - 1):
            first -= 1
        while first < at and not _is_title_line(lines[first], lines[at]):
            first += 1
        if first < at or sum(map(is_data, range(at, stop))) > 2:
            yield first, stop
            floor = stop


def ends_label(line: Line, data: Line) -> bool:
    first = next(phrase for phrase in reversed(data.phrases) if not phrase.is_number or phrase is data.phrases[0])
    is_under = abs(line.words[0].left - first.left) < 1 and line.words[-1].right < data.phrases[-1].left
    return is_under and len(line.phrases) == 1 and line.size == data.size and line.y - data.y < 1.3 * line.size


def _is_title_line(line: Line, data: Line) -> bool:
    """One phrase alone is a title only over the numbers. At the margin it is a heading, or a paragraph's end."""
    return len(line.phrases) > 1 or (line.words[0].left > data.phrases[0].right and not line.text.endswith("."))
