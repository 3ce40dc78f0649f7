"""CSV and its relatives. The separator is the one under which the needed columns appear."""

import csv
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from recompute import limits
from recompute.errors import InputError, reading
from recompute.tabular.sheet import ROWS_ABOVE_HEADER, Needed, Sheet, from_grid, header_place, no_header

SEPARATORS = ",;\t|"

csv.field_size_limit(limits.CSV_LINE_BYTES)


def read_delimited(file: Path, path: str, needed: Needed) -> Sheet:
    grid = partial(numbered_records, file, path, skipinitialspace=True)
    tops = {separator: list(islice(grid(delimiter=separator), ROWS_ABOVE_HEADER)) for separator in SEPARATORS}
    for separator, top in tops.items():
        if (above := header_place(top, needed)) is not None:
            return from_grid(path, grid(delimiter=separator, strict=True), above, needed, "line")
    raise no_header(path, (cells for top in tops.values() for _, cells in top), needed)


def numbered_records(file: Path, path: str, **dialect: Any) -> Iterator[tuple[int, list[str]]]:
    """Each record with the line that it starts on."""
    with reading(path), file.open(encoding="utf-8-sig", newline="") as stream:
        reader = csv.reader(stream, **dialect)
        line = 1
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"{path}, line {line}: not valid CSV ({error}). Check its quotation marks.") from None
