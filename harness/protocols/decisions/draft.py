"""A new decisions study: the shipped cases, with our own packets, variants and consistent claims added."""

import csv
import io
from importlib import resources
from pathlib import Path

from harness.protocols.decisions.cases import FOLDER, OPTIONAL_TABLES, REQUIRED_TABLES
from harness.protocols.decisions.packets import whole_evidence
from harness.protocols.drafts import Draft, InitOptions, usd_cap_line
from harness.server.backends import DEFAULT_PAIR
from recompute.errors import InputError
from recompute.format.schema import standard_json
from recompute.format.tables import Row, table_text

ADDITIONS = Path(__file__).parent / "starter"
SHIPPED_CASES = "corpus/jev_science"
DECLARATION = """\
# The cases are the tables in cases/ and the SQL in derivations/. Edit them and this file, then: harness freeze
title = "Scientific decisions on balanced cases"
methods = ["decisions"]
limits = [
  "The packets, their variants and the consistent claims are model-written, and their references model-labelled.",
  "These are not the packets of Deng, Fan, Zhang and Xie, so the scores are not comparable with their Table 1.",
]

[decisions]
repeats = 5

[plan]
seed = 1  # orders the packets within each repeat
# Credit for the cases. Change it if you replace them.
source = "Facts from Deng, Fan, Zhang and Xie, github.com/bydeng01/scientific-decision-eval; model-written text and SQL"
license = "Apache-2.0"

[run]  # always one request at a time, with no retries
timeout_seconds = 300
token_cap = {token_cap:_}
{usd_cap}
{models}"""
TOKENS_PER_MODEL = 1_000_000


def draft(options: InitOptions) -> Draft:
    if options.items:
        raise InputError(f"A decisions study takes no --items. Run init without it, then edit the tables in {FOLDER}/.")
    models, shipped = options.models(*DEFAULT_PAIR), _shipped_cases()
    tables = {
        name: _read(shipped / f"{name}.csv") + _read(ADDITIONS / f"{name}.csv")
        for name in (*REQUIRED_TABLES, *OPTIONAL_TABLES)
    }
    for rule in tables["rules"]:
        rule["passage"] = whole_evidence([row for row in tables["passages"] if row["case"] == rule["case"]])
    files: dict[str, str | Path] = {
        f"{FOLDER}/{name}.csv": table_text(standard_json(name), rows) for name, rows in tables.items()
    }
    files |= {f"derivations/{path.name}": path for path in (shipped / "derivations").glob("*.sql")}
    declaration = DECLARATION.format(
        token_cap=TOKENS_PER_MODEL * len(models),
        usd_cap=usd_cap_line(models),
        models="\n".join(model.table() for model in models),
    )
    return Draft(declaration, files)


def _shipped_cases() -> Path:
    """The cases stand once, in the shipped package: inside the wheel, or at the root of a checkout."""
    root = Path(str(resources.files("harness"))).parent
    in_wheel = root / "recompute" / "shipped" / SHIPPED_CASES
    folder = in_wheel if in_wheel.is_dir() else root / SHIPPED_CASES
    if not folder.is_dir():
        raise InputError(f"{folder}: the shipped cases are missing. Install recompute-kit again.")
    return folder


def _read(path: Path) -> list[Row]:
    return list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8")))) if path.exists() else []
