"""CSV and its relatives. The separator is the one under which the needed columns appear."""

import csv
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from recompute import limits
from recompute.errors import InputError, reading
from recompute.tabular.sheet import ROWS_ABOVE_HEADER, Needed, NumberedRow, Sheet, from_grid, header_place, no_header

SEPARATORS = ",;\t|"

csv.field_size_limit(limits.CSV_LINE_BYTES)


def read_delimited(file: Path, path: str, needed: Needed) -> Sheet:
    tops = {
        separator: list(islice(_grid(file, path, separator, strict=False), ROWS_ABOVE_HEADER))
        for separator in SEPARATORS
    }
    for separator, top in tops.items():
        if (above := header_place(top, needed)) is not None:
            return from_grid(path, _grid(file, path, separator, strict=True), above, needed, "line")
    raise no_header(path, (cells for top in tops.values() for _, cells in top), needed)


def _grid(file: Path, path: str, separator: str, *, strict: bool) -> Iterator[NumberedRow]:
    with reading(path), file.open(encoding="utf-8-sig", newline="") as stream:
        reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=strict)
        line = 1
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"{path}, line {line}: not valid CSV ({error}). Check its quotation marks.") from None
