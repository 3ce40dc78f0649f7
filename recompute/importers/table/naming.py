"""The pattern that would name a source's files. Systems and runs answer the same items, and tasks have their own."""

import re
from collections.abc import Iterator, Sequence
from itertools import count, takewhile
from pathlib import Path

from recompute.errors import excerpt, listing
from recompute.importers.recipe import Recipe
from recompute.importers.table import matching
from recompute.importers.table.source import Source
from recompute.importers.targets import TargetTable

# The share of two files' items that both must have, to pass for two systems on one task.
LEAST_OVERLAP = 0.9


def pattern_for(source: Source, parts: Sequence[int], target: TargetTable, recipe: Recipe) -> tuple[Path, str] | None:
    """For these files, with a sentence on what each of its names would be."""
    paths = {part: source.files[part].given.as_posix().split("/") for part in parts}
    free = [name for name in ("system", "task", "epoch") if not _is_given(name, source, target, recipe)]
    if len(parts) < 2 or source.loaded.captures or "system" not in free or len({*map(len, paths.values())}) > 1:
        return None
    levels = [_split(texts) for texts in zip(*paths.values(), strict=True)]
    names: dict[int, str] = {}
    for level in (telling := list(_telling_levels(paths))):
        if "epoch" in free and _are_runs(levels[level], target):
            names[level] = free.pop(free.index("epoch"))
    names |= _named({level: _overlap(source, recipe, paths, level) for level in telling if level not in names}, free)
    # Numbered files with items of their own are one table's pieces.
    is_numbered = any(name == "task" and "".join(levels[n][1]).isdecimal() for n, name in names.items())
    if len(names) < len(telling) or is_numbered or not all(all(levels[level][1]) for level in names):
        return None
    return _pattern(levels, names)


def _are_runs(level: tuple[str, list[str], str], target: TargetTable) -> bool:
    before, middles, _ = level
    run = rf"(.*[_.-])?({'|'.join((*target.spellings('epoch'), *target.guesses('epoch')))})[_=-]?\d+"
    return all(re.fullmatch(run, before + middle, re.IGNORECASE) for middle in middles)


def _named(overlaps: dict[int, float], free: Sequence[str]) -> dict[int, str]:
    """By the share of items that the files at each level have in common."""
    ranked = sorted(overlaps, key=lambda level: (overlaps[level] < LEAST_OVERLAP, not overlaps[level]))
    # Of two levels that share any items, one is the system.
    has_system = any(share >= LEAST_OVERLAP or (share and len(ranked) > 1) for share in overlaps.values())
    offered = ["system", "task"] if has_system else ["task"]
    return dict(zip(ranked, (name for name in offered if name in free), strict=False))


def _pattern(levels: Sequence[tuple[str, list[str], str]], names: dict[int, str]) -> tuple[Path, str]:
    written = (_written(*level, names.get(place)) for place, level in enumerate(levels))
    examples = {names[n]: listing(dict.fromkeys(excerpt(text, 40) for text in levels[n][1]), 3) for n in sorted(names)}
    meanings = (f"{{{name}}} would be {texts}" for name, texts in examples.items())
    return Path("/".join(written)), f"From the paths, {', and '.join(meanings)}. A name may be system, task or epoch."


def _is_given(name: str, source: Source, target: TargetTable, recipe: Recipe) -> bool:
    is_named = name in matching.named(recipe) or bool(matching.automatic(target, source, name, ()))
    return is_named or name not in target.schema.fields


def _split(texts: Sequence[str]) -> tuple[str, list[str], str]:
    """The whole words that all start with, what each has after those, and the words that all end with."""
    before = re.sub(r"[^_.-]*$", "", _common_start(texts)) if len({*texts}) > 1 else texts[0]
    rests = [text.removeprefix(before) for text in texts]
    after = re.sub(r"^[^_.-]*", "", _common_start([rest[::-1] for rest in rests])[::-1])
    return before, [rest.removesuffix(after) for rest in rests], after


def _common_start(texts: Sequence[str]) -> str:
    alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    return "".join(letters[0] for letters in alike)


def _written(before: str, middles: list[str], after: str, name: str | None) -> str:
    if name is None:
        return before + "*" * any(middles) + after
    marks = (mark for mark in ("-vs-", "_vs_") if name == "system" and all(mark in middle for middle in middles))
    return f"{before}{{{name}}}{''.join(f'{mark}{{versus}}' for mark in marks)}{after}"


def _telling_levels(paths: dict[int, list[str]]) -> Iterator[int]:
    """The places in the paths that tell apart files which those above them do not."""
    told = 1
    for level in count():
        if (now := len({tuple(path[: level + 1]) for path in paths.values()})) > told:
            yield level
        if (told := now) == len(paths):
            return


def _overlap(source: Source, recipe: Recipe, paths: dict[int, list[str]], level: int) -> float:
    """Of the items in two files whose paths differ only at this level, the share that both have."""
    first: dict[tuple[str, ...], int] = {}
    twins = ((first.setdefault((*path[:level], *path[level + 1 :]), part), part) for part, path in paths.items())
    apart = ((min(paths), part) for part, path in paths.items() if path[level] != paths[min(paths)][level])
    pair = next((pair for pair in twins if pair[0] != pair[1]), None) or next(apart)
    column = source.find(recipe.columns.get("item", "item")) or source.find("item_id") or source.columns["_row"]
    cells = f"select _part, {column.sql} as cell from {source.relation} where _part in {pair}"
    shared = f"select avg((n = 2)::integer) from (select count(distinct _part) as n from ({cells}) group by cell)"
    return float(source.database.rows(shared)[0][0] or 0)
