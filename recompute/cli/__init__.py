"""The `recompute` command."""

import os
import signal
import sys

import typer

from recompute.cli import auditing, packaging, reading, reporting, scanning
from recompute.errors import InputError
from recompute.output.terminal import say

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


def main() -> None:
    # Leaving by an exception lets temporary files and half-made imports be removed.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    try:
        app()
    except InputError as error:
        for message in error.messages:
            say(message, "red")
        sys.exit(2)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
