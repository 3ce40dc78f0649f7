"""The entry point: turns every expected failure into one message and an exit code."""

import io
import sqlite3
import sys
from typing import NoReturn

from harness.console import say
from harness.errors import Interrupted, Stopped
from recompute.errors import InputError, needs_extra

RESUME = "Every recorded reply is kept. Run the same command to resume."


def main(arguments: list[str] | None = None) -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with needs_extra("harness", "The harness"):
            import httpx  # noqa: F401
        from harness.cli.commands import app

        app(arguments, prog_name="harness")
    except InputError as error:
        _fail(str(error), 2)
    except Stopped as error:
        _fail(f"Stopped: {error}\n{RESUME}", 130 if isinstance(error, Interrupted) else 1)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.", 2)
    except sqlite3.OperationalError as error:
        _fail(f"The journal's index cannot be kept in the temporary folder: {error}.\n{RESUME}", 2)
    sys.exit(0)


def _fail(message: str, code: int) -> NoReturn:
    say(message)
    sys.exit(code)
