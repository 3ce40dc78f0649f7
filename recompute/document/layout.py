"""A table from lines of words, where nothing but their places says which cell each is in."""

from collections.abc import Sequence

from recompute.document.columns import (
    Extent,
    Line,
    Phrase,
    columns_of,
    freed,
    overlapped,
    parted,
    spaced,
    under,
    without_strays,
)
from recompute.document.grid import MOST_HEADER_ROWS, Grid, Slot
from recompute.document.headers import Titles, header_titles
from recompute.document.rows import LaidOutRow, whole_rows
from recompute.document.text import Place, extent


def grid_of(lines: Sequence[Line], place: Place) -> Grid | None:
    """None unless the lines make at least two columns, with numbers in one."""
    count = _header_lines(lines)
    header, body = lines[:count], lines[count:]
    phrases = freed(body, header[-1].phrases if header else ())
    if not (columns := _columns(phrases, header)):
        return None
    rows = [
        LaidOutRow(line, _cells(_placed(row, columns, line.space))) for line, row in zip(body, phrases, strict=True)
    ]
    first_data = _first_of_values(rows, len(columns))
    _note_indents(rows)
    for row in rows:
        row.has_numbers = any(left >= first_data and not slot.is_word for left, slot in row.cells.items())
    rows = whole_rows(rows, first_data)
    titles = _header_rows(header, header_titles(header, columns, first_data))
    every = [*titles, *rows]
    return Grid(
        extent((run for line in lines for word in line.words for run in word.runs), place),
        _filled([row.cells for row in every], len(columns)),
        len(titles),
        ruled={top for top, row in enumerate(every) if row.line.is_ruled_above},
        has_spans=True,
        is_inferred=True,
    )


def _columns(rows: list[list[Phrase]], header: Sequence[Line]) -> list[Extent]:
    """The rows with numbers set them. Empty if they make fewer than two."""
    full = [row for row in rows if len(row) > 1 and any(phrase.is_number for phrase in row)]
    titles = [title for line in header for title in line.phrases]
    columns = without_strays(columns_of(full), full, titles) if full else []
    return _with_lone_labels(columns, [row for row in rows if row not in full], header) if len(columns) > 1 else []


def _note_indents(rows: Sequence[LaidOutRow]) -> None:
    """Labels that are centred or flush right begin anywhere, and indented ones at a few places."""
    labelled = [row for row in rows if 0 in row.cells and row.cells[0].width == 1]
    starts = {round(row.line.words[0].left) for row in labelled}
    if starts and len(starts) <= min(3, len(labelled) - 1):
        for row in labelled:
            row.cells[0].indent = (row.line.words[0].left - min(starts)) / row.line.size


def _holds_values(rows: Sequence[LaidOutRow], left: int) -> bool:
    slots = [row.cells[left] for row in rows if left in row.cells and len(row.cells) > 1]
    return sum(bool(slot.reading) for slot in slots) > sum(slot.is_word for slot in slots)


def _is_data(line: Line) -> bool:
    return any(phrase.is_number for phrase in line.phrases[1:]) or (len(line.words) > 1 and line.words[-1].is_number)


def _has_values(line: Line) -> bool:
    numbers = [phrase for phrase in line.phrases[1:] if phrase.is_number]
    words = [phrase for phrase in line.phrases[1:] if Slot(phrase.runs).is_word]
    return len(numbers) >= max(1, len(words)) or any("." in phrase.text for phrase in numbers)


def _first_of_values(rows: list[LaidOutRow], width: int) -> int:
    # A setting that is centred beside several rows stands on a line of its own.
    fullest = max(len(row.cells) for row in rows)
    whole = [row for row in rows if 2 * len(row.cells) > fullest]
    return next((left for left in range(1, width) if _holds_values(whole, left)), 1)


def _header_lines(lines: Sequence[Line]) -> int:
    """Those above the first row of numbers, and that row too if its numbers are titles."""
    first = _first_of_numbers(lines)
    if first < len(lines) and _is_numbered_titles(lines, first):
        return first + 1
    # A group's heading, or a label set higher than its numbers, is no part of the header.
    margin = min(line.words[0].left for line in lines) + lines[0].size
    are_headings = all(len(line.phrases) == 1 and line.words[0].left <= margin for line in lines[:first])
    if are_headings and any(map(_has_values, lines)):
        return 0
    for at, line in enumerate(lines[1 : first + 1], 1):
        if line.is_ruled_above and _is_body(lines[:at], lines[at:first], margin):
            return at
    while first > 1 and _ends_in_heading(lines[:first]):
        first -= 1
    return min(first, 2 * MOST_HEADER_ROWS)


def _first_of_numbers(lines: Sequence[Line]) -> int:
    found = [at for at, line in enumerate(lines) if _has_values(line)]
    return min(found or [at for at, line in enumerate(lines) if at and _is_data(line)], default=1)


def _ends_in_heading(lines: Sequence[Line]) -> bool:
    """Whether the last is one phrase on a line of its own, under lines that have the columns' titles."""
    *titles, last = lines
    is_apart = len(last.phrases) == 1 and last.y - titles[-1].y > 0.8 * last.size
    return is_apart and any(len(line.phrases) != 1 for line in titles)


def _is_body(above: Sequence[Line], below: Sequence[Line], margin: float) -> bool:
    """Whether the lines of words under a rule are rows, and not a lower level of titles."""
    if all(len(line.phrases) == 1 for line in below):
        return True
    first = below[0].phrases
    titles = columns_of(line.phrases for line in above)
    has_label = first[0].left <= margin or first[0].middle < titles[0][1]
    return has_label and sum(left > first[0].right for left, _ in titles) >= len(first) - 1


def _is_numbered_titles(lines: Sequence[Line], at: int) -> bool:
    """Such as k = 1, 5 and 10: over the header's rule, or first or unlabelled and printed unlike the values below."""
    if at + 1 == len(lines) or any(line.is_ruled_above for line in lines[1 : at + 1] if not line.bars):
        return False
    line, below = lines[at : at + 2]
    if sum(phrase.text in ("—", "–") for phrase in line.phrases[1:]) > 1:
        return False
    mine, theirs, start = _decimal_places(line), _decimal_places(below), line.phrases[0]
    is_under_spans = at == 0 or sum(title.right > start.left for title in lines[at - 1].phrases) < len(line.phrases)
    is_unlabelled = is_under_spans and start.left > below.phrases[0].right and start.is_number
    is_unlike = mine != theirs and (at == 0 or is_unlabelled)
    is_over_rule = below.is_ruled_above and (at == 0 or (not line.is_ruled_above and (mine != theirs or mine == {0})))
    return is_unlike or is_over_rule or (is_unlabelled and mine == {0})


def _decimal_places(line: Line) -> set[int]:
    return {len(phrase.text.partition(".")[2]) for phrase in line.phrases[1:] if phrase.is_number}


def _with_lone_labels(
    columns: list[Extent], others: Sequence[Sequence[Phrase]], header: Sequence[Line]
) -> list[Extent]:
    """Labels that stand between rows, and titles over no numbers, may have a column of their own."""
    lone = [[row[0]] for row in others if row and row[0].right <= columns[0][0]]
    titles = header[-1].phrases if header else []
    is_aligned = sum(bool(overlapped(columns, title.left, title.right)) for title in titles) >= len(columns)
    lone += [[title] for title in titles if is_aligned and not overlapped(columns, title.left, title.right)]
    return sorted([*columns, *columns_of(lone)])


def _placed(phrases: Sequence[Phrase], columns: Sequence[Extent], space: float) -> Titles:
    """Words alone in the middle of a line head a group of rows."""
    if len(phrases) == 1 and not (alone := phrases[0]).is_number and alone.left > columns[0][1]:
        left, right = columns[0][0], columns[-1][1]
        is_flush = any(abs(alone.left - start) < 0.5 for start, _ in columns[1:-1])
        off = abs(alone.middle - (left + right) / 2)
        if off < (right - left) / (100 if is_flush else 8):
            return [(0, len(columns) - 1, alone)]
    parts: list[Phrase] = []
    for whole in phrases:
        parts += [whole] if len(phrases) == 1 or whole.is_number else parted(whole, columns, space)
    return [(touched[0], touched[-1], part) for part in parts for touched in [under(columns, part)]]


def _cells(placed: Titles) -> dict[int, Slot]:
    cells: dict[int, Slot] = {}
    for first, last, phrase in placed:
        before = max(cells, default=None)
        if before is not None and before + cells[before].width > first:
            if before < first:
                cells[before].width = first - before
            else:
                phrase_runs = spaced([cells[before].runs, phrase.runs])
                cells[before] = Slot(phrase_runs, max(cells[before].width, last - before + 1))
                continue
        cells[first] = Slot(phrase.runs, last - first + 1)
    return cells


def _header_rows(lines: Sequence[Line], titles: Sequence[Titles]) -> list[LaidOutRow]:
    """A title's lines are joined. One that stands alone over its columns is as high as the header."""
    stacks: dict[tuple[int, int], list[tuple[int, Slot]]] = {}
    for at, placed in enumerate(titles):
        for left, slot in _cells(placed).items():
            stacks.setdefault((left, slot.width), []).append((at, slot))
    rows: list[LaidOutRow] = []
    depths: dict[int, int] = {}
    lowest: dict[int, tuple[int, Slot]] = {}
    for (left, width), stack in sorted(stacks.items(), key=lambda entry: entry[1][0][0]):
        top = max(depths.get(at, 0) for at in range(left, left + width))
        rows += [LaidOutRow(lines[0], {}) for _ in range(top + 1 - len(rows))]
        rows[top].cells[left] = Slot(spaced(slot.runs for _, slot in stack), width)
        depths |= dict.fromkeys(range(left, left + width), top + 1)
        lowest[left] = top, rows[top].cells[left]
    for left, (top, slot) in lowest.items():
        if all(depths[at] == top + 1 for at in range(left, left + slot.width)):
            slot.height = len(rows) - top
    return rows


def _filled(rows: Sequence[dict[int, Slot]], width: int) -> list[list[Slot]]:
    done, covered = [], set[tuple[int, int]]()
    for top, cells in enumerate(rows):
        slots = []
        for left in range(width):
            if (top, left) not in covered:
                slots.append(slot := cells.get(left) or Slot())
                covered |= {(top + down, left + across) for down in range(slot.height) for across in range(slot.width)}
        done.append(slots)
    return done
