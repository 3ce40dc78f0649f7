"""Tables as people save them."""

from dataclasses import replace
from pathlib import Path

from recompute.errors import InputError
from recompute.tabular.formats import JSON_LINES as JSON_LINES
from recompute.tabular.formats import PARQUET as PARQUET
from recompute.tabular.formats import WORKBOOKS as WORKBOOKS
from recompute.tabular.formats import refuse_unread
from recompute.tabular.grids import delimited_grid, workbook_grid
from recompute.tabular.pipes import rereadable
from recompute.tabular.sheet import Needed, Sheet, lacking


def read_sheet(file: Path, needed: Needed, *, shown_as: str | None = None, as_displayed: bool = False) -> Sheet:
    """A small table with known columns. `as_displayed` keeps the decimals and `%` that a workbook's cell shows."""
    with rereadable(file) as source:
        sheet = _read(source, shown_as or str(file), needed, as_displayed=as_displayed)
        if absent := lacking(sheet.header, needed):
            raise sheet.without(absent)
        # A pipe's copy is about to go.
        return sheet if source == file else replace(sheet, rows=list(sheet.rows))


def _read(file: Path, path: str, needed: Needed, *, as_displayed: bool) -> Sheet:
    suffix = file.suffix.lower()
    if suffix in WORKBOOKS:
        return workbook_grid(file, path, [needed], as_displayed=as_displayed).sheet()
    refuse_unread(file, path)
    if suffix in (".gz", ".bz2", ".xz", ".zst", ".zip"):
        raise InputError(f"{path}: {suffix} files are not read. Unpack it, or save it as CSV or .xlsx.")
    if suffix in (".json", *JSON_LINES):
        raise InputError(f"{path}: claims and labels are not read from JSON. Save it as CSV or .xlsx.")
    return delimited_grid(file, path, [needed]).sheet()
