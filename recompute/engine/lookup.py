"""What one query counted, and finding a figure in it from a name that may leave keys out."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from recompute.engine.estimators import Estimator, Measures, blank_figure, infer
from recompute.engine.figure import Figure
from recompute.engine.keys import Keys, NoSuchFigure, TooFewKeys, UnknownKey, format_name, key_number
from recompute.engine.metric import Metric
from recompute.errors import InputError, suggest


@dataclass(frozen=True, eq=False)
class Counted:
    keys: dict[str, str]
    measures: Measures


class Lookup:
    def __init__(
        self, study: str, metric: Metric, counted: Sequence[Counted], estimator: Estimator, slips: tuple[str, ...]
    ) -> None:
        self.study, self.metric, self.slips = study, metric, slips
        self._estimator = estimator
        self._by_keys = {frozenset(entry.keys.items()): entry for entry in counted}
        self._inferred: dict[tuple[object, ...], Figure] = {}
        if len(self._by_keys) < len(counted):
            repeated = (entry.keys for entry in counted if self._by_keys[frozenset(entry.keys.items())] is not entry)
            name = format_name(study, metric.name, min(repeated, key=name_order))
            raise InputError(f"{metric.where}: more than one row for {name}.", *slips)
        shapes = {tuple(entry.keys) for entry in counted}
        self._shapes = sorted(map(frozenset, shapes), key=lambda keys: (len(keys), sorted(keys)))
        self.values: dict[str, set[str]] = {key: set() for shape in sorted(shapes) for key in shape}
        for key, value in frozenset[tuple[str, str]]().union(*self._by_keys):
            self.values[key].add(value)

    @cached_property
    def counted(self) -> list[Counted]:
        return sorted(self._by_keys.values(), key=lambda entry: name_order(entry.keys))

    def figure(self, entry: Counted, variant: Keys) -> Figure:
        if (known := (entry, *variant.items())) not in self._inferred:
            blank = blank_figure(self.study, self.metric, entry.keys, variant, entry.measures, self.slips)
            self._inferred[known] = infer(self._estimator, blank, entry.measures)
        return self._inferred[known]

    def find(self, keys: Keys, implied: Keys) -> Counted | None:
        """The figure with these keys and the fewest implied ones."""
        for shape in self._shapes:
            if keys.keys() <= shape <= keys.keys() | implied.keys():
                complete = frozenset((key, keys[key] if key in keys else implied[key]) for key in shape)
                if entry := self._by_keys.get(complete):
                    return entry
        return None


def find_among(asked: Sequence[tuple[Lookup, Keys, Keys]]) -> Figure:
    """Each shape of a metric comes with its variant and the other keys. A key with one value may be left out."""
    values: dict[str, set[str]] = {}
    for lookup, _, _ in asked:
        for key, known in lookup.values.items():
            values[key] = values[key] | known if key in values else known
    implied = {key: next(iter(known)) for key, known in values.items() if len(known) == 1}
    implied |= asked[0][0].metric.rules.default_keys
    found = [(entry, lookup, variant) for lookup, variant, keys in asked if (entry := lookup.find(keys, implied))]
    if not found:
        lookup, _, keys = min(asked, key=lambda shape: len(shape[2]))
        raise _why_not(asked, keys, values, "".join(f" {slip}" for slip in lookup.slips))
    entry, lookup, variant = min(found, key=lambda match: (len(match[0].keys), sorted(match[0].keys)))
    return lookup.figure(entry, variant)


def _why_not(
    asked: Sequence[tuple[Lookup, Keys, Keys]], keys: Keys, values: dict[str, set[str]], slips: str
) -> NoSuchFigure:
    metric = asked[0][0].metric
    if not any(lookup.values or lookup.counted for lookup, _, _ in asked):
        return NoSuchFigure(f"these rows give no figure of this kind.{slips}")
    for key, value in keys.items():
        if key not in values:
            known = [*values, *(name for lookup, _, _ in asked for name in lookup.metric.keys), *metric.rules.row_keys]
            return UnknownKey.of(metric.name, key, suggest(key, known) + slips)
        if value not in values[key]:
            ordered = sorted(values[key], key=lambda text: name_order({key: text}))
            return NoSuchFigure(f"there is no {key} {value}. {suggest(value, ordered)}{slips}")
    names = [entry.keys | dict(variant) for lookup, variant, _ in asked for entry in lookup.counted]
    nearest = sorted(names, key=lambda known: (len(keys.items() - known.items()), len(known)))[:3]
    tried = " or ".join(format_name(asked[0][0].study, metric.name, known) for known in nearest)
    return TooFewKeys(f"these keys name no single figure. Try {tried}.{slips}")


def name_order(keys: Keys) -> tuple[int, list[tuple[str, Decimal, str]]]:
    return len(keys), [(key, key_number(key, text) or Decimal(0), text) for key, text in keys.items()]
