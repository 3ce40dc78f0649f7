"""What a reader of a questions study should know before trusting its leaderboard."""

from collections.abc import Iterator

from recompute.engine.method import Finding
from recompute.engine.printing import counts, percent
from recompute.engine.study import Study
from recompute.errors import excerpt, listing
from recompute.methods.questions.correction import share_of, youden_low
from recompute.statistics.interval import LEVEL


def findings(study: Study) -> Iterator[Finding]:
    if study.has("rulings"):
        yield from _judge(study)
    if study.figure("ranking_survives").value == "no":
        yield Finding("ranking", "The ranking of the systems is not the same in every epoch.")
    for system, models in study.rows(
        "select system, list_sort(list(distinct served_model)) from padded_replies where status in ('ok', 'truncated') "
        "group by system having count(distinct served_model) > 1 order by system"
    ):
        yield Finding("model_versions", f"The replies of {excerpt(system)} name {listing(map(excerpt, models))}.")


def judge_failure(study: Study) -> str | None:
    """Why the judge fails its controls, if it does."""
    accepts, rejects = (study.find(f"judge_false_{kind}") for kind in ("accepts", "rejects"))
    if accepts is None or rejects is None or accepts.value is None or rejects.value is None:
        is_used = study.rows("select count(probability) from padded_rulings")[0][0]
        return "It has not ruled on both kinds of planted answer, so its errors are unknown." if is_used else None
    errors = f"It accepted {counts(accepts)} planted wrong answers, and rejected {counts(rejects)} right ones"
    rates = [share_of(rate, LEVEL) for rate in (accepts, rejects)]
    most = study.settings["questions"]["judge_most_errors"]
    if max(rate.value for rate in rates) > most:
        return f"{errors}; the declared limit for either is {100 * most:g}%."
    return f"{errors}, which does not show that it does better than chance." if youden_low(*rates) <= 0 else None


def _judge(study: Study) -> Iterator[Finding]:
    if failure := judge_failure(study):
        yield Finding(
            "judge_failed",
            f"The judge fails its controls. {failure} Its verdicts are model-graded.",
            f"The judge of {study.name} failed its controls.",
        )
    most = study.settings["questions"]["judge_most_errors"]
    for task in study.key_values().get("task", []) if not failure else ():
        for kind, planted in (("accepts", "wrong"), ("rejects", "right")):
            rate = study.find(f"judge_false_{kind}", task=task)
            if rate and rate.interval and rate.interval.low > most:
                yield Finding(
                    "judge_errors",
                    f"In {excerpt(task)} the judge {kind} {counts(rate)} planted {planted} answers ({percent(rate)}), "
                    "though it passes over all tasks.",
                )
    lost, put = study.rows("select count_if(is_accepted is null), count(*) from judged_replies where is_put")[0]
    if lost:
        yield Finding("failures", f"{lost:,} of {put:,} replies have no ruling, and are left out of the judged scores.")
    own = "select distinct system from padded_replies semi join padded_rulings using (served_model) order by system"
    if systems := study.rows(own):
        yield Finding("self_judged", f"The judge is the same model as {listing(excerpt(s) for (s,) in systems)}.")
