"""Writing an imported study as a package of its own, and opening it as a user would."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from recompute.engine.constraints import duplicate_keys, field_violations
from recompute.engine.database import Database
from recompute.engine.workspace import Workspace
from recompute.errors import InputError, plural
from recompute.format.resources import Entry
from recompute.format.schema import parse_schema
from recompute.format.tables import MOST_CSV_ROWS, table_files, write_query
from recompute.importers import installing, settings, staging, writing
from recompute.importers.imported import Imported, Selection
from recompute.importers.reducing import storing
from recompute.importers.reducing.catalogs import ReducingCatalog
from recompute.importers.staging import StagedTable
from recompute.methods import METHODS, methods_of
from recompute.package.descriptor import FILE_NAME
from recompute.package.integrity import write_descriptor

# Findings need the step from rows to items, which above this takes seconds, and which every audit takes anyway.
MOST_ROWS_FOR_FINDINGS = 250_000


def draft_study(
    draft: Path, study: str, imported: Imported, database: Database, about: Mapping[str, Any], *, reduces: bool
) -> list[Entry]:
    tables, staged, counts = {}, {}, []
    for selection in imported.selections or list(staging.selections_of(database, imported)):
        with database.supervised(selection.path, timed=False):
            counts.append(database.rows(f"select count(*) from {selection.relation}")[0][0])
            if not counts[0]:
                raise InputError(f"{selection.path}: there are no rows.")
            table, schema = _staged(imported, database, selection)
            has_repeats = selection.review(table.view)
            settings.apply_defaults(imported, database, table)
            files = table_files(draft / "responses" / study, selection.table)
            order = ", ".join(["_part", "_row", *(f'"{name}"' for name in table.schema.fields)])
            # Only repeats can be numbered by their order, so a large table without any is spared the sort.
            is_sorted = has_repeats or counts[-1] <= MOST_CSV_ROWS
            file = write_query(database.rows, table.view, schema, files, order_by=order if is_sorted else "")
        tables[file], staged[file.relative_to(draft).as_posix()] = schema, table
    if not counts:
        raise InputError(f"{imported.files[0] if imported.files else study}: there are no rows.")
    if reduces:
        storing.prepare(imported)
    try:
        return finish(draft, study, imported, tables, about, counts[0], ReducingCatalog if reduces else None)
    except InputError as error:
        messages = list(error.messages)
        for path, table in staged.items():
            messages = [message.replace(path, table.path) for message in messages]
        in_their_files = [message for table in staged.values() for message in _violations(database, table)]
        raise InputError(*(in_their_files or messages)) from None


def finish(
    draft: Path,
    study: str,
    imported: Imported,
    tables: storing.Tables,
    about: Mapping[str, Any],
    rows: int,
    reducing: storing.MakeCatalog | None,
) -> list[Entry]:
    """Write what goes with the tables, reduce them if there is a catalog for that, and open the result."""

    def described(tables: storing.Tables) -> list[Entry]:
        (draft / FILE_NAME).unlink(missing_ok=True)
        resources = writing.write_study(draft, study, imported, tables, about)
        write_descriptor(draft / FILE_NAME, installing.descriptor_with(draft, study, resources))
        return resources

    resources = described(tables)
    if reducing:
        resources = described(storing.reduce(draft, study, imported, next(iter(tables.values())), reducing))
    findings = _findings(draft, study, is_large=rows > MOST_ROWS_FOR_FINDINGS and not reducing)
    origin = imported.origin
    rows = origin.reduction.rows if origin.reduction else rows
    imported.notes += [*origin.account, *(f"WARNING: {caveat}" for caveat in origin.caveats)]
    for scorer, why in origin.constants.items():
        imported.notes.append(f"WARNING: {scorer and f'for {scorer}, '}{why}, so it will confirm nothing.")
    imported.notes += [*findings, f"Imported {plural(rows, 'row')} as the {imported.method} study {study}."]
    return resources


def _staged(imported: Imported, database: Database, selection: Selection) -> tuple[StagedTable, dict[str, Any]]:
    names = staging.epoch_names(database, selection)
    columns = dict.fromkeys([*selection.titles, *([staging.NAMES] if names else [])])
    factors = imported.settings.get("factors", ()) if selection.table == imported.table else ()
    schema = writing.schema_json(selection.table, columns, factors)
    table = staging.stage(database, selection, parse_schema(schema, selection.path), names, imported)
    # An empty id would otherwise be reported as a repeat.
    keys = [
        field for field in table.schema.fields.values() if field.type == "string" and field.constraints.get("required")
    ]
    if problems := list(field_violations(database, table, keys)):
        raise InputError(*problems)
    return table, schema


def _findings(draft: Path, study: str, *, is_large: bool) -> list[str]:
    with closing(Workspace(draft, METHODS)) as workspace:
        opened = workspace.study(study)
        if opened.damage:
            raise InputError(*opened.damage)
        if is_large:
            return ["The study is large, so its findings, such as unscored rows, are left to `recompute audit`."]
        return [finding.message for method in methods_of(opened) for finding in method.findings(opened.kit, ())]


def _violations(database: Database, staged: StagedTable) -> list[str]:
    """The same faults again, now by their lines in the user's own files."""
    key = staged.schema.primary_key
    return [
        *field_violations(database, staged, staged.schema.fields.values()),
        *(duplicate_keys(database, staged, key) if key else ()),
    ]
