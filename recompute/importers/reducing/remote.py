"""`import --spark`: drafting a reduced study from rows that stay on a cluster."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from recompute.engine.importing import Staged
from recompute.errors import listing, needs_extra
from recompute.format.resources import Entry
from recompute.format.schema import parse_schema
from recompute.format.tables import table_files, table_text
from recompute.importers import drafting, writing
from recompute.importers.imported import Imported
from recompute.importers.recipe import Recipe
from recompute.importers.reducing import storing
from recompute.importers.reducing.catalogs import ClusterCatalog
from recompute.importers.reducing.source import SELECTED, ClusterRows, without_secrets
from recompute.importers.settings import apply_factors


@dataclass(frozen=True)
class Remote:
    url: str
    # One table's name, or Parquet paths.
    sources: Sequence[str]

    @property
    def is_table(self) -> bool:
        first, *others = self.sources
        return not (others or "/" in first or first.endswith(".parquet") or Path(first).exists())

    @property
    def stem(self) -> Path:
        """What to name the study after."""
        return Path(self.sources[0].replace(".", "/") if self.is_table else self.sources[0].rpartition("@")[2])

    def draft(
        self,
        draft: Path,
        study: str,
        method: str | None,
        recipe: Recipe,
        settle: Callable[[Imported], Mapping[str, Any]],
    ) -> tuple[Imported, list[Entry]]:
        """`settle` gives the study the user's settings, and returns its licence and source."""
        with needs_extra("spark", "--spark"):
            from recompute.importers.reducing import cluster, selecting

        selecting.check_flags(recipe)
        path = listing(map(without_secrets, self.sources))
        with cluster.connected(self.url) as spark:
            with spark.supervised(path):
                spark.open(selecting.SOURCE, self.sources[0] if self.is_table else list(map(_absolute, self.sources)))
                chosen = selecting.select(spark.columns(f"select * from {selecting.SOURCE}"), path, method, recipe)
                target = chosen.target
                imported = Imported(target.method.name, target.name)
                about = settle(imported)
                apply_factors(imported, target, chosen.factors)
                storing.prepare(imported)
                spark.define(SELECTED, chosen.sql)
                schema = writing.schema_json(target.name, chosen.titles, chosen.factors)
                rows = ClusterRows(spark, target.name, path, parse_schema(schema, path), chosen.titles)
                spark.define("staged", f"select * from {target.name}")
                settings = dict(imported.settings)
                target.declared.infer(Staged(spark.rows, chosen.titles, settings, imported.notes))
            origin = imported.origin
            origin.inferred |= {name: value for name, value in settings.items() if name not in imported.settings}
            imported.settings |= settings
            origin.selects[target.name], origin.derived, origin.constants = chosen.sql, chosen.derived, chosen.constants
            origin.sources[path] = "read on the cluster, with no digest"
            if renamed := [f"{theirs} as {ours}" for ours, theirs in chosen.titles.items() if ours != theirs]:
                imported.notes.append(f"{path}: read {listing(renamed, 20)}.")
            columns_only = table_files(draft / "responses" / study, target.name)[0]
            columns_only.parent.mkdir(parents=True)
            columns_only.write_bytes(table_text(schema, []).encode())
            reducing = partial(ClusterCatalog, rows=rows)
            return imported, drafting.finish(draft, study, imported, {columns_only: schema}, about, 0, reducing)


def _absolute(source: str) -> str:
    """The cluster has another working folder than ours."""
    return source if ":" in source else str(Path(source).absolute())
