"""What a local model must provide, and which module provides each."""

import importlib
from collections.abc import Mapping, Sequence
from typing import Protocol

from harness.providers.prompts import Prompt
from recompute.errors import needs_extra

DEFAULT_PORT = 8765
DEFAULT_URL = f"http://127.0.0.1:{DEFAULT_PORT}"
DEFAULT_MODEL = "minilm-l6-int8"

ENTAILMENT_MODEL = "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33"
# Of different families, for the protocols that compare models.
DEFAULT_PAIR = ("google/flan-t5-base", ENTAILMENT_MODEL)

EMBEDDING = "harness.server.embedding"
TORCH = "harness.server.torch_backend"
# Each module has `load(name, threads) -> Backend`, and is imported only when one of its models is served.
LOCAL_MODELS = {
    DEFAULT_MODEL: EMBEDDING,
    "minilm-l6-fp32": EMBEDDING,
    "google/flan-t5-small": TORCH,
    "google/flan-t5-base": TORCH,
    "facebook/bart-large-mnli": TORCH,
    ENTAILMENT_MODEL: TORCH,
    "HuggingFaceTB/SmolLM2-135M-Instruct": TORCH,
    "HuggingFaceTB/SmolLM2-360M-Instruct": TORCH,
}

Scores = Mapping[str, float | Mapping[str, float]]
"""By question: the probability of yes, or of each option."""


class Unanswerable(Exception):
    """The model cannot take this prompt, for instance because it is too long. The client gets a 422."""


class Backend(Protocol):
    """One thread makes all the calls, so a backend needs no locks."""

    max_batch: int

    def count_tokens(self, prompt: Prompt) -> int:
        """Raise Unanswerable rather than cut a prompt short."""

    def score(self, prompts: Sequence[Prompt]) -> list[Scores]:
        """Answer whatever was queued, up to `max_batch` prompts."""


def load_backend(name: str, threads: int) -> Backend:
    """A name that is not listed is offered to the torch backend."""
    module = LOCAL_MODELS.get(name, TORCH)
    with needs_extra("torch" if module == TORCH else "local", f"Serving {name}"):
        load = importlib.import_module(module).load
    backend: Backend = load(name, threads)
    return backend
