"""MiniLM sentence embeddings as a decision model. It judges topical similarity, and nothing subtler.

No noise is added. The int8 file takes its quantisation range over the whole batch, so a reply depends on the requests
that it was batched with. The fp32 file does not.
"""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from harness.providers.prompts import Choice, Prompt, Question
from harness.server.backends import Scores, Unanswerable
from harness.server.wire import as_text
from recompute.errors import InputError

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
FILES = {"minilm-l6-int8": "onnx/model_quantized.onnx", "minilm-l6-fp32": "onnx/model.onnx"}
MOST_TOKENS = 512
MOST_TEXTS = 256
# A logistic regression on the cosine of a message and a queue's name, fitted on 300 Banking77 messages.
SLOPE, INTERCEPT = 11.52, -4.41
QUOTED = re.compile(r'["“]([^"“”]+)["”]')


class Embedding:
    max_batch = 32

    def __init__(self, session: onnxruntime.InferenceSession, tokenizer: Tokenizer) -> None:
        self._session = session
        self._tokenizer = tokenizer
        tokenizer.no_truncation()
        tokenizer.no_padding()

    def count_tokens(self, prompt: Prompt) -> int:
        lengths = [len(self._tokenizer.encode(text).ids) for text in _texts(prompt)]
        if max(lengths) > MOST_TOKENS:
            raise Unanswerable(f"a text has {max(lengths):,} tokens, and this model takes {MOST_TOKENS}")
        if len(lengths) > MOST_TEXTS:
            raise Unanswerable(f"this model takes {MOST_TEXTS - 1} questions and options in a request")
        return sum(lengths)

    def score(self, prompts: Sequence[Prompt]) -> list[Scores]:
        texts = [text for prompt in prompts for text in _texts(prompt)]
        chunks = (texts[start : start + 2 * self.max_batch] for start in range(0, len(texts), 2 * self.max_batch))
        vectors = (vector for chunk in chunks for vector in self._embed(chunk))
        scores: list[Scores] = []
        for prompt in prompts:
            state, answers = next(vectors), {}
            for name, question in prompt.questions.items():
                answers[name] = _probabilities(question, [float(state @ next(vectors)) for _ in _topics(question)])
            scores.append(answers)
        return scores

    def _embed(self, texts: list[str]) -> np.ndarray:
        encoded = [self._tokenizer.encode(text).ids for text in texts]
        ids = np.zeros((len(texts), max(map(len, encoded))), dtype=np.int64)
        mask = np.zeros_like(ids)
        for row, tokens in enumerate(encoded):
            ids[row, : len(tokens)], mask[row, : len(tokens)] = tokens, 1
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        pooled = (self._session.run(None, feed)[0] * mask[..., None]).sum(axis=1)
        return np.asarray(pooled / np.linalg.norm(pooled, axis=1, keepdims=True))


def load(name: str, threads: int) -> Embedding:
    try:
        weights, vocabulary = (hf_hub_download(REPOSITORY, file) for file in (FILES[name], "tokenizer.json"))
    except Exception as error:  # The hub's client raises those of whichever HTTP library it uses.
        raise InputError(f"{REPOSITORY} cannot be downloaded from Hugging Face: {error}") from None
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
    return Embedding(session, Tokenizer.from_file(vocabulary))


def _texts(prompt: Prompt) -> list[str]:
    return [as_text(prompt.state), *(topic for question in prompt.questions.values() for topic in _topics(question))]


def _topics(question: Question) -> list[str]:
    """What the state is compared with: each option, or the phrase that a question quotes, or all of the question."""
    if isinstance(question, Choice):
        return question.wordings
    quoted = QUOTED.search(question.instructions)
    return [quoted[1] if quoted else question.instructions]


def _probabilities(question: Question, cosines: list[float]) -> float | Mapping[str, float]:
    odds = np.exp(SLOPE * np.array(cosines) + INTERCEPT)
    if isinstance(question, Choice):
        return dict(zip(question.options, (odds / odds.sum()).tolist(), strict=True))
    return float(odds[0] / (1 + odds[0]))
