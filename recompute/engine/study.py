"""An opened study: its rows as views, and its figures, computed a metric at a time."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any

from recompute import limits
from recompute.engine.catalog import Catalog
from recompute.engine.counting import count
from recompute.engine.database import Row
from recompute.engine.figure import Figure, key_text
from recompute.engine.lookup import Counted, Lookup
from recompute.engine.method import RESAMPLING_SETTINGS, Method
from recompute.engine.printing import Cell, PrintedTable, digits, interval
from recompute.engine.relations import Relation
from recompute.errors import InputError, suggest
from recompute.package.declaration import Declaration
from recompute.package.descriptor import Resource
from recompute.statistics.bootstrap import Resampling


@dataclass
class Study:
    name: str
    declaration: Declaration
    resources: dict[str, Resource]
    methods: tuple[Method, ...]
    # By method, then by setting, with defaults filled in.
    settings: dict[str, dict[str, Any]]
    catalog: Catalog
    definitions: dict[str, list[Relation]] = field(default_factory=dict)
    # Files that are not the sealed ones, and planned rows that are missing. With any, nothing is confirmed.
    damage: list[str] = field(default_factory=list)
    _by_metric: dict[str, Lookup] = field(default_factory=dict)
    _filtered: dict[str, Lookup] = field(default_factory=dict)

    @property
    def default_keys(self) -> dict[str, str]:
        return {key: value for method in self.methods for key, value in method.default_keys.items()}

    def rows(self, sql: str) -> list[Row]:
        """Run SQL of the kit's own, which names this study's views without their schema."""
        return self.catalog.rows(sql)

    def has(self, table: str, column: str | None = None) -> bool:
        found = self.catalog.tables.get(table)
        return found is not None and (column is None or column in found.schema.fields)

    def path_of(self, table: str) -> str:
        return self.catalog.tables[table].path

    def figures(self, metric: str | None = None) -> list[Figure]:
        if metric:
            return self._lookup(metric).figures()
        # NumPy resamples outside the interpreter's lock, so one metric is inferred while the next is counted.
        pool = ThreadPoolExecutor(limits.cores())
        try:
            inferring = [pool.submit(self._lookup(name).figures) for name in self.definitions]
            return [figure for future in inferring for figure in future.result()]
        finally:
            pool.shutdown(cancel_futures=True)

    def find(self, metric: str, /, **keys: object) -> Figure | None:
        return self._lookup(metric).find({key: key_text(key, value) for key, value in keys.items()})

    def figure(self, metric: str, /, **keys: object) -> Figure:
        if figure := self.find(metric, **keys):
            return figure
        raise self._lookup(metric).not_found(
            self.name, metric, {key: key_text(key, text) for key, text in keys.items()}
        )

    def tables(self) -> list[PrintedTable]:
        """Those of its methods, then one of the figures that the study defines itself."""
        own = [
            figure for metric, files in self.definitions.items() if files[0].is_own for figure in self.figures(metric)
        ]
        rows: list[list[Cell | str]] = [
            [f.name.removeprefix(f"{self.name}."), digits(f, 4), interval(f, 4, scale=1, form="{}")] for f in own
        ]
        extra = [PrintedTable("Figures of the study's own", ["Figure", "Value", "95% interval"], rows)] if rows else []
        return [*(table for method in self.methods for table in method.tables(self)), *extra]

    def estimate(self, definition: Relation) -> list[Figure]:
        """The figures of a definition that is none of the study's metrics."""
        return Lookup(self._count(definition), {}).figures()

    def _count(self, definition: Relation) -> list[Counted]:
        return count(self.catalog, definition, self.resampling(definition))

    def filtered(self, figure: Figure, conditions: Mapping[str, str]) -> Figure | None:
        """The figure as it would be if some of the relations behind it kept only the rows that meet a condition."""
        if (sql := self.catalog.filtered(figure.definition, conditions)) is None:
            return None
        if sql not in self._filtered:
            self._filtered[sql] = Lookup(self._count(replace(figure.definition, source=sql)), {})
        return self._filtered[sql].find(figure.keys)

    def method_of(self, definition: Relation) -> Method | None:
        folders = {f"recompute/methods/{method.name}/figures": method for method in self.methods}
        return None if definition.is_own else folders.get(definition.path.rpartition("/")[0])

    def resampling(self, definition: Relation) -> Resampling:
        """That of the figure's method. A figure of the study's own takes the first method's that has one."""
        own = self.method_of(definition)
        for method in [own] if own else self.methods:
            if "resampler" in method.settings:
                return Resampling(**{name: self.settings[method.name][name] for name in RESAMPLING_SETTINGS})
        return Resampling()

    def _lookup(self, metric: str) -> Lookup:
        if metric not in self._by_metric:
            if metric not in self.definitions:
                raise InputError(f"{self.name} has no metric called {metric}. {suggest(metric, self.definitions)}")
            counted = [entry for definition in self.definitions[metric] for entry in self._count(definition)]
            self._by_metric[metric] = Lookup(counted, self.default_keys)
        return self._by_metric[metric]
