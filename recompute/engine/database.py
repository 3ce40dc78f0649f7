"""A DuckDB connection that can read the given files and nothing else."""

import copy
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, Protocol

import duckdb
import numpy as np
from numpy.typing import NDArray

from recompute import limits, progress
from recompute.engine.watchdog import OUT_OF_MEMORY, Watchdog
from recompute.errors import InputError
from recompute.format.sql import identifier as identifier
from recompute.format.sql import identifiers as identifiers
from recompute.format.sql import literal as literal

Row = tuple[Any, ...]

OUT_OF_DISK = "it needs more temporary disk space than the limit. RECOMPUTE_SPILL_GIB raises that."
MEASURE_PROGRESS = "set enable_progress_bar_print = false; set enable_progress_bar = true"


def unglobbed(file: Path) -> str:
    """A path that DuckDB's readers take letter for letter."""
    return re.sub(r"([*?\[])", r"[\1]", str(file))


def cause(error: duckdb.Error) -> str:
    """DuckDB's explanation, without its excerpt of our SQL."""
    return " ".join(str(error).split("\n\n")[0].split("\nLINE ")[0].split())[:400].rstrip(".") + "."


def _unmasked(column: Any) -> NDArray[Any]:
    if not hasattr(column, "mask"):
        return np.asarray(column)
    absent: Any = None if column.dtype == object else np.nan
    return np.asarray(np.where(column.mask, absent, column.data))


class Queryable(Protocol):
    """As much of a database as the checks on a table need."""

    def rows(self, sql: str) -> list[Row]: ...

    def supervised(self, where: str, *, timed: bool = True) -> AbstractContextManager[None]: ...


class Database:
    def __init__(self, readable: Iterable[Path] = (), threads: int | None = None) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="recompute-", ignore_cleanup_errors=True)
        settings: dict[str, Any] = {
            "temp_directory": self._scratch.name,
            "max_temp_directory_size": f"{limits.spill_bytes()}B",
            "memory_limit": f"{limits.memory_bytes()}B",
            # Each file is scanned a few times at most, and the memory is better spent on grouping.
            "enable_external_file_cache": False,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "allow_persistent_secrets": False,
            "python_enable_replacements": False,
        }
        if threads := limits.threads() or threads:
            settings["threads"] = threads
        self.connection = duckdb.connect(config=settings)
        self.origin, self._schema, self._seconds = self, "main", limits.sql_seconds()
        self._sessions = [self]
        paths = sorted({spelling for file in readable for spelling in (str(file), unglobbed(file))})
        self.rows(
            f"set global TimeZone = 'UTC'; set allowed_paths = {literal(paths)}; {MEASURE_PROGRESS}; "
            "set allowed_configs = ['enable_progress_bar', 'enable_progress_bar_print']; "
            "set enable_external_access = false; set lock_configuration = true"
        )

    def session(self) -> "Database":
        """Another connection to the same database, which another thread may use."""
        session = copy.copy(self)
        session.connection, session._schema = self.connection.cursor(), "main"
        session.rows(MEASURE_PROGRESS)
        self._sessions.append(session)
        return session

    def interrupt(self) -> None:
        for session in self._sessions:
            session.connection.interrupt()

    def rows(self, sql: str) -> list[Row]:
        return list(self.connection.execute(sql).fetchall())

    def arrays(self, sql: str) -> dict[str, NDArray[Any]]:
        """The result by column. A null is NaN among numbers and truth values, and None among texts."""
        found = self.connection.execute(sql).fetchnumpy()
        return {name: _unmasked(column) for name, column in found.items()}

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
        seconds, interrupt = self.origin._seconds, self.connection.interrupt
        watchdog = Watchdog(where, seconds, interrupt, self._scratch.cleanup) if timed else None
        try:
            with progress.step(where, self.connection.query_progress), watchdog or nullcontext():
                yield
        except duckdb.InterruptException:
            if watchdog is None or watchdog.complaint is None:
                raise KeyboardInterrupt from None
            # A package may hold a thousand runaways, and each must not cost the whole limit.
            self.origin._seconds = min(self.origin._seconds, 1)
            raise InputError(watchdog.complaint) from None
        except (duckdb.OutOfMemoryException, MemoryError) as error:
            is_disk = "max_temp_directory_size" in str(error)
            raise InputError(f"{where}: {OUT_OF_DISK if is_disk else OUT_OF_MEMORY}") from None
        except duckdb.Error as error:
            raise InputError(f"{where}: {cause(error)}") from None

    def close(self) -> None:
        for session in reversed(self._sessions):
            session.connection.close()
        self._scratch.cleanup()
