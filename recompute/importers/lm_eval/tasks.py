"""One task of an lm-evaluation-harness run: what it printed, and its samples as rows."""

import math
import re
import statistics
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from recompute import limits
from recompute.errors import InputError
from recompute.importers.lm_eval.precision import float32_error, is_float32_text
from recompute.importers.lm_eval.run import ResultsFile
from recompute.importers.log_study import standard_error
from recompute.importers.log_values import DIGEST_DIGITS, as_id, as_number, digest_of, if_given, objects_in, optional

NO_FILTER = "none"
PLAIN_ERROR = "_stderr_clt"
# lmms-eval hashes `null` in place of a document, which says nothing of the item.
NO_DOCUMENT = digest_of(None)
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
# Their samples hold the right answer and the prediction.
PAIRED = ("f1", "matthews_corrcoef", "bleu", "chrf", "chrf++")
# The results hold a task's own function as its source, or as Python's text for it.
FUNCTION = re.compile(r"(?:\bdef|<function) +(\w+)")
OWN_FUNCTION = "a function of the task's own"


class ScoredDocument(NamedTuple):
    sample: int
    item: str
    score: float | None
    digest: str
    length: float | None = None
    cluster: str = ""


class Answer(NamedTuple):
    sample: int
    item: str
    gold: Any
    prediction: Any


@dataclass(frozen=True)
class LoggedMetric:
    """A metric under one filter."""

    metric: str
    filter: str
    value: Any
    stderr: Any
    # lmms-eval prints the standard error of the mean a second time.
    plain_stderr: Any = None

    def title(self, suffix: str = "") -> str:
        return f"{self.metric}{suffix}" + ("" if self.filter == NO_FILTER else f",{self.filter}")


@dataclass
class MetricRows:
    printed: LoggedMetric
    aggregation: str
    rows: list[ScoredDocument] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    samples: int = 0
    # Whether each sample holds a list of right and wrong, each entry of which is a row.
    is_pooled: bool = False
    # Whether each sample holds an object with a `score`, for a function of the task's own, as in lmms-eval.
    is_keyed: bool = False
    is_float32: bool = False
    # Why the rows cannot settle what was printed.
    doubt: str = ""

    @property
    def name(self) -> str:
        """Where the samples hold something other than the metric, the name says so."""
        suffix = "/loglikelihood" if self.aggregation in LIKELIHOODS else ""
        return self.printed.title().replace(",", "/") + suffix

    @property
    def scores(self) -> list[float]:
        return [row.score for row in self.rows if row.score is not None]

    @property
    def float_error(self) -> float:
        return float32_error(self.scores) if self.is_float32 and self.scores else 0

    def gives(self, statistic: str) -> bool:
        """Whether the scores give the printed `mean` or `stderr` to every digit."""
        printed = as_number(self.printed.value if statistic == "mean" else self.printed.stderr)
        try:
            found = (statistics.fmean if statistic == "mean" else standard_error)(self.scores)
        except (statistics.StatisticsError, OverflowError):
            return False
        return printed is not None and math.isclose(found, printed, rel_tol=1e-12)

    def add(self, sample: int, item: str, value: Any, digest: str) -> None:
        self.samples += 1
        is_pair = isinstance(value, list) and len(value) == 2
        if not isinstance(value, list | dict):
            self.is_float32 |= is_float32_text(value) and (isinstance(self.printed.value, str) or value[-2:] != ".0")
            self.rows.append(ScoredDocument(sample, item, _score(value), digest))
        elif isinstance(value, dict) and isinstance(value.get("score"), int | float):
            self.is_keyed = True
            self.rows.append(ScoredDocument(sample, item, as_number(value["score"]), digest))
        elif is_pair and self.aggregation in LIKELIHOODS[1:]:
            self.rows.append(ScoredDocument(sample, item, as_number(value[0]), digest, as_number(value[1])))
        elif is_pair and (self.aggregation or self.printed.metric) in PAIRED:
            self.answers.append(Answer(sample, item, *value))
        elif isinstance(value, list) and all(isinstance(entry, bool) or entry in ("True", "False") for entry in value):
            self.is_pooled = True
            for place, entry in enumerate(value, 1):
                self.rows.append(
                    ScoredDocument(sample, f"{item}/{place}", _score(entry), digest and f"{digest}/{place}", None, item)
                )
        else:
            self.doubt = "its samples hold several values each, which the kit does not aggregate"


def printed_metrics(run: ResultsFile, name: str) -> dict[tuple[str, str], LoggedMetric]:
    entry, found = run.part("results", name), {}
    for key, value in entry.items():
        metric, comma, filter_name = key.partition(",")
        # Early versions name no filter, and there only its number tells a metric from a label.
        is_metric = comma or (key not in NO_METRICS and isinstance(value, int | float))
        is_error = metric.endswith(("_stderr", PLAIN_ERROR)) or (
            metric.endswith("_stderr_clustered") and value == "N/A"
        )
        if is_metric and metric.strip() and not is_error:
            errors = (entry.get(f"{metric}{suffix}{comma}{filter_name}") for suffix in ("_stderr", PLAIN_ERROR))
            printed = LoggedMetric(
                metric, filter_name or NO_FILTER, value, *(None if e in ("N/A", []) else e for e in errors)
            )
            found[metric, printed.filter] = printed
    return found


def read_task(run: ResultsFile, task: str) -> list[MetricRows]:
    found = [
        MetricRows(printed, _aggregation(run, task, printed.metric)) for printed in printed_metrics(run, task).values()
    ]
    by_filter: dict[str, list[MetricRows]] = {}
    for series in found:
        by_filter.setdefault(series.printed.filter, []).append(series)
    unscored = 0
    for number, item, filter_name, sample in _filtered_samples(run, task, list(by_filter)):
        digest = if_given(sample, "doc_hash", str)[:DIGEST_DIGITS]
        digest = "" if digest == NO_DOCUMENT else digest
        for series in by_filter.get(filter_name, ()):
            series.add(number, item, value := sample.get(series.printed.metric), digest)
            unscored += value is None
        if unscored > limits.UNSCORED_LOG_ROWS:
            raise InputError(f"{run.file}: more than the limit of {limits.UNSCORED_LOG_ROWS:,} rows with no score.")
    planned = if_given(if_given(run.content, "n-samples", dict), task, dict)
    expected = as_number(planned.get("effective")) or 0
    for series in found:
        series.aggregation = series.aggregation or (series.printed.metric if series.answers else "mean")
    # With --samples, 0.4.9 records the whole task's size. A standard error depends on the true number of samples.
    if any(
        series.samples < expected and as_number(series.printed.stderr) and series.gives("stderr") for series in found
    ):
        expected = 0
    for series in found:
        series.doubt = _doubt(run, series, expected)
        series.rows = series.rows if series.scores else []
    return found


def _doubt(run: ResultsFile, series: MetricRows, expected: float) -> str:
    if not series.samples:
        return f"its samples are not here; {run.tool} writes them with {run.sample_flag}"
    if series.doubt or not (series.answers or series.scores):
        return series.doubt or "its samples hold no number for it"
    if series.answers and series.rows:
        return "only some of its samples hold an answer and a prediction"
    if series.samples < expected:
        return f"the file holds {series.samples:,} of its {expected:,.0f} samples"
    return ""


def _score(value: Any) -> float | None:
    return as_number({"True": 1, "False": 0}.get(value, value))


def _aggregation(run: ResultsFile, task: str, metric: str) -> str:
    """Empty where neither the task nor the harness names one."""
    config = if_given(if_given(run.content, "configs", dict), task, dict)
    named, of_functions = {}, set()
    for entry in objects_in(config.get("metric_list")):
        name, aggregation = str(entry.get("metric")), str(entry.get("aggregation") or "")
        function = FUNCTION.search(name)
        named[function[1] if function else name] = aggregation
        if function:
            of_functions.add(aggregation)
    # A function may return metrics under other names, and releases differ on how those are aggregated.
    if metric not in named and of_functions - {"mean"}:
        return OWN_FUNCTION
    return named.get(metric) or USUAL_AGGREGATIONS.get(metric, "")


def _filtered_samples(
    run: ResultsFile, task: str, filters: list[str]
) -> Iterator[tuple[int, str, str, dict[str, Any]]]:
    """Older samples do not name their filter. Each document comes once for each, in the order of the results."""
    seen: Counter[str] = Counter()
    for number, sample in run.samples(task) if filters else ():
        where = f"{run.sample_files.get(task, run.file)}, sample {number}"
        item = as_id(sample.get("doc_id"), where)
        yield number, item, optional(sample, "filter", str, where) or filters[seen[item] % len(filters)], sample
        seen[item] += 1
