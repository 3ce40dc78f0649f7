"""How a table prints its figures: as percentages or not, and what follows ±. Each is decided once, and stated."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from recompute.audit.claims import Claim
from recompute.audit.parts import agrees, compare
from recompute.audit.printed import Quantity, Range, parse_printed
from recompute.engine.figure import Figure
from recompute.engine.mistakes import tried
from recompute.engine.study import Study
from recompute.errors import InputError, excerpt, listing
from recompute.paper.labels import Meaning
from recompute.paper.model import BoundCell, BoundTable
from recompute.paper.numbers import Numbers, numbers_of, shows
from recompute.paper.spreads import Spread, spreads_for

PLAIN, PERCENT, COUNT, MILLISECONDS = "plain", "percent", "count", "ms"
WORDS = {PERCENT: "percentages", COUNT: "counts", MILLISECONDS: "milliseconds"}
# With fewer cells than this, a column follows the others of its metric.
ENOUGH_VOTES = 3
# The cells on which each meaning of ± is tried.
MOST_TRIED = 24


@dataclass
class _Entry:
    bound: BoundCell
    figure: Figure
    numbers: Numbers
    form: str = PLAIN
    has_spread: bool = False

    def claim(self, figure: Figure, printed: str, part: str = "") -> Claim:
        is_percent = self.form == PERCENT or "%" in self.numbers.value + self.numbers.second
        scale = "percent" if is_percent else "ms" if self.form == MILLISECONDS else ""
        return Claim(figure.name, printed, part=part, scale="" if "%" in printed else scale)


def make_claims(table: BoundTable, studies: Mapping[str, Study], second: Meaning | None) -> None:
    entries = []
    for bound, figure in table.tied:
        if numbers := numbers_of(bound.cell.reading):
            entries.append(_Entry(bound, figure, numbers))
        else:
            bound.unbind("it is not one plain number. If it is several, the labels file can name each: wins; losses")
    entries = _without_shares(entries)
    table.assumptions += _decide_deviations(entries, studies)
    _decide_forms(entries)
    for entry in entries:
        entry.bound.claims = list(_claims(entry))
    table.assumptions += [*_main_metrics(entries), *_forms(entries)]
    paired = [entry for entry in entries if entry.numbers.second]
    is_second_aside = bool(second and second.is_no_result)
    if paired and not is_second_aside:
        table.assumptions += _add_spreads(paired, spreads_for(second, table.table.caption), studies)
    for entry in entries:
        is_second_left = entry.numbers.second and not is_second_aside and not entry.has_spread
        entry.bound.is_partial = bool(entry.numbers.rest or is_second_left)
    if unread := [entry.numbers.rest for entry in entries if entry.numbers.rest]:
        table.assumptions.append(f"Further numbers in a cell, such as {excerpt(unread[0])}, are not checked.")
    for entry in entries:
        try:
            if entry.bound.claims:
                compare(entry.bound.claims[0], entry.figure)
        except InputError as error:
            entry.bound.unbind(error.messages[0].rstrip("."))


def _claims(entry: _Entry) -> Iterator[Claim]:
    numbers, figure = entry.numbers, entry.figure
    if numbers.counts:
        yield Claim(figure.name, numbers.counts, part="numerator" if numbers.counts.isdecimal() else "")
    part = entry.bound.part or ("numerator" if entry.form == COUNT else "")
    if numbers.value and part in ("numerator", "denominator"):
        yield Claim(figure.name, numbers.value, part=part)
    elif numbers.value:
        yield entry.claim(figure, numbers.value, part)
    if numbers.interval:
        yield entry.claim(figure, numbers.interval)


def _by_column(entries: Iterable[_Entry]) -> Iterable[list[_Entry]]:
    """A column's cells of one metric."""
    columns: dict[object, list[_Entry]] = defaultdict(list)
    for entry in entries:
        columns[entry.bound.cell.left, entry.figure.metric].append(entry)
    return columns.values()


def _without_shares(entries: Sequence[_Entry]) -> list[_Entry]:
    """A column of percentages is not the count that its heading spells, as with "Tie (%)"."""
    for column in _by_column(entry for entry in entries if entry.figure.unit == "count"):
        whole = [e for e in column if isinstance(e.figure.value, int | float) and e.figure.value % 1 == 0]
        printed = [entry.numbers.quantity for entry in whole if entry.numbers.value]
        fractions = sum(bool(each and (each.value % 1 or (each.mark and each.mark.scale == 100))) for each in printed)
        is_headed = any(map(_says_percent, column[0].bound.cell.column)) and not column[0].numbers.counts
        for entry in column if is_headed or 2 * fractions > len(column) else ():
            entry.bound.unbind(f"its column holds shares or averages, and {entry.figure.metric} is a count")
    return [entry for entry in entries if entry.bound.figure]


def _says_percent(label: str) -> bool:
    return "%" in label.replace("95%", "")


def _decide_deviations(entries: Sequence[_Entry], studies: Mapping[str, Study]) -> Iterator[str]:
    """A column headed "SD" may be over items or over runs. Like ±, it is whichever fits most of its cells."""

    def fits(entry: _Entry, figure: Figure | None) -> bool:
        return bool(figure and entry.numbers.quantity and shows(entry.numbers.quantity, figure))

    for column in _by_column(entry for entry in entries if entry.figure.metric == "sd"):
        pairs = [(e, tried(studies[e.figure.study], "mean", e.figure.keys | {"runs": "sd"})) for e in column]
        over_items = sum(fits(entry, entry.figure) for entry in column)
        if all(figure for _, figure in pairs) and sum(fits(*pair) for pair in pairs) > max(over_items, len(column) / 2):
            for entry, figure in pairs:
                entry.figure = entry.bound.figure = figure or entry.figure
            heading = " ".join(column[0].bound.cell.column)
            yield f"The standard deviations under {heading} are read as over runs, which fits most of them."


def _decide_forms(entries: Sequence[_Entry]) -> None:
    """By the size of the numbers, not by whether they agree, so that a misprint cannot choose its own reading."""

    def measure(entry: _Entry) -> tuple[str, ...]:
        return entry.figure.study, entry.figure.metric, entry.figure.keys.get("scorer", "")

    def column(entry: _Entry) -> tuple[str, ...]:
        return *measure(entry), str(entry.bound.cell.left)

    def unit(entry: _Entry) -> tuple[str, ...]:
        return (entry.figure.unit,)

    groupings: tuple[Callable[[_Entry], tuple[str, ...]], ...] = (column, measure, unit)
    votes: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for entry in entries:
        for grouping in groupings:
            votes[grouping(entry)].update(_nearest_forms(entry))
    for entry in entries:
        possible = _sizes(entry)
        tallies = [{form: votes[grouping(entry)][form] for form in possible} for grouping in groupings]
        deciding = next((tally for tally in tallies if max(tally.values()) >= ENOUGH_VOTES), tallies[1])
        entry.form = max(possible, key=lambda form: (deciding[form], tallies[0][form]))
        if PERCENT in possible and any(map(_says_percent, entry.bound.cell.column)):
            entry.form = PERCENT


def _sizes(entry: _Entry) -> dict[str, float]:
    """What the cell would show in each form that suits it."""
    figure, quantity = entry.figure, entry.numbers.quantity
    is_marked = quantity.mark if quantity else "%" in entry.bound.cell.reading
    if figure.value is None or isinstance(figure.value, str) or is_marked or entry.bound.part.endswith("ator"):
        return {PLAIN: 0}
    sizes = {PLAIN: (value := abs(float(figure.value)))}
    if figure.unit in ("rate", "difference") or (figure.unit == "number" and (value <= 1 or figure.full_marks != 1)):
        sizes[PERCENT] = 100 * value / float(figure.full_marks)
    if figure.unit == "seconds":
        sizes[MILLISECONDS] = 1000 * value
    if figure.unit == "rate" and isinstance(figure.numerator, int) and quantity and quantity.step == 1:
        sizes[COUNT] = figure.numerator
    return sizes


def _nearest_forms(entry: _Entry) -> list[str]:
    shown = parse_printed(entry.numbers.value or entry.numbers.interval)
    shown = shown.high if isinstance(shown, Range) else shown
    printed, sizes = abs(float(shown.value)) if isinstance(shown, Quantity) else 0, _sizes(entry)
    if not printed or not sizes[PLAIN]:
        return []
    gaps = {form: abs(math.log((size or 1e-9) / printed)) for form, size in sizes.items()}
    return [form for form, gap in gaps.items() if gap <= min(gaps.values()) + 1e-9]


def _main_metrics(entries: Iterable[_Entry]) -> Iterator[str]:
    for metric in dict.fromkeys(entry.figure.metric for entry in entries if entry.bound.is_main_metric):
        yield f"Where no label names a metric, it is the method's main one, {metric}."


def _forms(entries: Sequence[_Entry]) -> Iterator[str]:
    for form, words in WORDS.items():
        if chosen := [entry for entry in entries if entry.form == form]:
            columns = dict.fromkeys(" ".join(entry.bound.cell.column) for entry in chosen)
            under = "" if len(chosen) == len(entries) or "" in columns else f" under {listing(columns, 4)}"
            yield f"Bare numbers{under} are read as {words}."


def _add_spreads(entries: Sequence[_Entry], spreads: Sequence[Spread], studies: Mapping[str, Study]) -> list[str]:
    """One meaning for the table. Unless the labels or the caption give it, most of the cells must bear it out."""

    def claim(spread: Spread, entry: _Entry) -> tuple[Claim, Figure] | None:
        found = spread.of(studies[entry.figure.study], entry.figure)
        return (entry.claim(found[0], entry.numbers.second, found[1]), found[0]) if found else None

    def holds(spread: Spread, entry: _Entry) -> bool:
        return (made := claim(spread, entry)) is not None and agrees(*made)

    sample = entries[:: math.ceil(len(entries) / MOST_TRIED)]
    best, most = None, -1
    for spread in spreads:
        if most < len(sample) and any(claim(spread, entry) for entry in sample):
            count = sum(holds(spread, entry) for entry in sample)
            best, most = (spread, count) if count > most else (best, most)
    if best is None or not (best.source or 2 * most > len(sample)):
        return ["The second numbers are not checked, as no usual meaning fits most of them. Give ± in the labels file."]
    is_averaged = "runs" in best.keys and _average_runs(entries, studies)
    for entry in entries:
        if made := claim(best, entry):
            entry.bound.claims.append(made[0])
            entry.has_spread = True
    first = " The first is then the mean over the runs." if is_averaged else ""
    return [f"A cell's second number is read as {best.words}, {best.source or 'which fits most of them'}.{first}"]


def _average_runs(entries: Sequence[_Entry], studies: Mapping[str, Study]) -> bool:
    """Beside a spread over runs stands their mean. For an F1, that is not the figure of their rows pooled."""
    is_changed = False
    for entry in (entry for entry in entries if "runs" not in entry.figure.keys):
        pooled = entry.figure
        mean = tried(studies[pooled.study], pooled.metric, pooled.keys | {"runs": "mean"})
        if mean and not math.isclose(float(mean.value or 0), float(pooled.value or 0), abs_tol=1e-12):
            entry.figure = entry.bound.figure = mean
            entry.bound.claims, is_changed = list(_claims(entry)), True
    return is_changed
