"""Finding evaluation logs among files and folders."""

from collections.abc import Callable, Iterable
from pathlib import Path

from recompute.errors import InputError, reading


def holds_log(source: Path, is_log: Callable[[Path], bool]) -> bool:
    try:
        return bool(_logs_under(source, is_log)) if source.is_dir() else is_log(source)
    except OSError:
        return False


def files_in(sources: Iterable[Path], is_log: Callable[[Path], bool], kind: str) -> list[Path]:
    """The given files and the logs under the given folders, each once."""
    found: dict[Path, Path] = {}
    for source in sources:
        with reading(source):
            source.stat()
            files = _logs_under(source, is_log) if source.is_dir() else [source]
        if not files:
            raise InputError(f"{source}: this folder holds no {kind}. Import another tool's logs as another study.")
        found |= {file.resolve(): file for file in files}
    return list(found.values())


def _logs_under(folder: Path, is_log: Callable[[Path], bool]) -> list[Path]:
    return [file for file in sorted(folder.rglob("*")) if is_plain_file(file) and is_log(file)]


def is_plain_file(file: Path) -> bool:
    """Not a device or a pipe, nor the `._` companion that macOS adds to archives."""
    return file.is_file() and not file.name.startswith("._")


def opening(file: Path) -> bytes:
    """A file's first bytes, to recognise it by."""
    try:
        with file.open("rb") as stream:
            return stream.read(4096)
    except OSError:
        return b""
