"""What a preview or a refusal says: what the files hold, and the command that would fit."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from recompute.errors import excerpt, listing
from recompute.importers.imported import Request
from recompute.importers.recipe import Recipe
from recompute.importers.table import matching, preview
from recompute.importers.table.naming import pattern_for
from recompute.importers.table.opening import Opener, Sources
from recompute.importers.table.proposing import GAP, proposal
from recompute.importers.table.scope import ShapeError
from recompute.importers.table.source import Source
from recompute.importers.targets import TargetTable
from recompute.survey.roles import is_answer_key

if TYPE_CHECKING:
    from recompute.importers import Order


class Suggestion(NamedTuple):
    target: TargetTable
    recipe: Recipe
    sources: Sequence[Path]
    # What the user should know before they run it.
    remarks: Sequence[str] = ()

    @property
    def has_gaps(self) -> bool:
        return GAP in self.recipe.columns.values()

    def order(self, method: str | None) -> "Order":
        from recompute.importers import Order

        chosen = {"kind": "labels"} if self.recipe.derive.get("prediction", "").startswith("answer_") else {}
        if "probability" in self.recipe.columns and self.target.has("gold"):
            method = method or self.target.method.name
        return Order(self.sources, None, method=method, recipe=self.recipe, chosen=chosen)


class Advice:
    def __init__(self, request: Request, candidates: Sequence[TargetTable], opener: Opener, sources: Sources) -> None:
        self._request, self._candidates, self._opener, self._sources = request, candidates, opener, sources

    def shown(self, *, does_fit: bool) -> Iterator[str]:
        """What the sources hold, and the command to run."""
        request, joined = self._request, self._sources.joined
        recipe, source = request.recipe, self._sources.source
        paths, proposes = preview.paths_in(source), not does_fit and not recipe.sql
        usual = preview.usual_parts(source)
        is_whole_file = set(source.counts.values()) <= {1} and (recipe.rows is None or not source.counts)
        if proposes and is_whole_file and paths and (recipe.rows or not _has_values(source, recipe)):
            recipe = replace(recipe, rows=paths[0].path if paths[0].path != "." else None)
            source = self._opener.source("source", recipe)
        yield from preview.contents(source, paths, recipe.rows)
        if joined:
            yield from preview.contents(joined, preview.paths_in(joined), None)
        if others := [source.files[part].name for part in sorted({*range(len(source.files))} - {*usual})]:
            yield f"Unlike the other files: {listing(others, 4)}. A pattern, in quotes, can leave such files out."
        if does_fit:
            yield from ("This command fits:", "  " + recipe.command(request.sources, *request.other_flags))
        elif proposes and (hint := preview.misread(source, recipe)):
            yield hint
        elif proposes:
            yield from self._offered(self._suggestion(recipe, source, usual))

    def suggestion(self) -> Suggestion:
        """For the rows as the flags give them."""
        source = self._sources.source
        return self._suggestion(self._request.recipe, source, preview.usual_parts(source))

    def _suggestion(self, recipe: Recipe, source: Source, usual: Sequence[int]) -> Suggestion:
        request = self._request
        target, recipe = proposal(self._candidates, recipe, source, self._sources.joined)
        pattern = pattern_for(source, usual, target, recipe)
        given, remarks = ([pattern[0]], [pattern[1]]) if pattern else (request.sources, [])
        pairs = [other for other in self._candidates if other.has("versus")]
        if pairs and any("{versus}" in path.name for path in given):
            target = pairs[0]
            recipe = replace(recipe, wide=request.recipe.wide, columns=_columns_for(target, recipe))
        is_widened = recipe.wide != request.recipe.wide
        keys = [path for part in usual if is_answer_key((path := source.files[part].given).name)]
        graded = [other for other in self._candidates if other.has("gold")]
        if is_widened and graded and len(keys) == 1 < len(usual) and not recipe.join:
            columns = {"item": recipe.columns.get("item", "_row"), "prediction": "value", "gold": "joined.value"}
            wide = f"task={(recipe.wide or '').partition('=')[2]}"
            target, recipe = graded[0], replace(recipe, wide=wide, join=keys, columns=columns)
            remarks.append(f"{keys[0].name} would have the right answers, and the others the predictions.")
        return Suggestion(target, _apart_from_tasks(recipe, given) if is_widened else recipe, given, remarks)

    def _offered(self, suggestion: Suggestion) -> Iterator[str]:
        if suggestion.recipe != self._request.recipe or suggestion.sources != self._request.sources:
            yield from (*suggestion.remarks, *self._tried(suggestion))
        if suggestion.has_gaps and suggestion.target.has("versus"):
            yield (
                "The outcome is 1 if the first system won, 0 if the second did, and 0.5 for a tie. For other codes, "
                "write --derive 'outcome=case verdict when 1 then 1 when 2 then 0 when 3 then 0.5 end' in its place."
            )
        elif suggestion.has_gaps:
            yield f"Put a name in place of {GAP}, or compute the value, as in --derive 'score=answer = label'."

    def _tried(self, suggestion: Suggestion) -> Iterator[str]:
        """A command is offered only once it has run, or with the gaps that the user must fill."""
        from recompute import importers

        request, order = self._request, suggestion.order(self._request.method)
        nearest = f"The rows come nearest to the method {suggestion.target.method.name}."
        more = [word for name, value in order.chosen.items() for word in ("--set", f"{name}={value}")]
        more += ["--method", order.method] if order.method and not request.method else []
        if not suggestion.has_gaps and (error := importers.refusal(order)):
            flags = " ".join(map(shlex.join, order.recipe.flags()))
            yield f"{nearest} With {flags or 'no flags'}, the import would stop: {error.messages[0]}"
        else:
            yield f"{nearest} Check this command, and run it:"
            yield "  " + order.recipe.command(order.sources, *more, *request.other_flags)

    def nothing_fits(self, source: Source, joined: Source | None) -> ShapeError:
        recipe = self._request.recipe
        target, _ = proposal(self._candidates, recipe, source, joined)
        absent = [group[0] for group in matching.lacking(target, source, matching.named(recipe))]
        if not absent and target.second and joined is None:
            return ShapeError(f"{source.path}: {target.name} need their {target.second.name}. Name them with --join.")
        if not absent and target.second and joined:
            source, absent = joined, [group[0] for group in matching.lacking(target.second, joined, ())]
        if not absent:
            return ShapeError(f"{source.path}: the flags name columns that the table {target.name} does not have.")
        found = listing((excerpt(column.name, 30) for column in source.cells), 20) or "too many to list"
        return ShapeError(f"{source.path}: no column is called {' or '.join(absent)}. Its columns are {found}.")

    def also_fitting(self, chosen: TargetTable, source: Source, joined: Source | None) -> Iterator[str]:
        """A column that is left out may be the answer key, which another method would use."""
        recipe = self._request.recipe
        unused = {column.name for column in source.cells} - source.used.keys()
        for target in self._candidates if unused and not recipe.derive and not recipe.scores else ():
            if target.declared.is_fallback and not target.second and target.method is not chosen.method:
                _, proposed = proposal([target], recipe, source, joined)
                added = {ours: theirs for ours, theirs in proposed.columns.items() if ours not in recipe.columns}
                keys = [name for name in target.declared.item_columns if not chosen.has(name)]
                uses = any(added.get(name, name) in unused for name in keys)
                if uses and set(added.values()) <= unused and proposed.wide == recipe.wide:
                    flags = [("--method", target.method.name), *Recipe(columns=added).flags()]
                    yield f"The method {target.method.name} fits these rows too: add {' '.join(map(shlex.join, flags))}"


def _columns_for(target: TargetTable, recipe: Recipe) -> dict[str, str]:
    """Those that were proposed for another table and fit this one, and a gap for its measure."""
    measure = target.declared.measures[0]
    kept = {ours: theirs for ours, theirs in recipe.columns.items() if target.has(ours)}
    return kept if measure in recipe.derive else {measure: GAP} | kept


def _apart_from_tasks(recipe: Recipe, given: Sequence[Path]) -> Recipe:
    """Where the paths name the tasks, the columns under --wide need another key."""
    key, _, columns = (recipe.wide or "").partition("=")
    if key == "task" and any("{task}" in path.as_posix() for path in given):
        return replace(recipe, wide=f"part={columns}", by=[*recipe.by, "part"])
    return recipe


def _has_values(source: Source, recipe: Recipe) -> bool:
    """Whether the flags already take a value from the top of each file, as from one run's summary."""
    return any(source.called(theirs) for theirs in recipe.columns.values())
