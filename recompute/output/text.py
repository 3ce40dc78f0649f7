"""Making somebody else's text safe for each medium, so that it stays text."""

import re

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# Some spreadsheets take the full-width signs too.
_FORMULA_SIGNS = tuple("=+-@＝＋－＠")
_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "`": r"\textasciigrave{}",
    "−": "$-$",
    "–": "--",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "×": r"$\times$",
    "±": r"$\pm$",
}


def for_terminal(text: str) -> str:
    """Control characters are spelt out, so that they cannot move the cursor or repaint a verdict."""
    return _CONTROLS.sub(lambda match: ascii(match[0]).strip("'"), text)


def one_line(text: str) -> str:
    """For a message or a log, where a line break could pass for the start of another entry."""
    return re.sub(r"(?<!\s)\s*\n\s*", " ", for_terminal(text))


def for_markdown(text: str) -> str:
    # An underscore within a word starts no emphasis, so names stay readable.
    escaped = re.sub(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", r"\\\g<0>", _flattened(text))
    return re.sub(
        r"^([-+=])(?= |$|\1)|^(\d+)([.)](?= |$))", lambda m: f"\\{m[1]}" if m[1] else f"{m[2]}\\{m[3]}", escaped
    )


def for_latex(text: str) -> str:
    # Doubled hyphens and quotation marks would join into other characters.
    parts = re.split(r"(?<=[-–',])(?=[-–',])", _flattened(text))
    return "{}".join("".join(_LATEX.get(character, character) for character in part) for part in parts)


def for_spreadsheet(text: str) -> str:
    """A leading apostrophe keeps a cell from being run as a formula. A plain number needs none."""
    is_formula = text.lstrip().startswith(_FORMULA_SIGNS) and not re.fullmatch(r"-[\d.]+(e[+-]?\d+)?", text)
    return "'" + for_terminal(text) if is_formula else for_terminal(text)


def _flattened(text: str) -> str:
    return " ".join(for_terminal(text).split())
