"""LaTeX as a stream of pylatexenc's tokens, from which commands take their arguments as TeX's do."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream
from pylatexenc.macrospec import LatexContextDb

from recompute.document.source import SourceText
from recompute.document.text import Place

CHAR, SPACE, PAR, MACRO, COMMENT, VERBATIM = "char", "space", "par", "macro", "comment", "verbatim"
OPEN, CLOSE, BEGIN, END = "brace_open", "brace_close", "begin_environment", "end_environment"
MATHS, DISPLAY, STYLE = "mathmode_inline", "mathmode_display", "style"

_ENDS = {"begin": BEGIN, "end": END}
_WORD = re.compile(r"[^\W_](?:[^\W_]|[.,](?=\d))*|-{1,3}|``|''|.", re.DOTALL)
_VERBATIM = re.compile(r"(?:[vV]erbatim|lstlisting|minted|comment|filecontents|tikzpicture|CCSXML)\*?")
_LITERAL = re.compile(r"\\(?:(?:verb\*?|lstinline)([^\w\s{\[])(?P<code>.*?)\1|(?:url|path|href)\{(?P<url>[^{}\n#]*)\})")


class Token(NamedTuple):
    kind: str
    text: str
    source: SourceText
    start: int
    end: int
    # How many macros and includes lie between it and the main file.
    depth: int = 0

    @property
    def place(self) -> Place:
        return self.source.place(self.start, self.end)

    def like(self, kind: str, text: str = "") -> "Token":
        return self._replace(kind=kind, text=text)

    def is_char(self, text: str) -> bool:
        return self.kind == CHAR and self.text == text


def tokens_of(source: SourceText, start: int = 0, end: int | None = None) -> Iterator[Token]:
    text = source.text[start:end]
    walker = LatexWalker(text, latex_context=LatexContextDb(), tolerant_parsing=True)
    state, at = walker.make_parsing_state(), 0

    def token(kind: str, words: str, first: int, last: int) -> Token:
        return Token(kind, words, source, start + first, start + last)

    while True:
        try:
            found = walker.get_token(at, parsing_state=state, environments=False)
        except LatexWalkerEndOfStream:
            return
        kind, words, first, stop = found.tok, found.arg, found.pos, found.pos + found.len
        if found.pre_space:
            yield token(PAR if found.pre_space.count("\n") > 1 else SPACE, " ", at, first)
        if kind == CHAR and words == "\n\n":
            kind = PAR
        elif kind == CHAR and (word := _WORD.match(text, first)):
            words, stop = word[0], word.end()
        elif kind == MACRO and (literal := _LITERAL.match(text, first, first + 2000)):
            first, stop = literal.span("url" if literal["code"] is None else "code")
            kind, words, stop = VERBATIM, "" if words == "href" else text[first:stop], literal.end()
        elif kind == MACRO and words in _ENDS and (name := re.match(r"\{([^{}]+)\}", text[stop : stop + 60])):
            kind, words, stop = _ENDS[words], name[1], stop + name.end()
            if kind == BEGIN and _VERBATIM.fullmatch(words):
                close = text.find(f"\\end{{{words}}}", stop) % (len(text) + 1)
                is_shown = words.lower().startswith(("verbatim", "lst", "minted"))
                yield token(VERBATIM, text[stop:close] if is_shown else "", stop, close)
                at = close + len(f"\\end{{{words}}}")
                continue
        elif kind == MACRO:
            # The space after a command's name is left in the stream, as maths prints it.
            stop = first + 1 + len(words)
        yield token(kind, words, first, stop)
        at = stop


class Stream:
    def __init__(self, tokens: Iterable[Token]) -> None:
        self._waiting = list(tokens)[::-1]

    def __iter__(self) -> Iterator[Token]:
        while self._waiting:
            yield self._waiting.pop()

    def push(self, tokens: Sequence[Token]) -> None:
        self._waiting += tokens[::-1]

    def ahead(self, most: int) -> list[Token]:
        return self._waiting[: -most - 1 : -1]

    def peek(self) -> Token | None:
        return self._waiting[-1] if self._waiting else None

    def skip_spaces(self) -> None:
        while self._waiting and self._waiting[-1].kind == SPACE:
            self._waiting.pop()

    def take(self, char: str) -> bool:
        """Take this character if it comes next, after any spaces."""
        coming = [token for token in self.ahead(4) if token.kind not in (SPACE, COMMENT)]
        if found := bool(coming) and coming[0].is_char(char):
            while not self._waiting.pop().is_char(char):
                pass
        return found

    def argument(self) -> list[Token]:
        """A group without its braces, or else one character or command."""
        token = next((token for token in self if token.kind not in (SPACE, COMMENT)), None)
        if token is None:
            return []
        if token.kind == OPEN:
            return self._until(CLOSE, "}")
        if token.kind in (CLOSE, END, PAR) or token.is_char("&"):
            self.push([token])
            return []
        if token.kind == CHAR and len(token.text) > 1:
            self.push([token._replace(text=token.text[1:], start=token.start + 1)])
            return [token._replace(text=token.text[0], end=token.start + 1)]
        return [token]

    def optional(self, brackets: str = "[]") -> list[Token] | None:
        closes = self.peek() is not None and self._closes_soon(brackets)
        return self._until(CHAR, brackets[1]) if closes and self.take(brackets[0]) else None

    def _closes_soon(self, brackets: str) -> bool:
        """A bracket that is never closed is text, and must not take the rest of the paper with it."""
        opens = any(token.is_char(brackets[0]) for token in self.ahead(4))
        return opens and any(token.is_char(brackets[1]) for token in self.ahead(300))

    def _until(self, kind: str, text: str) -> list[Token]:
        taken, depth = list[Token](), 0
        for token in self:
            if depth <= 0 and (token.kind, token.text) == (kind, text):
                return taken
            depth += (token.kind == OPEN) - (token.kind == CLOSE)
            taken.append(token)
        raise Unclosed(taken[0].place if taken else None)


class Unclosed(Exception):
    """An argument that runs to the end of the text, with the place at which it begins."""


def spelt(tokens: Iterable[Token] | None) -> str:
    """An argument that is a name or a setting."""
    return "".join("\\" * (t.kind == MACRO) + t.text for t in tokens or () if t.kind != COMMENT).strip()


def group(like: Token, tokens: Sequence[Token], style: str = "") -> list[Token]:
    return [like.like(OPEN, "{"), like.like(STYLE, style), *tokens, like.like(CLOSE, "}")]


def arguments(stream: Stream, token: Token, letters: str) -> list[Token]:
    """Take a command's arguments, as `commands.ARGUMENTS` spells them, and return what it prints."""
    printed = []
    for letter in letters:
        if letter == "*":
            stream.take("*")
        elif letter in "[(":
            stream.optional("[]" if letter == "[" else "()")
        elif letter in "xtba^_":
            argument = stream.argument()
            printed += group(token, argument, letter) if letter != "x" else []
        else:
            printed.append(token.like(CHAR, letter))
    return printed
