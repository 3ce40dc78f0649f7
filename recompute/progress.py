"""What the kit is doing now. The command line shows it when work takes long; a library user sees nothing."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

QUIET_SECONDS = 2.0
LOG_EVERY_SECONDS = 15.0

_steps: list[tuple[str, Callable[[], float]]] = []
_screen = threading.Lock()
_is_drawn = threading.Event()


@contextmanager
def step(label: str, percent_done: Callable[[], float] = lambda: -1) -> Iterator[None]:
    entry = (label, percent_done)
    _steps.append(entry)
    try:
        yield
    finally:
        with _screen:
            _steps.remove(entry)
            # Results are printed between steps, and must find the line empty.
            if _is_drawn.is_set():
                _is_drawn.clear()
                print("\r\x1b[K", end="", file=sys.stderr, flush=True)


@contextmanager
def shown(clean: Callable[[str], str]) -> Iterator[None]:
    """On a terminal, one line that is redrawn. Elsewhere, a line now and then."""
    is_terminal, start, finished = sys.stderr.isatty(), time.monotonic(), threading.Event()

    def tick() -> None:
        while not finished.wait(0.2 if is_terminal else LOG_EVERY_SECONDS):
            with _screen:
                if _steps and (seconds := time.monotonic() - start) > QUIET_SECONDS:
                    label, percent_done = _steps[-1]
                    line = f"{seconds:.0f} s: {clean(label)[-60:]}" + (
                        f", {done:.0f}%" if (done := percent_done()) > 0 else ""
                    )
                    print(f"\r{line}\x1b[K" if is_terminal else f"{line}\n", end="", file=sys.stderr, flush=True)
                    if is_terminal:
                        _is_drawn.set()

    threading.Thread(target=tick, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
