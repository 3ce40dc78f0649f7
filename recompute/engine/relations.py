"""Relations: named queries, each from a file that opens with what a row stands for."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import takewhile
from pathlib import Path

from recompute.errors import InputError, suggest

UNITS = ("number", "count", "rate", "difference", "dollars", "seconds")
OPTIONS = {
    "stored": ("true",),
    "unit": UNITS,
    "usual": ("0", "1"),
    "interval": ("none", "exact or bootstrap"),
    "value": ("low",),
    "tally": (),
    "undefined": (),
}


@dataclass(frozen=True, eq=False)
class Relation:
    """A query and its description. A figure's definition is a relation too, named for its metric."""

    name: str
    description: str
    # A function where the query depends on the rows, so that nothing runs until it is needed.
    source: str | Callable[[], str]
    options: dict[str, str] = field(default_factory=dict)
    path: str = ""
    # SQL from the package, which is guarded and timed, and gives verdicts the basis `package_sql`.
    is_own: bool = False
    # What the query rests on without naming it: views, and definitions whose results it holds.
    also_reads: tuple[str, ...] = ()
    made_from: tuple["Relation", ...] = ()

    def __post_init__(self) -> None:
        # Not a cached_property: before Python 3.12 all instances share its lock, and studies would wait on each other.
        if not isinstance(self.source, str):
            object.__setattr__(self, "source", cache(self.source))

    @property
    def sql(self) -> str:
        return self.source if isinstance(self.source, str) else self.source()

    @property
    def where(self) -> str:
        return self.path or self.name


def parse_relation(text: str, path: str, *, is_own: bool = False) -> Relation:
    """The opening comment is the description, apart from its `-- option: value` lines."""
    lines = text.strip().splitlines()
    header = [line.lstrip("-").strip() for line in takewhile(lambda line: line.startswith("--"), lines)]
    options, description = {}, []
    for line in header:
        name, colon, value = (part.strip() for part in line.partition(":"))
        if not colon or name not in OPTIONS:
            description.append(line)
        elif OPTIONS[name] and value not in OPTIONS[name]:
            raise InputError(f"{path}: {name} cannot be {value}. {suggest(value, OPTIONS[name])}")
        else:
            options[name] = value
    name = path.rpartition("/")[2].partition(".")[0]
    return Relation(name, " ".join(description), "\n".join(lines[len(header) :]), options, path, is_own)


@cache
def read_relations(folder: Path) -> list[Relation]:
    """The kit's own files. A metric with several shapes has several: `flip_rate.sql`, `flip_rate.sweep.sql`."""
    root = Path(__file__).parents[2]
    return [
        parse_relation(file.read_text(encoding="utf-8"), file.relative_to(root).as_posix())
        for file in sorted(folder.glob("*.sql"), key=lambda file: file.name.split(".")[:-1])
    ]


@lru_cache(maxsize=1024)
def named_in(sql: str) -> frozenset[str]:
    """The relations that the kit's own SQL reads: it names each right after `from`, `join` or `unpivot`."""
    without_text = re.sub(r"'[^']*'|--.*", "", sql)
    names = frozenset(re.findall(r"\b(?:from|join|unpivot)\s+([a-z_][a-z0-9_]*)", without_text))
    return names - set(re.findall(r"\b([a-z_][a-z0-9_]*) as (?:materialized )?\(", without_text))
