"""A plan: the claims to judge, and for a paper what became of each numeric cell."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

from recompute.document import Cell, Document, Table
from recompute.document.model import Unread
from recompute.plan.claim import ChosenBy, Claim

if TYPE_CHECKING:
    from recompute.document.prose.numerals import Numeral

CHECKED, UNBOUND, SKIPPED = STATUSES = ("checked", "unbound", "skipped")


class Kind(StrEnum):
    """What a note is about."""

    # Why a cell is not checked.
    UNNAMED = "unnamed"
    UNSET = "unset"
    AMBIGUOUS = "ambiguous"
    CONTRADICTED = "contradicted"
    OTHER_STUDY = "other_study"
    OTHER_EXPERIMENT = "other_experiment"
    NOT_A_FIGURE = "not_a_figure"
    NO_RESULT = "no_result"
    NO_ROWS = "no_rows"
    MISREAD = "misread"
    # What was decided for a table.
    SOURCE = "source"
    LABEL = "label"
    SCALE = "scale"
    CONVENTION = "convention"
    UNCHECKED = "unchecked"
    UNPROVEN = "unproven"
    # Of a whole plan.
    PASSED_OVER = "passed_over"
    NEXT_STEP = "next_step"


@dataclass(frozen=True)
class Note:
    kind: Kind
    text: str
    # The labels that it is about.
    labels: tuple[str, ...] = ()


@dataclass(eq=False)
class PlannedCell:
    cell: Cell
    # One for each piece of the cell that is checked, in the order printed.
    claims: list[Claim] = field(default_factory=list)
    # Why it is unbound or skipped, or why one of its figures is.
    reason: Note | None = None
    # It holds a further number, or a mark of significance, that no claim checks.
    is_partial: bool = False
    # The labels of its row that name nothing.
    ignored: tuple[str, ...] = ()

    @property
    def status(self) -> str:
        if self.claims:
            return CHECKED
        return SKIPPED if self.reason and self.reason.kind is Kind.NO_RESULT else UNBOUND

    @property
    def figure(self) -> str | None:
        return next((claim.figure for claim in self.claims if claim.figure), None)

    @property
    def address(self) -> str:
        return ", ".join(" ".join(labels) for labels in (self.cell.row, self.cell.column) if labels)


@dataclass(eq=False)
class PlannedTable:
    table: Table
    cells: list[PlannedCell]
    notes: list[Note] = field(default_factory=list)
    # It is one that `recompute tables` prints.
    is_own: bool = False

    @property
    def name(self) -> str:
        return f"Table {self.table.number}"

    @property
    def checked(self) -> list[PlannedCell]:
        return [planned for planned in self.cells if planned.claims]


@dataclass(frozen=True)
class InText:
    """A number in a paper's running text. The one term of its claim's relation is the cell that it repeats."""

    paper: Document
    numeral: "Numeral"
    sentence: str
    claim: Claim


@dataclass(frozen=True)
class Proposal:
    """A label that names nothing by itself. `means` is empty where there is no guess."""

    label: str
    means: str = ""
    why: str = ""
    # Empty if it holds for every table.
    table: str = ""
    cells: int = 0
    # What the guess rests on, if the cells bear it out. Otherwise it checks nothing.
    chosen_by: ChosenBy | None = None


@dataclass
class Plan:
    claims: list[Claim] = field(default_factory=list)
    papers: list[Document] = field(default_factory=list)
    tables: list[PlannedTable] = field(default_factory=list)
    proposals: list[Proposal] = field(default_factory=list)
    # The labels file, a sentence on what it did, and one on each of its rows that did nothing.
    labels: Path | None = None
    labels_used: str = ""
    unused_labels: list[str] = field(default_factory=list)

    # About all of it, such as what was read and what was passed over.
    notes: list[Note] = field(default_factory=list)
    in_text: list[InText] = field(default_factory=list)

    def add(self, other: "Plan") -> None:
        """Take in the plan of another paper."""
        for name in ("claims", "papers", "tables", "in_text", "proposals", "unused_labels", "notes"):
            getattr(self, name).extend(getattr(other, name))
        self.labels, self.labels_used = self.labels or other.labels, self.labels_used or other.labels_used

    @property
    def unread(self) -> list[Unread]:
        return [part for paper in self.papers for part in paper.unread]

    def paper_of(self, table: PlannedTable) -> Document:
        return next(paper for paper in self.papers if table.table in paper.tables)

    @property
    def open_guesses(self) -> list[Proposal]:
        """Those that would show more if a person took them."""
        return [each for each in self.proposals if each.means and each.chosen_by is not ChosenBy.EVIDENCE]

    @property
    def cells(self) -> Iterator[PlannedCell]:
        return (planned for table in self.tables for planned in table.cells)
