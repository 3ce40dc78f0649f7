"""A repository is audited with no flags. Every expected number here is worked out from the rows as they are made."""

import csv
import json
import random
import shlex
from contextlib import chdir
from statistics import mean, stdev

import pytest

import recompute
from checks.support import OUTSIDE, csv_text, run

MODELS = {"alpha-7b": 0.8, "beta-13b": 0.65, "gamma-mini": 0.5, "delta-large": 0.35, "epsilon-base": 0.25}
TASKS = ("algebra", "geometry", "history")


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def markdown(header, rows):
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in (header, ["---"] * len(header), *rows))


def results(seed=0):
    """The files, and the table that they give without their controls."""
    rng, files, table = random.Random(seed), {}, []
    for model, skill in MODELS.items():
        rows = [
            {"id": f"{task}{n}", "task": task, "is_control": n >= 157, "correct": rng.random() < skill}
            for task in TASKS
            for n in range(170)
        ]
        files[f"results/{model}/rows.jsonl"] = "".join(f"{json.dumps(row)}\n" for row in rows)
        shares = (mean(r["correct"] for r in rows if r["task"] == task and not r["is_control"]) for task in TASKS)
        table.append([model.replace("-", " ").title(), *(f"{100 * share:.1f}" for share in shares)])
    return files, table


def repository(root, table=None, more=None):
    files, right = results()
    return write(
        root, files | {"README.md": markdown(["Model", *map(str.title, TASKS)], table or right)} | (more or {})
    )


def verdicts(*arguments):
    cells = run("audit", *arguments, "--format", "json").json["cells"]
    return {(cell["row"][-1], cell["column"][-1]): cell["verdict"] for cell in cells}


def differing(*arguments):
    return {address for address, verdict in verdicts(*arguments).items() if verdict == "differs"}


def test_the_first_screen_says_what_a_table_was_taken_to_be_and_what_was_passed_over(tmp_path):
    clutter = {
        "data/notes.csv": b"who,note\nx,caf\xe9\n",
        "results/big.parquet": "version https://git-lfs.github.com/spec/v1\n",
        "env/pyvenv.cfg": "",
        "env/results.csv": "model,score\n",
    }
    root = repository(tmp_path / "theirs", more=clutter)
    (root / "outside.csv").symlink_to(write(tmp_path, {"private.csv": "a,b\n"}) / "private.csv")
    before = sorted(root.rglob("*"))
    result = run("audit", root)
    said = " ".join(result.out.split())
    assert (result.code, sorted(root.rglob("*"))) == (0, before)
    assert "15 confirmed" in said
    assert (
        "the mean of `correct` by file and `task` in 5 files results/*/rows.jsonl, where `is_control` is false" in said
    )
    assert all(name in said for name in ("data/notes.csv", "Git LFS pointer", "env/", "outside.csv"))


def test_a_changed_digit_differs_and_nothing_else(tmp_path):
    table = results()[1]
    table[2][2] = f"{float(table[2][2]) + 0.3:.1f}"
    assert differing(repository(tmp_path, table)) == {("Gamma Mini", "Geometry")}


def test_two_swapped_rows_differ_and_no_others(tmp_path):
    table = results()[1]
    table[0][0], table[1][0] = table[1][0], table[0][0]
    assert differing(repository(tmp_path, table)) == {(m, t.title()) for m in ("Alpha 7B", "Beta 13B") for t in TASKS}


def test_a_table_of_another_run_gets_no_verdict(tmp_path):
    assert set(verdicts(repository(tmp_path, results(seed=1)[1])).values()) == {None}


def test_a_row_that_only_values_tie_is_compatible(tmp_path):
    table = results()[1]
    table[0][0] = "Ours"
    found = verdicts(repository(tmp_path, table))
    assert {found["Ours", task.title()] for task in TASKS} == {"compatible"}


def test_the_saved_package_gives_the_same_verdicts_and_its_command_runs_again(tmp_path):
    table = results()[1]
    table[1][1] = f"{float(table[1][1]) - 0.3:.1f}"
    root, saved = repository(tmp_path / "theirs", table), tmp_path / "saved"
    first = run("audit", root, "--save", saved, "--format", "json")
    assert first.json["cells"] == run("audit", root, "--format", "json").json["cells"]
    assert "recompute-" not in json.dumps(first.json["inputs"])
    with chdir(root):
        command = (saved / "imports/results.txt").read_text().replace("PACKAGE", str(saved))
        assert run(*shlex.split(command)[1:]).code == 0
    again = run("audit", saved, "--paper", root / "README.md", "--format", "json")
    assert (again.code, again.json["cells"]) == (1, first.json["cells"])


def test_summaries_are_traced_and_means_over_runs_are_recomputed(tmp_path):
    rng = random.Random(0)
    scores = {model: [round(skill + rng.random() / 20, 5) for _ in range(3)] for model, skill in MODELS.items()}
    files = {
        f"runs/{model}/seed{seed}/metrics.json": json.dumps({"test": {"f1": score}, "lr": 0.1})
        for model, own in scores.items()
        for seed, score in enumerate(own)
    }
    files["README.md"] = markdown(["Model", "F1"], [(m, f"{mean(s):.4f} ± {stdev(s):.4f}") for m, s in scores.items()])
    files["docs/first.md"] = markdown(["Model", "First F1"], [(m, f"{100 * s[0]:.2f}") for m, s in scores.items()])
    audit = recompute.Repository(write(tmp_path, files)).audit()
    assert audit.cells["verdict"].to_list() == ["confirmed"] * 5 + ["consistent"] * 5


@pytest.mark.parametrize("swapped", ["rows", "columns"])
def test_swapped_labels_of_a_wide_summary_are_never_consistent(tmp_path, swapped):
    rng, metrics = random.Random(0), ["precision", "recall", "auc", "kappa", "brier", "ece"]
    stated = {model: [f"{rng.random():.4f}" for _ in metrics] for model in list(MODELS)[:4]}
    write(tmp_path, {"summary.csv": csv_text([["model", *metrics], *([m, *own] for m, own in stated.items())])})
    models = list(stated)
    labels = models if swapped == "rows" else metrics
    labels[0], labels[1] = labels[1], labels[0]
    rows = [[model, *own] for model, own in zip(models, stated.values(), strict=True)]
    found = verdicts(write(tmp_path, {"README.md": markdown(["Model", *metrics], rows)}))
    for address, verdict in found.items():
        assert (verdict == "consistent") == set(address).isdisjoint(labels[:2])


def test_a_paper_is_never_its_own_source(tmp_path):
    header, table = ["model", *TASKS], results()[1]
    write(tmp_path, {"scores.csv": csv_text([header, *table]), "scores.md": markdown(header, table)})
    assert set(verdicts(tmp_path, "--paper", tmp_path / "scores.md").values()) == {None}


def test_the_practice_repository_shows_its_misprint(tmp_path):
    run("example", "--practice", tmp_path / "practice")
    found = verdicts(tmp_path / "practice")
    assert found.pop(("deberta-xsmall", "Macro-F1")) == "differs"
    assert set(found.values()) <= {"confirmed", "compatible"}


@pytest.mark.skipif(not OUTSIDE.is_dir(), reason="the logs are third-party files")
def test_known_logs_are_found(tmp_path):
    # As the logs' own headers state them.
    rows = [("google/gemini-2.5-pro", "70.0"), ("anthropic/claude-sonnet-4-20250514", "66.0"), ("openai/gpt-5", "60.0")]
    write(tmp_path, {"paper.md": markdown(["Model", "popularity"], rows)})
    said = " ".join(run("audit", OUTSIDE / "inspect", "--paper", tmp_path / "paper.md").out.split())
    assert "3 confirmed" in said
    assert "mean of the logs" in said


@pytest.mark.parametrize(
    ("files", "flags"),
    [
        (
            {"a.csv": "id,ref_answer,answer,cost\n1,yes,no,1.5\n2,no,no,2\n"},
            "prediction=answer --column gold=ref_answer",
        ),
        (
            {"a.csv": "sampleId,rating,aCorrect,bCorrect\ns,3,True,False\n"},
            "system=aCorrect,bCorrect --column item=sampleId",
        ),
        (
            {"a.csv": "y_true,proba_a,proba_b\n1,0.9,0.8\n0,0.2,0.3\n"},
            "--column probability=value --column gold=y_true",
        ),
        (
            {"a.json": '[{"id": 1, "output": "{\\"answer\\": \\"x\\"}", "answer": "x"}]'},
            "answer_json(output, 'answer')",
        ),
        (
            {"config.json": '{"seed": 1}', "bad.csv": "x,y\n1,2\n1,2,3\n", "r/rows.csv": "qid,ok\n1,true\n"},
            "in/r/rows.csv",
        ),
    ],
)
def test_a_preview_offers_the_surveys_reading_as_a_command_that_runs(tmp_path, files, flags):
    with chdir(write(tmp_path, {f"in/{name}": text for name, text in files.items()})):
        command = run("import", "in", "--preview").out.splitlines()[-1]
        assert flags in command
        assert run(*shlex.split(command)[1:]).code == 0


def test_a_cell_that_another_judges_column_gives_is_not_accused_and_the_whole_column_is_named(tmp_path):
    """The table is of the first judge, on the graded items. Only those have a second judge, who mostly agrees."""
    rng, rows, table = random.Random(1), [], []
    for model, skill in MODELS.items():
        first = [rng.random() < skill for _ in range(190)]
        second = [not first[0], *first[1:157]] if model == "gamma-mini" else first[:157]
        for n, verdict in enumerate(first):
            rows.append({"id": n, "model": model, "correct": verdict, "second": {"correct": (second[n:] or [None])[0]}})
        table.append([model, f"{100 * mean(first[:157]):.1f}"])
    files = {"rows.jsonl": "".join(f"{json.dumps(row)}\n" for row in rows)}
    root = write(tmp_path, files | {"README.md": markdown(["Model", "Correct"], table)})
    assert list(verdicts(root).values()) == ["confirmed", "confirmed", None, "confirmed", "confirmed"]
    assert "the mean of `second.correct`" in run("audit", root).out


def test_a_word_that_two_rows_share_confirms_neither(tmp_path):
    files, table = results()
    files["results/older-tuned/rows.jsonl"] = files.pop("results/gamma-mini/rows.jsonl")
    table[2][0] = "Zeta tuned"
    table.append(["Omega tuned", "12.3", "45.6", "78.9"])
    found = verdicts(write(tmp_path, files | {"README.md": markdown(["Model", *map(str.title, TASKS)], table)}))
    by_row = {name: {verdict for (row, _), verdict in found.items() if row == name} for name, *_ in table}
    assert (by_row["Alpha 7B"], by_row["Zeta tuned"], by_row["Omega tuned"]) == ({"confirmed"}, {"compatible"}, {None})


def test_the_report_says_in_the_terminal_what_was_read_and_what_a_mean_leaves_out(tmp_path):
    rng = random.Random(8)
    runs = {m: {f"set{n}": {"auc": rng.random(), "loss": rng.random()} for n in range(8)} for m in MODELS}
    runs["beta-13b"]["set1"]["auc"] = runs["beta-13b"]["set5"]["auc"] = None
    files = {f"results/{model}/metrics.json": json.dumps(sets) for model, sets in runs.items()}
    table = [[m, f"{mean(each['auc'] for each in sets.values() if each['auc']):.4f}"] for m, sets in runs.items()]
    root = write(tmp_path / "theirs", files | {"README.md": markdown(["Model", "Mean AUC"], table)})
    said = " ".join(run("report", root, "--output", tmp_path / "report.html").err.split())
    assert "in 5 files results/*/metrics.json, under each key, leaving out 2 empty values." in said


def test_a_saved_package_names_the_ties_that_a_person_moved_and_counts_the_rest(tmp_path):
    root, saved = repository(tmp_path / "theirs"), tmp_path / "saved"
    run("audit", root, "--save", saved)
    labels = saved / "labels" / "README.csv"
    lines = [line for line in labels.read_text().splitlines(keepends=True) if not line.startswith("Beta 13B | Algebra")]
    moved = [line.replace("system=Alpha 7B", "system=Beta 13B") if "| Algebra" in line else line for line in lines]
    labels.write_text("".join(moved))
    said = " ".join(run("audit", saved, "--paper", root / "README.md").out.split())
    assert "were used: Alpha 7B | Algebra is results.mean[system=Beta 13B" in said
    assert "; 13 cells tied to the system that the table names." in said
    assert "No two systems share an item's id" in said
    assert "not comparable" not in said


def test_the_saved_rows_are_in_the_order_of_the_files_and_not_in_that_of_a_join(tmp_path):
    run("audit", repository(tmp_path / "theirs"), "--save", tmp_path / "saved")
    with (tmp_path / "saved/responses/results/scores.csv").open() as rows:
        places = [(file, int(row)) for file, row in (each["item"].split(":") for each in csv.DictReader(rows))]
    assert places == sorted(places)
    assert "order by" in (tmp_path / "saved/imports/results.sql").read_text()
