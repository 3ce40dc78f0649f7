"""What one query counted, and finding a figure in it from a name that may leave keys out."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from recompute.engine.database import Row
from recompute.engine.estimators import Estimator, Measures, blank_figure, infer
from recompute.engine.figure import Figure
from recompute.engine.keys import Keys, NoSuchFigure, TooFewKeys, UnknownKey, format_name, key_number, key_text
from recompute.engine.metric import Metric
from recompute.errors import InputError, suggest

# One figure of a query: the value of each key that it was grouped by, or None where it has none.
Entry = tuple[str | None, ...]


@dataclass(frozen=True)
class Counts:
    """A row per figure, which begins with its keys. Most figures are never asked for, so a row is read when one is."""

    keys: Sequence[str]
    rows: Sequence[Row]
    measures_of: Callable[[Row], Measures]


class Lookup:
    def __init__(
        self, study: str, metric: Metric, counts: Counts, estimator: Estimator, slips: tuple[str, ...]
    ) -> None:
        self.study, self.metric, self.slips = study, metric, slips
        self._counts, self._estimator = counts, estimator
        self._inferred: dict[tuple[object, ...], Figure] = {}
        columns = [_spelt(key, [row[place] for row in counts.rows]) for place, key in enumerate(counts.keys)]
        entries: list[Entry] = list(zip(*columns, strict=True)) if columns else [()] * len(counts.rows)
        self._rows = dict(zip(entries, counts.rows, strict=True))
        if len(self._rows) < len(entries):
            repeated = (self.keys_of(entry) for entry, times in Counter(entries).items() if times > 1)
            name = format_name(study, metric.name, min(repeated, key=name_order))
            raise InputError(f"{metric.where}: more than one row for {name}.", *slips)
        has_gaps = any(None in column for column in columns)
        shapes = {tuple(self.keys_of(entry)) for entry in (entries if has_gaps else entries[:1])}
        self._shapes = sorted(map(frozenset, shapes), key=lambda keys: (len(keys), sorted(keys)))
        by_key = dict(zip(counts.keys, columns, strict=True))
        self.values = {
            key: {text for text in by_key[key] if text is not None} for shape in sorted(shapes) for key in shape
        }

    @cached_property
    def entries(self) -> list[Entry]:
        return sorted(self._rows, key=lambda entry: name_order(self.keys_of(entry)))

    def keys_of(self, entry: Entry) -> dict[str, str]:
        return {key: text for key, text in zip(self._counts.keys, entry, strict=True) if text is not None}

    def measures_of(self, entry: Entry) -> Measures:
        return self._counts.measures_of(self._rows[entry])

    def figure(self, entry: Entry, variant: Keys) -> Figure:
        if (known := (entry, *variant.items())) not in self._inferred:
            found = self.measures_of(entry)
            blank = blank_figure(self.study, self.metric, self.keys_of(entry), variant, found, self.slips)
            self._inferred[known] = infer(self._estimator, blank, found)
        return self._inferred[known]

    def find(self, keys: Keys, implied: Keys) -> Entry | None:
        """The figure with these keys and the fewest implied ones."""
        known = {**implied, **keys}
        for shape in self._shapes:
            if keys.keys() <= shape <= known.keys():
                entry = tuple(known[key] if key in shape else None for key in self._counts.keys)
                if entry in self._rows:
                    return entry
        return None


def _spelt(key: str, texts: list[str | None]) -> list[str | None]:
    spellings = {text: text and key_text(key, text) for text in set(texts)}
    return [spellings[text] for text in texts]


def find_among(asked: Sequence[tuple[Lookup, Keys, Keys]]) -> Figure:
    """Each shape of a metric comes with its variant and the other keys. A key with one value may be left out."""
    values: dict[str, set[str]] = {}
    for lookup, _, _ in asked:
        for key, known in lookup.values.items():
            values[key] = values[key] | known if key in values else known
    implied = {key: next(iter(known)) for key, known in values.items() if len(known) == 1}
    implied |= asked[0][0].metric.rules.default_keys
    entries = ((lookup.find(keys, implied), lookup, variant) for lookup, variant, keys in asked)
    if not (found := [(entry, lookup, variant) for entry, lookup, variant in entries if entry is not None]):
        lookup, _, keys = min(asked, key=lambda shape: len(shape[2]))
        raise _why_not(asked, keys, values, "".join(f" {slip}" for slip in lookup.slips))
    if len(found) > 1:
        found.sort(key=lambda match: (len(keys := match[1].keys_of(match[0])), sorted(keys)))
    entry, lookup, variant = found[0]
    return lookup.figure(entry, variant)


def _why_not(
    asked: Sequence[tuple[Lookup, Keys, Keys]], keys: Keys, values: dict[str, set[str]], slips: str
) -> NoSuchFigure:
    metric = asked[0][0].metric
    if not any(lookup.values or lookup.entries for lookup, _, _ in asked):
        return NoSuchFigure(f"these rows give no figure of this kind.{slips}")
    for key, value in keys.items():
        if key not in values:
            known = [*values, *(name for lookup, _, _ in asked for name in lookup.metric.keys), *metric.rules.row_keys]
            return UnknownKey.of(metric.name, key, suggest(key, known) + slips)
        if value not in values[key]:
            ordered = sorted(values[key], key=lambda text: name_order({key: text}))
            return NoSuchFigure(f"there is no {key} {value}. {suggest(value, ordered)}{slips}")
    names = [lookup.keys_of(entry) | dict(variant) for lookup, variant, _ in asked for entry in lookup.entries]
    nearest = sorted(names, key=lambda known: (len(keys.items() - known.items()), len(known)))[:3]
    tried = " or ".join(format_name(asked[0][0].study, metric.name, known) for known in nearest)
    return TooFewKeys(f"these keys name no single figure. Try {tried}.{slips}")


def name_order(keys: Keys) -> tuple[int, list[tuple[str, Decimal, str]]]:
    return len(keys), [(key, key_number(key, text) or Decimal(0), text) for key, text in keys.items()]
