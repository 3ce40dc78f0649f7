"""Which table the rows are, and which of their columns are ours without being told."""

import re
from collections.abc import Collection, Iterator, Sequence

from recompute.importers.recipe import Recipe
from recompute.importers.table.columns import Column
from recompute.importers.table.source import Source
from recompute.importers.targets import TargetTable, own_name
from recompute.tabular.sheet import Needed, plain_name

ID_LIKE = re.compile(r"(.*[_.])?(id|idx|uid|qid)")


def named(recipe: Recipe) -> list[str]:
    """Our columns that the flags fill."""
    scored = ("scorer", "score") if recipe.scores else ()
    return [*(own_name(name) for name in (*recipe.columns, *recipe.derive) if not name.startswith("joined.")), *scored]


def likely_headers(candidates: Sequence[TargetTable], recipe: Recipe, captures: Collection[str]) -> Iterator[Needed]:
    """For each table, the titles that a header would have. A numeral marks none: it is likelier a cell."""
    for target in candidates:
        needed = []
        for group in target.needs:
            chosen = [recipe.columns[name] for name in group if name in recipe.columns]
            if chosen and not re.match(r"[\d_]|joined\.", chosen[0]) and chosen[0] not in (*captures, "value"):
                needed.append(chosen)
            elif not set(group) & {*named(recipe), *captures}:
                needed.append([spelling for name in group for spelling in target.spellings(name)])
        if len(needed) > 1:
            yield needed
    titles = [title.strip() for title in (recipe.wide or "").partition("=")[2].split(",")]
    if len(titles) > 1 and not any(re.match(r"\d+$|.*\*", title) for title in titles):
        yield [[title] for title in titles]


def automatic(target: TargetTable, source: Source, ours: str, taken: Collection[str]) -> dict[int, Column]:
    """For each file that has it, the column that is read as one of ours."""
    found: dict[int, Column] = {}
    for spelling in target.spellings(ours):
        called = [c for c in source.called(spelling) if c.role in ("cell", "name") and c.name not in source.widened]
        called = [column for column in called if column.name not in taken and column.kind != "object"]
        if called and (spelling == ours or not any(column.is_stacked for column in called)):
            source.find(spelling)  # It refuses a title that stands twice.
            for column in called:
                found = dict.fromkeys(column.parts, column) | found
    return _index(source, taken) if ours == "item" and not found else found


def _index(source: Source, taken: Collection[str]) -> dict[int, Column]:
    """An unnamed first column is the item, unless another looks like an id."""
    has_ids = any(ID_LIKE.fullmatch(plain_name(column.name)) for column in source.cells)
    first = source.cells[len(source.names) :][:1]
    return {part: c for c in first if c.is_index and c.name not in taken and not has_ids for part in c.parts}


def lacking(target: TargetTable, source: Source, given: Collection[str]) -> list[tuple[str, ...]]:
    """The groups of needed columns that neither the flags nor the source's own names give."""

    def has(name: str) -> bool:
        return name in given or bool(automatic(target, source, name, ()))

    absent = [group for group in target.needs if not any(map(has, group))]
    is_summary = target.declared.takes_summaries and any(map(has, target.schema.primary_key))
    return [] if absent == [("item",)] and is_summary and _has_no_ids(source) else absent


def in_order(candidates: Sequence[TargetTable], recipe: Recipe) -> list[TargetTable]:
    """Of the tables that have most of the columns that the user has named, the likeliest first."""
    given = named(recipe)
    # A column that is only kept under its own name, or named for an expression to use, may be of any table.
    own = {own_name(ours) for ours, theirs in recipe.columns.items() if plain_name(ours) == plain_name(theirs)}
    telling = [name for name in given if name not in own and not recipe.uses(name)]
    known = {target.name: sum(map(target.has, telling)) for target in candidates}
    able = [target for target in candidates if recipe.join or not target.second] or candidates
    return sorted(
        (target for target in able if known[target.name] == max(known[other.name] for other in able)),
        key=lambda target: (not target.second, target.declared.is_fallback, -len({*given} & {*target.input.columns})),
    )


def choose(
    candidates: Sequence[TargetTable], recipe: Recipe, source: Source, joined: Source | None
) -> list[TargetTable]:
    """The tables that the rows fit, the likeliest first."""
    given = named(recipe)
    second_given = [*given, *(name.removeprefix("joined.") for name in (*recipe.columns, *recipe.derive))]
    return [
        target
        for target in in_order(candidates, recipe)
        if not lacking(target, source, given)
        and not (target.second and (joined is None or lacking(target.second, joined, second_given)))
    ]


def keeping_gold(fitting: Sequence[TargetTable], source: Source) -> TargetTable:
    """The likeliest, unless another reads all of the same columns and the gold as well."""

    def read(target: TargetTable) -> set[str]:
        return {name for name in target.schema.fields if automatic(target, source, name, ())}

    rivals = (other for other in fitting[1:] if other.has("gold") and not fitting[0].has("gold"))
    return next((other for other in rivals if read(other) >= read(fitting[0]) | {"gold"}), fitting[0])


def _has_no_ids(source: Source) -> bool:
    return not any(plain_name(c.name) in ("id", "idx", "question_id", "task_id", "instance_id") for c in source.cells)
