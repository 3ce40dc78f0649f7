"""Whether a grading study's rows or counts hold together."""

from collections.abc import Iterator

from recompute.engine.study import Study
from recompute.errors import and_more, excerpt


def problems(study: Study) -> Iterator[str]:
    if study.has("verdicts") == study.has("counts"):
        yield f"{study.declaration.path}: grading needs the table verdicts or the table counts, and not both."
    elif study.has("verdicts"):
        for item, total in study.rows(
            "select item, count(*) over () from rulings group by item having count(*) > 1 order by item limit 1"
        ):
            yield (
                f"{study.path_of('verdicts')}: item {excerpt(item)} is in more than one group or kind"
                f"{and_more(total, 'item')}. A control needs an id of its own."
            )
    else:
        path = study.path_of("counts")
        for group, kind in study.rows(
            'select "group", kind from padded_counts where greatest(correct, disagreed) > items'
        ):
            yield f"{path}: for group {group}, kind {excerpt(kind)}, a count is larger than the number of items."
        for (group,) in study.rows(
            "select \"group\" from counts group by all having bool_or(kind = 'all') and count(*) > 1 "
            "and (sum(if(kind = 'all', items, -items)) != 0 or sum(if(kind = 'all', correct, -correct)) != 0)"
        ):
            yield f"{path}: the kinds of group {group} do not add up to its `all` row."


def missing_rows(study: Study) -> Iterator[str]:
    """Without a corpus or a list of graders there is no plan, and an absent row is just a missing verdict."""
    if not study.has("verdicts") or not study.has("graders") or not study.has("items", "item"):
        return
    for item, grader, total in study.rows(
        "select *, count(*) over () from (select item::varchar as item from items) "
        "cross join (select grader from graders) "
        "anti join verdicts using (item, grader) order by item, grader limit 1"
    ):
        path = study.path_of("verdicts")
        yield f"{path}: no row for item {excerpt(item)} and grader {excerpt(grader)}{and_more(total)}."


def relabelled_rows(study: Study) -> Iterator[str]:
    """Moving an item to the other group, or adding one, would change the rates after the corpus was fixed."""
    if not study.has("verdicts") or not study.has("items", "item") or not study.has("items", "group"):
        return
    same_kind = "and given.kind is not distinct from sealed.kind" if study.has("items", "kind") else ""
    for item, total in study.rows(
        "select item, count(*) over () from (select distinct given.item from padded_verdicts as given "
        "anti join sealed_items as sealed "
        f'on given.item = sealed.item and given."group" = sealed."group" {same_kind}) order by item limit 1'
    ):
        verdicts, items = (study.path_of(name) for name in ("verdicts", "items"))
        yield f"{verdicts}: item {excerpt(item)} is not in {items} with this group and kind{and_more(total, 'item')}."
