"""Relations that every study has: its settings, its padded tables and its figures."""

import json
from collections.abc import Iterable, Iterator

from recompute.engine.database import identifier, literal
from recompute.engine.figure import NUMERIC_KEYS, Figure
from recompute.engine.method import Input, Method
from recompute.engine.relations import Relation
from recompute.engine.study import Study
from recompute.package.schema import standard_schema

SETTING_TYPES = {int: "bigint", float: "double", str: "varchar", bool: "boolean", list: "double[]"}
FIGURE_COLUMNS = {"name": "varchar", "value": "double", "word": "varchar"} | dict.fromkeys(
    ("numerator", "denominator", "low", "high"), "double"
)


def generated_relations(study: Study) -> Iterator[Relation]:
    for table in {table.name: table for method in study.methods for table in method.inputs}.values():
        yield _padded(study, table)
    for method in study.methods:
        if method.settings:
            yield _settings(study, method)
    for metric in study.definitions:
        yield _metric_figures(study, metric)
    yield Relation(
        "figures",
        "One row per figure of the study.",
        lambda: figures_sql(study.figures()),
        {"stored": "true"},
        also_reads=tuple(f"{metric}_figures" for metric in study.definitions),
    )


def figures_sql(figures: Iterable[Figure]) -> str:
    columns = {"study": "varchar", "metric": "varchar", "keys": "map(varchar, varchar)"} | FIGURE_COLUMNS
    return _from_records(
        map(Figure.as_record, figures), columns | dict.fromkeys(("interval", "unit", "reason"), "varchar")
    )


def _padded(study: Study, table: Input) -> Relation:
    columns = ", ".join(
        f"{identifier(name) if study.has(table.name, name) else 'null'}::{field.sql_type} as {identifier(name)}"
        for name, field in standard_schema(table.name).fields.items()
    )
    sql = f"select {columns} " + (f"from {table.name}" if study.has(table.name) else "where false")
    return Relation(f"padded_{table.name}", f"The {table.name} table with every standard column, null if absent.", sql)


def _settings(study: Study, method: Method) -> Relation:
    columns = ", ".join(
        f"({literal(study.settings[method.name][name])})::{SETTING_TYPES[setting.kind]} as {identifier(name)}"
        for name, setting in method.settings.items()
        if setting.kind in SETTING_TYPES
    )
    return Relation(f"{method.name}_settings", f"One row: the declared {method.name} settings.", f"select {columns}")


def _metric_figures(study: Study, metric: str) -> Relation:
    def sql() -> str:
        figures = study.figures(metric)
        keys = {key: "double" if key in NUMERIC_KEYS else "varchar" for figure in figures for key in figure.keys}
        return _from_records((figure.as_record() | figure.keys for figure in figures), keys | FIGURE_COLUMNS)

    description = f"One row per {metric} figure, its keys as columns."
    return Relation(
        f"{metric}_figures", description, sql, {"stored": "true"}, made_from=tuple(study.definitions[metric])
    )


def _from_records(records: Iterable[dict[str, object]], columns: dict[str, str]) -> str:
    rows = json.dumps([{name: record.get(name) for name in columns} for record in records])
    return f"select row.* from unnest(from_json({literal(rows)}, {literal(json.dumps([columns]))})) as figure(row)"
