"""Cells whose labels name a figure, but which their table, or another, shows to be about something else."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations

from recompute.audit.claims import Claim
from recompute.audit.comparison import scale_of
from recompute.audit.printed import quantity_of
from recompute.engine.figure import Figure
from recompute.engine.mistakes import tried
from recompute.engine.study import Study
from recompute.paper.matching import INTERVAL
from recompute.paper.model import BoundCell, BoundTable
from recompute.paper.vocabulary import Vocabulary

# Their values depend on who else takes part.
OF_THE_FIELD = ("rank", "mean_rank", "tasks_won")
# Where a method has these of its own, they take no key `of`, and are of its main metric.
AVERAGES = ("mean_of_tasks", "pooled_mean")

Variant = tuple[tuple[str, str], ...]


def unbind_doubtful(table: BoundTable, vocabularies: Sequence[Vocabulary]) -> None:
    _unbind_shared(table)
    _unbind_other_fields(table, {vocabulary.study.name: vocabulary for vocabulary in vocabularies})
    for vocabulary in vocabularies:
        _unbind_other_measures(table, vocabulary)


def unbind_conflicts(tables: Sequence[BoundTable]) -> list[str]:
    """Tables that disagree on a figure are about different things, so at most one is about these rows."""
    # By figure and part: each cell's first number, and the values that would print so.
    printed: dict[tuple[str, str], list[tuple[BoundTable, Claim, Fraction, Fraction]]] = defaultdict(list)
    for table in tables:
        for claim, shown in ((bound.claims[0], figure) for bound, figure in table.tied if bound.claims):
            if quantity := quantity_of(claim.printed):
                scale = scale_of(claim, quantity, shown.full_marks)
                low, high = ((quantity.value + side * quantity.step * Fraction(499, 1000)) / scale for side in (-1, 1))
                printed[claim.figure, claim.part].append((table, claim, low, high))
    conflicts: dict[BoundTable, str] = {}
    for (figure, _), entries in printed.items():
        for (one, first, low, high), (other, second, other_low, other_high) in combinations(entries, 2):
            if one is not other and (low > other_high or other_low > high):
                message = f"{one.name} prints {first.printed} for {figure}, and {other.name} prints {second.printed}."
                conflicts.setdefault(one, message)
                conflicts.setdefault(other, message)
    for table in conflicts:
        table.assumptions = []
        for bound, _ in table.tied:
            bound.unbind("another table gives the same figures other values. Choose one with --table")
    return list(conflicts.values())


def _unbind_shared(table: BoundTable) -> None:
    """A value, its counts and its interval may stand in three cells. Two values may not."""

    def slot(bound: BoundCell, figure: Figure) -> tuple[str, str, bool]:
        return figure.name, bound.part, any(map(INTERVAL.fullmatch, bound.cell.column[-1:]))

    counted = Counter(slot(*pair) for pair in table.tied)
    for bound, figure in table.tied:
        if (count := counted[slot(bound, figure)]) > 1:
            bound.unbind(f"{count} cells would share the figure {figure.name}")
            bound.wanting = bound.ignored


def _unbind_other_fields(table: BoundTable, vocabularies: dict[str, Vocabulary]) -> None:
    """A rank among the table's systems is not the rank among the study's, unless they are the same."""
    tied = table.tied
    for study, metric in {(figure.study, figure.metric) for _, figure in tied if figure.metric in OF_THE_FIELD}:
        ranks = [(bound, figure) for bound, figure in tied if (figure.study, figure.metric) == (study, metric)]
        values = vocabularies[study].values
        lines = {(bound.cell.top, bound.cell.left) for bound, _ in ranks}
        tops, lefts = ({line[axis] for line in lines} for axis in (0, 1))
        is_down = len(tops) > len(lefts) or len(lines) == 1
        beside = [b for b in table.cells if (b.cell.left in lefts if is_down else b.cell.top in tops)]
        shown = {key: {figure.keys[key] for _, figure in tied if key in figure.keys} for key in ("system", "task")}
        is_cut = any(key in values and key not in ("system", "task", "scorer") for key in ranks[0][1].keys)
        reason = ""
        if any(bound.wanting for bound in beside) or shown["system"] != set(values.get("system", ())):
            reason = "the table's systems are not the study's, so their ranks cannot be compared"
        elif metric != "rank" and not is_cut and shown["task"] not in (set(), set(values.get("task", ()))):
            reason = "the table's tasks are not the study's, so ranks over them cannot be compared"
        for bound, _ in ranks if reason else ():
            bound.unbind(reason)


def _unbind_other_measures(table: BoundTable, vocabulary: Vocabulary) -> None:
    """A rank, a difference or an average over tasks is of some metric. It must be the one that its table shows."""
    study = vocabulary.study
    tied = [(bound, figure) for bound, figure in table.tied if figure.study == study.name and not bound.part]
    derived = {name for name in {f.metric for _, f in tied} if name in AVERAGES or vocabulary.takes_metric(name)}
    # By task, the figures of each measure that the table shows.
    shown: dict[str, dict[object, list[Figure]]] = defaultdict(lambda: defaultdict(list))
    for _, figure in tied:
        if figure.metric not in derived and figure.unit != "count" and "versus" not in figure.keys:
            measure = figure.metric, _variant(study, figure.metric, figure.keys)
            shown[figure.keys.get("task", "")][measure].append(figure)

    @cache
    def is_shown(task: str, metric: str, variant: Variant) -> bool:
        return any(all(_is_same(study, each, metric, variant) for each in group) for group in shown[task].values())

    for bound, figure in tied:
        if figure.metric in derived and not bound.says_measure:
            metric = figure.keys.get("of", study.main_metric or "")
            tasks = [task for task in shown if not task or figure.keys.get("task", task) == task]
            if not all(is_shown(task, metric, _variant(study, metric, figure.keys)) for task in tasks):
                how = f". If it is, say {figure.metric}[of={metric}]" * vocabulary.takes_metric(figure.metric)
                bound.unbind(f"{figure.metric} would be of {metric}, and the table shows another measure{how}")


def _variant_keys(study: Study, metric: str) -> Iterator[str]:
    return (key for shape in study.metrics.get(metric, ()) for key in shape.keys)


def _variant(study: Study, metric: str, keys: Mapping[str, str]) -> Variant:
    return tuple({key: keys[key] for key in _variant_keys(study, metric) if key in keys}.items())


def _is_same(study: Study, figure: Figure, metric: str, variant: Variant) -> bool:
    """By the figures' values, since two names may be one measure, as pass@1 and the mean are."""
    own = dict(_variant(study, figure.metric, figure.keys))
    if figure.value is None or (figure.metric, own) == (metric, dict(variant)):
        return True
    other = tried(study, metric, {key: value for key, value in figure.keys.items() if key not in own} | dict(variant))
    return other is not None and math.isclose(float(other.value or 0), float(figure.value), abs_tol=1e-12)
