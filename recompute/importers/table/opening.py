"""A request's sources, opened in its database."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from recompute.errors import InputError
from recompute.importers.files import source_files
from recompute.importers.imported import Request
from recompute.importers.recipe import Recipe
from recompute.importers.table import matching, wide
from recompute.importers.table.loading import load
from recompute.importers.table.scope import ShapeError
from recompute.importers.table.source import Source
from recompute.importers.table.source_file import SourceFile, Spelling, prepared
from recompute.importers.targets import TargetTable
from recompute.tabular import JSON_LINES


@dataclass
class Sources:
    source: Source
    joined: Source | None
    planned: Source | int | None

    @property
    def all(self) -> list[Source]:
        return [entry for entry in (self.source, self.joined, self.planned) if isinstance(entry, Source)]


class Opener:
    def __init__(
        self, request: Request, candidates: Sequence[TargetTable], layout: str | None, notes: list[str]
    ) -> None:
        self._recipe, self._candidates, self._layout = request.recipe, candidates, layout or ""
        recipe, planned = request.recipe, request.recipe.planned
        given = {
            "source": request.sources,
            "joined": recipe.join,
            "planned": [planned] if isinstance(planned, Path) else [],
        }
        is_conll = True if recipe.conll else False if recipe.lines else None
        spellings = {
            "source": Spelling(recipe.encoding, "--encoding", is_conll),
            "joined": Spelling(recipe.join_encoding, "--join-encoding", is_conll),
            "planned": Spelling(None, None),
        }
        any_suffix = recipe.lines or recipe.conll or bool(layout)
        self._files = {
            name: prepared(
                source_files(paths, notes, any_suffix=any_suffix), spellings[name], request.bench.scratch / name
            )
            for name, paths in given.items()
            if paths
        }
        joined = [(file.given.resolve(), file.member) for file in self._files.get("joined", ())]
        if len(joined) == 1 and len(self._files["source"]) > 1:
            others = [file for file in self._files["source"] if (file.given.resolve(), file.member) != joined[0]]
            if len(others) < len(self._files["source"]):
                notes.append(
                    f"{self._files['joined'][0].name} is the file under --join, so it is not also read as a source."
                )
                self._files["source"] = others
        self._database = request.bench.open(file.plain for files in self._files.values() for file in files)

    def open(self) -> Sources:
        recipe, target = self._recipe, self._candidates[0]
        source = self.source("source", recipe, target)
        joined = None
        if "joined" in self._files:
            is_json = all(file.is_json for file in self._files["joined"])
            joined = self.source("joined", recipe if is_json else replace(recipe, rows=None), target.second)
            if recipe.rows and not joined.counts:
                joined = self.source("joined", replace(recipe, rows=None), target.second)
        planned = self._plan(self._files["planned"]) if "planned" in self._files else recipe.planned
        assert not isinstance(planned, Path)
        return Sources(source, joined, planned)

    def widen(self, sources: Sources) -> None:
        if (flag := self._recipe.wide) is None:
            return
        recipe = self._recipe
        claimed = [*recipe.columns.values(), *recipe.by, *(name for pair in recipe.on for name in pair.split("="))]
        for target in self._candidates:
            for name in (*target.schema.primary_key, *target.declared.item_columns):
                claimed += target.spellings(name)
        found = [
            wide.widen(source, flag, {c.name for name in claimed for c in source.called(name.removeprefix("joined."))})
            for source in (sources.source, sources.joined)
            if source
        ]
        if not any(found):
            raise ShapeError(f"--wide {flag}: {sources.source.path} has no such columns.")

    def source(self, name: str, recipe: Recipe, target: TargetTable | None = None) -> Source:
        """Opening a source again, in another way, replaces it."""
        files = self._files[name]
        likely = list(matching.likely_headers(self._candidates, recipe, files[0].captures))
        layout = target.declared.layouts.get(self._layout, ()) if target else ()
        return Source(self._database, load(self._database, name, files, recipe, likely, layout), recipe.rows)

    def _plan(self, files: Sequence[SourceFile]) -> Source:
        """Ids, one a line; a table with a column of them; a JSON list of them; or a JSON object with them as keys."""
        is_table = files[0].is_json or files[0].suffix not in ("", ".txt", ".ids", ".lst")
        plan = self.source("planned", Recipe(lines=not is_table))
        is_one_object = plan.loaded.is_json and files[0].suffix not in JSON_LINES and set(plan.counts.values()) == {1}
        if is_one_object and not plan.called("item") and not plan.called("value"):
            lists = [column for column in plan.cells if column.kind == "list" and "." not in column.name]
            if len(lists) > 1:
                raise InputError(f"--planned: {plan.path} holds several lists. Give a count, or a file with one.")
            return self.source("planned", Recipe(rows=lists[0].name if lists else "{item}"))
        return plan
