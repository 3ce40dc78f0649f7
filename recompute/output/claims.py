"""Writing a claims file."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from recompute.errors import reading
from recompute.output.text import for_spreadsheet


def write_claims(file: Path, columns: Sequence[str], claims: Iterable[Mapping[str, str]]) -> None:
    rows = ([for_spreadsheet(claim.get(name, "")) for name in columns] for claim in claims)
    with reading(file), file.open("w", encoding="utf-8", errors="replace", newline="") as stream:
        csv.writer(stream, lineterminator="\n").writerows([columns, *rows])
