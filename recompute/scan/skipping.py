"""The parts of a manuscript whose digits are no results: by their look, or because the author says so."""

import re
from collections.abc import Iterator

from recompute.errors import InputError, excerpt
from recompute.scan.manuscript import Manuscript, Span
from recompute.scan.markup import END_MARK, HEADING, HIDE, MARK, SHOW

_MONTH = r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t(?:ember)?)?"
_MONTH += r"|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b\.?"
# A number that ends here, and is neither a share nor a count of a total.
_ENDS = r"(?![\d%]|[.,]\d| ?%| of \d|/\d| (?:m?s|seconds|points)\b)"
_LABEL = rf"[A-Z]?\d{{1,3}}(?:\.\d\d?){{0,3}}[a-zA-Z]?{_ENDS}"
_PARTS = "section|subsection|chapter|table|figure|appendi(?:x|ce)|equation|algorithm|theorem|lemma|definition|listing"
_PARTS += "|proposition|corollary|footnote|page|line|column"
# Past one digit, the number after these is more often a count: "in each sweep 261 items".
_STEPS = "row|step|stage|phase|experiment|part|arm|sweep|epoch"
_SHORT_PARTS = r"(?:sec|fig|tab|eqn?|app|alg|ch|vol|no)s?\.|pp?\."
_PRODUCTS = "Claude|Opus|Sonnet|Haiku|GPT|Gemini|Gemma|Llama|LLaMA|Mistral|Qwen|Grok|Phi|Jev|Apache|BY|SA"
_SOFTWARE = "python|pytorch|cuda|numpy|scipy|duckdb|ubuntu|debian|version|release|suite|format|seed|http|issn|isbn"
_INTERVALS = "CIs?|intervals?|confidence|credible|bounds?|bootstrap|Clopper|Wilson"
_YEAR = r"(?<![\d.,$=/])(?<!= )(?<!\d of )(?:19|20)\d\d"

_NO_RESULTS = re.compile(
    "|".join(
        [
            rf"{HIDE}[^{SHOW}]*|{MARK}[^{END_MARK}]*",
            # The numbers of headings, items and equations.
            rf"^{HEADING}+(?:[A-Z]\.)?\d+(?:\.\d+)*\.? |^\(?\d{{1,3}}[.)](?= |$)|(?:^|\t)\(\d{{1,3}}\)$",
            # Dates and times.
            r"\b\d{4}-\d\d-\d\d(?:T[\d:.]+Z?)?|\b\d\d?([/.])\d\d?\1(?:\d\d){1,2}\b|\b\d\d?:\d\d(?::\d\d)?\b",
            rf"\b\d\d?(?: ?[–-] ?\d\d?)? {_MONTH}(?: \d{{4}})?|\b{_MONTH} \d\d?{_ENDS}(?:, \d{{4}})?",
            # A year, unless it counts something: "2000 items".
            rf"\b{_YEAR}(?:[–-](?:\d\d){{1,2}})?{_ENDS}(?! (?!(?:was|has|its|this|does|shows)\b)[a-z]{{2,20}}s\b)",
            # References to parts of a text: "Table 2", "Sections 3 and 4".
            rf"(?i:\b(?:{_PARTS})s[ \n]|§§ ?){_LABEL}(?:(?:, | and |, and | to | ?[–-] ?){_LABEL}){{0,20}}",
            rf"(?i:\b(?:{_PARTS})[ \n]|\b(?:{_SHORT_PARTS}) ?|[§#] ?)\(?(?!0\.){_LABEL}(?:[–-]\d+)?",
            rf"(?i:\b(?:{_STEPS})s?) \d{_ENDS}(?:(?: and | to |–)\d{_ENDS})?",
            # Citations by number, which an interval of whole numbers resembles.
            r"(?<!CI )(?<!CI: )(?<!interval )(?<!\t)\[[1-9]\d{0,2}(?:(?:, ?| ?[–-] ?)\d{1,3}){0,20}\](?! ?%)",
            # Versions and identifiers.
            r"(?<![\d.])\d++(?:\.\d++){2,}|(?i:\barxiv: ?)[\d.]+|\b10\.\d{4,9}/\S+|(?<![\d.,+−-])\b0\d+",
            rf"\b(?:{_PRODUCTS}) [1-9](?:\.\d\d?)?{_ENDS}|(?i:\b(?:{_SOFTWARE})) \d+(?:\.\d+)?{_ENDS}",
            # The level of an interval.
            rf"\b(?:9[059]|80) ?%(?i:(?:[ \n][a-z-]{{1,20}})??[ \n](?:{_INTERVALS})\b)",
        ]
    ),
    re.MULTILINE,
)
_BIBLIOGRAPHY = re.compile(r"(?:[\d.]+ )?(?:references|bibliography|works cited)", re.IGNORECASE)
MARKS = "off, on, skip, skip line, or skip followed by numbers"


def skipped(manuscript: Manuscript) -> bytearray:
    """For each character, whether it is part of something that is no result."""
    mask = bytearray(len(manuscript.text) + 1)
    spans = [match.span() for match in _NO_RESULTS.finditer(manuscript.text)]
    spans += [
        (line.start, line.start + len(line.text))
        for line in manuscript.lines
        if line.sections and _BIBLIOGRAPHY.fullmatch(line.sections[-1])
    ]
    for start, end in {*spans, *_marked(manuscript)}:
        mask[start:end] = b"\1" * (end - start)
    return mask


def skipped_values(manuscript: Manuscript) -> list[str]:
    """The numbers that `scan: skip 0.50, 0.60` sets aside wherever they stand."""
    listed = (words.removeprefix("skip ") for _, words in _marks(manuscript) if words.startswith("skip "))
    return [value for values in listed if values != "line" for value in re.split(r"[,;] ", values)]


def _marks(manuscript: Manuscript) -> Iterator[tuple[int, str]]:
    for mark in re.finditer(rf"{MARK}([^{END_MARK}]*)", manuscript.text):
        yield mark.start(), mark[1].lower()


def _marked(manuscript: Manuscript) -> Iterator[Span]:
    off = None
    for position, words in _marks(manuscript):
        line = manuscript.line_at(position)
        place = f"{manuscript.path}, line {line.number}"
        if words == "off":
            off = position if off is None else off
        elif words == "on":
            yield (position if off is None else off), position
            off = None
        elif words == "skip line":
            yield line.start, line.start + len(line.text)
        elif words == "skip":
            start = max(line.start, position - 80)
            if not (last := re.search(r"\d\D*$", manuscript.text[start:position])):
                raise InputError(f"{place}: `scan: skip` must follow a numeral on its line.")
            yield start + last.start(), position
        elif not re.match(r"skip [-+−<>≤≥.\[]?\d", words):
            raise InputError(f"{place}: `scan: {excerpt(words)}` is no mark. Write {MARKS}.")
    if off is not None:
        yield off, len(manuscript.text)
