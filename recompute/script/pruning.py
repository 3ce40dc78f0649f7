"""An import's SELECT without the lines that one figure does not need. It goes by the layout that the import writes."""

import re
from collections.abc import Collection

from recompute.engine.database import literal

_TEXT = r"'(?:[^']|'')*'"
_CHOSEN = re.compile(r"with chosen\((system, \w+, file[\w, ]*)\) as \(values\n((?: +\(.*\),?\n)+)")
_RENUMBERED = re.compile(
    r",\nresult_files as \(\n.*?\n\),\nresult as \(\n[^()]*\n\)\nselect\s+_part,\s+_row,([^()]*)from result$", re.DOTALL
)
_SOURCE_STEP = re.compile(
    r"(?m)^(?:with )?(?:source|joined)(?:_text)? as \(\n    select\n((?:        .*\n)+)    from \w+\n\)"
)
_EVERY_COLUMN = re.compile(r"(?im)(select|,)\s+(\w+\.)?\*|columns\(|\bby all\b|(^|\()\s*from |natural ")
_COLUMN = re.compile(r'.*?("(?:[^"]|"")+"),?')


def pruned(sql: str, systems: Collection[str], scorers: Collection[str]) -> str:
    if any(line.count("'") % 2 or line.count('"') % 2 for line in sql.splitlines() if not line.startswith("--")):
        return sql
    return _without_unused_columns(_RENUMBERED.sub(r"\nselect\1from own", _only(sql.strip(), systems, scorers)))


def _only(sql: str, systems: Collection[str], scorers: Collection[str]) -> str:
    """A repository's import lists the files of every cell, and a script needs those of its own."""
    chosen = _CHOSEN.search(sql)
    if not (chosen and systems) or re.search(r"group by|partition by", sql[chosen.end() :], re.IGNORECASE):
        return sql
    rows = _rows_of(chosen[2], systems, scorers)
    if not rows or {len(row) for row in rows} != {len(titles := chosen[1].split(", "))}:
        return sql
    kept = [at for at, title in enumerate(titles) if any(row[at] != "null" for row in rows)]
    open_keys, measures = {*titles} - {titles[at] for at in kept}, {row[1] for row in rows}
    rest = [line for line in sql[chosen.end() :].split("\n") if _is_needed(line, open_keys, measures)]
    values = ",\n".join(f"        ({', '.join(row[at] for at in kept)})" for row in rows)
    head = f"with chosen({', '.join(titles[at] for at in kept)}) as (values\n{values}\n"
    one_case = rf"case chosen\.\w+\n +when {_TEXT} then (.*)\n +end as"
    return sql[: chosen.start()] + head + re.sub(one_case, r"\1 as", "\n".join(rest))


def _rows_of(values: str, systems: Collection[str], scorers: Collection[str]) -> list[list[str]]:
    rows = [re.findall(f"{_TEXT}|null", line) for line in values.splitlines()]
    return [row for row in rows if row[0] in map(literal, systems) and (not scorers or row[1] in map(literal, scorers))]


def _is_needed(line: str, open_keys: set[str], measures: set[str]) -> bool:
    """Not the test of a key that no chosen row sets, nor the case of a measure that none has."""
    if key := re.match(r" +and \(chosen\.(key_\d+) is null or ", line):
        return key[1] not in open_keys
    case = re.match(f" {{12}}when ({_TEXT}) then ", line)
    return not case or case[1] in measures


def _without_unused_columns(sql: str) -> str:
    for step in reversed(list(_SOURCE_STEP.finditer(sql))):
        later = sql[step.end() :]
        if _EVERY_COLUMN.search(later) and "chosen" not in later:
            continue
        lines = [line.removesuffix(",") for line in step[1].splitlines()]
        kept = [line for line in lines if not (name := _COLUMN.fullmatch(line)) or _is_in(name[1], later)]
        sql = sql[: step.start(1)] + ",\n".join(kept or lines[:1]) + "\n" + sql[step.end(1) :]
    return sql


def _is_in(name: str, sql: str) -> bool:
    """In quotes, or bare as people write it."""
    bare = rf"(?<![\w\"]){re.escape(name[1:-1])}(?![\w\"])"
    return re.search(f"{re.escape(name)}|{bare}", re.sub(_TEXT, "''", sql), re.IGNORECASE) is not None
