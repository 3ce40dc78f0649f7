"""A DuckDB connection that can read the given files and nothing else."""

import re
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from recompute import limits
from recompute.errors import InputError

Row = tuple[Any, ...]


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


def unglobbed(file: Path) -> str:
    """A path that DuckDB's readers take letter for letter."""
    return re.sub(r"([*?\[])", r"[\1]", str(file))


def cause(error: duckdb.Error) -> str:
    """DuckDB's explanation, without its excerpt of our SQL."""
    return " ".join(str(error).split("\n\n")[0].split("\nLINE ")[0].split())[:400].rstrip(".") + "."


class Database:
    def __init__(self, readable: Iterable[Path] = ()) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="recompute-")
        self.scratch = Path(self._scratch.name)
        settings: dict[str, Any] = {
            "temp_directory": str(self.scratch),
            "memory_limit": f"{limits.memory_bytes()}B",
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "allow_persistent_secrets": False,
            "python_enable_replacements": False,
        }
        if threads := limits.threads():
            settings["threads"] = threads
        self.connection = duckdb.connect(config=settings)
        self._schema = "main"
        paths = sorted({spelling for file in readable for spelling in (str(file), unglobbed(file))})
        self.rows(
            f"set TimeZone = 'UTC'; set enable_progress_bar = false; set allowed_paths = {literal(paths)}; "
            "set enable_external_access = false; set lock_configuration = true"
        )

    def rows(self, sql: str) -> list[Row]:
        return list(self.connection.execute(sql).fetchall())

    def use(self, schema: str) -> None:
        """Look in this schema for views that are named without one."""
        if schema != self._schema:
            self.rows(f"use {identifier(schema)}")
            self._schema = schema

    def columns(self, sql: str) -> dict[str, str]:
        """The names and types that a query returns, without running it."""
        relation = self.connection.sql(sql)
        return {name: str(kind) for name, kind in zip(relation.columns, relation.types, strict=True)}

    @contextmanager
    def supervised(self, where: str, *, timed: bool = True) -> Iterator[None]:
        """Run somebody else's SQL: a failure becomes a message, and a runaway is stopped."""
        seconds = limits.sql_seconds()
        timer = threading.Timer(seconds, self.connection.interrupt)
        if timed:
            timer.start()
        try:
            yield
        except duckdb.InterruptException:
            raise InputError(f"{where}: stopped after {seconds:g} s. RECOMPUTE_SQL_SECONDS raises the limit.") from None
        except duckdb.OutOfMemoryException:
            raise InputError(f"{where}: ran out of memory. RECOMPUTE_MEMORY_GIB raises the limit.") from None
        except duckdb.Error as error:
            raise InputError(f"{where}: {cause(error)}") from None
        finally:
            timer.cancel()

    def close(self) -> None:
        self.connection.close()
        self._scratch.cleanup()
