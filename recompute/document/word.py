"""Word files, with tracked changes accepted. Only the text's own XML is read: no macro, field or link is followed."""

import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from recompute import limits
from recompute.document.assembly import Found
from recompute.document.flow import Flow
from recompute.document.text import UNKNOWN, Place, Run, RunRole
from recompute.document.word_styles import drawn, look_of, role_of, setting
from recompute.errors import InputError

_UNSEEN = {"del", "moveFrom", "instrText", "Fallback", "pPr", "rPr", "rt"}
# What an element shows before its content. The last four are parts of an equation.
_SIGNS = dict.fromkeys(("tab", "ptab", "br", "cr"), " ")
_SIGNS |= {"noBreakHyphen": "-", "num": " ", "den": "⁄", "rad": "√", "nary": "∑"}
_SCRIPTS = {"sup": RunRole.RAISED, "sub": RunRole.LOWERED}


def read_word(path: Path) -> Iterator[Found]:
    try:
        with zipfile.ZipFile(path) as archive:
            parts = _Parts(archive, path)
            main = parts.related("").get("officeDocument", "word/document.xml")
            related = parts.related(main)
            texts = [parts.read(name) for name in (main, related.get("footnotes"), related.get("endnotes")) if name]
            styles = parts.read(related["styles"]).findall("style") if "styles" in related else []
    except (zipfile.BadZipFile, KeyError, ElementTree.ParseError, zlib.error, EOFError, RuntimeError):
        raise InputError(
            f"{path}: not a readable .docx file. Save it again as a Word document, with no password."
        ) from None
    reader = _Reader(path, {style.get("styleId", ""): style for style in styles})
    for root in texts:
        _join_paragraphs(root)
        reader.read(root)
    yield from reader.flow.finish(Place(path))


def _join_paragraphs(root: Element) -> None:
    """The text of a paragraph whose mark was deleted opens the next one, and takes its style."""
    for holder in root.iterfind(".//p/.."):
        for first, second in pairwise(holder):
            if second.tag == "p" and first.find("pPr/rPr/del") is not None:
                second[:0] = [child for child in first if child.tag != "pPr"]
                first.clear()


class _Parts:
    def __init__(self, archive: zipfile.ZipFile, path: Path) -> None:
        self._archive, self._path, self._bytes = archive, path, 0

    def read(self, name: str) -> Element:
        """Its XML, without namespaces."""
        self._bytes += self._archive.getinfo(name).file_size
        if self._bytes > limits.PAPER_BYTES:
            most = limits.PAPER_BYTES // limits.MIB
            raise InputError(f"{self._path}: it expands to more than the limit of {most} MiB.")
        root = ElementTree.fromstring(self._archive.read(name))
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
            element.attrib = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
        return root

    def related(self, name: str) -> dict[str, str]:
        """The parts that this one refers to, by kind."""
        folder, file = posixpath.split(name)
        listing, names = posixpath.join(folder, "_rels", f"{file}.rels"), set(self._archive.namelist())
        targets = {
            posixpath.basename(link.get("Type", "")): posixpath.join(folder, link.get("Target", "")).lstrip("/")
            for link in (self.read(listing) if listing in names else ())
        }
        return {kind: target for kind, target in targets.items() if target in names}


class _Reader:
    def __init__(self, path: Path, styles: dict[str, Element]) -> None:
        self.flow, self._path, self._styles = Flow(), path, styles
        self._count = self._depth = 0
        # A text box floats, so it waits for the end of the paragraph or table in which it is anchored.
        self._boxes: list[Element] = []

    @property
    def _place(self) -> Place:
        return Place(self._path, self._count)

    def read(self, element: Element, role: RunRole = RunRole.TEXT) -> None:
        tag = element.tag
        if tag == "tbl" and not _is_frame(element):
            self._table(element)
        elif tag == "txbxContent":
            self._boxes.append(element)
        elif tag == "r":
            self._run(element, role)
        elif tag == "p":
            self._paragraph(element)
        elif tag == "d":
            self._brackets(element, role)
        elif tag not in _UNSEEN:
            self._add(_SIGNS.get(tag, ""), role)
            for child in element:
                self.read(child, _SCRIPTS.get(tag, role))

    def _add(self, text: str, role: RunRole, is_bold: bool = False) -> None:
        self.flow.add([Run(text, self._place, role, is_bold)] if text else [])

    def _paragraph(self, paragraph: Element) -> None:
        self._count += not self._depth
        heading = re.fullmatch(r"(?:Heading|berschrift|Titre)([1-6])|Title", setting(paragraph, "pPr/pStyle"))
        block = f"h{heading[1] or 1}" if heading else "p"
        self.flow.start(block, self._place)
        for child in paragraph:
            self.read(child)
        self.flow.end(block, self._place)
        self._read_boxes()

    def _read_boxes(self) -> None:
        if not self._depth:
            boxes, self._boxes = self._boxes, []
            for child in chain(*boxes):
                self.read(child)

    def _run(self, run: Element, role: RunRole) -> None:
        if any(look_of(run, self._styles, look) for look in ("vanish", "strike", "dstrike")):
            return
        role = role_of(run, self._styles) or role
        is_bold = bool(look_of(run, self._styles, "b")) or setting(run, "rPr/rStyle") == "Strong"
        font = next((fonts.get("ascii", "") for fonts in run.findall("rPr/rFonts")), "")
        for child in run:
            if child.tag == "t":
                self._add(drawn(child.text or "", font), role, is_bold)
            elif child.tag == "sym":
                code = re.fullmatch(r"(?i:F0|00)?([2-9A-Fa-f][\dA-Fa-f])", child.get("char", ""))
                self._add(drawn(chr(0xF000 + int(code[1], 16)), child.get("font", "")) if code else UNKNOWN, role)
            else:
                self.read(child, role)

    def _brackets(self, brackets: Element, role: RunRole) -> None:
        """An equation stores its brackets, and what parts their contents, as settings."""
        signs = {"begChr": "(", "sepChr": "|", "endChr": ")"}
        signs |= {sign.tag: sign.get("val", "") for sign in brackets.findall("dPr/*")}
        for at, part in enumerate(brackets.findall("e")):
            self._add(signs["sepChr" if at else "begChr"], role)
            self.read(part, role)
        self._add(signs["endChr"], role)

    def _table(self, table: Element) -> None:
        rows = [_by_column(row) for row in _children(table, "tr") if row.find("trPr/del") is None]
        self.flow.start("table", Place(self._path, self._count + 1))
        self._depth += 1
        for top, row in enumerate(rows):
            self._count += 1
            self.flow.start("tr", self._place)
            if first := min(row, default=0):
                self.flow.start("td", self._place, {"colspan": str(first)})
            for left, (cell, width) in row.items():
                if top and _continues(cell) and left in rows[top - 1]:
                    continue
                bottom = top + 1
                while bottom < len(rows) and left in rows[bottom] and _continues(rows[bottom][left][0]):
                    bottom += 1
                self.flow.start("td", self._place, {"colspan": str(width), "rowspan": str(bottom - top)})
                self.read(cell)
        self._depth -= 1
        self.flow.end("table", self._place)
        self._read_boxes()


def _is_frame(table: Element) -> bool:
    """One row or column that only holds other tables in place, with their captions."""
    widths = [len(_by_column(row)) for row in _children(table, "tr")]
    has_table = any(len(inner.findall("tr")) > 1 for inner in table.iterfind("tr/tc/tbl"))
    return has_table and (len(widths) == 1 or max(widths) == 1)


def _children(element: Element, tag: str) -> Iterator[Element]:
    """Also those that a content control or custom markup wraps."""
    for child in element:
        if child.tag == tag:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _children(child, tag)


def _by_column(row: Element) -> dict[int, tuple[Element, int]]:
    """By its first column, each cell and how many columns it spans."""

    def count(element: Element, path: str, default: int) -> int:
        return int(text[:4]) if (text := setting(element, path)).isdecimal() else default

    cells: dict[int, tuple[Element, int]] = {}
    left = start = count(row, "trPr/gridBefore", 0)
    for cell in _children(row, "tc"):
        if cell.find("tcPr/cellDel") is None:
            start = start if _continues(cell, "hMerge") else left
            left += count(cell, "tcPr/gridSpan", 1)
            cells[start] = cells[start][0] if start in cells else cell, left - start
    return cells


def _continues(cell: Element, merge: str = "vMerge") -> bool:
    return setting(cell, f"tcPr/{merge}", "continue") == "continue"
