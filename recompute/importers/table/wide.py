"""`--wide KEY=A,B`: columns that become rows."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from recompute.engine.database import identifier, literal
from recompute.errors import InputError, listing
from recompute.importers.table.columns import Column
from recompute.importers.table.source import Source


def widen(source: Source, wide: str, spared: Collection[str]) -> bool:
    """Whether the source has the columns. A pattern passes over those in `spared`, which other flags have claimed."""
    key, _, listed = (piece.strip() for piece in wide.partition("="))
    entries = [entry.strip() for entry in listed.split(",")]
    if not key or not all(entries):
        raise InputError(f"--wide {wide}: write it as KEY=A,B or KEY=PATTERN, as in --wide 'task=score_*'.")
    groups = _groups(source, wide, entries, spared)
    if not (names := list(dict.fromkeys(name for group in groups.values() for name in group))):
        return False
    for title, group in groups.items():
        if not group:
            raise InputError(f"--wide {wide}: in {source.path}, no column matches the pattern for {title}.")
        if lacking := [name for name in names if name not in group]:
            source.loaded.notes.append(f"WARNING: {title} has no column for {listing(lacking)}, so it is empty there.")
    if source.called(key):
        raise InputError(f"--wide {wide}: {source.path} already has a column called {key}. Choose another KEY.")
    _stack(source, key, names, groups)
    return True


def _groups(source: Source, wide: str, entries: Sequence[str], spared: Collection[str]) -> dict[str, dict[str, Column]]:
    """For each new column, the old ones by the key's value. Several patterns make a column each."""
    candidates = [c for c in source.cells if c.role == "cell" and not c.is_index and c.name not in spared]
    patterns = [entry for entry in entries if "*" in entry and not source.called(entry)]
    if len(patterns) == len(entries) > 1:
        return {re.sub(r"[\W_]*\*[\W_]*", "_", entry).strip("_"): _matched(entry, candidates) for entry in entries}
    return {"value": _listed(source, wide, entries, patterns, candidates)}


def _stack(source: Source, key: str, names: list[str], groups: dict[str, dict[str, Column]]) -> None:
    parts = frozenset().union(*(column.parts for group in groups.values() for column in group.values()))
    source.widened |= {column.name for group in groups.values() for column in group.values()}
    source.use(source.add(Column(key, f"unnest({literal(names)})", parts, role="name")))
    for title, group in groups.items():
        source.remove(title)
        source.add(replace(_stacked([group.get(name) for name in names]), name=title, title=title, parts=parts))
    source.names = [*source.names, key]
    _keep_to_each_file(source, key, {name: [g[name] for g in groups.values() if name in g] for name in names})


def _keep_to_each_file(source: Source, key: str, columns: dict[str, list[Column]]) -> None:
    """A column that only other files have makes no rows of this one's."""
    holders = {name: frozenset().union(*(column.parts for column in found)) for name, found in columns.items()}
    if source.loaded.is_json and len(source.files) > 1:
        for name, found in columns.items():
            # Of a nested key, only the top key's files are known so far.
            tests = " or ".join(c.sql.replace("json_extract_string(", "json_exists(", 1) for c in found)
            if any("." in column.name for column in found):
                query = f"select distinct _part from {source.relation} where {tests}"
                holders[name] = frozenset(part for (part,) in source.database.rows(query))
    source.spread = {part: sum(part in parts for parts in holders.values()) for part in source.counts}
    source.exists = "\n    and ".join(
        f"({identifier(key)} != {literal(name)} or _part in {literal(sorted(parts))})"
        for name, parts in holders.items()
        if not source.counts.keys() <= parts
    )
    if empty := [source.files[part].name for part, count in source.spread.items() if not count]:
        source.loaded.doubts.append(f"None of the columns under --wide is in {listing(empty, 4)}.")


def _matched(pattern: str, columns: Sequence[Column]) -> dict[str, Column]:
    """The columns that match, by what the pattern's * stood for."""
    return {name: column for column in columns if (name := _starred(pattern, column.name)) is not None}


def _starred(pattern: str, title: str) -> str | None:
    """The most that the first * can stand for. A regular expression would try every place for every *."""
    before, *between, after = pattern.split("*")
    if not title.startswith(before) or not (rest := title.removeprefix(before)).endswith(after):
        return None
    end = len(rest) - len(after)
    for piece in reversed(between):
        if (end := rest.rfind(piece, 0, end)) < 0:
            return None
    return rest[:end]


def _listed(
    source: Source, wide: str, entries: Sequence[str], patterns: Sequence[str], candidates: Sequence[Column]
) -> dict[str, Column]:
    found: dict[str, Column] = {}
    absent = []
    for entry in entries:
        if entry in patterns:
            found |= {column.name: column for column in _matched(entry, candidates).values()}
        elif column := source.find(entry):
            found[entry] = column
        else:
            absent.append(entry)
    if found and absent:
        raise InputError(f"--wide {wide}: {source.path} has no column called {listing(absent)}.")
    return found


def _stacked(columns: Sequence[Column | None]) -> Column:
    kinds = {column.kind for column in columns if column}
    as_text = "::varchar" if len(kinds) > 1 and kinds - {"text", "list", "object"} else ""
    cells = ", ".join(column.sql + as_text if column else "null" for column in columns)
    kind = "list" if "list" in kinds else kinds.pop() if len(kinds) == 1 else "text"
    return Column("", f"unnest([{cells}])", frozenset(), kind, is_stacked=True)
