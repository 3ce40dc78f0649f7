"""Each of our columns as SQL over theirs: `--column`, `--derive`, `--score`, `--by`, and the names that match."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

from recompute.engine.database import literal
from recompute.errors import InputError, excerpt, suggest
from recompute.importers.recipe import Recipe
from recompute.importers.table import matching
from recompute.importers.table.columns import Column
from recompute.importers.table.expressions import Expression, Operand, Want
from recompute.importers.table.scope import JOINED, Scope, ShapeError
from recompute.importers.targets import TargetTable, own_name

SUMMARY_ITEM = "summary"
MILLISECONDS = re.compile(r"(^|[\W_])(ms|millis\w*)\W*$", re.IGNORECASE)


@dataclass(frozen=True)
class Mapped:
    operand: Operand
    # The column as the user knows it: their title, or their expression.
    title: str
    is_derived: bool = False
    # The files whose title for it says that it is in milliseconds.
    in_milliseconds: frozenset[int] = frozenset()


class Mapping:
    def __init__(self, scope: Scope, target: TargetTable, recipe: Recipe) -> None:
        self.scope, self.target = scope, target
        self.columns: dict[str, Mapped] = {}
        self.scorers: dict[str, Mapped] = {}
        self.factors: list[str] = []
        self.notes: list[str] = []
        self.is_summary = False
        self.condition = self._expression(recipe.where, "--where", Want.NATURAL) if recipe.where else None
        self.where = self.condition.sql if self.condition else None
        by = dict(entry.partition("=")[::2] for entry in recipe.by)
        for ours, theirs in recipe.columns.items():
            self._copy(ours, theirs, is_wanted=ours in by or recipe.uses(ours))
        derived = {own_name(name) for name in recipe.derive} | ({"scorer", "score"} if recipe.scores else set())
        for name, theirs in by.items():
            self._factor(name, theirs or name, derived)
        self._match(derived)
        for ours, text in recipe.derive.items():
            self.columns[own_name(ours)] = self._derived(text, f"--derive {ours}")
        if recipe.scores:
            self._score(recipe)
        self._finish()

    @property
    def inputs(self) -> set[str]:
        return {name for mapped in self.columns.values() for name in mapped.operand.inputs}

    @property
    def key(self) -> list[str]:
        """Those of our columns that should tell the rows apart."""
        return [name for name in (*self.target.schema.primary_key, *self.factors) if name in self.columns]

    def keep(self, column: Column) -> None:
        """As text under its own name, if that is free."""
        source, name = self.scope.source, own_name(column.name)
        if name not in self.columns and not self.target.has(name):
            self.columns[name] = Mapped(self.scope.operand(source, column), name)

    def _expression(self, text: str, flag: str, want: Want = Want.RESULT) -> Expression:
        def find(name: str) -> Operand | None:
            if (found := self.scope.find(name)) or (mapped := self.columns.get(name.lower())) is None:
                return found
            is_text = mapped.operand.profile is not None and not mapped.operand.is_list
            return replace(mapped.operand, sql=f"({mapped.operand.sql})" + ("::varchar" if is_text else ""))

        def unknown(name: str) -> InputError:
            return ShapeError(f"{self.scope.unknown(flag, name)} A text goes in 'single quotes'.")

        expression = Expression(self.scope.database, text, flag, find, unknown, want)
        self.notes += expression.notes
        return expression

    def _copy(self, ours: str, theirs: str, *, is_wanted: bool) -> None:
        flag, name, fields = f"--column {ours}={theirs}", own_name(ours), self.target.schema.fields
        if (found := self.scope.locate(theirs)) is None:
            raise self.scope.unknown(flag, theirs)
        is_twice = name in (re.sub("[^a-z0-9]+", "_", title.lower()).strip("_") for title in (theirs, found[1].name))
        is_twice = is_twice or ours == theirs
        if name not in fields and not is_wanted and not is_twice:
            raise InputError(
                f"{flag}: the table {self.target.name} has no column {ours}. {suggest(ours, fields, most=20)} "
                "To keep a column of your own, as text, give its name twice."
            )
        source, column = found
        operand = self.scope.operand(source, column, keeps_type=True)
        self._set(name, operand, dict.fromkeys(column.parts, column) if source is self.scope.source else {})

    def _factor(self, name: str, theirs: str, derived: set[str]) -> None:
        ours = own_name(name)
        if name.startswith(JOINED) and not self.scope.source.called(bare := name.removeprefix(JOINED)):
            ours = own_name(bare)
        if ours not in self.columns and ours not in derived:
            if self.scope.locate(theirs) is None:
                raise self.scope.unknown(f"--by {name}", theirs)
            self._copy(ours, theirs, is_wanted=True)
        if ours not in self.target.schema.primary_key:
            self.factors.append(ours)

    def _match(self, derived: set[str]) -> None:
        source, joined = self.scope.source, self.scope.joined
        for ours in self.target.schema.fields:
            if ours in self.columns or ours in derived:
                continue
            if found := matching.automatic(self.target, source, ours, self.inputs):
                self._set(ours, self._by_file(found), found)
            elif joined and ours in self.target.declared.item_columns and (column := joined.find(ours)):
                self._set(ours, self.scope.operand(joined, column, keeps_type=True), {})
        for name in source.names:
            if name not in self.inputs and own_name(name) not in (*self.columns, *derived):
                self._set(own_name(name), self.scope.operand(source, source.columns[name]), {})

    def _by_file(self, found: dict[int, Column]) -> Operand:
        """Files may spell one column in different ways."""
        source, files = self.scope.source, defaultdict(list)
        for part, column in sorted(found.items()):
            files[column.name].append(source.files[part].name)
        first, *others = (
            self.scope.operand(source, source.columns[name], keeps_type=len(files) == 1) for name in files
        )
        if not others:
            return first
        cases = " ".join(f"when _file in {literal(files[other.name])} then {other.sql}" for other in others)
        return replace(
            first, name=" or ".join(files), sql=f"case {cases} else {first.sql} end", inputs=frozenset(files)
        )

    def _set(self, ours: str, operand: Operand, by_part: dict[int, Column]) -> None:
        source = self.scope.source
        is_needed = (ours,) in self.target.needs or ours == self.target.declared.measures[0]
        if by_part and is_needed and (absent := sorted(source.counts.keys() - by_part.keys())):
            raise ShapeError(f"{source.files[absent[0]].given}: no column is called {operand.name}, as in other files.")
        is_index = any(column.is_index for column in by_part.values())
        in_milliseconds = {part for part, column in by_part.items() if MILLISECONDS.search(column.name)}
        self.columns[ours] = Mapped(
            operand,
            "the unnamed first column" if is_index else operand.name,
            in_milliseconds=frozenset(in_milliseconds if ours.endswith("_seconds") else ()),
        )

    def _derived(self, text: str, flag: str) -> Mapped:
        is_title = self.scope.source.called(text) and not re.fullmatch(r"-?[\d.]+|true|false", text)
        if is_title and (found := self.scope.locate(text)) and found[1].name == text:
            # A title such as pass@1 is no expression, but it can mean nothing else.
            return Mapped(self.scope.operand(*found, keeps_type=True), text)
        expression = self._expression(text, flag)
        if expression.column and expression.column.profile:
            return Mapped(expression.column, expression.column.name)
        return Mapped(Operand(text, expression.sql, frozenset(expression.inputs)), text, is_derived=True)

    def _score(self, recipe: Recipe) -> None:
        if not {"scorer", "score"} <= self.target.schema.fields.keys():
            raise InputError(f"--score: the table {self.target.name} has no scorers. Use --derive.")
        if "scorer" in self.columns or "scorer" in self.scope.source.names:
            raise InputError("--score names the scorers, so nothing else can. Use --derive score=… or --by.")
        self.scorers = {name: self._derived(text, f"--score {name}") for name, text in recipe.scores.items()}
        cells = ", ".join(f"({mapped.operand.sql})::varchar" for mapped in self.scorers.values())
        inputs = frozenset().union(*(mapped.operand.inputs for mapped in self.scorers.values()))
        self.columns["scorer"] = Mapped(
            Operand("scorer", f"unnest({literal(list(self.scorers))})", frozenset()), "scorer"
        )
        self.columns["score"] = Mapped(Operand("score", f"unnest([{cells}])", inputs), "score")

    def _finish(self) -> None:
        fields, lists = self.target.schema.fields, self.target.declared.lists
        if "item" in fields and "item" not in self.columns:
            self.is_summary = True
            self.columns["item"] = Mapped(Operand("item", literal(SUMMARY_ITEM), frozenset()), "item")
        for ours, mapped in list(self.columns.items()):
            is_joined = any(name.startswith(JOINED) for name in mapped.operand.inputs)
            is_gathered = mapped.operand.is_list and is_joined and self.scope.gives_lists
            if is_gathered and ours not in (*lists, *lists.values()):
                raise ShapeError(
                    f"--join: some rows match several of {self.scope.joined and self.scope.joined.path}, so "
                    f"{excerpt(mapped.title)} is a list, which {ours} cannot hold. Join --on columns that tell them "
                    f"apart, or take one, as in --derive '{ours}={mapped.title}[1]'."
                )
        self.columns = {
            name: self.columns[name] for name in dict.fromkeys([*fields, *self.columns]) if name in self.columns
        }
