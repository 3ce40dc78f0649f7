"""Agreement among any number of raters. A pattern is an item's ratings, as a JSON list."""

import json
from collections import Counter
from collections.abc import Callable

import numpy as np

from recompute.engine.keys import Keys
from recompute.methods.predictions.statistics.labels import in_order, places
from recompute.statistics.interval import Undefined
from recompute.statistics.sample import Columns, Floats, Weighted
from recompute.statistics.weighted import Groups, midranks, quotient, total

# The ratio level has no shortcut through the margins: it needs the distance between every two values.
MOST_RATIO_VALUES = 2_000


class Ratings:
    """One entry for each pattern and label: how many raters gave it."""

    def __init__(self, columns: Columns) -> None:
        tallies = [Counter(json.loads(ratings)) for ratings in columns["ratings"]]
        labels = np.array([label for tally in tallies for label in tally], dtype=object)
        self.classes = in_order(labels)
        if len(self.classes) < 2:
            raise Undefined("every rating is the same")
        self.label = places(labels, self.classes)
        self.pattern = np.repeat(np.arange(len(tallies)), [len(tally) for tally in tallies])
        self.count = np.array([count for tally in tallies for count in tally.values()], dtype=float)
        self.raters = np.bincount(self.pattern, self.count)
        # Ordered pairs of an item's raters who differ.
        self.differing = (self.raters**2 - np.bincount(self.pattern, self.count**2)).astype(np.float64)
        self._by_label = Groups(self.label, len(self.classes))

    def margins(self, weights: Floats) -> Floats:
        return self._by_label(weights.take(self.pattern, axis=1) * self.count)

    def values(self, level: str) -> Floats:
        try:
            return np.array(self.classes, dtype=float)
        except ValueError:
            raise Undefined(f"the {level} level needs ratings that are numbers") from None


def fleiss(columns: Columns, keys: Keys) -> Weighted:
    """With unequal numbers of raters, every item still weighs the same, as in Gwet's generalisation."""
    ratings = Ratings(columns)
    disagreement = ratings.differing / (ratings.raters * (ratings.raters - 1))

    def value(weights: Floats) -> Floats:
        items, margins = weights.sum(axis=1), ratings.margins(weights / ratings.raters)
        chance = np.where((margins > 0).sum(axis=1) > 1, items**2 - total(margins, margins), 0)
        return 1 - quotient(items * total(weights, disagreement), chance)

    return value


def krippendorff(columns: Columns, keys: Keys) -> Weighted:
    ratings, level = Ratings(columns), keys["level"]
    distances = {"nominal": _nominal, "ratio": _ratio}.get(level, _squared)(ratings, level)

    def value(weights: Floats) -> Floats:
        margins = ratings.margins(weights)
        within, overall = distances(margins)
        observed = total(weights, within / (ratings.raters - 1))
        expected = np.where((margins > 0).sum(axis=1) > 1, overall, 0)
        return 1 - quotient((margins.sum(axis=1) - 1) * observed, expected)

    return value


# From the margins to the summed distance of the ordered pairs of ratings: within each pattern, and among all.
Distances = Callable[[Floats], tuple[Floats, Floats]]


def _nominal(ratings: Ratings, level: str) -> Distances:
    return lambda margins: (ratings.differing, margins.sum(axis=1) ** 2 - total(margins, margins))


def _squared(ratings: Ratings, level: str) -> Distances:
    """The interval level. The ordinal level is the same on mean ranks."""
    values = ratings.values(level)
    by_pattern = Groups(ratings.pattern, len(ratings.raters))

    def distances(margins: Floats) -> tuple[Floats, Floats]:
        scale = midranks(margins) if level == "ordinal" else (values - np.median(values))[None, :]
        given = scale.take(ratings.label, axis=1)
        within = ratings.raters * by_pattern(ratings.count * given**2) - by_pattern(ratings.count * given) ** 2
        return within, margins.sum(axis=1) * total(margins, scale**2) - total(margins, scale) ** 2

    return distances


def _ratio(ratings: Ratings, level: str) -> Distances:
    values = ratings.values(level)
    if len(values) > MOST_RATIO_VALUES or values[0] < 0:
        raise Undefined(f"the ratio level takes at most {MOST_RATIO_VALUES:,} distinct values, and none under 0")
    distance = quotient(values[:, None] - values, values[:, None] + values, otherwise=0) ** 2
    ends = np.flatnonzero(np.diff(ratings.pattern)) + 1
    within = np.array(
        [
            counts @ distance[np.ix_(labels, labels)] @ counts
            for labels, counts in zip(np.split(ratings.label, ends), np.split(ratings.count, ends), strict=True)
        ]
    )
    return lambda margins: (within, total(margins, np.einsum("dc,ck->dk", margins, distance)))
