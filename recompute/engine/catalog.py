"""One study's schema in the database. A relation is created when something first reads it."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from recompute.engine.database import Database, Row, identifier
from recompute.engine.guard import Select, check_select
from recompute.engine.loading import Table
from recompute.engine.relations import Relation, named_in
from recompute.errors import InputError, reading, suggest


@dataclass(frozen=True)
class Lineage:
    """What a query rests on."""

    tables: tuple[Table, ...]
    relations: tuple[Relation, ...]
    uses_package_sql: bool
    is_constant: bool


class Catalog:
    def __init__(self, database: Database, study: str) -> None:
        self.database = database
        self.study = study
        self.tables: dict[str, Table] = {}
        self.relations: dict[str, Relation] = {}
        self._created: set[str] = set()
        self._creating: list[str] = []
        self._lineages: dict[Relation, Lineage] = {}
        database.rows(f"create schema {identifier(study)}")

    def add(self, relation: Relation) -> None:
        if other := self.tables.get(relation.name) or self.relations.get(relation.name):
            raise InputError(f"{other.path or self.study}: the name {relation.name} is taken by {relation.where}.")
        self.relations[relation.name] = relation

    def rows(self, sql: str) -> list[Row]:
        """Run a query of the kit's own."""
        with self.running(Relation(self.study, "", sql)) as checked:
            return self.database.rows(checked)

    @contextmanager
    def running(self, relation: Relation) -> Iterator[str]:
        """Make ready all that a relation reads, and give its SQL to run under supervision."""
        for name in self._mentions(relation):
            self.create(name)
        sql = self.select(relation).sql if relation.is_own else relation.sql
        self.database.use(self.study)
        with self.database.supervised(relation.where, timed=relation.is_own):
            yield sql

    def create(self, name: str) -> None:
        if name in self._created or name in self.tables:
            return
        relation = self.relations[name]
        if name in self._creating:
            raise InputError(f"{relation.where}: it reads itself, through {' → '.join([*self._creating, name])}.")
        self._creating.append(name)
        try:
            with reading(relation.where), self.running(relation) as sql:
                # A view of package SQL would run later, outside its time limit.
                kind = "table" if relation.is_own or "stored" in relation.options else "view"
                self.database.rows(f"create {kind} {identifier(self.study)}.{identifier(name)} as (\n{sql}\n)")
        finally:
            self._creating.pop()
        self._created.add(name)

    def select(self, relation: Relation) -> Select:
        return check_select(self.database, relation.sql, relation.where)

    def reads(self, relation: Relation) -> list[str]:
        """The tables and relations that a relation rests on directly."""
        if relation.is_own:
            return self._resolve(self.select(relation).reads, relation.where)
        indirect = (name for source in relation.made_from for name in self.reads(source))
        return sorted({*self._mentions(relation), *relation.also_reads, *indirect})

    def lineage(self, relation: Relation) -> Lineage:
        if relation not in self._lineages:
            self._lineages[relation] = self._trace(relation)
        return self._lineages[relation]

    def filtered(self, definition: Relation, conditions: Mapping[str, str]) -> str | None:
        """Its SQL with some relations cut to the rows that meet a condition, or None if it reads none of them."""
        clauses: dict[str, str] = {}

        def rewrite(name: str) -> bool:
            if name in conditions:
                clauses[name] = f"select * from {identifier(self.study)}.{name} where {conditions[name]}"
            elif name not in clauses and (relation := self.relations.get(name)):
                changed = [rewrite(source) for source in named_in(relation.sql)]
                if any(changed) and not relation.is_own:
                    clauses[name] = relation.sql
            return name in clauses

        for name in named_in(definition.sql):
            rewrite(name)
        steps = ", ".join(f"{name} as (\n{sql}\n)" for name, sql in clauses.items())
        return f"with {steps} from (\n{definition.sql}\n)" if clauses else None

    def _trace(self, relation: Relation) -> Lineage:
        relations, tables, pending = {}, {}, self.reads(relation)
        while pending:
            name = pending.pop(0)
            if name in self.tables:
                tables[name] = self.tables[name]
            elif name in self.relations and name not in relations:
                relations[name] = self.relations[name]
                pending += self.reads(relations[name])
        steps = [relation, *relations.values()]
        sources = [source for step in steps for source in step.made_from]
        return Lineage(
            tables=tuple(tables.values()),
            relations=tuple(relations.values()),
            uses_package_sql=any(step.is_own for step in (*steps, *sources)),
            is_constant=relation.is_own and (not tables or self.select(relation).is_constant),
        )

    def _mentions(self, relation: Relation) -> list[str]:
        if relation.is_own:
            return self._resolve(self.select(relation).mentions, relation.where)
        return sorted(name for name in named_in(relation.sql) if name in self.relations or name in self.tables)

    def _resolve(self, views: Iterable[tuple[str, str]], where: str) -> list[str]:
        for schema, name in sorted(views):
            if schema not in ("", self.study):
                raise InputError(f"{where}: {schema}.{name} is outside the study {self.study}.")
            self.require(name, where)
        return sorted({name for _, name in views})

    def require(self, name: str, where: str) -> None:
        if name not in self.tables and name not in self.relations:
            known = [*self.tables, *self.relations]
            raise InputError(f"{where}: {self.study} has no view called {name}. {suggest(name, known)}")
