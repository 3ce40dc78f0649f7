"""What an importer is asked, and what it hands back."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from recompute.tabular.sheet import Sheet


@dataclass(frozen=True)
class Request:
    sources: Sequence[Path]
    study: str
    method: str | None = None
    # Our column's name, and theirs.
    columns: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Rows:
    """One source's rows: a sheet of text or a Parquet file. `columns` maps our names to its own."""

    source: Sheet | Path
    columns: Mapping[str, str]

    @property
    def is_in_milliseconds(self) -> bool:
        """Whether the title of the source's latency column says so."""
        title = self.columns.get("latency_seconds", "")
        return re.search(r"(^|[\W_])(ms|millis\w*)\W*$", title, re.IGNORECASE) is not None


@dataclass
class Imported:
    method: str
    # The standard table that the rows fill.
    table: str
    rows: list[Rows]
    # Every file that was read. The package records its name and digest.
    files: list[Path]
    title: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    # Rows of the claims file, by column.
    claims: list[dict[str, str]] = field(default_factory=list)
    # The SQL of figures of the study's own, by metric.
    figures: dict[str, str] = field(default_factory=dict)
    # What the rows cannot show. These go into the declaration.
    limits: list[str] = field(default_factory=list)
    # What to tell the user now.
    notes: list[str] = field(default_factory=list)
