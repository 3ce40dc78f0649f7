"""Driving the command line and reading what it wrote."""

import contextlib
import hashlib
import io
import json
from collections import Counter
from dataclasses import dataclass

from harness.cli import main
from recompute.format.tables import csv_text, read_table


@dataclass
class Ran:
    code: int
    out: str
    err: str


def harness(*arguments, expect=0):
    """Run a command in this process, and check its exit code."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            ran = Ran(stop.code, out.getvalue(), err.getvalue())
    assert ran.code == expect, ran
    return ran


def resource(root, name):
    resources = json.loads((root / "datapackage.json").read_text())["resources"]
    return next(each for each in resources if each["name"].partition(".")[2] == name)


def rows(root, name):
    found = resource(root, name)
    return read_table(root / found["path"], found["schema"])


def edit(root, old, new):
    """Replace text in study.toml."""
    (path,) = root.glob("corpus/*/study.toml")
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def assert_valid(root):
    """Frictionless is the independent judge. It does not hash Parquet, so hashes are checked here."""
    from checks.profiles import frictionless_errors

    assert frictionless_errors(root) == []
    for each in json.loads((root / "datapackage.json").read_text())["resources"]:
        assert each["licenses"] and each["sources"] and each["provenance"]
        if not each["name"].endswith(".claims"):
            assert each["hash"] == "sha256:" + hashlib.sha256((root / each["path"]).read_bytes()).hexdigest()


def write_items(path, count):
    lines = [f"Message number {number} about a parcel,Is it late?" for number in range(count)]
    path.write_text("\n".join(["state,question", *lines]) + "\n")
    return path


def replay_study(tmp_path, url, *options, items=3, edits=(), freeze=True):
    """A small replay study: 1 sweep of 2 arms unless `edits` says otherwise."""
    root = tmp_path / "trial"
    file = write_items(tmp_path / "mine.csv", items)
    harness("init", "replay", root, "--items", file, "--base-url", url, "--model", "m-1", *options)
    for old, new in (("sweeps = 3", "sweeps = 1"), ("arms = 5", "arms = 2"), *edits):
        edit(root, old, new)
    if freeze:
        harness("freeze", root)
    return root


def questions_study(tmp_path, url, items, *options, edits=(), freeze=True):
    """The models a and b, and the rows of `items`, header first."""
    root, file = tmp_path / "quiz", tmp_path / "quiz.csv"
    file.write_text(csv_text(items), encoding="utf-8")
    harness("init", "questions", root, "--items", file, "--base-url", url, "--model", "a", "--model", "b", *options)
    for old, new in edits:
        edit(root, old, new)
    if freeze:
        harness("freeze", root)
    return root


def statuses(root):
    return Counter(row["status"] for row in rows(root, "calls"))


def files(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}
