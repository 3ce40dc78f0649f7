"""The parts of a manuscript whose digits are no results: by their look, or because the author says so."""

import re
from collections.abc import Iterator

from recompute.document import Place
from recompute.document.prose.manuscript import Manuscript
from recompute.errors import InputError, excerpt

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
_TWENTY_ONE = r"(?i:(?:twen|thir|for|fif|six|seven|eigh|nine)ty-(?:one|two|three|four|five|six|seven|eight|nine))(?!-)"
_YEAR = r"(?<![\d.,$=/])(?<!= )(?<!\d of )(?:19|20)\d\d"

_NO_RESULTS = re.compile(
    "|".join(
        [
            # Addresses, a picture's attributes, and names with hyphens: SmolLM2-135M, claude-3-5-sonnet.
            r"\b(?:https?://|www\.|doi:)[^\s|<>)}\]]+",
            r"\{[#.][^{}\n]{1,200}\}|\b(?:width|height)=[\d.]+",
            rf"(?<![\w.-])(?!{_TWENTY_ONE})[A-Za-z][\w.]*+(?:-(?![\d.]+ ?%)\w(?:\w|\.\w)*+)+",
            # The numbers of items and equations.
            r"^(?<![a-z,]\n)\(?\d{1,3}[.)](?= |$)|(?:^|\t)\(\d{1,3}\)$",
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
            r"(?:(?<=Pearson, )|(?<=Wilson, )|(?<=bootstrap, )|(?<=level of ))(?:9[059]|80) ?%",
            rf"\b(?:9[059]|80) ?%(?i:(?:[ \n][a-z-]{{1,20}})??[ \n](?:{_INTERVALS})\b)",
        ]
    ),
    re.MULTILINE,
)
_HEADING_NUMBER = re.compile(r"(?:[A-Z]\.)?\d+(?:\.\d+)*\.? ")
_NO_MEASURE = re.compile(r"(?:release )?(?:year|date|version)|refs?\.?", re.IGNORECASE)
_CITED = re.compile(r"(?<=[\d%]) ?\[\d{1,3}\]\s*$")
_BIBLIOGRAPHY = re.compile(r"(?:[\d.]+ )?(?:references|bibliography|works cited)", re.IGNORECASE)
MARKS = "off, on, skip, skip line, or skip followed by numbers"


def skipped(manuscript: Manuscript) -> bytearray:
    """For each character, whether it is part of something that is no result. Looks never hide a cell's number."""
    mask, text = bytearray(len(manuscript.text) + 1), manuscript.text
    spans = [match.span() for match in _NO_RESULTS.finditer(text)]
    for block in manuscript.blocks:
        if block.sections and _BIBLIOGRAPHY.fullmatch(block.sections[-1]):
            spans.append((block.start, block.end))
        elif block.is_heading and (number := _HEADING_NUMBER.match(text, block.start, block.end)):
            spans.append(number.span())
    for start, end in spans:
        mask[start:end] = b"\1" * (end - start)
    for block in manuscript.blocks:
        if block.cell and block.cell.is_numeric and not any(map(_NO_MEASURE.fullmatch, block.column)):
            cited = _CITED.search(text, block.start, block.end)
            end = cited.start() if cited else block.end
            mask[block.start : end] = bytes(end - block.start)
    for at in _marked(manuscript):
        mask[at] = 1
    return bytearray(map(max, mask, manuscript.hidden))


def skipped_values(manuscript: Manuscript) -> list[str]:
    """The numbers that `scan: skip 0.50, 0.60` sets aside wherever they stand."""
    listed = (words.removeprefix("skip ") for _, _, words in _marks(manuscript) if words.startswith("skip "))
    return [value for values in listed if values != "line" for value in re.split(r"[,;] ", values)]


def _marks(manuscript: Manuscript) -> Iterator[tuple[int, Place, str]]:
    for position, comment in manuscript.comments:
        words = " ".join(comment.text.lstrip("%").replace("\\%", "%").replace("$", "").lower().split())
        if words.startswith("scan:"):
            yield position, comment.place, words.removeprefix("scan:").strip()


def _marked(manuscript: Manuscript) -> Iterator[int]:
    off = None
    for position, place, words in _marks(manuscript):
        if words == "off":
            off = position if off is None else off
        elif words == "on":
            yield from range(position if off is None else off, position)
            off = None
        elif words == "skip line":
            yield from manuscript.on_line_of(place)
        elif words == "skip":
            digits = (at for at in reversed(manuscript.on_line_of(place)) if manuscript.text[at].isdigit())
            before = (at for at in digits if (manuscript.place_at(at).span or ()) < (place.span or ()))
            if (last := next(before, None)) is None:
                raise InputError(f"{place}: `scan: skip` must follow a numeral on its line.")
            yield last
        elif not re.match(r"skip [-+−<>≤≥.\[]?\d", words):
            raise InputError(f"{place}: `scan: {excerpt(words)}` is no mark. Write {MARKS}.")
    if off is not None:
        yield from range(off, len(manuscript.text))
