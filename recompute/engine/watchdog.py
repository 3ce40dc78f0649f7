"""Stops SQL that runs away. DuckDB's own memory limit does not count what a single expression allocates."""

import sys
import threading
import time
from collections.abc import Callable
from typing import ClassVar, Self

from recompute import limits

POLL_SECONDS = 0.05
GRACE_SECONDS = 2.0
OUT_OF_MEMORY = "ran out of memory. RECOMPUTE_MEMORY_GIB raises the limit."


class Watchdog:
    # Called with the complaint when a statement ignores its interruption. Only a program that owns its process,
    # as the command line does, may set this to end the process.
    last_resort: ClassVar[Callable[[str], None] | None] = None

    def __init__(self, where: str, seconds: float, interrupt: Callable[[], None], tidy: Callable[[], None]) -> None:
        self.complaint: str | None = None
        self._where, self._seconds, self._interrupt, self._tidy = where, seconds, interrupt, tidy
        self._finished = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._finished.set()
        self._thread.join()

    def _watch(self) -> None:
        deadline = time.monotonic() + self._seconds
        ceiling = _peak_bytes() + limits.memory_bytes() + 256 * limits.MIB
        while not self._finished.wait(POLL_SECONDS):
            if _peak_bytes() > ceiling:
                return self._stop(OUT_OF_MEMORY, grace=5 * POLL_SECONDS)
            if time.monotonic() > deadline:
                return self._stop(
                    f"stopped after {self._seconds:.3g} s. RECOMPUTE_SQL_SECONDS raises the limit.", GRACE_SECONDS
                )

    def _stop(self, cause: str, grace: float) -> None:
        self.complaint = f"{self._where}: {cause}"
        give_up = time.monotonic() + grace
        self._interrupt()
        while not self._finished.wait(POLL_SECONDS):
            self._interrupt()
            if time.monotonic() > give_up and Watchdog.last_resort:
                self._tidy()
                Watchdog.last_resort(self.complaint)


def _peak_bytes() -> int:
    if sys.platform == "win32":
        return 0
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
