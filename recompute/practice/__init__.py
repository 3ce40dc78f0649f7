"""A repository to practise on: one shipped study's rows as a stranger would publish them, with a paper about them."""

import csv
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from recompute.errors import reading
from recompute.format.tables import csv_text
from recompute.package.example import require_empty, shipped_descriptor

STUDY = "local_grading"
DOCUMENTS = ("README.md", "paper.md", "paper.pdf")
RIGHT_ANSWERS = {"real": "holds", "control": "rejected"}


def write_practice(target: Path) -> None:
    with shipped_descriptor().resources_of(STUDY)["verdicts"].file.open(encoding="utf-8", newline="") as stream:
        rows = sorted(csv.DictReader(stream), key=lambda row: row["item"])
    with reading(target):
        require_empty(target)
        (target / "predictions").mkdir(parents=True)
        for name in DOCUMENTS:
            shutil.copyfile(Path(__file__).with_name(name), target / name)
        labels = {row["item"]: (RIGHT_ANSWERS[row["group"]], row["kind"] or "unchanged") for row in rows}
        _write(target / "labels.csv", ("id", "label", "change"), ((item, *label) for item, label in labels.items()))
        for model in {row["grader"] for row in rows}:
            answers = ((row["item"], row["verdict"]) for row in rows if row["grader"] == model)
            _write(target / "predictions" / f"{model}.csv", ("id", "prediction"), answers)


def _write(file: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    file.write_bytes(csv_text([header, *rows]).encode())
