"""The metrics in an Inspect log's header, each tied to the figure that rebuilds it."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from recompute.errors import excerpt, plural
from recompute.importers.inspect.files import Log
from recompute.importers.inspect.scores import Series, as_score
from recompute.importers.log_study import claim, unsettled
from recompute.importers.log_values import as_number, as_object, optional

OWN_METRIC = "inspect_metric"
STATISTICS = {"accuracy": "mean", "bootstrap_std": "bootstrap_stderr"} | {
    name: name for name in ("mean", "stderr", "std", "var", "bootstrap_stderr")
}
REDUCER = re.compile(r"(mean|median|mode|majority|max|min|none)|(at_least|pass_at|pass_k)_([1-9]\d{0,3})", re.ASCII)
METHOD_FIGURES = {"mean": "mean", "stderr": "stderr", "clustered_stderr": "stderr", "std": "sd"}
PASS_FIGURES = {"pass_at": "pass_at", "pass_k": "pass_all"}
# A bootstrap's standard error varies by 1 / sqrt(2 draws) of itself; this many of those are allowed.
MONTE_CARLO_SIGMAS = 4


class NotRebuiltError(Exception):
    """Its message says why the rows cannot settle a metric."""


@dataclass(frozen=True)
class Metric:
    scorer: str
    # The scorer's name again, or a key of its values.
    score: str
    reducer: str
    title: str
    name: str
    # The function that gave it, where that gave several numbers.
    family: str
    params: dict[str, Any]
    value: Any

    @property
    def measure(self) -> tuple[str, dict[str, Any]]:
        """The function that was applied, and its parameters. `grouped` applies another to each subset."""
        inner = self.params.get("metric")
        if "group_key" in self.params and isinstance(inner, dict) and isinstance(inner.get("params", {}), dict):
            return str(inner.get("name")).removeprefix("inspect_ai/"), inner.get("params", {})
        return (self.family or self.name).removeprefix("inspect_ai/"), self.params


def read_metrics(log: Log) -> Iterator[Metric]:
    where, results = f"{log.file}, results", log.part("results")
    configured = log.part("eval", "config").get("epochs_reducer")
    # A log with one reducer may leave it unnamed, and an empty list means that epochs are not reduced.
    usual = str(configured[0] if configured else "none") if isinstance(configured, list) else "mean"
    entries = optional(results, "scores", list, where)
    if not entries and "metrics" in results:
        entries = [optional(results, "scorer", dict, where) | {"metrics": results["metrics"]}]
    for entry in (as_object(entry, where) for entry in entries):
        score, reducer = optional(entry, "name", str, where), optional(entry, "reducer", str, where) or usual
        for title, value in optional(entry, "metrics", dict, where).items():
            metric = as_object(value, where)
            yield Metric(
                scorer=optional(entry, "scorer", str, where) or score,
                score=score,
                reducer=reducer.removeprefix("inspect_ai/"),
                title=title,
                name=optional(metric, "name", str, where) or title,
                family=optional(metric, "group", str, where),
                params=optional(metric, "params", dict, where) or optional(metric, "options", dict, where),
                value=metric.get("value"),
            )


@dataclass
class Claimant:
    """Turns one log's metrics into claims, and notes what their figures need."""

    study: str
    log: Log
    keys: dict[str, str]
    series: dict[tuple[str, str | None], Series]
    # The keys of the samples' metadata that fill the columns `cluster` and `subset`.
    cluster_key: str | None
    subset_key: str | None
    # Each reducer and statistic that the method has no figure for.
    own_figures: set[tuple[str, str]] = field(default_factory=set)
    ks: set[int] = field(default_factory=set)

    def claim(self, metric: Metric) -> dict[str, str]:
        score = metric.scorer if metric.score == metric.scorer else f"{metric.scorer}/{metric.score}"
        reducer = "" if metric.reducer == "mean" else f" ({metric.reducer})"
        where = f"{self.log.file.name}, {excerpt(score)}{excerpt(reducer)}, {excerpt(metric.title)}"
        try:
            if (value := as_number(metric.value)) is None:
                raise NotRebuiltError("the log gives no number")
            statistic = self._statistic(metric)
            found = claim(self.study, *self._figure(metric, statistic), value, where)
        except NotRebuiltError as error:
            return unsettled(metric.value, where, str(error))
        if statistic == "bootstrap_stderr":
            draws = max(100, as_number(metric.measure[1].get("num_samples")) or 1000)
            found["tolerance"] = f"{MONTE_CARLO_SIGMAS * abs(value) / math.sqrt(2 * draws):.2g}"
        return found

    def _statistic(self, metric: Metric) -> str:
        name, params = metric.measure
        if name not in STATISTICS or name in self._custom_metrics:
            raise NotRebuiltError(f"the kit has no definition of this task's metric {excerpt(name)}")
        if params.get("to_float") or metric.params.get("value_to_float"):
            raise NotRebuiltError("it turns values into numbers by a function that the log does not hold")
        if params.get("cluster") is None:
            return STATISTICS[name]
        if name != "stderr" or params["cluster"] != self.cluster_key:
            raise NotRebuiltError("the rows keep one kind of cluster, and this metric has another")
        return "clustered_stderr"

    @cached_property
    def _custom_metrics(self) -> set[str]:
        """Inspect lists its own metrics as `inspect_ai/NAME`, so a bare name is the task's, whatever it is."""
        where, spec = str(self.log.file), self.log.part("eval")
        lists = [as_object(scorer, where).get("metrics") for scorer in optional(spec, "scorers", list, where)]
        listed = [spec["metrics"]] if spec.get("metrics") else lists
        lists = [inner for entry in listed for inner in (entry.values() if isinstance(entry, dict) else [entry])]
        entries = [entry for inner in lists if isinstance(inner, list) for entry in inner if isinstance(entry, dict)]
        return (
            {str(entry.get("name")) for entry in entries}
            if "inspect_ai" in self.log.part("eval", "packages")
            else set()
        )

    @cached_property
    def _subsets(self) -> dict[str, set[str]]:
        members: dict[str, set[str]] = {}
        for sample in self.log.samples:
            members.setdefault(sample.metadata.get(self.subset_key or "", ""), set()).add(sample.item)
        return members

    def _figure(self, metric: Metric, statistic: str) -> tuple[str, dict[str, str]]:
        series = self._series(metric)
        if not (reducer := REDUCER.fullmatch(metric.reducer)):
            raise NotRebuiltError(f"the kit has no definition of the reducer {excerpt(metric.reducer)}")
        _check_reducer(self.log, series, metric.reducer, reducer[1] or reducer[2], int(reducer[3] or 0))
        keys, scope = self.keys | {"scorer": series.name}, self._scope(metric, series)
        ignores_clusters = statistic == "stderr" and self.cluster_key is not None
        if not scope and metric.reducer == "mean" and statistic in METHOD_FIGURES and not ignores_clusters:
            return METHOD_FIGURES[statistic], keys
        if not scope and reducer[2] in PASS_FIGURES and statistic == "mean" and series.distinct_scores <= {0, 0.5, 1}:
            self.ks.add(int(reducer[3]))
            return PASS_FIGURES[reducer[2]], keys | {"k": reducer[3]}
        self.own_figures.add((metric.reducer, statistic))
        return OWN_METRIC, keys | {"reducer": metric.reducer, "statistic": statistic} | (scope or {"scope": "items"})

    def _series(self, metric: Metric) -> Series:
        completed = as_number(self.log.part("results").get("completed_samples")) or 0
        if completed > len(self.log.samples):
            raise NotRebuiltError(f"the log holds {len(self.log.samples):,} of its {completed:,.0f} completed samples")
        plain = self.series.get((metric.scorer, None)) if metric.score == metric.scorer else None
        series = plain or self.series.get((metric.scorer, metric.score))
        if series is None or not series.values:
            raise NotRebuiltError("no sample of the log has a number from this scorer")
        if series.unreadable:
            raise NotRebuiltError(f"Inspect counts as 0 {plural(series.unreadable, 'value')} that it cannot read")
        return series

    def _scope(self, metric: Metric, series: Series) -> dict[str, str]:
        """The keys for a metric of one subset, or for the mean of the subsets' metrics."""
        if "group_key" not in metric.params:
            return {}
        if metric.params["group_key"] != self.subset_key:
            raise NotRebuiltError("the rows keep one kind of subset, and this metric has another")
        if metric.name == metric.params.get("all_label", "all") and metric.params.get("all", "samples"):
            return {"scope": "subsets"} if metric.params.get("all") == "groups" else {}
        before, _, after = str(metric.params.get("name_template", "")).partition("{group_name}")
        subset = metric.name.removeprefix(before).removesuffix(after)
        if not subset or series.values.keys().isdisjoint(self._subsets.get(subset, ())):
            raise NotRebuiltError(f"no scored sample is in the subset {excerpt(subset)}")
        return {"scope": "subset", "subset": subset}


def _check_reducer(log: Log, series: Series, reducer: str, kind: str, k: int) -> None:
    """A header omits a reducer's threshold and how it settled ties. The log's reductions show if they mattered."""
    has_threshold = k and not series.distinct_scores <= {0, 1}
    if not has_threshold and kind not in ("mode", "majority"):
        return
    reduced = _reductions(log, series, reducer)
    for item, epochs in series.values.items():
        values = [epochs[epoch] for epoch in sorted(epochs)]
        scores, theirs = [as_score(value) or 0.0 for value in values], as_score(reduced.get(item))
        if has_threshold:
            can_pass = sum(score >= 1 for score in scores) >= (1 if kind == "pass_at" else k)
            if theirs is not None and (theirs > 0) != can_pass:
                raise NotRebuiltError("its reducer has a threshold other than 1, which the log does not record")
        elif len(set(values)) > len(set(scores)):
            raise NotRebuiltError("its reducer counts apart two values that are one number, such as I and N")
        elif (
            kind == "mode"
            and len(top := Counter(scores).most_common(2)) > 1
            and top[0][1] == top[1][1]
            and theirs != top[0][0]
        ):
            raise NotRebuiltError("its reducer settled a tie by an order that the log does not record")


def _reductions(log: Log, series: Series, reducer: str) -> dict[str, Any]:
    where, found = f"{log.file}, reductions", {}
    for entry in (as_object(entry, where) for entry in log.reductions):
        if entry.get("scorer") == series.scorer and entry.get("reducer") in (reducer, None):
            for sample in (as_object(sample, where) for sample in optional(entry, "samples", list, where)):
                value = sample.get("value")
                found[str(sample.get("sample_id"))] = value.get(series.key) if isinstance(value, dict) else value
    return found
