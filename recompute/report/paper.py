"""The papers' own tables on the page: each numeric cell has a mark, and opens to its grounds or to why it has none."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from recompute.document import Cell
from recompute.engine.study import Study
from recompute.errors import excerpt
from recompute.judge.agreement import DIFFERS, VERDICTS
from recompute.judge.verdict import Verdict
from recompute.output.grounds import giver, grounds
from recompute.plan.plan import InText, Kind, PlannedCell, PlannedTable
from recompute.record.record import Record
from recompute.report.evidence import Evidence
from recompute.report.wording import sentence

UNCHECKED = "unchecked"
MOST_UNCHECKED = 3_000
MOST_TERMS = 40
# The kinds of reason that a labels file can answer.
FOR_LABELS = (Kind.UNNAMED, Kind.UNSET, Kind.AMBIGUOUS)


@dataclass(frozen=True)
class Mark:
    """On a cell, or on a number in the text."""

    name: str
    text: str
    verdicts: list[Verdict]
    kind: str
    # As a link names it: for a cell its table, row and column from 1. Empty if it does not open.
    key: str
    planned: PlannedCell | None = None

    @property
    def correction(self) -> str:
        return ", ".join(
            verdict.recomputed for verdict in self.verdicts if verdict.verdict == DIFFERS and verdict.recomputed
        )

    @property
    def source(self) -> str:
        """What gives the correction, in one word."""
        bases = {verdict.basis for verdict in self.verdicts if verdict.verdict == DIFFERS}
        return "cells" if bases <= {"paper"} else "rows"


class MarkedPapers:
    """`listed` are the verdicts for which the page has room."""

    def __init__(self, result: Record, listed: Iterable[Verdict]) -> None:
        self.result = result
        self.marks: dict[Cell, Mark] = {}
        self.in_text: list[tuple[InText, Mark]] = []
        with_room, unchecked = set(map(id, listed)), 0
        for number, table in enumerate(result.plan.tables, 1):
            for planned in table.cells:
                cell, verdicts = planned.cell, result.verdicts_of(planned)
                unchecked += not verdicts
                opens = with_room & set(map(id, verdicts)) if verdicts else unchecked <= MOST_UNCHECKED
                key = f"{number}.{cell.top + 1}.{cell.left + 1}" if opens else ""
                name, kind = f"{table.name}: {planned.address}", result.verdict_of(planned) or UNCHECKED
                self.marks[cell] = Mark(name, cell.text, verdicts, kind, key, planned)
        for number, each in enumerate(result.plan.in_text, 1):
            if (verdict := result.verdict_on(each.claim)) and id(verdict) in with_room:
                mark = Mark(each.claim.where, each.numeral.text, [verdict], verdict.verdict, f"text.{number}")
                self.in_text.append((each, mark))
        self._every = [*self.marks.values(), *(mark for _, mark in self.in_text)]
        self._by_verdict = {id(verdict): mark for mark in self._every for verdict in mark.verdicts}

    def tally(self, table: PlannedTable | None = None) -> dict[str, int]:
        counted = Counter(self.marks[each.cell].kind for each in (table.cells if table else self.result.plan.cells))
        return {kind: counted[kind] for kind in (*VERDICTS, UNCHECKED) if counted[kind]}

    def mark_of(self, verdict: Verdict) -> Mark | None:
        return self._by_verdict.get(id(verdict))

    def group_of(self, verdict: Verdict) -> str:
        """One number of each cell gives it its verdict, and counts in the headline."""
        if (mark := self.mark_of(verdict)) is None or mark.planned is None:
            return "text" if mark else "further"
        return "cell" if verdict is next(each for each in mark.verdicts if each.verdict == mark.kind) else "further"

    @property
    def left_out(self) -> list[Mark]:
        return [mark for mark in self.marks.values() if mark.kind == UNCHECKED and mark.key]

    def as_json(self, evidence: Evidence, studies: Mapping[str, Study]) -> dict[str, object]:
        keys: dict[Cell | None, str] = {cell: mark.key for cell, mark in self.marks.items()}

        def number(verdict: Verdict) -> dict[str, object]:
            figure, relation = verdict.figure, verdict.claim.relation
            terms = relation.terms[:MOST_TERMS] if relation else ()
            return {
                "verdict": verdict.verdict,
                "printed": verdict.claim.printed.text,
                "given": verdict.recomputed and [giver(verdict), verdict.recomputed],
                "note": evidence.share(sentence(verdict.note)) if verdict.note else None,
                "grounds": evidence.share(grounds(verdict)),
                "figure": evidence.add(studies[figure.study], figure) if figure else None,
                "terms": [(term.number.text, excerpt(term.address, 120), keys.get(term.cell, "")) for term in terms],
            }

        def entry(mark: Mark) -> dict[str, object]:
            reason = mark.planned and mark.planned.reason
            return {
                "name": excerpt(mark.name, 300),
                "text": excerpt(mark.text, 300),
                "mark": mark.kind,
                "reason": evidence.share(sentence(reason.text)) if reason else None,
                "needsLabels": bool(studies and reason and reason.kind in FOR_LABELS) or None,
                "numbers": list(map(number, sorted(mark.verdicts, key=lambda verdict: verdict.verdict != DIFFERS))),
            }

        return {mark.key: entry(mark) for mark in self._every if mark.key}
