"""CPU time of `recompute figures` on synthetic scores: two systems, three epochs an item.

python checks/bench/scores_speed.py
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb

DRAW = "hash(hash(system, item, epoch))"
KINDS = {
    "0 or 1": f"({DRAW} % 100 < 60)::int as score",
    "0 or 1, five items a cluster": f"({DRAW} % 100 < 60)::int as score, (item // 5)::varchar as cluster",
    "continuous": f"{DRAW} % 1000000 / 1e6 as score",
}


def cpu_seconds(*arguments):
    before = os.times()
    subprocess.run([sys.executable, "-m", "recompute", *arguments], check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def measure(columns, items):
    with tempfile.TemporaryDirectory() as scratch:
        rows, package = Path(scratch, "rows.parquet"), Path(scratch, "package")
        duckdb.sql(
            f"select system::varchar as system, item::varchar as item, epoch, {columns} "
            f"from range(2) as a(system), range({items}) as b(item), range(3) as c(epoch)"
        ).write_parquet(str(rows))
        cpu_seconds("import", rows, "--into", package)
        return cpu_seconds("figures", package)


if __name__ == "__main__":
    for kind, columns in KINDS.items():
        print(
            kind, *(f"{6 * items:,} rows: {measure(columns, items):.1f} s" for items in (250_000, 1_000_000)), sep="  "
        )
