"""Readings that go beyond a column's mean. Each expected number is worked out as its rows are made."""

import json
import random
from statistics import mean

import pytest

from checks.recompute.repository.test_audit import MODELS, markdown, results, verdicts, write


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
