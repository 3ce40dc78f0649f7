"""The papers of a repository: its manuscripts, and the Markdown that has tables of results."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from recompute import progress
from recompute.document import Document, read_document
from recompute.errors import InputError
from recompute.limits import MIB
from recompute.survey.walking import File, PassedOver

MOST_READ, MOST_PDFS, MOST_PAPERS = 60, 3, 12
# A folder with so many PDFs holds other people's papers.
SHELF = 4
# A source comes before what was made of it.
_SUFFIXES = (".tex", ".md", ".docx", ".pdf")
_LIKELY = re.compile(r"(?i)paper|manuscript|main|readme|result|report|leaderboard|benchmark|arxiv|thesis")
_UNLIKELY = re.compile(
    r"(?i)(^|[/_. -])(archived?|old|backup|templates?|authorkit\d*|changelog|licen[cs]e|contributing|third.party"
    r"|vendor|fig|figs|figures?|plots?|images?|references|fixtures|tests?|related.work)($|[/_. -])"
)
_OWN = re.compile(r"(?i)paper|manuscript|main|report|thesis|supplement")
_MARKDOWN_TABLE = re.compile(rb"\|\s*:?-+:?\s*\||<table")


def papers_among(files: Sequence[File], passed: PassedOver) -> list[Document]:
    """One whose numbers are nearly all in an earlier one is a copy of it."""
    papers: list[Document] = []
    seen: set[str] = set()
    for place, file in enumerate(_candidates(files, passed)):
        if place >= MOST_READ or len(papers) >= MOST_PAPERS:
            passed.add("further documents; name one with --paper", file.name)
            continue
        try:
            with progress.step(f"reading {file.name}"):
                paper = read_document(file.path)
        except InputError as error:
            passed.add("not readable", f"{file.name} ({error.messages[0].removeprefix(f'{file.path}: ').rstrip('.')})")
            continue
        numbers = {cell.reading for table in paper.tables for cell in table.numeric_cells if len(cell.reading) > 2}
        if len(numbers) > 1 and len(numbers - seen) > len(numbers) / 5:
            papers.append(paper)
            seen |= numbers
        elif len(numbers) > 1:
            passed.add("its numbers are in another document", file.name)
    return papers


def _candidates(files: Sequence[File], passed: PassedOver) -> Iterator[File]:
    documents = [f for f in files if f.path.suffix.lower() in _SUFFIXES and f.size and not _UNLIKELY.search(f.name)]
    documents.sort(key=lambda file: (not _LIKELY.search(file.name), file.name.count("/"), file.name))
    sources = [file for file in documents[:2_000] if file.path.suffix.lower() != ".pdf" and _has_tables(file)]
    stems = {PurePosixPath(file.name).with_suffix("") for file in sources}
    pdfs = [
        f for f in documents if f.path.suffix.lower() == ".pdf" and PurePosixPath(f.name).with_suffix("") not in stems
    ]
    # A smaller PDF is a plot.
    pdfs = [file for file in pdfs if _LIKELY.search(file.name) or file.size > MIB // 8]
    pdfs = list(_off_the_shelves(pdfs, passed))[:MOST_PDFS]
    is_manuscript = re.compile(r"(?i)\.(tex|docx|pdf)$|paper|manuscript")
    yield from sorted([*sources, *pdfs], key=lambda file: not is_manuscript.search(file.name))


def _off_the_shelves(pdfs: Sequence[File], passed: PassedOver) -> Iterator[File]:
    crowds = Counter(file.path.parent for file in pdfs)
    for file in pdfs:
        if crowds[file.path.parent] < SHELF or _OWN.match(file.path.stem):
            yield file
        else:
            passed.add("one of many PDFs in its folder; name it with --paper", file.name)


def _has_tables(file: File) -> bool:
    """Of LaTeX, only a whole document counts, as it takes in its parts."""
    suffix = file.path.suffix.lower()
    if suffix == ".docx":
        return True
    try:
        text = file.path.read_bytes() if file.size < 4 * MIB else b""
    except OSError:
        return False
    if suffix == ".tex":
        return b"\\begin{document}" in text and b"{standalone}" not in text
    return _MARKDOWN_TABLE.search(text) is not None
