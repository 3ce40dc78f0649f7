"""JSON and JSON Lines. Numbers keep the digits that they were written with."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from recompute import limits
from recompute.errors import InputError, reading
from recompute.package.files import read_json
from recompute.tabular.sheet import Sheet

AS_TEXT: dict[str, Any] = {"parse_float": str, "parse_int": str, "parse_constant": str}

Records = Iterable[tuple[int, Any]]


def read_json_records(file: Path, path: str) -> Sheet:
    """A list of objects, alone or as the only such list in an object."""
    content = read_json(file, limits.JSON_BYTES, **AS_TEXT)
    if isinstance(content, dict):
        lists = [
            value for value in content.values() if isinstance(value, list) and value and isinstance(value[0], dict)
        ]
        content = lists[0] if len(lists) == 1 else None
    if not isinstance(content, list):
        raise InputError(f"{path}: expected one list of objects. For one object a line, name the file .jsonl.")
    return _sheet(path, lambda: enumerate(content, 1), "record")


def read_json_lines(file: Path, path: str) -> Sheet:
    return _sheet(path, lambda: json_lines(file, path, **AS_TEXT), "line")


def json_lines(file: Path, path: str, **options: Any) -> Iterator[tuple[int, Any]]:
    decoder = json.JSONDecoder(**options)
    with reading(path), file.open(encoding="utf-8-sig") as stream:
        for number, line in enumerate(iter(lambda: stream.readline(limits.JSON_LINE_BYTES + 1), ""), 1):
            if len(line) > limits.JSON_LINE_BYTES:
                raise InputError(
                    f"{path}, line {number}: longer than the limit of {limits.JSON_LINE_BYTES // limits.MIB} MiB."
                )
            if not line.strip():
                continue
            try:
                record = decoder.decode(line)
            except ValueError as error:
                torn = "" if line.endswith("\n") else " The file ends in the middle of this line."
                raise InputError(
                    f"{path}, line {number}: not valid JSON ({getattr(error, 'msg', error)}).{torn}"
                ) from None
            yield number, record


def _sheet(path: str, records: Callable[[], Records], counted_in: str) -> Sheet:
    names: dict[str, Any] = {}
    for number, record in records():
        if not isinstance(record, dict):
            raise InputError(f"{path}, {counted_in} {number}: expected an object.")
        names |= record
        if len(names) > limits.COLUMNS:
            raise InputError(f"{path}: more than the limit of {limits.COLUMNS:,} different keys.")
    rows = ((number, [_text(record.get(name)) for name in names]) for number, record in records() if record)
    return Sheet(path, list(names), rows, counted_in)


def _text(value: Any) -> str:
    return value.strip() if isinstance(value, str) else "" if value is None else json.dumps(value)
