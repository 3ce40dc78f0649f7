"""What a verdict on a figure of the scores method must not leave unsaid."""

import math
from collections.abc import Iterator

from recompute.engine.database import literal
from recompute.engine.figure import Figure
from recompute.engine.method import Leeway
from recompute.engine.metric import SELECTORS
from recompute.engine.mistakes import remembered_rows
from recompute.engine.study import Study
from recompute.errors import excerpt, listing
from recompute.methods.scores.totals import same_keys
from recompute.methods.summaries import is_read_by_rule, measured, unparseable_leeway
from recompute.statistics.rounding import rounded

UNREAD = "score is null and coalesce(status, 'ok') in ('ok', 'unparseable')"
# The series with one score; those of one run whose rows repeat a fraction other than half marks; and those of a scorer
# that gives each series one fraction on all its rows.
SUMMARIES = """
select system, task, scorer from series
qualify scored_rows = 1 or (
    epochs = 1 and lowest_score = highest_score and 2 * lowest_score != round(2 * lowest_score)
) or (
    bool_and(lowest_score = highest_score) over (partition by scorer)
    and bool_or(lowest_score != round(lowest_score) or lowest_score > 10) over (partition by scorer)
)"""


def is_summary(study: Study, figure: Figure) -> bool:
    is_of_log = study.origin and not study.origin.selects
    if figure.metric != "mean" or figure.keys.keys() & {"item", "runs"} or is_of_log:
        return False
    series = tuple(figure.keys.get(key) for key in SELECTORS)
    return series in remembered_rows(study.rows_behind(figure), SUMMARIES)


def leeway(study: Study, figure: Figure) -> Leeway | None:
    """A reply that our rule cannot read may have earned any score that another has."""
    if figure.metric != "mean" or not is_read_by_rule(study, "score"):
        return None
    counted = f"select count_if({UNREAD}), min(score), max(score) from padded_scores where {same_keys(figure)}"
    ((count, *ends),) = remembered_rows(study.rows_behind(figure), counted)
    scores = (0, 1) if figure.unit == "rate" else ends
    changes = (f"select * replace (if({UNREAD}, {literal(score)}, score) as score) from {{rows}}" for score in scores)
    return unparseable_leeway(study, figure, count, "padded_scores", *changes)


def remarks(study: Study, figure: Figure) -> Iterator[str]:
    """pass@k and pass^k leave out the items with fewer than k scored epochs, which need not be like the others."""
    if measured(figure) not in ("pass_at", "pass_all") or figure.value is None or figure.keys.keys() & {"runs", "item"}:
        return
    remark = _on_comparison if "of" in figure.variant else _on_value
    yield from remark(study, figure, int(figure.variant["k"]))


def _on_comparison(study: Study, figure: Figure, k: int) -> Iterator[str]:
    conditions = [f"scored < {k}", *(same_keys(figure, [key]) for key in ("task", "scorer") if key in figure.keys)]
    if "versus" in figure.keys:
        conditions.append(f"system in {literal([figure.keys['system'], figure.keys['versus']])}")
    rows = study.rows_behind(figure) if "versus" in figure.keys else study.narrowed(figure.narrowing)
    query = f"select distinct system from item_means where {' and '.join(conditions)} order by all"
    if short := remembered_rows(rows, query):
        systems = listing(excerpt(system) for (system,) in short)
        yield f"Some items of {systems} have fewer than {k} scored epochs, and are left out."


def _on_value(study: Study, figure: Figure, k: int) -> Iterator[str]:
    items = study.rows_behind(figure).rows(
        f"select scored, passed, sum(weight) from item_means where {same_keys(figure)} group by all order by all"
    )
    total, short = sum(count for *_, count in items), sum(count for scored, _, count in items if scored < k)
    if not short:
        return

    def with_missing_epochs(*, passing: bool) -> str:
        chances = []
        for scored, passed, count in items:
            tried = max(scored, k)
            passes = passed + (tried - scored) * passing
            every, none = (math.comb(some, k) / math.comb(tried, k) for some in (passes, tried - passes))
            chances.append(count * (every if figure.metric == "pass_all" else 1 - none))
        return rounded(math.fsum(chances) / total, 1, scale=100).removesuffix(".0") + "%"

    least, most = with_missing_epochs(passing=False), with_missing_epochs(passing=True)
    yield (
        f"It rests on {total - short:,} of {total:,} items; the others have fewer than {k} scored epochs. "
        f"All {total:,} give {least} to {most}, as those epochs fail or pass."
    )
