"""A HELM run's folder: its specification, its statistics, and each instance's."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from recompute import limits
from recompute.errors import InputError, excerpt
from recompute.format.members import member
from recompute.importers.log_values import as_id, as_label, as_number, as_object, if_given, optional
from recompute.package.files import read_json

FILES = ("run_spec.json", "stats.json", "per_instance_stats.json")
MODEL_ARGUMENTS = ("model=", "model_deployment=")
# How a perturbation is classed and scored, which is no part of its name.
FLAGS = ("robustness", "fairness", "computed_on")


@dataclass(frozen=True)
class Context:
    """The instances that a statistic is about."""

    split: str
    perturbation: str = ""
    # Which of `robustness` and `fairness` the perturbation tests.
    kinds: frozenset[str] = frozenset()


@dataclass(frozen=True)
class LoggedStatistic:
    name: str
    context: Context
    # `perturbed`, or `worst` or `original` for a comparison with the unperturbed instances.
    computed_on: str
    mean: Any


@dataclass
class Tally:
    """An instance's values of one statistic. There are several where, say, a long text was scored in windows."""

    total: float = 0
    count: int = 0


@dataclass
class HelmRun:
    folder: Path
    model: str
    scenario: str
    printed: list[LoggedStatistic]
    # By context and statistic, then by instance and trial.
    tallies: dict[tuple[Context, str], dict[tuple[str, int], Tally]] = field(default_factory=dict)

    def task(self, context: Context) -> str:
        """HELM's name for the run, less the model, and with the instances' split and perturbation."""
        parts = ",".join(filter(None, (context.split, context.perturbation and f"perturbation={context.perturbation}")))
        return f"{self.scenario}{',' if ':' in self.scenario else ':'}{parts}" if parts else self.scenario


def is_run_file(file: Path) -> bool:
    return file.name in FILES and file.with_name(FILES[0]).is_file()


def read_run(folder: Path) -> HelmRun:
    spec_file, stats_file, instances_file = (folder / name for name in FILES)
    spec = as_object(read_json(spec_file, limits.JSON_BYTES), str(spec_file))
    scenario, _, arguments = member(spec, "name", str, str(spec_file)).partition(":")
    kept = ",".join(argument for argument in arguments.split(",") if not argument.startswith(MODEL_ARGUMENTS))
    adapter = if_given(spec, "adapter_spec", dict)
    model = if_given(adapter, "model", str) or if_given(adapter, "model_deployment", str) or "unknown"
    run = HelmRun(folder, as_label(model), as_label(f"{scenario}:{kept}" if kept else scenario), [])
    for where, stat in _entries(stats_file, "statistic"):
        if stat.get("mean") is not None:
            run.printed.append(LoggedStatistic(*_name(stat, where), stat["mean"]))
    for where, entry in _entries(instances_file, "instance") if instances_file.exists() else ():
        _add_instance(run, entry, where)
    return run


def _entries(file: Path, noun: str) -> list[tuple[str, dict[str, Any]]]:
    if not isinstance(content := read_json(file, limits.JSON_BYTES), list):
        raise InputError(f"{file}: expected a list, as HELM writes it.")
    return [(where := f"{file}, {noun} {number}", as_object(entry, where)) for number, entry in enumerate(content, 1)]


def _name(stat: dict[str, Any], where: str) -> tuple[str, Context, str]:
    name = member(stat, "name", dict, where)
    split = ",".join(f"{key}={as_label(str(name[key]))}" for key in ("split", "sub_split") if name.get(key))
    changed = optional(name, "perturbation", dict, where)
    options = (
        f"{key}={value}" for key, value in sorted(changed.items()) if key not in ("name", *FLAGS) and value is not None
    )
    label = as_label("/".join([str(changed.get("name")), *options])) if changed else ""
    context = Context(split, label, frozenset(kind for kind in FLAGS[:2] if changed.get(kind)))
    return as_label(member(name, "name", str, where)), context, if_given(changed, "computed_on", str) or "perturbed"


def _add_instance(run: HelmRun, entry: dict[str, Any], where: str) -> None:
    item, trial = as_id(entry.get("instance_id"), where), as_number(entry.get("train_trial_index") or 0)
    if trial is None or trial % 1 or not 0 <= trial < 2**31:
        raise InputError(f"{where}: its trial is {excerpt(entry['train_trial_index'])}.")
    for stat in (as_object(stat, where) for stat in optional(entry, "stats", list, where)):
        name, context, _ = _name(stat, where)
        tally = run.tallies.setdefault((context, name), {}).setdefault((item, int(trial)), Tally())
        count, mean = as_number(stat.get("count", 1)), as_number(stat.get("mean"))
        if count and 1 <= count < 2**53 and mean is not None:
            tally.total, tally.count = tally.total + mean * count, tally.count + int(count)
