"""Rows that share an item, and what tells them apart. Merged in silence, two systems would pass for two runs of one."""

from collections.abc import Iterator

from recompute.engine.constraints import may_repeat
from recompute.engine.database import identifier, identifiers, literal
from recompute.errors import InputError, excerpt, plural
from recompute.importers.table.composing import mapped_step
from recompute.importers.table.mapping import Mapping
from recompute.importers.table.query import chained
from recompute.importers.table.scope import ShapeError

MOST_CANDIDATES = 40
MOST_TOGETHER = 3
# Of more rows, whole items are sampled down to about so many.
MOST_PROBED_ROWS = 200_000


def refuse_copies(mapping: Mapping, staged: str) -> None:
    """A second copy of a log, in whatever format, would pair every call with itself."""
    files = mapping.scope.source.files
    keys = [name for name in mapping.columns if name in mapping.target.schema.fields or name in mapping.factors]
    if not mapping.target.declared.repeats_across_files:
        # Files that a {name} tells apart may agree by chance. If it is no key, their repeats are refused instead.
        keys = list(mapping.columns)
    if len(files) == 1:
        return
    for first, second in mapping.scope.database.rows(
        f"select min(_part), max(_part) from (select _part, count(*) as n, sum(hash({identifiers(keys)})) as digest "
        f"from {staged} where _part is not null group by _part) group by n, digest having count(*) > 1 order "
        "by all limit 1"
    ):
        raise InputError(
            f"{files[second].given} is a copy of {files[first].given}, which would double its rows. "
            "If they are two systems' results, add --column system=_file."
        )


def suspects(mapping: Mapping, staged: str) -> str | None:
    """The rows that `check` needs, if any. Two keys with one hash would only cost that slower test."""
    return may_repeat(mapping.scope.database, staged, identifiers(mapping.key) or "0")


def check(mapping: Mapping, suspected: str) -> Iterator[str]:
    """Refuses repeats that cannot be an item's own, and yields what a reader should know of the others."""
    target, source, rows = mapping.target, mapping.scope.source, mapping.scope.database.rows
    if "item" not in (key := mapping.key):
        return
    found = rows(
        "select count(*), max(n), min(item), min([first, last]) filter (first != last), min(item) filter "
        "(first != last) "
        f"from (select item, count(*) as n, min(_part) as first, max(_part) as last from {suspected} "
        f"group by {identifiers(key)} having n > 1)"
    )
    count, most, item, parts, spread_item = found[0]
    if not count:
        return
    if mapping.is_summary:
        raise ShapeError(f"{source.path}: no column is called item.")
    apart = _telling_apart(mapping, key, most, item)
    ways = _ways(mapping, apart)
    may_be_runs = target.input.counter is not None and target.input.counter not in mapping.columns
    if parts and not (may_be_runs and target.declared.repeats_across_files) and (may_be_runs or apart):
        first, second = (source.files[part].given for part in parts)
        raise InputError(
            f"{first} and {second} both have the item {excerpt(spread_item)}, and nothing says how they differ. "
            + (f"The column {' with '.join(apart)} tells them apart. " if apart else "")
            + ways
        )
    if apart and not may_be_runs:
        raise InputError(
            f"{source.path}: the item {excerpt(item)} has several rows where it should have one. "
            f"The column {' with '.join(apart)} tells them apart. {ways}"
        )
    if apart and not target.declared.repeats_across_files:
        yield (
            f"The rows of {plural(count, 'item')} were taken for repeats, but the column {' with '.join(apart)} "
            f"tells them apart and is no key.\n{ways}"
        )


def _ways(mapping: Mapping, apart: list[str]) -> str:
    column = apart[0] if apart else "_file"
    target = mapping.target
    nouns = {"system": "systems", "task": "tasks", target.input.counter: "runs of one system"}
    free = [name for name in nouns if name in target.schema.primary_key and name not in mapping.columns]
    ways = [f"as {nouns[name]} (--column {name}={column})" for name in free]
    if "factors" in target.method.settings:
        ways.append(f"as a key of its own ({' '.join(f'--by {name}' for name in apart) or '--by file=_file'})")
    pattern = "" if apart else " A pattern such as 'runs/{system}.csv' takes the names from the paths."
    return f"Read {'it' if apart else 'the files'} {', or '.join(ways)}.{pattern}" if ways else ""


def _telling_apart(mapping: Mapping, key: list[str], most: int, repeated: str) -> list[str]:
    """Columns with few values, such as a seed or a judge, that together make every row's key its own."""
    scope, source = mapping.scope, mapping.scope.source
    ours = [mapped for name, mapped in mapping.columns.items() if name in (*mapping.target.schema.fields, *key)]
    meant = {name for mapped in ours for name in mapped.operand.inputs}
    candidates = [c for c in source.cells if c.name not in meant and c.kind != "list"][:MOST_CANDIDATES]
    if not candidates:
        return []
    sampled = f"hash(item) % {source.total // MOST_PROBED_ROWS + 1} = 0 or item::varchar = {literal(repeated)}"
    with source.trying():
        extra = [f"{source.use(column)} as _other_{place}" for place, column in enumerate(candidates)]
        probe = chained([*scope.steps(), mapped_step(mapping, *extra)], f"from mapped where {sampled}")
    scope.database.rows(f"create or replace table _probe as {probe}")

    def distinct(columns: list[list[str]]) -> list[int]:
        counts = ", ".join(f"count(distinct ({', '.join(names)}, 0))" for names in columns)
        return list(scope.database.rows(f"select {counts}, count(*) from _probe")[0])

    others = {f"_other_{place}": column.name for place, column in enumerate(candidates)}
    *values, total = distinct([[name] for name in others])
    few = sorted((n, name) for n, name in zip(values, others, strict=False) if 1 < n <= 2 * most and n < total)
    chosen: list[str] = []
    while few and len(chosen) < MOST_TOGETHER:
        reached = distinct([[*map(identifier, key), *chosen, name] for _, name in few])[:-1]
        chosen.append(few.pop(reached.index(max(reached)))[1])
        if max(reached) == total:
            return [others[name] for name in chosen]
    return []
