"""The grammar of a printed number, for claims, cells and running text alike.

A text is read in two steps. Each number is taken out, which leaves a shape: `71.2% [65.2, 76.7]` has `#(#,#)`. The
shape then gives each number its role.
"""

import re
import struct
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from recompute import limits
from recompute.printed.number import (
    COUNTS,
    DOLLARS,
    ENDS,
    FRACTION_OF_ONE,
    MILLISECONDS,
    MINUTES,
    PERCENT,
    POINTS,
    SECONDS,
    Number,
    Printed,
    Role,
    Unit,
)

UNITS = {
    **dict.fromkeys(("%", "percent", "per cent"), PERCENT),
    **dict.fromkeys(("points", "point", "pp", "percentage points", "pts", "pt"), POINTS),
    **dict.fromkeys(("s", "sec", "second", "seconds"), SECONDS),
    **dict.fromkeys(("min", "minute", "minutes"), MINUTES),
    "ms": MILLISECONDS,
}
BOUNDS = {
    **dict.fromkeys(("<=", "≤", "at most"), "≤"),
    **dict.fromkeys((">=", "≥", "at least"), "≥"),
    **dict.fromkeys(("<", "under", "below", "less than", "fewer than"), "<"),
    **dict.fromkeys((">", "over", "above", "more than"), ">"),
}
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
WHOLE_WORDS = {
    **{word: value for value, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())},
    **{word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)},
    **{"none": 0, "once": 1, "twice": 2, "a hundred": 100, "one hundred": 100},
}
FRACTIONS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
MULTIPLES = {"thousand": 10**3, "million": 10**6, "billion": 10**9}


def any_of(words: Iterable[str]) -> str:
    return "(?:" + "|".join(sorted(words, key=len, reverse=True)).replace(" ", r"[ \n]") + ")"


SIGN = "[-+−–]"
WHOLE = r"(?:[1-9]\d{0,2}(?:,\d{3}){1,9}(?!\d|,\d{1,2}(?![\d.]))|\d{1,400}+)"
DECIMAL = rf"(?:{WHOLE}(?:\.\d{{1,400}}+)?|\.\d{{1,400}}+)"
EXPONENT = r"(?:e| ?[×x] ?10\^)[-+−]?\d{1,3}"
UNIT = rf"{any_of(UNITS)}(?![^\W\d])"
SPELT = rf"{any_of(WHOLE_WORDS)}(?:-(?:one|two|three|four|five|six|seven|eight|nine))?\b"
FRACTION = rf"(?:(?:a|{SPELT})[ \n-])?{any_of(FRACTIONS)}s?\b(?!-\w)"

# A fraction that is typeset as one, such as ¾, is a value. With a plain slash it is a count and its total.
_RATIO = r"(?:\d{1,9} )?\d{1,9}⁄\d{1,9}(?!\.?\d)"
_GROUPED_BY_SPACES = r"[1-9]\d{0,2}(?: \d{3})++(?:\.\d+)?(?![\d,]|(?<=\.\d) \d)"
_DECIMAL_COMMA = r"(?<!\d,)(?![1-9]\d{0,2},\d{3}(?!\d))\d++,\d++(?!,\d)"


def _number_pattern(*spellings: str) -> re.Pattern[str]:
    # After another number, a dash joins the two, unless it has a space before it and none after.
    sign = rf"(?<![\d%]){SIGN}(?! )|(?<![\d%])(?<![\d%] ){SIGN} "
    digits = rf"(?P<digits>{'|'.join(spellings)})(?P<exponent>{EXPONENT})?"
    digits += rf"(?: (?P<multiple>{any_of(MULTIPLES)})|(?P<thousands> ?k)(?![^\W_]))?"
    words = rf"\b(?P<words>{_RATIO}|(?:{SPELT}|\d+) in (?:{SPELT}|\d+)|{FRACTION}|{SPELT})"
    return re.compile(
        rf"(?:(?P<bound>{any_of(BOUNDS)}) ?)?(?:{words}|(?P<sign>{sign})?(?P<currency>[$€£] ?)?{digits})"
        rf"(?: ?(?P<unit>{UNIT}|(?-i:[kKMGT]i?B|[µμn]s|[hMBx×])(?![^\W\d]| ?\d)))?",
        re.IGNORECASE,
    )


_NUMBER = _number_pattern(_GROUPED_BY_SPACES, DECIMAL)
_NUMBER_WITH_COMMA = _number_pattern(_DECIMAL_COMMA, _GROUPED_BY_SPACES, DECIMAL)

_TEX = {"\\%": "%", "\\$": "$", "{,}": ",", "\\pm": "±", "\\leq": "≤", "\\geq": "≥", "\\,": " ", "+/-": "±", "+-": "±"}
_WRAPPED = re.compile(r"(\*\*|__|[*_`$])(.+)\1|\\(?:textbf|mathbf|textit|emph|underline)\{(.+)\}")
_OPENING = re.compile(
    r"(?:[^\W\d][\w²-]{0,11} ?(?:= ?|(?=[<>≤≥])))?(?:(?:about|roughly|approximately|around|nearly|~|≈) ?)?", re.I
)
_LEVEL = re.compile(r"(?:(\d\d(?:\.\d+)?) ?% ?)?\b(?:ci|confidence interval)\b[:,=]? ?", re.IGNORECASE)
# What stands between numbers, and its one spelling in a shape.
_JOINTS = {"out of": "/", "of": "/", "to": "-", "[": "(", "]": ")", ";": ",", "sd": "±", "se": "±", " ": ""}
_JOINTS |= {**dict.fromkeys("–—−", "-"), **dict.fromkeys(("n =", "n=", "p =", "p=", "p"), ":"), "#": "?"}
_JOINTS |= dict.fromkeys(("|", "∣", "→", "⇒", "⟶"), "|")
_JOINT = re.compile(any_of(map(re.escape, _JOINTS)).replace("\\[ \\n]", " "), re.IGNORECASE)
_SHAPE_OF_NUMBERS = re.compile(r"[(=~≈±:]*#(?:[(),:/|=±~≈%^×↑↓▲▼+-]*#)*[)%]*")
# Three numbers in a row, or two that are both results, as before and after.
_LIST = re.compile(r"#([-/,])#\1#|\|")
_PIECE = re.compile(r"\(#[-,]#\)%?|\(?#/#\)?|#-#|\(?±?#\)?%?")


def holds_only_numbers(text: str) -> bool:
    """Whether a cell's text is digits and what joins them, such as `68.4 (7.1)` and not `GPT-4`."""
    text = _LEVEL.sub("", text)
    matches = list(_NUMBER.finditer(text))
    if matches and text[: matches[0].start()].rstrip(" -").isalpha() and not matches[0]["bound"]:
        # A name, such as P4 or SD-3, whose letters could also join numbers.
        return False
    has_no_words = all(match["digits"] or "⁄" in match[0] for match in matches)
    return has_no_words and _SHAPE_OF_NUMBERS.fullmatch(_shape(text, matches)) is not None


@lru_cache(maxsize=4096)
def read_printed(text: str) -> Printed:
    """Text that is no number has none, and can still match a figure that is a word or a date."""
    if len(text) > limits.PRINTED_CHARACTERS:
        return Printed(text)
    plain, level = _tidied(text)
    is_pair = re.fullmatch(r"[(\[][^;()\[\]]*[)\]] ?%?", plain)
    matches = list((_NUMBER if "." in plain or is_pair else _NUMBER_WITH_COMMA).finditer(plain))
    numbers, shape = list(map(_number, matches)), _shape(plain, matches)
    has_words = bool(matches) and not _SHAPE_OF_NUMBERS.fullmatch(shape)
    if has_words or not all(numbers):
        return Printed(text, tuple(replace(each, role=Role.OTHER) for each in numbers if each), has_words=True)
    pieces = []
    for first, own in _with_units(list(_pieces(shape, list(filter(None, numbers)))), "%" in shape):
        start, end = matches[first].start(), matches[first + len(own) - 1].end()
        if own[0].role is Role.LOW and (closed := re.match(r" ?[)\]](?: ?%)?", plain[end:])):
            start, end = len(plain[:start].rstrip()) - 1, end + closed.end()
        pieces.append(Printed(plain[max(0, start) : end], own, level=level))
    every = tuple(number for piece in pieces for number in piece.numbers)
    return Printed(text, every, tuple(pieces) if len(pieces) > 1 else (), level)


def _tidied(text: str) -> tuple[str, Fraction | None]:
    """Without bold, maths or footnote marks around it, a symbol or a hedge before it, and the name of an interval."""
    for spelling, plain in _TEX.items():
        text = text.replace(spelling, plain)
    text = " ".join(text.replace("$±$", "±").split())
    while wrapped := _WRAPPED.fullmatch(text := text.strip().rstrip("†‡")):
        text = wrapped[2] or wrapped[3]
    text = re.sub(r"^(\*\*|__|\\textbf\{)([^*_}]+)(?:\1|\})", r"\2", text)
    text = _OPENING.sub("", re.sub(r"(?<=[\d%)\]])[*†‡]+", "", text).strip(), count=1)
    if (named := _LEVEL.search(text)) is None:
        return text, None
    before, after = text[: named.start()], text[named.end() :]
    is_bare = not before.endswith(("(", "[")) and not after.startswith(("(", "["))
    return before + (f"[{after}]" if is_bare else after), Fraction(named[1]) / 100 if named[1] else None


def _shape(text: str, matches: Sequence[re.Match[str]]) -> str:
    starts, ends = [*(match.start() for match in matches), len(text)], [0, *(match.end() for match in matches)]
    between = (text[end:start] for end, start in zip(ends, starts, strict=True))
    return "#".join(_JOINT.sub(lambda joint: _JOINTS.get(joint[0].lower(), "?"), part) for part in between)


def _number(match: re.Match[str]) -> Number | None:
    name = match["unit"] or (match["currency"] or "").strip()
    unit = _unit(name) if name else None
    bound = BOUNDS.get((match["bound"] or "").lower(), "")
    if match["words"]:
        value = _in_words(match["words"].lower())
        unit_of_words = unit or (FRACTION_OF_ONE if "⁄" in match["words"] else None)
        return None if value is None else Number(value, Fraction(0), unit_of_words, bound=bound, text=match[0])
    is_grouped = re.fullmatch(DECIMAL, match["digits"]) or " " in match["digits"]
    whole, _, decimals = _without_noise(re.sub("[, ]", "" if is_grouped else ".", match["digits"])).partition(".")
    exponent = int(re.split(r"[eE^]", match["exponent"] or "e0")[-1].replace("−", "-"))
    multiple = 1000 if match["thousands"] else MULTIPLES.get((match["multiple"] or "").lower(), 1)
    step = Fraction(10) ** (exponent - len(decimals)) * multiple
    sign = -1 if (match["sign"] or "+").strip() != "+" else 1
    return Number(sign * int(whole + decimals) * step, step, unit, bound=bound, text=match[0])


def _unit(name: str) -> Unit:
    # No figure is in a unit such as the B of 7B.
    return UNITS.get(name.lower(), DOLLARS if name == "$" else Unit(name, Fraction(1), f"{{}}{name}", ()))


def _without_noise(digits: str) -> str:
    """A float of either precision ends in noise when it is written out in full: 68.60000000000001 is 68.6."""
    if not re.fullmatch(r"\d{1,9}\.\d*[1-9]", digits) or not 15 <= len(digits.replace(".", "").lstrip("0")) <= 17:
        return digits
    value = float(digits)
    short = f"{value:.5g}"
    if struct.unpack("f", struct.pack("f", float(short)))[0] != value:
        short = f"{value:.13g}"
    # A number that needs all its digits, such as a third, has no noise to lose.
    return format(Decimal(short), "f") if len(Decimal(short).as_tuple().digits) <= 9 else digits


def _in_words(words: str) -> Fraction | None:
    """Words are taken exactly: `nine`, `one in five`, `two thirds`."""

    def whole(text: str) -> int:
        return int(text) if text.isdecimal() else sum(WHOLE_WORDS.get(word, 0) for word in text.split("-"))

    if part := re.fullmatch(rf"(?:(.+)[ -])?({any_of(FRACTIONS)})s?", words):
        return Fraction(1 if part[1] in (None, "a") else whole(part[1]), FRACTIONS[part[2]])
    if ratio := re.fullmatch(r"(?:(\d+) )?(\d+)⁄(0*[1-9]\d*)", words):
        return int(ratio[1] or 0) + Fraction(int(ratio[2]), int(ratio[3]))
    above, _, below = words.replace("⁄", " in ").partition(" in ")
    return Fraction(whole(above), whole(below or "1")) if whole(below or "1") else None


def _pieces(shape: str, numbers: Sequence[Number]) -> Iterator[tuple[int, tuple[Number, ...]]]:
    """Each piece's numbers with their roles, after the place of its first."""
    taken: set[Role] = set()
    for piece in _PIECE.finditer(shape):
        first = shape.count("#", 0, piece.start())
        own = numbers[first : first + piece[0].count("#")]
        roles = _roles(piece[0], own, numbers[0], taken)
        if shape == "#(#)" and _is_count_and_share(*numbers):
            roles = (Role.VALUE if first else Role.NUMERATOR,)
        is_named = first and shape[: piece.start()].endswith(":")
        if _LIST.search(shape) or is_named or taken & {*roles} - {Role.OTHER} or taken == {Role.OTHER}:
            roles = (Role.OTHER,) * len(own)
        taken.update(roles)
        yield first, tuple(replace(number, role=role) for number, role in zip(own, roles, strict=True))


def _roles(piece: str, own: Sequence[Number], value: Number, taken: set[Role]) -> tuple[Role, ...]:
    if "/" in piece:
        return COUNTS if own[1].is_whole and own[0].unit is None else (Role.OTHER, Role.OTHER)
    if len(own) == 2:
        return ENDS if len({number.unit for number in own} - {None}) < 2 else (Role.OTHER, Role.OTHER)
    if Role.VALUE not in taken:
        return (Role.VALUE,)
    number = own[0]
    is_signed = number.bound or re.match(SIGN, number.text)
    is_in_other_unit = number.unit and value.unit and number.unit.scale != value.unit.scale
    return (Role.SPREAD if piece[0] in "(±" and not is_signed and not is_in_other_unit else Role.OTHER,)


def _is_count_and_share(first: Number, second: Number) -> bool:
    """As in `178 (71.2%)`."""
    return first.is_whole and second.unit == PERCENT and not re.match(SIGN, second.text)


def _with_units(
    pieces: Sequence[tuple[int, tuple[Number, ...]]], ends_in_percent: bool
) -> Iterator[tuple[int, tuple[Number, ...]]]:
    """A value, its spread and its interval are in one unit, whichever of them shows it."""
    sharing = (Role.VALUE, Role.SPREAD, *ENDS)
    shown = (number.unit for _, own in pieces for number in own if number.role in sharing and number.unit)
    unit = next(shown, PERCENT if ends_in_percent else None)
    for first, own in pieces:
        yield first, tuple(replace(n, unit=n.unit or unit) if n.role in sharing else n for n in own)
