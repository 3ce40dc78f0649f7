"""The scores method in an audit: faults that other tools have had, findings and diagnoses."""

import itertools
import math
import statistics

import pytest

from checks.recompute.support.scores_study import audited, by_epoch, found, scores_package, verdicts
from checks.support import figures_of, run


def test_a_published_stderr_of_zero(tmp_path):
    rows = enumerate([1] * 3 + [0] * 9)
    audit = audited(tmp_path, "item,score", rows, ("mean", "0.25"), ("stderr", "0.000"), ("stderr", "0.130558"))
    assert verdicts(audit) == ["confirmed", "differs", "confirmed"]
    assert len(found(audit, "zero_stderr")) == 1


@pytest.mark.parametrize(("second", "findings"), [("0.0028", 1), ("0.0051", 0)])
def test_errors_that_one_mistake_gives_are_a_finding_and_no_accusation(tmp_path, second, findings):
    rows = [["m", task, item, int(item < right)] for task, right in (("a", 12), ("b", 15)) for item in range(32)]
    root, paper = scores_package(tmp_path, "system,task,item,score", rows), tmp_path / "paper.md"
    paper.write_text(f"| Model | a | b |\n|---|---|---|\n| m | 0.3750 ± 0.0027 | 0.4688 ± {second} |\n", "utf-8")
    audit = run("audit", root, "--paper", paper, "--format", "json").json
    assert verdicts(audit) == ["confirmed", "not_recomputable"] * 2
    assert len(found(audit, "odd_error")) == findings


def test_each_average_of_tasks_has_its_own_error(tmp_path):
    rows = [[task, item, int(item < right)] for task, right, n in (("A", 1, 2), ("B", 6, 8)) for item in range(n)]
    claims = [
        ("mean_of_tasks", "0.625"),
        ("mean_of_tasks_stderr", "0.263052"),
        ("pooled_mean", "0.70"),
        ("pooled_stderr", "0.158114"),
        ("mean_of_tasks_stderr", "0.158114"),
    ]
    assert verdicts(audited(tmp_path, "task,item,score", rows, *claims)) == ["confirmed"] * 4 + ["differs"]


@pytest.mark.parametrize("repeats", [3, 6])
def test_related_rows_are_not_independent(tmp_path, repeats):
    rows = by_epoch("1" * repeats, *["0" * repeats] * 3)
    for header in ("item,epoch,score", "cluster,item,score"):
        own = rows if "epoch" in header else [[item, f"{item}.{epoch}", score] for item, epoch, score in rows]
        figures = figures_of(scores_package(tmp_path / header, header, own))
        assert figures["stderr"]["value"] == pytest.approx(0.25, rel=1e-14)
        assert [figures["mean"][part] for part in ("value", "low", "high")] == [0.25, 0, 0.75]


def test_pass_at_k_needs_k_scored_epochs(tmp_path):
    for number, items in enumerate([("0---", "1000"), ("---0", "0001"), ("0100", "-0--")]):
        package = scores_package(tmp_path / str(number), "item,epoch,score", by_epoch(*items))
        figure = figures_of(package)["pass_at[k=2]"]
        assert (figure["value"], figure["denominator"]) == (0.5, 1)
    explained = run("explain", "s.pass_at[k=2]", package).out
    assert "1 used" in explained and "1 excluded" in explained


def test_errors_stay_in_sight(tmp_path):
    rows = [[1, 1, "ok"], [2, 1, "ok"], [3, 1, "ok"], [4, 0, "ok"], [5, "", "http_529"]]
    claims = [("mean", "3 of 4"), ("mean[over=planned]", "3 of 5"), ("mean_bounds", "60% to 80%"), ("mean", "60%")]
    audit = audited(tmp_path, "item,score,status", rows, *claims)
    assert verdicts(audit) == ["confirmed"] * 3 + ["differs"]
    assert "the denominator is the planned" in audit["claims"][3]["note"]
    assert found(audit, "failures") == ["1 of 5 planned rows are unscored, and out of the mean: 1 http_529."]


def test_nan_is_no_result(tmp_path):
    claims = [("mean", "0.70"), ("unscored_rows", "1 of 3"), ("passed_rows", "2 of 2"), ("mean", "0.467")]
    audit = audited(tmp_path, "item,score", enumerate([0.8, 0.6, "NaN"]), *claims, settings="pass_score = 0.5")
    assert verdicts(audit) == ["confirmed"] * 3 + ["differs"]


def test_the_usual_mistakes_are_named_and_a_stray_number_gets_no_story(tmp_path):
    items = ["1111", "1110", "0000", "0001", "111-", "0000", "1101"]
    scores = [int(score) for score in "".join(items) if score != "-"]
    means = [statistics.fmean(int(score) for score in item if score != "-") for item in items]
    mean, error = statistics.fmean(scores), statistics.stdev(scores) / math.sqrt(len(scores))
    claims = {
        ("stderr", f"{error:.4f}"): "if rows are treated as independent.",
        ("stderr", f"{statistics.pstdev(means) / math.sqrt(7):.4f}"): "if the variance is divided by n, not n − 1.",
        ("stderr", f"{math.sqrt(mean * (1 - mean) / 27):.4f}"): "independent and the variance is divided by n",
        ("sd", f"{statistics.pstdev(means):.4f}"): "divided by n, not n − 1.",
        ("mean", "14 of 27"): "if rows are treated as independent.",
        ("mean", f"{mean - 1.96 * error:.3f} to {mean + 1.96 * error:.3f}"): "if rows are treated as independent.",
        ("mean", f"{11 / 24:.4f}"): "if an item with any unscored epoch is dropped.",
    }
    audit = audited(tmp_path, "item,epoch,score", by_epoch(*items), *claims, ("stderr", "0.4321"))
    assert set(verdicts(audit)) == {"differs"} and audit["claims"][-1]["note"] == ""
    for claim, words in zip(audit["claims"], claims.values(), strict=False):
        assert words in claim["note"]


def test_an_error_that_ignores_clusters_is_diagnosed(tmp_path):
    rows = [[*row, int(row[0][1]) // 2] for row in by_epoch("11", "10", "00", "00", "11", "11")]
    printed = f"{statistics.stdev([1, 0.5, 0, 0, 1, 1]) / math.sqrt(6):.5f}"
    audit = audited(tmp_path, "item,epoch,score,cluster", rows, ("stderr", printed), ("unclustered_stderr", printed))
    assert verdicts(audit) == ["differs", "confirmed"] and "treated as independent" in audit["claims"][0]["note"]


def rivals(**systems):
    return [[name, item, score] for name, scores in systems.items() for item, score in enumerate(scores)]


def test_identical_systems_are_found_but_equal_means_are_not(tmp_path):
    audit = audited(tmp_path, "system,item,score", rivals(a="10110", b="01101", c="10110"))
    assert [finding["kind"] for finding in audit["findings"]] == ["identical_systems"]
    assert found(audit, "identical_systems")[0].startswith("The systems a, c have identical rows (5 scores each).")
    assert found(audit, "identical_systems")[0].endswith("may be chance.")
    many = audited(tmp_path / "many", "system,item,score", rivals(a="10110" * 4, c="10110" * 4))
    assert found(many, "identical_systems")[0].endswith("under another's name.")


def test_different_items_and_different_tasks_are_found(tmp_path):
    audit = audited(tmp_path / "items", "system,item,score", [*rivals(a="101", b="01"), ["b", 9, 1]])
    assert "2 of 4 are common to all (a 3, b 3)" in found(audit, "different_items")[0]
    rows = [["t", *row] for row in rivals(a="10", b="01")] + [["u", *row] for row in rivals(a="10")]
    audit = audited(tmp_path / "tasks", "task,system,item,score", rows)
    assert [message[-24:] for message in found(audit, "different_items")] == ["Tasks are missing for b."]


def test_duplicate_items_are_found_by_id_and_by_content(tmp_path):
    audit = audited(tmp_path / "id", "item,score", [["a", 1], ["a", 1], ["b", 0]], ("mean", "0.50"))
    assert verdicts(audit) == ["confirmed"] and "1 of 2 items has more" in found(audit, "duplicate_items")[0]
    rows = [["m", "a", 1, "x"], ["m", "b", 0, "x"], ["n", "a", 0, "y"], ["n", "b", 0, "x"]]
    audit = audited(tmp_path / "content", "system,item,score,item_digest", rows)
    assert found(audit, "duplicate_items")[0].startswith("The items a and b have the same content.")
    assert found(audit, "different_items")[0].startswith("The content of item a is not the same")


def test_failures_are_a_finding_only_above_five_percent(tmp_path):
    for failed, expected in ((2, 0), (3, 1)):
        audit = audited(tmp_path / str(failed), "item,score", enumerate([""] * failed + [1] * (40 - failed)))
        assert len(found(audit, "failures")) == expected


def test_findings_of_one_kind_are_cut_short(tmp_path):
    rows = [[task, item, score] for task, (item, score) in itertools.product(range(13), enumerate([1, ""]))]
    messages = found(audited(tmp_path, "task,item,score", rows), "failures")
    assert len(messages) == 11 and messages[-1] == "There are 3 more findings of this kind."


@pytest.mark.parametrize(("column", "verdict"), [("item", "consistent"), ("epoch", "confirmed")])
def test_one_value_on_every_item_is_a_summary_and_in_every_run_is_not(tmp_path, column, verdict):
    header = "system,item,epoch,score" if column == "item" else "system,epoch,item,score"
    rows = [[system, n, 1, 0.731 + step * n] for system, step in (("fixed", 0), ("varied", 0.01)) for n in range(3)]
    assert verdicts(audited(tmp_path, header, rows, ("mean[system=fixed]", "0.731"))) == [verdict]
