"""Reads the tables that a user edits, and refuses those from which no sound request could be made."""

import json
import re
from collections.abc import Iterator, Mapping, Set
from difflib import get_close_matches
from itertools import chain
from pathlib import Path
from typing import Any

from harness.digests import canonical
from harness.inputs.files import read_rows
from recompute.errors import InputError, named
from recompute.format.schema import standard_json
from recompute.format.tables import Row

FOLDER = "cases"
REQUIRED_TABLES = ("cases", "choices", "options", "outputs", "case_claims", "clauses", "packets", "passages")
OPTIONAL_TABLES = ("records", "effects", "rules", "variants")
ORIGINAL = "original"

CASE, CHOICE = ("case",), ("case", "choice")
OPTION, REFERENCE = (*CHOICE, "option"), (*CHOICE, "reference")
# A table and its columns, then the table and columns that must hold their values.
LINKS = (
    *((table, CASE, "cases", CASE) for table in ("choices", "packets", "passages", "records")),
    *(("cases", CASE, table, CASE) for table in ("choices", "packets", "passages")),
    ("options", CHOICE, "choices", CHOICE),
    ("choices", REFERENCE, "options", OPTION),
    ("rules", OPTION, "options", OPTION),
    ("variants", REFERENCE, "options", OPTION),
    ("variants", ("case", "removes"), "passages", ("case", "position")),
)

# By table, each row under its place in the file.
Placed = dict[str, dict[str, Row]]


def case_files(corpus: Path) -> dict[str, Path]:
    files = {name: corpus / FOLDER / f"{name}.csv" for name in (*REQUIRED_TABLES, *OPTIONAL_TABLES)}
    return {name: path for name, path in files.items() if name in REQUIRED_TABLES or path.exists()}


def read_cases(corpus: Path) -> dict[str, list[Row]]:
    tables: Placed = {name: {} for name in OPTIONAL_TABLES}
    tables |= {name: dict(_rows(name, path)) for name, path in case_files(corpus).items()}
    for problem in chain(_broken_links(tables), _problems(tables, corpus)):
        raise InputError(problem)
    return {name: list(tables[name].values()) for name in (*REQUIRED_TABLES, *OPTIONAL_TABLES)}


def _rows(table: str, path: Path) -> Iterator[tuple[str, Row]]:
    schema = standard_json(table)
    seen: set[tuple[object, ...]] = set()
    required = [field["name"] for field in schema["fields"] if field.get("constraints", {}).get("required")]
    for line, record in read_rows(path, required):
        place = f"{path}, line {line}"
        if not seen:
            _refuse_misspelt_columns(path, record.keys(), {field["name"] for field in schema["fields"]})
        row = {field["name"]: _cell(str(record.get(field["name"], "")), field, place) for field in schema["fields"]}
        if (key := tuple(row[name] for name in schema["primaryKey"])) in seen:
            raise InputError(f"{place}: a second row for {named(schema['primaryKey'], key)}.")
        seen.add(key)
        yield place, row


def _refuse_misspelt_columns(path: Path, found: Set[str], known: Set[str]) -> None:
    """An optional column under another name would pass for an empty one."""
    for name in sorted(found - known):
        if close := get_close_matches(name, sorted(known - found), n=1, cutoff=0.75):
            raise InputError(f"{path}: the column {name} is not one of this table's. Did you mean {close[0]}?")


def _cell(text: str, field: Mapping[str, Any], place: str) -> str | int | bool | None:
    name, constraints, text = field["name"], field.get("constraints", {}), text.strip()
    if not text:
        if constraints.get("required"):
            raise InputError(f"{place}: {name} is empty.")
        return None
    allowed = ("true", "false") if field["type"] == "boolean" else constraints.get("enum")
    if allowed:
        if text.lower() not in allowed:
            raise InputError(f"{place}: {name} is {text!r:.80}, but must be one of {', '.join(allowed)}.")
        return text.lower() == "true" if field["type"] == "boolean" else text.lower()
    if field["type"] == "integer":
        if not re.fullmatch(r"[0-9]{1,9}(\.0+)?", text):
            raise InputError(f"{place}: {name} is {text!r:.80}, but must be a whole number.")
        return int(float(text))
    if "pattern" in constraints and not re.fullmatch(constraints["pattern"], text):
        raise InputError(f"{place}: {name} is {text!r:.80}, but must match {constraints['pattern']}.")
    return text


def _broken_links(tables: Placed) -> Iterator[str]:
    for table, columns, target, keys in LINKS:
        known = {tuple(row[name] for name in keys) for row in tables[target].values()}
        for place, row in tables[table].items():
            if None not in (values := tuple(row[name] for name in columns)) and values not in known:
                yield f"{place}: {named(columns, values)} is not in {target}.csv."


def _problems(tables: Placed, corpus: Path) -> Iterator[str]:
    for place, row in tables["cases"].items():
        if not (path := corpus / "derivations" / f"{row['case']}.sql").is_file():
            yield f"{place}: the case has no derivation. Write {path}."
    for place, row in tables["records"].items():
        if not _is_json_object(row["fields"]):
            yield f'{place}: fields must be a JSON object, such as {{"plates": 10}}.'
    record_sets = {(row["case"], row["record_set"]) for row in tables["records"].values()}
    for place, row in tables["packets"].items():
        for name in (row["record_sets"] or "").split():
            if (row["case"], name) not in record_sets:
                yield f"{place}: case {row['case']} has no record set called {name}."
    for place, row in tables["variants"].items():
        if row["variant"] == ORIGINAL or (row["removes"] is None and row["adds"] is None):
            yield f"{place}: a variant removes or adds a passage, and has another name than {ORIGINAL}."


def _is_json_object(text: str) -> bool:
    try:
        return bool(canonical(fields := json.loads(text))) and isinstance(fields, dict)
    except (ValueError, RecursionError):
        return False
