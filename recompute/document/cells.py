"""The number that a cell holds, apart from the marks around it."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby

from recompute.document.text import UNKNOWN, Run, RunRole, shown, tidy
from recompute.printed.grammar import holds_only_numbers

_NO_NUMBER = re.compile(r"#DIV/0!|\[\d+\]|\d{4}-\d\d-\d\d.*|\d\d?/\d\d?/\d{4}|.*\d\.\d+\.\d.*")
_STANDS_ALONE = re.compile(r"(?<![\w.\[-])[-−]?\d*\.?\d++(?![\w\]-])|^[-−]?\d*\.\d")
_MARKS = re.compile(
    r"[*∗⋆★☆†‡§¶♠♣♦♢◇✓✔✗✘\U0001f300-\U0001faff\ufe0f]"
    r"|(?<=[\d%)])[⁰¹²³⁴-⁹ᵃᵇᶜᵈ]+|[↑↓⇑⇓▲▼](?! ?[-+−]?\.?\d)"
)
_POWER = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "0123456789+-")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
LONGEST = 200


def reading_of(runs: Sequence[Run]) -> str:
    """The cell's number or numbers in one plain spelling, or nothing if it holds words or no digits."""
    text = _spelt(runs)
    return text if text and holds_only_numbers(text) and not _NO_NUMBER.fullmatch(text) else ""


def number_among_words(runs: Sequence[Run]) -> str:
    """The text of a cell such as `90.0 (5-shot)`. It cannot be checked, but it must be counted."""
    text = _spelt(runs)
    return text if _STANDS_ALONE.search(text) and not _NO_NUMBER.fullmatch(text) else ""


def _spelt(runs: Sequence[Run]) -> str:
    text = _flattened(runs)
    if len(text) > LONGEST or not any(map(str.isdecimal, text)):
        return ""
    if text.isascii() and text.replace(".", "", 1).isdecimal():
        return text
    text = re.sub(r" ?[×x·] ?10\^?([-−+⁻⁺]?[⁰¹²³⁴-⁹]+|(?<=\^)[-−+]?\d+)", lambda m: f"e{m[1].translate(_POWER)}", text)
    text = re.sub(r"(?<![\d.])10(?:\^([-−]\d+)|(⁻[⁰¹²³⁴-⁹]+))", lambda m: f"1e{(m[1] or m[2]).translate(_POWER)}", text)
    text = re.sub(r"(?<=\d)e−", "e-", _MARKS.sub("", text.replace(UNKNOWN, "")))
    text = re.sub(r"(?<=\d)[\u2009\u202f'’](?=\d{3}(?![\d.]*\.\d*\.))", ",", text)
    text = re.sub(r"\+/?[-−](?= ?\.?\d)", "±", re.sub(r"(?<=\d)·(?=\d)", ".", " ".join(text.split())))
    text = re.sub(r"^([-+−–]) (?=\.?\d)", r"\1", re.sub(r"^[↑↓▲▼] ?|(?<=[\d%]) ?\[\d{1,3}\]$", "", text))
    # A footnote's letter, as in 0.83a.
    return re.sub(r"(\.\d+%?) ?(?![hkmsx])[a-z]$", r"\1", text)


def _flattened(runs: Sequence[Run]) -> str:
    """A subscript is the second number, as is a superscript that has ± or decimals. Other superscripts are marks."""
    text, scripts = "", (RunRole.RAISED, RunRole.LOWERED)
    for role, group in groupby(shown(runs), key=lambda run: run.role if run.role in scripts else RunRole.TEXT):
        part = "".join(run.text for run in group)
        if role is RunRole.TEXT:
            text += part
        elif role is RunRole.RAISED and is_power(text, part, is_cell=True):
            text += f"^{part.strip()}"
        elif re.search(r"±|\.\d" if role is RunRole.RAISED else r"\d", part):
            is_bare = re.match(r"\s*\.?\d", part) and re.search(r"[\d%]\s*$", text)
            text += f" ± {part}" if is_bare else f" {part}"
    text = re.sub("[¼-¾⅐-⅞]", lambda match: " " + unicodedata.normalize("NFKC", match[0]), text)
    return tidy(text).translate(_FULL_WIDTH)


def is_power(before: str, raised: str, *, is_cell: bool) -> bool:
    """In a cell, a lone 10 with a raised 2 is more often a count with a footnote than a hundred."""
    if not (re.search(r"(?<![\d.,])10$", before) and re.fullmatch(r"[-−+]?\d{1,3}", raised := raised.strip())):
        return False
    return not is_cell or raised[0] in "-−" or bool(re.search(r"[×x·] ?10$", before))
