"""The replay method again, in plain Python and from its description. It shares no code with `recompute`.

NumPy only supplies the bootstrap's draws, which the published intervals are defined by.
"""

import itertools
import math
from collections import defaultdict
from functools import cache

from numpy.random import default_rng


def at_most(k, n, p):
    return math.fsum(math.comb(n, i) * p**i * (1 - p) ** (n - i) for i in range(k + 1))


def solve(falling, target):
    low, high = 0.0, 1.0
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if falling(middle) > target else (low, middle)
    return low


@cache
def upper(k, n, tail):
    return 1.0 if k == n else solve(lambda p: at_most(k, n, p), tail)


def clopper_pearson(k, n):
    return (0.0 if k == 0 else solve(lambda p: at_most(k - 1, n, p), 0.975)), upper(k, n, 0.025)


def percentile(ordered, level):
    place = level * (len(ordered) - 1)
    below = math.floor(place)
    return ordered[below] + (place - below) * (ordered[min(below + 1, len(ordered) - 1)] - ordered[below])


@cache
def resamples(count, seed, draws):
    generator = default_rng(seed)
    return [generator.integers(0, count, count).tolist() for _ in range(draws)]


def clustered(observations, seed, draws, usual=None, floor=0):
    """`observations` lists each item's values. Returns value, numerator, denominator, low and high."""
    groups = [values for _, values in sorted(observations.items()) if values]
    sums, sizes = [sum(values) for values in groups], [len(values) for values in groups]
    if not groups:
        return None, 0, 0, None, None
    value = sum(sums) / sum(sizes)
    if len(groups) == 1:
        return value, sum(sums), sum(sizes), None, None

    def bound(centre, tail):
        share = upper(sum(abs(s / m - centre) > 1e-12 for s, m in zip(sums, sizes, strict=True)), len(groups), tail)
        return min(value, centre - share * (centre - floor)), max(value, centre + share * (1 - centre))

    if usual is not None and sum(s != usual * m for s, m in zip(sums, sizes, strict=True)) < 5:
        return value, sum(sums), sum(sizes), *bound(usual, 0.05)
    ratios = sorted(
        sum(map(sums.__getitem__, drawn)) / sum(map(sizes.__getitem__, drawn))
        for drawn in resamples(len(groups), seed, draws)
    )
    low, high = percentile(ratios, 0.025), percentile(ratios, 0.975)
    return value, sum(sums), sum(sizes), *(bound(low, 0.025) if abs(high - low) < 1e-13 else (low, high))


def icc_and_design_effect(observations):
    groups = [values for values in observations.values() if values]
    g, n = len(groups), sum(map(len, groups))
    if g < 2 or n == g:
        return None, None
    grand = sum(map(sum, groups)) / n
    between = sum(len(v) * (sum(v) / len(v) - grand) ** 2 for v in groups) / (g - 1)
    within = sum((x - sum(v) / len(v)) ** 2 for v in groups for x in v) / (n - g)
    k0 = (n - sum(len(v) ** 2 for v in groups) / n) / (g - 1)
    if between + (k0 - 1) * within == 0:
        return None, None
    icc = (between - within) / (between + (k0 - 1) * within)
    return icc, 1 + (n / g - 1) * icc


def replay(rows, cuts, seed, draws):
    """Figures by name, from rows with a Decimal probability (or None) and a Decimal cut (or None)."""
    arms = sorted({row["arm"] for row in rows})
    by_cut = defaultdict(lambda: defaultdict(dict))
    for row in rows:
        for cut in cuts if row["cut"] is None else [row["cut"]]:
            by_cut[cut][row["item"], row["sweep"]][row["arm"]] = row["probability"]
    figures = {}
    for (cut, sets), rule in itertools.product(by_cut.items(), ("gt", "ge")):
        acts = {
            key: {arm: None if p is None else int(p > cut or (rule == "ge" and p == cut)) for arm, p in calls.items()}
            for key, calls in sets.items()
        }
        for (metric, more), result in [*pair_figures(acts, arms, seed, draws), *set_figures(acts, arms, seed, draws)]:
            figures[f"{metric}[cut={cut:.2f},rule={rule}{more}]"] = result
    return figures


def by_item(pairs):
    grouped = defaultdict(list)
    for item, value in pairs:
        grouped[item].append(int(value))
    return grouped


def pair_figures(acts, arms, seed, draws):
    a, b = arms[:2]
    pairs = {key: calls for key, calls in acts.items() if calls.get(a) is not None and calls.get(b) is not None}
    flips = by_item((item, calls[a] != calls[b]) for (item, _), calls in pairs.items())
    yield ("flip_rate", ""), clustered(flips, seed, draws, usual=0)
    swings = by_item((item, calls[b] - calls[a]) for (item, _), calls in pairs.items())
    yield ("net_swing", ""), clustered(swings, seed, draws, usual=0, floor=-1)
    for metric, value in zip(("icc", "design_effect"), icc_and_design_effect(flips), strict=True):
        yield (metric, ""), (value,)
    for arm in arms:
        acted = by_item((item, calls[arm]) for (item, _), calls in pairs.items() if calls.get(arm) is not None)
        yield ("action_rate", f",arm={arm}"), clustered(acted, seed, draws)
    for sweep in {sweep for _, sweep in acts}:
        moves = [calls[b] - calls[a] for (_, own), calls in pairs.items() if own == sweep]
        up, down, n = moves.count(1), moves.count(-1), len(moves)
        rate = ((up + down) / n, up + down, n, *clopper_pearson(up + down, n)) if n else (None, 0, 0, None, None)
        yield ("flip_rate", f",sweep={sweep}"), rate
        yield ("mcnemar_p", f",sweep={sweep}"), (min(1, 2 * at_most(min(up, down), up + down, 0.5)) if n else None,)


def set_figures(acts, arms, seed, draws):
    for j in range(1, len(arms) + 1):
        firsts = [
            (item, [calls[arm] for arm in arms[:j]])
            for (item, _), calls in acts.items()
            if None not in calls.values() and all(arm in calls for arm in arms[:j])
        ]
        if j > 1:
            agreed = by_item((item, len(set(first)) == 1) for item, first in firsts)
            yield ("agree", f",j={j}"), clustered(agreed, seed, draws, usual=1)
        if j % 2:
            majorities = by_item((item, sum(first) > j / 2) for item, first in firsts)
            same = {item: [x == y for x, y in itertools.combinations(votes, 2)] for item, votes in majorities.items()}
            yield ("majority_stability", f",j={j}"), clustered(same, seed, draws, usual=1)
