"""What a method tells the import. Its folder's `importing.py` lists the tables that can be imported, as `TABLES`."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from recompute.engine.database import Row
from recompute.engine.method import Method


@dataclass(frozen=True)
class Staged:
    """Rows on their way in. `rows` runs SQL over the view `staged`, which has `columns`, typed, and no others."""

    rows: Callable[[str], list[Row]]
    columns: Collection[str]
    # The method's settings so far, the user's among them.
    settings: dict[str, Any]
    # What to tell the user.
    notes: list[str]


@dataclass(frozen=True)
class Importable:
    """How somebody's columns become those of one of a method's inputs."""

    table: str
    # The columns that hold what was measured. The rows need one of them, and a constant there confirms nothing.
    measures: tuple[str, ...]
    # What `import --help` says of its columns.
    usual_columns: str = ""
    # Other names that are read as ours. Only those that can hardly mean anything else.
    spellings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Names that may mean ours. They are offered in a command, and never read unasked.
    guesses: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Chosen only if no other table fits, or if the flags name columns that only it has.
    is_fallback: bool = False
    # Whether an item's rows may come from several files with no column to number them, as a log's calls do.
    repeats_across_files: bool = False
    # Whether rows with no item may each be the summary of a run.
    takes_summaries: bool = False
    # For a column whose cells may be lists, the column that holds them, as JSON.
    lists: Mapping[str, str] = field(default_factory=dict)
    # Columns that describe the item, which a planned row that is missing takes from the item's other rows.
    item_columns: tuple[str, ...] = ("cluster",)
    # For a kind of file with no header and cells apart by spaces (`--from KIND`), its columns.
    layouts: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # A second table, which the source under `--join` fills in place of being joined.
    second: "Importable | None" = None
    provenance: str = "imported"
    # Adds the settings that the rows call for, and says so.
    infer: Callable[[Staged], None] = lambda _: None


def importables(method: Method) -> tuple[Importable, ...]:
    module = f"recompute.methods.{method.folder.name}.importing"
    return tuple(import_module(module).TABLES) if find_spec(module) else ()
