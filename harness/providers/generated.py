"""Questions for models that generate text: free text, one strict JSON schema, or one token's log-probabilities."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from harness.digests import canonical
from harness.providers.api import Options, Unanswered
from harness.providers.prompts import TEXT, Answer, Choice, Prompt, Question, YesNo
from harness.providers.values import option, parse_json, probability
from recompute.errors import InputError

SCHEMA_SYSTEM = (
    "The user's message is JSON with a state and named questions about it. Answer each from the state alone. "
    "For a question with options, give the name of one option. For any other, give the probability, from 0 to 1, "
    "that the answer is yes. Reply with one JSON object, keyed by the questions' names."
)
TOKEN_SYSTEM = (
    "The user's message is JSON with a state and one question about it. Answer from the state alone, "
    "with the single word yes or no."
)
# Below this, as when a reply opens with a thinking tag, the ratio of yes to no is noise.
LEAST_MASS = 1e-4
# A word that is not listed may be as likely as the last one that is. The other must outweigh that by this much.
LEAST_LEAD = 20
SPACE_MARKS = " \t\r\n▁Ġ"


def system_text(prompt: Prompt, options: Options) -> str | None:
    if options.system is not None or not prompt.questions:
        return options.system
    return TOKEN_SYSTEM if options.uses_logprobs else SCHEMA_SYSTEM


def user_text(prompt: Prompt, options: Options) -> str:
    if not prompt.questions:
        return str(prompt.state)
    if options.uses_logprobs and [type(question) for question in prompt.questions.values()] != [YesNo]:
        raise InputError('study.toml: probability = "logprobs" serves one yes/no question a request. Use "stated".')
    questions = {name: _described(question) for name, question in prompt.questions.items()}
    return canonical({"state": prompt.state, "questions": questions}).decode()


def schema(prompt: Prompt, bounds: Mapping[str, Any]) -> dict[str, Any]:
    """Not every server keeps to the bounds of a probability, so they are checked on arrival too."""
    properties = {
        name: {"type": "string", "enum": list(question.options)}
        if isinstance(question, Choice)
        else {"type": "number", **bounds}
        for name, question in prompt.questions.items()
    }
    return {"type": "object", "properties": properties, "required": sorted(properties), "additionalProperties": False}


def truncated(detail: str, text: str | None, prompt: Prompt) -> Unanswered:
    return Unanswered("truncated", detail, None if prompt.questions or not text else stated_answers(text, prompt))


def stated_answers(text: str | None, prompt: Prompt) -> dict[str, Answer]:
    if not prompt.questions:
        # JSON may spell half of a surrogate pair, which UTF-8 cannot hold.
        return {TEXT: Answer(text=(text or "").encode(errors="backslashreplace").decode())}
    if not text:
        raise Unanswered("malformed", "the reply has no text")
    stated = parse_json(text)
    return {
        name: Answer(choice=option(stated[name], question))
        if isinstance(question, Choice)
        else Answer(probability(stated[name]))
        for name, question in prompt.questions.items()
    }


def token_answers(tokens: Sequence[Mapping[str, Any]] | None, prompt: Prompt) -> dict[str, Answer]:
    """P(yes) / (P(yes) + P(no)) at the first token that is not white space, whichever token was sampled there."""
    first = next((token for token in tokens or () if token["token"].strip()), tokens[0] if tokens else None)
    if first is None or not first.get("top_logprobs"):
        raise Unanswered("no_logprobs", "the reply has no log-probabilities")
    # Different tokens can have the same text, so every entry counts. The sampled one is usually among them.
    entries = list(first["top_logprobs"])
    if all(entry["token"] != first["token"] for entry in entries):
        entries.append(first)
    chances = [(_word(entry), _chance(entry["logprob"])) for entry in entries]
    yes, no = (math.fsum(chance for word, chance in chances if word == wanted) for wanted in ("yes", "no"))
    is_clear = _word(first) in ("yes", "no") or min(yes, no) or yes + no >= LEAST_LEAD * min(c for _, c in chances)
    if yes + no < LEAST_MASS or not is_clear:
        raise Unanswered("malformed", f"the reply starts with {first['token']!r:.80}, and yes and no are both unlikely")
    return {name: Answer(repr(yes / (yes + no))) for name in prompt.questions}


def _word(entry: Mapping[str, Any]) -> str:
    return str(entry["token"]).strip(SPACE_MARKS).lower()


def _chance(logprob: Any) -> float:
    if logprob is None:  # JSON has no spelling for minus infinity.
        return 0.0
    if not float(logprob) <= 1e-3:  # Servers round a certain token to just above 0.
        raise Unanswered("out_of_range", f"a log-probability is {logprob}")
    return math.exp(logprob)


def _described(question: Question) -> dict[str, Any]:
    if isinstance(question, Choice):
        return {"instructions": question.instructions, "options": dict(question.options)}
    return {"instructions": question.instructions}
