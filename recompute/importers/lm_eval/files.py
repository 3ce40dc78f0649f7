"""The files of a run of lm-evaluation-harness or its kin: one of results, and one of samples for each task."""

import re
from collections.abc import Sequence
from pathlib import Path

from recompute import limits
from recompute.errors import InputError
from recompute.format.members import member
from recompute.importers.lm_eval import lighteval
from recompute.importers.lm_eval.run import LmmsRun, ResultsFile
from recompute.importers.log_files import files_in, is_plain_file, opening
from recompute.importers.log_values import as_object, if_given, objects_in
from recompute.package.files import read_json

# lm-evaluation-harness ends a name with the time, and lmms-eval starts it so.
STAMP = re.compile(r"_\d{4}-\d\d-\d\dT[\d.:_-]+$|^\d{8}_\d{6}_")


def is_results(file: Path) -> bool:
    start = opening(file) if file.suffix.lower() == ".json" else b""
    return re.match(rb'[^\w\[{]*\{\s*"(results|config|configs|config_general)"\s*:\s*\{', start) is not None and (
        b'"results"' in start[:100] or file.name.startswith("results")
    )


def is_samples(file: Path) -> bool:
    return STAMP.sub("", file.stem).startswith("samples_") and bool(re.match(rb'\W*\{\s*"doc_id"', opening(file)))


def read_runs(sources: Sequence[Path]) -> list[ResultsFile]:
    """A file of samples stands for the results beside it, and the other way round."""
    given = files_in(sources, is_results, "results of lm-evaluation-harness, lmms-eval or lighteval")
    others = [file for file in given if not is_results(file) and (file.suffix != ".json" or not _is_object(file))]
    results = {file.resolve(): file for file in given if file not in others}
    for file in others if not results else ():
        twins = (beside for beside in _beside(file) if is_results(beside) and _stamp(beside) == _stamp(file))
        results |= {twin.resolve(): twin for twin in twins}
    runs = [_read_run(file, others) for file in results.values()]
    used = {file.resolve() for run in runs for file in run.sample_files.values()}
    for file in others:
        if file.resolve() not in used:
            raise InputError(
                f"{file}: no results file lists these samples. Give that too, or read this one with --from table."
            )
    return runs


def _is_object(file: Path) -> bool:
    return opening(file).lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{") and not is_samples(file)


def _beside(file: Path) -> list[Path]:
    return sorted(other for other in file.parent.glob("*.json*") if is_plain_file(other))


def _stamp(file: Path) -> str:
    return found[0] if (found := STAMP.search(file.stem)) else ""


def _read_run(file: Path, given: list[Path]) -> ResultsFile:
    content = as_object(read_json(file, limits.JSON_BYTES), str(file))
    tasks = member(content, "results", dict, f"{file} is no results file of lm-evaluation-harness")
    if lighteval.is_lighteval(content):
        return lighteval.read_run(file, content)
    configs = objects_in(list(if_given(content, "configs", dict).values()))
    has_pictures = any("doc_to_visual" in config for config in configs)
    run = (LmmsRun if has_pictures or STAMP.match(file.stem) else ResultsFile)(file, content, {})
    # Files are matched by their names. A task's name is never made into a path.
    for other in {other.resolve(): other for other in (*given, *_beside(file))}.values():
        if other.resolve() == file.resolve() or _stamp(other) != _stamp(file) or is_results(other):
            continue
        name = "_" + STAMP.sub("", other.stem).removesuffix("_write_out_info")
        if task := max((task for task in tasks if name.endswith(f"_{task}")), key=len, default=None):
            if _stamp(file) and name != f"_samples_{task}":
                continue
            if run.sample_files.setdefault(task, other) != other:
                raise InputError(
                    f"{file}: both {run.sample_files[task].name} and {other.name} may hold the samples of {task}."
                )
    return run
