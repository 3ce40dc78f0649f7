"""One task of an lm-evaluation-harness run: what it printed, and its samples as rows."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from recompute import limits
from recompute.errors import InputError
from recompute.importers.lm_eval.files import Run
from recompute.importers.log_study import DIGEST_DIGITS
from recompute.importers.log_values import as_id, as_number, as_object, optional

NO_FILTER = "none"
NO_METRICS = frozenset({"samples", "sample_len"})
# The aggregation of a metric whose task names none. For any other it is the mean.
USUAL_AGGREGATIONS = {
    "word_perplexity": "weighted_perplexity",
    "byte_perplexity": "weighted_perplexity",
    "ppl": "perplexity",
    "mcc": "matthews_corrcoef",
    **{
        name: name for name in ("perplexity", "bits_per_byte", "bleu", "chrf", "chrf++", "ter", "brier_score", "bypass")
    },
}
# Their samples hold a log-likelihood, the last two with the length of the text.
LIKELIHOODS = ("perplexity", "weighted_perplexity", "bits_per_byte")


@dataclass(frozen=True)
class Printed:
    """A metric under one filter."""

    metric: str
    filter: str
    value: Any
    stderr: Any

    def title(self, suffix: str = "") -> str:
        return f"{self.metric}{suffix}" + ("" if self.filter == NO_FILTER else f",{self.filter}")


@dataclass
class Series:
    printed: Printed
    aggregation: str
    # A sample's number, its item, score, length and digest.
    rows: list[tuple[int, str, float | None, float | None, str]] = field(default_factory=list)
    # Why the rows cannot settle what was printed.
    doubt: str = ""

    @property
    def name(self) -> str:
        """Where the samples hold something other than the metric, the name says so."""
        suffix = "/loglikelihood" if self.aggregation in LIKELIHOODS else ""
        return self.printed.title().replace(",", "/") + suffix


def printed_metrics(run: Run, name: str) -> dict[tuple[str, str], Printed]:
    entry, found = run.part("results", name), {}
    for key, value in entry.items():
        metric, comma, filter_name = key.partition(",")
        # Early versions name no filter, and there only its number tells a metric from a label.
        is_metric = comma or (key not in NO_METRICS and isinstance(value, int | float))
        if is_metric and metric.strip() and not metric.endswith("_stderr"):
            stderr = entry.get(f"{metric}_stderr{comma}{filter_name}")
            printed = Printed(metric, filter_name or NO_FILTER, value, None if stderr == "N/A" else stderr)
            found[metric, printed.filter] = printed
    return found


def read_task(run: Run, task: str) -> list[Series]:
    aggregations = _aggregations(run, task)
    found = [
        Series(printed, aggregations.get(printed.metric) or USUAL_AGGREGATIONS.get(printed.metric, "mean"))
        for printed in printed_metrics(run, task).values()
    ]
    by_filter: dict[str, list[Series]] = {}
    for series in found:
        by_filter.setdefault(series.printed.filter, []).append(series)
    unscored = 0
    for number, item, filter_name, sample in _filtered_samples(run, task, list(by_filter)):
        digest = sample["doc_hash"][:DIGEST_DIGITS] if isinstance(sample.get("doc_hash"), str) else ""
        for series in by_filter.get(filter_name, ()):
            score, length = _measured(series, sample.get(series.printed.metric))
            series.rows.append((number, item, score, length, digest))
            unscored += score is None
        if unscored > limits.UNSCORED_LOG_ROWS:
            raise InputError(f"{run.file}: more than the limit of {limits.UNSCORED_LOG_ROWS:,} rows with no score.")
    expected = as_number(run.part("n-samples", task).get("effective")) or 0
    for series in found:
        if not series.rows:
            series.doubt = "its samples are not here; the harness writes them with --log_samples"
        elif all(score is None for _, _, score, _, _ in series.rows):
            series.doubt, series.rows = series.doubt or "its samples hold no number for it", []
        elif len(series.rows) < expected:
            series.doubt = f"the file holds {len(series.rows):,} of its {expected:,.0f} samples"
    return found


def _measured(series: Series, value: Any) -> tuple[float | None, float | None]:
    if not isinstance(value, list | dict):
        return as_number({"True": 1, "False": 0}.get(value, value)), None
    if series.aggregation in LIKELIHOODS[1:] and isinstance(value, list) and len(value) == 2:
        return as_number(value[0]), as_number(value[1])
    series.doubt = "its samples hold several values each, which the kit does not aggregate"
    return None, None


def _aggregations(run: Run, task: str) -> dict[str, str]:
    where = f"{run.file}, configs"
    entries = (as_object(entry, where) for entry in optional(run.part("configs", task), "metric_list", list, where))
    return {str(entry.get("metric")): str(entry.get("aggregation") or "") for entry in entries}


def _filtered_samples(run: Run, task: str, filters: list[str]) -> Iterator[tuple[int, str, str, dict[str, Any]]]:
    """Older samples do not name their filter. Each document comes once for each, in the order of the results."""
    seen: Counter[str] = Counter()
    for number, sample in run.samples(task) if filters else ():
        where = f"{run.sample_files.get(task, run.file)}, sample {number}"
        item = as_id(sample.get("doc_id"), where)
        yield number, item, optional(sample, "filter", str, where) or filters[seen[item] % len(filters)], sample
        seen[item] += 1
