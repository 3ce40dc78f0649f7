"""The step from rows to items: one query, whose way of adding depends on the scores."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from recompute.engine.boundary import Boundary
from recompute.engine.database import identifier, literal
from recompute.engine.figure import Figure
from recompute.engine.metric import SELECTORS
from recompute.engine.study import Study
from recompute.engine.views import View, read_views

# Beyond this, sums of squares could overflow.
LARGEST_SCORE = 1e50

ITEM_TOTALS = """\
select
    {series},
    {item} as item,
    {cluster} as cluster,
    count(*) as planned,
    count(score) as scored,
    count(if(score >= {pass_score}, 1, null)) as passed,
    coalesce({total}, 0) as total,
    min(score) as lowest,
    max(score) as highest,
    bit_count(bit_or(if(epoch between 0 and 62, 1::bigint << epoch, 0))) as distinct_epochs,
    max(weight) as weight
from weighted_scores as attempt
group by {present}attempt.item{factors}"""


def weighted_scores(study: Study) -> View:
    factors = "".join(f"{identifier(factor)}, " for factor in dict.fromkeys(study.settings["scores"]["factors"]))
    sql = f"select system, task, scorer, item, cluster, epoch, {factors}score, status, 1 as weight\nfrom padded_scores"
    return View("weighted_scores", "One row per planned score. `weight` counts the items that it stands for.", sql)


def boundary(study: Study) -> Boundary:
    return Boundary(
        {"weighted_scores": ("task",)}, ("factors",), "weighted_scores", "true" if _is_clustered(study) else "false"
    )


def item_sums(study: Study) -> View:
    def sql() -> str:
        pass_score, factors = (study.settings["scores"][name] for name in ("pass_score", "factors"))
        by = "".join(f", attempt.{identifier(factor)}" for factor in factors)
        cluster = "min(cluster)" if study.has("scores", "cluster") else "null::varchar"
        # Grouping by a column of nulls costs as much as by any other.
        present = [key for key in SELECTORS if study.has("scores", key)]
        task = "task" if "task" in present else "null"
        return ITEM_TOTALS.format(
            series=",\n    ".join(key if key in present else f"null::varchar as {key}" for key in SELECTORS),
            present="".join(f"{key}, " for key in present),
            # An item counts once under each value of a factor, and all of those are drawn together.
            item=f"[attempt.item{by}]::varchar" if factors else "item",
            cluster=f"coalesce({cluster}, [{task}, attempt.item]::varchar)" if factors else cluster,
            factors=by,
            pass_score=1 if pass_score is None else literal(float(pass_score)),
            total="sum(score)" if _is_coarse(study) else "list_sum(list_sort(list(score)))",
        )

    description = "One row per system, task, scorer and item, with the totals of its epochs."
    return View("item_sums", description, sql)


def declared_scales(study: Study) -> View:
    scales = study.settings["scores"]["scale"]
    names, marks = literal(list(scales)), literal([float(top) for top in scales.values()])
    sql = f"select unnest({names}::varchar[]) as named, unnest({marks}::double[]) as declared"
    return View("declared_scales", "One row per scorer whose full marks are declared.", sql)


def same_keys(figure: Figure, keys: Iterable[str] = SELECTORS) -> str:
    """A condition for the rows of a figure's series."""
    return " and ".join(f"{key} is not distinct from {literal(figure.keys.get(key))}" for key in keys)


def shortcuts(study: Study) -> Iterator[View]:
    """Where many items have the same results and one may be drawn in place of another, the totals count one for all."""
    if study.settings["scores"]["resampler"] == "multinomial" and not _is_clustered(study) and _is_coarse(study):
        yield from read_views(Path(__file__).parent / "shortcuts")
        for name in ("item_means", "mean_patterns", "pass_patterns", "planned_means", "series"):
            view = study.catalog.views[name]
            collapsed = replace(view, source=view.sql.replace("item_results", "collapsed_item_results"))
            # A figure may name an item, so item_means itself stays.
            yield replace(collapsed, name="collapsed_item_means") if name == "item_means" else collapsed


def _is_clustered(study: Study) -> bool:
    return study.has("scores", "cluster") or bool(study.settings["scores"]["factors"])


def _is_coarse(study: Study) -> bool:
    return not study.rows("select 1 from score_ranges where not is_coarse limit 1")
