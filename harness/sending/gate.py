"""Keeps calls away from a server that may turn them down, since a refused call is never sent again."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator

from harness.console import say
from harness.errors import Stopped
from harness.sending.calls import Outcome
from harness.sending.halting import cause_of

# How long to pause when a busy server does not say.
PAUSE_SECONDS = {"http_429": 15.0, "http_503": 15.0, "http_529": 2.0}
LONGEST_WAIT_SECONDS = 120
# A rate limit that is met again and again would eat the plan a few calls at a time.
FREE_PAUSES = 3
CALLS_PER_PAUSE = 100


class Gate:
    """One model's calls go one at a time at the start and after a pause, until one of them has got through."""

    def __init__(self, model: str, stopping: threading.Event) -> None:
        self._model = model
        self._stopping = stopping
        self._alone = threading.Lock()
        self._is_open = False
        self._resume_at = 0.0
        self._paused_for: str | None = None
        self._calls = 0
        self._rate_pauses = 0

    @contextlib.contextmanager
    def turn(self, keep_pace: Callable[[], None]) -> Iterator[bool]:
        """Waits until a call may leave, and tells whether it goes alone.

        The gate may shut while a call waits for its pace, and those that waited at the gate must not leave together.
        """
        while True:
            if self._is_open:
                keep_pace()
                if self._is_open:
                    yield False
                    return
            with self._alone:
                if not self._is_open:
                    while (wait := self._resume_at - time.monotonic()) > 0 and not self._stopping.wait(wait):
                        pass
                    keep_pace()
                    yield True
                    return

    def reason_to_stop(self, outcome: Outcome, resume_at: float, *, was_alone: bool) -> Stopped | None:
        """Take in a call's outcome, under the runner's lock. `resume_at` is what Retry-After has asked for."""
        status, now = outcome.status, time.monotonic()
        self._calls += 1
        is_asked = resume_at > max(self._resume_at, now - 1)
        if status not in PAUSE_SECONDS and not is_asked:
            if was_alone and self._resume_at <= now:
                self._is_open, self._paused_for = True, None
            return None
        is_new = self._is_open or was_alone
        self._is_open = False
        self._resume_at = max(self._resume_at, resume_at if is_asked else now + PAUSE_SECONDS[status])
        self._rate_pauses += is_new and status == "http_429"
        refused, wait = f"{self._model} answered {cause_of(outcome)}", self._resume_at - now
        advice = "Wait, or lower requests_per_minute." if status == "http_429" else "Wait until the server is ready."
        if wait > LONGEST_WAIT_SECONDS:
            return Stopped(f"{refused}, and asks for no calls in the next {wait:,.0f} seconds.")
        if was_alone and self._paused_for == status:
            return Stopped(f"{refused}, again after a pause. {advice}")
        if self._calls == 1 and not is_asked and status != "http_529":
            return Stopped(f"{refused}. {advice}")
        if self._rate_pauses > FREE_PAUSES + self._calls // CALLS_PER_PAUSE:
            return Stopped(f"{refused}, and has done so {self._rate_pauses} times. Lower requests_per_minute.")
        if is_new:
            self._paused_for = status
            if wait >= 1:
                say(f"{refused}. Pausing its calls for {wait:,.0f} seconds.")
        return None
