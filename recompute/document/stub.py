"""The columns that label a table's rows, which are together its stub."""

import re
from collections.abc import Sequence
from itertools import groupby

from recompute.document.grid import Matrix, Slot
from recompute.document.labelling import heads_group
from recompute.document.row_labels import row_labels

_WHOLE_SETTING = re.compile(r"\d*[kKMB]?|[\d.]+[MB]|\W")


def stub_columns_of(matrix: Matrix, header: int) -> tuple[int, ...]:
    """The columns of words, and leading columns of settings, such as shots, where the rows need them to differ."""
    body = [slots for top, slots in enumerate(matrix) if top >= header and not heads_group(slots, top)]
    columns = [[slot for slot in column if slot.left == left] for left, column in enumerate(zip(*body, strict=True))]
    stub = {left for left, slots in enumerate(columns) if _is_labels(slots, is_first=left == 0)}
    if not stub:
        if len(columns) < 2 or (header and len(body) == 1 and matrix[0][0].text):
            return ()
        stub = {0}
    leading = 0
    while leading < len(columns) - 1 and (leading in stub or _may_be_setting(columns[leading])):
        leading += 1
    if header > 1 and 0 in stub:
        stub |= _under_one_title(matrix[0][0], columns)
    return _with_needed_settings(matrix, header, stub, leading)


def _under_one_title(corner: Slot, columns: Sequence[Sequence[Slot]]) -> set[int]:
    """The columns with no decimals that share a title with the first, such as "Hyperparameters"."""
    width = corner.width if corner.text and corner.width < len(columns) else 0
    return {left for left in range(width) if not any("." in slot.reading for slot in columns[left])}


def _with_needed_settings(matrix: Matrix, header: int, stub: set[int], leading: int) -> tuple[int, ...]:
    """Those of the leading columns that tell more rows apart."""

    def count_names(among: set[int]) -> tuple[int, int]:
        first = [left for left in among if left < leading or min(stub) >= leading]
        names = [tuple(row) for row in row_labels(matrix, header, first, set()).values()]
        return len(set(names)), len(names)

    for left in sorted(set(range(leading)) - stub):
        distinct, rows = count_names(stub)
        if distinct == rows:
            break
        if count_names(stub | {left})[0] > distinct:
            stub.add(left)
    return tuple(sorted(stub))


def _is_labels(slots: Sequence[Slot], *, is_first: bool) -> bool:
    """No number may be lost among labels, so a column with a measurement in it is none, unless it is the first."""
    words, numbers = sum(slot.is_word for slot in slots), [slot.reading for slot in slots if slot.reading]
    if not is_first and 2 * sum(bool(re.match(r"[-+−]?\d*\.\d+%?[\s±]", slot.text)) for slot in slots) > len(slots):
        return False
    if is_first:
        return words > 0 and (words >= len(numbers) or not any("." in number for number in numbers))
    return words > 2 * len(numbers) and not any(re.search(r"[.%]\d*(?![\d.]*[MB])", number) for number in numbers)


def _may_be_setting(slots: Sequence[Slot]) -> bool:
    """Whole numbers and sizes, or a few values that each come again, as a learning rate's do."""
    texts = [slot.text for slot in slots if slot.text]
    numbers = [text for text in texts if any(map(str.isdecimal, text))]
    is_whole = all(_WHOLE_SETTING.fullmatch(text) for text in numbers)
    return is_whole or 1 < len(set(texts)) <= len(texts) / 2


def foreign_labels(titles: Sequence[tuple[str, ...]], stub: Sequence[int]) -> dict[int, set[int]]:
    """Panels side by side repeat their titles, and each has labels of its own. For a column, those of the others."""
    runs = [list(run) for _, run in groupby(range(len(titles)), key=lambda left: left in stub)]
    if len(runs) < 4 or 0 not in stub:
        return {}
    panels = list(zip(runs[::2], runs[1::2], strict=False))
    # Any further labels of the first panel are common to all, if they have titles.
    further = panels[0][0][: -len(panels[1][0])]
    panels[0] = panels[0][0][len(further) :], panels[0][1]
    label_titles, value_titles = (
        {tuple(titles[left][-1:] for left in columns) for columns in side} for side in zip(*panels, strict=True)
    )
    if len(label_titles) > 1 and len(value_titles) > 1:
        return {}
    panels[0][0].extend(left for left in further if not titles[left])
    every = {left for labels, _ in panels for left in labels}
    return {left: every - set(labels) for labels, values in panels for left in values}
