"""Where printed text goes: the paragraph or cell that is open, in the style of the innermost group."""

from dataclasses import dataclass, replace

from recompute.document.assembly import Found
from recompute.document.latex.tabular import ColumnSpec, Float, Tabular
from recompute.document.model import Paragraph, Unread
from recompute.document.text import Place, Run, RunRole, extend

_ROLES = {"a": RunRole.ASIDE, "^": RunRole.RAISED, "_": RunRole.LOWERED}


@dataclass(frozen=True)
class Style:
    role: RunRole = RunRole.TEXT
    is_bold: bool = False
    is_maths: bool = False
    # The environment or the sign of maths that opened the group.
    opener: str = "{"


class Page:
    def __init__(self) -> None:
        self.found: list[Found] = []
        self.styles = [Style()]
        self.tabulars: list[Tabular] = []
        self.floats: list[Float] = []
        self.is_preamble = False
        self._paragraph: list[Run] = []

    @property
    def style(self) -> Style:
        return self.styles[-1]

    @property
    def runs(self) -> list[Run]:
        return self.tabulars[-1].runs if self.tabulars else self._paragraph

    @property
    def is_after_digit(self) -> bool:
        return "".join(run.text for run in self.runs[-2:]).rstrip()[-1:] in list("0123456789%")

    @property
    def takes_scripts(self) -> bool:
        return self.style.role is not RunRole.ASIDE and (self.style.is_maths or self.is_after_digit)

    def print(self, text: str, place: Place, role: RunRole | None = None) -> None:
        if text and (role is RunRole.COMMENT or not self.is_preamble):
            extend(self.runs, Run(text, place, role or self.style.role, self.style.is_bold))

    def open(self, opener: str = "{", *, is_maths: bool = False) -> None:
        self.styles.append(replace(self.style, opener=opener, is_maths=is_maths or self.style.is_maths))

    def close(self, opener: str = "{") -> None:
        """A group is never closed from within a cell that it encloses, nor an environment by a brace."""
        floor = self.tabulars[-1].depth if self.tabulars else 1
        for at in range(len(self.styles) - 1, max(floor, len(self.styles) - 50) - 1, -1):
            if self.styles[at].opener == opener:
                del self.styles[at:]
                return

    def restyle(self, letter: str) -> None:
        if letter in ("b", "n"):
            self.styles[-1] = replace(self.style, is_bold=letter == "b")
        elif letter in _ROLES and self.style.role is RunRole.TEXT:
            self.styles[-1] = replace(self.style, role=_ROLES[letter])

    def end_paragraph(self, place: Place) -> None:
        if self.tabulars:
            self.print(" ", place)
        elif self._paragraph:
            self.found.append(Paragraph(tuple(self._paragraph)))
            self._paragraph = []

    def begin_tabular(self, place: Place, columns: ColumnSpec) -> None:
        self.end_paragraph(place)
        self.styles.append(Style(is_bold=self.style.is_bold, opener="tabular"))
        self.tabulars.append(Tabular(place, len(self.styles), columns))
        self.open("cell")

    def next_cell(self, *, ends_row: bool) -> None:
        tabular = self.tabulars[-1]
        tabular.end_row() if ends_row else tabular.end_cell()
        del self.styles[tabular.depth :]
        self.open("cell")

    def end_tabular(self) -> None:
        """One of a single column, within a cell, is only that cell's lines."""
        tabular = self.tabulars.pop()
        del self.styles[tabular.depth - 1 :]
        grid = tabular.grid()
        if self.tabulars and all(len(row) < 2 for row in grid.rows):
            for slot in (slot for row in grid.rows for slot in row):
                self.runs.extend([*slot.runs, Run(" ", replace(grid.place, span=None))])
        elif grid.rows:
            self.found.append(grid)
            if self.floats:
                self.floats[-1].parts.append(grid)

    def end_float(self) -> None:
        done = self.floats.pop()
        done.give_captions()
        numbers = [part[0] for part in done.parts if isinstance(part, tuple) and part[0] is not None]
        if numbers and all(isinstance(part, tuple) for part in done.parts):
            self.found.append(Unread(done.place, f"Table {numbers[0]} has no rows that can be read"))

    def finish(self, place: Place) -> None:
        while self.tabulars:
            self.end_tabular()
        while self.floats:
            self.end_float()
        self.end_paragraph(place)
