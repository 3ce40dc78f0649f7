"""Summaries over runs or folds, runs that differ by more than their items explain, and which way is better."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import f1_score

from checks import simulation
from checks.recompute.support.method_studies import opened, value
from checks.support import run
from recompute.engine import splitting
from recompute.errors import InputError

AUTO = 'interval = "auto"'
HEADER = "system,epoch,item,score"


def runs_of(rates, items=200, seed=0):
    """Scores by run and item. The same items are easy in every run."""
    chance = np.random.default_rng(seed)
    ease = np.random.default_rng(9).normal(0, 0.95, items)
    return 1 * (ease + chance.normal(0, 0.3, (len(rates), items)) < stats.norm.ppf(rates)[:, None])


def rows_of(**systems):
    return [[name, epoch + 1, item, score] for name, s in systems.items() for (epoch, item), score in np.ndenumerate(s)]


def test_each_summary_over_runs_is_that_of_numpy_or_scipy(tmp_path):
    scores = runs_of([0.5, 0.55, 0.6, 0.7, 0.72, 0.9, 0.65, 0.4, 0.8], 40)
    means = scores.mean(axis=1)
    expected = {"mean": means.mean(), "sd": means.std(ddof=1), "population_sd": means.std(), "sum": means.sum()}
    expected |= {"stderr": stats.sem(means), "population_stderr": stats.sem(means, ddof=0), "min": means.min()}
    expected |= {"median": np.median(means), "iqm": stats.trim_mean(means, 0.25), "geometric_mean": stats.gmean(means)}
    expected |= {"max": means.max(), "best": means.max()}
    with opened(tmp_path, "scores", HEADER, rows_of(a=scores), AUTO) as study:
        assert {name: value(study, "mean", runs=name) for name in expected} == pytest.approx(expected)
        interval = study.figure("mean", runs="mean").interval
        assert (interval.low, interval.high) == pytest.approx(stats.ttest_1samp(means, 0).confidence_interval())
        assert value(study, "sd", runs="mean") == pytest.approx(scores.std(axis=1, ddof=1).mean())


def test_a_factor_or_the_task_may_tell_runs_apart(tmp_path):
    gold, predicted = np.random.default_rng(1).integers(0, 3, (2, 4, 30))
    rows = [
        [f"f␞{fold}", f"{fold}-{item}", gold[fold, item], given] for (fold, item), given in np.ndenumerate(predicted)
    ]
    by_fold = [f1_score(*pair, average="macro") for pair in zip(gold, predicted, strict=True)]
    with opened(tmp_path / "a", "predictions", "fold,item,gold,prediction", rows, 'factors = ["fold"]') as study:
        assert value(study, "f1", runs="sd", per="fold") == pytest.approx(np.std(by_fold, ddof=1))
        with pytest.raises(InputError, match="per names the key"):
            study.figure("f1", runs="sd", per="folds")
    with opened(tmp_path / "b", "predictions", "task,item,gold,prediction", rows) as study:
        assert value(study, "f1", runs="median", per="task") == pytest.approx(np.median(by_fold))


@pytest.mark.parametrize("merged_from", [splitting.MERGED_FROM, 0])
def test_seeds_that_differ_widen_the_interval_the_test_and_the_ranks(tmp_path, monkeypatch, merged_from):
    monkeypatch.setattr(splitting, "MERGED_FROM", merged_from)
    a, b = runs_of([0.6, 0.72, 0.8]), runs_of([0.5, 0.62, 0.7], seed=1)
    with opened(tmp_path, "scores", HEADER, rows_of(a=a, b=b), f"{AUTO}\nseed = 1") as study:
        pair = {"system": "a", "versus": "b"}
        assert value(study, "paired_p", test="robust", **pair) < 0.001
        welch = stats.ttest_ind(a.mean(axis=1), b.mean(axis=1), equal_var=False)
        assert value(study, "paired_p", units="runs", **pair) == pytest.approx(welch.pvalue)
        assert value(study, "paired_p", **pair) == pytest.approx(welch.pvalue, rel=0.05)
        interval = study.figure("difference", **pair).interval
        assert (interval.low, interval.high) == pytest.approx(welch.confidence_interval(), abs=0.01)
        assert study.figure("rank", system="a").interval.high == 2
        own = study.figure("mean", system="a")
        assert own.interval.low < own.under("robust").interval.low - 0.05


def test_runs_that_agree_and_a_declared_interval_with_a_seed_keep_the_interval_over_items(tmp_path):
    same, apart = np.tile(runs_of([0.7]), (3, 1)), runs_of([0.5, 0.7, 0.9])
    for name, scores, settings in (("same", same, AUTO), ("declared", apart, 'interval = "robust"\nseed = 1')):
        with opened(tmp_path / name, "scores", HEADER, rows_of(a=scores), settings) as study:
            assert study.figure("mean").interval == study.figure("mean").under("robust").interval


def test_the_intervals_of_listed_figures_need_no_more_sql(tmp_path, monkeypatch):
    """Another thread asks for them while the next metric is counted."""
    scores = rows_of(a=runs_of([0.5, 0.9], 20), b=runs_of([0.4, 0.8], 20))
    rows = [[task, *row, 1] for task in "tu" for row in scores]
    for name in ("accuracy", "difference", "rank", "mean_of_tasks"):
        with opened(tmp_path / name, "predictions", "task,system,epoch,item,prediction,gold", rows) as study:
            figures = study.figures(name)
            with monkeypatch.context() as patch:
                patch.setattr(study.catalog.database, "connection", None)
                assert all(figure.interval for figure in figures)


def test_equal_methods_with_three_seeds_are_covered():
    over_items, _, with_runs, _, _ = simulation.runs_coverage(1000, 3, 0.015, is_pair=True)
    assert over_items < 0.65 < 0.92 < with_runs


def test_runs_that_do_not_differ_seldom_widen_an_interval():
    _, over_items, _, with_runs, unchanged = simulation.runs_coverage(1000, 3, 0, is_pair=True)
    assert with_runs < 1.13 * over_items and unchanged > 0.9


@pytest.mark.parametrize(("column", "text"), [("score", "{}"), ("prediction,gold", "{},1")])
def test_a_seed_does_not_change_the_kind_of_interval(tmp_path, column, text):
    rows = [f"{item},{item % 5},{text.format(int(item % 3 > 0))}" for item in range(40)]
    (tmp_path / "rows.csv").write_text("\n".join([f"item,cluster,{column}", *rows]))
    found = []
    for name, flags in (("plain", ()), ("seeded", ("--set", "seed=1"))):
        assert run("import", tmp_path / "rows.csv", "--study", "s", "--into", tmp_path / name, *flags).code == 0
        found.append(run("explain", "s.mean" if column == "score" else "s.f1", tmp_path / name).out)
    plain, seeded = ([line for line in text.splitlines() if line.startswith("  interval")] for text in found)
    assert plain == seeded != []


@pytest.mark.parametrize(
    ("scorer", "settings", "keys", "best"),
    [
        ("quality", "", {}, "high"),
        ("WER", "", {}, "low"),
        ("drift ↓", "", {}, "low"),
        ("quality", 'better = "lower"', {}, "low"),
        ("loss", 'better = "higher"', {}, "high"),
        ("quality", "", {"better": "lower"}, "low"),
    ],
)
def test_lower_is_better_by_the_name_an_arrow_a_setting_or_a_key(tmp_path, scorer, settings, keys, best):
    rows = [[name, scorer, i, level + i / 1000] for name, level in (("low", 0.1), ("high", 0.6)) for i in range(30)]
    with opened(tmp_path, "scores", "system,scorer,item,score", rows, settings) as study:
        rank = study.figure("rank", system=best, **keys)
        assert (rank.value, rank.interval.high) == (1, 1)


def test_tasks_of_both_directions_give_a_mean_rank_and_no_rank_of_their_mean(tmp_path):
    rows = [["a", "WER ↓", 1, 0.1], ["b", "WER ↓", 1, 0.9], ["a", "BLEU ↑", 1, 0.5], ["b", "BLEU ↑", 1, 0.4]]
    with opened(tmp_path, "scores", "system,task,item,score", rows) as study:
        assert value(study, "mean_rank", system="a") == 1
        assert "some tasks" in study.figure("rank", system="a").reason
    assert run("tables", tmp_path).code == 0
