"""One file as sheets of rows, read as the import would read it."""

import json
import re
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

import msgspec

from recompute.errors import InputError, reading
from recompute.survey import outline, roles
from recompute.survey.walking import TAGGED, File
from recompute.tabular import JSON_LINES, PARQUET, WORKBOOKS
from recompute.tabular.conll import as_json_lines, looks_like_conll
from recompute.tabular.grids import delimited_grid, workbook_grid

SUFFIXES = (".csv", ".tsv", ".json", *JSON_LINES, *PARQUET, *WORKBOOKS, *TAGGED)
# What `Sheet.rows` is for a JSON file that is one row, as a run's summary is.
WHOLE = "."
# The step of a path that takes the last entry of a list.
LAST = "-1"
LONGEST_TEXT = 120
MOST_COLUMNS, BATCH_ROWS = 600, 1_000
_PLAIN = {int, float, bool, type(None)}
_POINTER = b"version https://git-lfs"


@dataclass
class FileRows:
    file: File
    # What `--rows` would be.
    rows: str | None
    size: int
    columns: dict[str, Sequence[Any]]
    # The names of the system and the task, where the file states them beside its rows.
    about: str = ""
    # The paths of keys, of a file that is one row and of the columns that lie in a list.
    paths: dict[str, tuple[str, ...]] = field(default_factory=dict)


def sheets_of(file: File, most_rows: int | None = None) -> list[FileRows]:
    suffix = file.path.suffix.lower()
    with reading(file.name):
        with file.path.open("rb") as stream:
            if stream.read(len(_POINTER)) == _POINTER:
                raise InputError(f"{file.name}: a Git LFS pointer, whose content `git lfs pull` fetches.")
        try:
            if suffix == ".json":
                return list(_of_json(file))
            if suffix in JSON_LINES:
                return [_of_records(file, None, map(outline.flat, islice(_lines(file.path), most_rows)))]
        except (ValueError, RecursionError):
            raise InputError(f"{file.name}: not valid JSON.") from None
        if suffix in TAGGED:
            return [_of_tags(file)] if looks_like_conll(file.path) else []
        if suffix in PARQUET:
            return [_of_records(file, None, map(outline.flat, islice(_parquet_rows(file), most_rows)))]
        sheet = (workbook_grid if suffix in WORKBOOKS else delimited_grid)(file.path, file.name, []).sheet()
        rows = [[cell[:LONGEST_TEXT] for cell in cells] for _, cells in islice(sheet.rows, most_rows)]
    columns = zip(sheet.header[:MOST_COLUMNS], zip(*rows, strict=True), strict=False)
    named = {title or f"c{place}": cells for place, (title, cells) in enumerate(columns, 1) if title or place == 1}
    return [FileRows(file, None, len(rows), {n: cells for n, cells in named.items() if sheet.header.count(n) < 2})]


def _decoded(text: bytes) -> Any:
    try:
        return msgspec.json.decode(text)
    except ValueError:
        # Python writes NaN, which JSON lacks.
        return json.loads(text)


def _lines(path: Path) -> Iterator[Any]:
    with path.open("rb") as stream:
        for number, line in enumerate(stream, 1):
            try:
                value = _decoded(line) if line.strip() else {}
            except ValueError:
                raise InputError(f"line {number}: not valid JSON.") from None
            if value != {}:
                yield value


def _parquet_rows(file: File) -> Iterator[outline.Row]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        for batch in pq.ParquetFile(file.path).iter_batches(1_000):
            yield from batch.to_pylist()
    except pa.ArrowException:
        raise InputError(f"{file.name}: not valid Parquet.") from None


def _of_tags(file: File) -> FileRows:
    """Only the file's name says whether one column of tags holds predictions."""
    with tempfile.TemporaryDirectory(prefix="recompute-") as folder:
        sheet = _of_records(file, None, _lines(as_json_lines(file.path, file.name, Path(folder, "tags.jsonl"), [])))
    sheet.columns = {
        name: cells for name, cells in sheet.columns.items() if name in ("item", "tag", "gold", "prediction")
    }
    if "tag" in sheet.columns:
        name = "predicted tag" if re.search("pred|out|hyp", file.path.name.lower()) else "true tag"
        sheet.columns[name], sheet.paths = sheet.columns.pop("tag"), {name: ("tag",)}
    return sheet


def _of_json(file: File) -> Iterator[FileRows]:
    try:
        document = _decoded(file.path.read_bytes())
    except ValueError:
        yield _of_records(file, None, map(outline.flat, _lines(file.path)))
        return
    leaves = dict(islice(outline.leaves(document), outline.MOST_LEAVES)) if isinstance(document, dict) else {}
    names = (leaf for path, leaf in leaves.items() if isinstance(leaf, str) and roles.is_subject(path[-1]))
    about = " ".join(islice(dict.fromkeys(name for name in names if len(name) < LONGEST_TEXT), 4))
    for path, rows in outline.collections(document).items():
        sheet = _of_records(file, None if path == WHOLE else path, rows)
        sheet.about = about
        yield sheet
    paths = {".".join(path): path for path, leaf in leaves.items() if _may_be_number(leaf)}
    if paths:
        yield FileRows(file, WHOLE, 1, {name: [leaves[path]] for name, path in paths.items()}, about, paths)


def _may_be_number(leaf: Any) -> bool:
    return type(leaf) in (int, float) or (isinstance(leaf, str) and leaf.rstrip("%").replace(".", "", 1).isdecimal())


def _of_records(file: File, rows: str | None, records: Iterable[outline.Row]) -> FileRows:
    """A batch at a time, so that few long texts are held."""
    columns: dict[str, list[Any]] = {}
    size, paths, waiting = 0, dict[str, tuple[str, ...]](), iter(records)
    while batch := list(islice(waiting, BATCH_ROWS)):
        for name, cells in _columns_of(batch, paths):
            if name in columns or len(columns) < MOST_COLUMNS:
                held = columns.setdefault(name, [])
                held += [None] * (size - len(held)) + cells
        size += len(batch)
    filled: dict[str, Sequence[Any]] = {name: cells + [None] * (size - len(cells)) for name, cells in columns.items()}
    return FileRows(file, rows, size, filled, paths=paths)


def _columns_of(batch: list[outline.Row], paths: dict[str, tuple[str, ...]]) -> Iterator[tuple[str, list[Any]]]:
    """The paths of those that lie in a list are added to `paths`."""
    names = dict.fromkeys(chain.from_iterable(batch))
    for name in islice(names, MOST_COLUMNS):
        cells = [record.get(name) for record in batch]
        types = set(map(type, cells))
        yield name, cells if types <= _PLAIN else list(map(_short, cells))
        for path, answers in _last_answers(name, cells).items() if list in types else ():
            if (full := ".".join(path)) not in names:
                paths[full] = path
                yield full, answers


def _last_answers(name: str, cells: list[Any]) -> dict[tuple[str, ...], list[Any]]:
    """Of each row's list of steps or attempts, the predictions in the last."""
    found: dict[tuple[str, ...], list[Any]] = defaultdict(lambda: [None] * len(cells))
    for row, cell in enumerate(cells):
        if isinstance(cell, list) and cell and isinstance(cell[-1], dict):
            for path, leaf in outline.leaves(cell[-1], (name, LAST)):
                if roles.plays(path[-1], "prediction"):
                    found[path][row] = _short(leaf)
    return found


def _short(cell: Any) -> Any:
    """Long texts and lists are only told apart here, and one that recurs is held once. An import reads them whole."""
    if isinstance(cell, str):
        return sys.intern(cell[:LONGEST_TEXT])
    if cell is None or isinstance(cell, int | float):
        return cell
    return (str(cell[0])[:LONGEST_TEXT] if cell else "",) if isinstance(cell, list) else str(cell)[:LONGEST_TEXT]
