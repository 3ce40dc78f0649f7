"""From each cell's labels to one figure, or to the reason why there is none."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from recompute.document import Cell, Table
from recompute.engine.figure import Figure
from recompute.engine.keys import TooFewKeys, UnknownKey
from recompute.engine.metric import SELECTORS
from recompute.errors import InputError, excerpt, listing
from recompute.paper.labels import EVERY_CELL, Labels, Meaning, table_number
from recompute.paper.matching import INTERVAL, VERSUS
from recompute.paper.model import BoundCell, BoundTable
from recompute.paper.unbinding import unbind_doubtful
from recompute.paper.vocabulary import Vocabulary

OF_A_PAIR = ("agreement", "difference")


@dataclass(frozen=True)
class Named:
    """What a cell's labels come to in one study."""

    meaning: Meaning
    ignored: tuple[str, ...] = ()
    is_main_metric: bool = False
    says_measure: bool = False


class NamingError(Exception):
    """The labels name no single figure."""

    def __init__(self, reason: str, wanting: Iterable[str] = ()) -> None:
        self.reason, self.wanting = reason, tuple(wanting)


class OtherStudyError(NamingError):
    """The labels file gives the cell to another study."""


class TableBinder:
    """One table against one study."""

    def __init__(self, table: Table, vocabulary: Vocabulary, labels: Labels) -> None:
        self.table, self.vocabulary, self._labels = table, vocabulary, labels
        self._number = table_number(table.number)
        self.meanings = cache(self._meanings)
        self._defaults = labels.exact(EVERY_CELL, self._number)[::-1]
        self._is_one_row = len({cell.top for cell in table.numeric_cells}) == 1
        self._open: dict[tuple[str, ...], str] = {}
        self._columns = _columns(table)
        # By title, the keys that the labels in a column of row labels set.
        self._keys_under: dict[str, set[str]] = defaultdict(set)
        for label, title in {pair for cell in table.numeric_cells for pair in _titled(cell)}:
            self._keys_under[title].update(key for each in self.meanings(label, title) for key in each.keys)

    def bind(self, cell: Cell) -> BoundCell:
        try:
            named = self.name(cell)
            if named.meaning.is_no_result:
                return BoundCell(cell, is_skipped=True, reason="the labels file says that it is no result")
            figure = self._find(named.meaning)
        except NamingError as error:
            is_foreign = isinstance(error, OtherStudyError)
            return BoundCell(cell, reason=error.reason, wanting=error.wanting, is_foreign=is_foreign)
        return BoundCell(
            cell,
            figure,
            ignored=named.ignored,
            is_main_metric=named.is_main_metric,
            says_measure=named.says_measure,
            part=named.meaning.part,
        )

    def _find(self, meaning: Meaning) -> Figure:
        # Telling why no single figure is named takes a look at them all, so it is done once for such keys.
        if (shape := (meaning.metric, *sorted(meaning.keys))) in self._open:
            raise NamingError(self._open[shape])
        try:
            return self.vocabulary.study.figure(meaning.metric, **meaning.keys)
        except InputError as error:
            refusal, reason = error, error.messages[0].rstrip(".")
        if isinstance(refusal, UnknownKey) and refusal.key == "versus":
            reason = f"its labels name two systems but no comparison, such as difference[of={meaning.metric}]"
        values = self.vocabulary.values
        unset = [key for key in SELECTORS if key not in meaning.keys and len(values.get(key, ())) > 1]
        if isinstance(refusal, TooFewKeys) and unset:
            reason = self._open[shape] = f"no label says which {' or '.join(unset)}. The label * can, for every cell"
        raise NamingError(reason)

    def name(self, cell: Cell, supposed: dict[str, Meaning] | None = None) -> Named:
        """`supposed` gives meanings to try for labels that have none."""

        def meanings(label: str, title: str = "") -> tuple[Meaning, ...]:
            if supposed and label in supposed:
                return (supposed[label],)
            sides = () if (found := self.meanings(label, title)) else VERSUS.split(label)
            both = [meanings(side) for side in sides] if len(sides) == 2 else []
            return (*both[0], *both[1]) if both and all(both) else found

        row = {pair: meanings(*pair) for pair in _titled(cell)}
        column = {label: meanings(label) for label in self._columns[cell.left]}
        given = [each for found in (*row.values(), *column.values()) for each in found]
        if any(each.is_no_result for each in (*given, *self._defaults[-1:])):
            return Named(Meaning(is_no_result=True))
        ignored = [pair for pair, found in row.items() if not found]
        is_row_bound = any(row.values()) or (not row and self._is_one_row)
        wanting = [label for label, found in column.items() if not found]
        if not is_row_bound or wanting:
            wanting += [] if is_row_bound else self._telling(ignored)
            wanting = [side for label in wanting for side in self._unknown_sides(label)]
            raise NamingError(_names_nothing(wanting) if wanting else "its row has no label", wanting)
        corner = self.meanings(cell.row_titles[0]) if len(cell.row_titles) == 1 else ()
        meaning, is_main = self._joined(given, [each for each in corner if each.place or self._is_heading(each, cell)])
        if absent := [label for label, title in ignored if self._keys_under[title] - meaning.keys.keys()]:
            raise NamingError(_names_nothing(absent), absent)
        says_measure = any("of" in each.keys for each in (*given, *self._defaults))
        return Named(meaning, tuple(label for label, _ in ignored), is_main, says_measure)

    def _is_heading(self, corner: Meaning, cell: Cell) -> bool:
        """The corner may name the table's metric, unless it is the title of a column of numbers."""
        return bool(corner.metric) and not cell.row[0].isdecimal()

    def _telling(self, labels: Sequence[tuple[str, str]]) -> list[str]:
        """Of a row's labels, those in a column where others are bound."""
        return [label for label, title in labels if self._keys_under[title]] or [label for label, _ in labels]

    def _meanings(self, label: str, title: str = "") -> tuple[Meaning, ...]:
        if label == EVERY_CELL:
            return ()
        if typed := self._labels.exact(label, self._number):
            return () if typed[0].each else (typed[0],)
        if not self.vocabulary.is_value(label) and (near := self._labels.nearest(label, self._number)):
            return () if near.each else (near,)
        return (found,) if (found := self.vocabulary.meaning(label, title)) else ()

    def _unknown_sides(self, label: str) -> list[str]:
        sides = VERSUS.split(label)
        return [side for side in sides if not self.meanings(side)] if len(sides) == 2 else [label]

    def _joined(self, given: Sequence[Meaning], corner: Sequence[Meaning]) -> tuple[Meaning, bool]:
        study, defaults = self.vocabulary.study, [*self._defaults, *corner]
        usual = [each.study for each in defaults if each.study]
        owners = {each.study for each in given if each.study} or set(usual[-1:])
        if owners - {study.name}:
            raise OtherStudyError(f"its labels belong to {listing(sorted(owners))}")
        keys: dict[str, str] = {}
        for key, value in (pair for each in given for pair in each.keys.items()):
            if key in keys and key == self.vocabulary.contestant and "versus" not in keys:
                key = "versus"
            if keys.setdefault(key, value) != value:
                raise NamingError(f"its labels give {key} two values, {keys[key]} and {value}")
        metrics = list(dict.fromkeys(each.metric for each in given if each.metric))
        # Under "Accuracy", "Mean" and "SD" are columns of one measure.
        metrics = [name for name in metrics if name != "mean" or len(metrics) == 1]
        # The rank under "F1", or in a table of F1s, is the rank on F1.
        measures = [name for name in metrics if not self.vocabulary.takes_metric(name)]
        if len(measures) == 1 < len(metrics) and keys.setdefault("of", measures[0]) == measures[0]:
            metrics.remove(measures[0])
        if len(metrics) > 1:
            raise NamingError(f"its labels name two metrics, {metrics[0]} and {metrics[1]}")
        named = next(iter(metrics or [each.metric for each in defaults[::-1] if each.metric]), "")
        if (metric := named or study.main_metric or "") not in self.vocabulary.metrics:
            raise NamingError(f"{study.name} has no metric called {metric}" if metric else "no label names a metric")
        part = next((each.part for each in (*given[::-1], *defaults[::-1]) if each.part), "")
        if "versus" in keys and "n" in self.vocabulary.metrics[metric][0].spellings:
            # A pair's n is the items that both have.
            metric, part = next((name for name in OF_A_PAIR if name in self.vocabulary.metrics), metric), "denominator"
        for each in defaults[::-1]:
            keys = self.vocabulary.fitting(metric, each.keys, keys) | keys
        if self.vocabulary.takes_metric(metric):
            keys = self._with_measure(keys, defaults)
        return Meaning(metric, keys, study.name, part), not named

    def _with_measure(self, keys: dict[str, str], defaults: Sequence[Meaning]) -> dict[str, str]:
        """The metric that the defaults name, unless a label names one, with those of their keys that it has."""
        vocabulary, main = self.vocabulary, self.vocabulary.study.main_metric or ""
        usual = [each.metric for each in defaults if each.metric and not vocabulary.takes_metric(each.metric)]
        if (measure := keys.get("of", usual[-1] if usual else main)) not in vocabulary.metrics:
            return keys
        variants = {key for shape in vocabulary.metrics[measure] for key in shape.keys}
        for each in defaults[::-1]:
            keys = {k: v for k, v in vocabulary.fitting(measure, each.keys, keys).items() if k in variants} | keys
        return keys if measure == main else keys | {"of": measure}


def bind_table(table: Table, binders: Sequence[TableBinder]) -> BoundTable:
    """Where several studies know a cell's labels, it belongs to the one that knows most of the table's."""
    if not binders:
        return BoundTable(table, [BoundCell(cell, reason="no study can be opened") for cell in table.numeric_cells])
    attempts = [[binder.bind(cell) for cell in table.numeric_cells] for binder in binders]
    scores = [sum(bool(each.figure) for each in cells) for cells in attempts]
    cells = []
    for rivals in zip(*attempts, strict=True):
        ranked = sorted(zip(scores, rivals, strict=True), key=lambda pair: _merit(*pair), reverse=True)
        cells.append(best := ranked[0][1])
        if best.figure and len(tied := [b.figure.study for s, b in ranked if b.figure and s == ranked[0][0]]) > 1:
            best.unbind(f"its labels fit {listing(tied)} alike. Give --study, or name one in the labels file")
    bound = BoundTable(table, cells)
    unbind_doubtful(bound, [binder.vocabulary for binder in binders])
    return bound


def _merit(score: int, bound: BoundCell) -> tuple[bool, bool, int, int]:
    return bool(bound.figure), not bound.is_foreign, score, -len(bound.wanting)


def _columns(table: Table) -> dict[int, tuple[str, ...]]:
    """Each column's labels. One headed "95% CI" is about the column to its left, or the title above it."""
    columns: dict[int, tuple[str, ...]] = {}
    for left, labels in sorted({cell.left: cell.column for cell in table.numeric_cells}.items()):
        is_interval = bool(labels and INTERVAL.fullmatch(labels[-1]))
        before = columns.get(left - 1, ())
        columns[left] = labels if not is_interval else before if before[:-1] == labels[:-1] else labels[:-1]
    return columns


def _titled(cell: Cell) -> Iterable[tuple[str, str]]:
    return zip(cell.row, cell.row_titles, strict=True)


def _names_nothing(labels: Sequence[str]) -> str:
    return f"nothing in the rows is called {listing((excerpt(label, 40) for label in labels), 3)}"
