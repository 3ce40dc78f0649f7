"""A source's columns, as the flags name them, and the step of the SELECT that gives them."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from recompute.engine.database import Database, identifier
from recompute.errors import InputError, listing, plural, reading
from recompute.importers.table import paths
from recompute.importers.table.columns import Column, json_columns, stored_columns
from recompute.importers.table.loading import Loaded
from recompute.importers.table.query import Step, aliased, chained, select
from recompute.tabular.sheet import plain_name


class Source:
    def __init__(self, database: Database, loaded: Loaded, rows: str | None) -> None:
        self.database, self.loaded, self.name, self.files = database, loaded, loaded.name, loaded.files
        self.relation, self.steps = f"{self.name}_files", list[Step]()
        # The step with a row for each document, and the columns from its top.
        self.outer = f"{self.name}_outer"
        # The columns that a pattern, a path or --wide has named, and those of them that the path has.
        self.names, self.path_names = list(loaded.captures), list[str]()
        self.columns: dict[str, Column] = {}
        self.used: dict[str, Column] = {}
        # How many rows `--wide` makes of each row, by file, and the condition that drops those for absent columns.
        self.spread: dict[int, int] = {}
        self.exists = ""
        # The columns that `--wide` made rows of.
        self.widened: set[str] = set()
        self._by_plain_name: dict[str, list[Column]] = defaultdict(list)
        self._every = frozenset(range(len(self.files)))
        with reading(self.path), database.supervised(self.path, timed=False):
            if rows is not None:
                self._descend(paths.parse(rows), rows)
            self.counts: dict[int, int] = dict(
                database.rows(f"select _part, count(*) from {self.relation} group by all")
            )
            for name in ("_row", "_file"):
                self.add(Column(name, identifier(name), self._every, "bigint" if name == "_row" else "text", "place"))
            for name in self.names:
                self.add(Column(name, identifier(name), self._every, role="name"))
            found = json_columns(database, loaded, self.relation, "cell")
            for column in found if loaded.is_json else stored_columns(database, loaded):
                self.add(column)
            if self.steps:
                for column in json_columns(database, loaded, f"{self.name}_files", "outer"):
                    if plain_name(column.name) not in self._by_plain_name:
                        self.add(column)

    @property
    def path(self) -> str:
        first, others = self.files[0].given, len(self.files) - 1
        return f"{first} and {plural(others, 'more file')}" if others else str(first)

    @property
    def total(self) -> int:
        return sum(count * self.spread.get(part, 1) for part, count in self.counts.items())

    @property
    def cells(self) -> list[Column]:
        """The columns that a reader would list."""
        listed = (c for c in self.columns.values() if c.role in ("cell", "name") and c.kind != "object")
        return [column for column in listed if column.name not in self.widened]

    def place(self, part: int, row: int) -> str:
        words = f"row {row:,}" if self.steps or part not in self.loaded.places else self.loaded.places[part](row)
        return f"{self.files[part].given}, {words}"

    def add(self, column: Column) -> Column:
        name, copy, twins = column.name, 1, self._by_plain_name[plain_name(column.name)]
        # SQL does not tell names apart by their case.
        while any(name.lower() == other.name.lower() for other in twins):
            copy += 1
            name = f"{column.name} ({copy})"
        column = replace(column, name=name)
        self.columns[name] = column
        twins.append(column)
        if copy > 1:
            self._by_plain_name[plain_name(name)].append(column)
        return column

    def remove(self, name: str) -> None:
        self.widened.discard(name)
        if (column := self.columns.pop(name, None)) is not None:
            self._by_plain_name[plain_name(name)] = [c for c in self._by_plain_name[plain_name(name)] if c != column]

    def called(self, name: str) -> list[Column]:
        """The columns of this name, whatever their case and spacing, an exact match first."""

        def unlikeness(column: Column) -> tuple[bool, ...]:
            return column.role not in ("name", "place"), name not in (column.title, column.name), name != column.title

        return sorted(self._by_plain_name.get(plain_name(name), []), key=unlikeness)

    def find(self, name: str) -> Column | None:
        if not (found := self.called(name)):
            return self._nested(name)
        first = found[0]
        rivals = [c for c in found[1:] if c.parts & first.parts and c.role == first.role and name != first.title]
        if first.is_repeated or rivals:
            raise InputError(f"{self.path}: more than one column is called {name}.")
        return first

    def use(self, column: Column) -> str:
        """Have the source's step give this column. Returns its name there."""
        self.used[column.name] = column
        return identifier(column.name)

    @contextmanager
    def trying(self) -> Iterator[None]:
        """Columns that are used only within this do not enter the import's SELECT."""
        in_use = dict(self.used)
        yield
        self.used = in_use

    def values(self, column: Column) -> str:
        """SQL for the column alone, as `cell`."""
        relation = f"{self.name}_files" if column.role == "outer" else self.relation
        return f"select {column.sql} as cell from {relation}"

    def own_steps(self, name: str | None = None) -> list[Step]:
        """The steps that end in one of the source's name, with the columns in use."""
        used = [c for c in self.used.values() if c.role != "place"]
        outer = [aliased(c.sql, c.name) for c in used if c.role == "outer"]
        cells = [identifier(c.name) if c.role == "outer" else aliased(c.sql, c.name) for c in used]
        steps, joins = list(self.steps), []
        if outer:
            steps.append(Step(self.outer, select(["_part", "_row as _document", *outer], f"{self.name}_files")))
            joins.append(f"join {self.outer} using (_part, _document)")
            cells.append("_document")
        own = select(["_part", "_row", "_file", *cells], self.relation, *joins)
        if self.exists:
            steps.append(Step(f"{self.name}_stacked", own))
            own = f"from {self.name}_stacked\nwhere {self.exists}"
        return [*steps, Step(name or self.name, own)]

    def _descend(self, path: paths.RowPath, text: str) -> None:
        if not self.loaded.is_json:
            raise InputError(f"--rows {text}: {self.path} is not JSON, so its rows need no path.")
        if len({name.lower() for name in (*self.names, *path.names)}) < len(self.names) + len(path.names):
            raise InputError(f"--rows {text}: each {{name}} in a pattern and a path needs a name of its own.")
        captures, steps = self.names, paths.steps(self.name, path, self.names)
        self.relation, self.names, self.path_names = steps[-1].name, [*self.names, *path.names], path.names
        self._store(steps)
        ends_in_name = path.descents and path.descents[-1].name and not path.last_keys
        found = self.database.rows(paths.labels_among(self.relation, path.names[-1])) if ends_in_name else []
        if labels := [label for (label,) in found]:
            self._store(steps := paths.steps(self.name, path, captures, labels))
            self.loaded.notes.append(
                f"{self.path}: --rows {text} passed over {listing(labels)}, unlike the other keys."
            )
        self.steps = [replace(step, is_stored=True) for step in steps]
        if not labels and (empty := self.database.rows(chained(steps, paths.dead_ends(self.name, path)))[0][0]):
            self.loaded.notes.append(
                f"{self.path}: --rows {text} found nothing in {plural(empty, 'place')} on its way."
            )

    def _store(self, steps: list[Step]) -> None:
        self.database.rows(f"create or replace table {self.relation} as {chained(steps, f'from {self.relation}')}")

    def _nested(self, name: str) -> Column | None:
        """A path into a list, or to a key that the sampled rows lack."""
        pieces = name.split(".")
        for cut in range(len(pieces) - 1, 0, -1):
            if holders := self.called(".".join(pieces[:cut])):
                holder = holders[0]
                value = paths.within(f"try_cast({holder.sql} as json)", pieces[cut:])
                column = replace(holder, name=name, title=name, sql=f"json_extract_string({value})")
                kinds = self.values(replace(column, sql=f"json_type({value})"))
                found = {kind for (kind,) in self.database.rows(f"select distinct cell from ({kinds})") if kind}
                if found:
                    return self.add(replace(column, kind="list" if "ARRAY" in found else "text"))
        return None
