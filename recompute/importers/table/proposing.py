"""The command that would fit: the survey's reading of the columns, as flags for the user to check."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from recompute.engine.database import identifier
from recompute.importers.recipe import Recipe
from recompute.importers.table import matching
from recompute.importers.table.columns import Column
from recompute.importers.table.numerals import profile
from recompute.importers.table.preview import MOST_COLUMNS, SAMPLED_ROWS, samples
from recompute.importers.table.scope import Scope
from recompute.importers.table.source import Source
from recompute.importers.targets import TargetTable
from recompute.survey import roles
from recompute.survey.family import Family, family_of
from recompute.survey.predictions import RULES, Pairing, pairings, twin_groups
from recompute.survey.reading import FileRows
from recompute.survey.walking import File
from recompute.tabular.sheet import plain_name

GAP = "COLUMN"
SAMPLED_FILES = 5
# Models that are not the one under test.
JUDGING = re.compile("judge|grade|eval|annot|rater|reward|ref|user|embed|base")


class _Distance(NamedTuple):
    """How far the rows are from a table, the weightiest part first."""

    lacks_measure: bool
    gaps: int
    is_measure_guessed: bool
    # Minus the number of its own columns that were found.
    minus_found: int
    is_unusual: bool


def proposal(
    candidates: Sequence[TargetTable], recipe: Recipe, source: Source, joined: Source | None
) -> tuple[TargetTable, Recipe]:
    """The table that the rows come nearest to, and the flags that would complete it."""
    ordered = matching.in_order(candidates, recipe)
    scope = Scope(source, joined)
    recipe = replace(recipe, columns={ours: theirs for ours, theirs in recipe.columns.items() if scope.locate(theirs)})
    family = _sampled(source, joined)
    if paired := _paired(ordered, recipe, family):
        ordered, recipe = paired
    guessed = {target.name: _guesses(target, recipe, source, joined) for target in ordered}

    has_twins = twin_groups([column.name for column in source.cells]) is not None

    def distance(target: TargetTable) -> _Distance:
        given = [*matching.named(recipe), *guessed[target.name]]
        gaps = [group for group in matching.lacking(target, source, given) if group != ("item",)]
        telling = [name for name in guessed[target.name] if not all(other.has(name) for other in ordered)]
        found = len({*telling} & {*target.declared.measures, *target.input.columns, *target.declared.item_columns})
        return _Distance(
            lacks_measure=target.declared.measures in gaps or (target.declared.measures[0],) in gaps,
            gaps=len(gaps),
            is_measure_guessed=target.declared.measures[0] in guessed[target.name],
            minus_found=-found,
            is_unusual=not (target.declared.lists if has_twins else target.declared.takes_summaries),
        )

    target = min(ordered, key=distance)
    recipe = replace(recipe, columns={**recipe.columns, **guessed[target.name]})
    for name, *_ in matching.lacking(target, source, matching.named(recipe)):
        if name == target.declared.measures[0]:
            recipe = _with_measure(recipe, source, target)
        else:
            recipe = _with(recipe, name, "_row" if name == "item" else GAP)
    if joined and not recipe.on and not target.second:
        ids = [c.name for c in source.cells if matching.ID_LIKE.fullmatch(plain_name(c.name)) or c.name == "item"]
        recipe = replace(recipe, on=[name for name in ids if joined.called(name) and name not in source.names][:1])
    return target, recipe


def _sampled(source: Source, joined: Source | None) -> Family:
    """The different values among each column's first, which is all that the survey's roles look at."""
    own = {column.name: samples(source, column) for column in source.cells[:MOST_COLUMNS] if column.role == "cell"}
    own |= {f"joined.{c.name}": samples(joined, c) for c in joined.cells[:MOST_COLUMNS]} if joined else {}
    file = File(source.files[0].given, "", 0)
    sheets = [FileRows(file, None, len(cells), {name: cells}) for name, cells in own.items()]
    return family_of(sheets or [FileRows(file, None, 0, {})])


def _paired(ordered: Sequence[TargetTable], recipe: Recipe, family: Family) -> tuple[list[TargetTable], Recipe] | None:
    """The flags for predictions and their gold, unless the rows have a score or the user has named one."""
    able = [target for target in ordered if target.has("gold") and target.has("prediction")]
    is_scored = any(column.is_measure for column in family.playing("score")) and len(ordered) > 1
    is_named = {*matching.named(recipe)} & {"prediction", "probability", "gold", "score"}
    found = [each for each in pairings(family) if "." not in each.gold.name.removeprefix("joined.")]
    if not able or not found or is_scored or is_named or recipe.wide:
        return None
    return able, _with_pairings(recipe, found)


def _with_pairings(recipe: Recipe, found: Sequence[Pairing]) -> Recipe:
    first = found[0]
    role = "prediction" if first.prediction else "probability"
    said = [getattr(each, role).name for each in found]
    columns = {role: said[0], "gold": first.gold.name}
    if len(found) > 1:
        return replace(recipe, wide=f"system={','.join(said)}", columns={**recipe.columns, **columns, role: "value"})
    if first.rule:
        rules = zip(columns, RULES[first.rule], strict=True)
        derived = {ours: rule.format(_named(columns[ours])) for ours, rule in rules}
        return replace(recipe, derive={**recipe.derive, **derived})
    columns |= {"probability": first.probability.name} if first.probability else {}
    return replace(recipe, columns={**recipe.columns, **{o: t for o, t in columns.items() if o != t}})


def _named(column: str) -> str:
    return column if re.fullmatch(r"[\w.]+", column) else identifier(column)


def _guesses(target: TargetTable, recipe: Recipe, source: Source, joined: Source | None) -> dict[str, str]:
    found, names = dict[str, str](), _plain_names(source, joined)
    # The item comes last, since it is judged with the other keys.
    for ours in sorted(target.schema.fields, key=lambda name: name == "item"):
        if ours in matching.named(recipe) or matching.automatic(target, source, ours, recipe.columns.values()):
            continue
        free = {full: name for full, name in names.items() if full not in (*recipe.columns.values(), *found.values())}
        fitting = list(_fitting(target, ours, free))
        if ours == "score" and sum(roles.plays(full, "score") for full in free) > 1:
            fitting = [full for full in fitting if roles.plays(full, "score")]
        if ours == "item":
            fitting = _likely_items(target, source, fitting, {**recipe.columns, **found})
        if fitting:
            found[ours] = fitting[0]
    return {ours: found[ours] for ours in target.schema.fields if ours in found}


def _plain_names(source: Source, joined: Source | None) -> dict[str, str]:
    """Of the columns that every file has, and the joined ones."""
    names = {c.name: plain_name(c.name) for c in source.cells if c.role == "cell" and source.counts.keys() <= c.parts}
    return names | {
        f"joined.{c.name}": plain_name(c.name) for c in (joined.cells if joined else ()) if c.role == "cell"
    }


def _likely_items(target: TargetTable, source: Source, names: Sequence[str], given: Mapping[str, str]) -> list[str]:
    """Judged by the first rows. Ids tell the rows apart with the other keys, and those that recur beat a request's."""
    keys = [name for name in target.schema.primary_key if name != "item"]
    others = [c for n in keys for c in matching.automatic(target, source, n, ()).values() if c.role == "cell"]
    others += [column for name in keys if name in given and (column := source.find(given[name]))]
    series = "".join(f", {sql}" for sql in {column.sql for column in others if "unnest(" not in column.sql})
    ranks = {}
    for name in names:
        if (column := source.columns.get(name)) is None:
            ranks[name] = (True, True)
            continue
        cells = (
            f"select {column.sql} as id, (_part{series}, 0) as series from {source.relation} "
            f"where _part < {SAMPLED_FILES} and _row <= {SAMPLED_ROWS}"
        )
        query = f"select count(*), count(distinct id), count(distinct (id, series)) from ({cells})"
        rows, values, told = source.database.rows(query)[0]
        # A column that is only named like an id, and has few values, is of something else, such as a system.
        is_named = plain_name(name).rpartition(".")[2] in target.guesses("item")
        if told == rows or values > (1 if is_named else math.sqrt(rows)):
            ranks[name] = (told < rows, values == rows)
    return sorted(ranks, key=ranks.__getitem__)


def _fitting(target: TargetTable, ours: str, free: dict[str, str]) -> Iterator[str]:
    """The columns that may be one of ours, the likeliest first."""
    words = [plain_name(word) for word in (*target.spellings(ours), *target.guesses(ours))]
    is_needed = ours in (*target.schema.primary_key, *target.declared.measures, *target.declared.item_columns)
    yield from (full for word in words for full, name in free.items() if name == word)
    if is_needed:
        yield from (full for word in words for full, name in free.items() if name.rpartition(".")[2] == word)
        yield from (full for word in words for full, name in free.items() if name == f"{word}_name")
    if role := {"item": "item", "system": "system", "epoch": "run"}.get(ours):
        yield from (full for full in free if roles.plays(full, role) and not JUDGING.search(full.lower()))
    # Two files of bare values are answers and the right ones.
    if "joined.value" in free and (lists := target.declared.lists):
        bare = {target.declared.measures[0]: "value"} | dict.fromkeys(lists, "joined.value")
        if bare.get(ours) in free:
            yield bare[ours]


def _with(recipe: Recipe, ours: str, theirs: str) -> Recipe:
    return replace(recipe, columns={**recipe.columns, ours: theirs})


def _with_measure(recipe: Recipe, source: Source, target: TargetTable) -> Recipe:
    """From the columns of numbers. Or, where the rows are a list of ids, from another list of those that passed."""
    name, free = target.declared.measures[0], _unused_columns(recipe, source, target)
    lists = [c.name for c in source.columns.values() if c.role == "outer" and c.kind == "list"]
    passes = [title for title in lists if plain_name(title).partition("_")[0] in target.guesses(name)]
    if passes and [column.name for column in free] == ["value"]:
        return replace(_with(recipe, "item", "value"), derive={**recipe.derive, name: f"value in {passes[0]}"})
    if recipe.wide:
        return _with(recipe, name, "value")
    numeric = [column.name for column in free if _is_numeric(source, column)]
    # Columns that are called scores beat a rating beside them, and counts of words.
    numeric = [title for title in numeric if roles.plays(title, "score")] or numeric
    if len(numeric) > 1:
        return _widened(recipe, source, target, numeric)
    return _with(recipe, name, numeric[0] if numeric else GAP)


def _unused_columns(recipe: Recipe, source: Source, target: TargetTable) -> list[Column]:
    keys = [spelling for key in target.schema.primary_key for spelling in target.spellings(key)]
    plain = [c for c in source.cells[:MOST_COLUMNS] if c.role == "cell" and not c.is_index and c.kind != "list"]
    return [c for c in plain if c.name not in recipe.columns.values() and plain_name(c.name) not in keys]


def _widened(recipe: Recipe, source: Source, target: TargetTable, numeric: Sequence[str]) -> Recipe:
    """Several columns of numbers are predictions beside their golds, or systems, or scorers."""
    name = target.declared.measures[0]
    if target.declared.lists and (twins := twin_groups(numeric)):
        guess, gold = twins
        columns = {**recipe.columns, name: guess, next(iter(target.declared.lists)): gold}
        return replace(recipe, wide=f"task={gold}.*,{guess}.*", columns=columns)
    if siblings := _siblings(numeric):
        return replace(_with(recipe, name, "value"), wide=f"system={siblings}")
    has_system = matching.automatic(target, source, "system", ()) or "system" in recipe.columns or len(source.files) > 1
    return replace(_with(recipe, name, "value"), wide=f"{'scorer' if has_system else 'system'}={','.join(numeric)}")


def _siblings(names: Sequence[str]) -> str:
    """A pattern for one measure of several systems, as in models.*.wer."""
    patterns = Counter(re.sub(r"[^.]+(?=\.[^.]+$)", "*", name) for name in names if "." in name)
    return next((pattern for pattern, count in patterns.most_common(1) if count > 1), "")


def _is_numeric(source: Source, column: Column) -> bool:
    held = profile(source.database, f"{source.values(column)} limit {SAMPLED_ROWS}")
    return held.is_numeric or held.is_boolean
