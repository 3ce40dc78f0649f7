"""The pool of candidates: every source's items, less those that the declared filters drop."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from harness.protocols.replay.design import Pool
from harness.protocols.replay.sources import Item, dataset_items, file_items
from harness.study.declaration import Study, inside
from harness.tables import as_text
from recompute.format.tables import Row

FILTERS = ("empty", "too_short", "too_long", "personal_data", "duplicate")
PERSONAL_DATA = re.compile(
    r"""
      \w@[\w-]+\.\w                                 # e-mail address
    | (?<![\d.])\d{9,}                              # account, card or telephone number
    | \b\d{4}[ -]\d{4}[ -]\d{4}\b                   # card number in groups
    | \b\d{3}\)?[ .-]\d{3}[ .-]\d{4}\b              # telephone number in groups
    | \+\d{1,3}(?:[ .-]?\d){8}                      # international telephone number
    | \b\d{3}-\d\d-\d{4}\b                          # social security number
    """,
    re.VERBOSE,
)


def read_items(study: Study, pool: Pool) -> Iterator[Item]:
    yield from _users_items(study, pool)
    for name in pool.datasets:
        yield from dataset_items(study.root, name)


def _users_items(study: Study, pool: Pool) -> Iterator[Item]:
    for file in pool.files:
        yield from file_items(inside(study.corpus, file), source_name(file))


def source_name(file: str) -> str:
    return Path(file).as_posix().removeprefix("sources/")


def filter_items(items: Iterable[Item], pool: Pool) -> tuple[list[Item], list[Row]]:
    """The items that are kept, and a row of counts for each source. The first filter that applies takes an item."""
    kept: dict[str, Item] = {}
    counts: dict[str, Counter[str]] = {}
    for item in items:
        text_digest = item.text_digest
        fate = _dropped_as(item, pool) or ("duplicate" if text_digest in kept else "kept")
        counts.setdefault(item.source, Counter())[fate] += 1
        if fate == "kept":
            kept[text_digest] = item
    rows: list[Row] = [
        {"source": source, "rows": fates.total(), **{fate: fates[fate] for fate in (*FILTERS, "kept")}}
        for source, fates in counts.items()
    ]
    return list(kept.values()), rows


def count_personal_data(study: Study, pool: Pool) -> Counter[str]:
    """By file, the rows whose text matches, whichever filter takes them first."""
    items = _users_items(study, pool) if pool.drops_personal_data else ()
    return Counter(item.source for item in items if _is_personal(item))


def _is_personal(item: Item) -> bool:
    return PERSONAL_DATA.search(f"{as_text(item.state)}\n{item.question}") is not None


def describe_drops(counts: Row) -> str:
    drops = ", ".join(f"{counts[name]:,} {name.replace('_', ' ')}" for name in FILTERS if counts[name])
    return f"{counts['source']}: {counts['kept']:,} of {counts['rows']:,} rows pass the filters" + (
        f" (dropped: {drops}; see [pool] in study.toml)" if drops else ""
    )


def _dropped_as(item: Item, pool: Pool) -> str | None:
    if not item.state or not item.question:
        return "empty"
    text = as_text(item.state) or ""
    if len(text) < pool.min_characters:
        return "too_short"
    if len(text) > pool.max_characters:
        return "too_long"
    if pool.drops_personal_data and _is_personal(item):
        return "personal_data"
    return None
