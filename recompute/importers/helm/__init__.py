"""HELM runs: each instance's statistics become rows, and the run's means become claims."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from recompute.errors import InputError, excerpt
from recompute.importers.helm.files import FILES, Context, HelmRun, LoggedStatistic, is_run_file, read_run
from recompute.importers.imported import Imported, Request
from recompute.importers.log_files import files_in, holds_log
from recompute.importers.log_study import (
    NotRebuiltError,
    add_rows,
    blank_study,
    claim,
    own_figure,
    sql_rows,
    unique_system,
    unsettled,
)
from recompute.importers.log_values import as_number
from recompute.tabular.sheet import NumberedRow

COLUMNS = ("system", "task", "scorer", "item", "epoch", "score", "status")
DERIVED = ("num_instances", "perplexity", "bits_per_byte", "logprob_per_byte")


def recognises(source: Path) -> bool:
    return holds_log(source, is_run_file)


def read(request: Request) -> Imported:
    builder = _Builder(request.study, blank_study(request, "Imported from HELM"))
    folders = dict.fromkeys(file.parent for file in files_in(request.sources, is_run_file, "HELM run"))
    runs = []
    for folder in folders:
        if (folder / FILES[1]).exists() or len(folders) == 1:
            runs.append(read_run(folder))
        else:
            builder.imported.notes.append(f"{folder} is left out: it has no {FILES[1]}, so the run did not finish.")
    has_counts = any(tally.count > 1 for run in runs for series in run.tallies.values() for tally in series.values())
    for run in runs:
        builder.add(run, has_counts)
    if not builder.imported.sheets:
        raise InputError(f"{next(iter(folders))}: there is no {FILES[2]} with values, so there are no rows.")
    return builder.finish(has_counts)


@dataclass
class _Builder:
    study: str
    imported: Imported
    taken: set[tuple[str, str]] = field(default_factory=set)
    # For `helm_mean`, by task and scope: the tasks whose instances count, and those whose scores do.
    scopes: dict[tuple[str, str], tuple[set[str], set[str]]] = field(default_factory=dict)
    has_derived: bool = False

    def add(self, run: HelmRun, has_counts: bool) -> None:
        system = unique_system(run.model, [run.scenario], self.taken, self.imported, run.folder)
        files = {file: f"{run.folder.resolve().name}/{name}" for name in FILES if (file := run.folder / name).exists()}
        self.imported.files += files
        self.imported.file_names |= files
        run.tallies = {key: series for key, series in run.tallies.items() if any(t.count for t in series.values())}
        if run.tallies:
            header = [*COLUMNS, "value_count"] if has_counts else COLUMNS
            add_rows(self.imported, run.folder / FILES[2], header, _rows(run, system, len(header)))
        for printed in run.printed:
            context = printed.context
            about = (context.split, context.perturbation, printed.computed_on if context.perturbation else "")
            where = ", ".join(filter(None, (run.folder.resolve().name, excerpt(printed.name), *about)))
            try:
                if (value := as_number(printed.mean)) is None:
                    raise NotRebuiltError("the run gives no number")
                metric, keys = self._figure(run, printed)
                # A tiny mean here is no noise: BLEU with no matching n-gram is about 1e-308.
                exactly = claim(self.study, metric, {"system": system} | keys, value, where) | {"tolerance": ""}
                self.imported.claims.append(exactly)
            except NotRebuiltError as error:
                self.imported.claims.append(unsettled(printed.mean, where, str(error)))

    def finish(self, has_counts: bool) -> Imported:
        here, value_count = Path(__file__).parent, "value_count::double" if has_counts else "1"
        if self.scopes:
            rows = sql_rows((*key, *map(sorted, tasks)) for key, tasks in sorted(self.scopes.items()))
            self.imported.figures |= own_figure(here / "helm_mean.sql", scopes=rows, value_count=value_count)
        if self.has_derived:
            self.imported.figures |= own_figure(here / "helm_derived.sql", value_count=value_count)
        # A statistic that stays under 100, such as a number of tokens, is no percentage.
        self.imported.settings["scale"] = {}
        self.imported.limits.append("The scores are those that HELM recorded. No answer was graded again.")
        return self.imported

    def _figure(self, run: HelmRun, printed: LoggedStatistic) -> tuple[str, dict[str, str]]:
        name, task = printed.name, run.task(printed.context)
        counted, scored = _scope(run, printed)
        if not (counted and scored):
            if name in DERIVED and any(context == printed.context for context, _ in run.tallies):
                self.has_derived = True
                return "helm_derived", {"task": task, "statistic": name}
            raise NotRebuiltError("no instance has a value of it, so HELM took it over the whole run")
        tallies = [{key: t.count for key, t in run.tallies[context, name].items() if t.count} for context in scored]
        if printed.computed_on == "worst" and any(count > 1 for counts in tallies for count in counts.values()):
            raise NotRebuiltError("it is the worst of an instance's several values, and the rows hold their mean")
        if len(scored) == 1 and counted == scored and _is_balanced(tallies[0]):
            return "mean", {"task": run.task(scored[0]), "scorer": name}
        scope = printed.computed_on if printed.context.perturbation else "all"
        counted_tasks, scored_tasks = self.scopes.setdefault((task, scope), (set(), set()))
        counted_tasks.update(map(run.task, counted))
        scored_tasks.update(map(run.task, scored))
        return "helm_mean", {"task": task, "scorer": name, "scope": scope}


def _scope(run: HelmRun, printed: LoggedStatistic) -> tuple[list[Context], list[Context]]:
    """The contexts whose instances count, and those over which an instance's worst score is taken."""
    own, plain = printed.context, Context(printed.context.split)
    if printed.computed_on == "perturbed":
        counted = scored = [own]
    elif own.perturbation in own.kinds:
        # `robustness` and `fairness` stand for every perturbation of that kind.
        perturbed = [
            c for c, name in run.tallies if name == printed.name and c.split == own.split and own.kinds <= c.kinds
        ]
        counted = scored = [plain, *perturbed]
    else:
        counted, scored = [own], [plain, own] if printed.computed_on == "worst" else [plain]
    known = {context for context in (*counted, *scored) if (context, printed.name) in run.tallies}
    return [c for c in counted if c in known], [c for c in scored if c in known]


def _is_balanced(counts: dict[tuple[str, int], int]) -> bool:
    """With as many values of every instance in every trial, HELM's mean is the mean over items."""
    trials = len({trial for _, trial in counts})
    return len(set(counts.values())) == 1 and set(Counter(item for item, _ in counts).values()) == {trials}


def _rows(run: HelmRun, system: str, width: int) -> Iterator[NumberedRow]:
    for (context, name), series in run.tallies.items():
        task = run.task(context)
        for number, ((item, trial), tally) in enumerate(series.items(), 1):
            outcome = [repr(tally.total / tally.count), "ok"] if tally.count else ["", "no_value"]
            yield number, [system, task, name, item, str(trial + 1), *outcome, str(tally.count)][:width]
