"""The ways of grouping a family's rows that a table's words suggest, the plainest first."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product

import numpy as np

from recompute.repository.grid import Grouping, names_of, naming_keys
from recompute.repository.words import Names, words
from recompute.survey import roles
from recompute.survey.family import Family, RowKey
from recompute.survey.memory import remembered

MOST_GROUPINGS, MOST_SPOKEN, MOST_FILTERS = 48, 4, 4
MOST_GROUPS, MOST_GROUPED_ROWS = 5_000, 2_000_000
# A column with more values than this is no condition of an experiment.
MOST_LEVELS = 12
_ANSWERS = ("gold", "prediction", "answer", "reply")


def groupings(family: Family, labels: Sequence[str], caption: str) -> list[Grouping]:
    """By the path, by the columns that the labels speak of, and by up to two others that may choose the rows."""
    if family.is_whole_files:
        return [_grouping(family, (key,)) for key in family.path_keys]
    heard = {key: _hearing(key, labels) + 0.1 * _hearing(key, [caption]) for key in _possible_keys(family)}
    spoken = _spoken(heard)
    ways = _plainest_first(family, spoken, _filters(heard, spoken))
    found: dict[bytes, Grouping] = {}
    for keys in ways[: min(2 * MOST_GROUPINGS, 6 + MOST_GROUPED_ROWS // family.size)]:
        if len(found) < MOST_GROUPINGS:
            _add(found, _grouping(family, keys))
    if family.size <= MOST_GROUPS:
        _add(found, _grouping(family, (family.path_keys[0], family.row_key)))
    return list(found.values())


def _add(found: dict[bytes, Grouping], grouping: Grouping) -> None:
    """Of two that part the rows alike, the first is kept."""
    if len(grouping.firsts) <= MOST_GROUPS:
        found.setdefault(grouping.firsts[grouping.codes].tobytes(), grouping)


def _spoken(heard: dict[RowKey, float]) -> list[RowKey]:
    keys = [key for key in heard if heard[key] >= 1 or roles.plays(key.name, "system")]
    keys.sort(key=lambda key: (-heard[key], len(key.values)))
    return [key for at, key in enumerate(keys) if not any(_follows(key, other) for other in keys[:at])][:MOST_SPOKEN]


def _filters(heard: dict[RowKey, float], spoken: Sequence[RowKey]) -> list[RowKey]:
    keys = [key for key in heard if key not in spoken and (heard[key] >= 1 or _may_filter(key))]
    keys = [key for key in keys if not (spoken and _follows(key, spoken[0]))]
    keys.sort(key=lambda key: (not roles.plays(key.name, "split"), not roles.plays(key.name, "filter"), -heard[key]))
    return keys[:MOST_FILTERS]


def _plainest_first(family: Family, spoken: Sequence[RowKey], filters: Sequence[RowKey]) -> list[tuple[RowKey, ...]]:
    paths = [*((key,) for key in family.path_keys), *[()] * (len(family.files) > 1)]
    costs = {}
    for path, named, more in product(paths, _subsets(spoken, MOST_SPOKEN), _subsets(filters, 2)):
        of_filters = sum(0.6 if roles.plays(key.name, "split") else 1.5 for key in more)
        of_names = 0.5 * min(len(named), len(spoken) - len(named) + 1)
        costs[*path, *named, *more] = (path != paths[0]) + of_filters + of_names
    return sorted(costs, key=costs.__getitem__)


@remembered(1024)
def _grouping(family: Family, keys: tuple[RowKey, ...]) -> Grouping:
    return Grouping(family, keys)


def _subsets(keys: Sequence[RowKey], most: int) -> Iterator[tuple[RowKey, ...]]:
    return (subset for size in range(most + 1) for subset in combinations(keys, size))


@remembered(256)
def _possible_keys(family: Family) -> list[RowKey]:
    """Columns whose values recur."""
    few = [c for c in family.columns.values() if c.is_measure and len(c.values) <= 3 * MOST_LEVELS]
    # A setting is a round number, and a result seldom is.
    few = [column for column in few if column.is_whole or all(len(str(value)) < 7 for value in column.values)]
    keys = [*(key for key in naming_keys(family) if key.column), *map(family.key, few[:40])]
    keys = [
        key for key in keys if not any(roles.plays(key.name, role) for role in ("prediction", "probability", "reply"))
    ]
    # Of two that part the rows alike, as a name and an id do, one is enough: the other still names the groups.
    distinct: dict[bytes, RowKey] = {}
    for key in keys:
        _, firsts, codes = np.unique(key.codes, return_index=True, return_inverse=True)
        if 1 < len(firsts) <= family.size / 2:
            distinct.setdefault(firsts[codes].tobytes(), key)
    return list(distinct.values())


@remembered(2**14)
def _follows(key: RowKey, other: RowKey) -> bool:
    """Whether the other's value settles this one's, as a model does its maker."""
    seen = np.zeros(len(other.values), np.intp)
    seen[other.codes] = key.codes
    return bool((seen[other.codes] == key.codes).all())


def _hearing(key: RowKey, labels: Sequence[str]) -> int:
    """How many of the labels have a word of one of its values. A number needs its column's name too."""
    assert key.column
    if key.column.is_measure and roles.plays(key.name, "score"):
        return 0
    if roles.plays(key.name, "item") and len(key.values) > 2 * len(labels):
        return 0
    # One word of a sentence does not speak of it.
    lengths = np.array([len(words(text)) for text in (*key.texts, "")])
    matched = (np.bitwise_count(names_of(key).masks(label)).astype(int) for label in labels)
    heard = [counts for counts in matched if ((counts > 0) & (6 * counts >= lengths)).any()]
    if key.column.kind == "number":
        title = Names([key.name])
        is_titled = any(title.masks(label).any() for label in labels)
        return len(heard) * (is_titled or (len(heard) > 1 and _is_design(key)))
    return len(heard)


def _is_design(key: RowKey) -> bool:
    """Its values are about equally common, as those that an experiment sets are."""
    counts = np.bincount(key.codes)
    return bool(counts.max() <= 2 * counts[counts > 0].min())


def _may_filter(key: RowKey) -> bool:
    assert key.column
    if len(key.values) > MOST_LEVELS + 1 or any(roles.plays(key.name, role) for role in (*_ANSWERS, "run")):
        return False
    if key.column.is_measure and roles.plays(key.name, "score") and key.name != "ok":
        return False
    return roles.plays(key.name, "filter") or key.column.kind == "text" or _is_design(key)
