"""What a table was taken to be, in words."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from recompute.errors import excerpt, listing, plural
from recompute.repository.matches import Match
from recompute.repository.trials import GridEntry
from recompute.repository.whole import Whole
from recompute.survey.family import FamilyColumn, RowKey
from recompute.survey.predictions import JOINED, Pairing

_STATISTICS = {"scored_items": "the count", "sd": "the standard deviation", "population_sd": "the standard deviation"}


def taken_to_be(ties: Sequence[Match]) -> Iterator[str]:
    """A sentence for each family in use."""
    together: dict[object, list[Match]] = defaultdict(list)
    for tie in ties:
        together[tie.entry.family, tie.entry.is_summary, tie.rescaling].append(tie)
    for own in sorted(together.values(), key=len, reverse=True):
        scale = own[0].rescaling.of("mean")
        rescaled = f", shown as {scale}" if scale != "mean" else ""
        yield f"{plural(len(own), 'number')}: {described([tie.entry for tie in own])}{rescaled}."


def described(entries: Sequence[GridEntry]) -> str:
    family = entries[0].family
    places = sorted({place for entry in entries for place in entry.grid.grouping.files(entry.group)})
    where = paths_in_brief([family.files[place].name for place in places])
    if family.rows and not family.is_whole_files:
        path = re.sub(r"\{\w+\}", "*", family.rows)
        where += ", under each key" if path == "*" else f", under {path}"
    what = listing(dict.fromkeys(map(_quantity, entries)), 4)
    if entries[0].is_summary:
        return f"{what}, as stated in {where}"
    by, conditions = _grouping(entries, has_several_files=len(places) > 1)
    what += _against_gold(entries) + (f" by {' and '.join(by)}" if by else "")
    where += f", where {' and '.join(conditions)}" if conditions else ""
    blank = sum(map(_blank_rows, dict.fromkeys(entries)))
    return f"{what} in {where}" + (f", leaving out {plural(blank, 'empty value')}" if blank else "")


def _blank_rows(entry: GridEntry) -> int:
    if entry.quantity.column is None or entry.quantity.is_count:
        return 0
    return len(entry.grid.grouping.rows(entry.group)) - int(entry.grid.sizes[entry.place])


def _grouping(entries: Sequence[GridEntry], *, has_several_files: bool) -> tuple[list[str], list[str]]:
    """What tells the entries' rows apart, and the conditions that they all share."""
    family = entries[0].family
    values: dict[RowKey, list[object]] = defaultdict(list)
    for entry in entries:
        for key, value in entry.grid.grouping.conditions(entry.group).items():
            values[key].append(value)
    fixed = {key: own[0] for key, own in values.items() if len(own) == len(entries) and len(set(own)) == 1}
    paths = {key.name: None for entry in entries for key in entry.grid.grouping.keys if key in family.path_keys}
    by = [
        *(paths if has_several_files else ()),
        *(f"`{key.name.removeprefix(JOINED)}`" for key in values if key not in fixed),
    ]
    return by, [f"`{key.name}` is {_shown(key, value)}" for key, value in fixed.items()]


def _against_gold(entries: Sequence[GridEntry]) -> str:
    if (pairing := entries[0].quantity.pairing) is None:
        return ""
    columns = (_said(entry.quantity.metric, each) for entry in entries if (each := entry.quantity.pairing))
    said = listing(dict.fromkeys(f"`{column.name}`" for column in columns if column), 3)
    said += f" (the answer taken as {pairing.rule})" if pairing.rule else ""
    joined = entries[0].family.joined
    return f" of {said} against `{pairing.gold.name.removeprefix(JOINED)}`" + (f" of {joined.name}" if joined else "")


def of_whole(whole: Whole) -> str:
    recipe = whole.order.recipe
    where = paths_in_brief([file.name for file in whole.files if file.path not in recipe.join])
    if whole.order.kind:
        return f"of the logs {where}"
    what = "the lines" if recipe.lines else "the columns" if recipe.wide else "the rows"
    joined = f", against {listing([path.name for path in recipe.join], 3)}" if recipe.join else ""
    own = {ours: theirs for ours, theirs in recipe.columns.items() if theirs not in ("value", "joined.value", "_row")}
    parts = [
        f"`{theirs}` as the {'run' if ours == 'epoch' else ours}"
        for ours, theirs in (own | dict(recipe.derive)).items()
    ]
    return f"of {what} of {where}{joined}" + (f", with {listing(parts, 6)}" if parts else "")


def _said(metric: str, pairing: Pairing) -> FamilyColumn | None:
    is_of_chances = metric in ("auroc", "average_precision", "brier", "ece", "log_loss")
    return pairing.probability if is_of_chances else pairing.prediction or pairing.probability


def _quantity(entry: GridEntry) -> str:
    quantity = entry.quantity
    if quantity.column is None:
        return quantity.metric
    if entry.is_summary:
        return f"`{excerpt(quantity.column.last_name, 40)}`"
    name = f"`{excerpt(quantity.column.name, 80)}`"
    if quantity.below:
        return f"the sum of {name} over that of `{excerpt(quantity.below.name, 80)}`"
    return f"{_STATISTICS.get(quantity.metric, f'the {quantity.metric}')} of {name}"


def _shown(key: RowKey, value: object) -> str:
    if value is None:
        return "empty"
    if key.column and key.column.kind == "truth":
        return str(bool(value)).lower()
    return f"{value:g}" if isinstance(value, float) else excerpt(value, 40)


def paths_in_brief(names: Sequence[str]) -> str:
    if len(names) < 3:
        return " and ".join(names)
    start = os.path.commonprefix(list(names))  # noqa: RUF071
    end = os.path.commonprefix([name[len(start) :][::-1] for name in names])[::-1]  # noqa: RUF071
    return f"{len(names):,} files {start}*{end}"
