"""From a run of questions to its figures, through `recompute`."""

import csv
import functools
import re
from collections import Counter

import numpy as np
import pytest

import recompute
from checks.harness.mock import Raw, reply_body
from checks.harness.support import edit, harness, questions_study, rows
from checks.support import csv_text, run
from recompute.methods.questions.correction import Share, corrected_span
from recompute.statistics.exact import clopper_pearson
from recompute.statistics.interval import Undefined

ONE_EPOCH = ("epochs = 3", "epochs = 1")
FRUIT = "lime|cherry|a plum"
# The right answer, the choices, a reply, and what the rule must make of it: right, wrong, or None for unparseable.
READINGS = [
    *((("B", FRUIT, reply, True)) for reply in ("B", "b", " (B) ", "**B**", "B. cherry", "B) It is red", "Cherry.")),
    *(
        (("B", FRUIT, reply, True))
        for reply in ("A lime is green. The answer is B because", "**Answer:** B", "\\boxed{B}")
    ),
    ("B", FRUIT, "<think>The answer is A</think>\nB", True),
    ("B", FRUIT, "Answer: A. No, the answer is (B).", True),
    ("B", FRUIT, "A", False),
    ("A", FRUIT, "A", True),
    ("C", FRUIT, "A plum", True),
    *(
        (("A", FRUIT, reply, None))
        for reply in ("A fruit, I think", "I don't know", "D", "A or B", "A. lime\nB. cherry", "")
    ),
    *(
        (("1200", "", reply, True))
        for reply in ("1,200", "$1200.00.", "600 + 600 = 1200", "The answer is 1200, not 12")
    ),
    ("43", "", "The answer is 12 + 31 = 43", True),
    ("-3", "", "It is −3", True),
    ("3", "", "10-3", True),
    ("0.50", "", ".5", True),
    ("10", "", "10.0", True),
    ("3", "", "-3", False),
    ("15", "", "1.5", False),
    ("1", "", "10", False),
    ("2", "", "1/2", False),
    ("70000000000000000001", "", "70000000000000000002", False),
    ("2", "", "H2O", None),
    *(
        (("New York|NYC", "", reply, True))
        for reply in ("nyc", '"New  York."', "\nNew York\nIt is big", "Answer: **NYC**")
    ),
    ("The Hague", "", "Hague", True),
    ("C++", "", "C", False),
    ("New York", "", "Not New York", False),
    ("New York", "", " \n", None),
]


def place(seen):
    """The number in a question such as "Q12?"."""
    return int(re.search(r"Q(\d+)\?", seen.raw.decode())[1])


opened = functools.lru_cache(1)(recompute.Package)


def figure(root, name):
    return opened(root).explain(f"quiz.{name}")


def test_what_the_rule_takes_from_a_reply(tmp_path, mock):
    mock.answer = lambda seen: READINGS[place(seen)][2]
    items = [("id", "question", "answer", "choices"), *((n, f"Q{n}?", *row[:2]) for n, row in enumerate(READINGS))]
    root = questions_study(tmp_path, mock.url, items, edits=[ONE_EPOCH])
    harness("run", root)
    query = "select item, if(answer is null, null, is_right) as read from quiz.extracted_answers where system = 'a'"
    read = {int(row["item"]): row["read"] for row in run("sql", query, root, "--format", "json").json}
    assert [(*row[:3], read[n]) for n, row in enumerate(READINGS)] == READINGS
    expected = Counter(row[3] for row in READINGS)
    assert figure(root, "exact_match[system=a]")["value"] == pytest.approx(expected[True] / len(READINGS))
    assert figure(root, "unparseable[system=a]")["numerator"] == expected[None]


@pytest.mark.parametrize(("is_read", "right"), [("false", 1), ("true", 2)])
def test_a_pattern_and_a_reply_that_was_cut_short(tmp_path, mock, is_read, right):
    def answer(seen):
        body = reply_body(seen, ["<a>1</a> <a>7</a> 3", "<a>7</a> and", "7"][place(seen)])
        body["choices"][0]["finish_reason"] = "length" if place(seen) == 1 else "stop"
        return Raw(body)

    mock.answer = answer
    edits = [("# pattern = '<answer>(.*?)</answer>'", "pattern = '<a>(.*?)</a>'"), ("ted = false", f"ted = {is_read}")]
    items = [("question", "answer"), *((f"Q{n}?", 7) for n in range(3))]
    root = questions_study(tmp_path, mock.url, items, edits=[ONE_EPOCH, *edits])
    harness("run", root)
    assert figure(root, "exact_match[system=a]")["value"] == pytest.approx(right / 3)
    assert run("audit", root).out.startswith("Passed. 2 claims: 2 confirmed")


def judged_study(tmp_path, mock, judge):
    """40 items. a is right on 30, but on only 10 in epoch 2. b is right on 20, and fails on 4 others."""
    asked = Counter()

    def answer(seen):
        number, model = place(seen), seen.body["model"]
        if model == "j":
            is_right = str(100 + number) in seen.packet["state"]["reply"]
            return {"right": float(judge(number, is_right))}
        asked[model, number] += 1
        if model == "b" and number >= 36:
            return Raw(b"", 500)
        return str(100 + number if number < (20 if model == "b" else 10 if asked[model, number] == 2 else 30) else 0)

    mock.answer = answer
    items = [("task", "question", "answer"), *((f"t{n % 2}", f"Q{n}?", 100 + n) for n in range(40))]
    prices = ("input_usd_per_million = 0", "input_usd_per_million = 10")
    root = questions_study(tmp_path, mock.url, items, "--judge", "j", edits=[prices])
    harness("run", root)
    return root


def test_the_figures_of_a_judged_run(tmp_path, mock):
    root = judged_study(tmp_path, mock, lambda number, is_right: number >= 2 if is_right else number % 10 == 5)
    for name, value in {
        "exact_match[system=a]": 70 / 120,
        "exact_match[system=a,epoch=2]": 0.25,
        "received[system=b]": 108 / 120,
        "flip_rate[system=a]": 40 / 80,
        "flip_rate[system=b]": 0,
        "cost[system=a]": 0.12,
        "cost[system=a,epoch=1]": 0.04,
        "judge_false_accepts": 4 / 40,
        "judge_false_rejects": 2 / 40,
        "judged_score[system=a]": (64 + 5) / 120,
        "corrected_score[system=a]": (69 / 120 - 0.1) / 0.85,
        "corrected_score[system=b]": (60 / 120 - 0.9 * 0.1) / 0.85,
    }.items():
        assert figure(root, name)["value"] == pytest.approx(value), name
    latencies = [row["latency_seconds"] for row in rows(root, "replies") if row["system"] == "a"]
    assert figure(root, "latency[system=a]")["value"] == pytest.approx(np.median(latencies))
    assert [figure(root, name)["value"] for name in ("ranking", "ranking[epoch=2]", "ranking_survives")] == [
        "a > b",
        "b > a",
        "no",
    ]
    corrected, judged = (figure(root, f"{name}_score[system=a]") for name in ("corrected", "judged"))
    assert corrected["low"] < 70 / 120 < corrected["high"]
    assert corrected["high"] - corrected["low"] > judged["high"] - judged["low"]
    assert "judge_failed" not in {each["kind"] for each in run("audit", root, "--format", "json").json["findings"]}
    assert "Rogan and Gladen" in run("tables", root).out


def test_a_judge_that_accepts_everything_heads_the_audit(tmp_path, mock):
    root = judged_study(tmp_path, mock, lambda number, is_right: True)
    assert "The judge of quiz failed its controls." in " ".join(run("audit", root).out.split("\n\n")[0].split())
    assert (figure(root, "judged_score[system=a]")["value"], figure(root, "corrected_score[system=a]")["value"]) == (
        1,
        None,
    )
    for name in ("judged_score[system=a]", "difference[system=a,versus=b,of=judged_score]"):
        assert "Model-graded; the judge failed its controls." in run("check", f"quiz.{name}", "0.1", root).out


def test_a_changed_answer_key_is_shown_and_a_dropped_row_is_noticed(tmp_path, mock):
    mock.answer = lambda seen: "8"
    root = questions_study(tmp_path, mock.url, [("id", "question", "answer"), ("x", "Q1?", 7), ("y", "Q2?", 9)])
    harness("run", root)
    source = root / "corpus/quiz/sources/quiz.csv"
    source.write_text(source.read_text().replace("7", "8"))
    edit(root, "read_truncated = false", "read_truncated = true")
    harness("amend", root, "--note", "typo")
    messages = " ".join(each["message"] for each in run("audit", root, "--format", "json").json["findings"])
    assert "questions[item=x].gold from 7 to 8" in messages
    assert "questions.read_truncated from false to true" in messages
    table = root / "responses/quiz/predictions.csv"
    table.write_text("".join(table.read_text().splitlines(keepends=True)[:-1]))
    run("seal", root)
    assert "no row for the planned call of system" in " ".join(run("audit", root).out.split())


@pytest.mark.parametrize(
    ("truth", "accepts", "rejects", "replies", "planted"),
    [(0.7, 0.1, 0.05, 100, 100), (0.9, 0.03, 0.03, 1000, 30), (0.1, 0.2, 0.2, 300, 50), (0.5, 0.15, 0.02, 30, 30)],
)
def test_the_corrected_interval_covers(truth, accepts, rejects, replies, planted):
    chance = np.random.default_rng(1)

    def drawn(rate, count):
        interval = clopper_pearson(hits := int(chance.binomial(count, rate)), count)
        return Share(hits / count, interval.low, interval.high)

    judged = truth * (1 - rejects) + (1 - truth) * accepts
    spans = []
    for _ in range(300):
        try:
            spans.append(corrected_span(drawn(judged, replies), drawn(accepts, planted), drawn(rejects, planted)))
        except Undefined:  # No interval counts as a miss.
            spans.append((2, 2))
    assert np.mean([low <= truth <= high for low, high in spans]) >= 0.94
    assert np.mean([high - low for low, high in spans]) < 0.6


def test_with_known_error_rates_the_interval_is_the_judged_one_corrected():
    span = corrected_span(Share(0.6, 0.5, 0.7), Share(0.1, 0.1, 0.1), Share(0.1, 0.1, 0.1))
    assert span == pytest.approx((0.5, 0.75))


def test_a_call_with_no_status_and_no_cost_was_not_free(tmp_path, mock):
    mock.answer = lambda seen: "7"
    root = questions_study(tmp_path, mock.url, [("question", "answer"), ("Q1?", 7), ("Q2?", 7)], edits=[ONE_EPOCH])
    harness("run", root)
    with (table := root / "responses/quiz/replies.csv").open(newline="") as stream:
        first, *others = csv.DictReader(stream)
    table.write_text(csv_text([first, *(row.values() for row in (first | {"status": "", "cost_usd": ""}, *others))]))
    run("seal", root)
    assert "cost of some calls is unknown" in figure(root, f"cost[system={first['system']}]")["reason"]
