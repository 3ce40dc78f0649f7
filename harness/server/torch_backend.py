"""Entailment and instruction models, read from their logits. Nothing is sampled, padded or cut short."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import torch
import transformers

from harness.providers.prompts import Choice, Prompt, Question
from harness.server.backends import LOCAL_MODELS, Backend, Scores, Unanswerable
from harness.server.torch_prompts import LETTERS, as_prose, hypotheses, instruction
from recompute.errors import InputError

# T5 and DeBERTa-v3 encode distances, not places, so they can read past the 512 tokens that they declare.
RELATIVE_POSITION_TOKENS = 1536

_YES_NO = [["yes", "Yes"], ["no", "No"]]

Encoding = Any


class _Scorer(ABC):
    # One prompt at a time, so that no reply depends on what else was queued.
    max_batch = 1

    def __init__(self, tokenizer: Any, model: Any) -> None:
        self._tokenizer, self._model = tokenizer, model
        config = model.config
        is_relative = config.model_type == "t5" or not getattr(config, "position_biased_input", True)
        declared = min(
            tokenizer.model_max_length, getattr(config, "max_position_embeddings", tokenizer.model_max_length)
        )
        self._max_tokens = RELATIVE_POSITION_TOKENS if is_relative else declared

    @abstractmethod
    def _encode(self, state: object, question: Question) -> list[Encoding]:
        """The input of each forward pass that the question needs."""

    @abstractmethod
    def _logits(self, encodings: list[Encoding], question: Question) -> Any:
        """One logit for each option, or for yes and then no."""

    def count_tokens(self, prompt: Prompt) -> int:
        lengths = [
            int(encoding["input_ids"].shape[1])
            for question in prompt.questions.values()
            for encoding in self._encode(prompt.state, question)
        ]
        if max(lengths) > self._max_tokens:
            raise Unanswerable(f"The input has {max(lengths):,} tokens, and this model reads {self._max_tokens:,}.")
        return sum(lengths)

    def score(self, prompts: Sequence[Prompt]) -> list[Scores]:
        return [{name: self._answer(p.state, question) for name, question in p.questions.items()} for p in prompts]

    def _answer(self, state: object, question: Question) -> float | dict[str, float]:
        with torch.inference_mode():
            shares: list[float] = self._logits(self._encode(state, question), question).double().softmax(0).tolist()
        return dict(zip(question.options, shares, strict=True)) if isinstance(question, Choice) else shares[0]

    def _tokens(self, *texts: str, **options: bool) -> Encoding:
        return self._tokenizer(*texts, truncation=False, verbose=False, return_tensors="pt", **options)


class _Entailment(_Scorer):
    """The state is the premise. Yes is entailment; a choice weighs its options by their log-odds of entailment."""

    def _encode(self, state: object, question: Question) -> list[Encoding]:
        return [self._tokens(as_prose(state), hypothesis) for hypothesis in hypotheses(question)]

    def _logits(self, encodings: list[Encoding], question: Question) -> Any:
        logits = torch.cat([self._model(**encoding).logits for encoding in encodings])
        is_yes = torch.arange(logits.shape[1]) == _entailment_label(self._model.config)
        yes, no = logits[:, is_yes].logsumexp(1), logits[:, ~is_yes].logsumexp(1)
        return yes - no if isinstance(question, Choice) else torch.cat([yes, no])


class _Instruction(_Scorer):
    """The answer is the first token of the reply: yes or no, or an option's letter."""

    def _encode(self, state: object, question: Question) -> list[Encoding]:
        text = instruction(state, question)
        if not self._tokenizer.chat_template:
            return [self._tokens(text)]
        turn = [{"role": "user", "content": text}]
        chat = self._tokenizer.apply_chat_template(turn, tokenize=False, add_generation_prompt=True)
        return [self._tokens(chat, add_special_tokens=False)]

    def _logits(self, encodings: list[Encoding], question: Question) -> Any:
        config = self._model.config
        if config.is_encoder_decoder:
            output = self._model(**encodings[0], decoder_input_ids=torch.tensor([[config.decoder_start_token_id]]))
        else:
            output = self._model(**encodings[0], logits_to_keep=1, use_cache=False)
        answers = [[letter] for letter in LETTERS[: len(question.options)]] if isinstance(question, Choice) else _YES_NO
        return torch.stack([output.logits[0, -1, self._first_tokens(words)].logsumexp(0) for words in answers])

    def _first_tokens(self, words: list[str]) -> list[int]:
        return sorted({self._tokenizer.encode(word, add_special_tokens=False)[0] for word in words})


def _entailment_label(config: Any) -> int | None:
    return next((int(index) for index, label in config.id2label.items() if label.lower() == "entailment"), None)


def load(name: str, threads: int) -> Backend:
    torch.set_num_threads(threads)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        scorer, loader = _kind_of(name, config)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model = loader.from_pretrained(name, dtype=torch.float32, use_safetensors=True, trust_remote_code=False)
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"{name} cannot be loaded: {cause} The local models are {', '.join(LOCAL_MODELS)}.") from None
    return scorer(tokenizer, model.eval())


def _kind_of(name: str, config: Any) -> tuple[type[_Entailment | _Instruction], Any]:
    architecture = (config.architectures or [""])[0]
    if _entailment_label(config) is not None:
        return _Entailment, transformers.AutoModelForSequenceClassification
    if config.is_encoder_decoder and architecture.endswith("ForConditionalGeneration"):
        return _Instruction, transformers.AutoModelForSeq2SeqLM
    if architecture.endswith("ForCausalLM"):
        return _Instruction, transformers.AutoModelForCausalLM
    raise InputError(
        f"{name} is a {architecture or config.model_type}: neither an entailment nor an instruction model."
    )
