"""Numbers that should all be worked out in one way, as an Avg column is: which way, and whether to believe it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from recompute.plan.claim import ChosenBy, Claim
from recompute.propose.relations.grid import NumberGrid, TableNumber
from recompute.propose.relations.trial import FLOAT_ERROR, RelationTrial, shows

# A way is believed of a number where this many others fit, and this share of the others.
ENOUGH, CLEAR_MAJORITY = 3, 0.75
# A way that was searched for is first tried on a few numbers, and a search stops after so many ways.
PROBES, MOST_WAYS = 3, 3000
# Of the rows or columns of one kind in a table, only so many are tried.
MOST_SERIES = 60
# In last digits. Several misses within this are a sign of unprinted weights.
SMALL = 4
TOO_FEW = "Too few of its neighbours bear that out to say that it differs."
MAY_BE_WEIGHTED = "Its neighbours miss by as little, so it may have weights that are not printed."

# A way of working out a number. It gives no trial where it does not apply.
Way = Callable[[TableNumber], RelationTrial | None]


@dataclass
class TrialSet:
    """The trials of one way. It is plain if the table's layout suggests it, and was not searched for."""

    trials: list[RelationTrial] = field(default_factory=list)
    is_plain: bool = True
    is_first: bool = True
    # How many others of the table fit a way of the same kind, as a second Avg row may.
    support: int = 0

    @cached_property
    def fitting(self) -> list[RelationTrial]:
        return [trial for trial in self.trials if trial.fits]

    @cached_property
    def missing(self) -> list[RelationTrial]:
        """An empty cell may hold a number that was left out or not read, so a miss beside one shows nothing."""
        return [trial for trial in self.trials if not trial.fits and not trial.has_gaps]

    def bears_out(self, trial: RelationTrial | None) -> bool:
        """By the others alone, so that a number is verified only where it would have been caught. None is any miss."""
        is_fit = bool(trial and trial.fits)
        fits, misses = len(self.fitting) - is_fit, len(self.missing) - (not is_fit)
        is_counted = bool(trial and is_fit and trial.is_telling and self._telling[trial.target.value] == 1)
        telling = len(self._telling) - is_counted
        is_enough = fits + self.support >= ENOUGH and telling >= self._fewest_telling
        return is_enough and fits >= CLEAR_MAJORITY * (fits + misses)

    @property
    def _fewest_telling(self) -> int:
        """The more ways were tried, the likelier it is that one gives a value many times over, or many small ones."""
        return 1 if self.is_first else 2 if self.is_plain else ENOUGH * max(1, len(self.missing))

    @cached_property
    def _telling(self) -> Counter[float]:
        return Counter(trial.target.value for trial in self.fitting if trial.is_telling)

    @property
    def is_believed(self) -> bool:
        return self.bears_out(None)

    @property
    def is_given(self) -> bool:
        """The rows bear it out for as many numbers as they do not."""
        given = [trial for trial in self.trials if trial.given is not None]
        is_beyond_chance = not self.missing or len(self._telling) >= self._fewest_telling
        return self.is_plain and is_beyond_chance and 0 < len(given) <= 2 * sum(trial.fits for trial in given)

    @property
    def is_mistied(self) -> bool:
        """Most of the numbers that have a figure of their own fit this way, and not that figure."""
        tied = [trial for trial in self.trials if trial.target.given is not None]
        return 2 * sum(trial.fits and not shows(trial.target, trial.target.given) for trial in tied) > len(tied)

    @property
    def is_plausible(self) -> bool:
        is_most = len(self._telling) >= self._fewest_telling and len(self.fitting) > len(self.missing)
        return is_most or self.is_believed or self.is_given


def tried(way: Way, targets: Iterable[TableNumber]) -> list[RelationTrial]:
    return [trial for trial in map(way, targets) if trial and trial.is_possible]


def best_way(targets: Sequence[TableNumber], plain: Iterable[Way], searched: Iterable[Way] = ()) -> TrialSet:
    """The way that fits most. Of equals, the earliest."""
    best, most = TrialSet(), -1
    probes = targets[:: -(-len(targets) // PROBES)] if targets else []
    for is_plain, ways in ((True, plain), (False, searched if len(targets) >= ENOUGH else ())):
        for _, way in zip(range(MOST_WAYS), ways, strict=False):
            if most == len(targets) or (best.is_believed and not best.missing and 2 * most > len(targets)):
                return best
            if most >= 0 and not any(trial.fits for probe in probes for trial in tried(way, [probe])):
                continue
            series = TrialSet(tried(way, targets), is_plain, is_first=most < 0)
            if series.trials and len(series.fitting) > most and (is_plain or series.is_believed):
                best, most = series, len(series.fitting)
    return best


class Claims:
    """The claims that relations add to one table, each after those of its terms."""

    def __init__(self, grid: NumberGrid) -> None:
        self.grid = grid
        # Each with the claim of a figure that it takes the place of.
        self.made: list[tuple[TableNumber, Claim, Claim | None]] = []
        # Those that fit, where a wrong number might have fitted too, or would not have been called wrong.
        self.unproven: set[TableNumber] = set()

    def add_series(
        self, series: TrialSet, remark: Callable[[RelationTrial], dict[str, str] | None] = lambda _: {}
    ) -> None:
        """`remark` gives more members of a trial's claim, or None if there should be no claim."""
        if not series.is_plausible:
            return
        searched = ChosenBy.EVIDENCE if series.is_believed else ChosenBy.VALUE
        chosen_by = ChosenBy.NAME if series.is_first else searched
        are_small = sum(abs(trial.miss) <= SMALL for trial in series.missing) > 2
        is_mistied, is_given = series.is_mistied, series.is_given
        for trial in series.trials:
            if (trial.has_gaps and not trial.fits) or (more := remark(trial)) is None:
                continue
            is_borne_out = series.bears_out(trial) or (is_given and trial.given is not None)
            if not is_borne_out and trial.fits and not more:
                self.unproven.add(trial.target)
                continue
            if not is_borne_out and not trial.fits:
                more = {"excuse": TOO_FEW} | more
            elif not trial.fits and are_small and abs(trial.miss) <= SMALL:
                more = {"excuse": MAY_BE_WEIGHTED} | more
            self.add(trial, chosen_by, is_mistied=is_mistied, **more)

    def add(
        self, trial: RelationTrial, chosen_by: ChosenBy = ChosenBy.NAME, *, is_mistied: bool = False, **more: str
    ) -> None:
        """A number that the rows check keeps its claim, unless its name led to a figure that its column is not."""
        target, own = trial.target, trial.target.claim
        if own and own.relation:
            return
        claim = trial.claim(self.grid, chosen_by, **more)
        if own and target.given is not None:
            is_same = trial.given is not None and abs(trial.given - target.given) <= FLOAT_ERROR * target.step * 1000
            if claim.missing or (is_same and not shows(target, target.given)):
                claim = replace(
                    own, relation=claim.relation, missing=claim.missing, reading=own.reading or claim.reading
                )
            elif is_same or not is_mistied or trial.given is None or own.chosen_by is ChosenBy.DECLARED:
                return
        elif own and len(own.printed.numbers) > 1:
            return
        self.made.append((target, claim, own))
        if not claim.figure:
            target.given, target.figure = trial.given, None
        target.claim = claim
