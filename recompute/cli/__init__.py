"""The `recompute` command."""

import io
import os
import signal
import sys

import typer

from recompute import progress
from recompute.cli import auditing, packaging, reading, reporting, scanning
from recompute.engine.watchdog import Watchdog
from recompute.errors import InputError
from recompute.output.terminal import say
from recompute.output.text import for_terminal

app = typer.Typer(
    help="Check published model-evaluation numbers against the raw rows behind them.\n\n"
    "Start with: recompute example demo && recompute audit demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (auditing, scanning, reading, reporting, packaging):
    app.add_typer(commands.app)


def _abandon(complaint: str) -> None:
    say(complaint, "red")
    os._exit(2)


def main() -> None:
    # Leaving by an exception lets temporary files and half-made imports be removed.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Studies share the interpreter, and by default a thread back from a query waits 5 ms for its turn.
    sys.setswitchinterval(0.0002)
    Watchdog.last_resort = _abandon
    try:
        with progress.shown(for_terminal):
            app()
    except InputError as error:
        for message in error.messages:
            say(message, "red")
        sys.exit(2)
    except RuntimeError as error:
        # This is how DuckDB reports a Ctrl-C or a SIGTERM that arrives during a query.
        if str(error) != "Query interrupted":
            raise
        sys.exit(130)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
