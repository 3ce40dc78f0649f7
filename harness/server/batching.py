"""Dynamic batching, as production servers do it: whatever is queued when the model comes free is one batch."""

import queue
import threading
from concurrent.futures import Future
from dataclasses import dataclass

from harness.providers.prompts import Prompt
from harness.server.backends import Backend, Scores


@dataclass(frozen=True)
class Scored:
    scores: Scores
    input_tokens: int
    batch_size: int


class Batcher:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._queue: queue.SimpleQueue[tuple[Prompt, Future[Scored]]] = queue.SimpleQueue()
        threading.Thread(target=self._work, daemon=True).start()

    def score(self, prompt: Prompt) -> Scored:
        future: Future[Scored] = Future()
        self._queue.put((prompt, future))
        return future.result()

    def _work(self) -> None:
        while True:
            waiting = [self._queue.get()]
            while len(waiting) < self._backend.max_batch and not self._queue.empty():
                waiting.append(self._queue.get())
            self._answer(waiting)

    def _answer(self, waiting: list[tuple[Prompt, Future[Scored]]]) -> None:
        """A prompt that the model cannot take fails alone, and no failure ends the thread."""
        batch = []
        for prompt, future in waiting:
            try:
                batch.append((prompt, future, self._backend.count_tokens(prompt)))
            except Exception as error:
                future.set_exception(error)
        try:
            every = self._backend.score([prompt for prompt, _, _ in batch]) if batch else []
            scored = list(zip(batch, every, strict=True))
        except Exception as error:
            for _, future, _ in batch:
                future.set_exception(error)
            return
        for (_, future, tokens), scores in scored:
            future.set_result(Scored(scores, tokens, len(batch)))
