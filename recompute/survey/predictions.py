"""Which columns hold what a system said, and which the right answer. That may lie in a second file."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from recompute.survey import roles
from recompute.survey.family import Codes, Family, FamilyColumn, family_of
from recompute.survey.memory import remembered
from recompute.survey.reading import FileRows

JOINED = "joined."
MOST_GOLDS = 50
# For the reply, and for the gold.
RULES = {
    "json": ("answer_json({}, 'answer')", "{}"),
    "letter": ("answer_letter({})", "{}"),
    "yes or no": ("answer_yes_no({})", "answer_yes_no({})"),
    "number": ("answer_number({})", "plain_number({})"),
}
_ROLE_WORDS = re.compile(r"\b(y|pred\w*|prob\w*|label|class|score|calc\w*|answer)\b")
_UNCERTAINTY = re.compile(
    r"\b(sem|sd|std|error|uncertainty|len|length|tokens|time|count|empty|words|chars|path|file)\b"
)


@dataclass(frozen=True)
class Pairing:
    """One system's columns. `name` is what tells them from the others', as `svm` does in `svm_pred`."""

    name: str
    gold: FamilyColumn
    prediction: FamilyColumn | None
    probability: FamilyColumn | None
    # Which of `RULES` takes the answer out of a raw reply.
    rule: str = ""


@remembered(512)
def pairings(family: Family) -> list[Pairing]:
    if family.is_whole_files:
        return []
    if twins := _twins(family):
        return twins
    chances = [column for column in _playing(family, "probability") if _is_probability(column)]
    said, golds = _said_and_golds(family, chances)
    if not golds:
        return []
    by_name = {_own_words(column): column for column in chances}
    found = []
    for column in said:
        gold = max(golds, key=lambda gold: (_overlap(column, gold), gold.is_measure == column.is_measure))
        name = _own_words(column)
        chance = by_name.get(name) or (_of_last_class(chances, gold) if len(said) == 1 else None)
        found.append(
            Pairing(
                name if len(said) > 1 else "", gold, column, chance if _is_binary(gold) else None, _rule(column, gold)
            )
        )
    for gold in [] if said else list(filter(_is_binary, golds))[:1]:
        found = [Pairing(name, gold, None, column) for name, column in by_name.items()]
    return found


def _said_and_golds(family: Family, chances: Sequence[FamilyColumn]) -> tuple[list[FamilyColumn], list[FamilyColumn]]:
    """A column called `answer` is whichever of the two the rows otherwise lack."""
    said = [column for column in _playing(family, "prediction") if column not in chances]
    golds = [column for column in _playing(family, "gold") if column not in (*said, *chances)]
    answers = _playing(family, "answer")
    if golds and not said:
        said = answers or _playing(family, "reply")
    elif not golds:
        golds, said = answers, said or _playing(family, "reply")
    return [column for column in said if not column.name.startswith(JOINED)], golds


def twin_groups(names: Iterable[str]) -> tuple[str, str] | None:
    """The predictions and the gold, where two objects have the same keys: `predicted.fluency` and `human.fluency`."""
    keys: dict[str, set[str]] = defaultdict(set)
    for group, _, key in (name.rpartition(".") for name in names if "." in name and not name.startswith(JOINED)):
        if not roles.plays(key, "prediction"):
            keys[group].add(key)
    named = [group for group in keys if roles.plays(group, "prediction")]
    pairs = [*product(named, keys), *product(keys, (group for group in keys if roles.plays(group, "gold")))]
    return next(((a, b) for a, b in pairs if a != b and 2 * len(keys[a] & keys[b]) > len(keys[a])), None)


def _twins(family: Family) -> list[Pairing]:
    if (twins := twin_groups(family.columns)) is None:
        return []
    said, gold = (
        {c.name.removeprefix(f"{g}."): c for c in family.columns.values() if c.name.startswith(f"{g}.")} for g in twins
    )
    return [Pairing(key, gold[key], column, None) for key, column in said.items() if key in gold]


def with_gold(family: Family, others: Sequence[Family]) -> list[Family]:
    """Its files, each beside the file of the likest name that has a gold for all its items."""
    items = [column.name for column in family.playing("item")[:1]]
    if (
        family.is_whole_files
        or not items
        or not any(_playing(family, r) for r in ("prediction", "probability", "reply"))
    ):
        return []
    golds = [gold for other in others if _may_be_gold(other, family) for gold in _keyed_files(other)]
    served: dict[int, list[FileRows]] = defaultdict(list)
    for sheet in family.sheets if golds else ():
        wanted, said = set(map(str, sheet.columns.get(items[0], [None]))), set(roles.spaced(sheet.file.name).split())
        fitting = {
            place: (len(rows) == len(wanted), len(said.intersection(roles.spaced(gold.file.name).split())))
            for place, (gold, _, rows) in enumerate(golds)
            if rows.keys() >= wanted
        }
        if fitting:
            served[max(fitting, key=fitting.__getitem__)].append(sheet)
    return [_joined(family_of(sheets), items[0], *golds[place]) for place, sheets in served.items()]


def _may_be_gold(other: Family, family: Family) -> bool:
    is_alike = other is not family and not other.rows and (other.form == "conll") == (family.form == "conll")
    return is_alike and bool(_playing(other, "gold") or _playing(other, "answer")) and not _playing(other, "prediction")


def _keyed_files(family: Family) -> Iterator[tuple[FileRows, str, dict[str, int]]]:
    """Each file with a column that tells its rows apart, and the row of each of that column's ids."""
    for sheet, column in product(family.sheets[:MOST_GOLDS], family.playing("item")[:2]):
        rows = {str(cell): row for row, cell in enumerate(sheet.columns.get(column.name, ()))}
        if len(rows) == sheet.size:
            yield sheet, column.name, rows


def _joined(family: Family, ours: str, gold: FileRows, theirs: str, row_of: dict[str, int]) -> Family:
    item = family.columns[ours]
    rows = np.array([row_of[str(value)] for value in item.values])[item.codes]
    columns = {column.name: column for column in _columns_at(family_of([gold]), rows) if column.name != JOINED + theirs}
    return replace(family, columns=family.columns | columns, joined=gold.file, on=(ours, theirs))


def _columns_at(other: Family, rows: Codes) -> Iterator[FamilyColumn]:
    for column in other.columns.values():
        codes = np.full(other.size, len(column.values))
        codes[column.rows] = column.codes
        yield FamilyColumn(JOINED + column.name, np.arange(len(rows)), codes[rows], [*column.values, None], column.path)


def _playing(family: Family, role: str) -> list[FamilyColumn]:
    return [column for column in family.playing(role) if not _UNCERTAINTY.search(roles.spaced(column.name))]


def _rule(said: FamilyColumn, gold: FamilyColumn) -> str:
    """By the look of the replies and the gold, where the replies are not answers as they stand."""
    if said.is_measure or gold.kind == "list" or _overlap(said, gold) > 0.2:
        return ""
    replies = [str(value[0] if isinstance(value, tuple) else value).lstrip() for value in said.values[:200]]
    if max(map(len, replies), default=0) <= max((len(str(value)) for value in gold.values), default=0):
        return ""
    if 2 * sum(reply.startswith(("{", "```json")) for reply in replies) > len(replies):
        return "json"
    if all(re.fullmatch("[A-J]", str(value)) for value in gold.values):
        return "letter"
    return {"truth": "yes or no", "number": "number"}.get(gold.kind, "")


def _own_words(column: FamilyColumn) -> str:
    return " ".join(_ROLE_WORDS.sub("", roles.spaced(column.name)).split())


def _is_probability(column: FamilyColumn) -> bool:
    if column.kind != "number" or column.is_whole:
        return False
    return bool(np.nanmin(column.numbers) >= 0 and np.nanmax(column.numbers) <= 1)


def _is_binary(gold: FamilyColumn) -> bool:
    return len({str(value) for value in gold.values if value not in (None, "")}) == 2


def _of_last_class(chances: Sequence[FamilyColumn], gold: FamilyColumn) -> FamilyColumn | None:
    """The only probability, or of one for each class, that of the class that sorts last."""
    last = roles.spaced(max((str(value) for value in gold.values if value is not None), default=""))
    return chances[0] if len(chances) == 1 else next((c for c in chances if roles.spaced(c.name).endswith(last)), None)


def _overlap(one: FamilyColumn, other: FamilyColumn) -> float:
    ours, theirs = set(map(str, one.values[:500])), set(map(str, other.values[:500]))
    return len(ours & theirs) / max(1, len(ours | theirs))
