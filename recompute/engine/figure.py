"""A figure, and its name: `study.metric[key=value,…]`."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from fractions import Fraction

from recompute.engine.relations import Relation
from recompute.errors import InputError, excerpt
from recompute.statistics.exact import Interval
from recompute.statistics.rounding import Number

NUMERIC_KEYS = frozenset({"cut", "width", "j", "k", "arm", "sweep"})

_NAME = re.compile(r"(\w+)\.(\w+)\s*(?:\[(.*)\])?", re.DOTALL)
_KEY = re.compile(r'\s*(\w+)\s*=\s*(?:("(?:[^"\\]|\\.)*")\s*|([^,"]*))(?:,|\Z)')
_BARE_VALUE = re.compile(r'[^\s,"\[\]=]([^,"\[\]=]*[^\s,"\[\]=])?')


@dataclass(frozen=True)
class Figure:
    study: str
    definition: Relation
    keys: dict[str, str]
    value: Number | str | None
    unit: str = "number"
    numerator: Number | None = None
    denominator: Number | None = None
    interval: Interval | None = None
    # Why the value is null, or else why there is no interval.
    reason: str = ""
    # How far the value may be from the truth because the rows have a limited resolution.
    uncertainty: float = 0
    # The value, or the counts if there are any, only repeats a number that the package was given.
    is_input: bool = False

    @property
    def metric(self) -> str:
        return self.definition.name

    @property
    def name(self) -> str:
        return format_name(self.study, self.metric, self.keys)

    def as_json(self) -> dict[str, object]:
        return {
            "study": self.study,
            "metric": self.metric,
            "keys": self.keys,
            "value": _plain(self.value),
            "numerator": _plain(self.numerator),
            "denominator": _plain(self.denominator),
            "low": self.interval.low if self.interval else None,
            "high": self.interval.high if self.interval else None,
            "interval": self.interval.method if self.interval else None,
            "unit": self.unit,
            "reason": self.reason or None,
            "name": self.name,
        }

    def as_record(self) -> dict[str, object]:
        """For a typed table, in which `value` holds numbers and `word` the rest."""
        return self.as_json() | ({"value": None, "word": self.value} if isinstance(self.value, str) else {"word": None})


def format_name(study: str, metric: str, keys: Mapping[str, str]) -> str:
    def spelt(value: str) -> str:
        return value if _BARE_VALUE.fullmatch(value) and value.isprintable() else json.dumps(value, ensure_ascii=False)

    pairs = ",".join(f"{key}={spelt(value)}" for key, value in keys.items())
    return f"{study}.{metric}" + (f"[{pairs}]" if pairs else "")


def parse_name(name: str) -> tuple[str, str, dict[str, str]]:
    problem = InputError(f"{excerpt(name, 120)!r} is not a figure's name, which reads study.metric[key=value,…].")
    if not (match := _NAME.fullmatch(name.strip())):
        raise problem
    study, metric, listed = match[1], match[2], (match[3] or "").strip()
    keys: dict[str, str] = {}
    position = 0
    while position < len(listed):
        if not (pair := _KEY.match(listed, position)) or pair[1] in keys:
            raise problem
        try:
            keys[pair[1]] = key_text(pair[1], json.loads(pair[2]) if pair[2] else pair[3].strip())
        except json.JSONDecodeError:
            raise problem from None
        position = pair.end()
    return study, metric, keys


def key_text(key: str, value: object) -> str:
    """One spelling for each value, so that `cut=0.6` and `cut=0.60` name one figure."""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    if (number := key_number(key, text)) is None:
        return text
    return f"{number:.{max(2 if key in ('cut', 'width') else 0, -int(number.normalize().as_tuple().exponent))}f}"


def key_number(key: str, text: str) -> Decimal | None:
    try:
        number = Decimal(text) if key in NUMERIC_KEYS else None
    except InvalidOperation:
        return None
    return number if number is not None and number.is_finite() and abs(number.adjusted()) < 40 else None


def _plain(value: Number | str | None) -> float | str | None:
    return float(value) if isinstance(value, Fraction) else value
