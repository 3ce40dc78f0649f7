"""A Spark cluster, as a database that takes the kit's SQL."""

import logging
import os
import re
import shutil
import socket
import subprocess
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from urllib.parse import urlsplit

import pyarrow as pa
from py4j.protocol import Py4JError
from pyspark import SparkConf, SparkContext
from pyspark.errors import AnalysisException, PySparkException
from pyspark.java_gateway import launch_gateway
from pyspark.sql import DataFrame, SparkSession

from recompute import progress
from recompute.engine.database import Row
from recompute.errors import InputError, excerpt
from recompute.importers.reducing.source import without_secrets
from recompute.importers.reducing.translation import for_spark, local_type

CONNECT_SECONDS = 10
DEFAULT_PORTS = {"sc": 15002, "spark": 7077}
# Columns whose values stay on the cluster, even in a message about a bad row.
IDS = ("item", "cluster")
WITHHELD = "(withheld)"
SESSION = {
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.caseSensitive": "false",
    "spark.sql.ansi.enabled": "true",
    # Without it, a small result that is kept has as many parts as a large one, and each costs a task.
    "spark.sql.optimizer.canChangeCachedPlanOutputPartitioning": "true",
}


class Cluster:
    def __init__(self, spark: SparkSession, percent_done: Callable[[], float]) -> None:
        self.spark, self._percent_done = spark, percent_done
        self.engine = f"Spark {spark.version}"
        self._kept: list[str] = []

    def open(self, name: str, source: str | Sequence[str]) -> None:
        """A view of a table, or of Parquet paths. `_part` and `_row` are each row's file and place, if it has them."""
        frame = self.spark.table(source) if isinstance(source, str) else self.spark.read.parquet(*source)
        try:
            placed = frame.selectExpr("*", "_metadata.file_path as _part", "_metadata.row_index + 1 as _row")
            placed.createOrReplaceTempView(name)
        except AnalysisException:
            frame.selectExpr("*", "'' as _part", "monotonically_increasing_id() as _row").createOrReplaceTempView(name)

    def rows(self, sql: str) -> list[Row]:
        frame = self._frame(sql)
        hidden = [f"'{WITHHELD}'" if name in IDS else f"c{n}" for n, name in enumerate(frame.columns)]
        numbered = frame.toDF(*(f"c{n}" for n in range(len(hidden))))
        return [tuple(row) for row in numbered.selectExpr(*hidden).collect()]

    def table(self, sql: str) -> pa.Table:
        return self._frame(sql).toArrow()

    def columns(self, sql: str) -> dict[str, str]:
        return {name: local_type(kind) for name, kind in self._frame(sql).dtypes}

    def define(self, name: str, sql: str, *, is_stored: bool = False) -> None:
        """A view that only this session sees. A stored one is computed once, and kept by the workers."""
        self._frame(sql).createOrReplaceTempView(name)
        if is_stored:
            self.spark.catalog.cacheTable(name)
            self._kept.append(name)

    def release(self) -> None:
        for name in reversed(self._kept):
            self.spark.catalog.uncacheTable(name)

    @contextmanager
    def supervised(self, where: str, *, timed: bool = False) -> Iterator[None]:
        with progress.step(f"{where}, on Spark", self._percent_done), _explaining(f"{where}: Spark failed"):
            yield

    def _frame(self, sql: str) -> DataFrame:
        return self.spark.sql(for_spark(sql))


@contextmanager
def connected(url: str) -> Iterator[Cluster]:
    """Through Spark Connect for `sc://…`, and otherwise as a driver for that master."""
    # What follows a semicolon may be a token.
    where = f"--spark {url.partition(';')[0]}"
    _check_reachable(url, where)
    with ExitStack() as closing:
        # PySpark logs each failure, with its trace, before it raises it.
        closing.callback(logging.disable, logging.root.manager.disable)
        logging.disable()
        closing.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
        with progress.step("starting a Spark session"), _explaining(f"{where}: no session could be started"):
            cluster = _client(url, closing) if url.startswith("sc://") else _driver(url, where, closing)
            for name, value in SESSION.items():
                cluster.spark.conf.set(name, value)
        closing.callback(_quietly, cluster.release)
        yield cluster


def _client(url: str, closing: ExitStack) -> Cluster:
    spark, done = SparkSession.builder.remote(url).create(), [0.0]
    closing.callback(_quietly, spark.stop)
    closing.callback(_quietly, spark.interruptAll)
    # The default retries a lost server for ten minutes.
    from pyspark.sql.connect.client.retries import DefaultPolicy

    spark.client.set_retry_policies([DefaultPolicy(max_retries=5)])

    def note(stages: list[object] | None, **_: object) -> None:
        done[0] = _percent([(stage.num_completed_tasks, stage.num_tasks) for stage in stages or ()])  # type: ignore[attr-defined]

    spark.registerProgressHandler(note)  # type: ignore[arg-type]
    return Cluster(spark, lambda: done[0])


def _driver(url: str, where: str, closing: ExitStack) -> Cluster:
    if active := SparkSession.getActiveSession():
        # A process has one driver, and a notebook's must outlive the import.
        if active.sparkContext.master != url:
            raise InputError(f"{where}: this process already has a session with {active.sparkContext.master}.")
        spark = active.newSession()
    else:
        spark = SparkSession(_new_context(url, where))
        closing.callback(_quietly, spark.stop)
    tracker = spark.sparkContext.statusTracker()

    def percent_done() -> float:
        with suppress(Py4JError):
            stages = filter(None, map(tracker.getStageInfo, tracker.getActiveStageIds()))
            return _percent([(stage.numCompletedTasks, stage.numTasks) for stage in stages])
        return 0

    return Cluster(spark, percent_done)


def _new_context(url: str, where: str) -> SparkContext:
    home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=f"{home}/bin" if home else None):
        raise InputError(
            f"{where}: a master's URL needs Java 17 or later on this machine, and none was found"
            f"{' in JAVA_HOME' if home else ''}. Install it, or use Spark Connect (sc://HOST:PORT), which needs none."
        )
    settings = {"spark.app.name": "recompute import", "spark.master": url, "spark.ui.enabled": "false"}
    if url.startswith("local"):
        settings |= {"spark.driver.bindAddress": "127.0.0.1", "spark.driver.host": "127.0.0.1"}
    conf = SparkConf().setAll(list(settings.items()))
    silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    gateway = SparkContext._gateway or launch_gateway(conf, silent)  # type: ignore[no-untyped-call]
    return SparkContext(conf=conf, gateway=gateway)


def _check_reachable(url: str, where: str) -> None:
    """Spark itself would try for minutes. Of several masters, one is enough."""
    scheme, _, rest = url.partition("://")
    if scheme not in DEFAULT_PORTS:
        return
    for address in re.split("[/;]", rest)[0].split(","):
        try:
            place = urlsplit(f"//{address}")
            socket.create_connection((place.hostname, place.port or DEFAULT_PORTS[scheme]), CONNECT_SECONDS).close()
            return
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
    raise InputError(f"{where}: the cluster cannot be reached ({cause}). Check the host and port, and that it is up.")


@contextmanager
def _explaining(failure: str) -> Iterator[None]:
    try:
        yield
    except (PySparkException, Py4JError, OSError) as error:
        raise InputError(f"{failure}: {_cause(error)}.") from None


def _cause(error: Exception) -> str:
    """The first line that says anything, without Java's class names, the plan, the trace, or a value from a row."""
    lines = (line for line in str(error).splitlines() if line.strip() and not line.startswith("An error occurred"))
    first = re.sub(r"^: |\b(?:[a-z]\w*\.)+\w+(?:Exception|Error): |\s*SQLSTATE: .*", "", next(lines, ""))
    first = re.sub(r"(?<=[Vv]alue )'.*'(?= of the type)|(?<=Text )'.*'", WITHHELD, without_secrets(first))
    return excerpt(first.strip(" .;") or "the connection was lost", 400)


def _percent(stages: list[tuple[int, int]]) -> float:
    return 100 * sum(done for done, _ in stages) / (sum(total for _, total in stages) or 1)


def _quietly(step: Callable[[], object]) -> None:
    """Tidying up on a cluster that is gone must not hide why it went."""
    with suppress(PySparkException, Py4JError, OSError):
        step()
