"""What the sources hold: columns with sample values, and the paths that `--rows` could name."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from recompute import limits
from recompute.errors import excerpt, listing, plural
from recompute.importers.recipe import Recipe
from recompute.importers.table.columns import Column
from recompute.importers.table.loading import LINES
from recompute.importers.table.source import Source
from recompute.survey.outline import RowsAt, row_paths

MOST_COLUMNS = 30
MOST_PATHS = 10
SAMPLED_ROWS = 2_000


def contents(source: Source, paths: Sequence[RowsAt], rows: str | None) -> Iterator[str]:
    prefix, under = "joined." * (source.name == "joined"), f" under --rows {rows}" if rows else ""
    yield f"{source.path}: {plural(sum(source.counts.values()), 'row')}{under}, with these columns:"
    for column in source.cells[:MOST_COLUMNS]:
        values = samples(source, column)
        shown = ", ".join(excerpt(value, 30) for value in values[:3]) or "(empty)"
        yield f"  {prefix}{column.name}: {shown}{', …' * (len(values) > 3)}"
        if column.kind == "list" and values:
            yield from (f"    {prefix}{column.name}.{line}" for line in _inside(values[0])[:MOST_PATHS])
    if len(source.cells) > MOST_COLUMNS:
        yield f"  and {len(source.cells) - MOST_COLUMNS:,} more"
    if above := _from_the_top(source, rows or ""):
        yield f"  and, from the top of each file: {listing(above, 12)}"
    if any(found.path != "." for found in paths):
        yield f"In {source.files[usual_parts(source)[0]].name}, --rows can name these paths:"
        yield from (f"  {found.path}: {plural(found.size, 'row')}" for found in paths[:MOST_PATHS])


def _from_the_top(source: Source, rows: str) -> list[str]:
    """The columns beside the path to the rows. If it starts with a {name}, every key is on it."""
    outer = [c.name for c in source.columns.values() if c.role == "outer" and c.kind != "object"]
    return [] if rows.startswith("{") else [name for name in outer if name.partition(".")[0] != rows.partition(".")[0]]


def samples(source: Source, column: Column) -> list[str]:
    """The different values among a column's first."""
    if column.name in source.loaded.captures:
        return list(dict.fromkeys(file.captures.get(column.name, "") for file in source.files))
    with source.database.supervised(source.path, timed=False):
        cells = source.database.rows(
            f"select cell::varchar from ({source.values(column)}) where cell is not null limit {SAMPLED_ROWS}"
        )
    return [value for value in dict.fromkeys(cell for (cell,) in cells) if value]


def paths_in(source: Source) -> list[RowsAt]:
    """From the first of the usual files, if it is one JSON value. The likeliest is first."""
    file = source.files[usual_parts(source)[0]].plain
    if not source.loaded.is_json or file.stat().st_size > limits.JSON_LINE_BYTES:
        return []
    try:
        found = row_paths(json.loads(file.read_bytes()))
    except (ValueError, RecursionError):
        return []
    return sorted(found, key=lambda at: (at.is_inner, not at.are_objects, -at.size))


def usual_parts(source: Source) -> list[int]:
    """The files that have the commonest column. A folder of rows often holds a summary too."""
    own = [column.parts for column in source.columns.values() if column.role == "cell"]
    commonest = max(own, key=len, default=frozenset(range(len(source.files))))
    return sorted(commonest)


def misread(source: Source, recipe: Recipe) -> str | None:
    """A sign that the text is no table with a header, and the flag for what it may be."""
    if re.fullmatch(r"\{\w+\}\.\{\w+\}", recipe.rows or "") and not recipe.join and _is_ranking(source):
        return "If this is a ranking, write --rows '{item}.{document}' --column score=value --join JUDGEMENTS."
    if source.loaded.is_json or recipe.lines or recipe.no_header or recipe.wide:
        return None
    return _odd_header(source)


def _odd_header(source: Source) -> str | None:
    titles = [column.title or "" for column in source.cells if column.role == "cell"]
    if titles[:1] == ["Step"]:
        runs = {title.partition(" - ")[0] for title in titles[1:]}
        return f"This is a chart's export: {plural(len(runs), 'run')} at {plural(source.total, 'step')}, and no items."
    if "Q0" in " ".join(titles).split():
        return "If this is a TREC run, write --from trec RUN --join QRELS."
    if len(titles) == 1 or any(len(title.split()) > 8 for title in titles):
        return LINES
    if any(re.fullmatch(r"-?\d*\.\d+", title) or titles.count(title) > 1 for title in filter(None, titles)):
        return "If the first line is a row like the others, add --no-header. The columns are then c1, c2 and so on."
    return None


def _is_ranking(source: Source) -> bool:
    """Systems answer the same items, while each query has documents of its own."""
    inner = source.values(source.columns[source.path_names[-1]])
    [(different, every)] = source.database.rows(f"select count(distinct cell), count(*) from ({inner})")
    return bool(3 * different > every > 20 and source.called("value"))


def _inside(cell: str) -> list[str]:
    """The paths into a list's first object, or into its last where it does not start with one."""

    def leaves(value: Any, path: str) -> Iterator[str]:
        if isinstance(value, dict):
            for key, inner in value.items():
                yield from leaves(inner, f"{path}.{key}")
        else:
            yield f"{path}: {excerpt(value if isinstance(value, str) else json.dumps(value), 30)}"

    with suppress(ValueError, LookupError, TypeError, RecursionError):
        entries = json.loads(cell)
        return next((list(leaves(entries[n], str(n))) for n in (0, -1) if isinstance(entries[n], dict)), [])
    return []
