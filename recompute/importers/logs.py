"""What the importers of evaluation logs share. A log is a stranger's JSON, so every member's type is checked."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from recompute.engine.database import literal
from recompute.engine.figure import format_name
from recompute.errors import InputError, excerpt, reading
from recompute.importers.imported import Imported, Request, Rows
from recompute.package.files import member
from recompute.tabular.sheet import NumberedRow, Sheet

DIGEST_DIGITS = 16
# A float sum that should cancel leaves about this much.
FLOAT_NOISE = 1e-15


def blank_study(request: Request, title: str) -> Imported:
    if request.columns or request.method not in (None, "scores"):
        raise InputError("A log becomes a scores study with columns of its own. Leave out --method and --column.")
    return Imported("scores", "scores", [], [], title)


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


def as_object(value: Any, where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{where}: expected an object.")
    return value


def optional(parent: dict[str, Any], key: str, kind: type, where: str) -> Any:
    """A member that may be absent or null, and is then empty."""
    return kind() if parent.get(key) is None else member(parent, key, kind, where)


def as_id(value: Any, where: str) -> str:
    """An id as text. A round trip through a data frame may have made 7 into 7.0."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    if not isinstance(value, str | int):
        raise InputError(f"{where}: its id must be text or a whole number.")
    return str(value)


def as_number(value: Any) -> float | None:
    """A finite number, also from true, false or digits in quotes."""
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def unique_system(name: str, tasks: Iterable[str], taken: set[tuple[str, str]], imported: Imported, path: Path) -> str:
    """A second run of one model on one task is a system of its own, not more epochs of the first."""
    wanted, system, run = list(tasks), name, 1
    while any((system, task) in taken for task in wanted):
        run += 1
        system = f"{name} (run {run})"
    if run > 1:
        imported.notes.append(f"{path}: an earlier log has the same model and task, so this one is {excerpt(system)}.")
    taken.update((system, task) for task in wanted)
    return system


def add_rows(imported: Imported, path: Path, header: Sequence[str], rows: Iterable[NumberedRow]) -> None:
    imported.rows.append(Rows(Sheet(str(path), header, rows, "sample"), {name: name for name in header}))


def claim(study: str, metric: str, keys: Mapping[str, str], value: float, where: str) -> dict[str, str]:
    """A log prints every digit of its floats, so they are compared exactly."""
    figure = format_name(study, metric, keys)
    noise = {"tolerance": repr(FLOAT_NOISE)} if 0 < abs(value) < FLOAT_NOISE else {}
    return {"figure": figure, "printed": repr(value), "where": where, "exact": "true"} | noise


def unsettled(value: object, where: str, reason: str) -> dict[str, str]:
    return {"printed": excerpt(value).strip() or "nothing", "where": where, "missing": reason}


def own_figure(metric: str, **blanks: str) -> dict[str, str]:
    """A figure that the study carries, from the template of that name beside this file."""
    return {metric: Path(__file__).with_name(f"{metric}.sql").read_text(encoding="utf-8").format(**blanks)}


def sql_rows(rows: Iterable[Iterable[object]]) -> str:
    return ",\n".join(f"        ({', '.join(map(literal, row))})" for row in rows)
