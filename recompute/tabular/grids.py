"""A delimited file or a workbook as people save them: its separator, its quoting and its header."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice, takewhile, zip_longest
from pathlib import Path
from typing import Any

from recompute import limits
from recompute.errors import InputError, listing, plural, reading
from recompute.format import delimited
from recompute.tabular.sheet import Needed, NumberedRow, Sheet, from_grid, lacking_among, plain_name
from recompute.tabular.workbook import merges_in, worksheet_names, worksheet_rows

Records = Callable[[], Iterator[NumberedRow]]
Top = Sequence[NumberedRow]

csv.field_size_limit(limits.CSV_LINE_BYTES)


@dataclass(frozen=True)
class Delimiting:
    separator: str
    # Empty where quotation marks are text.
    quote: str
    has_header: bool


@dataclass(frozen=True)
class GridFile:
    # Each call reads the file again.
    sheet: Callable[[], Sheet]
    # For a file that DuckDB reads alike, or refuses.
    dialect: Delimiting | None = None
    notes: list[str] = field(default_factory=list)
    # What may have cost rows.
    doubts: list[str] = field(default_factory=list)
    # Of a delimited file: what parts its cells, and how many lines stand above its header.
    separator: str = ""
    skipped: int = 0


def delimited_grid(file: Path, path: str, likely: Sequence[Needed], *, has_header: bool = True) -> GridFile:
    """`likely` holds sets of columns that mark a header, where titles above it would otherwise pass for one."""
    separator, comments = _separator_and_comments(file, path, likely if has_header else ())
    read = partial(_records, file, path, comments)
    records: Records = partial(read, delimiter=separator, strict=True)
    top, quote, notes, doubts = _top(read(delimiter=separator)), '"', list[str](), list[str]()
    if comments:
        notes.append(f"{path}: skipped {plural(comments, 'line')} of comment above the header.")
    if _holds(file, b'"'):
        bare: Records = partial(read, delimiter=separator, quoting=csv.QUOTE_NONE)
        if separator == "\t" and _quotes_are_text(records, bare):
            records, top, quote = bare, _top(bare()), ""
            notes.append(f"{path}: each line is a whole row, so its quotation marks were read as text.")
        else:
            doubts += _swallowed_rows(records, separator, path)
    above, sheet = _sheet(path, records, top, likely, has_header, "line")
    # DuckDB loses rows in silence after some titles, and keeps the quotation marks of a cell that spaces precede.
    is_plain = not (above or comments or _start(file).startswith(b"#") or _holds(file, b'  "'))
    dialect = Delimiting(separator, quote, has_header) if is_plain else None
    return GridFile(sheet, dialect, notes + _skipped(path, top[:above]), doubts, separator, top[above][0] - 1)


def _separator_and_comments(file: Path, path: str, likely: Sequence[Needed]) -> tuple[str, int]:
    """What parts a file's cells, and how many lines of comment it starts with."""
    with reading(path), file.open(encoding="utf-8-sig", newline="") as stream:
        marked_lines = list(takewhile(lambda line: line.startswith("#") or not line.strip(), stream))
        stream.seek(0)
        if not any(islice(stream, len(marked_lines), None)):
            # Every line starts so, as where the ids are #1 and #2.
            marked_lines.clear()
    while marked_lines and not marked_lines[-1].strip():
        marked_lines.pop()
    comments = len(marked_lines)
    with _naming(path):
        separator = delimited.separator_of(
            partial(_lines, file, path, comments), lambda top: _marked_header(top, likely)
        )
    if not comments or _marked_header(top := _top(_records(file, path, comments, delimiter=separator)), likely):
        return separator, comments
    width = next((len(cells) for _, cells in top if any(cells)), 0)
    # A header may start with # too, and so may the first rows. They have the table's width, and no sign of a setting.
    while comments and _is_like_a_row(marked_lines[comments - 1], separator, width):
        comments -= 1
    return separator, comments


def _is_like_a_row(line: str, separator: str, width: int) -> bool:
    return line.count(separator) + 1 == width > 1 and not re.search(r"[={]|: ", line)


def workbook_grid(
    file: Path,
    path: str,
    likely: Sequence[Needed],
    *,
    has_header: bool = True,
    as_displayed: bool = False,
    chosen: str | None = None,
) -> GridFile:
    """The chosen worksheet, or the one that has such columns, or else the only one with any cells."""
    every = worksheet_names(file, path)
    if chosen is not None and chosen not in every:
        raise InputError(f"{path}: no worksheet is called {chosen}. Its worksheets are {listing(every)}.")
    read = partial(worksheet_rows, file, path, as_displayed=as_displayed)
    tops = {name: _top(read(name)) for name in every if chosen in (None, name)}
    filled = [name for name, top in tops.items() if any(any(cells) for _, cells in top)]
    marked = [name for name in filled if _marked_header(tops[name], likely)]
    if len(names := marked or filled) > 1:
        doubt = "all have the columns" if marked else "lack the usual columns, and any may hold the rows"
        raise InputError(
            f"{path}: the worksheets {listing(names)} {doubt}. To import one, name it, as in '{path}#{names[0]}'."
        )
    if not names:
        raise InputError(f"{path}: the file is empty.")
    top = tops[names[0]]
    records: Records = partial(read, names[0])
    if has_header and (upper := _upper_header(file, path, names[0], top, likely)):
        records = partial(_with_one_header, records, upper)
        top = _top(records())
    above, sheet = _sheet(path, records, top, likely, has_header, "row")
    notes = [f"{path}: of its worksheets, {names[0]} was read."] if len(filled) > 1 else []
    return GridFile(sheet, notes=notes + _skipped(path, top[:above]))


def _upper_header(file: Path, path: str, name: str, top: Top, likely: Sequence[Needed]) -> int | None:
    """The number of a row whose merged cells are headings over the next row's titles."""
    first = _first_full_row(top)
    number, below = top[first][0], top[first + 1][1] if first + 1 < len(top) else ()
    merges, marked = merges_in(file, path, name, number), _marked_header(top, likely)
    if marked and marked[0] > first and all(merge.bottom == number for merge in merges):
        titles = [title for title in top[marked[0]][1] if title]
        # A whole header lies below, and needs no headings to tell its columns apart.
        if len(titles) == len(set(titles)):
            return None
    groups = [below[merge.left - 1 : merge.right] for merge in merges if merge.right > merge.left]
    if any(re.fullmatch(r"-?\d*\.\d+|[01]", title) for titles in groups for title in titles):
        raise InputError(f"{path}, row {number}: a merged cell is the header of several columns. Give each its own.")
    return number if groups else None


def _with_one_header(records: Records, upper: int) -> Iterator[NumberedRow]:
    """`GPT` over `gold` becomes `GPT.gold`, as it would in JSON."""
    rows = records()
    for number, cells in rows:
        if number == upper:
            pairs = zip_longest(cells, next(rows, (0, ()))[1], fillvalue="")
            cells = [".".join(dict.fromkeys(filter(None, map(str.strip, pair)))) for pair in pairs]
        yield number, cells


def _lines(file: Path, path: str, comments: int) -> Iterator[str]:
    with reading(path), file.open(encoding="utf-8-sig", newline="") as stream:
        # NumPy writes "# " before a header.
        yield from (re.sub("^# (?!of )", "", line) for line in islice(stream, comments, comments + 1))
        yield from stream


def _records(file: Path, path: str, comments: int, **dialect: Any) -> Iterator[NumberedRow]:
    with _naming(path):
        yield from delimited.records(_lines(file, path, comments), comments + 1, skipinitialspace=True, **dialect)


@contextmanager
def _naming(path: str) -> Iterator[None]:
    try:
        yield
    except delimited.CsvError as error:
        raise InputError(f"{path}, {error}") from None


def _top(records: Iterator[NumberedRow]) -> Top:
    return list(islice(records, delimited.TOP_ROWS))


def _sheet(
    path: str, records: Records, top: Top, likely: Sequence[Needed], has_header: bool, counted_in: str
) -> tuple[int, Callable[[], Sheet]]:
    if not any(any(cells) for _, cells in top):
        raise InputError(f"{path}: the file is empty.")
    if has_header:
        above, needed = _marked_header(top, likely) or (_first_full_row(top), [])
        made_up: list[NumberedRow] = []
    else:
        above, needed = 0, []
        made_up = [(0, [f"c{n + 1}" for n in range(max(len(cells) for _, cells in top))])]
    # A workbook leaves out a row's last cells if they are empty. In text, a short row is cut off or a note.
    needed = needed or ([[*made_up, *top][above][1]] if counted_in == "line" else [])
    return above, lambda: from_grid(path, chain(made_up, records()), above, needed, counted_in)


def _marked_header(top: Top, likely: Sequence[Needed]) -> tuple[int, Needed] | None:
    """How many rows stand above the first that has one of the sets of columns, and that set."""
    # Wide rows of data would take long to compare, so only cells that start as some needed title does are.
    initials = {name[:1].casefold() for needed in likely for names in needed for name in names}
    rows = [{plain_name(cell) for cell in row if cell.lstrip()[:1].casefold() in initials} for _, row in top]
    found = (
        (above, needed) for needed in likely for above, names in enumerate(rows) if not lacking_among(names, needed)
    )
    return next(found, None)


def _first_full_row(top: Top) -> int:
    """A title has one cell, the first. A header has more, or leaves the first unnamed, as an index."""
    filled = [(place, cells) for place, (_, cells) in enumerate(top) if any(cells)]
    full = (place for place, cells in filled if any(cells[1:]) and not re.fullmatch("sep=.?", cells[0]))
    return next(full, filled[0][0])


def _start(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(4).removeprefix(codecs.BOM_UTF8)


def _holds(file: Path, text: bytes) -> bool:
    with file.open("rb") as stream:
        blocks = iter(lambda: stream.read(limits.MIB) + stream.readline(), b"")
        return any(text in block for block in blocks)


def _quotes_are_text(quoted: Records, bare: Records) -> bool:
    """Many programs write tabs with no quoting. It shows where every line is a row, and quoting would lose some."""
    widths = Counter(len(cells) for _, cells in bare() if any(cells[1:]))
    if len(widths) != 1 or any(len(cells) == 1 for _, cells in islice(bare(), 1, None)):
        return False
    try:
        return Counter(len(cells) for _, cells in quoted() if any(cells[1:])) != widths
    except InputError:
        return True


def _swallowed_rows(records: Records, separator: str, path: str) -> Iterator[str]:
    for line, cells in records():
        if any("\n" in cell for cell in cells):
            lines = separator.join(cells).split("\n")
            if len(cells) > 1 and all(text.count(separator) == len(cells) - 1 for text in lines):
                complaint = f"{path}, line {line}: a quoted cell runs over {len(lines)} lines that each look like a row"
                if len(cells) > 2 or len(lines) > 2:
                    raise InputError(
                        f'{complaint}. If its quotation marks are text, quote the cell and write "" for ".'
                    )
                yield f"{complaint}. They were read as one."
                return


def _skipped(path: str, above: Top) -> list[str]:
    titles = [number for number, cells in above if any(cells)]
    return [f"{path}: what stands above the header, up to line {titles[-1]}, was skipped."] if titles else []
