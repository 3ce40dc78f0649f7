"""The separate numbers of one cell: `68.4 (7.1)`, `71.2% [65.2, 76.7]`, `95 / 100 = 95.0%`."""

import re
from dataclasses import dataclass

from recompute.audit.printed import Bound, Counts, Quantity, Range, parse_printed, quantity_of
from recompute.engine.figure import Figure

_PIECES = re.compile(r"±[^(\[=]*|[(\[][^()\[\]]*[)\]]%?|[^±(\[=]+")


@dataclass(frozen=True)
class Numbers:
    value: str = ""
    counts: str = ""
    interval: str = ""
    # What follows ±, or stands alone in brackets.
    second: str = ""
    # A piece that is none of those, such as a signed change.
    rest: str = ""

    @property
    def quantity(self) -> Quantity | None:
        return quantity_of(self.value)


def value_of(reading: str) -> Quantity | None:
    numbers = numbers_of(reading)
    return numbers.quantity if numbers else None


def shows(quantity: Quantity, figure: Figure) -> bool:
    if figure.value is None or isinstance(figure.value, str):
        return False
    slack = float(quantity.step) / 2 + 1e-9
    return any(abs(float(figure.value) * scale - float(quantity.value)) <= slack for scale in (1, 100))


def numbers_of(reading: str) -> Numbers | None:
    """None if its first piece is no number, as with two scores around a slash."""
    found: dict[str, str] = {}
    for piece in filter(None, map(str.strip, _PIECES.findall(re.sub(r"^p ?=?", "", reading)))):
        inner = re.sub(r"^[(\[](.*)[)\]]$", r"\1", piece).strip()
        text = inner.removeprefix("±").strip()
        printed = parse_printed(text)
        if _is_range(piece):
            kind, text = "interval", piece
        elif isinstance(printed, Counts) and printed.numerator.step == printed.denominator.step == 1:
            kind = "counts"
        elif not isinstance(printed, Quantity | Bound) or (found and text[0] in "+-−"):
            kind = "rest"
        elif "value" not in found:
            kind = "rest" if inner.startswith("±") and found else "value"
        elif found["value"].isdecimal() and text.endswith("%") and not inner.startswith("±"):
            kind, found["counts"] = "value", found.pop("value")
        else:
            kind = "second"
        if kind == "rest" and not found:
            return None
        found["rest" if kind in found else kind] = text
    return Numbers(**found) if found else None


def _is_range(piece: str) -> bool:
    """In (1,022) the comma groups digits."""
    return isinstance(parse_printed(piece), Range) and not re.fullmatch(r"\([1-9]\d{0,2},\d{3}\)", piece)
