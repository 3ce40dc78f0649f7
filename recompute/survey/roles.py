"""What a column's name says of its part in an evaluation. Names only order the trials: values must bear one out."""

import re
from functools import lru_cache

_PATTERNS = {
    "item": r"(.* )?(id|idx|uid|uuid|qid|guid|index)|item|case|sample|example|question|problem|file|file ?name|c 1"
    r"|query|image|instance|patient|key \d",
    "system": r"(.* )?(model|system|method|algo|algorithm|agent|approach|llm|classifier|submission)( name| id)?|arm",
    "task": r"(task|dataset|data set|benchmark|subset|env|language|lang)( name)?",
    "run": r"(random |run )?(seed|fold|run|trial|repeat|rep|repetition|replicate|attempt)( id| idx| index| number)?",
    "score": r"(.* )?(correct|correctness|solved|success|successful|passed|pass|passing|resolved|reward|score|acc"
    r"|accuracy|em|match|win|hit)( .*)?|ok|r|result|grade|verdict|value|outcome",
    "split": r"(.* )?(split|phase|stage|partition|control|status)( .*)?|set|subset",
    "total": r"(.* )?(total|count|n|num|words|tokens|size|attempts|support)( .*)?",
    "filter": r"(.* )?(split|set|subset|phase|stage|partition|status|control|valid|error|failed|excluded?|skipped"
    r"|condition|mode|setting|type|variant)( .*)?|ok",
    "probability": r"(.* )?(prob|probs|proba|probability|probabilities)( .*)?|y score|p|pred score",
    "prediction": r"(.* )?(pred|preds|predict|predicted|prediction|predictions|calc|calculated|hyp|hypothesis|guess"
    r"|extracted|parsed)( .*)?|y ?hat|(model|llm|final|generated) (answer|choice|label)|winner",
    "gold": r"(.* )?(gold|true|truth|gt|ref|reference|references|target|targets|expected|actual|exp|experimental"
    r"|observed|measured)( .*)?|labels?|y|y test|(correct|right) (answer|option|choice|label)|answer key",
    # The gold beside a prediction, and the prediction beside a gold.
    "answer": r"answers?|solution",
    "reply": r"(.* )?(output|outputs|response|responses|completion|generation|reply)",
}
_COMPILED = {role: re.compile(pattern) for role, pattern in _PATTERNS.items()}
_SUBJECT = re.compile(r"(.* )?(model|system|method|task|dataset|benchmark|experiment|run)( name| id| path)?|name")
_ANSWER_KEY = re.compile(r"\b(gold|truth|refs?|references?|labels?|answers?|targets?)\b")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")


@lru_cache(maxsize=2**14)
def spaced(name: str) -> str:
    """`sampleId` and `sample_id` are both `sample id`."""
    return " ".join(_WORD.findall(name)).lower()


@lru_cache(maxsize=2**16)
def plays(name: str, role: str) -> bool:
    """Of a path of keys, the last one counts."""
    return _COMPILED[role].fullmatch(spaced(name.rpartition(".")[2])) is not None


def is_answer_key(path: str) -> bool:
    return _ANSWER_KEY.search(spaced(path)) is not None


def is_subject(name: str) -> bool:
    return _SUBJECT.fullmatch(spaced(name)) is not None
