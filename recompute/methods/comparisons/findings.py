"""What a reader should know before trusting a table of comparisons."""

from collections.abc import Iterator

from recompute.engine.method import Finding
from recompute.engine.printing import interval, percent
from recompute.engine.study import Study
from recompute.errors import excerpt, listing, plural
from recompute.methods.summaries import capped, failures


def findings(study: Study) -> Iterator[Finding]:
    return capped(
        {
            "failures": _failures(study),
            "no_ratings": _no_ratings(study),
            "position_bias": _position_bias(study),
            "self_comparisons": _self_comparisons(study),
        }
    )


def _failures(study: Study) -> Iterator[str]:
    for missing, planned, place, causes in failures(study, "outcome_tally", "system", "task"):
        yield f"{missing:,} of {planned:,} planned comparisons{place} are undecided, and are left out: {causes}."


def _no_ratings(study: Study) -> Iterator[str]:
    ratings = [figure for figure in study.figures("rating") if "task" not in figure.keys]
    if all(figure.value is None for figure in ratings):
        reasons = sorted({figure.undefined for figure in ratings})
        yield f"No system has a rating: {'; '.join(reasons)}."


def _position_bias(study: Study) -> Iterator[str]:
    """Only where every pair stood each way round equally often does the first side's share speak of the judge."""
    is_balanced = study.rows(
        "select bool_and(surplus = 0) from (select sum(if(is_first, weight, -weight)) as surplus from sides "
        "group by system, versus, task)"
    )[0][0]
    figure = study.figure("first_win_rate")
    if is_balanced and figure.interval and not figure.interval.low <= 0.5 <= figure.interval.high:
        yield (
            f"Every pair was judged both ways round, yet the system that stood first won {percent(figure)} "
            f"({interval(figure)}), a tie counting half. The order sways the judge."
        )


def _self_comparisons(study: Study) -> Iterator[str]:
    for systems, total in study.rows(
        "select list(distinct system order by system), sum(weight) from item_outcomes where system = versus "
        "having count(*) > 0"
    ):
        named = listing(map(excerpt, systems))
        yield f"The figures leave out {plural(total, 'comparison')} of a system with itself: {named}."
