"""What an audit says of a paper's tables, as plain data."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from recompute.audit.claims import Claim
from recompute.audit.comparison import NOT_RECOMPUTABLE, severity
from recompute.audit.run import AuditResult
from recompute.audit.verdict import Verdict
from recompute.document import Cell, Document, Table
from recompute.engine.figure import Figure

CHECKED, UNBOUND, SKIPPED = STATUSES = ("checked", "unbound", "skipped")


@dataclass(eq=False)
class BoundCell:
    """A numeric cell, and what its labels make of it."""

    cell: Cell
    figure: Figure | None = None
    # One for each number of the cell that is checked, and then their verdicts. A miss has its cause in `note`.
    claims: list[Claim] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    is_skipped: bool = False
    # It holds a further number that no claim checks.
    is_partial: bool = False
    # Why it is unbound or skipped.
    reason: str = ""
    # The labels of its row that name nothing, and those of its row or column that keep it unbound.
    ignored: tuple[str, ...] = ()
    wanting: tuple[str, ...] = ()
    # The labels file gives it to another study than the one that tried it.
    is_foreign: bool = False
    # No label names a metric, so it is the method's main one.
    is_main_metric: bool = False
    # The labels set the key `of` themselves.
    says_measure: bool = False
    # Which of the figure's numbers it shows, if the labels file says so.
    part: str = ""

    @property
    def status(self) -> str:
        return CHECKED if self.claims else SKIPPED if self.is_skipped else UNBOUND

    @property
    def verdict(self) -> str | None:
        """The worst among its numbers."""
        return max((verdict.verdict for verdict in self.verdicts), key=severity, default=None)

    @property
    def address(self) -> str:
        return ", ".join(" ".join(labels) for labels in (self.cell.row, self.cell.column) if labels)

    def unbind(self, reason: str) -> None:
        self.figure, self.claims, self.reason = None, [], reason


@dataclass(eq=False)
class BoundTable:
    table: Table
    cells: list[BoundCell]
    # What was decided once for the table or a column, each as a sentence.
    assumptions: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"Table {self.table.number}"

    @property
    def tied(self) -> list[tuple[BoundCell, Figure]]:
        return [(bound, bound.figure) for bound in self.cells if bound.figure]


@dataclass(frozen=True)
class Proposal:
    """A label that names nothing. `means` is empty where there is no guess."""

    label: str
    means: str = ""
    why: str = ""
    # Empty if it holds for every table.
    table: str = ""
    cells: int = 0


@dataclass(kw_only=True)
class PaperAudit(AuditResult):
    document: Document
    tables: list[BoundTable] = field(default_factory=list)
    proposals: list[Proposal] = field(default_factory=list)
    # A sentence on each row of the labels file that binds nothing, and one on those that are still guesses.
    unused_labels: list[str] = field(default_factory=list)
    # The labels file that this audit wrote, with its proposals.
    written: Path | None = None

    @property
    def cells(self) -> Iterator[BoundCell]:
        return (bound for table in self.tables for bound in table.cells)

    @property
    def coverage(self) -> dict[str, int]:
        counted = Counter(bound.status for bound in self.cells)
        return {status: counted[status] for status in STATUSES}

    @property
    def partly_checked(self) -> int:
        """How many of the checked cells hold a number that was not."""
        return sum(bound.is_partial for bound in self.cells if bound.status == CHECKED)

    @property
    def is_partial(self) -> bool:
        left = (self.coverage[UNBOUND], self.partly_checked, self.summary[NOT_RECOMPUTABLE], self.document.unread)
        return super().is_partial or any(left)

    def cells_json(self) -> list[dict[str, object]]:
        return [
            {
                "table": table.table.number,
                "row": list(bound.cell.row),
                "column": list(bound.cell.column),
                "text": bound.cell.text,
                "status": bound.status,
                "verdict": bound.verdict,
                "figure": bound.figure.name if bound.figure else None,
                "ignored": list(bound.ignored),
                "reason": bound.reason or None,
            }
            for table in self.tables
            for bound in table.cells
        ]

    def as_json(self) -> dict[str, object]:
        return super().as_json() | {
            "cells": self.cells_json(),
            "assumptions": [
                {"table": table.table.number, "message": message}
                for table in self.tables
                for message in table.assumptions
            ],
            "proposals": [vars(proposal) for proposal in self.proposals],
            "unused_labels": self.unused_labels,
            "unread": list(map(str, self.document.unread)),
        }
