"""Excel workbooks, through openpyxl."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

from recompute.errors import InputError, needs_extra, reading
from recompute.package.files import check_expansion
from recompute.statistics.rounding import rounded
from recompute.tabular.sheet import NumberedRow


@contextmanager
def opened_workbook(file: Path, path: str, *, data_only: bool, read_only: bool = True) -> Iterator[Any]:
    with needs_extra("xlsx", f"{path}: reading a workbook"):
        from openpyxl import load_workbook
    with reading(path), file.open("rb") as stream:
        try:
            check_expansion(zipfile.ZipFile(stream), path)
            with warnings.catch_warnings(action="ignore"):
                book = load_workbook(stream, read_only=read_only, data_only=data_only)
            with closing(book):
                yield book
        except InputError:
            raise
        except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise.
            raise InputError(f"{path}: not a readable .xlsx workbook ({error}).") from None


def worksheet_names(file: Path, path: str) -> list[str]:
    with opened_workbook(file, path, data_only=True) as book:
        return [sheet.title for sheet in book.worksheets]


def worksheet_rows(file: Path, path: str, name: str, as_displayed: bool) -> Iterator[NumberedRow]:
    with (
        opened_workbook(file, path, data_only=True) as values,
        opened_workbook(file, path, data_only=False) as formulas,
    ):
        for sheet in (values[name], formulas[name]):
            sheet.reset_dimensions()
        for number, (cells, sources) in enumerate(zip(values[name].rows, formulas[name].rows, strict=True), 1):
            for cell, source in zip(cells, sources, strict=True):
                if source.data_type == "f" and cell.value is None and cell.data_type != "str":
                    raise InputError(
                        f"{path}, row {number}: a formula with no stored result. Open the workbook and save it."
                    )
            yield number, [cell_text(cell, as_displayed) for cell in cells]


def cell_text(cell: Any, as_displayed: bool) -> str:
    value = cell.value
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    if isinstance(value, date):
        return value.isoformat()
    if type(value) in (int, float):
        if padded := re.fullmatch(r"00+", cell.number_format):
            return f"{value:0{len(padded[0])}}"
        if (
            as_displayed
            and (shown := re.search(r"0(?:\.(0+))?(%?)", cell.number_format))
            and "E" not in cell.number_format
        ):
            digits = rounded(value, len(shown[1] or ""), scale=100 if shown[2] else 1)
            return ("$" if "$" in cell.number_format else "") + digits + shown[2]
    return "" if value is None else str(value)
