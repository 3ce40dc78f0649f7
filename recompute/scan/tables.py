"""The numerals of table cells that are tied to figures by their labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from recompute.audit.claims import Claim
from recompute.audit.printed import parse_printed
from recompute.document import Cell
from recompute.engine.printing import PrintedTable
from recompute.paper.model import BoundCell, BoundTable
from recompute.scan.manuscript import Manuscript, words
from recompute.scan.numerals import Numeral, digits_of


def cell_claims(
    tables: Sequence[BoundTable], numerals: Sequence[Numeral], taken: set[Cell | None]
) -> dict[Claim, list[Numeral]]:
    """A cell that a claim of the author's already checks is `taken`, and left to that claim."""
    by_cell = defaultdict(list)
    for numeral in numerals:
        if numeral.block.cell and numeral.is_listed:
            by_cell[numeral.block.cell].append(numeral)
    found: dict[Claim, list[Numeral]] = {}
    for bound in (bound for table in tables for bound in table.cells if bound.cell not in taken):
        if by_cell[bound.cell]:
            found |= _shared_out(bound, by_cell[bound.cell])
    return found


def _shared_out(bound: BoundCell, numerals: Sequence[Numeral]) -> dict[Claim, list[Numeral]]:
    left = {numeral: Counter(digits_of(numeral.printed)) for numeral in numerals}
    found: dict[Claim, list[Numeral]] = {}
    for claim in bound.claims:
        wanted, found[claim] = Counter(digits_of(parse_printed(claim.printed))), []
        for numeral in numerals:
            if shared := wanted & left[numeral]:
                wanted, left[numeral] = wanted - shared, left[numeral] - shared
                found[claim].append(numeral)
    return found


def no_results(tables: Sequence[BoundTable]) -> set[Cell]:
    """The cells that the labels file sets aside, and the labels that name a checked cell's figure."""
    cells = {bound.cell for table in tables for bound in table.cells if bound.is_skipped}
    for table in tables:
        checked = [bound for bound in table.cells if bound.claims]
        used = {
            label for bound in checked for label in (*bound.cell.row, *bound.cell.column) if label not in bound.ignored
        }
        used |= {title for bound in checked for title in bound.cell.row_titles}
        cells |= {cell for row in table.table.rows for cell in row if cell.is_label and cell.text in used}
    return cells


def own_remarks(manuscript: Manuscript, numerals: Sequence[Numeral], tables: Iterable[PrintedTable]) -> set[Numeral]:
    """The numerals in sentences that `recompute tables` would print again today, word for word."""
    written = " | ".join(" ".join(words(text)) for table in tables for text in (table.title, *table.notes))
    found = set()
    for numeral in (numeral for numeral in numerals if numeral.block.cell is None):
        sentence = words(manuscript.text[slice(*manuscript.sentence(numeral.start, numeral.end))])
        if len(sentence) > 3 and f" {' '.join(sentence)} " in f" {written} ":
            found.add(numeral)
    return found
