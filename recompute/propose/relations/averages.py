"""Averages and totals: a row or a column whose label says so, and the cells that it is taken over."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, partial
from itertools import combinations, takewhile

from recompute.errors import listing
from recompute.plan.claim import ChosenBy
from recompute.plan.relation import Rule
from recompute.plan.spelling import MARKS
from recompute.propose.relations.bounds import harmonic_means
from recompute.propose.relations.changes import is_signed, names_change
from recompute.propose.relations.grid import Axis, TableNumber
from recompute.propose.relations.series import MOST_SERIES, SMALL, TOO_FEW, Claims, Way, best_way, tried
from recompute.propose.relations.trial import RelationTrial, name_beside

_AVERAGE = re.compile(r"(?<![^\W\d_])(avg|ave|averaged?|mean|平均)(?![^\W\d_])", re.IGNORECASE)
_TOTAL = re.compile(r"\b(total|sum)\b|合计|总计|Σ", re.IGNORECASE)
# These may be either, or a figure of their own.
_OVERALL = re.compile(r"\b(overall|all|macro|combined|aggregated?)\b|^score$", re.IGNORECASE)
_SIZE = re.compile(r"\W*(n|support|count|size|(#|no\.? of|num\w*) ?\w+)\W*", re.IGNORECASE)
# In such a line, the cell under Avg is not the mean of the others.
_NO_MEAN = re.compile(
    r"(?<![\w-])(std|sd|se|stdev|deviation|variance|p|p-?values?|rank(ing)?|median|min|max|best|wins?|ratio)(?![\w-])"
    r"|σ",
    re.IGNORECASE,
)
MOST_SEARCHED = 30
MAY_POOL = "Its label does not call it an average, so it may pool the items."


def add_averages(claims: Claims, view: Axis) -> None:
    named = [place for place in view.places if _is_summary(" ".join(view.labels[place]))][: 4 * MOST_SERIES]
    own = [place for place in named if not _is_shared(view, place)]
    found = [_Summary(view, place, own) for place in own[:MOST_SERIES]]
    found.sort(key=lambda summary: any(view.place_of(term) in own for term in summary.terms))
    for summary in found:
        others = (each.series for each in found if each is not summary and each.series.is_first)
        summary.series.support = sum(len(each.fitting) for each in others) * summary.series.is_first
        claims.add_series(summary.series, summary.remark)
        if not summary.series.is_plausible:
            summary.add_doubts(claims)


def _is_summary(label: str) -> bool:
    return bool(_AVERAGE.search(label) or _TOTAL.search(label) or _OVERALL.search(label))


def _is_shared(view: Axis, place: int) -> bool:
    """A heading such as "Mean score" over most columns names their measure."""
    outer, inner = view.labels[place][:1], view.labels[place][1:]
    under = sum(labels[:1] == outer for labels in view.labels.values())
    return 2 * under > len(view.places) and not any(map(_is_summary, inner))


def _is_ordinary(view: Axis, slot: TableNumber) -> bool:
    """A mark says that it was worked out otherwise, and the Avg of a row of gains or ranks is not their mean."""
    beside = view.labels_across(slot)
    is_size = any(map(_SIZE.fullmatch, beside[-1:])) and not any(map(_TOTAL.search, view.labels[view.place_of(slot)]))
    return not (is_size or set(slot.text) & set(MARKS) or _NO_MEAN.search(" ".join(beside)) or names_change(beside))


class _Summary:
    """One row or column of averages or totals."""

    def __init__(self, view: Axis, place: int, summaries: Sequence[int]) -> None:
        self._view, self._place, self._labels = view, place, view.labels[place]
        self._label = " ".join(self._labels)
        self._summaries = [each for each in summaries if each != place]
        self._usable = [
            p for p in view.places if p not in summaries and not (names_change(view.labels[p]) and is_signed(view, p))
        ]
        is_total, is_average = _TOTAL.search(self._label), _AVERAGE.search(self._label)
        self._rules = [Rule.MEAN] if is_average else [Rule.SUM, Rule.MEAN] if is_total else [Rule.MEAN, Rule.SUM]
        self._targets = [slot for slot in view.at(place) if _is_ordinary(view, slot)]
        self._sets = self._plain_sets()
        self._plain = [way for places in self._sets for way in self._ways(places)]
        searched = (way for places in self._searched_sets() for way in self._ways(places))
        self.series = best_way(self._targets, self._plain, searched)
        self.terms = self.series.trials[0].terms if self.series.trials else ()
        sizes = Counter(len(trial.terms) for trial in self.series.fitting)
        self._usual_size = max(sizes, key=lambda size: (sizes[size], size), default=0)

    def remark(self, trial: RelationTrial) -> dict[str, str] | None:
        if trial.fits:
            is_fewer = trial.rule is Rule.MEAN and trial.has_gaps and len(trial.terms) < self._usual_size
            return {"missing": self._incomparable(trial)} if is_fewer else {}
        if self._is_of_another_kind(trial):
            return None
        is_vague = trial.rule is Rule.MEAN and not _AVERAGE.search(self._label) and trial.given is None
        may_pool = {"excuse": MAY_POOL} if is_vague and abs(trial.miss) <= SMALL else {}
        return {"reading": self._other_way(trial)} | may_pool

    def _is_of_another_kind(self, trial: RelationTrial) -> bool:
        """In one last row, counts are added up, shares are averaged, and an F1 may be that of its P and R."""
        other = Rule.SUM if trial.rule is Rule.MEAN else Rule.MEAN
        return trial.target in self._harmonic or RelationTrial(trial.target, other, trial.terms).fits

    @cached_property
    def _harmonic(self) -> set[TableNumber]:
        return {trial.target for trials in harmonic_means(self._view.turned) for trial in trials if trial.fits}

    def add_doubts(self, claims: Claims) -> None:
        """Where the rows give every cell of one measure, an average that fits no way is worth a word."""
        is_named = any(re.fullmatch(r"(?i)(macro\W?)?(avg|average)\W*", label) for label in self._labels)
        for trial in self.series.missing if is_named and not self.series.fitting else ():
            metrics = {term.figure and term.figure.metric for term in trial.terms}
            if trial.given is not None and len(metrics) == 1 and not trial.target.claim:
                claims.add(trial, ChosenBy.NAME, excuse=TOO_FEW)

    def _plain_sets(self) -> list[tuple[int, ...]]:
        """Those under the same heading, those next to it, those of its precision, all, and the other averages."""
        view, place = self._view, self._place
        sets = [*self._named_alike(), *self._beside(), self._usable, [p for p in self._usable if p < place]]
        sets += [[p for p in places if view.precision(p) == view.precision(place)] for places in sets]
        sets += [self._summaries, [p for p in self._summaries if view.labels[p][-1:] == self._labels[-1:]]]
        return list(dict.fromkeys(tuple(places) for places in sets if len(places) > 1))

    def _named_alike(self) -> list[list[int]]:
        """Those under its other headings, and those that spell the rest of its label, as "F1" does for "Avg F1"."""
        view, usable = self._view, self._usable
        kept = {label for label in self._labels if not _is_summary(label)}
        alike = [p for p in usable if kept and kept <= set(view.labels[p])]
        rest = re.sub(r"^\W+|\W+$", "", _AVERAGE.sub("", self._labels[-1] if self._labels else "")).lower()
        return [alike, [p for p in usable if rest and rest in " ".join(view.labels[p]).lower()]]

    def _beside(self) -> list[list[int]]:
        """Those before it and those after it, as far as the next average."""
        places = self._view.places
        at = places.index(self._place)
        sides = (takewhile(lambda p: p not in self._summaries, side) for side in (places[:at][::-1], places[at + 1 :]))
        return [sorted(set(side).intersection(self._usable)) for side in sides]

    def _searched_sets(self) -> Iterator[Sequence[int]]:
        """Any run of neighbours, every second or third of them, and all but one."""
        near = sorted(sorted(self._usable, key=lambda p: abs(p - self._place))[:MOST_SEARCHED])
        for places in self._sets[:3]:
            yield from combinations(places, len(places) - 1) if 2 < len(places) <= MOST_SEARCHED else ()
            yield from (places[start::step] for step in (2, 3, 4) for start in range(step))
        runs = [near[start:end] for start, end in combinations(range(len(near) + 1), 2)]
        yield from sorted(runs, key=lambda run: (min(abs(p - self._place) for p in (run[0], run[-1])), -len(run)))

    def _ways(self, places: Sequence[int]) -> Iterator[Way]:
        if len(places) < 2:
            return
        for rule in self._rules:
            yield partial(self._trial, rule, places, None)
        yield partial(self._trial, Rule.MEAN, places, lambda term: term.size)
        other = self._view.turned
        for line in [p for p in other.places if any(map(_SIZE.fullmatch, other.labels[p][-1:]))][:2]:
            yield partial(self._trial, Rule.MEAN, places, partial(_size_at, other, line))

    def _trial(
        self,
        rule: Rule,
        places: Sequence[int],
        weigh: Callable[[TableNumber], Fraction | None] | None,
        target: TableNumber,
    ) -> RelationTrial | None:
        found = []
        for place in places:
            found.append(beside := self._view.beside(target, place))
            if weigh and beside and not weigh(beside[0]):
                return None
        terms = [term for beside in found for term in beside]
        weights = [weigh(term) or Fraction(1) for term in terms] if weigh else []
        if len(terms) < 2 or len(set(weights)) == 1:
            return None
        is_exact = rule is Rule.SUM and all(slot.number.is_whole for slot in (target, *terms))
        return RelationTrial(target, rule, terms, 1, weights, is_exact, has_gaps=not all(found))

    def _other_way(self, trial: RelationTrial) -> str:
        """How it was averaged, if that is unlike its neighbours."""
        if trial.rule is not Rule.MEAN:
            return ""
        for other in (each for way in self._plain for each in tried(way, [trial.target]) if each.fits):
            kind = "pools the items" if other.weights else "is the plain mean" if trial.weights else ""
            if kind and list(other.terms) == list(trial.terms):
                return f"Unlike its neighbours, it {kind}."
        fewer = [
            term
            for term in trial.terms[: MOST_SEARCHED * (len(trial.terms) > 2 and not trial.weights)]
            if RelationTrial(trial.target, Rule.MEAN, [each for each in trial.terms if each is not term]).fits
        ]
        name = name_beside(fewer[0], trial.target) if len(fewer) == 1 else ""
        return name and f"A hypothesis: unlike its neighbours, it leaves out {name}."

    def _incomparable(self, trial: RelationTrial) -> str:
        """With what the others have on the same cells."""
        view, places = self._view, {self._view.place_of(term) for term in trial.terms}
        rivals = []
        for other in (each for each in self.series.fitting[:MOST_SEARCHED] if not each.has_gaps):
            shared = [term.value for term in other.terms if view.place_of(term) in places]
            rivals += [(sum(shared) / len(shared), name_beside(other.target, trial.target))] if shared else []
        digits = trial.target.number.places
        named = listing((f"{name} has {mean:.{digits}f}" for mean, name in sorted(rivals, reverse=True)), 2)
        opening = f"It is the mean of only {len(trial.terms)} of {self._usual_size} cells, so it cannot be compared"
        return f"{opening} with its neighbours." + (f" On those cells {named.removesuffix('.')}." if rivals else "")


def _size_at(view: Axis, place: int, term: TableNumber) -> Fraction | None:
    size = view.one_beside(term, place)
    return size.number.value if size and size is not term and size.value > 0 and size.number.is_whole else None
