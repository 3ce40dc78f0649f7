"""A source's files in the database, as they lie: one relation, with a row for each of theirs."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice

from recompute import limits
from recompute.engine.database import Database, identifier, literal
from recompute.engine.loading import read_parquet
from recompute.errors import InputError, NotTextError
from recompute.importers.batches import insert_rows
from recompute.importers.files import TABLES
from recompute.importers.recipe import Recipe
from recompute.importers.table import delimited, documents, lines
from recompute.importers.table.query import plain_scan
from recompute.importers.table.source_file import SourceFile
from recompute.tabular import PARQUET, WORKBOOKS
from recompute.tabular.grids import GridFile, delimited_grid, workbook_grid
from recompute.tabular.sheet import Needed, plain_name

LINES = "If each line is one value, such as an answer or a label, add --lines. The column is then `value`."
# The database's work on a statement grows faster than its columns do.
MOST_SEPARATE_COLUMNS = 64
MOST_BATCH_CELLS = 2_500_000
_CELL_MARK = "\x1f"


@dataclass
class Loaded:
    """The view `<name>_files` has `_part`, `_row`, `_file` and the captures, and then `_record` or the columns."""

    name: str
    files: Sequence[SourceFile]
    is_json: bool = False
    # For each file that is not JSON, its columns' names in the view and its own titles.
    headers: dict[int, dict[str, str]] = field(default_factory=dict)
    # For each file, a function from `_row` to words such as "line 7".
    places: dict[int, Callable[[int], str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    # DuckDB's own ways to read the files, as `plain_scan` writes them. Only a trial shows that one gives the same rows.
    plain_scans: set[str] = field(default_factory=set)
    # For wide files, each column's place from 1 in the list `_cells`, which the view has instead of the columns.
    listed: dict[str, int] = field(default_factory=dict)

    @cached_property
    def captures(self) -> list[str]:
        return list(dict.fromkeys(name for file in self.files for name in file.captures))


def load(
    database: Database,
    name: str,
    files: Sequence[SourceFile],
    recipe: Recipe,
    likely: Sequence[Needed],
    layout: Sequence[str] = (),
) -> Loaded:
    """`layout` names the columns of files that have no header and whose cells are apart by spaces."""
    loaded = Loaded(name, files)
    names = _Names(("_part", "_row", "_line", "_file", "_record", "_cells", *loaded.captures))
    as_json, as_lines, as_texts = (dict[int, SourceFile]() for _ in range(3))
    scans, grids = [], dict[int, GridFile]()
    for part, file in enumerate(files):
        loaded.notes += file.notes
        if (recipe.lines or layout) and file.is_text:
            as_lines[part] = file
        elif "item" in file.captures and file.suffix not in TABLES and not recipe.no_header and not recipe.rows:
            as_texts[part] = file
        elif file.is_json:
            as_json[part] = file
        elif file.suffix in PARQUET:
            scans.append(_parquet(database, loaded, part, names))
        else:
            grids[part] = _grid(database, loaded, part, names, likely, has_header=not recipe.no_header)
    scans += _grid_scans(database, loaded, grids)
    if as_lines:
        scans.append(_lines(database, loaded, as_lines, names.of(layout or ["value"]), is_spaced=bool(layout)))
    if as_texts:
        columns = names.of(["value"])
        lines.load_whole(database, f"_{name}_texts", as_texts, *columns)
        loaded.headers |= dict.fromkeys(as_texts, columns)
        scans.append(f"from _{name}_texts")
    loaded.is_json = bool(as_json)
    if as_json:
        # One relation cannot be part JSON, so the other files become JSON too.
        as_record = "select _part, _row, to_json(struct_pack(*columns(* exclude (_part, _row)))) as _record from ({})"
        scans = list(map(as_record.format, scans))
        scans.append(documents.load(database, loaded, as_json, unwraps=recipe.rows is None))
    _create_view(database, loaded, " union all by name ".join(scans))
    return loaded


class _Names:
    """Gives a column one name in all files, whatever its case and spacing, and no name twice within a file."""

    def __init__(self, reserved: Iterable[str]) -> None:
        self._reserved, self._known = set(map(plain_name, reserved)), dict[str, str]()

    def of(self, header: Sequence[str]) -> dict[str, str]:
        columns: dict[str, str] = {}
        for place, title in enumerate(header):
            stem = title.replace("\0", "") or f"c{place + 1}"
            name, copy = stem, 1
            while plain_name(name) in self._reserved or self._known.get(plain_name(name)) in columns:
                copy += 1
                name = f"{stem} ({copy})"
            columns[self._known.setdefault(plain_name(name), name)] = title
        return columns


def _parquet(database: Database, loaded: Loaded, part: int, names: _Names) -> str:
    scan = read_parquet([loaded.files[part].plain])
    with database.supervised(str(loaded.files[part].given), timed=False):
        loaded.headers[part] = columns = names.of(list(database.columns(f"from {scan}")))
    loaded.places[part] = "row {:,}".format
    loaded.plain_scans.add(plain_scan("read_parquet"))
    cells = ", ".join(f"{identifier(title)} as {identifier(name)}" for name, title in columns.items())
    return f"select {part} as _part, file_row_number + 1 as _row, {cells} from {scan}"


def _lines(
    database: Database, loaded: Loaded, files: Mapping[int, SourceFile], columns: dict[str, str], *, is_spaced: bool
) -> str:
    table = f"_{loaded.name}_lines"
    with database.supervised(str(files[min(files)].given), timed=False):
        if is_spaced:
            options = lines.load_spaced(database, table, files, list(columns))
        else:
            lines.load_values(database, table, files, *columns)
            options = {f"delim = '', header = false, names = {literal(list(columns))}"}
    loaded.plain_scans |= {plain_scan("read_csv", f"all_varchar = true, quote = '', {option}") for option in options}
    for part, file in files.items():
        loaded.headers[part] = columns
        loaded.places[part] = partial(lines.spaced_place, file) if is_spaced else "line {}".format
    return f"from {table}"


@contextmanager
def _reading_grid(database: Database, file: SourceFile) -> Iterator[None]:
    """A refusal names the flag that may help."""
    try:
        with database.supervised(str(file.given), timed=False):
            yield
    except NotTextError:
        raise file.not_text() from None
    except InputError as error:
        raise (error if file.suffix in TABLES else InputError(f"{error} {LINES}")) from None


def _grid(
    database: Database, loaded: Loaded, part: int, names: _Names, likely: Sequence[Needed], *, has_header: bool
) -> GridFile:
    """Open a delimited file or a workbook, and note what it says of itself."""
    file = loaded.files[part]
    read = partial(workbook_grid, chosen=file.member) if file.suffix in WORKBOOKS else delimited_grid
    with _reading_grid(database, file):
        grid = read(file.plain, str(file.given), likely, has_header=has_header)
        sheet = grid.sheet()
        if len(sheet.header) > limits.COLUMNS:
            raise InputError(f"{sheet.path}: more than the limit of {limits.COLUMNS:,} columns.")
    unit, loaded.headers[part] = sheet.counted_in, names.of(sheet.header)
    loaded.places[part] = lambda row: f"{unit} {next(islice(grid.sheet().rows, row - 1, None))[0]}"
    loaded.notes += grid.notes
    loaded.doubts += grid.doubts
    loaded.plain_scans |= set(_plain_scan(grid, loaded.headers[part], has_header=has_header))
    return grid


def _grid_scans(database: Database, loaded: Loaded, grids: Mapping[int, GridFile]) -> list[str]:
    """Files of one dialect and header are read together."""
    if len(grids) == len(loaded.files) and any(len(loaded.headers[part]) > MOST_SEPARATE_COLUMNS for part in grids):
        return [_listed_cells(database, loaded, grids)]
    alike: dict[object, dict[int, GridFile]] = defaultdict(dict)
    for part, grid in grids.items():
        alike[grid.dialect, *loaded.headers[part].items()][part] = grid
    return [_cells(database, loaded, f"_{loaded.name}_{n}", same) for n, same in enumerate(alike.values())]


def _plain_scan(grid: GridFile, columns: Mapping[str, str], *, has_header: bool) -> Iterator[str]:
    if grid.separator:
        options = f"all_varchar = true, header = {str(has_header).lower()}, delim = {literal(grid.separator)}"
        options += f", skip = {grid.skipped}" if grid.skipped else ""
        if not has_header or list(columns) != list(columns.values()):
            options += f", names = {literal(list(columns))}"
        yield plain_scan("read_csv", options)


def _cells(database: Database, loaded: Loaded, table: str, grids: Mapping[int, GridFile]) -> str:
    """What DuckDB cannot read, Python does, or it names the line."""
    first, files = min(grids), {part: loaded.files[part].plain for part in grids}
    columns, dialect = loaded.headers[first], grids[first].dialect
    cells = ", ".join(f"{identifier(name)} varchar" for name in columns)
    with _reading_grid(database, loaded.files[first]):
        database.rows(f"create or replace table {table} (_part integer, _row bigint, {cells})")
        is_read = dialect is not None and delimited.read_alike(database, table, files, dialect, columns)
    for part, grid in () if is_read else grids.items():
        with _reading_grid(database, loaded.files[part]):
            sheet = grid.sheet()
            insert_rows(database, table, part, enumerate((cells for _, cells in sheet.rows), 1), sheet.path)
    return f"from {table}"


def _listed_cells(database: Database, loaded: Loaded, grids: Mapping[int, GridFile]) -> str:
    """Each row's cells as one list. It goes to the database as one text."""
    names = list(dict.fromkeys(name for header in loaded.headers.values() for name in header))
    table = f"_{loaded.name}_0"
    loaded.listed = {name: place for place, name in enumerate(names, 1)}

    def joined(cells: Sequence[str], own: Sequence[str]) -> str:
        if own != names:
            by_name = dict(zip(own, cells, strict=True))
            cells = [by_name.get(name, "") for name in names]
        text = _CELL_MARK.join(cells)
        is_clear = text.count(_CELL_MARK) < len(cells)
        return text if is_clear else _CELL_MARK.join(cell.replace(_CELL_MARK, "␟") for cell in cells)

    database.rows(f"create or replace table {table} (_part integer, _row bigint, _cells varchar)")
    for part, grid in grids.items():
        with _reading_grid(database, loaded.files[part]):
            sheet, own = grid.sheet(), list(loaded.headers[part])
            rows = enumerate(([joined(cells, own)] for _, cells in sheet.rows), 1)
            insert_rows(database, table, part, rows, sheet.path, batch_rows=MOST_BATCH_CELLS // len(names) + 1)
    with database.supervised(str(loaded.files[0].given), timed=False):
        cells = f"string_split(_cells, chr({ord(_CELL_MARK)})) as _cells"
        database.rows(f"create or replace table {table} as select _part, _row, {cells} from {table}")
    return f"from {table}"


def _create_view(database: Database, loaded: Loaded, scan: str) -> None:
    names = ["_file", *loaded.captures]
    described = [[file.name, *map(file.captures.get, loaded.captures)] for file in loaded.files]
    listed = ", ".join(
        f"unnest({literal(list(values))}::varchar[]) as {identifier(name)}"
        for name, values in zip(names, zip(*described, strict=True), strict=True)
    )
    database.rows(
        f"create or replace table _{loaded.name}_names as select unnest(range({len(described)}))::integer as "
        f"_part, {listed}; "
        f"create or replace view {loaded.name}_files as from ({scan}) left join _{loaded.name}_names using (_part)"
    )
