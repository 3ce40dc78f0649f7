"""The lines of a script that give a study's tables: from the authors' own files, or else from the package's."""

from collections.abc import Sequence

import duckdb

from recompute.engine.database import identifier, literal
from recompute.engine.figure import Figure
from recompute.engine.guard import check_select
from recompute.engine.keys import Keys
from recompute.engine.loading import LoadedTable
from recompute.engine.study import Study
from recompute.errors import InputError
from recompute.format.schema import Field
from recompute.script.pruning import pruned
from recompute.script.text import block, compact

EPOCH_NAMES = "epoch_name"


def reads_own_files(study: Study, tables: Sequence[LoadedTable], keys: Keys) -> bool:
    """The import numbers runs that have names, so only the package knows which is the third."""
    origin = study.origin
    is_of_named_run = "epoch" in keys and any(EPOCH_NAMES in table.schema.fields for table in tables)
    return bool(origin and origin.readers and all(t.name in origin.selects for t in tables) and not is_of_named_run)


def from_own_files(study: Study, tables: Sequence[LoadedTable], figure: Figure) -> list[str]:
    assert study.origin
    is_among_all = figure.definition.is_of_field or not figure.definition.rules.has_series
    systems = [figure.keys[key] for key in ("system", "versus") if key in figure.keys and not is_among_all]
    scorers = [figure.keys[key] for key in ("scorer", "to") if key in figure.keys and "across" not in figure.keys]
    steps, read = [], set[str]()
    for table in tables:
        select = check_select(study.catalog.database, study.origin.selects[table.name], table.path)
        read |= {name for _, name in select.mentions}
        typed = ",\n    ".join(filter(None, (_typed(field, table) for field in table.schema.fields.values())))
        own = compact(pruned(select.sql, systems, scorers))
        steps.append((table.name, f"{compact(f'select {typed}')}\nfrom (\n{own}\n)"))
    readers = [(name, compact(sql)) for name, sql in study.origin.readers.items() if name in read]
    return _created(study, [*readers, *steps])


def from_package(study: Study, tables: Sequence[LoadedTable]) -> list[str]:
    steps = []
    for table in tables:
        first, paths = table.parts[0], literal([part.path for part in table.parts])
        types = ", ".join(f"{literal(name)}: '{field.sql_type}'" for name, field in table.schema.fields.items())
        dialect = f"header = {first.dialect.header_row > 0}, delim = {literal(first.dialect.delimiter)}"
        scan = f"read_csv({paths}, {dialect}, nullstr = {literal(table.nulls)},\n    columns = {{{types}}})"
        steps.append((table.name, f"from {f'read_parquet({paths})' if first.is_parquet else scan}"))
    return _created(study, steps)


def _created(study: Study, steps: Sequence[tuple[str, str]]) -> list[str]:
    """A package's record of its import is somebody else's SQL, so it may make these tables and do nothing more."""
    made = [f"create table {identifier(name)} as {sql}".strip() for name, sql in steps]
    statements = ";\n".join(made)
    try:
        found = [each.query.strip() for each in study.catalog.database.connection.extract_statements(statements)]
    except duckdb.Error:
        found = []
    if [text.removesuffix(";") for text in found] != made:
        raise InputError(f"{study.name}: the record of its import holds SQL that is not one SELECT.")
    return [f"db.execute({block(statements)})"]


def _typed(field: Field, table: LoadedTable) -> str:
    name = identifier(field.name)
    if field.name == EPOCH_NAMES:
        return ""
    if field.name == "epoch" and EPOCH_NAMES in table.schema.fields:
        return f"dense_rank() over (order by {name}) as {name}"
    if field.type == "number":
        return f"coalesce(nullif(try_cast({name} as double), 'nan'), try_cast({name} as boolean)::int) as {name}"
    if field.type == "string":
        return f"nullif(trim({name}::varchar), '') as {name}"
    return f"{name}::{field.sql_type} as {name}"
