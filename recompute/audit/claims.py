"""Claims files: a printed number and its figure on each row."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from recompute import limits
from recompute.errors import InputError, suggest
from recompute.tabular import read_sheet
from recompute.tabular.sheet import plain_name

COLUMNS = (
    *("figure", "printed", "where", "part", "scale", "tolerance", "exact", "missing", "accepted"),
    *("interval", "level", "known_cause"),
)
# Opens a cell of each row that the kit only guessed. The row checks nothing until somebody takes this away.
UNREVIEWED = "unreviewed"


@dataclass(frozen=True)
class Claim:
    figure: str
    printed: str
    where: str = ""
    part: str = ""
    scale: str = ""
    tolerance: str = ""
    exact: str = ""
    missing: str = ""
    accepted: str = ""
    interval: str = ""
    level: str = ""
    # Why it may differ, as an importer or an author knows it.
    known_cause: str = ""
    # The file and line that hold the claim, and the study whose claims file that is.
    place: str = "claim"
    study: str | None = None
    # The table, column and row that it shares with other claims, each as "an id|what to call it".
    groups: tuple[str, ...] = ()

    @property
    def is_sql(self) -> bool:
        return re.match(r"\(*\s*(select|with|from)\b(?!\.)", self.figure, re.IGNORECASE) is not None


def unguarded(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from taking text such as +1.7 for a formula."""
    return re.sub(r"^'(?=[=+\-@＝＋－＠])", "", cell)


def read_claims(file: Path, *, shown_as: str | None = None, study: str | None = None) -> list[Claim]:
    sheet = read_sheet(file, [["figure"], ["printed"]], shown_as=shown_as, as_displayed=True)
    for title in map(plain_name, sheet.header):
        # Other columns are the user's own, but a misspelt one would be ignored in silence.
        if title not in COLUMNS and (hint := suggest(title, COLUMNS, closeness=0.8)).startswith("Did"):
            raise InputError(f"{sheet.path}: a claims file has no column called {title}. {hint}")
    places = {name: place for name in COLUMNS if (place := sheet.column(name)) is not None}
    claims = []
    for number, cells in sheet.rows:
        given: dict[str, Any] = {name: unguarded(cells[place]) for name, place in places.items()}
        claims.append(Claim(**given, place=sheet.place(number), study=study))
        if len(claims) > limits.CLAIMS:
            raise InputError(f"{sheet.path}: more than the limit of {limits.CLAIMS:,} claims.")
    return claims
