"""Driving the command line and reading what it wrote."""

import contextlib
import hashlib
import io
import json
from dataclasses import dataclass

from harness.cli import main
from harness.tables import read_table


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
    import frictionless

    report = frictionless.validate(str(root / "datapackage.json"))
    assert report.valid, report.flatten(["type", "note"])[:5]
    for each in json.loads((root / "datapackage.json").read_text())["resources"]:
        assert each["licenses"] and each["sources"] and each["provenance"]
        if not each["name"].endswith(".claims"):
            assert each["hash"] == "sha256:" + hashlib.sha256((root / each["path"]).read_bytes()).hexdigest()
