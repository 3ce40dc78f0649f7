"""What a reader of a grading study should know before trusting its rates."""

from collections.abc import Iterator

from recompute.engine.method import NOTABLE_FAILURES, Finding
from recompute.engine.printing import counts, interval, number
from recompute.engine.study import Study

# Halfway between guessing and a perfect grader.
WEAK_J = 0.5


def is_model_graded(study: Study) -> bool:
    declared = study.settings["grading"]["model_graded"]
    return bool(declared or study.rows("select bool_or(is_model) from padded_graders")[0][0])


def findings(study: Study) -> Iterator[Finding]:
    if study.has("counts"):
        yield Finding(
            "counts_only",
            "Only counts were published, so the verdicts themselves cannot be checked. The counts are inputs: "
            "what is confirmed is the arithmetic that follows from them.",
        )
    if is_model_graded(study):
        yield Finding("model_graded", "The verdicts are model-graded.")
    for (family,) in study.rows(
        "select min(family) from padded_graders having count(*) > 1 and count(family) = count(*) "
        "and count(distinct lower(family)) = 1"
    ):
        yield Finding(
            "one_family", f"All graders are of one model family, {family}: they may well share their mistakes."
        )
    one_answer = []
    if study.has("verdicts"):
        yield from _from_verdicts(study)
        one_answer = list(_one_answer(study))
    # A grader with one answer separates nothing, which need not be said twice.
    yield from one_answer or _weak_separation(study)


def _from_verdicts(study: Study) -> Iterator[Finding]:
    for group, planned, received in study.rows(
        'select "group", planned, received from scorecard where grader is null and kind is null order by all'
    ):
        if planned - received > NOTABLE_FAILURES * planned:
            yield Finding(
                "failures", f"{planned - received:,} of {planned:,} {group} items lack a verdict and are unscored."
            )
    if study.find("correct", group="control") is None:
        yield Finding("no_controls", "There are no controls, so a grader that accepts everything would score 100%.")


def _one_answer(study: Study) -> Iterator[Finding]:
    for figure in study.figures("correct"):
        is_on_controls = figure.keys.keys() == {"group", "grader"} and figure.keys["group"] == "control"
        if is_on_controls and figure.interval and figure.interval.high < 0.5:
            rejected = counts(figure, "only {} of {}" if figure.numerator else "none of the {1}")
            yield Finding(
                "yes_machine",
                f"Grader {figure.keys['grader']} rejected {rejected} controls, so a record that it accepts may well "
                "be false.",
            )
    held = study.find("correct", group="real")
    if held and held.interval and held.interval.high < 0.5:
        yield Finding("no_machine", f"Only {counts(held)} real records held, so rejecting the controls says little.")


def _weak_separation(study: Study) -> Iterator[Finding]:
    j = study.find("youden_j")
    if j and isinstance(j.value, float) and j.value < WEAK_J:
        held, rejected = (counts(study.figure("correct", group=group)) for group in ("real", "control"))
        yield Finding(
            "weak_separation",
            f"The verdicts tell real records from controls poorly: {held} records held, and {rejected} controls were "
            f"rejected. Youden's J is {number(j, 2)} ({interval(j, 2, scale=1, form='{}')}), where guessing gives 0 "
            "and a perfect grader 1.",
        )
