"""What a table says beyond its cells: its averages, and what it sets in bold."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction

from recompute.audit.printed import Quantity
from recompute.engine.figure import Figure
from recompute.engine.method import Finding
from recompute.engine.study import Study
from recompute.errors import InputError, plural
from recompute.paper.model import BoundCell, BoundTable
from recompute.paper.numbers import value_of
from recompute.statistics.rounding import rounded

_AVERAGE = re.compile(r"(macro[- ]?)?(avg|average|mean)\.?( ?[↑↓]| ?\(%\))?", re.IGNORECASE)
# Each costs a paired interval.
MOST_BOLD_CELLS = 24

Line = list[tuple[BoundCell, Quantity]]


def table_findings(table: BoundTable, study: Study) -> Iterator[Finding]:
    if table.tied and table.tied[0][1].study == study.name:
        yield from _averages(table)
    yield from _bold(table, study)


def _averages(table: BoundTable) -> Iterator[Finding]:
    rows: dict[object, Line] = defaultdict(list)
    columns: dict[object, Line] = defaultdict(list)
    for bound in table.cells:
        if (quantity := value_of(bound.cell.reading)) and not bound.is_skipped:
            rows[bound.cell.top].append((bound, quantity))
            columns[bound.cell.left].append((bound, quantity))
    wrong = [*(text for line in rows.values() for text in _wrong_averages(line, "column"))]
    wrong += (text for line in columns.values() for text in _wrong_averages(line, "row"))
    if wrong:
        yield Finding(
            "printed_average",
            f"{table.name} has {plural(len(wrong), 'average')} that the printed cells do not give, even allowing for "
            f"their rounding: {'; '.join(wrong[:3])}{'; …' if len(wrong) > 3 else ''}. It may be weighted, or be over "
            "other cells.",
        )


def _wrong_averages(line: Line, axis: str) -> Iterator[str]:
    def labels(bound: BoundCell) -> tuple[str, ...]:
        return tuple(getattr(bound.cell, axis))

    def is_average(bound: BoundCell) -> bool:
        # Beside "SD" and "n", a "Mean" is the result itself.
        is_plain = bound.figure is not None and bound.figure.metric == "mean" and not bound.is_main_metric
        return any(map(_AVERAGE.fullmatch, labels(bound))) and not is_plain

    others = [(bound, quantity) for bound, quantity in line if not is_average(bound)]
    for bound, printed in (pair for pair in line if is_average(pair[0])):
        kept = {label for label in labels(bound) if not _AVERAGE.fullmatch(label)}
        parts = [(b, q) for b, q in others if kept <= set(labels(b))]
        metrics = {b.figure.metric for b, _ in parts if b.figure}
        alike = [(b, q) for b, q in parts if (q.step, q.mark) == (printed.step, printed.mark)]
        choices = [[q for b, q in parts if b.figure], [q for _, q in alike], [q for _, q in parts]]
        fullest = choices[1] if len(choices[1]) > len(choices[0]) else choices[0]
        if len(fullest) > 1 and len(metrics) == 1 and not any(_is_mean(printed, each) for each in choices if each):
            mean = rounded(_mean(fullest), printed.places)
            yield f"{bound.address} is {bound.cell.text}, and its {len(fullest)} cells give {mean}"


def _mean(parts: Sequence[Quantity]) -> Fraction:
    return Fraction(sum(part.value for part in parts), len(parts))


def _is_mean(printed: Quantity, parts: Sequence[Quantity]) -> bool:
    return abs(_mean(parts) - printed.value) <= (printed.step + max(part.step for part in parts)) / 2


def _bold(table: BoundTable, study: Study) -> Iterator[Finding]:
    """Bold is read as "best of the systems". Several bold cells are one group, which must lead the rest."""
    contests: dict[object, list[tuple[BoundCell, Figure]]] = defaultdict(list)
    for bound, figure in table.tied:
        keys = {key: value for key, value in figure.keys.items() if key != "system"}
        if (
            figure.study == study.name
            and "system" in figure.keys
            and "versus" not in keys
            and _value(figure) is not None
        ):
            contests[figure.metric, *keys.items()].append((bound, figure))
    marked = [entries for entries in contests.values() if len({bound.cell.is_bold for bound, _ in entries}) == 2]
    doubts = [doubt for entries in marked[:MOST_BOLD_CELLS] if (doubt := _doubt(entries, study))]
    if doubts:
        tried = f" of the first {MOST_BOLD_CELLS}" if len(marked) > MOST_BOLD_CELLS else ""
        yield Finding(
            "bold_lead",
            f"In {table.name}, the rows do not support the lead of {plural(len(doubts), 'bold cell')}{tried}. "
            + " ".join(doubts[:3])
            + (f" There are {len(doubts) - 3} more." if len(doubts) > 3 else ""),
        )


def _value(figure: Figure) -> float | None:
    return None if figure.value is None or isinstance(figure.value, str) else float(figure.value)


def _doubt(entries: Sequence[tuple[BoundCell, Figure]], study: Study) -> str:
    sign = -1 if study.metrics[entries[0][1].metric][0].is_lower_better else 1
    ranked = sorted(entries, key=lambda entry: -sign * (_value(entry[1]) or 0))
    bound, best = next(entry for entry in ranked if entry[0].cell.is_bold)
    rival = next(figure for other, figure in ranked if not other.cell.is_bold)
    name, versus = f"The bold {bound.cell.text} ({bound.address})", rival.keys["system"]
    if (lead := sign * ((_value(best) or 0) - (_value(rival) or 0))) < 0:
        return f"{name} is behind {versus}."
    try:
        of = {} if best.metric == study.main_metric else {"of": best.metric}
        gap = study.find("difference", **best.keys, versus=versus, **of)
    except InputError:
        return ""
    if gap is None or gap.interval is None or not gap.interval.low <= 0 <= gap.interval.high:
        return ""
    is_percent = "%" in bound.cell.text or any(claim.scale == "percent" for claim in bound.claims)
    scale, unit = (100 / float(best.full_marks), " points") if is_percent else (1, "")
    places = min(4, printed.places) if (printed := value_of(bound.cell.reading)) else 1
    ends = sorted((sign * gap.interval.low, sign * gap.interval.high))
    size, low, high = (rounded(scale * number, places) for number in (lead, *ends))
    return f"{name} leads {versus} by {size}{unit}, with a 95% interval of {low} to {high}."
