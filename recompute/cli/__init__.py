"""The `recompute` command."""

import io
import os
import signal
import sys
from importlib import import_module
from typing import Annotated

import typer

from recompute import progress
from recompute.cli.exits import NO_VERDICT, exiting
from recompute.engine.watchdog import Watchdog
from recompute.output.terminal import say
from recompute.output.text import for_terminal

# By module. Importing and building them all would add a quarter to a short command.
COMMANDS = {
    "auditing": ("audit", "check"),
    "scanning": ("scan",),
    "reading": ("figures", "tables", "sql", "explain"),
    "reporting": ("report",),
    "packaging": ("example", "seal", "metadata"),
    "importing": ("import",),
}


def app_for(command: str = "") -> typer.Typer:
    """With the module of this command alone, or with all if there is no such command."""
    app = typer.Typer(
        help="Check published model-evaluation numbers against the raw rows behind them.\n\n"
        "Start with: recompute example demo && recompute audit demo",
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for module in [name for name, own in COMMANDS.items() if command in own] or COMMANDS:
        app.add_typer(import_module(f"{__name__}.{module}").app)
    return app


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"recompute-kit {version('recompute-kit')}")
        raise typer.Exit


def _options(
    _: Annotated[bool, typer.Option("--version", help="Show the version and exit.", callback=_print_version)] = False,
) -> None:
    pass


def _abandon(complaint: str) -> None:
    say(complaint, "red")
    os._exit(NO_VERDICT)


def main(app: typer.Typer | None = None) -> None:
    app = app or app_for(*sys.argv[1:2])
    # Leaving by an exception lets temporary files and half-made imports be removed.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Studies share the interpreter, and by default a thread back from a query waits 5 ms for its turn.
    sys.setswitchinterval(0.0002)
    Watchdog.last_resort = _abandon
    with exiting(), progress.shown(for_terminal):
        app()
