"""One clustered interval on 100,000 items with three right-or-wrong scores each, by the kit or by a peer."""

import sys

import numpy as np

ITEMS, EPOCHS = 100_000, 3


def main(contender, draws):
    chance = np.random.default_rng(1)
    scores = chance.binomial(1, chance.beta(2, 2, (ITEMS, 1)), (ITEMS, EPOCHS))
    if contender == "kit":
        from recompute.statistics.bootstrap import Resampling
        from recompute.statistics.clustered import clustered_interval

        sums, weights = np.unique(scores.sum(axis=1), return_counts=True)
        totals = np.column_stack([sums, np.full(len(sums), EPOCHS)]).astype(float)
        print(clustered_interval(totals, weights.astype(float), Resampling("multinomial", 1, draws), (0, 1)))
    elif contender == "scipy":
        from scipy.stats import bootstrap

        print(bootstrap((scores.mean(axis=1),), np.mean, n_resamples=draws, batch=100, method="percentile", rng=1))
    else:
        from evalci import cluster_ci

        print(cluster_ci(scores.ravel(), np.repeat(np.arange(ITEMS), EPOCHS), n_resamples=draws, random_state=1))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
