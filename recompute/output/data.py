"""Figures and query results as JSON, CSV and plain grids."""

import csv
import json
import math
import sys
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import groupby

from rich.console import Console

from recompute.engine.figure import Figure
from recompute.engine.printing import counts, digits, ends
from recompute.output.terminal import grid, heading
from recompute.output.text import for_spreadsheet

FIGURE_COLUMNS = (
    "study",
    "metric",
    "keys",
    "value",
    "numerator",
    "denominator",
    "low",
    "high",
    "interval",
    "unit",
    "reason",
    "name",
    "signature",
)


def print_json(content: object) -> None:
    print(json.dumps(content, indent=2))


def print_json_rows(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A list of objects, one a line, written as they come."""
    opening = "["
    for row in rows:
        sys.stdout.write(f"{opening}\n{json.dumps(_jsonable(dict(zip(columns, row, strict=True))))}")
        opening = ","
    print("[]" if opening == "[" else "\n]")


def print_csv(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(for_spreadsheet, columns))
    writer.writerows([for_spreadsheet(cell_text(cell)) for cell in row] for row in rows)


def cell_text(cell: object) -> str:
    if isinstance(cell, bool | list | dict):
        return json.dumps(_jsonable(cell), ensure_ascii=False)
    return "" if cell is None else str(cell)


def print_figures(out: Console, figures: Iterable[Figure]) -> None:
    for study, group in groupby(figures, key=lambda figure: figure.study):
        heading(out, study)
        grid(out, ["figure", "value", "counts", "95% interval", "note"], list(map(_figure_row, group)))


def _figure_row(figure: Figure) -> list[str]:
    name, counted = figure.name.removeprefix(f"{figure.study}."), counts(figure).text if figure.denominator else ""
    return [name, digits(figure, 4).text, counted, ends(figure), figure.reason]


def _jsonable(value: object) -> object:
    if isinstance(value, dict):
        return {str(key): _jsonable(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_jsonable, value))
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, int | str) else str(value)
