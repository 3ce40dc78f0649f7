"""A number as somebody printed it. Its form says what is checked."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache

from recompute import limits


@dataclass(frozen=True)
class Mark:
    """A printed unit: the figure's value is the printed one divided by `scale`."""

    name: str
    scale: Fraction
    form: str
    units: tuple[str, ...]


SHARES = ("rate", "difference", "number")
PERCENT = Mark("percent", Fraction(100), "{}%", SHARES)
POINTS = Mark("points", Fraction(100), "{} points", SHARES)
DOLLARS = Mark("dollars", Fraction(1), "${}", ("dollars", "number"))
SECONDS = Mark("seconds", Fraction(1), "{} s", ("seconds", "number"))
MILLISECONDS = Mark("ms", Fraction(1000), "{} ms", ("seconds",))
MINUTES = Mark("minutes", Fraction(1, 60), "{} minutes", ("seconds",))
MARKS = {
    **dict.fromkeys(("%", "percent", "per cent"), PERCENT),
    **dict.fromkeys(("points", "point", "pp", "percentage points"), POINTS),
    **dict.fromkeys(("s", "second", "seconds"), SECONDS),
    **dict.fromkeys(("min", "minute", "minutes"), MINUTES),
    "ms": MILLISECONDS,
}
SCALES = {
    "percent": replace(PERCENT, form="{}"),
    "per_10000": Mark("per_10000", Fraction(10_000), "{}", SHARES),
    "ms": replace(MILLISECONDS, form="{}", units=("seconds", "number")),
}
COMPARISONS = {
    **dict.fromkeys(("<=", "≤", "at most"), "≤"),
    **dict.fromkeys((">=", "≥", "at least"), "≥"),
    **dict.fromkeys(("<", "under", "below", "less than", "fewer than"), "<"),
    **dict.fromkeys((">", "over", "above", "more than"), ">"),
}
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
WHOLE_WORDS = (
    {word: value for value, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())}
    | {
        word: 10 * tens
        for tens, word in enumerate(["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"], 2)
    }
    | {"none": 0, "once": 1, "twice": 2, "a hundred": 100, "one hundred": 100}
)
FRACTIONS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
MULTIPLES = {"thousand": 10**3, "million": 10**6, "billion": 10**9}

_TEX = {"\\%": "%", "\\$": "$", "{,}": ",", "\\pm": "±", "\\leq": "≤", "\\geq": "≥", "\\,": " ", "+/-": "±", "+-": "±"}
_WRAPPED = re.compile(r"(\*\*|__|[*_`$])(.+)\1|\\(?:textbf|mathbf|textit|emph|underline)\{(.+)\}")
_SYMBOL = re.compile(r"[^\W\d][\w²-]{0,11} ?(?:= ?|(?=[<>≤≥]))")
_LEVEL = re.compile(r"(?:(\d\d(?:\.\d+)? ?%) ?)?\b(?:ci|confidence interval)\b[:,=]? ?")
_SECOND = re.compile(r"(.+?)(?: ?± ?(?P<spread>.+)| ?= ?(?P<equal>.+)|,? ?(?P<bracketed>[(\[].+[)\]] ?%?))")
_HEDGE = re.compile(r"(?:about|roughly|approximately|around|nearly|~|≈) ?")
_NUMERAL = re.compile(
    r"(?P<sign>[+-]?)(?P<dollar>\$?) ?"
    r"(?:(?P<grouped>[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d{0,2}(?: \d{3})+)(?:\.(?P<after>\d+))?"
    r"|(?P<whole>\d*)(?:[.,](?P<decimals>\d+))?)"
    r"(?:(?:e| ?[×x] ?10\^)(?P<exponent>[+-]?\d{1,3}))?"
    rf"(?: (?P<multiple>{'|'.join(MULTIPLES)}))?",
    re.ASCII,
)
_MARK = re.compile(rf"(.*?)(?:(?<=\d) ?| )({'|'.join(sorted(MARKS, key=len, reverse=True))})")


@dataclass(frozen=True)
class Quantity:
    value: Fraction
    # The worth of the last printed digit. Zero for words such as "two thirds", which have no last digit.
    step: Fraction
    mark: Mark | None = None

    @property
    def places(self) -> int:
        """How many decimals it has."""
        return len(str(self.step.denominator)) - 1


@dataclass(frozen=True)
class Counts:
    numerator: Quantity
    denominator: Quantity


@dataclass(frozen=True)
class Range:
    low: Quantity
    high: Quantity
    # As in `90% CI 1.2 to 3.4`.
    level: str = ""


@dataclass(frozen=True)
class Bound:
    comparison: str
    limit: Quantity


@dataclass(frozen=True)
class Spread:
    """The number after ±, or in brackets after another."""

    size: Quantity


@dataclass(frozen=True)
class Several:
    """Two statements about one figure: `71.2 ± 2.9`, `71.2% [65.2, 76.7]`, `178/250 = 71.2%`, `178 (71.2%)`."""

    first: Quantity | Counts
    second: Spread | Range | Counts | Quantity
    first_part: str = "value"


Printed = Quantity | Counts | Range | Bound | Several


@lru_cache(maxsize=4096)
def parse_printed(printed: str) -> Printed | None:
    """None for text that is no number, which can still match a figure that is a word or a date."""
    if len(printed) > limits.PRINTED_CHARACTERS:
        return None
    text = printed.lower().replace("−", "-")
    for spelling, plain in _TEX.items():
        text = text.replace(spelling, plain)
    text = _unwrapped(" ".join(text.split()))
    if symbol := _SYMBOL.match(text):
        text = text[symbol.end() :]
    for words, comparison in COMPARISONS.items():
        if text.startswith(words) and (limit := _quantity(text.removeprefix(words))):
            return Bound(comparison, limit)
    if hedge := _HEDGE.match(text):
        text = text[hedge.end() :]
    return _quantity(text) or _counts(text) or _interval(text) or _several(text)


def quantity_of(text: str) -> Quantity | None:
    """If it is a single number."""
    printed = parse_printed(text)
    return printed if isinstance(printed, Quantity) else None


def _unwrapped(text: str) -> str:
    """Without bold, italics or maths around it, and without the stars and daggers of footnotes."""
    while wrapped := _WRAPPED.fullmatch(text := text.strip().rstrip("†‡")):
        text = wrapped[2] or wrapped[3]
    return text.rstrip("*†‡ ")


def _several(text: str) -> Several | None:
    match = _SECOND.fullmatch(text.replace("$±$", "±"))
    if not match or not (first := _quantity(_unwrapped(match[1])) or _counts(match[1])):
        return None
    rest = match["spread"] or match["equal"] or match["bracketed"]
    inner = rest[1:-1].lstrip("± ") if match["bracketed"] else rest
    alone = _quantity(inner)
    if isinstance(first, Counts):
        return Several(first, alone) if alone and not match["spread"] else None
    if match["equal"]:
        return None
    if alone and alone.mark == PERCENT and match["bracketed"] and not first.mark and first.step == 1:
        return Several(first, alone, "numerator")
    if alone:
        mark = first.mark or alone.mark
        is_spread = alone.value >= 0 and (not alone.mark or not mark or alone.mark.scale == mark.scale)
        return Several(replace(first, mark=mark), Spread(replace(alone, mark=mark))) if is_spread else None
    if match["spread"]:
        return None
    if ends := _interval(rest):
        mark = ends.low.mark or first.mark
        ends = replace(ends, low=replace(ends.low, mark=mark), high=replace(ends.high, mark=mark))
        return Several(replace(first, mark=first.mark or mark), ends)
    return Several(first, counts) if (counts := _counts(inner)) else None


def _interval(text: str) -> Range | None:
    named = _LEVEL.search(text)
    if named is None or named.start() > 1:
        return _range(text)
    text = text[: named.start()] + text[named.end() :]
    ends = _range(text) or _range(text[1:-1]) or _range(f"[{text}]")
    return ends and replace(ends, level=named[1] or "")


def _quantity(text: str) -> Quantity | None:
    text = re.sub(r"^–", "-", text.strip())
    marked = _MARK.fullmatch(text)
    bare = marked[1] if marked else text
    quantity = _numeral(bare) or _words(bare)
    if quantity is None or not marked:
        return quantity
    return None if quantity.mark else replace(quantity, mark=MARKS[marked[2]])


def _numeral(text: str) -> Quantity | None:
    match = _NUMERAL.fullmatch(text)
    if match is None or not (match["grouped"] or match["whole"] or (match["decimals"] and "." in text)):
        return None
    decimals = match["after"] or match["decimals"] or ""
    step = Fraction(10) ** (int(match["exponent"] or 0) - len(decimals)) * MULTIPLES.get(match["multiple"], 1)
    digits = re.sub(r"\D", "", match["grouped"] or match["whole"]) + decimals
    return Quantity(int(match["sign"] + digits) * step, step, DOLLARS if match["dollar"] else None)


def _whole(text: str) -> int | None:
    tens, _, units = text.partition("-")
    if WHOLE_WORDS.get(tens, 0) in range(20, 100, 10) and 0 < WHOLE_WORDS.get(units, 0) < 10:
        return WHOLE_WORDS[tens] + WHOLE_WORDS[units]
    return WHOLE_WORDS.get(text, int(text) if text.isascii() and text.isdecimal() else None)


def _words(text: str) -> Quantity | None:
    """Words are taken exactly: `nine`, `one in five`, `two thirds`."""
    if (whole := _whole(text)) is not None:
        return Quantity(Fraction(whole), Fraction(0))
    above, _, below = text.partition(" in ")
    numerator, denominator = _whole(above), _whole(below)
    if part := re.fullmatch(rf"(?:(\w+)[ -])?({'|'.join(FRACTIONS)})s?", text):
        numerator, denominator = 1 if part[1] in (None, "a") else _whole(part[1]), FRACTIONS[part[2]]
    return Quantity(Fraction(numerator, denominator), Fraction(0)) if numerator is not None and denominator else None


def _counts(text: str) -> Counts | None:
    sides = [_quantity(side) for side in re.split(r" out of | of |/", text)]
    if len(sides) == 2 and sides[0] and sides[1] and not sides[0].mark and not sides[1].mark:
        return Counts(sides[0], sides[1])
    return None


def _range(text: str) -> Range | None:
    inner = re.fullmatch(r"[\[(](.*)[\])] ?(%?)", text)
    separators = [" to ", r"(?<=[\d%]) ?[–—] ?", r"(?<=[\d%]) ?- ?(?=[\d$.])"]
    for separator in [";", ", ", ",", *separators] if inner else separators:
        sides = [_quantity(side) for side in re.split(separator, inner[1] if inner else text)]
        if len(sides) == 2 and sides[0] and sides[1]:
            marks = {side.mark for side in sides if side and side.mark} | ({PERCENT} if inner and inner[2] else set())
            if len(marks) > 1:
                return None
            mark = next(iter(marks), None)
            return Range(replace(sides[0], mark=mark), replace(sides[1], mark=mark))
    return None
