"""Cells that are not spelt as a package spells them: decimal commas, percentages, `NA`, other dates."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal

from recompute.format.schema import Field
from recompute.tabular.dates import MomentParser

ABSENT = frozenset({"na", "n/a", "#n/a", "nan", "null", "none", "nil", "<na>", "nat", "\\n", "-", "–", "—", "."})
RIGHT = ("true", "yes", "c", "correct", "right", "pass", "passed")
WRONG = ("false", "no", "i", "incorrect", "wrong", "fail", "failed")

# With one point, this is a number with three decimals, unless its column has decimal commas.
POINT_GROUPED = r"[+-]?[1-9]\d{0,2}(\.\d{3})+"

_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", re.ASCII)
_COMMA_DECIMAL = re.compile(r"[+-]?([1-9]\d{0,2}(\.\d{3})+|\d+),\d+(e[+-]?\d{1,3})?", re.ASCII)
_PLAIN = re.compile(r"[+-]?(\d{1,400}\.?\d{0,400}|\.\d{1,400})(e[+-]?\d{1,3})?", re.ASCII)
# What `str.strip` removes.
_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))


def trimmed(text: str) -> str:
    """SQL for a text without the spaces around it. Most texts have none, and the test is ten times as fast."""
    is_padded = f"contains('{_SPACES}', left({text}, 1)) or contains('{_SPACES}', right({text}, 1))"
    return f"if({is_padded}, trim({text}, '{_SPACES}'), {text})"


class SpellingError(ValueError):
    """Its message completes "probability is 'abc', …"."""


def respeller(field: Field, odd: Sequence[str], *, has_points: bool, where: str) -> Callable[[str], str | None]:
    """A function from each of a column's `odd` cells to its plain spelling, or to None for an absent value.

    `has_points` is whether some other cell has a point that can only mark decimals.
    """
    moments = MomentParser(odd, where) if field.type == "datetime" else None
    is_share = field.constraints.get("maximum") == 1
    has_commas = any(_COMMA_DECIMAL.fullmatch(text) and not _GROUPED.fullmatch(text) for text in map(_bare, odd))
    has_commas = has_commas or any(re.fullmatch(POINT_GROUPED, text) and text.count(".") > 1 for text in odd)
    has_points = has_points or any(_GROUPED.fullmatch(text) and not _COMMA_DECIMAL.fullmatch(text) for text in odd)
    is_comma_decimal = True if is_share or has_commas else False if has_points else None

    def respell(text: str) -> str | None:
        word = text.strip().casefold()
        if word in ABSENT or not word:
            return None
        if moments:
            return _moment(moments, text.strip())
        if field.type == "string":
            return _choice(word, field.constraints["enum"])
        if field.type == "boolean" or (field.name == "score" and word in RIGHT + WRONG):
            return str(int(_choice(word, RIGHT + WRONG) in RIGHT))
        if field.name == "arm" and re.fullmatch("[a-z]", word):
            return str(ord(word) - ord("a") + 1)
        if field.type == "number" and not is_share and re.fullmatch(POINT_GROUPED, _bare(word)):
            if has_commas and has_points:
                raise SpellingError("whose point may mark decimals or thousands, as its column has both marks")
            word = word.replace(".", "") if has_commas else word
        return _whole(word) if field.type == "integer" else str(_number(word, is_comma_decimal))

    return respell


def _bare(text: str) -> str:
    return re.sub(r"^'|[$%]|(?<=\d)[\s'’](?=\d{3}(?!\d))", "", text.casefold().replace("−", "-")).strip()


def _number(text: str, is_comma_decimal: bool | None) -> Decimal:
    digits = _bare(text)
    is_grouped, has_comma_decimal = _GROUPED.fullmatch(digits), _COMMA_DECIMAL.fullmatch(digits)
    if is_grouped and has_comma_decimal and is_comma_decimal is None:
        raise SpellingError(
            "whose comma may mark decimals or thousands. Write it with a decimal point, or with no comma"
        )
    if is_grouped and not (has_comma_decimal and is_comma_decimal):
        digits = digits.replace(",", "")
    elif has_comma_decimal:
        digits = digits.replace(".", "").replace(",", ".")
    if not _PLAIN.fullmatch(digits):
        raise SpellingError("not a number. Leave the cell empty if there is no value")
    return Decimal(digits) / 100 if text.endswith("%") else Decimal(digits)


def _whole(text: str) -> str:
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text):
        raise SpellingError("whose point may mark decimals or thousands. Write the whole number without it")
    number = _number(text, is_comma_decimal=False)
    if number != int(number) or abs(number) >= 2**62:
        raise SpellingError("not a whole number of at most 18 digits")
    return str(int(number))


def _choice(word: str, choices: Sequence[str]) -> str:
    if word not in choices:
        raise SpellingError(f"not one of {', '.join(choices)}")
    return word


def _moment(moments: MomentParser, text: str) -> str:
    if (moment := moments.parse(text)) is None:
        raise SpellingError("not a date and time. Write it as 2026-09-23T14:11:10Z")
    return moment.isoformat()
