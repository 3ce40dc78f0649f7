"""Calibration against a plain restatement of its rules."""

import hashlib
from collections import Counter

import pytest

from checks.harness.mock import Raw, steady
from checks.harness.support import assert_valid, edit, harness, rows

BANDS = {0.5: lambda p: 0.45 <= p < 0.55, 0.6: lambda p: 0.55 <= p < 0.65, 0.9: lambda p: 0.85 <= p <= 0.95}


def calibrated_study(tmp_path, url, size, per_cut, per_source):
    options = []
    for name in ("a", "b"):
        lines = [f"Message number {number} from source {name},Is it late?" for number in range(size)]
        (tmp_path / f"{name}.csv").write_text("\n".join(["state,question", *lines]))
        options += ["--items", tmp_path / f"{name}.csv"]
    root = tmp_path / "near"
    harness("init", "replay", root, "--base-url", url, "--model", "m", *options)
    for old, new in {
        '= "unselected"': '= "near-cut"',
        "sweeps = 3": "sweeps = 1",
        "arms = 5": "arms = 2",
        "# [calibration]": "[calibration]",
        "# bands": "bands",
        "# items_per_cut = 300": f"items_per_cut = {per_cut}",
        "# most_per_source = 180": f"most_per_source = {per_source}",
    }.items():
        edit(root, old, new)
    harness("freeze", root)
    return root


def expected_items(seen, per_cut, per_source):
    kept, by_cut, by_source = {}, Counter(), Counter()
    for digest, request in sorted((hashlib.sha256(each.raw).hexdigest(), each) for each in seen):
        source = request.body["state"][-1]
        for cut, holds in BANDS.items():
            if holds(steady(request)["answer"]) and by_cut[cut] < per_cut and by_source[cut, source] < per_source:
                kept[digest] = cut
                by_cut[cut] += 1
                by_source[cut, source] += 1
    return kept


def test_bands_fill_in_id_order_and_scoring_then_stops(tmp_path, mock):
    root = calibrated_study(tmp_path, mock.url, 200, per_cut=6, per_source=3)
    assert [row["event"] for row in rows(root, "registrations")] == ["freeze"]
    assert "First run: harness calibrate" in harness("run", root, expect=2).err

    harness("calibrate", root)

    scored = list(mock.seen)
    assert len({seen.raw for seen in scored}) == len(scored) == len(rows(root, "calibration")) < 400
    kept = {row["item"]: row["cut"] for row in rows(root, "items")}
    assert kept == expected_items(scored, 6, 3)
    assert set(Counter((row["cut"], row["source"]) for row in rows(root, "items")).values()) == {3}
    assert [(row["phase"], row["calls"]) for row in rows(root, "usage")] == [("calibration", len(scored))]

    harness("run", root)

    assert len(mock.seen) == len(scored) + 18 * 2, "a calibration score is never an arm"
    assert all(call["cut"] == kept[call["item"]] for call in rows(root, "calls"))
    assert_valid(root)


def test_band_edges_shortfalls_and_failures(tmp_path, mock):
    scores = [0.4499, 0.45, 0.55, 0.65, 0.85, 0.95, 0.9501]
    mock.answer = lambda seen: {"answer": scores[seen.number - 1]} if seen.number < 8 else Raw(status=529)
    root = calibrated_study(tmp_path, mock.url, 4, per_cut=2, per_source=2)

    assert "cut 0.6: 1 of 2 items, a shortfall of 1" in harness("calibrate", root).out

    kept = {row["calibration_probability"]: row["cut"] for row in rows(root, "items")}
    assert kept == {0.45: 0.5, 0.55: 0.6, 0.85: 0.9, 0.95: 0.9}
    assert [row["shortfall"] for row in rows(root, "bands")] == [1, 1, 0]
    assert Counter(row["status"] for row in rows(root, "calibration")) == {"ok": 7, "http_529": 1}


def test_a_stopped_calibration_resumes_and_the_cap_includes_it(tmp_path, mock):
    root = calibrated_study(tmp_path, mock.url, 30, per_cut=50, per_source=50)
    edit(root, "token_cap = 10_000_000", "token_cap = 3000")
    harness("amend", root, "--note", "Small cap")
    assert "token_cap of 3,000" in harness("calibrate", root, expect=1).err
    assert 0 < len(mock.seen) * 110 <= 3000
    edit(root, "[0.85, 0.95]", "[0.7, 1]")
    assert "bands cannot change" in harness("amend", root, "--note", "Wider", expect=2).err
    edit(root, "[0.7, 1]", "[0.85, 0.95]")
    edit(root, "token_cap = 3000", "token_cap = 6700")
    harness("amend", root, "--note", "Larger cap")

    harness("calibrate", root)

    assert len({seen.raw for seen in mock.seen}) == len(mock.seen) == 60
    assert {row["item"]: row["cut"] for row in rows(root, "items")} == expected_items(mock.seen, 50, 50)
    assert "estimate passes the token_cap" in harness("run", root, expect=1).err


@pytest.mark.parametrize(("old", "new"), [("items_per_cut = 9", "items_per_cut = 1"), ('model = "m"', 'model = "n"')])
def test_a_sealed_choice_cannot_be_amended(tmp_path, mock, old, new):
    root = calibrated_study(tmp_path, mock.url, 20, per_cut=9, per_source=9)
    harness("calibrate", root)
    edit(root, "floor = 0.01", "floor = 0.02")
    harness("amend", root, "--note", "The analysis may still change")
    edit(root, old, new)
    assert "would alter which items calibration chose" in harness("amend", root, "--note", "Wider", expect=2).err
    assert len(mock.seen) == 40


def test_the_same_items_on_another_model(tmp_path, mock):
    first = calibrated_study(tmp_path, mock.url, 20, per_cut=9, per_source=9)
    harness("calibrate", first)
    second = tmp_path / "control"
    harness("init", "replay", second, "--items", first, "--base-url", mock.url, "--model", "other")
    harness("freeze", second)

    columns = ("source", "row", "cut", "text_digest")
    assert [[row[c] for c in columns] for row in rows(second, "items")] == [
        [row[c] for c in columns] for row in rows(first, "items")
    ]
    assert not {row["item"] for row in rows(second, "items")} & {row["item"] for row in rows(first, "items")}
    assert_valid(second)
