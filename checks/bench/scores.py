"""A synthetic scores study of two systems and three epochs, imported as a user would import it."""

import sys
from pathlib import Path

import duckdb

from recompute import import_study

DRAW = "hash(hash(system, item, epoch))"
KINDS = {
    "0 or 1": f"({DRAW} % 100 < 60)::int as score",
    "0 or 1, five items a cluster": f"({DRAW} % 100 < 60)::int as score, (item // 5)::varchar as cluster",
    "continuous": f"{DRAW} % 1000000 / 1e6 as score",
}


def write_study(root, rows, kind):
    source = root.with_suffix(".parquet")
    duckdb.sql(
        f"select system::varchar as system, item::varchar as item, epoch, {KINDS[kind]} "
        f"from range(2) as a(system), range({rows // 6}) as b(item), range(3) as c(epoch)"
    ).write_parquet(str(source))
    import_study(source, into=root, study="s")


if __name__ == "__main__":
    write_study(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3])
