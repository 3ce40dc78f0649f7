"""Which tests a table's p-values may come from, and what its stars claim."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

from recompute.engine.figure import Figure
from recompute.engine.keys import Keys, without
from recompute.engine.mistakes import tried
from recompute.judge.parts import agrees
from recompute.plan.claim import ChosenBy, Claim, weakest
from recompute.plan.spelling import MARKS
from recompute.printed.grammar import read_printed
from recompute.propose.readings import Reading, runs_of
from recompute.propose.tie import Pair, Tie, bound
from recompute.propose.vocabulary import Vocabulary
from recompute.propose.wording import Wording

# What words for a test may mean, the likeliest first. The first entry that matches counts.
NAMED_TESTS = {
    r"mcnemar.*(continuity|yates)|(continuity|yates).*mcnemar": ("yates",),
    r"mcnemar": ("exact", "chi2", "yates"),
    r"delong": ("delong",),
    r"mann.whitney|rank.sum": ("mann_whitney",),
    r"signed.rank": ("wilcoxon", "wilcoxon_yates"),
    r"wilcoxon": ("wilcoxon", "wilcoxon_yates", "mann_whitney"),
    r"welch": ("welch",),
    r"(two.sample|unpaired|independent)\b.{0,20}\bt.tests?\b": ("student", "welch"),
    r"\bpaired\b.{0,20}\bt.tests?\b": ("t",),
    r"\bt.tests?\b": ("t", "student", "welch"),
    r"fisher": ("fisher",),
    r"two.proportion|\bz.tests?\b": ("z", "z_yates"),
    r"chi.squared?|χ": ("z_yates", "z", "chi2", "yates"),
    r"bootstrap": ("bootstrap",),
}
PAIRED = ("exact", "chi2", "yates", "t", "robust", "jackknife", "wilcoxon", "wilcoxon_yates")
UNPAIRED = ("z", "z_yates", "fisher", "student", "welch", "mann_whitney")
ADJUSTMENTS = {
    "holm": r"holm",
    "bonferroni": r"(?<!holm.)bonferroni(?!.holm)",
    "bh": r"benjamini|\bfdr\b|\bbh\b|false disc",
}
ADJUSTED = r"\badj(usted|\.)|corrected for|multiple (compar|test)"
# After these words, a p-value may differ from that of the test that they name.
OTHER_TESTS = (
    r"one.(sided|tailed)|permutation|randomi[sz]|mid.p\b|resampled|nadeau|5 ?[x×] ?2|tukey|dunn|nemenyi|[sš]id[aá]k"
)
TITLES = {
    "exact": "McNemar's exact test",
    "chi2": "McNemar's chi-square test",
    "yates": "McNemar's test with the continuity correction",
    "t": "the paired t-test",
    "student": "Student's two-sample t-test",
    "welch": "Welch's t-test",
    "wilcoxon": "Wilcoxon's signed-rank test",
    "wilcoxon_yates": "Wilcoxon's signed-rank test with the continuity correction",
    "mann_whitney": "the Mann-Whitney test, which ignores the pairing",
    "z": "the z-test of two shares, which ignores the pairing",
    "z_yates": "the chi-square test of two shares, which ignores the pairing",
    "fisher": "Fisher's exact test, which ignores the pairing",
    "delong": "DeLong's test",
}
_MARK = f"[{re.escape(MARKS)}]"
_THRESHOLD = re.compile(rf"({_MARK}{{1,3}})((?:(?!{_MARK}).){{0,160}}?)\bp(?:-value)? ?([<≤]) ?(0?\.\d+)")
_RUNNER_UP = r"second.best|runner.up|next.best|best (other|competing)"


@dataclass(frozen=True)
class Tests:
    readings: list[Reading]
    # The words say all that decides a p-value, so a miss is the table's.
    is_pinned: bool


def named_tests(words: str) -> tuple[str, ...]:
    return next((tests for pattern, tests in NAMED_TESTS.items() if re.search(pattern, words)), ())


def tests_of(figures: Sequence[Figure], given: Keys, words: str, vocabulary: Vocabulary, wording: Wording) -> Tests:
    """`words` holds the caption, the footnotes and the headings of these p-values."""
    named = named_tests(words)
    tests = ("",) if "test" in given else named or ("", *PAIRED, *UNPAIRED)
    adjustments = _adjustments(figures, given, words)
    readings = []
    units = _units(figures[0], given, vocabulary, wording)
    for test, unit, adjustment in product(tests, units, adjustments):
        said = ["by " + TITLES.get(test, f"the {test or 'default'} test")]
        said += [f"on the {unit['units']}"] if unit else []
        said += [f"adjusted by {adjustment['adjust']}"] if adjustment else []
        keys = {**({"test": test} if test else {}), **unit, **adjustment}
        rank = (
            (test != tests[0]) + (unit != units[0]) + (adjustment != adjustments[0]) + (test in UNPAIRED and not named)
        )
        readings.append(Reading(" ".join(said), keys, family="unpaired" * (test in UNPAIRED and not unit), rank=rank))
    lacks_runs = wording.is_over_runs and not runs_of(vocabulary, wording)
    is_open = lacks_runs or len(adjustments) > 1 or re.search(OTHER_TESTS, words) or named == ("bootstrap",)
    return Tests(sorted(readings, key=lambda each: each.rank), "test" in given or (bool(named) and not is_open))


def _units(figure: Figure, given: Keys, vocabulary: Vocabulary, wording: Wording) -> list[Keys]:
    if "units" in given:
        return [{}]
    runs: list[Keys] = [{"units": "runs", **per} for per in runs_of(vocabulary, wording)]
    is_suite = "task" not in figure.keys and len(vocabulary.values.get("task", ())) > 1
    tasks: list[Keys] = [{"units": "tasks"}] if is_suite else []
    return [*runs, {}, *tasks] if wording.is_over_runs else [{}, *runs, *tasks]


def _adjustments(figures: Sequence[Figure], given: Keys, words: str) -> list[Keys]:
    """The likeliest family is the one that the cells themselves make up."""
    named = [name for name, pattern in ADJUSTMENTS.items() if re.search(pattern, words)]
    methods = [given["adjust"]] if "adjust" in given else named or (ADJUSTMENTS if re.search(ADJUSTED, words) else ())
    if not methods or "family" in given:
        return [{}]
    shared = [key for key in ("system", "versus") if len({figure.keys.get(key) for figure in figures}) == 1]
    likeliest = ["tasks"] if len(shared) == 2 else shared
    families = dict.fromkeys([*likeliest, "pairs", "system", "versus", "tasks"])
    adjusted: list[Keys] = [{"adjust": method, "family": family} for method in methods for family in families]
    # A caption tells of adjusting even where one of its columns is not adjusted.
    return adjusted if "adjust" in given else [*adjusted, {}]


class Stars:
    """The marks of significance of one table. Each claims that a p-value is under a threshold."""

    def __init__(self, ties: Sequence[Tie], vocabulary: Vocabulary, wording: Wording) -> None:
        self._ties, self._vocabulary, self._wording = ties, vocabulary, wording
        text = wording.text.replace("∗", "*")
        self._bounds = {found[1]: found[3] + found[4] for found in _THRESHOLD.finditer(text)}

    def claim(self, tie: Tie) -> Pair | None:
        """None unless the words say what the mark means, and the rows can test that."""
        marks = re.findall(f"{_MARK}+", tie.cell.text.replace("∗", "*"))
        if len(marks) != 1 or marks[0] not in self._bounds or not tie.pairs:
            return None
        (own, figure), printed = tie.pairs[0], read_printed(self._bounds[marks[0]])
        claim = Claim("", printed, chosen_by=own.chosen_by, reading=f"{marks[0]} says p {printed.text}")
        if figure.is_p_value:
            # Where the p-value itself is not ours, the mark shows nothing more.
            return Pair(claim, figure).moved(figure) if agrees(own, figure) else None
        if (test := self._test(tie, figure)) is None:
            return None
        tests = tests_of([test], {}, self._wording.text, self._vocabulary, self._wording)
        plain = Pair(replace(claim, reading=f"{claim.reading} against {test.keys['versus']}"), test).moved(test)
        made = [(reading, pair) for reading in tests.readings if (pair := reading.of(self._vocabulary.study, plain))]
        if not made:
            return None
        reading, (claim, test) = next((each for each in made if agrees(*each[1])), made[0])
        link = ChosenBy.NAME if reading is made[0][0] else ChosenBy.VALUE
        claim = replace(claim, reading=f"{claim.reading}, {reading.words}", chosen_by=weakest((claim.chosen_by, link)))
        return Pair(claim, test) if tests.is_pinned or agrees(claim, test) else None

    def _test(self, tie: Tie, figure: Figure) -> Figure | None:
        study = self._vocabulary.study
        keys = without(figure.keys, "runs", "per")
        if figure.metric == "difference":
            return tried(study, "paired_p", keys)
        if "paired_p" not in study.metrics or (rival := self._rival(tie, figure)) is None:
            return None
        return tried(study, "paired_p", keys | {"versus": rival, "of": figure.metric})

    def _rival(self, tie: Tie, figure: Figure) -> str | None:
        """The one system that the words name, or the best of the others in the table."""
        scope = without(figure.keys, "system")
        others = [
            other
            for _, other in bound(self._ties)
            if other.metric == figure.metric and without(other.keys, "system") == scope
            if other.keys != figure.keys and other.value is not None
        ]
        named = [other.keys["system"] for other in others if self._wording.compares_with(other.keys["system"])]
        if not self._wording.says(_RUNNER_UP):
            return named[0] if len(named) == 1 else None
        return None if named else self._runner_up(tie, figure, others)

    def _runner_up(self, tie: Tie, figure: Figure, others: Sequence[Figure]) -> str | None:
        sign = -1 if figure.is_lower_better or self._wording.direction(tie.cell.column) == "lower" else 1
        best = max(others, key=lambda other: sign * float(other.value or 0), default=None)
        # A row that is not tied to the rows may be the second best.
        is_whole = all(other.figure for other in self._ties if other.cell.left == tie.cell.left)
        is_ahead = best is not None and sign * float(figure.value or 0) > sign * float(best.value or 0)
        return best.keys["system"] if best and is_whole and is_ahead else None
