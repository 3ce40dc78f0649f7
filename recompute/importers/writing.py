"""An imported study's files and their resources."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from recompute.audit.claims import COLUMNS
from recompute.engine.database import Database, identifier, literal
from recompute.errors import reading
from recompute.importers.imported import Imported
from recompute.methods import METHODS
from recompute.output.claims import write_claims
from recompute.package.integrity import file_hash
from recompute.package.schema import Schema, standard_json

MOST_CSV_ROWS = 50_000
DIALECT = {"csv": {"delimiter": ",", "quoteChar": '"', "skipInitialSpace": False}}
# Text that a spreadsheet would run, or that CSV readers disagree about. A table with any is written as Parquet.
UNSAFE_IN_CSV = r"^\s*([=+@]|-.*[^\d.])|[\x00-\x08\x0a-\x1f]"
PANDAS_TYPES = {"integer": "Int64", "number": "Float64", "datetime": "timestamp[us][pyarrow]"}


def schema_json(imported: Imported) -> dict[str, Any]:
    """The standard schema, cut to the columns that the sources have."""
    schema = standard_json(imported.table)
    standard = {field["name"]: field for field in schema["fields"]}
    present = dict.fromkeys(name for rows in imported.rows for name in rows.columns)
    schema["fields"] = [field for name, field in standard.items() if name in present] + [
        {"name": name, "type": "string", "description": "Kept from the source."}
        for name in present
        if name not in standard
    ]
    table = next(table for table in METHODS[imported.method].inputs if table.name == imported.table)
    key = [name for name in schema.pop("primaryKey", ()) if name in present]
    return schema | ({"primaryKey": key} if key and (table.counter is None or table.counter in present) else {})


def table_files(root: Path, study: str, table: str) -> tuple[Path, Path]:
    """Where the rows go: as CSV, or as Parquet."""
    return root / "responses" / study / f"{table}.csv", root / "responses" / study / f"{table}.parquet"


def write_rows(database: Database, schema: Schema, files: tuple[Path, Path]) -> Path:
    fields = schema.fields.values()
    texts = [f"regexp_matches({identifier(f.name)}, {literal(UNSAFE_IN_CSV)})" for f in fields if f.type == "string"]
    count, is_unsafe = database.rows(
        f"select count(*), bool_or({' or '.join(texts) or 'false'}) from (from staged limit {MOST_CSV_ROWS + 1})"
    )[0]
    file, options = files[0], "format csv, timestampformat '%Y-%m-%dT%H:%M:%S.%fZ'"
    if count > MOST_CSV_ROWS or is_unsafe:
        file, options = files[1], f"format parquet, compression zstd, {pandas_hint(schema)}"
    file.parent.mkdir(parents=True)
    # Without a key, a repeat's number may come from its place in the file.
    order = " order by _part, _row" if file == files[0] or not schema.primary_key else ""
    columns = ", ".join(map(identifier, schema.fields))
    database.rows(f"copy (select {columns} from staged{order}) to {literal(str(file))} ({options}, use_tmp_file false)")
    return file


def pandas_hint(schema: Schema) -> str:
    """An option of COPY. Frictionless reads Parquet through pandas, which would otherwise turn a null into NaN."""
    columns = [
        {
            "name": name,
            "field_name": name,
            "pandas_type": "object",
            "numpy_type": PANDAS_TYPES[field.type],
            "metadata": None,
        }
        for name, field in schema.fields.items()
        if field.type in PANDAS_TYPES
    ]
    return f"kv_metadata {{pandas: {literal(json.dumps({'index_columns': [], 'columns': columns}))}}}"


def write_study(
    root: Path, study: str, imported: Imported, rows: Path, schema: dict[str, Any], licence: str
) -> list[dict[str, Any]]:
    """Write the files that go with the rows, and return every resource."""
    sources = []
    for file in imported.files:
        with reading(file):
            sources.append({"title": file.name, "hash": file_hash(file)})

    def resource(name: str, file: Path, **more: Any) -> dict[str, Any]:
        return {
            "name": f"{study}.{name}",
            "path": file.relative_to(root).as_posix(),
            "type": "file",
            "format": file.suffix[1:],
            **({} if name == "claims" else {"hash": file_hash(file)}),
            "provenance": "declared",
            "licenses": [{"name": licence}],
            "sources": sources if "schema" in more else [{"title": "recompute import"}],
        } | more

    corpus = root / "corpus" / study
    provenance = "published_counts" if imported.table == "counts" else "imported"
    dialect = {"encoding": "utf-8", "dialect": DIALECT} if rows.suffix == ".csv" else {}
    figures = {metric: _write(corpus / "figures" / f"{metric}.sql", sql) for metric, sql in imported.figures.items()}
    return [
        resource("declaration", _write(corpus / "study.toml", _declaration(imported))),
        resource(imported.table, rows, type="table", provenance=provenance, **dialect, schema=schema),
        *(resource(f"figure_{metric}", file) for metric, file in figures.items()),
        resource("claims", _write_claims(root / "checks" / "claims" / f"{study}.csv", imported.claims)),
    ]


def _write(file: Path, text: str) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8", errors="replace", newline="\n")
    return file


def _write_claims(file: Path, claims: Sequence[Mapping[str, str]]) -> Path:
    columns = [name for name in COLUMNS if name in COLUMNS[:3] or any(claim.get(name) for claim in claims)]
    write_claims(_write(file, ""), columns, claims)
    return file


def _declaration(imported: Imported) -> str:
    def toml(value: object) -> str:
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")

    lines = ["# After a change here, run `recompute seal`.", f"title = {toml(imported.title)}"]
    lines.append(f"methods = {toml([imported.method])}")
    if imported.limits:
        lines += ["limits = [", *(f"  {toml(limit)}," for limit in imported.limits), "]"]
    lines += ["", f"[{imported.method}]"]
    for name, setting in METHODS[imported.method].settings.items():
        if name in imported.settings:
            lines += [f"# {setting.description}", f"{name} = {toml(imported.settings[name])}"]
        elif name == "seed":
            lines += [f"# {setting.description}", "# seed = 1"]
    return "\n".join(lines) + "\n"
