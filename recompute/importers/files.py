"""The files that a SOURCE names: one file, a folder, or a pattern whose `{name}` parts become columns."""

import glob
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from recompute.errors import InputError, listing, plural, reading
from recompute.package.descriptor import FILE_NAME
from recompute.tabular.formats import ARRAYS, CONLL, JSON_LINES, PARQUET, WORKBOOKS
from recompute.tabular.unpacking import PACKED
from recompute.tabular.workbook import worksheet_names

TABLES = (".csv", ".tsv", ".json", *JSON_LINES, *PARQUET, *WORKBOOKS, *ARRAYS, *CONLL, *PACKED)

_WILD = re.compile(r"(\*\*/|\*+|\?|\{[A-Za-z]\w*\})")
_MEMBER = re.compile(r"(.*\.(?:xls[xm]|npz))#([^/]+)", re.IGNORECASE)


@dataclass(frozen=True)
class Match:
    path: Path
    captures: Mapping[str, str] = field(default_factory=dict)
    # The worksheet or the array that the source names after a `#`.
    member: str | None = None


def with_member(source: Path) -> tuple[Path, str | None]:
    found = None if os.path.lexists(source) else _MEMBER.fullmatch(source.as_posix())
    return (Path(found[1]), found[2]) if found else (source, None)


def is_pattern(source: Path) -> bool:
    return _WILD.search(source.as_posix()) is not None and not os.path.lexists(source)


def has_names(source: Path) -> bool:
    return is_pattern(source) and any(piece[0] == "{" for piece in _WILD.findall(source.as_posix()))


def fixed_part(source: Path) -> Path:
    """The folder above a pattern's first wildcard, or else the source itself."""
    return next(path for path in (source, *source.parents) if not is_pattern(path))


def matches(source: Path, notes: list[str]) -> list[Match]:
    """What a pattern matches, files and folders alike. A `{name}` takes as little of a path as it can."""
    source, member = with_member(source)
    if member:
        return [part for match in matches(source, notes) for part in _members(match, member)]
    if not is_pattern(source):
        return [Match(source)]
    pieces = _WILD.split(source.as_posix())
    if odd := next((piece for piece in pieces[1::2] if piece[0] == "{" and not piece[1:-1].isidentifier()), None):
        raise InputError(f"{source}: {odd} cannot name a column. Use letters, digits and _.")
    shortest, longest = _expression(pieces, "+?"), _expression(pieces, "+")
    found = [Match(Path(name), fit.groupdict()) for name in _globbed(source) if (fit := shortest.fullmatch(name))]
    if not found:
        with reading(folder := fixed_part(source)):
            held = listing(sorted(path.name for path in folder.iterdir()))
        raise InputError(f"{source}: no file matches. {folder} holds {held or 'nothing'}.")
    for match in found:
        if (other := longest.fullmatch(match.path.as_posix())) and other.groupdict() != match.captures:
            notes.append(
                f"WARNING: {match.path.name} fits the pattern in several ways. It was read as "
                f"{_spelt(match.captures)}, not as {_spelt(other.groupdict())}."
            )
            break
    return found


def _globbed(pattern: Path) -> list[str]:
    found = glob.iglob(as_glob(pattern.as_posix()), recursive=True)  # noqa: PTH207
    names = sorted(name.replace(os.sep, "/") for name in found)
    # Python gives `a/` for `a/**/` even where there is no such folder.
    return [name for name in names if not name.endswith("/") or Path(name).is_dir()]


def as_glob(pattern: str) -> str:
    pieces = _WILD.split(pattern)
    return "".join(("*" if p[0] == "{" else p) if n % 2 else glob.escape(p) for n, p in enumerate(pieces))


def as_regex(pattern: str) -> str:
    """With a group for each {name}."""
    return f"^{_expression(_WILD.split(pattern), '+?').pattern}$"


def source_files(sources: Sequence[Path], notes: list[str], *, any_suffix: bool = False) -> list[Match]:
    files = [
        Match(path, match.captures, match.member)
        for source in sources
        for match in matches(source, notes)
        for path in (_tables_in(match.path, notes, any_suffix) if match.path.is_dir() else [match.path])
    ]
    for member in {file.member for file in files}:
        refuse_twice([file.path for file in files if file.member == member])
    return files


def refuse_twice(paths: Sequence[Path]) -> None:
    seen: set[str] = set()
    for path, real in zip(paths, real_paths(paths), strict=True):
        if real in seen:
            raise InputError(f"{path}: the file is given twice, which would double its rows.")
        seen.add(real)


def real_paths(paths: Sequence[Path]) -> Iterator[str]:
    """Each without links. A folder is resolved once, however many of the files it holds."""
    resolved = cache(os.path.realpath)
    for path in paths:
        folder, name = os.path.split(path)
        yield resolved(path) if os.path.islink(path) else os.path.join(resolved(folder), name)  # noqa: PTH114, PTH118


def short_names(paths: Sequence[Path]) -> list[str]:
    """Each path from the folder that holds them all. A package says nothing of the folders above that."""
    whole = [os.path.abspath(path) for path in paths]  # noqa: PTH100
    folder = os.path.commonpath([os.path.dirname(path) for path in whole])  # noqa: PTH120
    names = (path[len(folder) :].lstrip(os.sep).replace(os.sep, "/") for path in whole)
    return [name.encode(errors="backslashreplace").decode() for name in names]


def _members(match: Match, member: str) -> list[Match]:
    """A worksheet's name may be a pattern too."""
    if match.path.suffix.lower() not in WORKBOOKS or not _WILD.search(member):
        return [Match(match.path, match.captures, member)]
    names, pattern = worksheet_names(match.path, str(match.path)), _expression(_WILD.split(member), "+?")
    if not (fits := [fit for name in names if (fit := pattern.fullmatch(name))]):
        raise InputError(f"{match.path}: no worksheet matches {member}. Its worksheets are {listing(names)}.")
    return [Match(match.path, {**match.captures, **fit.groupdict()}, fit[0]) for fit in fits]


def _tables_in(folder: Path, notes: list[str], any_suffix: bool) -> list[Path]:
    every = sorted(_visible_files(folder))
    tables = [path for path in every if any_suffix or path.suffix.lower() in TABLES]
    if not tables:
        raise InputError(f"{folder}: the folder holds no table. Name its files with a pattern, as in '{folder}/*.txt'.")
    if others := sorted(path.name for path in {*every} - {*tables}):
        notes.append(f"{folder}: skipped {plural(len(others), 'file')} of other kinds: {listing(others, 4)}.")
    return tables


def _visible_files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        # A package within the folder, such as the one being written, is not a source.
        folders[:] = [name for name in folders if name[0] != "." and not Path(parent, name, FILE_NAME).exists()]
        yield from (Path(parent, name) for name in names if not name.startswith((".", "~$")))


def _expression(pieces: Sequence[str], repeat: str) -> re.Pattern[str]:
    parts: list[str] = []
    for place, piece in enumerate(pieces):
        if place % 2 == 0:
            parts.append(re.escape(piece))
        elif piece[0] == "{":
            parts.append(f"(?P={piece[1:-1]})" if piece in pieces[:place] else f"(?P<{piece[1:-1]}>[^/]{repeat})")
        else:
            parts.append({"**/": "(?:.*/)?", "?": "[^/]"}.get(piece, "[^/]*"))
    return re.compile("".join(parts), re.DOTALL)


def _spelt(captures: Mapping[str, str]) -> str:
    return " and ".join(f"{name}={value}" for name, value in captures.items())
