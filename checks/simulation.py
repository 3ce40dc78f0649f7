"""Coverage of each kind of interval, and the test for intervals with unknown seeds, by simulation."""

import sys
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.special import ndtri

from checks.metric_coverage import SKEWED, sample_of
from recompute.engine.figure import Figure
from recompute.engine.metric import Metric, Rules
from recompute.judge.parts import compare
from recompute.methods.leaderboard.contest import Contest
from recompute.methods.leaderboard.panel import Panel
from recompute.methods.leaderboard.standings import Standings
from recompute.methods.predictions.statistics import STATISTICS
from recompute.plan.claims_file import claim_of
from recompute.statistics.clustered import clustered_interval
from recompute.statistics.interval import Resampling
from recompute.statistics.named import default_interval
from recompute.statistics.run_spread import RunSpread
from recompute.statistics.sample import Ratio

SWEEPS = 3
# Whether it is a difference, the runs of each method, and their sd in points.
RUNS = [
    (True, 3, 1.5),
    (True, 3, 1.0),
    (True, 3, 0.7),
    (True, 3, 0),
    (True, 10, 1.5),
    (True, 10, 0),
    (False, 3, 1.5),
    (False, 3, 0),
]
FLIP_RATES = [(15, 0.185), (50, 0.185), (300, 0.185), (300, 0.01), (300, 0.002), (20_000, 0.01)]


def flips(chance, items, rate, design_effect):
    """Each item's flips in three sweeps, from a beta-binomial with this design effect."""
    icc = (design_effect - 1) / (SWEEPS - 1)
    return chance.binomial(SWEEPS, chance.beta(rate * (1 / icc - 1), (1 - rate) * (1 / icc - 1), items))


def ratio_of(totals, size=SWEEPS, **options):
    return Ratio(np.column_stack([totals, np.broadcast_to(size, len(totals))]) * 1.0, np.ones(len(totals)), **options)


def interval_of(totals, resampling, size=SWEEPS, **options):
    return clustered_interval(ratio_of(totals, size, **options), resampling)


def as_patterns(ratio):
    distinct, pattern = np.unique(ratio.totals @ [1, 1j], return_inverse=True)
    totals = np.column_stack([distinct.real, distinct.imag])
    return replace(ratio, totals=totals, weights=np.bincount(pattern, ratio.weights))


def unknown_seed(studies, items, design_effect, rate=0.185, places=3, draws=1000):
    """The share of honest intervals that pass, and of unclustered ones that fail."""
    chance = np.random.default_rng(1)
    blank = Figure("s", Metric("rate", "", ""), {}, rate, "rate")
    passed = failed = 0
    for _ in range(studies):
        flipped = flips(chance, items, rate, design_effect)
        figure = blank.with_interval(interval_of(flipped, Resampling(draws=draws), bounds=(0, 1)))
        honest = flipped[chance.integers(0, items, (draws, items))].mean(axis=1) / SWEEPS
        unclustered = chance.binomial(items * SWEEPS, flipped.mean() / SWEEPS, draws) / (items * SWEEPS)
        verdicts = [
            compare(claim_of("s.m", f"[{low:.{places}f}, {high:.{places}f}]"), figure).verdict
            for low, high in (np.percentile(resampled, [2.5, 97.5]) for resampled in (honest, unclustered))
        ]
        passed, failed = passed + (verdicts[0] == "compatible"), failed + (verdicts[1] == "differs")
    return passed / studies, failed / studies


def repeats(chance, items, epochs, rate, icc):
    """Each item's right answers, from a beta-binomial."""
    return chance.binomial(epochs, chance.beta(rate * (1 / icc - 1), (1 - rate) * (1 / icc - 1), items))


def designs():
    """Each with its true value, and a function from a generator to a sample."""
    share, gap = {"bounds": (0, 1)}, {"bounds": (-1, 1), "usual": 0}

    def trials(n, rate):
        return rate, lambda chance: Ratio.of_counts(chance.binomial(n, rate), n)

    def clustered(items, size, rate, icc):
        return rate, lambda chance: ratio_of(repeats(chance, items, size, rate, icc), size, **share)

    def uneven(chance):
        sizes = chance.geometric(0.1, 20)
        return ratio_of(repeats(chance, 20, sizes, 0.8, 0.3), sizes, **share)

    def flip_rate(items, rate):
        return rate, lambda chance: ratio_of(flips(chance, items, rate, 1.5), usual=0, **share)

    def swing(items):
        def draw(chance):
            flipped = flips(chance, items, 0.2, 1.5)
            return ratio_of(2 * chance.binomial(flipped, 0.6) - flipped, **gap)

        return 0.04, draw

    def paired(n, wins, losses):
        outcomes = {"a": [1, -1, 0], "size": n, "p": [wins, losses, 1 - wins - losses]}
        return wins - losses, lambda chance: ratio_of(chance.choice(**outcomes), 1, is_binomial=True, **gap)

    def paired_repeats(chance):
        return ratio_of(repeats(chance, 30, 5, 0.99, 0.5) - repeats(chance, 30, 5, 0.95, 0.5), 5, **gap)

    def skewed(items):
        return 1.0, lambda chance: ratio_of(chance.exponential(1, items), 1)

    return {
        "20 items at 90%": trials(20, 0.9),
        "300 items at 20%": trials(300, 0.2),
        "30 items × 5 at 95%, ICC 0.5": clustered(30, 5, 0.95, 0.5),
        "20 items × 3 at 95%, ICC 0.25": clustered(20, 3, 0.95, 0.25),
        "5 clusters × 20 at 70%, ICC 0.1": clustered(5, 20, 0.7, 0.1),
        "20 clusters of uneven size at 80%, ICC 0.3": (0.8, uneven),
        "50 partial scores near 0.9": (0.9, lambda chance: ratio_of(chance.beta(1.8, 0.2, 50), 1, **share)),
        **{f"{n:,} items × 3 at {p:.1%}": flip_rate(n, p) for n, p in FLIP_RATES},
        "a difference, 300 items × 3": swing(300),
        "a difference, 30 items × 3": swing(30),
        "a difference, 30 items × 5, 99% against 95%": (0.04, paired_repeats),
        "a difference, 100 items, 4% won and 0.5% lost": paired(100, 0.04, 0.005),
        "a difference, 30 items, 25% won and 15% lost": paired(30, 0.25, 0.15),
        "a difference, 1,000 items, 15% won and 10% lost": paired(1000, 0.15, 0.1),
        **{f"unbounded and skewed, {items:,} items": skewed(items) for items in (20, 300, 2000)},
    }


def coverage(truth, draw, studies, *, is_robust):
    """How often the interval holds the truth, and its mean width."""
    chance, resampling = np.random.default_rng(1), Resampling("multinomial", 1, 1000)
    samples = (as_patterns(draw(chance)) for _ in range(studies))
    found = [default_interval(sample, 0.95, resampling, is_robust=is_robust) for sample in samples]
    return np.mean([i.low <= truth <= i.high for i in found]), np.mean([i.high - i.low for i in found])


def runs_coverage(studies, runs, spread, *, is_pair, items=1000, rate=0.8, shared=0.94):
    """Of one method's mean, or of the difference of two equal ones, whose runs' true rates have this sd.

    Returns the coverage and mean width over items alone and with the runs, and how often the two are the same.
    """
    chance, found = np.random.default_rng(1), []

    def method(ease):
        noise = chance.normal(0, np.sqrt(1 - shared), (runs, items))
        scores = 1.0 * (ease + noise < ndtri(chance.normal(rate, spread, (runs, 1))))
        errors = scores.std(axis=1, ddof=1) / np.sqrt(items)
        return scores.mean(axis=0), RunSpread.of(scores.mean(axis=1), errors, ratio_of(scores.mean(axis=0), 1).stderr)

    for _ in range(studies):
        ease = chance.normal(0, np.sqrt(shared), items)
        (means, between), truth, options = method(ease), rate, {"bounds": (0, 1)}
        if is_pair:
            other, its_own = method(ease)
            means, between, truth, options = means - other, between + its_own, 0, {"bounds": (-1, 1), "usual": 0}
        ratio = as_patterns(ratio_of(means, 1, **options))
        plain = default_interval(ratio, 0.95, Resampling(), is_robust=True)
        both = plain, between.widened(plain, ratio.value, ratio.stderr, ratio.bounds)
        found.append([*(x for i in both for x in (i.low <= truth <= i.high, i.high - i.low)), both[0] is both[1]])
    return np.mean(found, axis=0)


def separations(studies, draw, systems=10, panel=None):
    """The share of studies in which Holm's tests separate any two of some identical systems."""
    chance, separated, panel = np.random.default_rng(1), 0, panel or panel_of
    for _ in range(studies):
        separated += Standings(Contest(panel(draw(chance, systems)), None, False)).beats(0.95).any()
    return separated / studies


def panel_of(scores):
    systems, items = scores.shape
    rows = {
        "system_number": np.repeat(np.arange(systems), items),
        "item_number": np.tile(np.arange(items), systems),
        "numerator": scores.ravel() * 1.0,
        "is_trial": np.full(scores.size, np.isin(scores, (0, 1)).all()),
        "full_marks": np.full(scores.size, 1 if scores.min() >= 0 and scores.max() <= 1 else np.nan),
        **dict.fromkeys(("denominator", "weight"), np.ones(scores.size)),
    }
    each = np.zeros(items, int), np.arange(items), np.ones(items, bool), np.ones(items)
    metric = Metric("mean", "", "", unit="score")

    def figure(system, _task):
        return Figure("s", metric, {}, scores[int(system)].mean())

    return Panel(metric, {}, figure, list(map(str, range(systems))), [""], rows, *each)


def equal_classifiers(chance, systems, items=300):
    """Each knows an item's class, of 20 skewed ones, or else guesses. They find the same items easy."""
    gold, guesses = chance.choice(20, items, p=SKEWED), chance.choice(20, (systems, items), p=SKEWED)
    return gold, np.where(chance.logistic(1 + chance.normal(size=items), 1, (systems, items)) > 0, gold, guesses)


def panel_by_f1(answers):
    gold, predictions = answers
    panel, keys = panel_of(predictions * 1.0), {"average": "macro"}
    columns = {"gold": np.tile(gold, len(predictions)), "prediction": predictions.ravel()}
    rows = panel.rows | {name: labels.astype(str).astype(object) for name, labels in columns.items()}
    rows |= {"is_counted": rows["weight"], "pattern": 1 + 20 * columns["gold"] + columns["prediction"]}
    metric = Metric("f1", "", "", statistic=STATISTICS["f1"], rules=Rules(is_robust=True))

    def figure(system, _task):
        own = {name: rows[name][rows["system_number"] == int(system)] for name in columns}
        return Figure("s", metric, {}, sample_of("f1", keys, own, np.full(len(gold), -1)).value)

    return replace(panel, metric=metric, variant=keys, figure=cache(figure), rows=rows)


IDENTICAL = {
    "200 items, right or wrong": lambda chance, n: chance.binomial(1, chance.beta(3, 2, 200), (n, 200)),
    "30 items × 5 epochs": lambda chance, n: chance.binomial(5, chance.beta(3, 1, 30), (n, 30)) / 5,
    "500 partial scores": lambda chance, n: chance.beta(2, 2, (n, 500)),
    "50 unbounded, skewed scores": lambda chance, n: chance.exponential(1, (n, 50)),
}


def main(studies=2000):
    print(f"{studies:,} simulated studies a row.\n\n| data | `robust` | width | `bootstrap` | width |")
    print("|---|---:|---:|---:|---:|")
    for label, design in designs().items():
        found = (coverage(*design, studies, is_robust=is_robust) for is_robust in (True, False))
        print(f"| {label} |", " | ".join(f"{held:.1%} | {width:.3f}" for held, width in found), "|", flush=True)
    print("\n| ten identical systems on | some two are separated |\n|---|---:|")
    for label, draw in IDENTICAL.items():
        print(f"| {label} | {separations(studies, draw):.1%} |", flush=True)
    by_f1 = separations(studies, equal_classifiers, 5, panel_by_f1)
    print(f"| five, by macro-F1 on 300 items of 20 skewed classes | {by_f1:.1%} |")
    print(f"\n{10 * studies:,} studies a row.")
    print(
        "\n| figure | runs | their sd | items alone | width | default | width | the same in |\n|---" + "|---:" * 7 + "|"
    )
    for is_pair, runs, spread in RUNS:
        plain, narrow, held, width, same = runs_coverage(10 * studies, runs, spread / 100, is_pair=is_pair)
        found = f"{plain:.1%} | {narrow:.4f} | {held:.1%} | {width:.4f} | {same:.0%}"
        print(f"| {'a difference' if is_pair else 'a mean'} | {runs} | {spread:g} | {found} |", flush=True)
    print(
        "\n| items | design effect | decimals | draws | honest pass | unclustered fail |", "|---:" * 6 + "|", sep="\n"
    )
    for items, effect, places, draws in [
        (300, 1.5, 3, 1000),
        (300, 1.5, 3, 10_000),
        (300, 1.2, 3, 1000),
        (300, 1.5, 2, 1000),
        (50, 1.5, 3, 1000),
        (300, 1.5, 3, 200),
    ]:
        passed, failed = unknown_seed(studies, items, effect, places=places, draws=draws)
        print(f"| {items} | {effect} | {places} | {draws:,} | {passed:.1%} | {failed:.1%} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
