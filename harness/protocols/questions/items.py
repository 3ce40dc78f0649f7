"""Reads a user's questions, and refuses those that could not be asked or scored."""

import ast
import json
import re
import string
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.inputs.files import read_rows
from harness.tables import as_text
from recompute.errors import InputError

LETTERS = string.ascii_uppercase
NUMBER = re.compile(r"[-+−]?(\d{1,3}(,\d{3})+|\d+)(\.\d+)?")
LISTED = re.compile(r"""\s*\[\s*["'].*["']\s*\]\s*""", re.DOTALL)
STANDARD = ("id", "question", "answer", "choices", "task", "cluster")


@dataclass(frozen=True)
class Item:
    task: str
    """Empty in a study without tasks."""
    id: str
    question: str
    answers: Sequence[str]
    """For an item with choices, their letters."""
    choices: Sequence[str]
    cluster: str | None
    columns: Mapping[str, str | None]
    """The file's other columns."""

    @property
    def listed_choices(self) -> str:
        return "\n".join(f"{letter}. {choice}" for letter, choice in zip(LETTERS, self.choices, strict=False))

    def spelt(self, answer: str) -> str:
        """An answer as a person would give it: a letter with its choice."""
        return f"{answer}. {self.choices[LETTERS.index(answer)]}" if self.choices else answer


def read_items(paths: Sequence[Path], separator: str) -> list[Item]:
    places: dict[tuple[str, str], str] = {}
    items: list[Item] = []
    for path in paths:
        for line, row in read_rows(path, ("question", "answer")):
            place = f"{path}, line {line}"
            try:
                item = _item(row, str(len(items) + 1), separator)
            except ValueError as error:
                raise InputError(f"{place}: {error}.") from None
            if items and bool(item.task) != bool(items[0].task):
                raise InputError(f"{place}: some items have a task and some have none. Give each one.")
            if (first := places.setdefault((item.task, item.id), place)) != place:
                raise InputError(f"{place}: the id {item.id} is already taken by {first}.")
            items.append(item)
    if not items:
        raise InputError(f"{', '.join(map(str, paths))}: there are no questions.")
    return items


def _item(row: Mapping[str, Any], number: str, separator: str) -> Item:
    name, question, task = _text(row.get("id", number)), _text(row["question"]), _text(row.get("task"))
    answers = _several(row["answer"], separator)
    choice_columns = [] if "choices" in row else list(_choice_columns(row))
    choices = _choices(row.get("choices", [row[column] for column in choice_columns]), separator)
    for column, value in (("id", name), ("question", question), ("answer", answers and all(answers))):
        if not value:
            raise ValueError(f"{column} is empty")
    if choices:
        answers = [_letter(answer, choices) for answer in answers]
    others = {column: as_text(value) for column, value in row.items() if column not in (*STANDARD, *choice_columns)}
    return Item(task, name, question, list(dict.fromkeys(answers)), choices, _text(row.get("cluster")) or None, others)


def _text(value: object) -> str:
    return (as_text(value) or "").strip()


def _several(value: object, separator: str) -> list[str]:
    """A list, a cell that spells one as JSON or as pandas saves it, or a cell cut at the separator."""
    if isinstance(value, str) and LISTED.fullmatch(value):
        try:
            value = _listed(value.strip())
        except (ValueError, SyntaxError, RecursionError):
            raise ValueError(f"{value!r:.60} starts as a list of texts, but is not one") from None
    if isinstance(value, list):
        return [_text(entry) for entry in value]
    text = _text(value)
    parts = [part.strip() for part in text.split(separator)] if separator else [text]
    return parts if all(parts) else [text] * bool(text)


def _listed(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError:
        # NumPy prints no commas, and Python would join such texts into one.
        if re.search(r"""["']\s+["']""", text):
            raise
        return ast.literal_eval(text)


def _choice_columns(row: Mapping[str, Any]) -> Iterator[str]:
    """A column for each choice: a, b, … or choice_a, choice_b, …"""
    for prefix in ("", "choice_", "option_"):
        if f"{prefix}a" in row and f"{prefix}b" in row:
            for letter in LETTERS.lower():
                if prefix + letter not in row:
                    return
                yield prefix + letter


def _choices(value: object, separator: str) -> list[str]:
    if isinstance(value, dict):
        if "".join(value).upper() != LETTERS[: len(value)]:
            raise ValueError("choices must be a list, or an object with the keys A, B, … in order")
        value = list(value.values())
    choices = _several(value, separator)
    while choices and not choices[-1]:
        choices.pop()
    if choices and not (2 <= len(choices) <= len(LETTERS) and all(choices)):
        raise ValueError(
            f'choices must list 2 to {len(LETTERS)} texts, as ["red", "blue"] or red{separator or "|"}blue'
        )
    return choices


def _letter(answer: str, choices: Sequence[str]) -> str:
    by_text = [letter for letter, choice in zip(LETTERS, choices, strict=False) if choice == answer] or [
        letter for letter, choice in zip(LETTERS, choices, strict=False) if choice.casefold() == answer.casefold()
    ]
    by_letter = [letter for letter in LETTERS[: len(choices)] if letter == answer.upper()]
    if len(meanings := sorted({*by_text, *by_letter})) > 1:
        raise ValueError(f"the answer {answer!r:.60} could be choice {' or '.join(meanings)}. Reword or reorder them")
    if not meanings:
        last = LETTERS[len(choices) - 1]
        raise ValueError(f"the answer {answer!r:.60} is neither a letter from A to {last} nor the text of a choice")
    return meanings[0]
