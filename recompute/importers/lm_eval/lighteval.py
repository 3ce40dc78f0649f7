"""A lighteval run, in the terms of lm-evaluation-harness: its results, and a Parquet file of details for each task."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from recompute.errors import InputError, excerpt, reading
from recompute.importers.lm_eval.run import ResultsFile
from recompute.importers.log_files import is_plain_file
from recompute.importers.log_values import if_given, nested, objects_in

EVERY_TASK, AVERAGE = "all", ":_average"
BOOTSTRAP_DRAWS = 1_000
# The spread of so many draws is known to about 2%.
BOOTSTRAP_SLACK = 0.15


@dataclass(frozen=True)
class LightevalRun(ResultsFile):
    tool = "lighteval"
    sample_flag = "--save-details"
    weighting = "equal"
    group_error_doubt = "it is the mean of the tasks' standard errors, which is not the standard error of their mean"

    def samples(self, task: str) -> Iterator[tuple[int, dict[str, Any]]]:
        if task not in self.sample_files:
            return
        details = _details(self.sample_files[task])
        ids = [if_given(row, "doc", dict).get("id") for row in details]
        has_ids = all(isinstance(item, str | int) and item != "" for item in ids) and len(set(ids)) == len(ids)
        for place, row in enumerate(details):
            values = if_given(row, "metric", dict) or if_given(row, "metrics", dict)
            yield place + 1, values | {"doc_id": ids[place] if has_ids else place}

    def error_doubt(self, printed: float, standard_error: float) -> str:
        if printed and math.isclose(printed * math.sqrt(BOOTSTRAP_DRAWS), standard_error, rel_tol=BOOTSTRAP_SLACK):
            return (
                f"lighteval divides its bootstrap's spread again by √{BOOTSTRAP_DRAWS}, and the draws are not in the "
                f"results. The rows' standard error is {standard_error:.3g}"
            )
        return ""


def is_lighteval(content: dict[str, Any]) -> bool:
    return "config_general" in content


def read_run(file: Path, content: dict[str, Any]) -> ResultsFile:
    results = nested(content, ("results",), str(file))
    tasks = [name for name in results if name != EVERY_TASK and AVERAGE not in name]
    configs = {task: _config(content, task) for task in tasks}
    translated = {
        "model_name": if_given(content, "config_general", dict).get("model_name"),
        "results": results,
        "group_subtasks": {name: _members(name, tasks) for name in results if name not in tasks},
        "configs": {task: {"metric_list": list(_metrics(config))} for task, config in configs.items()},
        "n-samples": {task: {"effective": config.get("effective_num_docs")} for task, config in configs.items()},
    }
    found = {_plain(other.name): other for other in _detail_files(file)}
    names = {task: _plain(f"details_{task}_{_stamp(file)}.parquet") for task in tasks}
    return LightevalRun(file, translated, {task: found[name] for task, name in names.items() if name in found})


def _members(group: str, tasks: list[str]) -> list[str]:
    """`mmlu:_average|5` stands for every `mmlu:…|5`."""
    family, _, shots = group.partition(AVERAGE)
    pattern = rf"{re.escape(family)}(:.*)?{re.escape(shots)}"
    return [task for task in tasks if group == EVERY_TASK or re.fullmatch(pattern, task)]


def _config(content: dict[str, Any], task: str) -> dict[str, Any]:
    """Earlier releases list a task without its number of shots."""
    configs = if_given(content, "config_tasks", dict)
    config: dict[str, Any] = if_given(configs, task, dict) or if_given(configs, task.rpartition("|")[0], dict)
    return config


def _metrics(config: dict[str, Any]) -> Iterator[dict[str, str]]:
    for metric in objects_in(config.get("metrics") or config.get("metric")):
        names, functions = metric.get("metric_name"), metric.get("corpus_level_fn")
        for name in map(str, names if isinstance(names, list) else [names]):
            function = functions.get(name) if isinstance(functions, dict) else functions
            yield {"metric": name, "aggregation": str(function or "")}


def _stamp(file: Path) -> str:
    return file.stem.removeprefix("results_")


def _plain(name: str) -> str:
    """Windows allows no | or : in a name, so a copy may have other signs there."""
    return re.sub(r"[\W_]+", "_", name)


def _detail_files(file: Path) -> Iterator[Path]:
    """They lie beside the results, in a folder named for the time, or in such a folder under details/MODEL."""
    folders = [file.parent, file.parent / _stamp(file)]
    for above in file.absolute().parents:
        if above.name == "results":
            folders.append(above.with_name("details") / file.absolute().parent.relative_to(above) / _stamp(file))
    return (other for folder in folders for other in sorted(folder.glob("details_*.parquet")) if is_plain_file(other))


def _details(file: Path) -> list[dict[str, Any]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with reading(file), pq.ParquetFile(file) as details:
            rows: list[dict[str, Any]] = details.read(["doc.id", "metric", "metrics"]).to_pylist()
    except pa.ArrowException as error:
        raise InputError(f"{file}: not a readable Parquet file ({excerpt(error, 100)}).") from None
    return rows
