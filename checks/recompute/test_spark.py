"""`import --spark` on a real Spark, in local mode. `nox -s spark` has a master, workers and Spark Connect."""

import json
import re
import shutil
import socket
import subprocess
import sys

import polars as pl
import pytest

from checks.recompute import reduced_rows
from checks.recompute.reduced_rows import assert_alike, imported
from checks.support import run

pytest.importorskip("pyspark", reason="it needs the extra `spark`")
pytestmark = pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java")

PROGRESS = re.compile(r"\d+ s: ")
ON_SPARK = ("--reduce", "--spark", "local[2]")


@pytest.fixture(scope="module", autouse=True)
def small_spark(tmp_path_factory):
    """Settings under which tiny jobs start soonest."""
    settings = {
        "spark.sql.shuffle.partitions": 2,
        "spark.sql.adaptive.enabled": "false",
        "spark.sql.codegen.wholeStage": "false",
        "spark.sql.warehouse.dir": tmp_path_factory.mktemp("warehouse"),
    }
    options = " ".join(f"--conf {name}={value}" for name, value in settings.items())
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_SUBMIT_ARGS", f"{options} --driver-java-options -XX:TieredStopAtLevel=1 pyspark-shell")
        yield


def _renamed_scores():
    rows = reduced_rows.scores().rename({"item": "id"})
    return rows.with_columns(grade=(2 * pl.col("score")).cast(str), note=pl.lit("it's \\")).drop("score")


CASES = {
    "replay": (reduced_rows.calls, ("--set", "cuts=0.5,0.6")),
    "scores": (
        _renamed_scores,
        ("--column", "item=id", "--derive", "score=grade >= 2", "--where", "task = 'a' and note = 'it''s \\'"),
    ),
    "predictions": (reduced_rows.predictions, ()),
}


@pytest.mark.parametrize("case", CASES)
def test_spark_gives_what_one_machine_gives(tmp_path, case):
    rows, flags = CASES[case]
    rows().write_parquet(source := tmp_path / "rows.parquet")
    on_spark = imported(source, tmp_path / "spark", *flags, *ON_SPARK)
    assert_alike(on_spark, imported(source, tmp_path / "plain", *flags))
    record = json.loads((on_spark / "corpus/s/import.json").read_text())
    assert (list(record["sources"]), record["reduction"]["engine"][:5]) == ([str(source)], "Spark")


def refusal(source, into, *flags):
    result = run("import", source, "--into", into, *flags)
    assert (result.code, into.exists()) == (2, False)
    return [line for line in result.err.splitlines() if not PROGRESS.match(line)]


def test_bad_rows_get_the_same_messages_without_their_ids(tmp_path):
    rows = {"item": ["secret", "secret", "other"], "arm": [1, 1, 1], "probability": [0.5, 0.5, 1.7]}
    pl.DataFrame(rows).write_parquet(source := tmp_path / "rows.parquet")
    here, there = (refusal(source, tmp_path / "package", *flags) for flags in ((), ON_SPARK))
    assert len(here) == 2
    assert there == [message.replace("item secret", "item (withheld)") for message in here]


def test_a_condition_that_keeps_no_row_is_refused(tmp_path):
    pl.DataFrame({"item": ["a"], "probability": [0.5]}).write_parquet(source := tmp_path / "rows.parquet")
    assert refusal(source, tmp_path / "package", "--where", "false", *ON_SPARK) == [f"{source}: there are no rows."]


def test_a_job_that_fails_gives_one_message(tmp_path):
    pl.DataFrame({"item": ["it's secret"], "score": [1]}).write_parquet(source := tmp_path / "rows.parquet")
    [message] = refusal(source, tmp_path / "package", "--derive", "score=item::integer", *ON_SPARK)
    assert "Spark failed: [CAST_INVALID_INPUT] The value (withheld) of the type" in message
    assert "secret" not in message


@pytest.mark.parametrize("scheme", ["sc", "spark"])
def test_a_cluster_that_is_not_there_gives_one_message(tmp_path, scheme):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"{scheme}://127.0.0.1:{closed.getsockname()[1]}"
        [message] = refusal("calls", tmp_path / "package", "--reduce", "--spark", url)
    assert message.startswith(f"--spark {url}: the cluster cannot be reached")


def test_without_java_the_message_says_so(tmp_path, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    [message] = refusal("calls", tmp_path / "package", *ON_SPARK)
    assert "needs Java 17" in message


def test_nothing_else_imports_the_extra():
    loaded = "import sys, recompute.cli, recompute.importers; sys.exit(bool({'pyspark', 'sqlglot'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", loaded], check=False).returncode == 0
