"""What an addendum changes in a sealed corpus. The earlier files are replaced, so this is the only record of them."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from harness.package.resources import Resource, is_intact
from recompute.format.tables import Row, read_table


def corpus_changes(
    root: Path, earlier: Sequence[Resource], now: Sequence[Resource], tables: Mapping[str, list[Row]]
) -> Iterator[Row]:
    """A row for each changed cell, for each row that came or went, and for each other file that changed."""
    before, after = ({each["name"].partition(".")[2]: each for each in resources} for resources in (earlier, now))
    for name in before | after:
        old, new = before.get(name, {}), after.get(name, {})
        if old.get("hash") == new.get("hash"):
            continue
        key = new.get("schema", {}).get("primaryKey")
        if key and key == old.get("schema", {}).get("primaryKey") and is_intact(root, old):
            cells = _changed_cells(read_table(root / old["path"], old["schema"]), tables[name], key)
            yield from ({"resource": name} | cell for cell in cells)
        else:
            yield {"resource": (new or old)["path"], "old": old.get("hash"), "new": new.get("hash")}


def _changed_cells(old_rows: list[Row], new_rows: list[Row], key: list[str]) -> Iterator[Row]:
    before, after = ({tuple(row.get(name) for name in key): row for row in rows} for rows in (old_rows, new_rows))
    for values in before | after:
        place = ", ".join(f"{name}={value}" for name, value in zip(key, values, strict=True) if value is not None)
        old, new = before.get(values), after.get(values)
        if old is None or new is None:
            yield {"row": place, "old": "present" if old else None, "new": "present" if new else None}
            continue
        for name in old | new:
            if old.get(name) != new.get(name):
                was, is_now = (None if row.get(name) is None else str(row[name]) for row in (old, new))
                yield {"row": place, "column": name, "old": was, "new": is_now}
