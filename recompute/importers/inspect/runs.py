"""Which logs count: Inspect leaves one behind for every attempt at a task, and for every shard of it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from recompute.importers.inspect.files import Log
from recompute.importers.log_values import as_label, if_given

SHARDS = ".shards"


def current_runs(logs: Sequence[Log], notes: list[str]) -> list[Log]:
    """One log for each run. Those that are left out are named in `notes`."""
    attempts: dict[object, list[Log]] = {}
    for log in logs:
        attempts.setdefault(_attempt_at(log), []).append(log)
    kept = []
    for log in logs:
        last = max(attempts[_attempt_at(log)], key=_recency)
        if _recency(log) == _recency(last):
            kept.append(log)
        else:
            notes.append(f"{log.file.name} is left out: {last.file.name} is a later attempt at the same run.")
    return list(_with_shards_joined(kept, notes))


def task_names(logs: Sequence[Log]) -> list[str]:
    """Each log's task. One that was run with several sets of arguments is named with those that vary."""
    arguments = [
        {name: _spelt(value) for name, value in if_given(log.part("eval"), "task_args", dict).items()} for log in logs
    ]
    variants: dict[str, list[dict[str, str]]] = {}
    for log, given in zip(logs, arguments, strict=True):
        variants.setdefault(log.task, []).append(given)
    varying = {
        task: {name for name in set().union(*every) if len({given.get(name) for given in every}) > 1}
        for task, every in variants.items()
    }
    names = []
    for log, given in zip(logs, arguments, strict=True):
        suffix = ", ".join(f"{name}={given[name]}" for name in sorted(varying[log.task] & given.keys()))
        names.append(f"{log.task} ({as_label(suffix)})" if suffix else log.task)
    return names


def _spelt(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True)


def _attempt_at(log: Log) -> object:
    if _merged_file(log):
        return log.file.resolve().parent
    return (task_id, log.task, log.model) if (task_id := if_given(log.part("eval"), "task_id", str)) else log.file


def _recency(log: Log) -> tuple[float, bool]:
    """Times are kept to the second, and a retry can begin within one."""
    try:
        created = datetime.fromisoformat(if_given(log.part("eval"), "created", str))
    except ValueError:
        return 0, log.is_finished
    return created.replace(tzinfo=created.tzinfo or UTC).timestamp(), log.is_finished


def _merged_file(log: Log) -> Path | None:
    """For a shard in NAME.shards/K/, the path of NAME."""
    folder = log.file.resolve().parent.parent
    return folder.with_suffix("") if folder.suffix == SHARDS else None


def _with_shards_joined(logs: Sequence[Log], notes: list[str]) -> Iterator[Log]:
    shards: dict[Path, list[Log]] = {}
    for log in logs:
        if name := _merged_file(log):
            shards.setdefault(name, []).append(log)
    for log in (log for log in logs if not _merged_file(log)):
        name = log.file.resolve().with_suffix("")
        if name not in shards:
            yield log
        elif log.is_finished or all(_attempts(shard) <= _attempts(log) for shard in shards[name]):
            del shards[name]
            notes.append(f"{name.name}{SHARDS} is left out: its logs are merged in {log.file.name}.")
            yield log
        else:
            notes.append(f"{log.file.name} is left out: its shards hold samples that it lacks.")
    for name, parts in shards.items():
        notes.append(f"The logs in {name.name}{SHARDS} are one run. Merge them with Inspect to get its metrics.")
        yield _joined(parts) if len(parts) > 1 else parts[0]


def _attempts(log: Log) -> set[tuple[str, int]]:
    return {(sample.item, sample.epoch) for sample in log.samples}


def _joined(parts: Sequence[Log]) -> Log:
    """A shard's metrics are of its own samples, so the whole has none."""
    planned = [item for part in parts for item in part.planned_items]
    header = {
        "eval": parts[0].part("eval") | {"dataset": {"sample_ids": planned}},
        "status": next((part.header.get("status") for part in parts if not part.is_finished), "success"),
    }
    return replace(
        parts[0], header=header, samples=[sample for part in parts for sample in part.samples], reductions=[]
    )
