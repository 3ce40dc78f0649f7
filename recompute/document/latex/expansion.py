"""The author's macros, conditionals and included files. They only rearrange text: nothing is run."""

import re
from dataclasses import dataclass
from itertools import takewhile
from os.path import isfile
from pathlib import Path

from recompute import limits
from recompute.document.latex.tokens import CHAR, MACRO, OPEN, SPACE, Stream, Token, spelt, tokens_of
from recompute.document.model import Unread
from recompute.document.source import SourceText
from recompute.errors import InputError

DEEPEST = 30
_NEW = {"newcommand", "renewcommand", "providecommand", "DeclareRobustCommand", "newrobustcmd", "DeclareMathOperator"}
_NEW_DOCUMENT = {"NewDocumentCommand", "RenewDocumentCommand", "DeclareDocumentCommand"}
_DEFINERS = {*_NEW, *_NEW_DOCUMENT, "def", "gdef", "edef", "let"}
_INCLUDES = {"input", "include", "subfile", "import", "subimport", "expandableinput"}


@dataclass(frozen=True)
class Macro:
    body: list[Token]
    # For each parameter, its default if it is optional.
    parameters: tuple[list[Token] | None, ...] = ()


class Expansion:
    def __init__(self, main: SourceText) -> None:
        self.main, self.macros = main, dict[str, Macro]()
        self.unread: list[Unread] = []
        self._flags = {"iffalse": False, "iftrue": True}
        # For each open conditional, whether its \else is to be skipped.
        self._open: list[bool] = []
        self._included_by: dict[SourceText, SourceText] = {}
        self._tokens = self._bytes = 0

    def handles(self, token: Token, stream: Stream) -> bool:
        """Act on a command that defines, chooses or includes."""
        name = token.text
        if name in _DEFINERS:
            self._define(name, stream)
        elif name in ("newenvironment", "renewenvironment"):
            title, parameters = spelt(stream.argument()), self._parameters(stream)
            self.macros[f"begin {title}"] = Macro(stream.argument(), parameters)
            self.macros[f"end {title}"] = Macro(stream.argument())
        elif name in _INCLUDES:
            self._include(token, stream)
        elif name == "usepackage":
            stream.optional()
            for package in spelt(stream.argument()).split(","):
                self._take_definitions(self.main.path.parent / f"{package.strip()}.sty")
        else:
            return self._chooses(name, stream)
        return True

    def expand(self, name: str, token: Token, stream: Stream) -> None:
        macro = self.macros[name]
        if not any(part.text == "xspace" for part in macro.body[-2:]) and not macro.parameters:
            stream.skip_spaces()
        given = []
        for default in macro.parameters:
            option = stream.argument() if default is None else stream.optional()
            given.append((default or []) if option is None else option)
        if token.depth >= DEEPEST:
            self.unread.append(Unread(token.place, f"the macro \\{name} never ends"))
            del self.macros[name]
            return
        body, done = Stream(part._replace(depth=token.depth + 1) for part in macro.body), []
        for part in body:
            if part.is_char("#") and (after := body.peek()) and after.text[:1] in list("123456789")[: len(given)]:
                done += given[int(spelt(body.argument())) - 1]
            else:
                done.append(part)
        self._tokens += len(done) + 1
        if self._tokens > limits.LATEX_TOKENS:
            raise InputError(f"{token.place}: the macros expand past the limit of {limits.LATEX_TOKENS:,} words.")
        stream.push(done)

    def _define(self, command: str, stream: Stream) -> None:
        stream.take("*")
        name = spelt(stream.argument()).removeprefix("\\")
        parameters: tuple[list[Token] | None, ...] = ()
        if command in _NEW:
            parameters = self._parameters(stream)
        elif command in _NEW_DOCUMENT:
            kinds = re.findall(r"[moO]", re.sub(r"\{[^{}]*\}", "", spelt(stream.argument())))
            parameters = tuple(None if kind == "m" else [] for kind in kinds)
        elif command == "let":
            stream.take("=")
        else:
            ahead = stream.ahead(40)
            count = next((at for at, token in enumerate(ahead) if token.kind == OPEN), 0)
            pattern = spelt(token for _, token in zip(range(count), stream, strict=False))
            parameters, name = (None,) * pattern.count("#"), name if re.fullmatch(r"(#\d)*", pattern) else ""
        body = stream.argument()
        if command == "let" and (other := spelt(body).removeprefix("\\")) in self.macros:
            self.macros[name] = self.macros[other]
        # A body with @ in it uses LaTeX's internals, which print nothing that we could follow.
        elif name and not _is_internal(body) and not (command == "providecommand" and name in self.macros):
            self.macros[name] = Macro(body, parameters)

    @staticmethod
    def _parameters(stream: Stream) -> tuple[list[Token] | None, ...]:
        count = spelt(stream.optional())
        return (stream.optional(), *[None] * (int(count) - 1)) if count in list("123456789") else ()

    def _chooses(self, name: str, stream: Stream) -> bool:
        """Of a conditional that we cannot decide, both branches are read."""
        if name == "newif":
            self._flags[spelt(stream.argument()).removeprefix("\\")] = False
        elif (setting := re.fullmatch(r"(\w+)(true|false)", name)) and f"if{setting[1]}" in self._flags:
            self._flags[f"if{setting[1]}"] = setting[2] == "true"
        elif _is_conditional(name):
            flag = self._flags.get(name)
            if flag is not False or self._skip_branch(stream) == "else":
                self._open.append(bool(flag))
        elif name == "fi" or (name == "else" and self._open[-1:] == [True] and self._skip_branch(stream)):
            self._open = self._open[:-1]
        else:
            return False
        return True

    @staticmethod
    def _skip_branch(stream: Stream) -> str:
        depth = 0
        for name in (token.text for token in stream if token.kind == MACRO):
            if depth == 0 and name in ("else", "fi"):
                return name
            depth += _is_conditional(name) - (name == "fi")
        return "fi"

    def _file_name(self, token: Token, stream: Stream) -> str:
        stream.skip_spaces()
        parts = stream.argument() if (after := stream.peek()) and after.kind == OPEN else _bare_name(stream)
        parts += stream.argument() if token.text.endswith("import") else []
        macros = (self.macros.get(part.text) if part.kind == MACRO else None for part in parts)
        name = "".join(spelt(macro.body) if macro else part.text for part, macro in zip(parts, macros, strict=True))
        return name.strip().strip('"')[:500]

    def _include(self, token: Token, stream: Stream) -> None:
        name = self._file_name(token, stream)
        folders = (self.main.path.parent, token.source.path.parent)
        paths = [folder / f"{name}{suffix}" for folder in folders for suffix in (".tex", "")]
        path = next((path for path in paths if self._is_inside(path) and isfile(path)), None)  # noqa: PTH113
        chain = [token.source]
        while chain[-1] in self._included_by:
            chain.append(self._included_by[chain[-1]])
        if path is None and name != "glyphtounicode":
            reason = "is missing" if self._is_inside(paths[0]) else "lies outside the paper's folder"
            self.unread.append(Unread(token.place, f"the included file {name} {reason}"))
        elif path and any(path.samefile(source.path) for source in chain):
            self.unread.append(Unread(token.place, f"the file {name} includes itself"))
        elif path:
            source = self._read(path)
            self._included_by[source] = token.source
            tokens = takewhile(lambda part: (part.kind, part.text) != (MACRO, "endinput"), tokens_of(source))
            stream.push([*tokens, token.like(SPACE, " ")])

    def _take_definitions(self, path: Path) -> None:
        """From a package of the author's own, only its new commands. Much else in one is beyond us."""
        if self._is_inside(path) and isfile(path):  # noqa: PTH113 (Path.is_file raises on a long name)
            stream = Stream(tokens_of(self._read(path)))
            for token in stream:
                if (token.kind, token.text) == (MACRO, "newcommand"):
                    self._define(token.text, stream)

    def _is_inside(self, path: Path) -> bool:
        try:
            return path.resolve().is_relative_to(self.main.path.parent.resolve())
        except (OSError, RuntimeError):
            return False

    def _read(self, path: Path) -> SourceText:
        source = SourceText.read(path)
        self._bytes += len(source.text) + 1000
        if self._bytes > limits.LEADERBOARD_BYTES:
            most = limits.LEADERBOARD_BYTES // limits.MIB
            raise InputError(f"{self.main.path}: with its included files it is larger than the limit of {most} MiB.")
        return source


def _is_conditional(name: str) -> bool:
    return name.startswith("if") and name not in ("iff", "ifthenelse", "iftoggle", "ifbool")


def _is_internal(body: list[Token]) -> bool:
    return any(token.kind == MACRO and token.text in ("@", "csname", "expandafter") for token in body)


def _bare_name(stream: Stream) -> list[Token]:
    parts = []
    while (token := stream.peek()) and token.kind == CHAR:
        parts.append(next(iter(stream)))
    return parts
