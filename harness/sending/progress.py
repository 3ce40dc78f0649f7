"""A line that shows how far a run has come, with its failures and spend."""

import sys
import time
from collections import Counter

from harness.console import say, write
from harness.sending.budget import Spend
from recompute.errors import plural


def describe_failures(statuses: Counter[str]) -> str:
    failures = [(status, number) for status, number in statuses.most_common() if status != "ok"]
    causes = ", ".join(f"{number:,} {status}" for status, number in failures)
    return f"{sum(number for _, number in failures):,} failed" + (f" ({causes})" if causes else "")


class Progress:
    """Redrawn in place on a terminal; a line every few seconds in a log."""

    def __init__(self, label: str, total: int | None, statuses: Counter[str]) -> None:
        self.statuses = statuses
        self._label = label
        self._total = total
        self._is_live = sys.stderr.isatty()
        self._shown_at = time.monotonic()

    def show(self, spent: Spend, *, is_final: bool = False) -> None:
        if not is_final and time.monotonic() - self._shown_at < (0.2 if self._is_live else 10):
            return
        self._shown_at = time.monotonic()
        statuses = Counter(dict(self.statuses))
        done = statuses.total()
        calls = plural(done, "call") if self._total is None else f"{done:,} of {plural(self._total, 'call')}"
        line = f"{self._label}: {calls}, {describe_failures(statuses)}; spent {spent}"
        if self._is_live:
            write(f"\r{line}\x1b[K" + "\n" * is_final)
        else:
            say(line)
