"""The protocol questions: what is asked, what is stored, and what the judge is shown."""

import json
import re
from collections import Counter

import pytest
from scipy.stats import binom

from checks.harness.mock import Mock, Raw, reply_body
from checks.harness.support import assert_valid, edit, harness, questions_study, rows
from checks.support import run
from harness.protocols.questions.items import read_items
from harness.protocols.questions.power import detectable_points
from recompute.errors import InputError
from recompute.format.tables import csv_text

QUIZ = [
    ("id", "question", "answer", "choices", "level"),
    ("q1", "Capital of France?", "Paris", "", "easy"),
    ("q2", "Largest US city?", "New York|NYC", "", "easy"),
    ("q3", "Six times seven?", "42", "", "hard"),
    ("q4", "Which is red?", "cherry", "lime|cherry|plum", "hard"),
]


def is_judged(seen):
    return seen.body["model"] == "j"


def test_each_model_gets_the_declared_prompt_and_its_reply_is_stored_as_it_came(tmp_path, mock):
    mock.answer = lambda seen: f" =reply {seen.number}\n"
    with Mock(mock.answer) as other:
        edits = [("Reply with the answer alone.", "({level})")]
        root = questions_study(tmp_path, mock.url, QUIZ, "--model", f"anthropic:c@{other.url}", edits=edits)
        harness("run", root)
    assert {seen.path for seen in other.seen} == {"/v1/messages"}
    asked = Counter(json.dumps(seen.body["messages"]) for seen in mock.seen + other.seen)
    assert {json.loads(messages)[0]["content"]: count for messages, count in asked.items()} == {
        "Capital of France?\n(easy)": 9,
        "Largest US city?\n(easy)": 9,
        "Six times seven?\n(hard)": 9,
        "Which is red?\nA. lime\nB. cherry\nC. plum\nReply with the letter alone.": 9,
    }
    stored = rows(root, "predictions")
    assert len(stored) == 36
    assert all(re.fullmatch(r" =reply \d+\n", row["prediction"]) for row in stored)
    assert [(row["item"], row["gold"], row["references"], row["level"]) for row in rows(root, "questions")][1::2] == [
        ("q2", None, '["New York", "NYC"]', "easy"),
        ("q4", "B", None, "hard"),
    ]
    assert_valid(root)


def test_the_judge_sees_planted_answers_as_it_sees_replies(tmp_path, mock):
    def answer(seen):
        if is_judged(seen):
            return {"right": 0.9}
        return Raw(b"", 500) if seen.number == 2 else "" if seen.number == 3 else "Lyon"

    mock.answer = answer
    root = questions_study(tmp_path, mock.url, QUIZ, "--judge", "j")
    for _ in range(4):
        harness("run", root, "--max-calls", 10)
    judged = [seen for seen in mock.seen if is_judged(seen)]
    assert (len(mock.seen), len(judged)) == (40, 16)
    assert "Every planned call has been sent" in harness("run", root).out
    judged = [seen for seen in mock.seen if is_judged(seen)]
    assert (len(judged), len(rows(root, "rulings")), len(rows(root, "planted_rulings"))) == (30, 22, 8)
    # With the reply blanked, the requests of an item are the same bytes, planted or not.
    assert len({seen.raw.replace(seen.packet["state"]["reply"].encode() + b'\\"}}', b"") for seen in judged}) == 4
    is_planted = [seen.packet["state"]["reply"] != "Lyon" for seen in judged]
    assert is_planted not in (sorted(is_planted), sorted(is_planted, reverse=True))
    wrong = {row["item"]: row["answer"] for row in rows(root, "planted") if row["kind"] == "wrong"}
    assert "New York" in wrong["q1"] and "Paris" in wrong["q2"] and "42" not in wrong["q3"]
    assert "cherry" not in wrong["q4"]
    assert_valid(root)
    edit(root, "the same answer as", "anything like")
    assert "alter 30 of the calls already sent" in harness("amend", root, "--note", "x", expect=2).err


def test_freeze_gives_a_cost_that_the_run_cannot_pass(tmp_path, mock):
    def longest(seen):
        usage = {"prompt_tokens": len(seen.raw) // 2, "completion_tokens": 1024}
        return Raw(reply_body(seen, {"right": 1} if is_judged(seen) else "word" * 1024) | {"usage": usage})

    mock.answer = longest
    prices = [("input_usd_per_million = 0", "input_usd_per_million = 2")] * 3
    prices += [("output_usd_per_million = 0", "output_usd_per_million = 10")] * 3
    root = questions_study(tmp_path, mock.url, QUIZ, "--judge", "j", edits=prices)
    frozen = harness("freeze", root).out
    assert "4 items cannot tell two models apart" in frozen
    calls, most = re.search(r"at most: (\d+) calls, .* \$([\d.]+)", frozen).groups()
    spent = re.search(r"spent: .* \$([\d.]+)", harness("run", root).out)[1]
    assert int(calls) == len(mock.seen)
    assert float(spent) <= float(most) < 1.5 * float(spent)


@pytest.mark.parametrize("items", [30, 100, 1000])
def test_the_detectable_difference_has_about_the_stated_power_under_the_exact_test(items):
    gap = detectable_points(items, 0.3) / 100
    power = 0
    for discordant in range(1, items + 1):
        most_losses = binom.ppf(0.025, discordant, 0.5) - 1
        power += binom.pmf(discordant, items, 0.3) * binom.cdf(most_losses, discordant, (0.3 - gap) / 0.6)
    assert 0.73 < power < 0.85


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'Question,Answer,Choices\nRed?,b,"[""lime"", ""cherry""]"\n'),
        ("a.csv", "question,answer,choices\nRed?,['B'],\"['lime', 'cherry']\"\n"),
        ("a.csv", "question;A;B;C;answer\nRed?;lime;cherry;;Cherry\n"),
        ("a.jsonl", '{"id": 1, "question": "Red?", "choices": {"A": "lime", "B": "cherry"}, "answer": ["B"]}'),
    ],
)
def test_choices_as_users_write_them(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    (item,) = read_items([tmp_path / name], "|")
    assert (item.id, item.choices, item.answers, item.columns) == ("1", ["lime", "cherry"], ["B"], {})


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("q1", "Again?", "x", "", ""), "line 6: the id q1 is already taken by .*line 2"),
        (("q5", "Blank?", " ", "", ""), "answer is empty"),
        (("q5", "Index?", "1", "x|y", ""), "neither a letter from A to B nor the text of a choice"),
        (("q5", "Blood?", "A", "B|A", ""), "could be choice A or B"),
        (("q5", "Array?", "['x' 'y']", "", ""), "starts as a list of texts"),
        (("q5", "One?", "x", "x, y", ""), "choices must list 2 to 26"),
    ],
)
def test_an_item_that_cannot_be_scored_is_refused(tmp_path, row, message):
    (tmp_path / "a.csv").write_text(csv_text([*QUIZ, row]))
    with pytest.raises(InputError, match=message):
        read_items([tmp_path / "a.csv"], "|")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Reply with the answer alone.", "{answer}", "has the slot {answer}"),
        ("\\n{choices}", "", "must hold {choices}"),
        ("# pattern = '<answer>(.*?)</answer>'", "pattern = 'no group'", "with a group around the answer"),
        ('rule = "auto"', 'rule = "number"', "the answer of item q1 is 'Paris'"),
        ('api = "openai-chat"', 'api = "systemone"', "max_output_tokens does not apply"),
    ],
)
def test_a_design_that_cannot_work_is_not_frozen(tmp_path, mock, old, new, message):
    root = questions_study(tmp_path, mock.url, QUIZ, edits=[(old, new)], freeze=False)
    assert message in harness("freeze", root, expect=2).err
    assert not (root / "datapackage.json").exists()


def test_a_judge_that_is_amended_away_leaves_no_table(tmp_path, mock):
    mock.answer = lambda seen: "Paris"
    root = questions_study(tmp_path, mock.url, QUIZ, "--judge", "j")
    declaration = root / "corpus/quiz/study.toml"
    declaration.write_text(declaration.read_text().partition("[judge]")[0])
    harness("amend", root, "--note", "No judge")
    harness("run", root)
    audit = run("audit", root)
    assert (audit.code, "Unfinished" in audit.out) == (0, False), audit
    assert sorted(file.stem for file in (root / "responses/quiz").iterdir()) == ["predictions", "replies"]
