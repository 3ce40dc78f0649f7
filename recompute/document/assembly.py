"""From what a reader found to a document: each table gets its caption, its number and the headings above it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, takewhile
from pathlib import Path

from recompute.document.grid import Grid
from recompute.document.model import Document, Paragraph, Table, Unread
from recompute.document.tabulation import table_of
from recompute.document.text import Place, Run, extent

Found = Paragraph | Grid | Unread

CAPTION = re.compile(
    r"(?:(?:Supplementary|Extended Data|Appendix) )?(?:Table|TABLE|Tab\.) ?"
    r"(?P<number>(?:[A-Z]\.?)?\d{1,4}(?:\.\d{1,3})?|[IVXL]{1,7})(?:\s*[:.|—–-]\s*|\s+(?![a-z])|$)"
)
_FOOTNOTE = re.compile(r"[*∗†‡§¶]|Notes?\b|Abbreviations?\b|(?:Values|Data|Numbers|Error bars|Bold\w*) ")
MOST_FOOTNOTES = 6
_ROMAN = {"I": 1, "V": 5, "X": 10, "L": 50}


def assemble(path: Path, found: Iterable[Found]) -> Document:
    every = list(found)
    blocks = [block for block in every if not isinstance(block, Unread) and _has_content(block)]
    _attach_captions([block for block in blocks if isinstance(block, Grid) or block.text])
    grids = [block for block in blocks if isinstance(block, Grid)]
    lost = _lone_captions(blocks, {block.number for block in every if isinstance(block, Grid)})
    unread = [block for block in every if isinstance(block, Unread)]
    unread += [Unread(place, f"Table {number} has no rows that can be read") for number, place in lost.items()]
    title = next((block.text for block in blocks[:1] if isinstance(block, Paragraph) and block.level == 1), "")
    return Document(path, tuple(_with_tables(blocks, iter(_numbers(grids, set(lost))))), tuple(unread), title)


def _with_tables(blocks: Sequence[Paragraph | Grid], numbers: Iterator[int | str]) -> Iterator[Paragraph | Table]:
    headings: dict[int, str] = {}
    for at, block in enumerate(blocks):
        if isinstance(block, Paragraph) and block.level:
            headings = {level: text for level, text in headings.items() if level < block.level}
            headings[block.level] = block.text
        if isinstance(block, Grid):
            table = table_of(block, next(numbers), tuple(headings.values()))
            yield replace(table, footnotes=_footnotes(blocks[at + 1 : at + 1 + MOST_FOOTNOTES]))
        else:
            yield block


def relocated(found: Iterable[Found], move: Callable[[Place], Place]) -> list[Found]:
    """What was read from a text that is only part of a file, with its places in that file."""

    def moved(runs: Sequence[Run]) -> tuple[Run, ...]:
        return tuple(Run(run.text, move(run.place), run.role, run.is_bold) for run in runs)

    done: list[Found] = []
    for block in found:
        if isinstance(block, Paragraph):
            done.append(replace(block, runs=moved(block.runs)))
        elif isinstance(block, Grid):
            rows = [[replace(slot, runs=moved(slot.runs)) for slot in row] for row in block.rows]
            done.append(replace(block, place=move(block.place), rows=rows))
        else:
            done.append(replace(block, place=move(block.place)))
    return done


def caption_of(text: str) -> tuple[int | str | None, str]:
    """The number that a caption opens with, if any, and its words."""
    if not (match := CAPTION.match(text)):
        return None, text
    number, words = match["number"], text[match.end() :]
    if set(number) <= set(_ROMAN):
        values = [_ROMAN[letter] for letter in number]
        return sum(-a if a < b else a for a, b in zip(values, [*values[1:], 0], strict=True)), words
    return int(number) if number.isdecimal() else number, words


def _footnotes(following: Sequence[Paragraph | Grid]) -> str:
    texts = (block.text if isinstance(block, Paragraph) and not block.level else "" for block in following)
    return " ".join(takewhile(_FOOTNOTE.match, (text for text in texts if not CAPTION.match(text))))


def _has_content(block: Paragraph | Grid) -> bool:
    if isinstance(block, Grid):
        return any(slot.runs for row in block.rows for slot in row)
    return any(run.text.strip() for run in block.runs)


def _attach_captions(blocks: Sequence[Paragraph | Grid]) -> None:
    """A caption between two tables goes to the side that the document's other captions take."""
    captions = {
        at: caption
        for at, block in enumerate(blocks)
        if isinstance(block, Paragraph) and (caption := caption_of(block.text))[0] is not None
    }
    grids = {at: block for at, block in enumerate(blocks) if isinstance(block, Grid)}
    for grid in grids.values():
        if grid.number is None:
            grid.number, grid.caption = caption_of(grid.caption)
    waiting = {at: grid for at, grid in grids.items() if grid.number is None}
    for side in sorted((-1, 1), key=lambda side: -sum(at + side in captions for at in waiting)):
        for at, grid in waiting.items():
            if grid.number is None and at + side in captions:
                grid.number, grid.caption = captions.pop(at + side)


def _lone_captions(blocks: Sequence[Paragraph | Grid], numbers: set[int | str | None]) -> dict[int | str, Place]:
    """Those whose table was not found, as when it is a picture."""
    lost: dict[int | str, Place] = {}
    for block in (block for block in blocks if isinstance(block, Paragraph) and not block.level):
        number, _ = caption_of(block.text)
        if number is not None and number not in numbers:
            lost.setdefault(number, extent(block.runs, block.runs[0].place))
    return lost


def _numbers(grids: Sequence[Grid], lost: set[int | str]) -> list[int | str]:
    """A table whose place is another's number comes after all the rest."""
    taken = {grid.number for grid in grids} | lost
    spare = (number for number in count(len(grids) + 1) if number not in taken)
    return [
        grid.number if grid.number is not None else next(spare) if place in taken else place
        for place, grid in enumerate(grids, 1)
    ]
