"""LaTeX, reduced to the plain form of `markup`."""

import re

from recompute.scan.markup import HEADING, comment, hidden, rewrite, without_commands

_GROUP = r"\{(?:[^{}]|\{[^{}]{0,200}\}){0,500}+\}"
_OPTION = r"\[[^\[\]]{0,200}\]"
_NO_PROSE = "verbatim|Verbatim|lstlisting|minted|equation|align|gather|multline|eqnarray|tikzpicture|thebibliography"
# Commands, by how many of their arguments are no prose.
_SETTINGS = {
    1: r"[a-zA-Z]{0,9}[cC]ite[a-z]{0,9}|[a-zA-Z]{0,5}ref|label|url|texttt|includegraphics|[vh]space|input|include"
    r"|cline|cmidrule|addlinespace|scalebox|rotatebox|raisebox|parbox|(?:cell|row|text)?color|linespread|date"
    r"|bibliography(?:style)?|phantom|author|affiliation|address",
    2: r"multicolumn|multirow|resizebox|setlength|addtolength|setcounter|fontsize|rule",
}
_DOLLAR = "\ue006"


def from_latex(text: str) -> str:
    text = rewrite(
        text,
        (rf"\\begin\{{({_NO_PROSE})(\*?)\}}(?s:.*?)(?:\\end\{{\1\2\}}|\Z)|\\verb(\W).{{0,200}}?\3", _unless_commented),
        (r"\\(?:url|href)\{[^{}]{0,1000}\}", lambda match: hidden(match).replace("%", " ")),
        (r"(\\[\\%])|%(.*)", lambda match: match[1] or comment(match[2].lstrip("%").replace("\\%", "%"))),
        (r"\\begin\{comment\}(?s:.*?)(?:\\end\{comment\}|\Z)|\\iffalse\b(?s:.*?)(?:\\fi\b|\Z)", ""),
        (r"\\end\{document\}(?s:.*)", ""),
        (r"\A(?s:.*?)\\begin\{document\}", _preamble),
        (rf"\\\\\*?(?:{_OPTION})?", " "),
        (r"\\\$", _DOLLAR),
        (r"\$\$[^$]{1,5000}\$\$|\\\[(?:[^\\]|\\[^\[\]]){1,5000}\\\]", hidden),
        (r"\\renewcommand\{?\\arraystretch\}?\{[\d.]{1,9}\}", ""),
        *(
            (rf"\\(?:{names})\*?(?:{_OPTION}|\(\w{{1,2}}\)){{0,2}}(?:{_GROUP}){{{count}}}", _setting)
            for count, names in _SETTINGS.items()
        ),
        (r"\\begin\{abstract\}", HEADING + "Abstract"),
        (
            rf"\\begin\{{(?:tabular|longtable|array|minipage|wrap|sub|multicols)\w*\*?\}}(?:{_OPTION}|{_GROUP}){{0,3}}",
            "",
        ),
        (rf"\\begin\{{[\w*]{{1,40}}\}}(?:{_OPTION})?|\\end\{{[\w*]{{1,40}}\}}", ""),
        (r"\\((?:sub){0,2})section\*?(?=\{)", lambda match: HEADING * (1 + len(match[1]) // 3)),
        (r"(?<![\d.])[\d.]{1,9}\\[a-z]{1,9}(?:width|height|skip)", ""),
        (r"^[ \t]*\\(?:hline|midrule)[ \t]*$", "&"),
        (r"\t", " "),
        (r"(?<!\\)&", "\t"),
        (r"\\(?:SI|qty|num)range\{([^{}]{1,40})\}\{", r"{\1 to "),
        (r"\$|\\[()]", ""),
        (r"~", " "),
        (r"-{2,3}", lambda match: "–" if len(match[0]) == 2 else "—"),
    )
    return without_commands(text).replace(_DOLLAR, "$")


def included_files(text: str) -> list[str]:
    return re.findall(r"^[^%\n]*?\\(?:input|include|subfile)\{([^{}\n]{1,200})\}", text, re.MULTILINE)


def _unless_commented(match: re.Match[str]) -> str:
    """A percent sign within is dropped, since it would start a comment that swallows the end."""
    line_start = match.string[max(0, match.start() - 200) : match.start()].rpartition("\n")[2]
    return match[0] if line_start.lstrip().startswith("%") else hidden(match).replace("%", " ")


def _setting(match: re.Match[str]) -> str:
    """A spanning cell keeps the columns after it in their places."""
    span = re.match(r"\\multicolumn\{(\d\d?)\}", match[0])
    return "&" * (int(span[1]) - 1) if span else ""


def _preamble(match: re.Match[str]) -> str:
    r"""Only a title, a mark, and a result that is kept in a macro: \newcommand{\accuracy}{71.5\%}."""
    kept = re.compile(r"\\newcommand\*?\{?\\[a-zA-Z]+\}?(\{[-+$\\]*\d.*)|\\title(\{.*)|(\ue003.*)")
    found = (kept.match(line.strip()) for line in match[0].split("\n"))
    return "\n".join("".join(filter(None, line.groups())) if line else "" for line in found)
