"""`import --spark` on a real Spark, in local mode. `nox -s spark` has a master, workers and Spark Connect."""

import json
import re
import shutil
import socket
import subprocess
import sys
from datetime import date

import polars as pl
import pytest

from checks.recompute.support import reduced_rows
from checks.recompute.support.reduced_rows import assert_alike, imported
from checks.support import run
from recompute.errors import InputError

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


def test_labels_that_one_machine_would_respell_are_refused(tmp_path):
    rows = {"item": ["a", "b"], "gold": ["1", "NA"], "prediction": ["1", "NA"]}
    pl.DataFrame(rows).write_parquet(source := tmp_path / "rows.parquet")
    assert "gold has words such as NA among its numbers" in refusal(source, tmp_path / "package", *ON_SPARK)[0]


def test_a_condition_that_keeps_no_row_is_refused(tmp_path):
    pl.DataFrame({"item": ["a"], "probability": [0.5]}).write_parquet(source := tmp_path / "rows.parquet")
    assert refusal(source, tmp_path / "package", "--where", "false", *ON_SPARK) == [f"{source}: there are no rows."]


def test_a_job_that_fails_gives_one_message(tmp_path):
    pl.DataFrame({"item": ["it's secret"], "score": [1]}).write_parquet(source := tmp_path / "rows.parquet")
    [message] = refusal(source, tmp_path / "package", "--derive", "score=item > 1", *ON_SPARK)
    assert "--derive score: item holds a cell that is no plain number" in message
    assert "secret" not in message


CELLS = {
    "p": pl.Series([0.5, 2.5, -1.5, float("nan"), None, 0.0]),
    "f": pl.Series([0.6, 0.1, 0.7, 0.6, None, 1e-3], dtype=pl.Float32),
    "n": pl.Series([2**31 - 1, -7, 0, 3, None, 100], dtype=pl.Int32),
    "ok": [True, False, None, True, False, True],
    "t": ["a-b-c", "É😀", "", "a_b\\", None, " A%\nb"],
    "u": ["a-b-c", "e", "x", "", "y", None],
    "g": ["2", "1.0", "NA", "007", None, "-1e1"],
    "day": pl.Series([date(2026, 1, n) for n in (1, 2, 3, 4, 5)] + [None]),
}
SHOWN = """
p > 0.4; p is null; p is not null; f = 0.6; f >= 0.7; f * 10; n + n; n * 0.1; -n; abs(p - 1); n / 2; 1 / nullif(n, 0)
n::double; ok::integer; ok + 1; ok = 1; not ok; ok and p > 0; ok or p > 0; greatest(p, n); least(p, n, 1)
n in (0, 3, null); n not in (0, 3); n between 0 and 3; n is distinct from 3; n is not distinct from null; n != 3
g >= 2; g = 7; g + 1; g = '007'; g::double; coalesce(g, 0); coalesce(p, n, 9); nullif(n, 3); if(ok, 1, 0.5)
case t when '' then 1 when 'a-b-c' then 0 else null end; case when p > 1 then n when ok then 0 else -1 end
t = u; t != u; t < 'b'; t in ('', 'É😀'); t like 'a_b%'; t not like '%b'; t like '__'; t like '% A%b'; length(t)
length(t || u); length(replace(t, '-', '')); length(replace(t, '', 'x')); starts_with(t, 'a'); ends_with(t, '')
p::int; g::int; n::bigint; log(abs(n) + 997); log10(abs(g)); length(regexp_replace(t, '-', ''))
regexp_replace(t, '-', '😀') = 'a😀b-c'; length(regexp_replace(t, '😀', 'xy')); regexp_replace(t, '', 'x') = 'x'
contains(t, '%'); day >= '2026-01-03'; day = '2026-01-02'; day between '2026-01-02' and '2026-01-04'
"""


def test_every_form_that_may_run_there_means_the_same(tmp_path):
    from recompute.importers.reducing import cluster, expressions

    texts = [text.strip() for text in re.split("[;\n]", SHOWN.strip())]
    pl.DataFrame(CELLS | {"item": list("abcdef")}).write_parquet(source := tmp_path / "rows.parquet")
    flags = [word for place, text in enumerate(texts) for word in ("--score", f"s{place}={text}")]
    here = pl.read_csv(
        imported(source, tmp_path / "plain", *flags) / "responses/s/scores.csv", infer_schema_length=None
    )
    with cluster.connected("local[2]") as spark:
        spark.open("cells", [str(source)])
        types = spark.columns("select * from cells")
        listed = ", ".join(f"({expressions.expression(text, '--score', types)})::double" for text in texts)
        there = spark.table(f"select {listed} from cells order by item").columns
    for place, text in enumerate(texts):
        ours = here.filter(pl.col("scorer") == f"s{place}").sort("item")["score"].to_list()
        assert (text, there[place].to_pylist()) == (text, ours)


@pytest.mark.parametrize(
    "text",
    [
        *("(n * 0.5)::int", "log(2, n)", "regexp_replace(t, '-+', '')", "regexp_replace(t, '-', '', 'g')"),
        *("round(p)", "upper(t) = 'SS'", "t < u", "t like 'a\\_'"),
    ],
)
def test_any_other_form_is_refused(text):
    from recompute.importers.reducing.expressions import expression

    with pytest.raises(InputError, match="may mean something else on Spark"):
        expression(text, "--score", {"p": "DOUBLE", "n": "INTEGER", "t": "VARCHAR", "u": "VARCHAR"})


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
