"""Leaderboards as JSON. A number's row is the first key on its path, or its record's text fields."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from recompute import limits
from recompute.document.assembly import Found
from recompute.document.grid import Grid, Slot
from recompute.document.source import Source
from recompute.document.text import Place, Run
from recompute.errors import InputError
from recompute.package import files
from recompute.tabular.records import json_lines

Labels = tuple[str, ...]
# A row's labels, each with the name of its field, and its numbers by column.
Row = tuple[dict[str, str], dict[Labels, Slot]]


def read_json(path: Path) -> Iterator[Found]:
    source = Source.read(path, limits.LEADERBOARD_BYTES)
    # A number keeps the digits that the file gives it.
    options: dict[str, Any] = {"parse_float": str, "parse_int": str, "parse_constant": lambda _: None}
    if path.suffix.lower() == ".jsonl":
        value = [record for _, record in json_lines(path, str(path), **options)]
    else:
        value = files.read_json(path, limits.LEADERBOARD_BYTES, **options)
    if rows := [row for row in _Walk(source).rows(value) if row[1]]:
        yield _grid(rows, Place(path, 1))


class _Walk:
    """Values are met in the file's order, so each is found by searching on from the last."""

    def __init__(self, source: Source) -> None:
        self._source, self._cursor = source, 0

    def rows(self, value: Any) -> Iterator[Row]:
        if isinstance(value, list):
            yield from self._records(value, {})
        elif isinstance(value, dict):
            for key, member in value.items():
                self._find(f'"{key}"')
                if isinstance(member, list) and member and all(isinstance(record, dict) for record in member):
                    yield from self._records(member, {"": key})
                else:
                    yield {"": key}, dict(self._numbers(member, ()))

    def _records(self, records: list[Any], outer: dict[str, str]) -> Iterator[Row]:
        for place, record in enumerate(records, 1):
            numbers = dict(self._numbers(record, ()))
            fields = (
                record.items() if isinstance(record, dict) else enumerate(record if isinstance(record, list) else [])
            )
            texts = {str(key): text for key, text in fields if isinstance(text, str) and (str(key),) not in numbers}
            # A key around the records, such as "results", labels them only if nothing else does.
            yield (outer if len(records) == 1 or not texts else {}) | (texts or {"#": str(place)}), numbers

    def _numbers(self, value: Any, path: Labels) -> Iterator[tuple[Labels, Slot]]:
        if isinstance(value, dict):
            for key, member in value.items():
                self._find(f'"{key}"')
                yield from self._numbers(member, (*path, key))
        elif isinstance(value, list):
            for place, member in enumerate(value):
                yield from self._numbers(member, (*path, str(place)))
        elif isinstance(value, str) and (slot := Slot([Run(value, self._find(value))])).reading:
            yield path, slot

    def _find(self, text: str) -> Place:
        start = self._source.text.find(text, self._cursor, self._cursor + len(text) + 1000)
        if start < 0:
            return Place(self._source.path)
        self._cursor = start + len(text)
        return self._source.place(start, self._cursor)


def _grid(rows: list[Row], place: Place) -> Grid:
    def label(text: str, height: int = 1) -> Slot:
        return Slot([Run(text, place)] if text else [], height=height)

    fields = list(dict.fromkeys(name for labels, _ in rows for name in labels))
    columns = list(dict.fromkeys(column for _, numbers in rows for column in numbers))
    if len(rows) * (len(fields) + len(columns)) > limits.PAPER_CELLS:
        raise InputError(f"{place.file}: as a table it has more than the limit of {limits.PAPER_CELLS:,} cells.")
    depth = max(1, *map(len, columns))
    header = [
        [label(name, depth) for name in fields if level == 0]
        + [
            label("".join(column[level : level + 1]), depth - level if level + 1 >= len(column) else 1)
            for column in columns
            if level < max(1, len(column))
        ]
        for level in range(depth)
    ]
    body = [
        [label(labels.get(name, "")) for name in fields] + [numbers.get(column) or Slot() for column in columns]
        for labels, numbers in rows
    ]
    return Grid(place, header + body, depth, tuple(range(len(fields))), ruled=set(range(depth + len(rows))))
