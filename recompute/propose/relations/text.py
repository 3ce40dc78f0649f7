"""Numbers in the running text that repeat a cell. The sentence must name the cell's row or column."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from recompute.document import Cell, Document, Paragraph
from recompute.document.prose.manuscript import Manuscript, readable
from recompute.document.prose.numerals import Numeral, find_numerals
from recompute.document.text import RunRole
from recompute.errors import excerpt
from recompute.plan.claim import ChosenBy, Claim, Group
from recompute.plan.plan import InText
from recompute.plan.relation import Relation, Rule, Term
from recompute.plan.spelling import tokens
from recompute.printed.number import PERCENT, Number, Role
from recompute.propose.prose.names import NameFinder
from recompute.propose.relations.grid import NumberGrid, TableNumber

_DIGITS = re.compile(r"\d*\.\d+|\d{1,3}(?:,\d{3})+|\d{3,}|\d\d(?= ?%)")
_PLAIN_WORDS = frozenset(("the", "and", "for", "with", "all", "model", "models", "method", "results", "test"))
NEAR = "Another number of its sentence repeats a cell of that row, so this may be a slip, or an older result."
# A near miss is within this share of the cell, and a value that more cells than this hold tells nothing.
NEARLY, MOST_ALIKE = 0.02, 50

Found = tuple[NumberGrid, TableNumber]


def with_cell_digits(paper: Document) -> tuple[Manuscript, list[Numeral]]:
    """Finding numerals is slow, so only the paragraphs that share some digits with a cell are read for them."""
    digits = _digits(" ".join(cell.reading for table in paper.tables for cell in table.numeric_cells))

    def is_kept(block: Paragraph) -> bool:
        has_mark = any(run.role is RunRole.COMMENT and "scan:" in run.text for run in block.runs)
        return bool(block.level) or has_mark or not digits.isdisjoint(_digits(block.text))

    kept = tuple(block for block in paper.blocks if isinstance(block, Paragraph) and is_kept(block))
    manuscript = Manuscript(replace(paper, blocks=kept))
    return manuscript, find_numerals(manuscript)


class Repeats:
    def __init__(
        self, paper: Document, grids: Sequence[NumberGrid], manuscript: Manuscript, numerals: Sequence[Numeral]
    ):
        self._paper, self._manuscript = paper, manuscript
        self._numerals = [
            part
            for numeral in numerals
            for part in (numeral.halves if numeral.is_loose else [numeral])
            if part.is_listed and not (part.block.cell or part.block.is_heading) and _number(part)
        ]
        self._cells: dict[str, list[tuple[NumberGrid, Cell]]] = defaultdict(list)
        for grid in grids:
            for cell in grid.cells:
                for digits in _digits(cell.reading):
                    self._cells[digits].append((grid, cell))
        self._views = {f"{at} {axis}": (grid, axis) for at, grid in enumerate(grids) for axis in ("row", "column")}
        self._places = {grid: at for at, grid in enumerate(grids)}
        self._names = NameFinder(manuscript, numerals, self._labels_of)
        self._words = cache(lambda span: f" {' '.join(tokens(manuscript.text[slice(*span)]))} ")

    def __iter__(self) -> Iterator[InText]:
        sentences = defaultdict(list)
        for numeral in self._numerals:
            sentences[self._manuscript.sentence(numeral.start, numeral.end)].append(numeral)
        for span, numerals in sentences.items():
            tied = {numeral: found for numeral in numerals if (found := self._cell_of(numeral, span))}
            for numeral in numerals:
                if found := tied.get(numeral):
                    yield self._in_text(numeral, span, found)
                elif tied and (found := self._nearly(numeral, span, list(tied.values()))):
                    yield self._in_text(numeral, span, found, NEAR)

    def _same_value(self, numeral: Numeral) -> list[Found]:
        number, cells = _number(numeral), self._cells.get(min(_digits(numeral.text), default=""), [])
        slots = ((grid, slot) for grid, cell in cells[:MOST_ALIKE] for slot in grid.slots(cell))
        return [(grid, slot) for grid, slot in slots if number and _times(number, slot.number)]

    def _cell_of(self, numeral: Numeral, span: tuple[int, int]) -> Found | None:
        """The one cell that the sentence names best. A short number needs both its row and its column."""
        scored = []
        for grid, slot in self._same_value(numeral):
            assert slot.cell
            named = [self._named(labels, span) for labels in (slot.cell.row, slot.cell.column)]
            is_result = slot in grid.values(slot.cell) or (slot.claim and slot.claim.relation)
            is_enough = all(named) or (any(named) and _significant_digits(numeral.text) > 2)
            if is_result and is_enough and not self._is_contradicted(numeral, grid, slot.cell):
                scored.append(((all(named), sum(named)), grid, slot))
        best = [(grid, slot) for score, grid, slot in scored if score == max(each[0] for each in scored)]
        addresses = {slot.labels for _, slot in best}
        figures = {slot.claim.figure for _, slot in best if slot.claim and slot.claim.figure}
        return min(best, key=lambda found: not found[1].claim) if len(addresses) == 1 and len(figures) < 2 else None

    def _named(self, labels: Iterable[str], span: tuple[int, int]) -> int:
        """How many of these labels stand in the sentence."""
        words = self._words(span)
        return sum(any(f" {name} " in words or f" {name}s " in words for name in _spellings(label)) for label in labels)

    def _is_contradicted(self, numeral: Numeral, grid: NumberGrid, cell: Cell) -> bool:
        """The name that stands beside it is another row's or column's."""
        for axis, labels in (("row", cell.row), ("column", cell.column)):
            view = f"{self._places[grid]} {axis}"
            if labels and self._names.other_than(view, {"system": labels[-1 if axis == "column" else 0]}, numeral):
                span = self._manuscript.sentence(numeral.start, numeral.end)
                # Several measures are often named before their values, in any order.
                return axis == "row" or not self._named(labels[-1:], span)
        return False

    def _labels_of(self, view: str) -> dict[str, str]:
        grid, axis = self._views[view]
        lines = (grid.down if axis == "row" else grid.across).labels.values()
        names = {labels[-1 if axis == "column" else 0] for labels in lines if labels}
        return {name: name for name in sorted(names) if _spellings(name)}

    def _nearly(self, numeral: Numeral, span: tuple[int, int], tied: Sequence[Found]) -> Found | None:
        """A cell in the named row of a repeated cell, and in a named column, that nothing else repeats."""
        number = _number(numeral)
        if not number or not number.places or self._same_value(numeral):
            return None
        taken = {slot for _, slot in tied}
        for grid, other in (found for found in tied if found[1].cell and self._named(found[1].cell.row, span)):
            for cell in grid.across.line_of(other).values():
                for slot in grid.values(cell) if self._named(cell.column[-1:], span) else ():
                    is_near = abs(slot.number.value - number.value) <= NEARLY * abs(slot.value)
                    is_free = slot not in taken and not self._is_contradicted(numeral, grid, cell)
                    if slot.number.step == number.step and is_near and is_free:
                        return grid, slot
        return None

    def _in_text(self, numeral: Numeral, span: tuple[int, int], found: Found, excuse: str = "") -> InText:
        (grid, slot), printed = found, numeral.printed
        assert printed and slot.planned
        words = f"{slot.number.text} in {grid.planned.name} ({excerpt(slot.planned.address, 100)})"
        times = _times(printed.numbers[0], slot.number) or 1
        relation = Relation(Rule.REPEAT, (Term(slot.number, grid.table, slot.cell, slot.claim),), words, times)
        where, place = f"The text, {self._manuscript.name_of(numeral.place)}", str(numeral.place)
        groups = (Group("numeral", numeral.start),)
        claim = Claim("", printed, where, place, groups, chosen_by=ChosenBy.VALUE, relation=relation, excuse=excuse)
        return InText(self._paper, numeral, readable(self._manuscript.text[slice(*span)]), claim)


def _number(numeral: Numeral) -> Number | None:
    number = numeral.printed and numeral.printed.single
    return number if number and number.role is Role.VALUE and len(numeral.readings) == 1 else None


def _significant_digits(text: str) -> int:
    digits = re.sub(r"\D", "", text).lstrip("0")
    return len(digits if "." in text else digits.rstrip("0"))


def _digits(text: str) -> set[str]:
    """Of each number, without its point, so that 0.734 and 73.4% have the same."""
    return {digits.replace(".", "").replace(",", "").lstrip("0") for digits in _DIGITS.findall(text)}


def _times(said: Number, cell: Number) -> int:
    """1 if it is the cell's number, 100 if it is that as a percentage, and otherwise 0."""
    if cell.bound or (said.unit and cell.unit and said.unit.scale != cell.unit.scale):
        return 0
    options = (1, 100) if said.unit is PERCENT and not cell.unit and abs(cell.value) <= 1 else (1,)
    return next((by for by in options if (said.value, said.step) == (by * cell.value, by * cell.step)), 0)


@cache
def _spellings(label: str) -> tuple[str, ...]:
    """A label whole and without what it has in brackets, as words. "Ours" is also "our", and "Avg" is "average"."""
    names = {" ".join(tokens(text)) for text in (label, re.sub(r"\(.*?\)", "", label))}
    short = {"ours": "our", "avg": "average", "acc": "accuracy", "prec": "precision", "rec": "recall"}
    names |= {short[name] for name in names if name in short}
    is_name = re.compile(r"[^\W\d]{2}|[^\W\d] \d").search
    return tuple(name for name in sorted(names) if is_name(name) and name not in _PLAIN_WORDS)
