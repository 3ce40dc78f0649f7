"""A user's own records, from CSV or JSON Lines."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness.digests import digest
from harness.inputs.files import read_rows
from harness.protocols.grading.records import Record, plain
from recompute.errors import InputError

COLUMNS = ("claim", "quote", "paper", "status")
_SUPPORTED = {"supported", "supports", "support"}
_FLAGS = dict.fromkeys(["true", "yes", "y", "1", "1.0"], True) | dict.fromkeys(["false", "no", "n", "0", "0.0"], False)


def read_record_file(path: Path, source: str) -> Iterator[Record]:
    if not path.is_file():
        raise InputError(f"{path}: there is no such file of records.")
    for row, (line, fields) in enumerate(read_rows(path, COLUMNS)):
        place = f"{path}, line {line}"
        claim, quote, paper, status = (_text(fields, name, place) for name in COLUMNS)
        is_supported = plain(status).rstrip(".") in _SUPPORTED
        if empty := [name for name, text in (("claim", claim), ("paper", paper)) if is_supported and not text]:
            raise InputError(f"{place}: the record is supported, but its {empty[0]} is empty.")
        yield Record(
            source=source,
            split="",
            row=row,
            claim=" ".join(claim.split()),
            quote=" ".join(quote.split()),
            paper=paper,
            paper_id=digest(paper.encode())[:12],
            pack=plain(str(fields.get("pack", ""))),
            is_supported=is_supported,
            is_kept=not is_supported or _is_kept(fields, place),
        )


def _text(fields: dict[str, Any], name: str, place: str) -> str:
    value = "" if fields[name] is None else fields[name]
    if not isinstance(value, str):
        raise InputError(f"{place}: {name} must be text.")
    return value.strip()


def _is_kept(fields: dict[str, Any], place: str) -> bool:
    flag = str(fields.get("kept", True)).strip()
    if flag.lower() not in _FLAGS:
        raise InputError(f"{place}: kept is {flag!r:.40}, but must be true or false.")
    return _FLAGS[flag.lower()]
