"""Plain text, and the tables that are typed in it: with borders, with tabs, or lined up with spaces."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from recompute.document import latex
from recompute.document.assembly import CAPTION, Found
from recompute.document.columns import grouped
from recompute.document.drawn import RULE, TypedLine, table_at, with_headers_freed
from recompute.document.grid import Grid
from recompute.document.model import Paragraph
from recompute.document.source import SourceText
from recompute.document.text import Run, RunRole

# As Pandoc tells maths from money: no space inside either dollar sign, and no digit after the second.
_EMBEDDED = re.compile(
    r"\[(?P<mark>scan:[^\]\n]{1,500})\]|\$\$(?P<display>[^$]{1,5000})\$\$|(?<=[\d$])\^(?P<note>[a-z])\b"
    r"|(?<![\\\w])\$(?![\s/])(?P<maths>(?:[^$\n\t|]|(?<=\\)\$){1,500}?)(?<![\s\\(])\$(?!\d)"
)
_HEADING = re.compile(r"(?:(?P<number>[A-Z\d]\d?(?:\.\d\d?)+|\d\d?)\.? )?[A-Z][^\t]{0,90}[^\W\d]")


def read_text(path: Path) -> list[Found]:
    source = SourceText.read(path)
    return latex.typeset(source) if "\\documentclass" in source.text else blocks_of_text(source, 0, len(source.text))


def blocks_of_text(source: SourceText, start: int, end: int) -> list[Found]:
    runs: list[Run] = []
    for match in _EMBEDDED.finditer(source.text, start, end):
        runs += source.runs(start, match.start())
        if match["maths"]:
            runs += latex.maths(source, *match.span("maths"))
        else:
            role = RunRole.COMMENT if match["mark"] else RunRole.RAISED if match["note"] else RunRole.ASIDE
            runs += source.runs(*match.span(match.lastgroup or 0), role)
        start = match.end()
    found: list[Found] = []
    for part in _parts([*runs, *source.runs(start, end)], needs_borders=False):
        found += [part] if isinstance(part, Grid) else _paragraphs(part)
    return found


def blocks_of_code(runs: Sequence[Run], *, needs_borders: bool = False) -> list[Found]:
    """A table in a block of code is a table, and takes the lines straight above it as its title."""
    found: list[Found] = []
    title = ""
    for part in _parts([replace(run, role=RunRole.TEXT) for run in runs], needs_borders=needs_borders):
        if isinstance(part, Grid):
            found.append(replace(part, caption=title))
            title = ""
        else:
            found.append(Paragraph(tuple(replace(run, role=RunRole.ASIDE) for line in part for run in line.runs)))
            above = "\n".join(line.text.strip(" *=#-:") for line in part).split("\n\n")[-1].split("\n")
            title = " ".join(above).strip() if len(above) <= 3 else ""
    return found


def _parts(runs: Sequence[Run], *, needs_borders: bool) -> Iterator[Grid | list[TypedLine]]:
    lines = [TypedLine([])]
    for run in runs:
        for piece in re.finditer(r"[^\n]*\n|[^\n]+", run.text):
            lines[-1].runs.append(run.cut(*piece.span()))
            lines += [TypedLine([])] * piece[0].endswith("\n")
    lines = with_headers_freed(lines)
    at = start = 0
    while at < len(lines):
        grid, first, stop = table_at(lines, at, start, needs_borders=needs_borders)
        if grid:
            yield from (lines[start:first], grid)
            start = stop
        at = stop
    yield lines[start:]


def _paragraphs(lines: Sequence[TypedLine]) -> Iterator[Paragraph]:
    texts = ["", *(line.text.strip() for line in lines), "."]
    levels = [_level(*texts[at : at + 3]) for at in range(len(lines))]

    def goes_on(_: list[int], at: int) -> bool:
        return bool(texts[at + 1]) and not (levels[at] or levels[at - 1] or CAPTION.match(lines[at].text))

    for places in grouped(range(len(lines)), goes_on):
        yield Paragraph(tuple(run for at in places for run in lines[at].runs), levels[places[0]])


def _level(before: str, line: str, after: str) -> int:
    """A short line with no full stop that stands apart is a heading."""
    heading = _HEADING.fullmatch(line)
    stands_apart = (not before or before[-1] in ".:?!") and (
        not after or RULE.fullmatch(after) or len(line.split()) <= 7
    )
    if not heading or not stands_apart or ". " in line[6:] or CAPTION.match(line):
        return 0
    return 1 + (heading["number"] or "").count(".")
