"""Following a stream of tokens to the paragraphs and tables that it prints."""

import re
from collections.abc import Sequence
from dataclasses import replace

from recompute.document.latex import commands, tokens
from recompute.document.latex.expansion import Expansion
from recompute.document.latex.page import Page
from recompute.document.latex.table_commands import shapes_table
from recompute.document.latex.tabular import Float, columns_of
from recompute.document.latex.tokens import MACRO, Stream, Token, arguments, group, spelt
from recompute.document.model import Paragraph
from recompute.document.text import Run, RunRole, plain

_CAPTIONS = {"caption", "captionof", "tablecaption", "topcaption", "subcaption", "subfloat", "subcaptionbox"}
_NOTES = {"footnote", "footnotetext", "tablefootnote", "thanks", "tablecomments"}


class Typesetter:
    def __init__(self, expansion: Expansion, stream: Stream) -> None:
        self.page, self._expansion, self._stream = Page(), expansion, stream
        self._tables = self._panels = 0

    def run(self) -> None:
        page = self.page
        for token in self._stream:
            kind = token.kind
            if kind == tokens.CHAR:
                self._character(token)
            elif kind == tokens.SPACE:
                page.print(" ", token.place)
            elif kind == tokens.PAR:
                page.close("$")
                page.end_paragraph(token.place)
            elif kind in (tokens.OPEN, tokens.CLOSE):
                page.open() if kind == tokens.OPEN else page.close()
            elif kind == tokens.STYLE:
                page.restyle(token.text)
            elif kind in (tokens.COMMENT, tokens.VERBATIM):
                page.print(token.text, token.place, RunRole.COMMENT if kind == tokens.COMMENT else RunRole.ASIDE)
            elif kind in (tokens.MATHS, tokens.DISPLAY):
                self._maths(token)
            elif kind == MACRO:
                self._command(token)
            elif (kind, token.text) == (tokens.END, "document") and token.source is self._expansion.main:
                return
            else:
                self._begin(token) if kind == tokens.BEGIN else self._end(token)

    def _character(self, token: Token) -> None:
        page = self.page
        if token.text == "&":
            page.next_cell(ends_row=False) if page.tabulars else page.print(" ", token.place)
        elif token.text in ("^", "_") and page.takes_scripts:
            self._stream.push(group(token, self._stream.argument(), token.text))
        else:
            page.print(commands.LIGATURES.get(token.text, token.text), token.place)

    def _maths(self, token: Token) -> None:
        page, opener = self.page, "$" if token.kind == tokens.MATHS else "$$"
        if token.text == "$$" and page.style.opener == "$":
            return
        if token.text in ("\\)", "\\]") or (page.style.opener == opener and token.text == opener):
            page.close(opener)
            return
        page.open(opener, is_maths=True)
        ahead = self._stream.ahead(200)
        inside = ahead[: next((at for at, t in enumerate(ahead) if t.kind == tokens.MATHS), 0)]
        if opener == "$$" or any(t.kind == MACRO and t.text in commands.FORMULAS for t in inside):
            page.restyle("a")

    def _command(self, token: Token) -> None:
        """Commands that shape the document come before the author's, who may have wrapped them."""
        name, page, stream = token.text, self.page, self._stream
        if shapes_table(token, stream, page) or self._apart(token) or self._expansion.handles(token, stream):
            return
        if page.tabulars and name in ("num", "tablenum", "SI", "qty"):
            page.tabulars[-1].has_siunitx = True
        if name in self._expansion.macros and name not in commands.ARGUMENTS and name not in commands.SWITCHES:
            self._expansion.expand(name, token, stream)
        elif name in commands.SWITCHES or name == "boldmath":
            page.restyle(commands.SWITCHES.get(name, "b"))
            stream.skip_spaces()
        elif name in commands.ARGUMENTS:
            stream.push(arguments(stream, token, commands.ARGUMENTS[name]))
        elif name in commands.REFERENCES:
            arguments(self._stream, token, "*x")
            page.print("??", token.place, RunRole.ASIDE)
        elif name == "ding":
            page.print(commands.DINGBATS.get(spelt(stream.argument()).strip(), "•"), token.place)
        elif name in commands.ACCENTS:
            page.print(commands.accented(spelt(stream.argument()), name), token.place)
        elif (printed := commands.symbol(name)) is not None:
            page.print(printed, token.place)
        else:
            self._unknown(token)

    def _unknown(self, token: Token) -> None:
        """Its arguments are printed apart. Straight after a number they are a second one, as in 91.1\\std{0.4}."""
        is_second, printed = self.page.is_after_digit, list[Token]()
        while (after := self._stream.peek()) and after.kind == tokens.OPEN:
            gap = [token.like(tokens.SPACE)] if printed else []
            printed += gap + group(token, self._stream.argument(), "_" if is_second else "")
        self._stream.push(printed or [token.like(tokens.SPACE)] * is_second)

    def _apart(self, token: Token) -> bool:
        """Headings, captions and notes are paragraphs of their own."""
        name, page, stream = token.text, self.page, self._stream
        if name in commands.HEADINGS or name in _NOTES or name == "title":
            arguments(self._stream, token, "*[")
            if name not in _NOTES:
                page.end_paragraph(token.place)
            page.found.append(Paragraph(self._alone(stream.argument()), commands.HEADINGS.get(name, name == "title")))
        elif name in _CAPTIONS:
            self._caption(token)
        elif name in ("par", "item", "paragraph"):
            page.end_paragraph(token.place)
            stream.push([*(stream.optional() or []), *arguments(stream, token, "*t " if name == "paragraph" else " ")])
        elif name == "documentclass":
            arguments(self._stream, token, "[x")
            page.is_preamble = True
        elif name == "setcounter":
            counter, value = spelt(stream.argument()), spelt(stream.argument())
            self._tables = int(value[:6]) if counter == "table" and value.isdecimal() else self._tables
        else:
            return False
        return True

    def _caption(self, token: Token) -> None:
        name, page, stream = token.text, self.page, self._stream
        is_unnumbered = stream.take("*")
        is_table = spelt(stream.argument()) == "table" if name == "captionof" else bool(page.floats)
        option = stream.optional()
        runs = self._alone((option or []) if name == "subfloat" else stream.argument())
        page.found.append(Paragraph(runs))
        if not is_table or (option == [] and name == "caption"):
            return
        number: int | str | None = None
        if not (is_unnumbered or self._panels or name.startswith("sub")):
            self._tables += 1
            form = self._expansion.macros.get("thetable")
            prefix = re.match(r"[A-Z]\.?(?=\\arabic)", spelt(form.body)) if form else None
            number = f"{prefix[0]}{self._tables}" if prefix else self._tables
        if page.floats:
            page.floats[-1].parts.append((number, plain(runs)))
        else:
            page.found[-1] = Paragraph((Run(f"Table {number}: ", replace(token.place, span=None)), *runs))

    def _alone(self, argument: Sequence[Token]) -> tuple[Run, ...]:
        inner = Typesetter(self._expansion, Stream(argument))
        inner.run()
        if argument:
            inner.page.finish(argument[-1].place)
        self.page.found += [block for block in inner.page.found if not isinstance(block, Paragraph)]
        paragraphs = [block for block in inner.page.found if isinstance(block, Paragraph)]
        return tuple(run for part in paragraphs for run in (*part.runs, Run(" ", argument[-1].place)))

    def _begin(self, token: Token) -> None:
        name, page = token.text, self.page
        if name in commands.FLOATS:
            page.floats.append(Float(token.place))
        self._panels += name == "subtable"
        if name in commands.TABULARS or (name == "array" and page.floats):
            arguments(self._stream, token, commands.TABULARS.get(name, "["))
            page.begin_tabular(token.place, columns_of(self._stream.argument()))
        elif f"begin {name}" in self._expansion.macros and name not in (*commands.FLOATS, "abstract"):
            self._expansion.expand(f"begin {name}", token, self._stream)
        else:
            arguments(self._stream, token, commands.ENVIRONMENTS.get(name, "["))
            is_display = name.rstrip("*") in commands.DISPLAYS
            if not is_display and not page.style.is_maths:
                page.end_paragraph(token.place)
            page.is_preamble = page.is_preamble and name != "document"
            if name == "abstract":
                page.found.append(Paragraph((Run("Abstract", replace(token.place, span=None)),), 1))
            page.open(name)
            page.restyle("a" if is_display else "")

    def _end(self, token: Token) -> None:
        name, page = token.text, self.page
        self._panels -= name == "subtable" and self._panels > 0
        if page.tabulars and (name in commands.TABULARS or (name == "array" and page.floats)):
            page.end_tabular()
        elif f"end {name}" in self._expansion.macros and name not in (*commands.FLOATS, "abstract"):
            self._expansion.expand(f"end {name}", token, self._stream)
        else:
            page.close(name)
            if name.rstrip("*") not in commands.DISPLAYS and not page.style.is_maths:
                page.end_paragraph(token.place)
        if name in commands.FLOATS and page.floats:
            page.end_float()
