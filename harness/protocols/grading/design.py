"""The grading settings of study.toml."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from harness.protocols.grading.sampling import KINDS, Quota
from harness.protocols.grading.wrapper import CLAIM_SLOT, Grader
from harness.providers.models import Model
from recompute.format.declarations import declared_settings
from recompute.format.settings import Settings

_FAMILIES = {
    "claude": "claude|opus|sonnet|haiku",
    "gpt": r"gpt|^o\d",
    "gemini": "gemini|gemma",
    "llama": "llama",
    "mistral": "mi[sx]tral",
    "t5": r"t5\b",
}


@dataclass(frozen=True)
class Design:
    sources: list[str]
    seed: int
    by_kind: dict[str, Quota]
    at_random: Quota
    max_characters: int
    graders: list[Grader]
    threshold: float
    wanted_lower_bound: float | None


def family_of(pin: str) -> str:
    """A guess from the model's name, for `init` to write down and the user to correct."""
    name = pin.lower().rpartition("/")[2]
    known = next((family for family, pattern in _FAMILIES.items() if re.search(pattern, name)), None)
    return known or re.split("[^a-z]", name)[0] or name


def read_design(settings: Settings, models: Sequence[Model]) -> Design:
    (grading := settings.table("grading")).checked(declared_settings("grading"))
    sample = settings.table("sample").only("sources", "seed", "records", "max_characters", "kinds")
    kinds = sample.table("kinds").only(*KINDS)
    prompt = settings.table("prompt").only("question", "threshold", "by_model")
    own = prompt.table("by_model").only(*(model.name for model in models))
    sources = sample.texts("sources")
    if not sources or len(set(sources)) < len(sources):
        raise sample.error("sources must name each file of records, or scifact, once.")
    return Design(
        sources=sources,
        seed=sample.integer("seed"),
        by_kind={kind: _quota(kinds, kind) for kind in KINDS if kind in kinds},
        at_random=_quota(sample, "records"),
        max_characters=sample.integer("max_characters", least=1),
        graders=[
            Grader(
                model,
                _question(own, model.name) if model.name in own else _question(prompt, "question"),
                (model.family or family_of(model.pin)).strip().lower(),
            )
            for model in models
        ],
        threshold=prompt.number("threshold", 0.5, most=1),
        wanted_lower_bound=grading.number("wanted_lower_bound") if "wanted_lower_bound" in grading else None,
    )


def _quota(table: Settings, key: str) -> Quota:
    if isinstance(table.values.get(key), str):
        table.text(key, among=["all"])
        return "all"
    return table.integer(key, 0)


def _question(table: Settings, key: str) -> str:
    question = table.text(key)
    if question.count(CLAIM_SLOT) != 1:
        raise table.error(f"{key} must hold {CLAIM_SLOT} once, where the item's claim goes.")
    return question
