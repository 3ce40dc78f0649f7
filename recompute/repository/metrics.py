"""Grids of the metrics of predictions. The engine computes them, on an import of every group that is tried."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache

import numpy as np

from recompute.engine.metric import Metric, read_metrics
from recompute.engine.study import Study
from recompute.engine.workspace import Workspace
from recompute.errors import InputError
from recompute.methods import METHODS
from recompute.plan.spelling import loose, tokens
from recompute.propose.vocabulary import Vocabulary
from recompute.repository.grid import Grouping, Quantities, Quantity, ValueGrid
from recompute.repository.importing import DraftPackage
from recompute.repository.selecting import NamedRows
from recompute.survey.predictions import Pairing

MOST_ROWS, MOST_SERIES, MOST_FIGURES, MOST_NAMED_BYTES = 200_000, 300, 4_000, 60_000
_NEVER = {"confusion", "fleiss", "krippendorff", "agreement"}

Variant = tuple[tuple[str, str], ...]


def names_a_metric(said: Sequence[str]) -> bool:
    """One that a column of scores would not give."""
    return any(_heard(name, shapes, said) for name, shapes in _declared().items() if name not in ("accuracy", "items"))


@cache
def _declared() -> dict[str, list[Metric]]:
    method, found = METHODS["predictions"], dict[str, list[Metric]]()
    for metric in read_metrics(method.folder / "figures", method.statistics):
        found.setdefault(metric.name, []).append(metric)
    return found


def metric_grids(
    draft: DraftPackage, groupings: Sequence[Grouping], pairings: Sequence[Pairing], said: Sequence[str]
) -> list[ValueGrid]:
    """`said` are the labels and captions, which name the metrics."""
    series = [replace(each, system=f"s{place}") for place, each in enumerate(_series(groupings, pairings))]
    if not series:
        return []
    name, quantities = draft.add(groupings[0].family, series), dict[Quantity, int]()
    entries = {each.grouping: list[tuple[int, int, float, int, bool]]() for each in series}
    with closing(Workspace(draft.folder, METHODS)) as workspace:
        study = workspace.study(name)
        asked = list(_asked(study, said).items())
        for (metric, keys), text in asked:
            for each, value in _values(study, metric, keys, series[: max(40, MOST_FIGURES // len(asked))]):
                assert each.pairing
                quantity = Quantity(metric, f"{each.pairing.name} {text}", pairing=each.pairing, keys=keys)
                place, size = quantities.setdefault(quantity, len(quantities)), len(each.grouping.rows(each.group))
                entries[each.grouping].append((each.group, place, value, size, False))
    shared = Quantities(quantities)
    return [
        ValueGrid(grouping, shared, *map(np.array, zip(*own, strict=True))) for grouping, own in entries.items() if own
    ]


def _series(groupings: Sequence[Grouping], pairings: Sequence[Pairing]) -> Iterator[NamedRows]:
    """Every group of as many groupings as the limits allow."""
    rows = count = named = 0
    for grouping in groupings:
        family, groups = grouping.family, range(len(grouping.firsts))
        if count + len(groups) * len(pairings) > MOST_SERIES or family.size < 4 * len(groups):
            continue
        named += len(pairings) * sum(len(family.files[at].name) for group in groups for at in grouping.files(group))
        if count and (rows > MOST_ROWS or named > MOST_NAMED_BYTES):
            return
        rows, count = rows + family.size * len(pairings), count + len(groups) * len(pairings)
        yield from (NamedRows("", grouping, group, pairing=each) for group in groups for each in pairings)


def _values(study: Study, metric: str, keys: Variant, series: Sequence[NamedRows]) -> Iterator[tuple[NamedRows, float]]:
    for place, each in enumerate(series):
        try:
            value = study.figure(metric, system=each.system, **dict(keys)).value
        except InputError:
            # A class may be absent from one group. Any other refusal is of them all.
            if place == 0 and "class" not in dict(keys):
                return
            continue
        if value is not None and not isinstance(value, str):
            yield each, float(value)


def _heard(metric: str, shapes: Iterable[Metric], said: Sequence[str]) -> dict[str, Mapping[str, str]]:
    """The spellings that the texts have, with their keys. One of a letter or two must be a whole label."""
    text, whole = _spelt(tuple(said))
    spellings: dict[str, Mapping[str, str]] = {metric: {}}
    spellings |= {word: keys for shape in shapes for word, keys in shape.spellings.items()}
    return {
        word: keys
        for word, keys in spellings.items()
        if loose(word) in whole
        or ((len(word) > 2 or word == "f1") and f" {' '.join(tokens(word))} " in text)
        # A subscript is read as part of its word.
        or (len(word) > 3 and any(label.startswith(loose(word)) and len(label) < len(word) + 4 for label in whole))
    }


@cache
def _spelt(said: tuple[str, ...]) -> tuple[str, set[str]]:
    whole = {loose(re.sub(r"\(.*", "", each) or each) for each in said}
    return f" {' | '.join(' '.join(tokens(each)) for each in said)} ", whole


def _asked(study: Study, said: Sequence[str]) -> dict[tuple[str, Variant], str]:
    """Accuracy, and each variant of each metric that the texts spell, with the words that name it."""
    vocabulary, (text, _) = Vocabulary(study), _spelt(tuple(said))
    classes = [c for c in vocabulary.classes if len(vocabulary.classes) == 2 or f" {' '.join(tokens(c))} " in text]
    classes.sort(key=lambda name: name != vocabulary.positive_class)
    asked: dict[tuple[str, Variant], str] = {("accuracy", ()): "accuracy acc"} if "accuracy" in study.metrics else {}
    for metric, shapes in study.metrics.items():
        if metric not in _NEVER and not vocabulary.takes_metric(metric) and (heard := _heard(metric, shapes, said)):
            asked |= {(metric, keys): called for keys, called in _variants(study, metric, heard, classes[:40])}
    return asked


def _variants(
    study: Study, metric: str, heard: Mapping[str, Mapping[str, str]], classes: Sequence[str]
) -> Iterator[tuple[Variant, str]]:
    """Each average, or else each spelling and convention; and then each class."""
    known = study.keys_of(metric)
    called = " ".join(word for word, keys in heard.items() if keys.keys() <= {"class"}) or metric
    if "average" in known and metric != "auroc":
        yield from (((("average", each),), f"{called} {each}") for each in known["average"].choices)
    else:
        for word, keys in heard.items():
            if "class" not in keys:
                yield tuple(keys.items()), word if keys else called
        for key in study.metrics[metric][0].conventions:
            if key in known and key != "average":
                yield from ((((key, value),), called) for value in known[key].choices[1:])
    if "class" in known:
        yield from (((("class", name),), f"{called} {name}") for name in classes)
