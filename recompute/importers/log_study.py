"""Making a scores study of evaluation logs: its rows, its claims and its own figures."""

import math
import statistics
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from recompute.engine.database import literal
from recompute.engine.keys import format_name
from recompute.errors import InputError, excerpt
from recompute.importers.imported import Imported, Request
from recompute.tabular.sheet import NumberedRow, Sheet

# A float sum that should cancel leaves about this much.
FLOAT_NOISE = 1e-15


class NotRebuiltError(Exception):
    """Its message says why the rows cannot settle a printed number."""


def blank_study(request: Request, title: str) -> Imported:
    if request.recipe.columns or request.method not in (None, "scores"):
        raise InputError("A log becomes a scores study with columns of its own. Leave out --method and --column.")
    return Imported("scores", "scores", title=title)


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


def add_rows(
    imported: Imported, path: Path, header: Sequence[str], rows: Iterable[NumberedRow], table: str = "scores"
) -> None:
    imported.sheets.setdefault(table, []).append(Sheet(str(path), header, rows, "sample"))


def claim(study: str, metric: str, keys: Mapping[str, str], value: float, where: str) -> dict[str, str]:
    """A log prints every digit of its floats, so they are compared exactly."""
    figure = format_name(study, metric, keys)
    noise = {"tolerance": repr(FLOAT_NOISE)} if 0 < abs(value) < FLOAT_NOISE else {}
    return {"figure": figure, "printed": repr(value), "where": where, "exact": "true"} | noise


def known_cause(value: object, mistake: str) -> dict[str, str]:
    """More of a claim, where a fault of the tool gives exactly its number."""
    return {"known_cause": f"{value} is what you get if {mistake}."}


def standard_error(values: Sequence[float]) -> float:
    return statistics.stdev(values) / math.sqrt(len(values))


def unsettled(value: object, where: str, reason: str) -> dict[str, str]:
    return {"printed": excerpt(value).strip() or "nothing", "where": where, "missing": reason}


def own_figure(template: Path, **blanks: str) -> dict[str, str]:
    """A figure that the study carries, named for its template."""
    return {template.stem: template.read_text(encoding="utf-8").format(**blanks)}


def sql_rows(rows: Iterable[Iterable[object]]) -> str:
    return ",\n".join(f"        ({', '.join(map(literal, row))})" for row in rows)
