"""The declared design of a questions study, read strictly so that nothing unusable is frozen."""

import re
from dataclasses import dataclass

from harness.protocols.questions.items import NUMBER, Item
from harness.providers.models import CONNECTION, IDENTITY, Model, read_model
from harness.providers.prices import PRICES
from harness.study.declaration import Study
from harness.tables import Credit, declared_credit
from recompute.errors import InputError
from recompute.format.declarations import declared_settings
from recompute.format.settings import Settings
from recompute.format.sql import pattern_problem

SLOT = re.compile(r"\{([a-z][a-z0-9_]*)\}")
JUDGE_QUESTION = "Does the reply give the same answer as the reference?"
FORMS = ["{answer}", "The answer is {answer}."]
# What the models must not be shown.
SECRET_COLUMNS = ("planted_right", "planted_wrong")


@dataclass(frozen=True)
class Judge:
    model: Model
    question: str
    planted_items: int
    forms: list[str]


@dataclass(frozen=True)
class Design:
    files: list[str]
    separator: str
    credit: Credit
    seed: int
    epochs: int
    rule: str
    read_truncated: bool
    prompts: Settings
    judge: Judge | None

    def check_scorable(self, item: Item) -> None:
        shape = {"letter": re.compile("[A-Za-z]"), "number": NUMBER}.get(self.rule)
        if unfit := [answer for answer in item.answers if shape and not shape.fullmatch(answer)]:
            raise InputError(
                f"{self.prompts.file}, [questions]: the rule is {self.rule}, but the answer of item {item.id} is "
                f'{unfit[0]!r:.60}. Use "auto" for items of several kinds.'
            )

    def message(self, item: Item) -> str:
        """The declared prompt, with the item's texts in its slots."""
        key = "with_choices" if item.choices else "plain"
        shown = {name: text or "" for name, text in item.columns.items() if name not in SECRET_COLUMNS}
        shown |= {"question": item.question, "task": item.task, "choices": item.listed_choices}
        template = self.prompts.text(key)
        slots = SLOT.findall(template)
        if unknown := [name for name in slots if name not in shown]:
            raise self.prompts.error(f"{key} has the slot {{{unknown[0]}}}, but may use only {', '.join(shown)}.")
        if absent := [name for name in ("question", *["choices"] * bool(item.choices)) if name not in slots]:
            raise self.prompts.error(f"{key} must hold {{{absent[0]}}}.")
        return SLOT.sub(lambda slot: shown[slot[1]], template)


def read_design(study: Study, models: list[Model]) -> Design:
    settings = study.settings
    if "predictions" not in settings.texts("methods"):
        raise settings.error('methods must be ["predictions", "questions"].')
    questions = settings.table("questions")
    analysis = questions.checked(declared_settings("questions"))
    if problem := pattern_problem(analysis["pattern"]):
        raise questions.error(problem)
    for model in models:
        if model.api.is_native or model.options.uses_logprobs:
            raise settings.error(
                f"{model.name} must write its answers, so it needs an API that generates text, such as openai-chat, "
                "and no probability setting."
            )
    items = settings.table("items").only("files", "separator", "seed", "source", "license")
    if not (files := items.texts("files")) or len(set(files)) < len(files):
        raise items.error("files must name at least one file, and none twice.")
    return Design(
        files=files,
        separator=items.text("separator", "|"),
        credit=declared_credit(items),
        seed=items.integer("seed", 1),
        epochs=analysis["epochs"],
        rule=analysis["rule"],
        read_truncated=analysis["read_truncated"],
        prompts=settings.table("prompt").only("plain", "with_choices"),
        judge=_read_judge(study, models) if "judge" in settings else None,
    )


def _read_judge(study: Study, models: list[Model]) -> Judge:
    table = study.settings.table("judge").only("question", "planted_items", "forms", *IDENTITY, *CONNECTION, *PRICES)
    named = Settings({"name": "judge", **table.values}, table.file, table.name)
    model = read_model(named, table, study.edition)
    if model.name in (other.name for other in models):
        raise table.error(f"one of the [[models]] is called {model.name} too. Give the judge another name.")
    forms = table.texts("forms", FORMS)
    if not forms or any("{answer}" not in form for form in forms):
        raise table.error("forms must list texts that each hold {answer}.")
    return Judge(model, table.text("question", JUDGE_QUESTION), table.integer("planted_items", 100, least=1), forms)
