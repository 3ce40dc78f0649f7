"""All the values that one way of grouping a family's rows gives, each with the words that name it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recompute.repository.words import Masks, Names, words
from recompute.survey import roles
from recompute.survey.family import Codes, Family, FamilyColumn, Numbers, RowKey, factorised
from recompute.survey.memory import remembered
from recompute.survey.predictions import Pairing

MOST_NAMING_KEYS = 16


@dataclass(frozen=True)
class Quantity:
    """A statistic of a column, or a metric of predictions."""

    metric: str
    # What a label might call it.
    text: str
    column: FamilyColumn | None = None
    pairing: Pairing | None = None
    keys: tuple[tuple[str, str], ...] = ()
    # Of a ratio of sums.
    below: FamilyColumn | None = None

    @property
    def kind(self) -> tuple[object, ...]:
        """The same for the accuracies of two tasks, or of two systems, that stand in two columns."""
        name = self.column.last_name if self.column else ""
        return (
            self.metric,
            name,
            self.below and self.below.name.rpartition(".")[2],
            tuple(pair for pair in self.keys if pair[0] != "class"),
        )

    @property
    def is_usual(self) -> bool:
        """A table may show it without naming it."""
        if self.needs_naming:
            return False
        if self.column:
            return self.metric in ("mean", "ratio") and roles.plays(self.column.name, "score")
        return self.metric in ("accuracy", "mean")

    @property
    def needs_naming(self) -> bool:
        return bool(self.column and self.column.formula and self.column.formula.called)

    @property
    def is_count(self) -> bool:
        return self.metric in ("scored_items", "items")


@dataclass(eq=False)
class Grouping:
    family: Family
    keys: tuple[RowKey, ...]

    @cached_property
    def codes(self) -> Codes:
        """Each row's group."""
        codes = np.zeros(self.family.size, np.intp)
        for key in self.keys:
            codes = np.unique(codes * len(key.values) + key.codes, return_inverse=True)[1]
        return codes

    @cached_property
    def firsts(self) -> Codes:
        return np.unique(self.codes, return_index=True)[1]

    @cached_property
    def names(self) -> list[tuple[RowKey, Codes]]:
        """For each key, the value that all the rows of a group share, or -1."""
        found = []
        for key in dict.fromkeys((*self.keys, *naming_keys(self.family))):
            shared = key.codes[self.firsts]
            shared[self.codes[key.codes != shared[self.codes]]] = -1
            found.append((key, shared))
        return found

    def conditions(self, group: int) -> dict[RowKey, Any]:
        """On the columns. The path's part is told by `files`."""
        cells = (key for key in self.keys if key not in self.family.path_keys)
        return {key: key.values[key.codes[self.firsts[group]]] for key in cells}

    def rows(self, group: int) -> Codes:
        order, starts = self._sorted
        return order[starts[group] : starts[group + 1]]

    def files(self, group: int) -> list[int]:
        return sorted(set(self.family.file_of[self.rows(group)].tolist()))

    @cached_property
    def _sorted(self) -> tuple[Codes, Codes]:
        return np.argsort(self.codes, kind="stable"), np.concatenate([[0], np.cumsum(np.bincount(self.codes))])


@dataclass(eq=False)
class ValueGrid:
    """An entry is one quantity of one group. The arrays have a place for each entry."""

    grouping: Grouping
    quantities: "Quantities"
    group: Codes
    quantity: Codes
    values: Numbers
    sizes: Codes
    # It is one value of the files', perhaps repeated, and was not computed from several.
    is_stated: NDArray[np.bool_]
    _words: dict[int, frozenset[str]] = field(default_factory=dict, init=False)
    _masks: dict[str, Masks] = field(default_factory=dict, init=False)

    @cached_property
    def order(self) -> Codes:
        return np.argsort(self.values, kind="stable")

    @cached_property
    def ascending(self) -> Numbers:
        return self.values[self.order]

    @cached_property
    def kind(self) -> Codes:
        return _kinds(self.quantities)[self.quantity]

    def group_masks(self, label: str) -> Masks:
        if label not in self._masks:
            masks = [names_of(key).masks(label)[shared] for key, shared in self.grouping.names]
            self._masks[label] = np.bitwise_or.reduce(masks)
        return self._masks[label]

    def quantity_masks(self, label: str) -> Masks:
        return _quantity_names(self.quantities).masks(label)

    def words(self, entry: int) -> frozenset[str]:
        """Those of its file, of the values that chose its rows, and of its quantity."""
        if entry not in self._words:
            self._words[entry] = self._words_of(entry)
        return self._words[entry]

    def _words_of(self, entry: int) -> frozenset[str]:
        group, grouping = self.group[entry], self.grouping
        is_by_row = grouping.family.row_key in grouping.keys
        chosen = [
            key.texts[shared[group]]
            for key, shared in grouping.names
            if shared[group] >= 0 and (key in grouping.keys or (is_by_row and key.column))
        ]
        return frozenset(word for text in (*chosen, self.quantities[self.quantity[entry]].text) for word in words(text))


class Quantities(list[Quantity]):
    """Shared by the grids of a family, and known by identity, so that their names are indexed once."""

    __hash__ = object.__hash__  # type: ignore[assignment]


@remembered(256)
def _kinds(quantities: Quantities) -> Codes:
    return factorised([quantity.kind for quantity in quantities])[0]


@remembered(256)
def _quantity_names(quantities: Quantities) -> Names:
    return Names([quantity.text for quantity in quantities])


@remembered(1024)
def names_of(key: RowKey) -> Names:
    return Names(key.texts)


@remembered(256)
def naming_keys(family: Family) -> list[RowKey]:
    return [*family.path_keys, *map(family.key, list(_naming_columns(family))[:MOST_NAMING_KEYS])]


def _naming_columns(family: Family) -> Iterator[FamilyColumn]:
    """Short texts of which there are not too many."""
    for column in () if family.is_whole_files else family.columns.values():
        if len(column.values) <= 2_000 and column.kind == "text":
            lengths = [len(str(value)) for value in column.values]
            if sum(lengths) <= 70 * len(lengths):
                yield column
