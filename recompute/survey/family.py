"""Files of one shape, as one table in memory."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from recompute.survey import roles
from recompute.survey.reading import WHOLE, FileRows
from recompute.survey.walking import File

Codes = NDArray[np.intp]
Numbers = NDArray[np.float64]

# The squares of larger numbers could overflow.
LARGEST = 1e100
TRUE = ("true", "yes", "correct", "pass", "passed", "success")
FALSE = ("false", "no", "incorrect", "wrong", "fail", "failed", "failure")
_TRUTHS = dict.fromkeys(TRUE, 1.0) | dict.fromkeys(FALSE, 0.0)
_ABSENT = {"", "na", "n/a", "nan", "null", "none", "-", "–", "—"}
# Not 1,250, which may be either.
_DECIMAL_COMMA = re.compile(r"[+-]?(0,\d+|\d+,(\d\d?|\d{4,}))")
_RUN = re.compile(r"(?i)(?<![a-z])(seed|run|fold|trial|rep|repeat|split|s)[-_= ]?\d+|(?<=/)\d+(?=/)|\d+(?=\.\w+$)")


class Formula(NamedTuple):
    operator: Literal["-", "=", "and", "not"]
    operands: tuple["FamilyColumn", ...]
    # If it has such words, only a label with one of them may show it.
    called: str = ""


@dataclass(eq=False)
class FamilyColumn:
    name: str
    # The rows that have it, and for each the place of its cell among the distinct `values`.
    rows: Codes
    codes: Codes
    values: list[Any]
    # The keys that lead to it, in a file that is one row or through a list.
    path: tuple[str, ...] = ()
    # Where it is none of the files'.
    formula: Formula | None = None

    @property
    def called(self) -> str:
        """What a label might call it."""
        return (self.formula and self.formula.called) or self.name

    @property
    def last_name(self) -> str:
        if self.formula and self.formula.called:
            return self.name
        return (self.path or self.name.split("."))[-1]

    @cached_property
    def _parsed(self) -> list[float | None]:
        """Not a number for an empty cell, and None for a word."""
        parsed = list(map(_number, self.values))
        unread = (value for value, number in zip(self.values, parsed, strict=True) if number is None)
        if None in parsed and all(isinstance(value, str) and _DECIMAL_COMMA.fullmatch(value) for value in unread):
            return [_number(value.replace(",", ".") if isinstance(value, str) else value) for value in self.values]
        return parsed

    @property
    def stray_word(self) -> str | None:
        """The first word in a column that is nearly all numbers."""
        words = [value for value, number in zip(self.values, self._parsed, strict=True) if number is None]
        return str(words[0]) if 0 < 10 * len(words) <= len(self.values) else None

    @cached_property
    def kind(self) -> Literal["number", "truth", "text", "list"]:
        if any(isinstance(value, tuple) for value in self.values):
            return "list"
        given = [value for value, number in zip(self.values, self._parsed, strict=True) if number == number]
        if not given or None in self._parsed:
            return "text"
        return "truth" if len(given) < 9 and any(str(value).lower() in _TRUTHS for value in given) else "number"

    @property
    def is_measure(self) -> bool:
        return self.kind in ("number", "truth")

    @cached_property
    def numbers(self) -> Numbers:
        return np.array(self._parsed, dtype=float)[self.codes]

    @cached_property
    def is_whole(self) -> bool:
        return self.is_measure and all(number != number or not (number or 0) % 1 for number in self._parsed)


@dataclass(eq=False)
class RowKey:
    """A way to tell rows apart: a column, or a part of their files' paths."""

    name: str
    # For every row, the place of its value.
    codes: Codes
    values: list[Any]
    # What each value is called.
    texts: list[str]
    column: FamilyColumn | None = None


@dataclass(eq=False)
class Family:
    sheets: Sequence[FileRows]
    columns: dict[str, FamilyColumn]
    # The file that holds the gold, and the columns on which its rows are matched. Its columns start with `joined.`.
    joined: File | None = None
    on: tuple[str, str] = ("", "")
    _keys: dict[str, RowKey] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.files, self.sizes = [sheet.file for sheet in self.sheets], [sheet.size for sheet in self.sheets]
        self.rows, self.form = self.sheets[0].rows, self.sheets[0].file.form

    @cached_property
    def size(self) -> int:
        return sum(self.sizes)

    @property
    def is_whole_files(self) -> bool:
        return self.rows == WHOLE

    @cached_property
    def file_of(self) -> Codes:
        return np.repeat(np.arange(len(self.files)), self.sizes)

    @cached_property
    def path_keys(self) -> list[RowKey]:
        """The file; the files that differ only in a run's number; those of a folder; those of one name."""
        texts = [f"{sheet.file.name.rpartition('.')[0]} {sheet.about}" for sheet in self.sheets]
        keys = [RowKey("file", self.file_of, [file.name for file in self.files], texts)]
        parts: dict[str, Callable[[str], str]] = {
            "file, over its runs": lambda name: _RUN.sub("*", name).rpartition(".")[0],
            "folder": lambda name: str(PurePosixPath(name).parent),
            "file name": lambda name: PurePosixPath(name).stem,
            "outer folder": lambda name: str(PurePosixPath(name).parent.parent),
        }
        seen = {np.arange(len(self.files)).tobytes()}
        for name, part in parts.items():
            codes, values = factorised([part(file.name) for file in self.files])
            if codes.tobytes() not in seen:
                seen.add(codes.tobytes())
                keys.append(RowKey(name, codes[self.file_of], values, values))
        return keys

    @cached_property
    def row_key(self) -> RowKey:
        starts = np.cumsum([0, *self.sizes[:-1]])
        numbers = list(range(1, max(self.sizes) + 1))
        return RowKey("_row", np.arange(self.size) - starts[self.file_of], numbers, [""] * len(numbers))

    def key(self, column: FamilyColumn) -> RowKey:
        """A row that lacks the column has the value None. So has an empty cell."""
        if column.name not in self._keys:
            cells = (
                column._parsed
                if column.is_measure
                else [str(v) if v not in ("", None) else None for v in column.values]
            )
            places, values = factorised([*(cell if cell == cell else None for cell in cells), None])
            codes = np.full(self.size, places[-1])
            codes[column.rows] = places[column.codes]
            self._keys[column.name] = RowKey(column.name, codes, values, [_called(column, v) for v in values], column)
        return self._keys[column.name]

    def playing(self, role: str) -> list[FamilyColumn]:
        return [column for column in self.columns.values() if roles.plays(column.name, role)]


def family_of(sheets: Sequence[FileRows]) -> Family:
    parts: dict[str, list[tuple[int, FileRows]]] = defaultdict(list)
    start = 0
    for sheet in sheets:
        for name in sheet.columns:
            parts[name].append((start, sheet))
        start += sheet.size
    columns = {}
    for name, held in parts.items():
        rows = np.concatenate([np.arange(start, start + sheet.size) for start, sheet in held])
        codes, values = factorised([cell for _, sheet in held for cell in sheet.columns[name]])
        columns[name] = FamilyColumn(name, rows, codes, values, held[0][1].paths.get(name, ()))
    return Family(sheets, columns)


def factorised(cells: Sequence[Any]) -> tuple[Codes, list[Any]]:
    places = {value: place for place, value in enumerate(dict.fromkeys(cells))}
    return np.fromiter(map(places.__getitem__, cells), np.intp, len(cells)), list(places)


def _number(cell: Any) -> float | None:
    if cell is None:
        return math.nan
    try:
        number = float(cell.removesuffix("%") if isinstance(cell, str) else cell)
    except (ValueError, TypeError, OverflowError):
        word = str(cell).strip().lower()
        return math.nan if word in _ABSENT else _TRUTHS.get(word)
    return number if abs(number) < LARGEST else math.nan


def _called(column: FamilyColumn, value: Any) -> str:
    if value is None:
        return ""
    if column.kind == "truth":
        name = roles.spaced(column.name).removeprefix("is ")
        return name if value else f"no non not un{name}"
    return f"{value:g}" if column.kind == "number" else str(value)
