"""Deltas and gains: in a row or a column of their own, or beside a value, as in `85.2 (+1.3)`."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial

from recompute.plan.relation import Rule
from recompute.plan.spelling import MARKS, loose
from recompute.printed.number import Role
from recompute.propose.relations.grid import Axis, NumberGrid, TableNumber
from recompute.propose.relations.series import ENOUGH, MOST_SERIES, Claims, TrialSet, Way, best_way, tried
from recompute.propose.relations.trial import RelationTrial

# A word in capitals is more often the name of a data set.
_CHANGE = re.compile(
    r"[Δ∆△]|\b(?-i:(?![A-Z]{3}))(delta|diff(erences?|s)?|gains?|imp(ro?v\w*)?|gap|change|drop|increase|decrease|reduction|lift|margin"
    r"|boost|speed-?up|degradation|vs|versus)\b|\+/[-−]|\w [−–] \w|提升",
    re.IGNORECASE,
)
_ARROWS = re.compile("[↑↓▲▼⇑⇓]")
_BASELINE = re.compile(r"\b(base(line)?|vanilla|original|full|default|control)\b", re.IGNORECASE)
_LOWER_IS_BETTER = re.compile(r"↓|\b(err\w*|loss|latency|time|cost|ppl|perplexity|[wc]er|mae|r?mse|fid|rank)\b", re.I)
OTHER_BASELINE = "It may be against another baseline."
MOST_OWN, MOST_FIXED = 12, 30

# The value that a change is of; and from that value, what it may be compared with.
Own = Callable[[TableNumber], TableNumber | None]
Baseline = Callable[[TableNumber], Sequence[TableNumber | None]]


def names_change(labels: Sequence[str]) -> bool:
    return any(map(_CHANGE.search, labels))


def add_changes(claims: Claims) -> None:
    grid = claims.grid
    own = {
        view: [p for p in view.places if names_change(view.labels[p]) or is_signed(view, p)]
        for view in (grid.across, grid.down)
    }
    for view, places in own.items():
        for place in places[:MOST_SERIES]:
            others = sorted(set(view.places) - set(places))
            others.sort(key=lambda p: (p > place, view.labels[p][-1:] != view.labels[place][-1:], abs(p - place)))
            owners = [partial(view.one_beside, place=p) for p in others[:MOST_OWN]]
            targets = [slot for slot in view.at(place) if not (slot.claim and slot.claim.relation)]
            changes = _Changes(grid, own, targets, owners, view)
            changes.add(claims, targets, may_search=names_change(view.labels[place]))
    if beside := _beside_values(grid):
        _Changes(grid, own, list(beside), [beside.get], grid.down).add_in_parts(claims)


def is_signed(view: Axis, place: int) -> bool:
    """Every number at this place has a sign or an arrow, and not only that of a negative number."""
    texts = [line[place].text for line in view.lines.values() if place in line]
    firsts = {text.lstrip("(")[:1] for text in texts}
    return firsts <= set("+-−–↑↓0") and not firsts.isdisjoint("+↑↓")


def _beside_values(grid: NumberGrid) -> dict[TableNumber, TableNumber]:
    """Each change that stands in a cell after its value, with that value."""
    found, is_said = {}, _CHANGE.search(grid.table.caption)
    for cell in grid.cells:
        if not re.search(r"[\d%)] ?([(\[↑↓▲▼]|[-+−](?! \d+$))", cell.reading) or len(slots := grid.slots(cell)) < 2:
            continue
        last = slots[-1]
        is_shown = last.number.text[0] in "+-−–" or (_ARROWS.search(cell.text) and "±" not in cell.text)
        is_bare = is_said and not re.search(r"[±=]", cell.text)
        is_free = last.number.role in (Role.OTHER, Role.SPREAD) and not last.number.bound
        if slots[0].number.role is Role.VALUE and is_free and (is_shown or is_bare):
            found[last] = slots[0]
    return found


class _Changes:
    def __init__(
        self,
        grid: NumberGrid,
        skipped: dict[Axis, list[int]],
        targets: Sequence[TableNumber],
        owners: Sequence[Own],
        first: Axis,
    ) -> None:
        self._grid, self._targets, self._owners = grid, targets, owners
        self._views = [first, first.turned]
        self._places = {view: sorted(set(view.places) - set(skipped[view])) for view in self._views}

    def add_in_parts(self, claims: Claims) -> None:
        """The whole table, or failing that each row or each column, as these may have baselines of their own."""
        whole = self._best(self._targets, may_search=True)
        if len(whole.fitting) < 0.9 * len(self._targets):
            for view in self._views[::-1]:
                parts = defaultdict(list)
                for target in self._targets:
                    parts[id(view.line_of(target))].append(target)
                found = [self._best(part, may_search=True) for part in list(parts.values())[:MOST_FIXED]]
                believed = [series for series in found if series.is_believed]
                if sum(len(series.fitting) for series in believed) > len(whole.fitting) * whole.is_plausible:
                    for series in believed:
                        claims.add_series(_with_signs(series), self._remark)
                    return
        claims.add_series(_with_signs(whole), self._remark)

    def add(self, claims: Claims, targets: Sequence[TableNumber], *, may_search: bool) -> None:
        claims.add_series(_with_signs(self._best(targets, may_search=may_search)), self._remark)

    def _best(self, targets: Sequence[TableNumber], *, may_search: bool) -> TrialSet:
        best = best_way(targets, self._plain, self._searched() if may_search else ())
        # Before any number is doubted, even a column that only its signs call a change gets the whole search.
        if best.missing and best.is_plausible and not may_search:
            return self._best(targets, may_search=True)
        return TrialSet() if best.missing and self._share_unprinted_baseline(targets) else best

    def _share_unprinted_baseline(self, targets: Sequence[TableNumber]) -> bool:
        """Each value less its change is one number, as in an ablation whose full method stands in the text."""
        for own in self._owners:
            pairs = [(value, target) for target in targets if (value := own(target))]
            if len(pairs) == len(targets) > ENOUGH:
                implied = [(value.value - change.value, (value.step + change.step) / 2) for value, change in pairs]
                if max(middle - room for middle, room in implied) <= min(middle + room for middle, room in implied):
                    return True
        return False

    def _remark(self, trial: RelationTrial) -> dict[str, str] | None:
        if trial.fits:
            return {}
        if set(trial.target.text) & set(MARKS):
            return None
        others = (each for way in self._plain for each in tried(way, [trial.target]))
        is_other = any(
            each.fits and each.rule is trial.rule and each.terms[-1] is not trial.terms[-1] for each in others
        )
        return {"excuse": OTHER_BASELINE} if is_other else {}

    @cached_property
    def _plain(self) -> list[Way]:
        baselines = (
            (own, each) for own in self._owners[:1] for view in self._views for each in self._baselines(view, own)
        )
        return [way for own, baseline in baselines for way in _ways(own, baseline)]

    def _searched(self) -> Iterator[Way]:
        for at, own in enumerate(self._owners):
            for view in self._views:
                places = self._places[view][:MOST_FIXED]
                fixed = [partial(_fixed, view, place) for place in places]
                moved = [
                    partial(self._moved, view, by) for size in range(2, min(9, len(places))) for by in (-size, size)
                ]
                is_own_line = view is self._views[0] or len(self._owners) == 1
                for baseline in (
                    *(self._baselines(view, own) if at else ()),
                    *(fixed + moved if is_own_line or not at else ()),
                ):
                    yield from _ways(own, baseline)

    def _baselines(self, view: Axis, own: Own) -> list[Baseline]:
        """Those that the words name, and those that the layout suggests. A baseline mostly has no change of its own."""
        places, labels = self._places[view], view.labels
        marked = {value.cell for target in self._targets if target.value and (value := own(target))}

        def others(value: TableNumber) -> Iterator[tuple[int, TableNumber]]:
            at = view.place_of(value)
            middle = bisect_left(places, at)
            near = [*places[:1], *places[max(1, middle - 2 * MOST_FIXED) : middle + 2 * MOST_FIXED]]
            return ((p - at, slot) for p in near if p != at and (slot := view.one_beside(value, p)))

        @cache
        def sides(value: TableNumber) -> tuple[list[TableNumber], list[TableNumber]]:
            found = list(others(value))
            return [slot for by, slot in found if by < 0], [slot for by, slot in found if by > 0]

        def bare(slots: Sequence[TableNumber]) -> list[TableNumber]:
            return [slot for slot in slots if slot.cell not in marked]

        def alike(value: TableNumber, part: slice) -> list[TableNumber]:
            mine = labels[view.place_of(value)][part]
            return [slot for side in sides(value) for slot in side if labels[view.place_of(slot)][part] == mine]

        rivals: list[Callable[[TableNumber], list[TableNumber]]] = [
            lambda value: bare([*sides(value)[0], *sides(value)[1]]),
            lambda value: bare(alike(value, slice(-1))),
            lambda value: sides(value)[0],
        ]
        caption = f" {loose(self._grid.table.caption[:2000])} "
        named = [p for p in places if any(len(name) > 2 and loose(name) in caption for name in labels[p][-1:])]
        named += [p for p in places if _BASELINE.search(" ".join(labels[p][-1:]))]
        return [
            lambda value: bare(sides(value)[0])[-1:],
            lambda value: sides(value)[0][:1],
            lambda value: sides(value)[0][-1:],
            lambda value: bare(sides(value)[1])[:1],
            lambda value: alike(value, slice(-1))[:1],
            lambda value: bare(alike(value, slice(-1, None)))[:1],
            lambda value: [s for s in alike(value, slice(-1, None)) if s in sides(value)[0]][-1:],
            *(partial(_best_of, group, sign) for sign in (1, -1) for group in rivals),
            *(partial(_fixed, view, place) for place in named[:3]),
        ]

    def _moved(self, view: Axis, by: int, value: TableNumber) -> list[TableNumber | None]:
        return [view.one_beside(value, view.place_of(value) + by)]


def _fixed(view: Axis, place: int, value: TableNumber) -> list[TableNumber | None]:
    return [view.one_beside(value, place)]


def _best_of(rivals: Callable[[TableNumber], list[TableNumber]], sign: int, value: TableNumber) -> list[TableNumber]:
    """The highest, or the lowest where its labels say that lower is better. A sign of −1 turns that round."""
    sign *= -1 if _LOWER_IS_BETTER.search(value.labels) else 1
    return [max(found, key=lambda slot: sign * slot.value)] if (found := rivals(value)) else []


def _ways(own: Own, baseline: Baseline) -> Iterator[Way]:
    @cache
    def pair(target: TableNumber) -> tuple[TableNumber, TableNumber] | None:
        value = own(target)
        other = next(iter(baseline(value)), None) if value else None
        return (value, other) if value and other and other is not value else None

    def change(rule: Rule, times: int, target: TableNumber) -> RelationTrial | None:
        """The size of a change is tried first, and its sign afterwards."""
        if not (terms := pair(target)) or (rule is Rule.DIFFERENCE and times > 1 and abs(terms[0].value) > 1):
            return None
        is_same_sign = (terms[0].value < terms[1].value) == (target.value < 0)
        return RelationTrial(target, rule, terms, times if is_same_sign else -times)

    def ratio(target: TableNumber) -> RelationTrial | None:
        if not (target.unit or "speed" in target.labels.lower()) or not (terms := pair(target)):
            return None
        is_in_order = (terms[0].value < terms[1].value) == (target.value < 1)
        return RelationTrial(target, Rule.RATIO, terms if is_in_order else terms[::-1])

    yield from (partial(change, *how) for how in ((Rule.DIFFERENCE, 1), (Rule.GAIN, 100), (Rule.DIFFERENCE, 100)))
    yield ratio


def _with_signs(series: TrialSet) -> TrialSet:
    """Where lower is better, a fall may be printed as a gain. But one sign against all the others is wrong."""
    signed = [trial for trial in series.fitting if trial.target.number.text[0] in "+-−–" and trial.target.value]
    sides = sorted(([trial for trial in signed if (trial.times > 0) == side] for side in (False, True)), key=len)
    is_lone = len(sides[0]) == 1 and len(sides[1]) >= ENOUGH and not _LOWER_IS_BETTER.search(sides[0][0].target.labels)
    usual = 1 if len(sides[1]) and sides[1][0].times > 0 else -1

    def turned(trial: RelationTrial) -> RelationTrial:
        is_turned = (is_lone and trial is sides[0][0]) or (not trial.fits and sides[1] and not sides[0])
        has_sign = trial.target.number.text[0] in "+-−–" and trial.rule is not Rule.RATIO
        return replace(trial, times=usual * abs(trial.times)) if is_turned and has_sign else trial

    return replace(series, trials=list(map(turned, series.trials)))
