"""From ties to a package: one import for each family in use, and a label for each cell that is tied."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from recompute.document import Cell, Document
from recompute.engine.workspace import Workspace
from recompute.errors import InputError, excerpt
from recompute.format.tables import csv_text
from recompute.plan import labels
from recompute.plan.addresses import addresses
from recompute.plan.claims_file import guarded
from recompute.plan.labels import Meaning, table_number
from recompute.printed.number import ENDS, Role
from recompute.repository.importing import DraftPackage
from recompute.repository.matches import Match, Settled
from recompute.repository.printed import SoughtTable
from recompute.repository.selecting import NamedRows
from recompute.survey.family import Family
from recompute.survey.walking import PassedOver

# Of one import. The database parses a JSON row again for each column, and holds every parse.
MOST_COLUMNS = 16


@dataclass(eq=False)
class Link:
    """One cell and its figure."""

    paper: Document
    printed: SoughtTable
    cell: Cell
    address: str
    tie: Match
    meaning: Meaning = Meaning()  # noqa: RUF009
    # What the search expects the figure to be.
    value: float = 0

    @property
    def entry(self) -> labels.Entry:
        return labels.Entry(self.address, self.meaning, table_number(self.printed.table.number))


def unambiguous(links: Sequence[Link], tables: Mapping[SoughtTable, Document]) -> list[Link]:
    """Panels share their table's number, so one label ties all their cells of one address. It must suit them all."""
    uses = Counter(
        (paper, each.table.number, at) for each, paper in tables.items() for at in addresses(each.table).values()
    )
    places = {link: (link.paper, link.printed.table.number, link.address) for link in links}
    figures = {link: (link.tie.entry.rows, link.tie.entry.quantity, *link.tie[1:]) for link in links}
    alike = Counter((places[link], figures[link]) for link in links)
    return [link for link in links if uses[places[link]] == alike[places[link], figures[link]]]


def links_of(paper: Document, printed: SoughtTable, settled: Settled) -> Iterator[Link]:
    """A cell that holds only an interval belongs to the mean on its left."""
    ties, known = {printed.cells[place]: tie for place, tie in settled.ties.items()}, addresses(printed.table)
    before: Cell | None = None
    for cell in printed.table.numeric_cells:
        tie = None if cell.doubt else ties.get(cell)
        if cell.printed.roles == ENDS and before in ties and before.top == cell.top and "CI" in " ".join(cell.column):
            tie = None if ties[before].entry.is_summary or ties[before].entry.quantity.metric == "sum" else ties[before]
        if tie:
            yield Link(paper, printed, cell, known[cell], tie)
        before = cell


def import_links(draft: DraftPackage, links: Sequence[Link], passed: PassedOver) -> list[Link]:
    """Those whose import succeeded, each with its meaning."""
    together: dict[tuple[Family, bool, bool, int], list[Link]] = defaultdict(list)
    columns: dict[Family, dict[object, int]] = defaultdict(dict)
    for link in links:
        entry = link.tie.entry
        is_over_runs = any(key.name == "file, over its runs" for key in entry.grid.grouping.keys)
        family, column = entry.family, entry.quantity.column
        place = columns[family].setdefault(column, len(columns[family]))
        together[family, column is None, is_over_runs, 0 if family.is_whole_files else place // MOST_COLUMNS].append(
            link
        )
    done = []
    for (family, *_), own in together.items():
        series = _named(own)
        totals = [
            replace(s, column=q.below, divisor=1)
            for k, s in zip(own, series, strict=True)
            if (q := k.tie.entry.quantity).below
        ]
        try:
            study = draft.add(family, list(dict.fromkeys([*series, *totals])))
        except InputError as error:
            passed.add("the import refused it", f"{family.files[0].name} ({draft.cause(error)})")
            continue
        for link, each in zip(own, series, strict=True):
            quantity = link.tie.entry.quantity
            keys = {"system": each.system, **({"scorer": each.scorer} if each.column else {}), **dict(quantity.keys)}
            keys |= {"to": quantity.below.name} if quantity.below else {}
            link.meaning = Meaning(quantity.metric, keys, study, chosen_by=link.tie.chosen_by)
            times, plus = each.rescaling
            link.value = (link.tie.entry.value * times + plus) / (1 if quantity.is_count else each.divisor)
        done += own
    return done


def _named(links: Sequence[Link]) -> list[NamedRows]:
    """A group is called after the first cell that shows it. Two cells of one table never share a figure."""
    names: dict[object, str] = {}
    used: set[str] = set()
    shown: dict[object, int] = defaultdict(int)
    series = []
    for link in links:
        entry, cell = link.tie.entry, link.cell
        quantity, grouping = entry.quantity, entry.grid.grouping
        shown[link.printed, grouping, entry.group, quantity] += 1
        identity = grouping, entry.group, quantity.pairing, shown[link.printed, grouping, entry.group, quantity]
        if identity not in names:
            row, whole = (excerpt(" ".join(" ".join(each).split()), 80) for each in (cell.row, cell.row + cell.column))
            numbered = (f"{whole or 'rows'} #{number}" for number in range(2, len(used) + 3))
            free = (name for each in ([row, whole], numbered) for name in each if name[:1].isalnum() or "#" in name)
            names[identity] = next(name for name in free if name.casefold() not in used)
            used.add(names[identity].casefold())
        number = cell.printed.number(Role.VALUE)
        has_unit = number and number.unit and not cell.printed.number(Role.DENOMINATOR) and quantity.column
        divisor = float(number.unit.scale) / link.tie.factor if has_unit and number and number.unit else 1
        series.append(
            NamedRows(
                names[identity], grouping, entry.group, quantity.column, quantity.pairing, divisor, link.tie.rescaling
            )
        )
    return series


def is_as_found(link: Link, workspace: Workspace) -> bool:
    """The search counts in its own way. A tie holds only if the import and the engine give the same value."""
    meaning = link.meaning
    try:
        figure = workspace.study(meaning.study).figure(meaning.metric, **meaning.keys)
    except InputError:
        return False
    value = figure.value
    return value is not None and math.isclose(float(value), link.value, rel_tol=1e-6, abs_tol=1e-12)


def labels_text(entries: Iterable[labels.Entry]) -> str:
    rows = [(guarded(each.label), str(m), each.table, m.part, m.chosen_by) for each in entries for m in [each.meaning]]
    return csv_text([("label", "means", "table", "part", "chosen_by"), *rows])
