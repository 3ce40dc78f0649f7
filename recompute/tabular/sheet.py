"""A user's table as rows of text, whatever file it came from."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from recompute.errors import InputError, excerpt, listing

NumberedRow = tuple[int, Sequence[str]]
# Each entry is the spellings under which one needed column may appear.
Needed = Sequence[Collection[str]]


@dataclass(frozen=True)
class Sheet:
    path: str
    header: Sequence[str]
    # Every row is as long as the header. They can be read once.
    rows: Iterable[NumberedRow]
    # What the rows' numbers count: "line", "row" or "sample".
    counted_in: str = "line"

    def place(self, number: int) -> str:
        return f"{self.path}, {self.counted_in} {number}"

    def column(self, name: str) -> int | None:
        """Where a column is, whatever its letter case and spacing."""
        found = [place for place, title in enumerate(self.header) if plain_name(title) == plain_name(name)]
        if len(found) > 1:
            found = [place for place in found if self.header[place] == name]
            if len(found) != 1:
                raise InputError(f"{self.path}: more than one column is called {name}.")
        return found[0] if found else None

    def without(self, absent: Sequence[str]) -> InputError:
        if not any(self.header):
            return InputError(f"{self.path}: the file is empty.")
        found = listing((excerpt(title, 30) for title in self.header if title), 20)
        return InputError(f"{self.path}: no column is called {' or '.join(absent)}. Its columns are {found}.")


@lru_cache(maxsize=32_768)
def plain_name(title: str) -> str:
    return re.sub(r"[\s_-]+", "_", title.strip().casefold())


def lacking(header: Sequence[str], needed: Needed) -> list[str]:
    return lacking_among(set(map(plain_name, header)), needed)


def lacking_among(names: set[str], needed: Needed) -> list[str]:
    """`names` are plain already."""
    return [next(iter(spellings)) for spellings in needed if names.isdisjoint(map(plain_name, spellings))]


def from_grid(path: str, grid: Iterator[NumberedRow], above: int, needed: Needed, counted_in: str) -> Sheet:
    """The sheet under a header. Empty rows, and the header where it repeats, are no data."""
    header = [cell.strip() for cell in next(islice(grid, above, None))[1]]
    spellings = {plain_name(name) for names in needed for name in names}
    fewest = max((place + 1 for place, title in enumerate(header) if plain_name(title) in spellings), default=0)

    def ragged(number: int, cells: Sequence[str], hint: str) -> InputError:
        return InputError(f"{path}, {counted_in} {number}: {len(cells)} cells under {len(header)} columns. {hint}")

    def rows() -> Iterator[NumberedRow]:
        for number, raw in grid:
            cells = list(map(str.strip, raw))
            if not any(cells) or cells == header:
                continue
            if any(cells[len(header) :]):
                raise ragged(number, cells, "Quote any cell that holds the separator, with double quotes.")
            if len(cells) < fewest:
                raise ragged(number, cells, "Is it cut off, or a note?")
            if len(cells) != len(header):
                cells = cells[: len(header)] + [""] * (len(header) - len(cells))
            yield number, cells

    return Sheet(path, header, rows(), counted_in)
