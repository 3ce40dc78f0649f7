"""What the user should know about a sealed sample before spending on it, or quoting it."""

import math
import re
from collections.abc import Iterator

from harness.protocols.grading.design import Design
from harness.protocols.protocol import Corpus
from recompute.errors import plural

_TAIL = 0.025  # Of a two-sided 95% interval.
_HINT = re.compile(r"\b(?:controls?|decoys?|planted|altered|tampered|doctored)\b", re.IGNORECASE)


def remarks(design: Design, corpus: Corpus) -> Iterator[str]:
    records = sum(row["taken"] for row in corpus["kinds"])
    taken = ", ".join(f"{row['kind']} {row['taken']} of {row['eligible']}" for row in corpus["kinds"])
    yield f"{plural(records, 'record')}, each with a control. Taken of those eligible: {taken}."
    if removed := set_aside({row["filter"]: row["removed"] for row in corpus["filters"]}):
        yield f"Set aside before sampling: {removed}."
    yield from _shortfalls(design, corpus, records)
    yield _best_bound(records, design.wanted_lower_bound)
    families = {grader.family for grader in design.graders}
    if len(design.graders) == 1:
        yield "Warning: there is one grader, so nothing checks its verdicts. Add one of another model family."
    elif len(families) == 1:
        yield f"Warning: all graders are of one model family ({families.pop()}), so they are not independent."
    for grader in design.graders:
        if hint := _HINT.search(f"{grader.question} {grader.model.options.system or ''}"):
            yield f'Warning: the instructions of {grader.model.name} say "{hint[0]}", which may hint at the controls.'


def set_aside(removed: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in removed.items() if count)


def _shortfalls(design: Design, corpus: Corpus, records: int) -> Iterator[str]:
    for row in corpus["kinds"]:
        asked = design.by_kind.get(row["kind"], 0)
        if row["taken"] < (1 if asked == "all" else asked):
            yield f"Shortfall: {row['taken']} {row['kind']} controls, where {asked} were asked for."
    by_kind = sum(
        row["taken"] if (asked := design.by_kind.get(row["kind"], 0)) == "all" else min(asked, row["taken"])
        for row in corpus["kinds"]
    )
    if design.at_random != "all" and records - by_kind < design.at_random:
        yield f"Shortfall: {records - by_kind} records drawn at random, of the {design.at_random} asked for."


def _best_bound(records: int, wanted: float | None) -> str:
    """With no error in n items, the exact lower bound is 0.025^(1/n)."""
    text = f"Even {records} of {records} correct gives a 95% lower bound of only {_TAIL ** (1 / records):.1%}."
    if wanted is None:
        return text
    needed = math.ceil(math.log(_TAIL) / math.log(wanted))
    return f"{text} A bound of {100 * wanted:g}% needs {plural(needed, 'record')} with no error."
