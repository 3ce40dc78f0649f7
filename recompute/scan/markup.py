"""Markdown, LaTeX and text, reduced to one plain form that keeps every line's number.

In that form a table's cells are parted by tabs, a heading opens with one HEADING for each level, and text that is no
prose, such as code, stands between HIDE and SHOW. Every pattern is bounded or runs to the end, so time stays linear.
"""

import html
import re
from collections.abc import Callable

HIDE, SHOW, HEADING = "\ue000", "\ue001", "\ue002"
# An author's mark, whichever kind of comment it was written in, stands between these.
MARK, END_MARK = "\ue003", "\ue004"

Replacement = str | Callable[[re.Match[str]], str]


def rewrite(text: str, *rules: tuple[str, Replacement]) -> str:
    """Apply each rule in turn. The line breaks that a replacement drops are put back after it."""
    for pattern, replacement in rules:

        def keeping_lines(match: re.Match[str], new: Replacement = replacement) -> str:
            written = match.expand(new) if isinstance(new, str) else new(match)
            return written + "\n" * (match[0].count("\n") - written.count("\n"))

        text = re.sub(pattern, keeping_lines, text, flags=re.MULTILINE)
    return text


def hidden(match: re.Match[str]) -> str:
    """Punctuation that a later rule would take for markup goes too."""
    return HIDE + re.sub(rf"[{HIDE}{SHOW}`$|&#<>\\\t]", " ", match[0]) + SHOW


def comment(body: str) -> str:
    mark = re.fullmatch(r"scan:(.*)", " ".join(body.split()), re.IGNORECASE)
    return f"{MARK}{mark[1].strip().replace('$', '')}{END_MARK}" if mark else ""


_SYMBOLS = {
    **{"times": "×", "cdot": "×", "pm": "±", "approx": "≈", "sim": "~", "percent": "%", "S": "§", "textminus": "−"},
    **{"le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "lt": "<", "gt": ">", "textless": "<", "textgreater": ">"},
    **{"second": " s", "ms": " ms", "minute": " min", "textendash": "–", "textdollar": "$"},
}
_FORMULA = re.compile(r"\\(?:sum|prod|int|in|[lc]?dots|sqrt|displaystyle)(?![a-zA-Z])")


def without_commands(text: str) -> str:
    """What LaTeX would print, as far as numbers go."""
    return rewrite(
        text,
        (r"\\[dt]?(?:nice)?frac\{([\d,]{1,20})\}\{([\d,]{1,20})\}", r"\1/\2"),
        (r"(?<=\d)(?:\{,\}|\\,(?=\d{3}(?!\d)))", ","),
        (r"\\milli ?\\second", r"\\ms"),
        (r"(?<=10)\^\{?([-−+]?\d{1,3})\}?", "\ue005\\1"),
        (r"[_^](?=\{\s*\\pm)", " "),
        (r"(?<!\\)(?:\^|_(?=[\d{]))(?:\{[^{}]{0,80}\}|[\w*])", hidden),
        (r"\\([a-zA-Z]+)\*?", lambda match: _SYMBOLS.get(match[1], "")),
        (r"\\[,;:! ]", " "),
        (r"\\([%&$#_])", r"\1"),
        (r"\}\{", " "),
        (r"\\?[{}]", ""),
        ("\ue005", "^"),
    )


def _inline_maths(match: re.Match[str]) -> str:
    return hidden(match) if _FORMULA.search(match[1]) else without_commands(match[1])


_DISPLAY_MATHS = (r"\$\$[^$]{1,5000}\$\$", hidden)
# As Pandoc tells maths from money: no space inside either dollar sign, and no digit after the second.
_INLINE_MATHS = (r"(?<![\\\w])\$(?![\s/])((?:[^$\n\t|]|(?<=\\)\$){1,500}?)(?<![\s\\(])\$(?!\d)", _inline_maths)
_URL = (r"\b(?:https?://|www\.|doi:)[^\s|<>)}\]]+", hidden)


def _cells(match: re.Match[str]) -> str:
    if re.fullmatch(r"[-:|+= ]+", match[0]):
        return "\t"
    return "\t".join(re.split(r"(?<!\\)\|", match[0].strip().removeprefix("|").removesuffix("|"))) + "\t"


def _table(match: re.Match[str]) -> str:
    """Lines with bars are a table if they open with a bar or one of them is a rule."""
    is_table = match[0].lstrip().startswith("|") or re.search(r"^[-:|+ ]+$", match[0], re.MULTILINE)
    return re.sub(r".+", _cells, match[0]) if is_table else match[0]


_TABLE = (r"(?:^[^|\n]*\|.*\n?)+", _table)


def _indented_code(text: str) -> str:
    """An indented block is code, unless it goes on with a list's item."""
    blocks, in_list = re.split(r"(\n\s*\n)", text), False
    for place in range(0, len(blocks), 2):
        if not blocks[place].startswith(("    ", "\t")):
            in_list = re.search(r"^ {0,3}(?:[-*+]|\d+[.)]) ", blocks[place], re.MULTILINE) is not None
        elif not in_list:
            blocks[place] = re.sub(r"(?s).+", hidden, blocks[place])
    return "".join(blocks)


def from_markdown(text: str) -> str:
    def code_or_comment(match: re.Match[str]) -> str:
        return hidden(match) if match["comment"] is None else comment(match["comment"])

    fenced = r"^[ >]{0,8}(?P<fence>`{3,9}|~{3,9})[^`\n]*\n(?s:.*?)(?:^[ >]{0,8}(?P=fence)|\Z)"
    inline = r"(?P<ticks>``?)(?:[^`\n]|\n(?!\n)){1,1000}(?P=ticks)"
    text = rewrite(
        text,
        (r"\A---\n(?=\w+:)(?s:.{1,5000}?)\n---$", hidden),
        (rf"{fenced}|{inline}|<!--(?P<comment>(?s:.*?))(?:-->|\Z)", code_or_comment),
    )
    text = rewrite(
        _indented_code(text),
        (r"<(code|pre|sup|sub)\b[^<>]{0,200}>[^<]{0,5000}</\1>", hidden),
        (r"\]\([^()\n]{0,1000}\)|^ {0,3}\[[^\]^\n]{1,200}\]: .*|\[\^[^\]\n]{1,40}\]|\{[#.][^{}\n]{1,200}\}", hidden),
        _URL,
        (r"</t[dh]>", "\t"),
        (r"</?[a-zA-Z][a-zA-Z\d]*(?: [^<>\n]{0,500})?/?>", ""),
        _DISPLAY_MATHS,
        _INLINE_MATHS,
        (r"^ {0,3}(?:> ?)+(?![\d.=])|^> ", ""),
        (r"^ {0,3}(#{1,6}) ", lambda match: HEADING * len(match[1])),
        (r"^([^\n|]{1,200})\n(?:(=){3,}|-{3,})$", lambda match: HEADING * (1 if match[2] else 2) + match[1]),
        _TABLE,
        (r"\*+|(?<![^\W_])_+|(?<!_)_++(?![^\W_])", ""),
        (r"\\([^\w\s])", r"\1"),
    )
    return rewrite(text, (r"&#?\w{1,8};", lambda match: html.unescape(match[0]).replace("\n", " ")))


def from_text(text: str) -> str:
    text = rewrite(
        text,
        (r"\[(scan:[^\]\n]{1,500})\]", lambda match: comment(match[1])),
        (r"^\t+(?=[^\t\n]*$)", ""),
        _URL,
        _DISPLAY_MATHS,
        _INLINE_MATHS,
        (r"(?<=[\d$])\^[a-z]\b", hidden),
        _TABLE,
        (r"^[-=][-=+ ]{4,}$", "\t"),
        (r"^ *+\S.*", lambda match: _aligned(match[0])),
    )
    lines = text.split("\n")
    return "\n".join(
        _heading(line) if _is_heading(before.strip(), line.strip(), after.strip()) else line
        for before, line, after in zip(["", *lines], lines, [*lines[1:], "."], strict=False)
    )


def _aligned(line: str) -> str:
    """Columns that are lined up with spaces. Two spaces after a full stop are a typist's habit."""
    cells = re.split(r"(?<=[^\s.?!]) {2,}", line.strip(" "))
    return "\t".join(cells) if len(cells) > 2 else line


def _is_heading(before: str, line: str, after: str) -> bool:
    looks_it = re.fullmatch(r"(?:\d\d?(?:\.\d\d?)*\.? )?[A-Z][^\t]{0,90}[^\W\d]", line) and "\t" not in line
    stands_apart = not before or before[-1] in ".:?!"
    return bool(looks_it and stands_apart and (not after or len(line.split()) <= 7) and ". " not in line[6:])


def _heading(line: str) -> str:
    number = re.match(r"[A-Z\d]\d?(?:\.\d+)+", line.strip())
    return HEADING * (1 + (number[0].count(".") if number else 0)) + line.strip()
