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

    # One thread watches every statement, since starting a thread takes longer than most of them do.
    _patrol: ClassVar[threading.Thread | None] = None
    _running: ClassVar[set["Watchdog"]] = set()
    _lock: ClassVar[threading.Lock] = threading.Lock()

    def __init__(self, where: str, seconds: float, interrupt: Callable[[], None], tidy: Callable[[], None]) -> None:
        self.complaint: str | None = None
        self._where, self._seconds, self._interrupt, self._tidy = where, seconds, interrupt, tidy
        self._deadline = time.monotonic() + seconds
        self._ceiling = _peak_bytes() + limits.memory_bytes() + 256 * limits.MIB

    def __enter__(self) -> Self:
        with self._lock:
            self._running.add(self)
            if not (Watchdog._patrol and Watchdog._patrol.is_alive()):
                Watchdog._patrol = threading.Thread(target=self._watch_all, daemon=True)
                Watchdog._patrol.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._running.remove(self)

    @classmethod
    def _watch_all(cls) -> None:
        while True:
            time.sleep(POLL_SECONDS)
            with cls._lock:
                if not cls._running:
                    cls._patrol = None
                    return
                for watchdog in cls._running:
                    watchdog._check()

    def _check(self) -> None:
        is_late = time.monotonic() > self._deadline
        if self.complaint:
            self._interrupt()
            if is_late and Watchdog.last_resort:
                self._tidy()
                Watchdog.last_resort(self.complaint)
        elif _peak_bytes() > self._ceiling:
            self._stop(OUT_OF_MEMORY, grace=5 * POLL_SECONDS)
        elif is_late:
            self._stop(f"stopped after {self._seconds:.3g} s. RECOMPUTE_SQL_SECONDS raises the limit.", GRACE_SECONDS)

    def _stop(self, cause: str, grace: float) -> None:
        self.complaint, self._deadline = f"{self._where}: {cause}", time.monotonic() + grace
        self._interrupt()


def _peak_bytes() -> int:
    if sys.platform == "win32":
        return 0
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
