"""The grid of a grouping: means, counts and the like of every column of numbers. The engine checks those in use."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from recompute.repository.deriving import complements, of_two_answers, shortfall
from recompute.repository.grid import Grouping, Quantities, Quantity, ValueGrid
from recompute.survey import roles
from recompute.survey.family import Codes, Family, FamilyColumn, Numbers
from recompute.survey.memory import remembered

MOST_RATIOS = 120
_ADDITIVE = re.compile("cost|time|sec|duration|usd", re.IGNORECASE)
_ERRORS = "error wer cer failure"
_SD = r"(?<![a-z])(std|sd|stdev)(?![a-z])|deviation", "std sd stdev standard deviation"
# Each statistic: the words that ask for it, where it is not always tried, and those that name it.
STATISTICS = {
    "mean": ("", ""),
    "scored_items": ("", "n count total number samples items episodes size support"),
    "sum": ("", "sum total"),
    "median": (r"median|\bp50\b", "median p50"),
    "sd": _SD,
    "population_sd": _SD,
    "stderr": (r"\b(se|sem|stderr|standard error)\b", "se sem stderr standard error"),
    "min": (r"\b(min|minimum)\b", "min minimum"),
    "max": (r"\b(max|maximum|peak)\b", "max maximum peak"),
}


class _Cells(NamedTuple):
    """A family's columns of numbers; and for each of their cells its row, its column and its number."""

    columns: list[FamilyColumn]
    rows: Codes
    places: Codes
    numbers: Numbers


def statistics_for(labels: Sequence[str], caption: str) -> tuple[str, ...]:
    """A maximum in a caption is more often a setting than what the cells show."""
    text = " ".join(labels).lower()
    said = dict.fromkeys(STATISTICS, f"{text} {caption.lower()}") | {"min": text, "max": text}
    return tuple(name for name, (pattern, _) in STATISTICS.items() if re.search(pattern, said[name]))


def cost_of(family: Family) -> int:
    return len(_cells(family).rows)


@remembered(256)
def _cells(family: Family) -> _Cells:
    columns = [column for column in family.columns.values() if column.is_measure]
    if not family.is_whole_files:
        columns += [
            shortfall(columns[b], columns[a])
            for a, b in _parts(columns)
            if roles.plays(columns[a].name, "score") and columns[a].numbers.max() > 1
        ]
        columns += [*complements(family), *of_two_answers(family)]
    if not columns:
        return _Cells([], np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0))
    rows, numbers = np.concatenate([c.rows for c in columns]), np.concatenate([c.numbers for c in columns])
    places = np.repeat(np.arange(len(columns)), [len(column.rows) for column in columns])
    is_given = ~np.isnan(numbers)
    return _Cells(columns, rows[is_given], places[is_given], numbers[is_given])


@remembered(256)
def _ratios(family: Family) -> list[tuple[int, int]]:
    return [] if family.is_whole_files else _parts(_cells(family).columns)


def _parts(columns: list[FamilyColumn]) -> list[tuple[int, int]]:
    """Pairs of counts that stand side by side, where the first is a part of the second."""
    counts = [(at, c) for at, c in enumerate(columns[:MOST_RATIOS]) if c.kind == "number" and c.is_whole]
    totals = [(at, column) for at, column in counts if roles.plays(column.name, "total") and not column.formula]
    pairs = (
        (above, below)
        for below, total in totals
        for above, part in counts
        if part.name.rpartition(".")[0] == total.name.rpartition(".")[0] and np.array_equal(part.rows, total.rows)
        if 0 < np.nansum(part.numbers) < np.nansum(total.numbers) and not roles.plays(part.name, "item")
        if (part.numbers > total.numbers).mean() < 0.1 and (not part.formula or part.formula.operands[0] is total)
    )
    return sorted(pairs, key=lambda pair: not roles.plays(columns[pair[0]].name, "score"))[:MOST_RATIOS]


@remembered(256)
def _quantities(family: Family, statistics: tuple[str, ...]) -> Quantities:
    columns, under = _cells(family).columns, "" if family.is_whole_files else (family.rows or "").rpartition("}")[2]
    found = Quantities(
        Quantity(name, f"{under * (column.name == 'value')} {column.called} {STATISTICS[name][1]}", column)
        for name in statistics
        for column in columns
    )
    found += (
        Quantity("ratio", f"{columns[a].name} rate {_ERRORS * bool(columns[a].formula)}", columns[a], below=columns[b])
        for a, b in _ratios(family)
    )
    return found


@remembered(48)
def grid_of(grouping: Grouping, statistics: tuple[str, ...]) -> ValueGrid:
    family = grouping.family
    statistics = statistics[:1] if family.is_whole_files else statistics
    columns, rows, places, numbers = _cells(family)
    width = len(columns)
    cell = grouping.codes[rows] * width + places
    if len(grouping.firsts) * width <= 4 * len(cell):
        is_held = np.bincount(cell) > 0
        pairs, pair = np.flatnonzero(is_held), (np.cumsum(is_held) - 1)[cell]
    else:
        pairs, pair = np.unique(cell, return_inverse=True)
    group, column = np.divmod(pairs, width)
    with np.errstate(all="ignore"):
        given = _statistics(pair, numbers, statistics)
    sizes = given["scored_items"].astype(np.intp)
    is_measured = ~np.array([roles.plays(c.name, "item") or roles.plays(c.name, "run") for c in columns])[column]
    # The same number on every row is a summary, unless it may be that all are right or all are wrong.
    is_stated = (sizes == 1) | ((given["min"] == given["max"]) & ~np.isin(given["min"], (0, 1)))
    # So it is only where that holds for all of a column's groups, as far as its other statistics go.
    is_several = (sizes > 1) & (np.bincount(column, ~is_stated, width) > 0)[column]
    is_stated &= ~is_several
    kept = {
        "mean": is_measured & ((sizes == 1) | ~is_stated | (family.size > 5_000)),
        "scored_items": is_several,
        "sum": is_measured
        & is_several
        & np.array([c.is_whole or bool(_ADDITIVE.search(c.name)) for c in columns])[column],
    }
    parts = [
        (group[keep], column[keep] + place * width, given[name][keep], sizes[keep], is_stated[keep] & (name == "mean"))
        for place, name in enumerate(statistics)
        for keep in [kept.get(name, is_measured & is_several)]
    ]
    for place, (above, below) in enumerate(_ratios(family), len(statistics) * width):
        ours, theirs = np.flatnonzero(column == above), np.flatnonzero(column == below)
        if np.array_equal(sizes[ours], sizes[theirs]):
            keep = (given["sum"][theirs] > 0) & (sizes[ours] > 1)
            ours, theirs = ours[keep], theirs[keep]
            ratios = given["sum"][ours] / given["sum"][theirs]
            parts.append((group[ours], np.full(len(ours), place), ratios, sizes[ours], np.zeros(len(ours), bool)))
    return ValueGrid(grouping, _quantities(family, statistics), *map(np.concatenate, zip(*parts, strict=True)))


def _statistics(pair: Codes, numbers: Numbers, asked: tuple[str, ...]) -> dict[str, Numbers]:
    """Of the numbers that share a value of `pair`."""
    sizes, sums = np.bincount(pair), np.bincount(pair, numbers)
    given = {"scored_items": sizes.astype(float), "sum": sums, "mean": sums / sizes}
    given |= {"min": np.full(len(sizes), np.inf), "max": np.full(len(sizes), -np.inf)}
    np.minimum.at(given["min"], pair, numbers)
    np.maximum.at(given["max"], pair, numbers)
    if "median" in asked:
        ordered, starts = numbers[np.lexsort((numbers, pair))], np.cumsum(sizes) - sizes
        given["median"] = (ordered[starts + (sizes - 1) // 2] + ordered[starts + sizes // 2]) / 2
    if "sd" in asked or "stderr" in asked:
        squares = np.bincount(pair, (numbers - given["mean"][pair]) ** 2)
        given |= {"sd": np.sqrt(squares / (sizes - 1)), "population_sd": np.sqrt(squares / sizes)}
        given["stderr"] = given["sd"] / np.sqrt(sizes)
    return given
