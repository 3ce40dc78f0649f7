"""Which metrics suit a study's kind and columns, and which of those `figures` lists."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib.util import find_spec

from recompute.engine.metric import Metric
from recompute.engine.study import Study

CLASSES = {"balanced_accuracy", "mcc", "precision", "recall", "specificity", "f1", "confusion", "error_rate"}
NUMBERS = {"pearson", "spearman", "kendall", "mae", "rmse"}
RATERS = {"agreement", "kappa", "fleiss", "krippendorff"}
WITHOUT_GOLD = {"fleiss", "krippendorff", "items", "unanswered"}
FORECASTS = {"auroc", "average_precision", "brier", "log_loss"}
SHORT_TEXTS = {"exact_match", "token_f1"}
# With the library that each needs.
LONG_TEXTS = {"bleu": "sacrebleu", "chrf": "sacrebleu", "rouge": "rouge_score", "wer": "jiwer"}

# By kind: the metrics that `figures` lists, and then those that can only be asked for.
LISTED = {
    "labels": {"accuracy", *CLASSES, *RATERS},
    "numbers": {*NUMBERS, "krippendorff"},
    "text": SHORT_TEXTS,
}
# Grades from 1 to 5 are labels and numbers at once, and an import cannot always tell a short text from a label.
UNLISTED = {
    "labels": {*NUMBERS, "exact_match"},
    "numbers": {"accuracy", *CLASSES, *RATERS},
    "text": {"accuracy", *CLASSES, *RATERS, *LONG_TEXTS},
}


def has_gold(study: Study) -> bool:
    return study.has("predictions", "gold") or study.has("predictions", "references")


def main_metric(study: Study) -> str:
    settings = study.settings["predictions"]
    if settings["metric"]:
        return str(settings["metric"])
    if not study.has("predictions", "prediction"):
        return "auroc"
    if not has_gold(study):
        return {"labels": "kappa", "numbers": "pearson", "text": "agreement"}[settings["kind"]]
    return {"labels": "accuracy", "numbers": "pearson", "text": "exact_match"}[settings["kind"]]


def listed_names(study: Study) -> set[str]:
    kind, main = study.settings["predictions"]["kind"], main_metric(study)
    names = {"items", *{main} & (LISTED[kind] | UNLISTED[kind])}
    if study.has("predictions", "prediction"):
        names |= {"unanswered", *LISTED[kind]}
    if study.has("predictions", "probability"):
        names |= {"ece", *FORECASTS}
    if study.has("predictions", "confidence"):
        names.add("ece")
    if "chrf" in names or "bleu" in names:
        names |= {"bleu", "chrf"}
    return {name for name in names if name not in LONG_TEXTS or find_spec(LONG_TEXTS[name])}


def suited(study: Study, metrics: Iterable[Metric]) -> Iterator[Metric]:
    settings, listed = study.settings["predictions"], listed_names(study)
    known = listed | (UNLISTED[settings["kind"]] if study.has("predictions", "prediction") else set())
    for metric in metrics:
        if "normalise" in metric.keys:
            key = replace(metric.keys["normalise"], default=settings["normalise"])
            metric = replace(metric, keys={**metric.keys, "normalise": key})
        # On texts, a paper's F1 or recall is of words, and not of classes.
        if settings["kind"] == "text" and metric.name in CLASSES:
            metric = replace(metric, spellings={})
        if metric.name in known and (has_gold(study) or "versus" in metric.keys or metric.name in WITHOUT_GOLD):
            yield metric if metric.name in listed else replace(metric, listed="none")
