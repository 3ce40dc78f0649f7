"""The columns that a metric's `call` takes: as the kit's views have them, and as a short query would."""

import re
from dataclasses import dataclass

from recompute.engine.database import literal
from recompute.engine.figure import Figure
from recompute.engine.study import Study


@dataclass(frozen=True)
class CallColumns:
    """Each query ends in a condition, to which those on the figure's keys are added."""

    names: tuple[str, ...]
    ours: str
    # Straight from the table. The script uses it only if it gives the same rows.
    plain: str = ""
    ending: str = ""


def columns_for(study: Study, figure: Figure) -> CallColumns | None:
    metric = figure.definition
    used = set(re.findall(r"\w+", metric.call))
    # A call knows of no weights, and `sem` of no clusters.
    table = metric.rules.table
    if study.has(table, "weight") or (metric.family == "spreads" and study.has(table, "cluster")):
        return None
    if metric.rules.method == "scores":
        return _of_scores(study, figure, used)
    if metric.rules.method == "comparisons":
        return CallColumns(
            ("first", "second", "outcome"),
            "select system, versus, outcome from sides where is_first and outcome is not null",
            "select system, versus, outcome from comparisons where system != versus and outcome is not null",
        )
    if metric.rules.method == "predictions" and study.settings["predictions"]["kind"] in ("labels", "numbers", "text"):
        return _of_predictions(study, figure, used)
    return None


def _of_predictions(study: Study, figure: Figure, used: set[str]) -> CallColumns:
    metric, answered = figure.definition, figure.keys.get("over") == "received"
    if "versus" in figure.keys:
        is_numeric = "other_number" in metric.sql
        own, other = ("predicted_number", "other_number") if is_numeric else ("prediction", "other_prediction")
        kind = "double" if is_numeric else "varchar"
        same = ", ".join(name for name in ("item", "task", "epoch") if study.has("predictions", name))
        return CallColumns(
            ("gold", "prediction"),
            f"select {other}, {own} from rater_pairs where {own} is not null and {other} is not null",
            f"select other::{kind}, prediction::{kind} from predictions\n"
            f"join (select system as versus, {same}, prediction as other from predictions) using ({same})\n"
            "where prediction is not null and other is not null",
        )
    if "confidence" in used:
        ours = f"select confidence, came_true from (\n{metric.bound(figure.variant).sql}\n) where is_counted"
        plain = "select confidence, prediction = gold from predictions where confidence is not null"
        return CallColumns(("confidence", "came_true"), ours, plain if study.has("predictions", "confidence") else "")
    if "probability" in used:
        positives = [positive for (positive,) in study.rows("select distinct positive from positive_classes")]
        return CallColumns(
            ("probability", "is_positive"),
            "select probability, is_positive from forecasts where probability is not null",
            f"select probability, gold = {literal(positives[0] if positives else '')} from predictions\n"
            "where probability is not null and gold is not null",
        )
    also = " and prediction is not null" * answered
    if "references" in used:
        right = '"references"::json::varchar[]' if study.has("predictions", "references") else "[gold]"
        return CallColumns(
            ("prediction", "references"),
            "select prediction, gold_texts::json::varchar[] from texts where gold_texts is not null"
            + " and is_answered" * answered,
            f"select coalesce(prediction, ''), {right} from predictions where ({right})[1] is not null{also}",
        )
    if any(view.name == "measured" for view in study.catalog.lineage(metric).views):
        return CallColumns(
            ("gold", "prediction"),
            "select gold, prediction from measured where prediction is not null",
            "select gold::double, try_cast(prediction as double) as answer from predictions\n"
            "where gold is not null and answer is not null",
        )
    return CallColumns(
        ("gold", "prediction"),
        f"select gold, coalesce(prediction, '') from answers where is_graded{also}",
        f"select gold, coalesce(prediction, '') from predictions where gold is not null{also}",
    )


def _of_scores(study: Study, figure: Figure, used: set[str]) -> CallColumns:
    item = "task, item" if study.has("scores", "task") else "item"
    if "passed" in used:
        plain = "select count(score), count(*) filter (score >= 1) from scores where score is not null"
        ours = "select scored, passed from item_means where scored > 0"
        return CallColumns(("scored", "passed"), ours, plain, f"group by {item}")
    if "other" in used:
        to, same = literal(figure.keys["to"]), f"system, {item}" if study.has("scores", "system") else item
        plain = (
            f"select avg(score), avg(other) from scores\n"
            f"join (select {same}, score as other from scores where scorer = {to}) using ({same})\n"
            "where score + other is not null"
        )
        ours = f"select mean, other_mean from scorer_pairs where other_scorer = {to}"
        return CallColumns(("score", "other"), ours, plain, f"group by {item}")
    plain = "select avg(score) from scores where score is not null"
    return CallColumns(("score",), "select mean from item_means where scored > 0", plain, f"group by {item}")
