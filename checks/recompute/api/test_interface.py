"""What programs written against a release rely on: the API, the flags, and stored packages."""

import ast
import graphlib
import inspect
import subprocess
import sys

import polars as pl
import pytest
import typer

import recompute
from checks.support import ROOT, replay_package, run
from recompute.cli import app_for

SIGNATURES = {
    "Package": "path='.'",
    "Package.audit": "self, study=None, *, claims=None, strict=False, paper=None, tables=None, labels=None",
    "Package.check": "self, figure, printed, *, part='', scale='', tolerance='', interval='', level=''",
    "Package.close": "self",
    "Package.explain": "self, figure",
    "Package.figures": "self, study=None",
    "Package.report": "self, output, study=None, *, claims=None, paper=None, tables=None, labels=None",
    "Package.scan": "self, manuscript, study=None, *, claims=None",
    "Package.sql": "self, query",
    "Package.tables": "self, study=None",
    "Repository": "path='.'",
    "Repository.audit": "self, *, paper=None, tables=None, save=None, strict=False",
    "Repository.report": "self, output, *, paper=None, tables=None",
    "Audit": "claims, findings, summary, problems, exit_code, headline='', cells=<factory>",
    "example": "folder",
    "import_study": "*sources, into=None, kind=None, method=None, study=None, columns=None, settings=None, "
    "encoding=None, rows=None, lines=False, no_header=False, wide=None, join=None, on=(), where=None, derive=None, "
    "scores=None, by=(), sql=None, planned=None, preview=False, replace=False, reduce=False, spark=None, "
    "join_encoding=None, conll=False",
    "seal": "package='.'",
}
FLAGS = {
    "audit": "package --study --claims --strict --all --format --paper --table --labels --save",
    "check": "figure printed package --part --scale --tolerance --interval --level --format",
    "example": "folder --practice",
    "explain": "figure package --script",
    "figures": "package --study --format",
    "import": "sources --into --from --method --study --encoding --rows --lines --no-header --wide --join --on "
    "--where --column --derive --score --by --sql --planned --set --preview --replace --reduce --spark "
    "--join-encoding --conll",
    "metadata": "package",
    "report": "--output package --study --claims --strict --paper --table --labels --save",
    "scan": "manuscript package --study --claims --draft --as --labels --update --strict --all --format",
    "seal": "package",
    "sql": "query package --list --all --format",
    "tables": "package --study --format",
}
# Each may import only those before it.
LAYERS = """
errors limits format progress statistics package practice tabular survey
printed document engine plotting methods plan judge propose record audit script output metadata importers
repository report api cli
"""


def spelling(function):
    parameters = [p.replace(annotation=p.empty) for p in inspect.signature(function).parameters.values()]
    return str(inspect.Signature(parameters))[1:-1]


def test_the_public_api_is_pinned():
    public = {name: getattr(recompute, name) for name in recompute.__all__ if name != "InputError"}
    for owner in (recompute.Package, recompute.Repository):
        public |= {f"{owner.__name__}.{n}": f for n, f in vars(owner).items() if callable(f) and n[0] != "_"}
    assert {name: spelling(function) for name, function in public.items()} == SIGNATURES


def test_the_commands_and_flags_are_pinned():
    commands = typer.main.get_command(app_for()).commands
    assert {name: " ".join(p.opts[0] for p in command.params) for name, command in commands.items()} == FLAGS


def test_the_api_returns_frames(tmp_path):
    root = replay_package(
        tmp_path, "item,probability\na,0.4\na,0.6\nb,0.4\nb,0.4\n", claims="figure,printed\ns.flip_rate,50%\n"
    )
    with recompute.Package(root) as package:
        audit = package.audit()
        assert (package.studies, audit.exit_code, audit.claims["verdict"].to_list()) == (("s",), 0, ["confirmed"])
        assert audit.findings["kind"].to_list() == ["numbering"]
        assert package.check("s.flip_rate", "1 of 3")["recomputed"] == "1 of 2"
        rates = package.figures().filter(pl.col("metric") == "flip_rate", pl.col("keys").struct.field("rule") == "gt")
        assert rates["value"].to_list() == [0.5, 0.5]
        assert package.sql(package.explain("s.flip_rate")["sql"]).rows() == [(1, 2)]
        assert ("Flipped", "1 of 2") in next(iter(package.tables("s").values())).rows()
        with pytest.raises(recompute.InputError, match="Did you mean flip_rate"):
            package.check("s.fliprate", "1")


def test_the_api_gives_no_rows_of_a_changed_study(tmp_path):
    (replay_package(tmp_path, "item,probability\na,0.4\n") / "responses/s/calls.csv").write_text(
        "item,probability\na,0.5\n"
    )
    with recompute.Package(tmp_path) as package:
        for read in (package.figures, lambda: package.sql("from calls"), lambda: package.tables("s")):
            with pytest.raises(recompute.InputError, match="not the file that was sealed"):
                read()
    assert recompute.seal(tmp_path) == ["responses/s/calls.csv"]


def test_a_frozen_package_of_format_1_opens_whole():
    frozen = ROOT / "checks/frozen/package-format-1"
    result = run("audit", frozen, "--strict", "--format", "json")
    assert (result.code, result.json["problems"]) == (0, [])
    assert {claim["study"] for claim in result.json["claims"]} == {"replay", "grading", "scores", "decisions"}
    assert [run(command, frozen).code for command in ("figures", "tables")] == [0, 0]


def test_a_figure_that_reads_a_view_that_is_gone_says_which_to_use(tmp_path):
    files = {
        "figures/old.sql": "select count(*) as value from pairs",
        "figures/new.sql": "select count(*) value from calls",
    }
    claims = [("figure", "printed"), ("s.old", 1), ("s.new", 2), ("select count(*) from s.pairs", 1)]
    root = replay_package(tmp_path, "item,probability\na,0.4\na,0.6\n", files=files, claims=claims)
    result = run("audit", root, "--format", "json")
    assert (result.code, result.json["problems"]) == (0, [])
    assert [claim["verdict"] for claim in result.json["claims"]] == [
        "not_recomputable",
        "confirmed",
        "not_recomputable",
    ]
    assert ["Use declared_pairs" in claim["note"] for claim in result.json["claims"]] == [True, False, True]
    assert [run(command, root).code for command in ("figures", "tables")] == [0, 0]


def imports_of(file, *, at_top=False):
    tree = ast.parse(file.read_text(encoding="utf-8"))
    for node in tree.body if at_top else ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(("own", "other"), [("recompute", "harness"), ("harness", "recompute")])
def test_recompute_and_the_harness_share_only_the_format(own, other):
    shared = ("recompute.format.", "recompute.errors.")
    imports = [(file.name, name) for file in (ROOT / own).rglob("*.py") for name in imports_of(file)]
    foreign = [(file, name) for file, name in imports if name.split(".")[0] in (other, "checks")]
    assert imports
    assert [(file, name) for file, name in foreign if not name.startswith(shared)] == []


def test_the_oracle_shares_no_code_with_either():
    assert {name.split(".")[0] for name in imports_of(ROOT / "checks/oracle.py")} <= {"numpy", *sys.stdlib_module_names}


def test_the_judge_never_imports_the_proposer():
    script = "import sys, recompute.judge.verdict; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "recompute.judge.parts" in loaded and "recompute.propose" not in loaded


def test_imports_point_one_way():
    layers = LAYERS.split()
    for file in (ROOT / "recompute").rglob("*.py"):
        own = file.relative_to(ROOT).parts[1].removesuffix(".py")
        imported = {name.split(".")[1] for name in imports_of(file) if name.startswith("recompute.")}
        assert own.startswith("__") or imported <= set(layers[: layers.index(own) + 1]), file


@pytest.mark.parametrize("package", ["recompute", "harness"])
def test_no_module_needs_itself(package):
    """Imports for annotations alone, or inside a function, are not at the top and do not count."""
    files = {".".join(f.relative_to(ROOT).with_suffix("").parts): f for f in (ROOT / package).rglob("*.py")}
    files = {name.removesuffix(".__init__"): file for name, file in files.items()}
    needs = {
        own: {name if name in files else name.rpartition(".")[0] for name in imports_of(file, at_top=True)}
        for own, file in files.items()
    }
    assert set(graphlib.TopologicalSorter(needs).static_order()) > files.keys()


def test_an_audit_imports_no_extra_and_nothing_slow():
    script = (
        "import sys, atexit; atexit.register(lambda: print(*sys.modules, file=sys.stderr)); "
        "from recompute.__main__ import main; main()"
    )
    result = subprocess.run(
        [sys.executable, "-c", script, "audit", "--study", "brief_grading"], cwd=ROOT, capture_output=True, text=True
    )
    assert result.returncode == 0
    assert {"harness", "httpx", "frictionless", "altair", "pandas", "polars", "scipy.stats"} & set(
        result.stderr.split()
    ) == set()
