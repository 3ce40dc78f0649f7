"""The step from rows to items: one query, whose way of adding depends on the scores."""

from recompute.engine.database import literal
from recompute.engine.relations import Relation
from recompute.engine.study import Study

# Beyond this, sums of squares could overflow.
LARGEST_SCORE = 1e50

ITEM_TOTALS = """\
select
    system,
    task,
    scorer,
    item,
    {cluster} as cluster,
    count(*) as planned,
    count(score) as scored,
    count(*) filter (score >= {pass_score}) as passed,
    coalesce({total}, 0) as total,
    min(score) as lowest,
    max(score) as highest,
    bit_count(bit_or(if(epoch between 0 and 62, 1::bigint << epoch, 0))) as distinct_epochs
from padded_scores
group by system, task, scorer, item"""


def item_totals(study: Study) -> Relation:
    def sql() -> str:
        pass_score = study.settings["scores"]["pass_score"]
        return ITEM_TOTALS.format(
            cluster="min(cluster)" if study.has("scores", "cluster") else "null::varchar",
            pass_score=1 if pass_score is None else literal(float(pass_score)),
            total="sum(score)" if _adds_exactly(study) else "list_sum(list_sort(list(score)))",
        )

    description = "One row per system, task, scorer and item, with the totals of its epochs."
    return Relation("item_totals", description, sql, also_reads=("scores",))


def _adds_exactly(study: Study) -> bool:
    """Small whole numbers, halves and the like give one sum in any order, which saves sorting them."""
    return not study.rows(
        "select 1 from padded_scores where abs(score) > 1024 or score * 1024 != trunc(score * 1024) limit 1"
    )
