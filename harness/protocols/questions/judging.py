"""What the judge is asked, and the answers of known truth that are planted among the replies."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal

from harness.digests import drawn
from harness.protocols.questions.design import Judge
from harness.protocols.questions.items import LETTERS, NUMBER, Item
from harness.providers.models import Request
from harness.providers.prompts import Prompt, YesNo
from recompute.format.tables import Row

RULING = "right"
NEAR_STEPS = (1, 2, 3, -1, -2, -3)
MOST_TRIES = 50


def judge_request(judge: Judge, item: Item, reply: str) -> Request:
    """It holds no id, and nothing that tells a planted answer from a model's."""
    state = {
        "question": f"{item.question}\n{item.listed_choices}".strip(),
        "reference": " or ".join(map(item.spelt, item.answers)),
        "reply": reply.strip(),
    }
    return judge.model.request(Prompt(state, {RULING: YesNo(judge.question)}))


def planted_rows(judge: Judge, items: Sequence[Item], seed: int) -> Iterator[Row]:
    """A right and a wrong answer, in the same form, for each drawn item that allows both."""
    answers: dict[str, list[str]] = defaultdict(list)
    for item in items:
        if not item.choices and not _is_numeric(item):
            answers[item.task].append(item.answers[0])
    planted = 0
    for item in sorted(items, key=lambda item: drawn(seed, "planted", item.task, item.id)):
        draw = drawn(seed, "answer", item.task, item.id)
        made = {"right": _right(item, draw), "wrong": _wrong(item, draw, answers[item.task])}
        if made["wrong"] is None:
            continue
        form = judge.forms[drawn(seed, "form", item.task, item.id) % len(judge.forms)]
        for kind, (answer, origin) in ((kind, pair) for kind, pair in made.items() if pair):
            text = answer if origin == "given" else form.replace("{answer}", answer)
            yield {"task": item.task, "item": item.id, "kind": kind, "answer": text, "origin": origin}
        if (planted := planted + 1) == judge.planted_items:
            return


def _right(item: Item, draw: int) -> tuple[str, str]:
    if given := item.columns.get("planted_right"):
        return given, "given"
    return item.spelt(item.answers[draw % len(item.answers)]), "reference"


def _wrong(item: Item, draw: int, others: Sequence[str]) -> tuple[str, str] | None:
    if given := item.columns.get("planted_wrong"):
        return given, "given"
    if item.choices:
        origin = "other_choice"
        wrong = [item.spelt(letter) for letter in LETTERS[: len(item.choices)] if letter not in item.answers]
    elif _is_numeric(item):
        right = [Decimal(answer.replace(",", "").replace("−", "-")) for answer in item.answers]
        near = (right[0] + step for step in NEAR_STEPS)
        origin = "near_number"
        wrong = [f"{number:f}" for number in near if number not in right and (number < 0) == (right[0] < 0)]
    else:
        tried = (others[(draw + step) % len(others)] for step in range(min(len(others), MOST_TRIES)))
        origin = "other_item"
        wrong = [other for other in tried if not any(_overlaps(other, answer) for answer in item.answers)]
    return (wrong[draw % len(wrong)], origin) if wrong else None


def _is_numeric(item: Item) -> bool:
    return all(NUMBER.fullmatch(answer) for answer in item.answers)


def _overlaps(first: str, second: str) -> bool:
    """An answer whose words are all in a right one, or that holds a right one, may be right too."""
    ours, theirs = (set(re.findall(r"\w+", text.casefold())) for text in (first, second))
    return ours <= theirs or theirs <= ours
