"""What a reader meets first: one headline, then what differs, then the tables."""

import pytest

from checks.support import csv_text, run, write_package

RIGHT = {"alder": 311, "birch": 257, "cedar": 193, "hazel": 149, "larch": 101}
SCORES = csv_text([("system", "item", "score"), *((s, n, int(n < RIGHT[s])) for s in RIGHT for n in range(400))])
CELLS = {system: f"{right / 4:.2f}" for system, right in RIGHT.items()} | {"larch": "52.25"}
PAPER = "| Model | Accuracy |\n|---|---|\n" + "".join(f"| {system} | {cell} |\n" for system, cell in CELLS.items())


@pytest.mark.parametrize("form", ["table", "markdown"])
def test_what_differs_comes_before_any_table(tmp_path, form):
    claims = [("figure", "printed"), ("s.mean[system=larch]", "52.25%")]
    package = write_package(tmp_path / "package", 'methods = ["scores"]', {"scores": SCORES}, claims=claims)
    (tmp_path / "paper.md").write_text(PAPER)
    alone = run("audit", package, "--format", form).out
    assert alone.index("Differs") < alone.index("rests on")
    with_paper = run("audit", package, "--paper", tmp_path / "paper.md", "--format", form).out
    assert with_paper.index("Differs") < with_paper.index("✓") < with_paper.index("rests on")


def test_a_repository_s_headline_is_said_once(tmp_path):
    (repository := tmp_path / "repository").mkdir()
    (repository / "results.csv").write_text(SCORES)
    (repository / "README.md").write_text(PAPER)
    reported = run("report", repository, "-o", tmp_path / "report.html").err
    assert "What the tables were taken to be" in reported
    for said in (reported, run("audit", repository).out, run("audit", repository, "--all").out):
        assert said.count("numeric cells checked") == 1
