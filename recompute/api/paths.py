"""A path as a caller may give it."""

from os import PathLike
from pathlib import Path

PathName = str | PathLike[str]


def as_path(name: PathName | None) -> Path | None:
    return None if name is None else Path(name)
