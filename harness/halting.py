"""When a failure means that the calls after it would fail too, and the run should stop."""

from collections import Counter

from harness.calls import Outcome
from harness.errors import Stopped
from harness.models import Model

SILENCES = ("timeout", "connection_lost")
MOST_SILENCES = 4
ADVICE = {
    "http_401": "Check the key in {key}.",
    "http_403": "Check the key in {key}.",
    "http_402": "Check the account's credit.",
    "wrong_model": "Pin the exact model, not an alias.",
}


class FailureWatch:
    def __init__(self, most_failures: int) -> None:
        self._most_failures = most_failures
        self._failures: Counter[str] = Counter()
        self._silences: Counter[str] = Counter()

    def reason_to_stop(self, model: Model, outcome: Outcome) -> Stopped | None:
        status, name = outcome.status, model.name
        self._failures[name] = 0 if status == "ok" else self._failures[name] + 1
        self._silences[name] = self._silences[name] + 1 if status in SILENCES else 0
        if status == "ok":
            return None
        cause = status + (f" ({outcome.detail})" if outcome.detail else "")
        if status == "wrong_model" or status in (f"http_{code}" for code in model.api.fatal_statuses):
            advice = ADVICE.get(status, "Check base_url and the model's name.")
            return Stopped(f"{name} answered {cause}. {advice.format(key=model.key_env or 'key_env')}")
        if self._silences[name] >= MOST_SILENCES or self._failures[name] >= self._most_failures:
            return Stopped(f"{self._failures[name]} calls to {name} failed in a row, the last with {cause}.")
        return None
