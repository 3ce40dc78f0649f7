"""The figures that have a numeral's value. That is a lead for a reviewer, never a check."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from recompute.audit.claims import Claim
from recompute.audit.comparison import COMPATIBLE, CONFIRMED, compare
from recompute.audit.printed import Counts, Quantity, Range
from recompute.engine.figure import Figure
from recompute.engine.study import Study
from recompute.errors import InputError
from recompute.scan.manuscript import words
from recompute.scan.numerals import Numeral, parsed
from recompute.statistics.rounding import exact

# Of the figures that share one value, so that a numeral such as 0 costs no more than another.
MOST_TRIED = 60
MOST_OFFERED = 5
PARTS = ("", "numerator", "denominator", "low", "high")


@dataclass(frozen=True)
class Candidate:
    figure: Figure
    part: str = ""
    scale: str = ""

    def __str__(self) -> str:
        details = ", ".join(filter(None, (self.part, self.scale)))
        return self.figure.name + (f" ({details})" if details else "")


class FigureIndex:
    def __init__(self, studies: Sequence[Study]) -> None:
        self._counts: dict[object, list[Figure]] = defaultdict(list)
        self._sorted: dict[str, list[tuple[float, Figure]]] = {part: [] for part in PARTS}
        for figure in (figure for study in studies for figure in study.figures()):
            self._counts[figure.numerator, figure.denominator].append(figure)
            ends = (figure.interval.low, figure.interval.high) if figure.interval else (None, None)
            for part, value in zip(PARTS, (figure.value, figure.numerator, figure.denominator, *ends), strict=True):
                if value is not None and not isinstance(value, str):
                    self._sorted[part].append((float(value), figure))
        for entries in self._sorted.values():
            entries.sort(key=_value)
        self._settings = {
            exact(value): name
            for study in studies
            for settings in study.settings.values()
            for name, given in settings.items()
            for value in (given if isinstance(given, list | tuple) else [given])
            if isinstance(value, int | float | Fraction) and not isinstance(value, bool)
        }
        self._found: dict[tuple[str, bool], list[tuple[Candidate, set[str], set[str]]]] = {}

    def offer(self, numeral: Numeral, nearby: set[str]) -> list[Candidate]:
        """The likeliest first: values before parts, then by the words of its name that stand near the numeral."""
        text = numeral.readings[-1] if isinstance(parsed(numeral.readings[-1]), Counts) else numeral.readings[0]
        key = text, numeral.cell is not None or "." in text
        if key not in self._found:
            self._found[key] = [
                (found, set(words(found.figure.metric)), set(words(" ".join(found.figure.keys.values()))))
                for found in self._near(*key)
                if _agrees(text, found)
            ]
        ranked = sorted(
            self._found[key],
            key=lambda entry: (
                -len(nearby & (entry[1] | entry[2])) + bool(entry[0].part) + bool(entry[0].scale),
                len(entry[2] - nearby),
            ),
        )
        return [candidate for candidate, _, _ in ranked[:MOST_OFFERED]]

    def setting(self, numeral: Numeral) -> str | None:
        """The name of a declared setting with this value."""
        printed = numeral.printed
        return self._settings.get(printed.value) if isinstance(printed, Quantity) and not printed.mark else None

    def _near(self, text: str, may_be_percent: bool) -> Iterator[Candidate]:
        printed = parsed(text)
        if isinstance(printed, Counts):
            counted = self._counts.get((printed.numerator.value, printed.denominator.value), [])
            yield from map(Candidate, counted[:MOST_TRIED])
        elif isinstance(printed, Range | Quantity):
            quantity = printed.low if isinstance(printed, Range) else printed
            scales = {"": quantity.mark.scale if quantity.mark else Fraction(1)}
            if may_be_percent and not quantity.mark:
                scales["percent"] = Fraction(100)
            for scale, factor in scales.items():
                if isinstance(printed, Range):
                    yield from (Candidate(figure, "", scale) for figure in self._between("low", quantity, factor))
                else:
                    for part in PARTS:
                        yield from (Candidate(figure, part, scale) for figure in self._between(part, quantity, factor))

    def _between(self, part: str, quantity: Quantity, factor: Fraction) -> list[Figure]:
        if max(abs(quantity.value), quantity.step) > 1e300:
            return []
        # A small whole number is a count. Taken as rounded, it would match every ratio near it.
        is_count = quantity.step == 1 and factor == 1 and abs(quantity.value) < 100
        centre = float(quantity.value / factor)
        margin = float(0 if is_count else quantity.step / factor / 2) + abs(centre) * 1e-11
        entries = self._sorted[part]
        first = bisect_left(entries, centre - margin, key=_value)
        last = min(first + MOST_TRIED, bisect_right(entries, centre + margin, key=_value))
        return [figure for _, figure in entries[first:last]]


def _value(entry: tuple[float, Figure]) -> float:
    return entry[0]


def _agrees(text: str, candidate: Candidate) -> bool:
    if candidate.scale and candidate.figure.unit == "number":
        return False
    try:
        verdict = compare(Claim("", text, part=candidate.part, scale=candidate.scale), candidate.figure).verdict
    except InputError:
        # The numeral's unit is not the figure's.
        return False
    return verdict in (CONFIRMED, COMPATIBLE)
