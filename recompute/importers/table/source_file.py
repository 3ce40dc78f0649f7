"""One of a source's files: unpacked, and in UTF-8."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from stat import S_ISREG

from recompute.errors import InputError, reading
from recompute.importers.files import Match, real_paths, short_names
from recompute.tabular import JSON_LINES, OTHER_WORKBOOKS, PARQUET, WORKBOOKS
from recompute.tabular.unpacking import transcoded, unpacked


@dataclass(frozen=True)
class SourceFile:
    given: Path
    # Unpacked, and in UTF-8.
    plain: Path
    # What `_file` holds.
    name: str
    captures: Mapping[str, str]

    @property
    def suffix(self) -> str:
        return self.plain.suffix.lower()

    @property
    def is_json(self) -> bool:
        if self.suffix in (".json", *JSON_LINES, ".csv", ".tsv", *PARQUET, *WORKBOOKS):
            return self.suffix in (".json", *JSON_LINES)
        with self.plain.open("rb") as stream:
            return b"".join(stream.read(100).split()).startswith((b'{"', b"[{", b'["'))


def prepared(found: Sequence[Match], encoding: str | None, stem: Path) -> list[SourceFile]:
    """Any copies get names that start with `stem`."""
    files, paths = [], [match.path for match in found]
    for part, (match, name, real) in enumerate(zip(found, short_names(paths), real_paths(paths), strict=True)):
        path = str(match.path)
        with reading(path):
            if not S_ISREG(match.path.stat().st_mode):
                raise InputError(
                    f"{path}: not a regular file. A source is read more than once, so save a pipe to a file."
                )
        # A link may lead to a file with no suffix, as in a cache of downloads.
        plain = Path(real) if real.endswith(match.path.suffix) else match.path.absolute()
        plain = unpacked(plain, path, f"{stem}-{part}")
        if (suffix := plain.suffix.lower()) in OTHER_WORKBOOKS:
            raise InputError(f"{path}: {suffix} files are not read. Save it as CSV or .xlsx.")
        if encoding and suffix not in (*PARQUET, *WORKBOOKS):
            plain = transcoded(plain, path, encoding, Path(f"{stem}-{part}-utf8{suffix}"))
        files.append(SourceFile(match.path, plain, name, match.captures))
    return files
