"""From nothing to a finished replay study on the local model, with no key: python -m harness.demo DIR"""

import csv
import itertools
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from recompute.format.tables import csv_text

HARNESS = (sys.executable, "-m", "harness")
STARTER = Path(__file__).parent / "protocols" / "replay" / "starter.csv"
MORE_QUEUES = (
    "account",
    "card payments",
    "deliveries",
    "money back",
    "orders",
    "parcels",
    "repairs",
    "returns",
    "sign-in",
    "vouchers",
)
EDITS = {
    'selection = "unselected"': 'selection = "near-cut"',
    "limits = [": 'limits = ["The items are model-written examples, not real traffic.", ',
    "At cut {cut}, ": "At cut {cut}, on items chosen to sit beside it, ",
    "# [calibration]": "[calibration]",
    "# bands": "bands",
    "# items_per_cut = 300": "items_per_cut = 40",
}


def _harness(*arguments: object) -> None:
    print("\n$ harness", *arguments, file=sys.stderr, flush=True)
    if code := subprocess.run([*HARNESS, *map(str, arguments)], check=False).returncode:
        sys.exit(code)


def _write_pool(path: Path) -> None:
    """Every starter message with every queue, so that enough of them land beside a cut."""
    with STARTER.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    states, questions = (dict.fromkeys(column) for column in zip(*rows, strict=True))
    questions |= dict.fromkeys(f'Should this message go to the "{queue}" queue?' for queue in MORE_QUEUES)
    path.write_bytes(csv_text([header, *itertools.product(states, questions)]).encode())


def _study(folder: Path, url: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        _write_pool(pool := Path(scratch) / "messages.csv")
        _harness("init", "replay", folder, "--study", "demo", "--items", pool, "--base-url", url)
    declaration = folder / "corpus" / "demo" / "study.toml"
    text = declaration.read_text(encoding="utf-8")
    for old, new in EDITS.items():
        text = text.replace(old, new)
    declaration.write_bytes(text.encode())
    for command in ("freeze", "check", "calibrate", "run"):
        _harness(command, folder)


def main(folder: Path) -> None:
    print("$ harness serve", file=sys.stderr, flush=True)
    with subprocess.Popen([*HARNESS, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            if not (url := re.search(r"http://\S+", server.stdout.readline())):
                sys.exit(server.wait() or 2)
            _study(folder, url[0])
        finally:
            server.terminate()


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
