"""Paragraphs and tables from HTML's elements. Markdown and Word files are told in the same elements."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from recompute.document.assembly import Found
from recompute.document.grid import Grid, Slot
from recompute.document.model import Paragraph
from recompute.document.text import Place, Run, RunRole, plain
from recompute.document.typed import blocks_of_code

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {"p", "div", "li", "ul", "ol", "dl", "dt", "dd", "blockquote", "section", "article", "figure", "figcaption"}
_BLOCKS |= {"header", "footer", "main", "nav", "aside", "details", "summary", "center", "pre", "hr", "body", *_HEADINGS}
_EMPTY = {"br", "hr", "img", "input", "meta", "link", "col", "wbr", "source", "area", "base", "embed", "mspace"}
_UNSEEN = {"script", "style", "template", "annotation", "annotation-xml", "svg", "select", "title", "mphantom"}
_ROLES = {
    "sup": RunRole.RAISED,
    "sub": RunRole.LOWERED,
    "code": RunRole.ASIDE,
    "pre": RunRole.ASIDE,
    "kbd": RunRole.ASIDE,
}
# MathML: the role of each child after the first.
_SCRIPTS = {"msup": [RunRole.RAISED], "msub": [RunRole.LOWERED], "msubsup": [RunRole.LOWERED, RunRole.RAISED]}
# MathML: what an element shows before its content, and between its children.
_BEFORE = {"mfrac": " ", "msqrt": "√", "mroot": "√"}
_BETWEEN = {"mfrac": "⁄", "mfenced": ", ", "mroot": " ", "mtr": " ", "mtable": " "}
_RAISED = re.compile(r"vertical-align:\s*super|(?<!-)top:\s*-0?\.\d+em|(?<![\w-])sup(?:er(?:script)?)?(?![\w-])")
_LOWERED = re.compile(r"vertical-align:\s*sub|(?<![\w-])sub(?:script)?(?![\w-])")
_BOLD = re.compile(r"bold|font-weight:\s*[6-9]00")
_HIDDEN = re.compile(r"display:\s*none|visibility:\s*hidden|katex-html")
DEEPEST = 200


@dataclass
class _Element:
    tag: str
    role: RunRole = RunRole.TEXT
    is_bold: bool = False
    is_hidden: bool = False
    children: int = 0
    # What it shows after its content.
    closing: str = ""


@dataclass
class _OpenTable:
    grid: Grid
    # Where text goes: an open cell or the caption.
    runs: list[Run] | None = None
    caption: list[Run] = field(default_factory=list)
    is_header: list[bool] = field(default_factory=list)
    in_head: bool = False
    # The first row of the open thead, tbody or tfoot.
    group_top: int = 0

    def end_group(self) -> None:
        """A cell spans to the end of its group of rows at most, and that far if its rowspan is 0."""
        rows = self.grid.rows
        for top in range(self.group_top, len(rows)):
            for slot in rows[top]:
                slot.height = min(slot.height or len(rows), len(rows) - top)
        self.group_top = len(rows)


class Flow:
    def __init__(self) -> None:
        self.found: list[Found] = []
        self._open = [_Element("")]
        self._tables: list[_OpenTable] = []
        self._runs: list[Run] = []
        self._level = 0

    def add(self, runs: Iterable[Run]) -> None:
        """Text in the style of the open elements. A run's own role and boldness come first."""
        element = self._open[-1]
        cell = self._tables[-1].runs if self._tables else None
        target = self._runs if cell is None else cell
        for run in () if element.is_hidden else runs:
            role = element.role if run.role is RunRole.TEXT else run.role
            target.append(Run(run.text, run.place, role, run.is_bold or element.is_bold))

    def start(self, tag: str, place: Place, attributes: Mapping[str, str] | None = None) -> None:
        given = attributes or {}
        if tag in _BLOCKS or tag in ("br", "mspace"):
            self._part(tag, place)
            self._level = _HEADINGS.get(tag, 0 if tag in _BLOCKS else self._level)
        if tag in ("td", "th", "tr", "thead", "tbody", "tfoot", "caption") and self._tables:
            self._in_table(tag, given)
        elif tag == "table":
            self._part(tag, place)
            self._tables.append(_OpenTable(Grid(place, has_spans=True)))
        if tag not in _EMPTY and (len(self._open) <= DEEPEST or tag == "table"):
            self._enter(tag, place, given)

    def _enter(self, tag: str, place: Place, given: Mapping[str, str]) -> None:
        outer = self._open[-1]
        looks = " ".join(given.get(name, "") for name in ("style", "class", "mathvariant"))
        scripts = _SCRIPTS.get(outer.tag, [])
        role = scripts[outer.children - 1] if 0 < outer.children <= len(scripts) else _ROLES.get(tag, outer.role)
        if tag in ("span", "a", "small", "font"):
            role = RunRole.RAISED if _RAISED.search(looks) else RunRole.LOWERED if _LOWERED.search(looks) else role
        if outer.children:
            self._show(_BETWEEN.get(outer.tag, ""), place)
        self._show(given.get("open", "(") if tag == "mfenced" else _BEFORE.get(tag, ""), place)
        outer.children += 1
        is_bold = outer.is_bold or tag in ("b", "strong") or bool(_BOLD.search(looks))
        # A table in a closed tab is still a table, so only what is hidden within a cell or a line is left out.
        is_hidden = outer.is_hidden or tag in _UNSEEN or (tag == "span" and bool(_HIDDEN.search(looks)))
        self._open.append(_Element(tag, role, is_bold, is_hidden, closing=given.get("close", ")") * (tag == "mfenced")))

    def _show(self, sign: str, place: Place) -> None:
        self.add([Run(sign, replace(place, span=None))] if sign else [])

    def end(self, tag: str, place: Place) -> None:
        if tag in _BLOCKS:
            self._part(tag, place)
        if self._open[-1].tag == tag:
            self._show(self._open[-1].closing, place)
        self._close(tag)
        if tag == "table" and self._tables:
            self._end_table()
        elif tag in ("thead", "tbody", "tfoot") and self._tables:
            self._in_table("tbody", {})
        elif tag in ("td", "th", "tr", "caption") and self._tables:
            self._tables[-1].runs = None

    def finish(self, place: Place) -> list[Found]:
        while self._tables:
            self._end_table()
        self._part("p", place)
        return self.found

    def _close(self, *tags: str) -> None:
        for at in range(len(self._open) - 1, 0, -1):
            if self._open[at].tag in tags:
                del self._open[at:]
            if at >= len(self._open) or self._open[at].tag == "table":
                return

    def _part(self, tag: str, place: Place) -> None:
        is_code = any(element.tag == "pre" for element in self._open)
        if tag in ("br", "mspace") or (self._tables and self._tables[-1].runs is not None):
            self.add([Run("\n" if is_code else " ", replace(place, span=None))])
        elif self._runs:
            self.found += blocks_of_code(self._runs) if is_code else [Paragraph(tuple(self._runs), self._level)]
            self._runs, self._level = [], 0

    def _in_table(self, tag: str, given: Mapping[str, str]) -> None:
        """End tags are optional, so each part of a table closes the one before."""
        table = self._tables[-1]
        self._close("td", "th", "caption")
        table.runs = table.caption if tag == "caption" else None
        if tag in ("thead", "tbody", "tfoot"):
            table.in_head = tag == "thead"
            table.end_group()
        if tag == "tr" or (tag in ("td", "th") and not table.grid.rows):
            self._close("tr")
            table.grid.rows.append([])
            table.is_header.append(True)
        if tag in ("td", "th"):
            table.runs = []
            width, height = (given.get(name, "").strip()[:4] for name in ("colspan", "rowspan"))
            table.grid.rows[-1].append(Slot(table.runs, *(int(n) if n.isdecimal() else 1 for n in (width, height))))
            table.is_header[-1] &= tag == "th" or table.in_head

    def _end_table(self) -> None:
        table = self._tables.pop()
        table.end_group()
        grid = table.grid
        # Within a cell, a table of one row or one column only lays out that cell's text.
        if self._tables and (len(grid.rows) == 1 or not any(len(row) > 1 for row in grid.rows)):
            self.add(run for row in grid.rows for slot in row for run in (*slot.runs, Run(" ", Place(grid.place.file))))
            return
        grid.header_rows = [*table.is_header, False].index(False) or None
        grid.caption = plain(table.caption)
        self.found += [Paragraph(tuple(table.caption)), grid]
