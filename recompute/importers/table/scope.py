"""The columns that the flags can name, a source's and those joined to it, and the steps that bring them together."""

from collections.abc import Iterator
from functools import cached_property, partial

from recompute.engine.database import identifier
from recompute.errors import InputError, excerpt, suggest
from recompute.importers.table.columns import Column
from recompute.importers.table.expressions import Operand
from recompute.importers.table.numerals import Profile, profile
from recompute.importers.table.query import Step, chained, select
from recompute.importers.table.source import Source

JOINED = "joined."


class ShapeError(InputError):
    """The flags do not fit what the files hold, so the user is shown that."""


class Scope:
    def __init__(self, source: Source, joined: Source | None = None, on: tuple[str, ...] = ()) -> None:
        self.source, self.joined, self.database = source, joined, source.database
        self.on = on
        self._profiles: dict[tuple[str, str], Profile] = {}

    @property
    def relation(self) -> str:
        return "paired" if self.joined else self.source.name

    @cached_property
    def keys(self) -> list[tuple[str, str]]:
        """The columns that the join matches, as each source's step names them."""
        return list(self._keys(self.joined, self.on)) if self.joined else []

    @cached_property
    def gives_lists(self) -> bool:
        """Whether some row has several matches."""
        if not self.joined:
            return False
        keys = ", ".join(theirs for _, theirs in self.keys)
        known = " and ".join(f"{theirs} is not null" for _, theirs in self.keys)
        repeated = f"select 1 from {self.joined.name} where {known} group by {keys} having count(*) > 1 limit 1"
        return bool(self.database.rows(chained(self.joined.own_steps(), repeated)))

    def locate(self, name: str) -> tuple[Source, Column] | None:
        # A second table's source is the joined one, and its columns may be named so.
        holder = self.source if self.source.name == "joined" else self.joined
        if holder and name.lower().startswith(JOINED) and (column := holder.find(name[len(JOINED) :])):
            return holder, column
        column = self.source.find(name)
        return (self.source, column) if column else None

    def find(self, name: str) -> Operand | None:
        return self.operand(*found) if (found := self.locate(name)) else None

    def operand(self, holder: Source, column: Column, *, keeps_type: bool = False) -> Operand:
        holder.use(column)
        name = JOINED + column.name if holder is self.joined else column.name
        is_text = column.kind in ("text", "list", "object")
        is_list = column.kind == "list" or (holder is self.joined and self.gives_lists)
        sql = identifier(name) + ("" if is_text or is_list or keeps_type else "::varchar")
        if column.name == "_row" and not is_list:
            return Operand(name, identifier(name), frozenset([name]), None)
        shared = None
        if column.role == "outer" and holder is self.source:
            same = (f"{holder.outer}.{key} = {self.relation}.{key}" for key in ("_part", "_document"))
            shared = f"from {holder.outer} where {' and '.join(same)}"
        return Operand(name, sql, frozenset([name]), partial(self._profile, holder, column), is_list, shared)

    def holds_json(self, name: str) -> bool:
        found = self.locate(name)
        return found is not None and (found[1].kind == "object" or self.operand(*found).is_list)

    def unknown(self, flag: str, name: str) -> ShapeError:
        names = [column.name for column in self.source.cells]
        names += [JOINED + column.name for column in self.joined.cells] if self.joined else []
        hint = f"Did you mean {JOINED}{name}?" if JOINED + name in names else suggest(name, names, most=20)
        return ShapeError(f"{flag}: in {self.source.path}, no column is called {excerpt(name)}. {hint}")

    def steps(self) -> list[Step]:
        if not self.joined:
            return self.source.own_steps()
        steps, right = [*self.source.own_steps(), *self.joined.own_steps()], self.joined.name
        names = list(dict.fromkeys(["_part", "_row", *self.joined.used]))
        if self.gives_lists:
            keys = [f"{theirs} as _key_{place}" for place, (_, theirs) in enumerate(self.keys)]
            lists = [self._gathered(name) for name in names]
            steps.append(Step("matches", select([*keys, *lists], right, "group by all")))
            right = "matches"
        theirs = [f"_key_{place}" if self.gives_lists else key for place, (_, key) in enumerate(self.keys)]
        same = " and ".join(f"source.{ours} = {right}.{key}" for (ours, _), key in zip(self.keys, theirs, strict=True))
        cells = [f"{right}.{identifier(name)} as {identifier(JOINED + name)}" for name in names]
        return [*steps, Step("paired", select(["source.*", *cells], "source", f"left join {right} on {same}"))]

    def _gathered(self, name: str) -> str:
        assert self.joined
        column = identifier(name)
        is_list = name in self.joined.used and self.joined.used[name].kind == "list"
        entry = f"json_extract_string(try_cast({column} as json), '$[*]')" if is_list else f"{column}::varchar"
        entries = f"list({entry} order by _part, _row)"
        return f"to_json({f'flatten({entries})' if is_list else entries})::varchar as {column}"

    def _keys(self, joined: Source, on: tuple[str, ...]) -> Iterator[tuple[str, str]]:
        shared = [name for name in self.source.names if name in joined.names]
        # Rows that a path has named are matched by those names, and not by their places as well.
        by_default = () if set(shared) & set(self.source.path_names) & set(joined.path_names) else ("_row",)
        for pair in dict.fromkeys([*(on or by_default), *shared]):
            ours, _, theirs = pair.partition("=")
            sides = []
            for source, name in ((self.source, ours.strip()), (joined, (theirs or ours).strip().removeprefix(JOINED))):
                if (column := source.find(name)) is None:
                    raise ShapeError(
                        f"--on {pair}: in {source.path}, no column is called {name}. "
                        "If the two sources name it differently, write --on FIRST=SECOND."
                    )
                sides.append(source.use(column) + ("" if column.kind == "text" or pair == "_row" else "::varchar"))
            yield sides[0], sides[1]

    def _profile(self, holder: Source, column: Column) -> Profile:
        if (key := (holder.name, column.name)) not in self._profiles:
            self._profiles[key] = profile(self.database, holder.values(column), is_list=column.kind == "list")
        return self._profiles[key]
