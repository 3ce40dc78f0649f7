"""A paper against itself: averages, deltas, shares, bounds and the numbers in its text."""

import random

import pytest

from checks import slips
from checks.support import run
from recompute.audit.papers import audit_alone
from recompute.document import read_document

SCORES = {
    "ant": (61.2, 40.5, 35.3),
    "bee": (80.4, 56.7, 45.1),
    "cat": (88.9, 63.3, 60.2),
    "dog": (72.5, 58.1, 49.9),
    "eel": (91.3, 70.6, 66.8),
}
AVERAGES = """
Model | QA | NLI | NER | Avg.
ant | 61.2 | 40.5 | 35.3 | 45.7
bee | 80.4 | 56.7 | 45.1 | 60.7
cat | 88.9 | 63.3 | 60.2 | 70.8
dog | 72.5 | 58.1 | 49.9 | 60.2
eel | 91.3 | 70.6 | 66.8 | 76.2
"""


def markdown(table, before=""):
    head, *rows = (f"| {line.strip()} |" for line in table.strip().splitlines())
    return "\n".join([before, "", head, "|-" * (head.count("|") - 1) + "|", *rows, ""])


def turned(table):
    return "\n".join(map(" | ".join, zip(*(line.split(" | ") for line in table.strip().splitlines()), strict=True)))


@pytest.fixture
def audited(tmp_path):
    def audit(table, before=""):
        (tmp_path / "paper.md").write_text(markdown(table, before), encoding="utf-8")
        return audit_alone([tmp_path / "paper.md"])

    return audit


def given(record, verdict):
    return [each.claim.printed.text for each in record.verdicts if each.verdict == verdict]


@pytest.mark.parametrize("layout", [str, turned])
@pytest.mark.parametrize(
    ("printed", "verdict"),
    [("70.8", "consistent"), ("70.9", "consistent"), ("71.0", "not_recomputable"), ("71.1", "differs")],
)
def test_an_average_has_all_that_rounding_allows_and_one_digit_of_doubt(audited, layout, printed, verdict):
    record = audited(layout(AVERAGES.replace("70.8", printed)))
    assert [each.verdict for each in record.verdicts] == [*["consistent"] * 2, verdict, *["consistent"] * 2]
    assert [finding.kind for finding in record.findings] == ["near_miss"] * (verdict == "not_recomputable")
    assert record.exit_code == (verdict == "differs")


def test_a_slip_in_a_term_shows_in_its_average_with_all_that_it_follows_from(audited):
    data = audited(AVERAGES.replace("63.3", "36.3")).as_json()
    [cell] = [cell for cell in data["cells"] if cell["verdict"] == "differs"]
    [claim] = [claim for claim in data["claims"] if claim["verdict"] == "differs"]
    assert (cell["text"], claim["recomputed"], claim["basis"], claim["study"]) == ("70.8", "61.8", "paper", None)
    assert "The slip may be in any" in claim["note"] and cell["follows_from"] == claim["follows_from"]
    terms = [(term["printed"], *term["row"], *term["column"]) for term in claim["follows_from"]["terms"]]
    assert terms == [("88.9", "cat", "QA"), ("36.3", "cat", "NLI"), ("60.2", "cat", "NER")]


def test_too_few_neighbours_neither_verify_nor_accuse(audited):
    three = "\n".join(AVERAGES.splitlines()[:5])
    assert (audited(three).verdicts, audited(three).exit_code) == ([], 2)
    record = audited(three.replace("70.8", "75.8"))
    assert (given(record, "not_recomputable"), record.exit_code, len(record.findings)) == (["75.8"], 0, 1)


def test_an_average_with_weights_that_are_not_printed_is_not_accused(audited):
    rows = [f"{name} | {a} | {b} | {c} | {0.6 * a + 0.3 * b + 0.1 * c:.1f}" for name, (a, b, c) in SCORES.items()]
    assert audited("\n".join(["Model | QA | NLI | NER | Avg.", *rows])).verdicts == []
    record = audited("\n".join(["Model | QA | NLI | NER | Avg.", "n | 600 | 300 | 100 | ", *rows]))
    assert len(given(record, "consistent")) == 5


def test_columns_that_are_no_part_of_an_average_are_found(audited):
    rows = [
        f"{name} | {a + c:.1f} | {a} | {b} / {c} | {(a + b + c) / 3:.1f} | {b - 9:.1f}"
        for name, (a, b, c) in SCORES.items()
    ]
    record = audited("\n".join(["Model | Speed | QA | NLI m/mm | Average | Other", *rows]))
    assert [[t.number.text for t in v.claim.relation.terms] for v in record.verdicts][:1] == [["61.2", "40.5", "35.3"]]


def test_a_marked_average_or_a_row_of_deviations_is_left_alone(audited):
    record = audited(AVERAGES + "fox | 50.0 | 60.0 | 70.0 | 68.8†\nStd. | 11.0 | 10.1 | 11.2 | 8.4")
    assert (len(record.verdicts), given(record, "differs")) == (5, [])


@pytest.mark.parametrize(
    "last_rows",
    [
        "macro avg | 0.70 | 0.60 | 0.59 | 0.81 | 200",
        "Average | 0.70 | 0.60 | 0.65 | 0.81 | 66.7",
        "macro avg | 0.70 | 0.60 | 0.59 | 0.81 | 200\nweighted avg | 0.77 | 0.54 | 0.58 | 0.83 | 200",
    ],
)
def test_a_last_row_may_add_its_counts_and_take_its_f1_from_its_own_cells(audited, last_rows):
    table = "Class | Precision | Recall | F1 | AUC | Support\na | 0.90 | 0.40 | 0.55 | 0.88 | 120\n"
    record = audited(table + f"b | 0.50 | 0.90 | 0.64 | 0.74 | 50\nc | 0.70 | 0.50 | 0.58 | 0.81 | 30\n{last_rows}")
    assert not record.differing and not record.findings


def test_an_overall_score_that_misses_by_little_may_pool_its_items(audited):
    table = AVERAGES.replace("Avg.", "Overall")
    assert given(audited(table.replace("70.8", "71.1")), "not_recomputable") == ["71.1"]
    assert given(audited(table.replace("70.8", "78.0")), "differs") == ["78.0"]


def test_an_average_over_fewer_cells_is_named(audited):
    record = audited(AVERAGES + "fox | 90.0 | 70.0 | – | 80.0")
    [finding] = record.findings
    assert finding.kind == "fewer_cells" and "only 2 of 3" in finding.message and "eel has 80.9" in finding.message
    [miss] = audited(AVERAGES + "fox | 90.0 | 70.0 | 20.0 | 80.0").differing
    assert "it leaves out NER" in miss.note


@pytest.mark.parametrize("layout", [str, turned])
@pytest.mark.parametrize(
    ("label", "change"),
    [
        ("Δ", lambda a, b, c: f"{c - b:+.1f}"),
        ("Gap", lambda a, b, c: f"{a - c:.1f}"),
        ("Improv. (%)", lambda a, b, c: f"{100 * (c - max(a, b)) / max(a, b):+.1f}%"),
        ("Speed-up", lambda a, b, c: f"{b / c:.2f}×"),
    ],
)
def test_a_delta_in_a_line_of_its_own(audited, layout, label, change):
    rows = [f"{name} | {a} | {b} | {c} | {change(a, b, c)}" for name, (a, b, c) in SCORES.items()]
    table = "\n".join([f"Task | Old | New | Ours | {label}", *rows])
    assert len(given(audited(layout(table)), "consistent")) == 5
    assert given(audited(layout(table.replace("60.2 |", "50.2 |"))), "differs") == [change(*SCORES["cat"])]


GAINS = """
Model | Method | QA | NLI
small | plain | 61.2 | 40.5
small | tuned | 63.9 (+2.7) | 44.1 (+3.6)
small | merged | 60.1 (-1.1) | 47.0 (+6.5)
large | plain | 80.4 | 56.7
large | tuned | 84.6 (+4.2) | 58.1 (+1.4)
large | merged | 85.2 (+4.8) | 61.9 (+5.2)
"""


def test_a_gain_in_brackets_is_on_the_first_row_of_its_group(audited):
    assert len(given(audited(GAINS), "consistent")) == 8
    assert len(given(audited(GAINS.replace("(+", "(↑").replace("(-", "(↓")), "consistent")) == 8
    [miss] = audited(GAINS.replace("+4.8", "+8.4")).differing
    assert (miss.recomputed, miss.claim.relation.words) == ("+4.8", "85.2 minus 80.4 (plain)")


def test_a_lone_wrong_sign_differs_but_another_baseline_is_only_a_doubt(audited):
    assert given(audited(GAINS.replace("-1.1", "+1.1")), "differs") == ["+1.1"]
    assert given(audited(GAINS.replace("+5.2", "+3.8")), "not_recomputable") == ["+3.8"]


@pytest.mark.parametrize(
    ("cell", "verdicts"),
    [
        ("12/40 (30.0%)", ["consistent"]),
        ("30% (12/40)", ["consistent"]),
        ("12/40 (33.0%)", ["differs"]),
        ("16/18 (47.1%)", ["consistent"]),
        ("0/0 (0%)", []),
        ("12/40 (3.5)", []),
        ("12/40 (+5.0%)", []),
    ],
)
def test_a_fraction_with_its_share_needs_no_neighbours(audited, cell, verdicts):
    assert [verdict.verdict for verdict in audited(f"Model | Solved\nant | {cell}").verdicts] == verdicts


def test_a_count_s_share_is_of_a_printed_total_and_never_of_a_guessed_one(audited):
    table = "Group | {}\nmen | 16 (47.1)\nwomen | 18 (52.9)\nsmokers | 8 (26.5)\nobese | 23 (67.6)\nold | 2 (5.9)"
    assert given(audited(table.format("Treated (n = 34)")), "differs") == ["26.5"]
    assert audited(table.format("Treated")).verdicts == []
    record = audited(table.format("Treated (n = 34)").replace("26.5", "26.7"), "Table 1: Some answers are missing.")
    assert given(record, "not_recomputable") == ["26.7"]


def test_counts_add_up_exactly(audited):
    table = "Split | en | de | fr | es | it\ntrain | 120 | 85 | 77 | 64 | 31\ntest | 30 | 22 | 19 | 16 | 8\n"
    record = audited(table + "Total | 150 | 107 | 96 | 80 | 41")
    assert (given(record, "differs"), len(given(record, "consistent"))) == (["41"], 4)


@pytest.mark.parametrize(
    ("table", "wrong"),
    [
        ("Model | Shift | SE | 95% CI\na | -0.021 | 0.015 | (-0.008, 0.050)", ["-0.021"]),
        ("Model | Shift | 95% CI\na | -0.008 | (-0.008, 0.050)", []),
        ("Model | AUC (95% CI)\na | 0.71 (0.65–0.77)\nb | 0.91 (0.75–0.86)", ["0.91"]),
        ("Term | OR | p | CI lower | CI upper\na | 1.31 | 0.02 | 1.05 | 1.64\nb | 2.90 | 0.01 | 1.22 | 2.41", ["2.90"]),
        ("Model | Mean (IQR)\na | 9.1 (1.2–7.7)", []),
        ("Model | P | R | F1\na | 73.4 | 72.3 | 72.8\nb | 80.1 | 82.3 | 88.9", ["88.9"]),
        ("Model | P | R | F1\na | 73.4 | 72.3 | 70.1\nb | 80.1 | 82.3 | 78.9", []),
        ("Model | P | R | F1\na | 73.4 | 72.3 | 72.8\nGain | 0.1 | 9.3 | 4.9", []),
        ("Model | P | R | F0.5\na | 90.0 | 50.0 | 77.6", []),
    ],
)
def test_only_a_bound_that_is_broken_gives_a_verdict(audited, table, wrong):
    assert [(v.claim.printed.text, v.verdict) for v in audited(table).verdicts] == [(w, "differs") for w in wrong]


@pytest.mark.parametrize(
    ("sentence", "tied"),
    [
        ("On NLI, cat reaches 63.3%.", {"63.3%": ("cat, NLI", "consistent")}),
        ("cat has 88.9, against 80.4 for bee.", {"88.9": ("cat, QA", "consistent"), "80.4": ("bee, QA", "consistent")}),
        ("It took 63.3 hours.", {}),
        ("On NLI, bee reaches 63.3.", {}),
        (
            "Our cat has 88.9 on QA and 63.8 on NLI.",
            {"88.9": ("cat, QA", "consistent"), "63.8": ("cat, NLI", "not_recomputable")},
        ),
    ],
)
def test_a_number_in_the_text_leads_to_the_cell_that_its_sentence_names(audited, sentence, tied):
    record = audited(AVERAGES, sentence)
    found = {
        each.numeral.text: (each.claim.relation.terms[0].address, record.verdict_on(each.claim).verdict)
        for each in record.plan.in_text
    }
    assert found == tied
    assert [(each["printed"], each["sentence"]) for each in record.as_json()["in_text"]] == [
        (n, sentence) for n in tied
    ]


def test_a_changed_digit_of_a_consistent_number_is_caught(tmp_path):
    (file := tmp_path / "paper.md").write_text(markdown(AVERAGES) + markdown(GAINS), encoding="utf-8")
    paper = read_document(file)
    verdicts = list(slips.planted(paper, slips.audited(paper), random.Random(0)))
    assert len(verdicts) > 15 and set(verdicts) <= {"differs", "not_recomputable"} and verdicts.count("differs") > 15


def test_the_headline_says_what_was_not_checked_and_never_passed(tmp_path):
    (tmp_path / "a.md").write_text(markdown(AVERAGES), encoding="utf-8")
    result = run("audit", tmp_path / "a.md")
    said = " ".join(result.out.split())
    assert result.code == 0 and said.startswith(
        "No slip found. 5 of 20 numeric cells could be checked against other printed numbers: 5 consistent. "
        "This tests only the arithmetic: whether any result is true takes the rows behind it."
    )
    assert "45.7 (ant, Avg.) as the mean of 3 numbers of its row, from 61.2 (QA) to 35.3 (NER)" in said


def test_several_papers_get_a_line_each_with_the_slips_first(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    papers = {"sound.md": markdown(AVERAGES), "broken.docx": "no zip", "bare.md": "Words."}
    for name, text in (papers := papers | {"slip.md": markdown(AVERAGES.replace("70.8", "78.0"))}).items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    result = run("audit", *papers)
    lines = [line.split(":")[0].strip() for line in result.out.splitlines() if line.strip().split(":")[0] in papers]
    assert (result.code, lines) == (2, ["slip.md", "sound.md", "bare.md", "broken.docx"])
    assert "broken.docx" in result.err and "printed 78.0, the other numbers give 70.8" in result.out
    assert run("audit", "sound.md", "bare.md").code == 0 and run("audit", "bare.md").code == 2
    cells = run("audit", *papers, "--format", "json").json["cells"]
    assert [cell["paper"] for cell in cells if cell["verdict"] == "differs"] == ["slip.md"]


def test_a_cell_that_a_relation_checks_has_no_reason_to_be_unbound(audited):
    cells = audited(AVERAGES).cells_json()
    assert {(cell["status"], cell["reason"] is None) for cell in cells} == {("checked", True), ("unbound", False)}


def test_changes_from_a_baseline_that_the_table_lacks_are_not_accused(audited):
    """Three of them are also, by chance, the gain in percent over the row three below."""
    scores = (60.3, 64.4, 64.8, 64.9, 66.4, 66.9, 67.6, 67.1)
    changes = ("−7.2", "−3.0", "−2.7", "−2.5", "−1.1", "−0.5", "+0.2", "−0.4")
    rows = (
        f"part {name} | {score} | {change}" for name, score, change in zip("abcdefgh", scores, changes, strict=True)
    )
    assert not audited("\n".join(["Removed | Acc | Δ", *rows])).verdicts


def test_a_signed_column_is_not_doubted_for_fitting_another_pair_of_columns_in_part(audited):
    rows = [(61.2, 70.4, 70.4), (50.1, 55.3, 55.3), (80.4, 71.0, 71.0), (40.6, 47.7, 52.9), (66.0, 69.9, 60.2)]
    lines = [f"m{n} | {a} | {b} | {c} | {b - a:+.1f}" for n, (a, b, c) in enumerate(rows)]
    record = audited("\n".join(["Model | Own | Other | Neutral | Bias", *lines]))
    assert [verdict.verdict for verdict in record.verdicts] == ["consistent"] * 5
