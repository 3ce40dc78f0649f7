"""JSON Lines."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from recompute import limits
from recompute.errors import InputError, reading

# With these options, numbers keep the digits that they were written with.
AS_TEXT: dict[str, Any] = {"parse_float": str, "parse_int": str, "parse_constant": str}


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
