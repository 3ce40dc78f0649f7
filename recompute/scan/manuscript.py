"""A manuscript as plain lines, each of which knows its section and its table."""

import re
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, groupby
from pathlib import Path

from recompute.errors import InputError
from recompute.limits import MANUSCRIPT_BYTES
from recompute.package.files import read_text
from recompute.scan.latex import from_latex, included_files
from recompute.scan.markup import END_MARK, HEADING, MARK, from_markdown, from_text

MARKDOWN, LATEX = (".md", ".markdown", ".qmd", ".rmd", ".mdx"), (".tex", ".ltx", ".latex")
TO_CONVERT = (".pdf", ".docx", ".doc", ".odt", ".rtf", ".html", ".htm", ".ipynb")

Span = tuple[int, int]

_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
_CAPTION = re.compile(r"(table [a-z]?\d+)[:.]", re.IGNORECASE)


def words(text: str) -> list[str]:
    """Text is compared by these, so that case, punctuation and emphasis do not matter."""
    return [word.lower() for word in _WORD.findall(text)]


@dataclass(frozen=True)
class Line:
    number: int
    start: int
    text: str
    # The first line of its paragraph or table.
    block: int = 0
    # The headings above it, outermost first, then the name that a caption gives its table.
    sections: tuple[str, ...] = ()
    # Of a table's row: each column's title, and its denominator where the header gives one, as `/50` does.
    columns: tuple[str, ...] = ()
    denominators: tuple[str, ...] = ()

    @cached_property
    def tabs(self) -> list[int]:
        return [self.start + tab.start() for tab in re.finditer("\t", self.text)]

    @cached_property
    def label(self) -> str:
        """A row's first cell."""
        return readable(self.text.partition("\t")[0])[:200] if self.tabs else ""


def readable(text: str) -> str:
    return " ".join(re.sub(rf'{MARK}[^{END_MARK}]*{END_MARK}?|[\ue000-\ue00f"“”]', " ", text).split())


class Manuscript:
    def __init__(self, path: Path, source: str) -> None:
        self.path = path
        source = re.sub(r"[\ue000-\ue00f\u00ad\u200b\u2060]", "", source)
        source = re.sub(r"(?![0-9])\d", lambda digit: str(int(digit[0])), source)
        suffix = path.suffix.lower()
        is_latex = suffix in LATEX or (suffix not in MARKDOWN and "\\documentclass" in source)
        self.included = included_files(source) if is_latex else []
        plain = from_latex(source) if is_latex else from_markdown(source) if suffix in MARKDOWN else from_text(source)
        plain = re.sub(r"(?<=\d)[\u2009\u202f\u00a0'’](?=\d{3}(?!\d))", ",", plain)
        plain = re.sub(r"(?<=\d)·(?=\d)", ".", plain)
        texts = [re.sub(r" ?\t ?", "\t", re.sub(r"[^\S\t]+", " ", line).strip(" ")) for line in plain.split("\n")]
        self.text = "\n".join(texts)
        self._starts = list(accumulate((len(text) + 1 for text in texts), initial=0))
        self.lines = _with_tables(_with_sections(texts, self._starts))
        self._found: dict[tuple[str, ...], list[Span]] = {}

    def line_at(self, position: int) -> Line:
        return self.lines[bisect_right(self._starts, position) - 1]

    def find(self, phrase: str) -> list[Span]:
        """Everywhere that these words stand in a row. Only the places of the rarest are tried."""
        wanted = tuple(words(phrase))
        if wanted and wanted not in self._found:
            every, spans, places = self._index
            offset = min(range(len(wanted)), key=lambda at: len(places.get(wanted[at], ())))
            firsts = (place - offset for place in places.get(wanted[offset], ()) if place >= offset)
            self._found[wanted] = [
                (spans[first][0], spans[first + len(wanted) - 1][1])
                for first in firsts
                if every[first : first + len(wanted)] == wanted
            ]
        return self._found.get(wanted, [])

    @cached_property
    def _index(self) -> tuple[tuple[str, ...], list[Span], dict[str, list[int]]]:
        unmarked = re.sub(rf"{MARK}[^{END_MARK}]*", lambda mark: " " * len(mark[0]), self.text)
        matches = list(_WORD.finditer(unmarked))
        every = tuple(match[0].lower() for match in matches)
        places = defaultdict(list)
        for place, word in enumerate(every):
            places[word].append(place)
        return every, [match.span() for match in matches], places


def read_manuscript(path: Path) -> Manuscript:
    if path.suffix.lower() in TO_CONVERT:
        raise InputError(f"{path}: {path.suffix} files are not read. Convert it to text, with pdftotext or pandoc.")
    source = read_text(path, MANUSCRIPT_BYTES)
    if "\0" in source:
        raise InputError(f"{path}: this is not UTF-8 text. Save it again as UTF-8.")
    if not source.strip():
        raise InputError(f"{path}: the file is empty.")
    return Manuscript(path, source)


def _with_sections(texts: list[str], starts: list[int]) -> list[Line]:
    lines: list[Line] = []
    above: dict[int, str] = {}
    sections: tuple[str, ...] = ()
    block = 1
    for number, (text, start) in enumerate(zip(texts, starts, strict=False), 1):
        if level := len(text) - len(text.lstrip(HEADING)):
            above = {outer: title for outer, title in above.items() if outer < level} | {level: readable(text)[:200]}
            sections = tuple(above.values())
        if level or not text:
            block = number
        lines.append(Line(number, start, text, block, sections))
    return lines


def _with_tables(lines: list[Line]) -> list[Line]:
    taken: set[int] = set()
    for is_table, group in groupby(list(lines), key=lambda line: "\t" in line.text):
        rows = list(group)
        if not is_table:
            continue
        first, last = rows[0].number - 1, rows[-1].number - 1
        name: tuple[str, ...] = ()
        for near in (first - 1, first - 2, last + 1, last + 2):
            if 0 <= near < len(lines) and near not in taken and (caption := _CAPTION.match(lines[near].text)):
                taken.add(near)
                name = (caption[1],)
                lines[near] = replace(lines[near], sections=lines[near].sections + name)
                break
        columns, denominators = _header([row.text.split("\t") for row in rows[:4]])
        for row in rows:
            lines[row.number - 1] = replace(
                row, sections=row.sections + name, columns=columns, denominators=denominators
            )
    return lines


def _header(top: list[list[str]]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The titles are those of the fullest row above the first that has a cell which opens with a number."""
    header: list[list[str]] = []
    for cells in top:
        if header and any(re.match(r"[-+−$\[(]?\.?\d", cell) for cell in cells):
            break
        header.append(cells)
    titles = max(header, key=lambda cells: sum(map(bool, cells[1:])))
    denominators = [""] * len(titles)
    for cells in header:
        for place, cell in enumerate(cells[: len(titles)]):
            if over := re.search(r"(?<![\d$])(?:/|out of )(\d[\d,]{0,12})\)?$", cell):
                denominators[place] = over[1]
    return tuple(readable(title)[:200] for title in titles), tuple(denominators)
