"""Running the composed SELECT for one table, and recording how its rows came about."""

from collections.abc import Iterator

from recompute.engine.database import Database
from recompute.engine.guard import check_select
from recompute.errors import InputError
from recompute.format.schema import Field
from recompute.importers.imported import Imported, Selection
from recompute.importers.recipe import Recipe
from recompute.importers.settings import apply_factors
from recompute.importers.table import accounting, constants, doubts, joining, markers, planning, repeats
from recompute.importers.table.composing import compose
from recompute.importers.table.mapping import Mapping
from recompute.importers.table.own_select import OwnSelect
from recompute.importers.table.query import chained
from recompute.importers.table.scope import Scope, ShapeError
from recompute.importers.table.source import Source
from recompute.importers.table.source_file import SourceFile
from recompute.importers.targets import TargetTable
from recompute.tabular import PARQUET

SUMMARIES = "Each row is one run's summary value, not an item's score, so nothing here checks how it was computed."


def select_rows(
    imported: Imported,
    scope: Scope,
    target: TargetTable,
    recipe: Recipe,
    planned: Source | int | None,
    own: OwnSelect | None,
    *,
    keeps_markers: bool = False,
) -> None:
    database, source, origin = scope.database, scope.source, imported.origin
    relation = f"selected_{target.name}"
    try:
        with database.supervised(source.path, timed=False):
            origin.caveats += joining.unmatched(scope)
            mapping = Mapping(scope, target, recipe)
            for column in markers.markers(source) if keeps_markers and not mapping.is_summary else ():
                mapping.keep(column)
            *steps, last = compose(mapping, own.steps if own else [], planned)
            origin.selects[target.name] = _guarded(database, chained(steps, last.sql, whole=True), source.path)
            # A view spares a large Parquet file a copy in memory.
            kind = "view" if len(steps) == 1 and _is_plain_parquet(mapping) else "table"
            database.rows(f"create {kind} {relation} as {chained(steps, last.sql)}")
    except InputError as error:
        raise (ShapeError(*error.messages) if "Binder Error" in str(error) else error) from None
    with database.supervised(source.path, timed=False):
        if planned is not None and (problems := list(planning.problems(mapping, steps, planned))):
            raise InputError(*problems)
        if own:
            origin.account.append(f"--sql gave {sum(source.counts.values()):,} rows.")
        accounting.refuse_unlisted_values(mapping)
        origin.account += [*accounting.kept(mapping, relation), *accounting.nulls(mapping, relation)]
        origin.caveats += [*doubts.summaries(mapping, relation), *[SUMMARIES] * mapping.is_summary]
    imported.notes += [*dict.fromkeys(mapping.notes), *accounting.columns(mapping, set(source.used))]
    if recipe.where and accounting.dropped(mapping, relation):
        origin.condition = recipe.where
    origin.derived |= dict(_derived(mapping, own))
    apply_factors(imported, target, mapping.factors)
    imported.selections.append(_selection(imported, mapping, relation, own, is_planned=planned is not None))


def _is_plain_parquet(mapping: Mapping) -> bool:
    is_parquet = all(file.suffix in PARQUET for file in mapping.scope.source.files)
    return is_parquet and not any(mapped.is_derived for mapped in mapping.columns.values())


def _selection(
    imported: Imported, mapping: Mapping, relation: str, own: OwnSelect | None, *, is_planned: bool
) -> Selection:
    scope, target, origin = mapping.scope, mapping.target, imported.origin
    database, source = scope.database, scope.source

    def review(staged: str) -> bool:
        if suspects := repeats.suspects(mapping, staged):
            repeats.refuse_copies(mapping, staged)
            origin.caveats += repeats.check(mapping, suspects)
        origin.caveats += [*doubts.near_twins(mapping, staged), *doubts.codes(mapping, staged)]
        origin.constants |= constants.reasons(mapping, staged, own)
        if origin.constants and is_planned and "score" in mapping.columns:
            origin.lists_passes = database.rows(f"select bool_and(score = 1) from {staged}")[0][0] is True
        return bool(suspects)

    is_raw = source.loaded.is_json
    padded = [name for name, mapped in mapping.columns.items() if is_raw and mapped.operand.inputs - {*source.names}]
    titles = {name: mapped.title for name, mapped in mapping.columns.items()}
    answers = [name for name in (*target.declared.measures, *target.declared.lists) if name in mapping.columns]
    labels = [name for name in answers if _is_free_text(target.schema.fields[name])]
    return Selection(
        target.name,
        relation,
        source.path,
        titles | ({"status": "status"} if is_planned and "status" not in titles else {}),
        source.place,
        in_milliseconds={name: m.in_milliseconds for name, m in mapping.columns.items() if m.in_milliseconds},
        to_trim=padded,
        labels=labels,
        copied=[name for name in labels if not mapping.columns[name].is_derived],
        has_own_null=all(file.is_json or file.suffix in PARQUET for file in _files(scope)),
        review=review,
    )


def _is_free_text(field: Field) -> bool:
    return field.type == "string" and "enum" not in field.constraints


def _files(scope: Scope) -> list[SourceFile]:
    return [*scope.source.files, *(scope.joined.files if scope.joined else ())]


def _guarded(database: Database, sql: str, where: str) -> str:
    """The whole SELECT, once it is known to read the loaded files and nothing else."""
    if not all(name.endswith("_files") and not schema for schema, name in check_select(database, sql, where).mentions):
        raise InputError(f"{where}: the flags may read the sources and nothing else.")
    return sql


def _derived(mapping: Mapping, own: OwnSelect | None) -> Iterator[tuple[str, str]]:
    """The values that the import computed. A derived name, such as a system's, is no value."""
    target = mapping.target
    for name in (*target.declared.measures, *target.declared.item_columns):
        if (mapped := mapping.columns.get(name)) and mapped.is_derived:
            yield name, mapped.title
        elif mapped and own and mapped.operand.inputs & own.derived:
            yield name, "the SELECT of --sql"
    yield from ((f"score[{scorer}]", mapped.title) for scorer, mapped in mapping.scorers.items() if mapped.is_derived)
