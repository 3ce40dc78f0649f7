"""Readings that go beyond a column's mean. Each expected number is worked out as its rows are made."""

import json
import random
from statistics import mean, median

import pytest
from reportlab.pdfgen.canvas import Canvas
from sklearn.metrics import f1_score, precision_score, recall_score

from checks.recompute.repository.test_audit import MODELS, markdown, results, verdicts, write
from checks.support import csv_text, run


def judged(seed):
    """A judge's two answers for each item, in the last of its steps; and the table that they give."""
    rng, rows = random.Random(seed), []
    for _ in range(187):
        label = rng.choice("AB")
        last = {order: {"winner": label if rng.random() < 0.8 else rng.choice(["A", "B", None])} for order in ORDERS}
        rows.append({"label": label, "steps": [["notes"]] * seed + [last]})
    answers = [(row["label"], *(row["steps"][-1][order]["winner"] for order in ORDERS)) for row in rows]
    shares = {
        "Forward accuracy": mean(label == one for label, one, _ in answers),
        "Backward accuracy": mean(label == other for label, _, other in answers),
        "Both correct": mean(label == one == other for label, one, other in answers),
        "Agreement": mean(one == other and one is not None for _, one, other in answers),
    }
    return json.dumps(rows), [[name, f"{100 * share:.2f}"] for name, share in shares.items()]


ORDERS = ("forward", "backward")


@pytest.mark.parametrize(("table_of", "verdict"), [(0, "confirmed"), (1, "compatible"), (2, None)])
def test_two_answers_to_an_item_are_compared_and_a_papers_folder_names_its_rows(tmp_path, table_of, verdict):
    files = {f"judges/{name}/rows.json": judged(seed)[0] for seed, name in enumerate(("terse", "wordy"))}
    root = write(tmp_path, files | {"judges/terse/README.md": markdown(["Measure", "Share"], judged(table_of)[1])})
    assert list(verdicts(root).values()) == [verdict] * 4


def test_a_row_whose_every_word_a_file_has_is_confirmed_beside_one_with_a_word_more(tmp_path):
    files, table = results()
    table.append(["Gamma Mini distilled", "12.3", "45.6", "78.9"])
    root = write(tmp_path, files | {"README.md": markdown(["Model", "Algebra", "Geometry", "History"], table)})
    found = verdicts(root)
    assert (found["Gamma Mini", "Algebra"], found["Gamma Mini distilled", "Algebra"]) == ("confirmed", None)
    table[2][0], table[5][0] = table[5][0], table[2][0]
    write(root, {"README.md": markdown(["Model", "Algebra", "Geometry", "History"], table)})
    assert verdicts(root)["Gamma Mini distilled", "Algebra"] != "confirmed"


def test_a_cell_that_only_a_second_scoring_gives_is_not_confirmed(tmp_path):
    rng, files, table = random.Random(9), {}, []
    for model, skill in MODELS.items():
        first = [round(skill + rng.gauss(0, 0.1), 4) for _ in range(55)]
        second = [score + rng.random() / 100 for score in first]
        for scoring, scores in (("first", first), ("second", second)):
            files[f"{scoring}/{model}.jsonl"] = "".join(f"{json.dumps({'wer': score})}\n" for score in scores)
        table.append([model, f"{100 * mean(second if model == 'gamma-mini' else first):.2f}"])
    root = write(tmp_path, files | {"README.md": markdown(["Model", "WER"], table)})
    assert verdicts(root)["gamma-mini", "WER"] != "confirmed"


HEADER = ["Model", "Accuracy", "Latency (s)", "Tokens", "Questions", "Incorrect"]


def timed(seed=0):
    """Files with a different measure in each column, and their table."""
    rng, files, table = random.Random(seed), {}, []
    for model, skill in MODELS.items():
        rows = [(n, rng.random() < skill, round(rng.random() * 4, 3), rng.randrange(50, 400), 0) for n in range(50)]
        files[f"results/{model}.csv"] = csv_text([("id", "correct", "latency", "tokens", "test_timeouts"), *rows])
        _, right, latency, tokens, _ = (mean(column) for column in zip(*rows, strict=True))
        table.append([model, f"{100 * right:.1f}", f"{latency:.2f}", f"{tokens:.1f}", 50, round(50 * (1 - right))])
    return files, table


def said(root):
    return " ".join(run("audit", root).out.split())


@pytest.mark.parametrize("rows", [1, 2, 5])
def test_a_small_table_with_a_measure_in_each_column_is_confirmed_in_the_saved_package_too(tmp_path, rows):
    files, table = timed()
    root = write(tmp_path / "theirs", files | {"README.md": markdown(HEADER[:5], [r[:5] for r in table[:rows]])})
    assert list(verdicts(root, "--save", tmp_path / "saved").values()) == ["confirmed"] * 4 * rows
    assert set(verdicts(tmp_path / "saved", "--paper", root / "README.md").values()) == {"confirmed"}


@pytest.mark.parametrize(("title", "verdict"), [("beta-13b", "confirmed"), ("gamma-mini", "compatible")])
def test_a_heading_names_the_system_of_a_list_of_measures(tmp_path, title, verdict):
    files, table = timed()
    paper = f"## {title}\n\n" + markdown(["Metric", "Value"], list(zip(HEADER, table[1], strict=True))[1:4])
    assert list(verdicts(write(tmp_path, files | {"README.md": paper})).values()) == [verdict] * 3


def test_a_small_table_of_another_run_gets_no_verdict_and_the_first_screen_has_its_nearest_reading(tmp_path):
    files, right = timed()
    root = write(tmp_path, files | {"README.md": markdown(HEADER, timed(seed=1)[1][:2])})
    assert set(verdicts(root).values()) == {None}
    assert f"reading, the mean of `latency` in results/alpha-7b.csv, gives {right[0][2][:3]}" in said(root)


def test_counts_of_items_and_of_wrong_answers_are_confirmed_but_for_a_wrong_one(tmp_path):
    files, table = timed()
    table[3][4] = 60
    found = verdicts(write(tmp_path, files | {"README.md": markdown(HEADER, table)}))
    assert {address for address, verdict in found.items() if verdict != "confirmed"} == {("delta-large", "Questions")}


@pytest.mark.parametrize(("heading", "verdict"), [("Test timeouts", "confirmed"), ("Train timeouts", None)])
def test_a_column_of_zeros_is_tied_only_by_every_word_of_its_heading(tmp_path, heading, verdict):
    files, table = timed()
    paper = markdown([*HEADER[:3], heading], [[*row[:3], 0] for row in table])
    found = verdicts(write(tmp_path, files | {"README.md": paper}))
    assert {found[model, heading] for model in MODELS} == {verdict}


def test_the_share_of_wrong_answers_is_not_taken_for_an_accuracy(tmp_path):
    files, table = timed()
    paper = markdown(HEADER[:2], [[model, f"{100 - float(right):.1f}"] for model, right, *_ in table])
    assert set(verdicts(write(tmp_path, files | {"README.md": paper})).values()) == {None}


def test_too_few_cells_to_settle_an_average_are_compatible(tmp_path):
    rng, files, table = random.Random(0), {}, []
    gold = [int(rng.random() < 0.4) for _ in range(300)]
    for model, skill in list(MODELS.items())[:2]:
        answers = [label if rng.random() < 0.5 + skill / 2 else 1 - label for label in gold]
        files[f"out/{model}.csv"] = csv_text([("label", "prediction"), *zip(gold, answers, strict=True)])
        table.append([model, *(f"{score(gold, answers):.2f}" for score in (precision_score, recall_score, f1_score))])
    found = verdicts(write(tmp_path, files | {"README.md": markdown(["Model", "Precision", "Recall", "F1"], table)}))
    assert "compatible" in found.values()
    assert set(found.values()) <= {"confirmed", "compatible"}


@pytest.mark.parametrize(("second", "verdict"), [(0, "confirmed"), (1, None)])
def test_two_panels_with_the_same_labels_are_tied_only_if_they_show_the_same_figures(tmp_path, second, verdict):
    files, table = timed()
    paper = f"Table 1: a\n\n{markdown(HEADER, table)}\nTable 1: b\n\n{markdown(HEADER, timed(second)[1])}"
    root = write(tmp_path, files | {"README.md": paper})
    assert {cell["verdict"] for cell in run("audit", root, "--format", "json").json["cells"]} == {verdict}
    assert ("no label could tie it" in said(root)) == (verdict is None)


def test_a_folder_of_many_pdfs_is_passed_over_but_for_a_manuscript(tmp_path):
    files, table = timed()
    root = write(tmp_path, files | {"README.md": markdown(HEADER, table)})
    (root / "papers").mkdir()
    for name in ("manuscript", *(f"cited{n}" for n in range(5))):
        canvas = Canvas(str(root / "papers" / f"{name}.pdf"))
        canvas.drawString(100, 700, "Some words.")
        canvas.save()
    assert "Passed over 5 paths (one of many PDFs in its folder; name it with --paper): papers/cited0.pdf" in said(root)


def test_a_row_of_which_no_cell_is_reproduced_is_not_accused(tmp_path):
    """The table is of a measure that we lack, which is the mean but for one row and most of two columns."""
    files, table = results()
    for row, column in ((0, 1), (0, 2), (0, 3), (1, 1), (1, 2), (2, 1), (2, 2)):
        table[row][column] = f"{float(table[row][column]) * 1.04:.1f}"
    root = write(tmp_path, files | {"README.md": markdown(["Model", "Algebra", "Geometry", "History"], table)})
    assert "differs" not in verdicts(root).values()


def test_one_heading_of_many_is_too_little_for_a_nearest_reading(tmp_path):
    files, table = timed()
    paper = markdown(["Model", "Tokens", "Layers", "Heads"], [[row[0], 256, 128, 8] for row in table])
    assert "No reading of the files gives 1 table" in said(write(tmp_path, files | {"README.md": paper}))


@pytest.mark.parametrize("held", [lambda value: value, lambda value: [value]])
def test_golds_of_numbers_and_of_text_lie_in_one_file(tmp_path, held):
    rng, files, table = random.Random(0), {}, []
    for model in MODELS:
        gold = [{"stars": rng.randrange(1, 4), "topic": rng.choice("xyz")} for _ in range(193)]
        said = [each if rng.random() < 0.6 else rng.choice(gold) for each in gold]
        rows = [
            {side: {key: held(value) for key, value in each.items()} for side, each in (("gold", a), ("predicted", b))}
            for a, b in zip(gold, said, strict=True)
        ]
        files[f"results/{model}.json"] = json.dumps(rows)
        shares = (mean(a[key] == b[key] for a, b in zip(gold, said, strict=True)) for key in ("stars", "topic"))
        table.append([model, *(f"{100 * share:.2f}" for share in shares)])
    root = write(tmp_path, files | {"README.md": markdown(["Model", "Stars accuracy", "Topic accuracy"], table)})
    assert "could not be imported" not in run("audit", root).out
    assert set(verdicts(root).values()) == {"confirmed"}


@pytest.mark.parametrize(("wrong", "verdict"), [([1], "differs"), ([1, 3], None)])
def test_a_lone_miss_in_a_column_that_only_its_name_ties_differs(tmp_path, wrong, verdict):
    rng, files, table = random.Random(0), {}, []
    for place, model in enumerate(MODELS):
        rows = [(n, round(rng.random(), 4), round(90 * rng.random(), 4)) for n in range(41 + 2 * place)]
        files[f"results/{model}.csv"] = csv_text([("case", "overlap", "gap_mm"), *rows])
        _, overlap, gap = map(median, zip(*rows, strict=True))
        table.append([model, len(rows), f"{overlap:.4f}", f"{gap + 0.0003 * (place in wrong):.4f}"])
    header = ["Model", "n", "Overlap median", "Gap mm median"]
    found = verdicts(write(tmp_path, files | {"README.md": markdown(header, table)}))
    assert {found.pop((table[place][0], header[3])) for place in wrong} == {verdict}
    assert set(found.values()) == {"confirmed"}
