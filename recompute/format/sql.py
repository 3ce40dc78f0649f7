"""Names and values as SQL spells them, and patterns as DuckDB reads them."""

from collections.abc import Iterable


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def identifiers(names: Iterable[str]) -> str:
    return ", ".join(map(identifier, names))


def literal(value: object) -> str:
    """A value as SQL. Binding parameters instead would make DuckDB import pandas wherever it is installed."""
    if value is None:
        return "null"
    if isinstance(value, int):
        return str(value)
    if isinstance(value, float):
        return f"'{value!r}'::double"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    text = str(value).encode(errors="backslashreplace").decode().replace("'", "''").replace("\0", "' || chr(0) || '")
    return f"'{text}'"


def pattern_problem(pattern: str | None) -> str | None:
    """Why a declared pattern cannot take an answer from a text. DuckDB will apply it, so DuckDB is asked."""
    if pattern is None:
        return None
    import duckdb

    try:
        with duckdb.connect() as connection:
            # A missing group shows only in a match, so the second try always matches.
            for tried in (pattern, f"{pattern}|"):
                connection.execute("select regexp_extract_all('', ?, 1)", [tried]).fetchall()
    except duckdb.Error as error:
        cause = str(error).partition("\n")[0].removeprefix("Invalid Input Error: ")
        return f"pattern must be a regular expression in RE2's syntax, with a group around the answer ({cause})."
    return None
