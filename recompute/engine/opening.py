"""Opening a study: hashes, types, constraints and keys, with every problem reported at once."""

from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from recompute.engine.boundary import REDUCED, Boundary, RowsNotKept
from recompute.engine.calculator import Calculator
from recompute.engine.catalog import Catalog
from recompute.engine.constraints import dangling_references, duplicate_keys, field_violations
from recompute.engine.defining import define, factors_of
from recompute.engine.loading import LoadedTable, tables_of
from recompute.engine.method import Input, Method
from recompute.engine.origin import read_origin
from recompute.engine.reduced import restore
from recompute.engine.registration import broken_registration
from recompute.engine.study import Study
from recompute.errors import InputError, suggest
from recompute.format.schema import Field, standard_schema
from recompute.package.declaration import read_declaration
from recompute.package.descriptor import Descriptor
from recompute.package.integrity import broken_seal

REGISTRATIONS = Input("registrations", ("step", "event", "recorded_at", "declaration_digest", "corpus_digest", "note"))
LARGE_TABLE_ROWS = 30_000


class UnusableStudyError(InputError):
    """The study cannot be opened. `damage` holds those of the messages that are about broken seals."""

    def __init__(self, problems: list[str], damage: list[str]) -> None:
        super().__init__(*damage, *dict.fromkeys(problems))
        self.damage = damage


def open_study(
    descriptor: Descriptor, catalog: Catalog, known: Mapping[str, Method], *, is_large: bool = False
) -> Study:
    """`is_large` takes the SQL for large tables, whatever their size."""
    name = catalog.study
    resources = descriptor.resources_of(name)
    problems: list[str] = []
    damage: list[str] = []
    for resource in resources.values():
        with _collecting(problems):
            if not resource.is_claims and (message := broken_seal(resource)):
                damage.append(message)
    with _collecting(problems):
        study = _declared(descriptor, name, catalog, known)
        study.origin = read_origin(resources)
        methods = [known[method] for method in study.declaration.methods]
        _load_tables(study, methods, problems, is_large)
        if not problems:
            # What cannot be checked without the rows was checked before they were reduced.
            with suppress(RowsNotKept):
                problems.extend(message for method in methods for message in method.problems(study.kit))
        if not problems:
            missing = [message for method in methods for message in method.missing_rows(study.kit)]
            study.damage += [*damage, *missing, *broken_registration(study)]
            return study
    raise UnusableStudyError(problems, damage)


@contextmanager
def _collecting(problems: list[str]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        problems.extend(error.messages)


def _declared(descriptor: Descriptor, name: str, catalog: Catalog, known: Mapping[str, Method]) -> Study:
    resources = descriptor.resources_of(name)
    if "declaration" not in resources:
        raise InputError(f"{descriptor.file}: the resource {name}.declaration is missing.")
    declaration = read_declaration(resources["declaration"])
    for method_name in declaration.methods:
        if method_name not in known:
            raise InputError(f"{declaration.path}: no method is called {method_name}. {suggest(method_name, known)}")
    settings = {method: declaration.settings(method, known[method].settings) for method in declaration.methods}
    kit_metrics, package_metrics = Calculator(catalog, {}), Calculator(catalog, {})
    return Study(name, descriptor.root, declaration, resources, settings, catalog, kit_metrics, package_metrics)


def _load_tables(study: Study, methods: Sequence[Method], problems: list[str], is_large: bool) -> None:
    database, tables = study.catalog.rows_database, study.catalog.tables
    inputs = {table.name: table for method in methods for table in method.inputs} | {"registrations": REGISTRATIONS}
    declared = tables_of(study.resources)
    # Cells that cannot be read load as null, and must not be reported again as empty or as duplicates.
    mistyped: dict[str, dict[str, str]] = {}
    for name, spec in inputs.items():
        if spec.is_required and name not in declared:
            problems.append(f"{study.declaration.path}: its method needs the table {study.name}.{name}.")
    for name, table in declared.items():
        with _collecting(problems), database.supervised(table.path, timed=False):
            _check_standard_columns(table, inputs.get(name))
            mistyped[name] = study.catalog.load(table)
            problems += mistyped[name].values()
            fields = _fields_to_check(table, inputs.get(name), mistyped[name])
            with database.supervised(tables[name].path, timed=False):
                problems += field_violations(database, tables[name], fields)
    define(study, methods)
    study.catalog.boundary = methods[0].boundary(study) if methods else Boundary({})
    if not problems:
        problems += restore(study, methods)
    # Shortcuts and proofs of keys take the rows to be sound.
    large = set() if problems else _take_shortcuts(study, methods, is_large)
    for name, table in tables.items():
        with _collecting(problems), database.supervised(table.path, timed=False):
            may_prove = name in large and not problems
            for columns in _keys_to_check(study, methods, table, inputs.get(name), may_prove=may_prove):
                if mistyped[name].keys().isdisjoint(columns):
                    problems += duplicate_keys(database, table, columns)
            for columns in filter(None, table.schema.unique_keys):
                problems += duplicate_keys(database, table, columns, nulls_differ=True)
            if tables.keys() == declared.keys():
                for key in table.schema.foreign_keys:
                    problems += dangling_references(database, table, key, tables)


def _take_shortcuts(study: Study, methods: Sequence[Method], is_large: bool) -> set[str]:
    """Give each method whose rows are many its faster SQL. Returns the tables of those rows."""
    large = [method for method in methods if _is_large(study, method.inputs[0].name, is_large)]
    for method in large:
        study.catalog.views |= {view.name: view for view in method.shortcuts(study.kit)}
    return {method.inputs[0].name for method in large}


def _is_large(study: Study, table: str, is_known: bool) -> bool:
    if not study.has(table) or study.catalog.tables[table].parts[0].provenance == REDUCED:
        return False
    return study.catalog.size(table) >= (1 if is_known else LARGE_TABLE_ROWS)


def _check_standard_columns(table: LoadedTable, spec: Input | None) -> None:
    if spec is None:
        return
    fields, standard = table.schema.fields, table.standard_fields
    problems = [f"{table.path}: the column {name} is missing." for name in spec.columns if name not in fields]
    for name, field in fields.items():
        if name not in standard:
            if name.lower() in standard:
                problems.append(f"{table.path}: the column {name} must be spelt {name.lower()}.")
        elif field.type != standard[name].type and (field.type, standard[name].type) != ("integer", "number"):
            problems.append(f"{table.path}: the schema must give {name} the type {standard[name].type}.")
    if problems:
        raise InputError(*problems)


def _fields_to_check(table: LoadedTable, spec: Input | None, mistyped: Container[str]) -> list[Field]:
    """A package cannot loosen a standard table: the standard constraints apply beside its own."""
    fields = list(table.schema.fields.values())
    fields += [replace(table.schema.fields[name], constraints={"required": True}) for name in table.schema.primary_key]
    if spec:
        standard = table.standard_fields
        fields += [
            replace(field, constraints=standard[field.name].constraints) for field in fields if field.name in standard
        ]
    return [replace(f, constraints=f.constraints | {"required": False}) if f.name in mistyped else f for f in fields]


def _keys_to_check(
    study: Study, methods: Sequence[Method], table: LoadedTable, spec: Input | None, *, may_prove: bool
) -> list[tuple[str, ...]]:
    schema = table.schema
    keys = [schema.primary_key, *((name,) for name, field in schema.fields.items() if field.constraints.get("unique"))]
    proven: tuple[str, ...] = ()
    if spec and (spec.counter is None or spec.counter in schema.fields):
        factors = [name for method in methods if method.inputs[0] is spec for name in factors_of(study, method)]
        named = dict.fromkeys([*standard_schema(spec.name).primary_key, *factors])
        keys.append(standard := tuple(name for name in named if study.has(spec.name, name)))
        if may_prove and any(method.proves_key(study, table.name) for method in methods):
            proven = standard
    return list({frozenset(key): key for key in keys if key and set(key) != set(proven)}.values())
