"""Where items come from: the user's files, and three public data sets."""

import json
import os.path
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.digests import canonical, digest
from harness.inputs.datasets import Dataset
from harness.inputs.files import read_rows
from recompute.errors import InputError


@dataclass(frozen=True)
class Item:
    source: str
    split: str
    row: int
    state: Any
    question: str
    columns: Mapping[str, Any] | None = None
    """The other columns of a user's file. None for a data set, whose text stays out of the package."""

    @property
    def place(self) -> tuple[str, str, int]:
        return self.source, self.split, self.row

    @property
    def text_digest(self) -> str:
        return digest(canonical({"state": self.state, "question": self.question}))


BANKING77 = Dataset(
    "banking77",
    "Banking77 (Casanueva et al. 2020, PolyAI)",
    "https://github.com/PolyAI-LDN/task-specific-datasets",
    "CC-BY-4.0",
    "https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d/banking_data",
    {
        "train.csv": "b06e26ac675513959a63135f11b94ea7786ed02da65db93a5650d8838cbc664b",
        "test.csv": "d12d6e3bc4c3103966ae786dc435913c0c563dfa328f5a3646d0e62cfeeb474d",
    },
)
CLINC150 = Dataset(
    "clinc150",
    "CLINC150 (Larson et al. 2019, Clinc)",
    "https://github.com/clinc/oos-eval",
    "CC-BY-3.0",
    "https://raw.githubusercontent.com/clinc/oos-eval/828f8093/data",
    {"data_full.json": "36923c3705a59e08fe9c3883d8bc2dd966ef93e22cb78ac41171782a698d56e0"},
)
HELPSTEER2 = Dataset(
    "helpsteer2",
    "HelpSteer2 (Wang et al. 2024, NVIDIA)",
    "https://huggingface.co/datasets/nvidia/HelpSteer2",
    "CC-BY-4.0",
    "https://huggingface.co/datasets/nvidia/HelpSteer2/resolve/main",
    {"train.jsonl.gz": None, "validation.jsonl.gz": None},
)
DATASETS = {dataset.name: dataset for dataset in (BANKING77, CLINC150, HELPSTEER2)}


def file_items(path: Path, source: str) -> Iterator[Item]:
    for row, (line, record) in enumerate(read_rows(path, ("state", "question"))):
        state, question = ("" if record[name] is None else record[name] for name in ("state", "question"))
        if not isinstance(state, str | dict | list) or not isinstance(question, str):
            raise InputError(f"{path}, line {line}: state must be text, an object or a list, and question text.")
        others = {name: value for name, value in record.items() if name not in ("state", "question")}
        yield Item(source, "all", row, state.strip() if isinstance(state, str) else state, question.strip(), others)


def dataset_items(root: Path, name: str) -> Iterator[Item]:
    return READERS[name]([DATASETS[name].fetch(root, file) for file in DATASETS[name].files])


def _banking77(paths: Sequence[Path]) -> Iterator[Item]:
    splits = {path.stem: _text_pairs(path, "text", "category") for path in paths}
    siblings = _siblings({intent for pairs in splits.values() for _, intent in pairs})
    for split, pairs in splits.items():
        for row, (text, intent) in enumerate(pairs):
            queue = _words(siblings[intent] if _hashed(text) % 2 else intent)
            yield Item(BANKING77.name, split, row, text, f'Should this message go to the "{queue}" queue?')


def _clinc150(paths: Sequence[Path]) -> Iterator[Item]:
    """As for Banking77. An out-of-scope utterance has no intent, so its hash picks one."""
    try:
        splits = json.loads(paths[0].read_text(encoding="utf-8-sig"))
        splits = {name: [(text.strip(), intent.strip()) for text, intent in pairs] for name, pairs in splits.items()}
        siblings = _siblings({intent for pairs in splits.values() for _, intent in pairs} - {"oos"})
    except (ValueError, TypeError, AttributeError):
        siblings = {}
    if not siblings:
        raise InputError(f"{paths[0]}: not CLINC150's JSON, which maps each split to [utterance, intent] pairs.")
    intents = sorted(siblings)
    for split, pairs in splits.items():
        for row, (text, intent) in enumerate(pairs):
            asked = intents[_hashed(text) % len(intents)] if intent == "oos" else intent
            skill = _words(siblings[asked] if _hashed(text) % 2 and intent != "oos" else asked)
            yield Item(CLINC150.name, split, row, text, f'Can the "{skill}" skill of an assistant handle this?')


def _helpsteer2(paths: Sequence[Path]) -> Iterator[Item]:
    for path in paths:
        for row, (prompt, response) in enumerate(_text_pairs(path, "prompt", "response")):
            state = {"prompt": prompt, "response": response} if prompt and response else ""
            yield Item(HELPSTEER2.name, path.name.partition(".")[0], row, state, "Is the response ready to send?")


READERS: dict[str, Callable[[Sequence[Path]], Iterator[Item]]] = {
    BANKING77.name: _banking77,
    CLINC150.name: _clinc150,
    HELPSTEER2.name: _helpsteer2,
}


def _text_pairs(path: Path, first: str, second: str) -> list[tuple[str, str]]:
    records = read_rows(path, (first, second))
    return [(str(record[first] or "").strip(), str(record[second] or "").strip()) for _, record in records]


def _siblings(intents: set[str]) -> dict[str, str]:
    """For each intent, the other one with the longest shared prefix; among equals, the first in the alphabet."""
    return {
        intent: max(
            sorted(intents - {intent}),
            key=lambda other: len(os.path.commonprefix([intent.lower(), other.lower()])),  # noqa: RUF071
            default=intent,
        )
        for intent in intents
    }


def _hashed(text: str) -> int:
    return int(digest(text.encode()), 16)


def _words(intent: str) -> str:
    return intent.replace("_", " ").rstrip("?").lower()
