"""Columns that the files lack, and that follow from those of the same row."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recompute.survey.family import Codes, Family, FamilyColumn, Formula, Numbers
from recompute.survey.predictions import pairings

MOST_COMPLEMENTS = 3


def _column(name: str, rows: Codes, numbers: Numbers, formula: Formula) -> FamilyColumn:
    values, codes = np.unique(numbers, return_inverse=True)
    return FamilyColumn(name, rows, codes, values.tolist(), formula=formula)


def shortfall(total: FamilyColumn, right: FamilyColumn) -> FamilyColumn:
    name = f"{total.name} - {right.name.rpartition('.')[2]}"
    return _column(name, total.rows, total.numbers - right.numbers, Formula("-", (total, right)))


def complements(family: Family) -> Iterator[FamilyColumn]:
    """Of a score that is right or wrong, whether it is wrong."""
    scores = [column for column in family.playing("score") if column.is_whole and _is_binary(column.numbers)]
    for score in scores[:MOST_COMPLEMENTS]:
        formula = Formula("not", (score,), "incorrect wrong failed failures errors")
        yield _column(f"not {score.name}", score.rows, 1 - score.numbers, formula)


def _is_binary(numbers: Numbers) -> bool:
    return set(np.unique(numbers[~np.isnan(numbers)]).tolist()) == {0, 1}


def of_two_answers(family: Family) -> Iterator[FamilyColumn]:
    """Where each item was answered twice, as by a judge in both orders: each is right, both are, and they agree."""
    found = pairings(family)
    said = {each.name: each.prediction for each in found if each.prediction and not each.rule}
    golds = {each.gold for each in found}
    if len(said) != 2 or len(golds) != 1:
        return
    (gold,), (first, second) = golds, said.values()
    is_label = gold.kind == "text" or gold.is_whole
    if not is_label or not (np.array_equal(first.rows, gold.rows) and np.array_equal(second.rows, gold.rows)):
        return
    one, other = (_equality(column, gold, f"{name} correct accuracy") for name, column in said.items())
    both = Formula("and", (one, other), "both correct accuracy")
    yield from (one, other, _column(f"{one.name} and {other.name}", gold.rows, one.numbers * other.numbers, both))
    yield _equality(first, second, "equal same agreement consistency")


def _equality(one: FamilyColumn, other: FamilyColumn, called: str) -> FamilyColumn:
    """An empty cell equals nothing."""
    if one.is_measure and other.is_measure:
        are_equal = one.numbers == other.numbers
    else:
        texts = _texts(one)
        are_equal = (texts == _texts(other)) & (texts != "")
    return _column(f"{one.name} = {other.name}", one.rows, are_equal.astype(float), Formula("=", (one, other), called))


def _texts(column: FamilyColumn) -> NDArray[Any]:
    return np.array(["" if value is None else str(value) for value in column.values], object)[column.codes]
