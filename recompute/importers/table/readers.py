"""Stand-alone SQL that gives a source's view from the authors' own files, for a script that runs without the kit."""

import glob
import os
import re
from collections.abc import Sequence
from pathlib import Path

import duckdb

from recompute import limits
from recompute.engine.database import identifier, literal, unglobbed
from recompute.importers.files import as_glob, as_regex, is_pattern
from recompute.importers.table.query import FILES
from recompute.importers.table.source import Source

# Each reader is run once, to see that it gives the same rows. Larger sources get none.
MOST_BYTES = 16 * limits.MIB
MOST_ROWS = 250_000
MOST_LISTED_FILES = 200


def reader(source: Source, given: Sequence[Path], base: Path) -> str | None:
    """None where only the kit can read the files, or where they lie outside `base`. `given` are the user's words."""
    files, scans = source.files, source.loaded.plain_scans
    paths = [relative(file.given, base) for file in files]
    if len(scans) != 1 or not _is_small_and_as_given(source) or any(path.startswith("../") for path in paths):
        return None
    [scan] = scans
    captures = {name: [file.captures.get(name) for file in files] for name in source.loaded.captures}
    listed = {name: f"{literal(values)}[_part + 1]" for name, values in captures.items()}
    absolute = literal([unglobbed(file.plain) for file in files])
    names = f"{literal([file.name for file in files])}[_part + 1]"
    folder = len(paths[0]) - len(files[0].name)
    if folder < 0 or not _gives_the_same(source, _select(scan, absolute, names, listed)):
        return None
    name = f"filename[{folder + 1}:]" if folder else "filename"
    if pattern := _pattern(given, paths, base):
        regex = literal(as_regex(pattern))
        taken = {name: f"regexp_extract(filename, {regex}, {place})" for place, name in enumerate(captures, 1)}
        return _select(scan, literal(as_glob(pattern)), name, taken)
    if len(paths) > MOST_LISTED_FILES:
        return None
    spelt = [unglobbed(Path(path)) for path in paths]
    return _select(scan, literal(spelt if spelt[1:] else spelt[0]), name, listed)


def _is_small_and_as_given(source: Source) -> bool:
    size = sum(file.plain.stat().st_size for file in source.files)
    is_small = sum(source.counts.values()) <= MOST_ROWS and size <= MOST_BYTES and not source.loaded.listed
    return is_small and all(file.plain.samefile(file.given) for file in source.files)


def relative(path: Path, base: Path) -> str:
    return Path(os.path.relpath(path, base)).as_posix()


def _select(scan: str, files: str, name: str, captures: dict[str, str]) -> str:
    """`scan` gives `_part`, `filename`, `ordinality` and the cells."""
    own = ["row_number() over (partition by _part order by ordinality) as _row", f"{name} as _file"]
    own += [f"{sql} as {identifier(capture)}" for capture, sql in captures.items()]
    listed = "".join(f"    {column},\n" for column in own)
    return f"select\n{listed}    * exclude (filename, ordinality)\nfrom ({scan.replace(FILES, files, 1)})"


def _pattern(given: Sequence[Path], paths: list[str], base: Path) -> str | None:
    """The user's pattern, if as a glob it finds just these files in this order."""
    if len(given) != 1 or not is_pattern(given[0]):
        return None
    pattern = relative(given[0], base)
    names = re.findall(r"\{\w+\}", pattern)
    # DuckDB's glob finds hidden files too, and its expressions cannot refer to an earlier group.
    found = glob.glob(as_glob(pattern), root_dir=base, recursive=True, include_hidden=True)  # noqa: PTH207
    return pattern if sorted(found) == paths and len(names) == len(set(names)) else None


def _gives_the_same(source: Source, sql: str) -> bool:
    used = [source.columns[name] for name in source.widened] or ([] if source.steps else list(source.used.values()))
    cells = ", ".join(["_part::bigint", "_row::bigint", *(f"({column.sql})::varchar" for column in used)])
    digest = f"select count(*), sum(hash({cells}))"
    try:
        theirs = source.database.rows(f"{digest} from ({sql})")
        return theirs == source.database.rows(f"{digest} from {source.name}_files")
    except (duckdb.InvalidInputException, duckdb.BinderException, duckdb.ConversionException):
        return False
