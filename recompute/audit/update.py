"""Rewriting each claimed number that the rows no longer give, in the manuscript and in its claim."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from os.path import isfile
from pathlib import Path

from recompute import limits
from recompute.document.prose.manuscript import Manuscript
from recompute.document.prose.numerals import Numeral
from recompute.document.sheets import rows_of
from recompute.document.source import SourceText
from recompute.document.text import Span
from recompute.errors import reading
from recompute.judge.agreement import DIFFERS
from recompute.judge.verdict import Verdict
from recompute.package.files import replacing
from recompute.plan.claim import Claim
from recompute.plan.claims_file import unguarded
from recompute.printed.grammar import read_printed
from recompute.printed.in_prose import REWRITABLE
from recompute.record.scanned import Scan
from recompute.statistics.rounding import rounded

_QUOTATION = re.compile(r'(?<!row )(?<!column )(?<!")["“].*["”]')
Edit = tuple[Path, Span, str]
# A number of the claim, and the one that the rows give.
Change = tuple[re.Match[str], re.Match[str]]


class NotRewritableError(Exception):
    pass


@dataclass
class Update:
    diff: str = ""
    count: int = 0
    # Why each of the others was left as it is.
    left: list[str] = field(default_factory=list)


def rewrite(result: Scan, root: Path) -> Update:
    """A number is changed everywhere or nowhere. `root` is the package's folder."""
    if result.record.errors or result.record.damage:
        return Update(left=["Nothing is rewritten until the problems below are mended."])
    if result.warnings:
        return Update(left=["Nothing is rewritten from rows whose import has a warning. Mend that, and import again."])
    done, edits, sheets = Update(), dict[tuple[Path, Span], str](), _ClaimsFiles(root)
    numerals, agreeing = _numerals_of(result), _agreeing(result)
    for verdict in (verdict for verdict in result.differing if not verdict.is_accepted):
        claim = verdict.claim
        try:
            if not numerals[claim] or agreeing.intersection(*numerals[claim][:1]):
                raise NotRewritableError("it is not the only claim of one numeral")
            if verdict.basis == "paper":
                raise NotRewritableError("no rows say whether it or one of those that it follows from is wrong")
            changes = _changes(verdict)
            mine = [edit for group in numerals[claim] for edit in _in_manuscript(result.manuscript, group, changes)]
            mine += sheets.edits(claim, changes) if claim not in result.proposed else []
            if any(edits.get((path, span), text) != text for path, span, text in mine):
                raise NotRewritableError("another claim needs other digits in the same place")
        except NotRewritableError as error:
            done.left.append(f"{claim.place}: {claim.printed.text} was not updated, since {error}.")
            continue
        edits |= {(path, span): text for path, span, text in mine}
        done.count += 1
    done.diff = _written(edits)
    return done


def _agreeing(result: Scan) -> set[Numeral]:
    """Those that some claim wants as they are."""
    return {entry.numeral for entry in result.entries for v in entry.verdicts if v.verdict != DIFFERS or v.is_accepted}


def _numerals_of(result: Scan) -> dict[Claim, list[list[Numeral]]]:
    """For each claim, the places that print it. One place may take several numerals, as an interval's ends are."""
    numerals: dict[Claim, list[list[Numeral]]] = defaultdict(list)
    for entry in result.entries:
        for verdict in entry.verdicts:
            places = numerals[verdict.claim]
            if places and places[-1][-1].block is entry.numeral.block and not entry.repeats:
                places[-1].append(entry.numeral)
            else:
                places.append([entry.numeral])
    return numerals


def _written(edits: dict[tuple[Path, Span], str]) -> str:
    """Returns the diff. Every file is edited in memory before any is written."""
    diff = ""
    by_file: dict[Path, dict[Span, str]] = defaultdict(dict)
    for (path, span), text in edits.items():
        by_file[path][span] = text
    for path, (old, new) in {path: _edited(path, own) for path, own in by_file.items()}.items():
        before, after = (text.removeprefix("\ufeff").splitlines() for text in (old, new))
        for line in difflib.unified_diff(before, after, str(path), str(path), n=0, lineterm=""):
            diff += f"{line}\n"
        with reading(path), replacing(path.resolve()) as draft:
            draft.write_text(new, encoding="utf-8", newline="")
            draft.chmod(path.stat().st_mode)
    return diff


def _changes(verdict: Verdict) -> list[Change]:
    if any(number.bound for number in verdict.claim.printed.numbers):
        raise NotRewritableError("a bound is a statement, and must be reworded")
    old, new = (list(REWRITABLE.finditer(text)) for text in (verdict.claim.printed.text, verdict.recomputed or ""))
    if not old or len(old) != len(new) or [m[0] for m in old] == [m[0] for m in new]:
        raise NotRewritableError("the rows give no number of its form")
    return list(zip(old, new, strict=True))


def _respelt(old: re.Match[str], new: re.Match[str]) -> tuple[str, str]:
    """The new sign and digits, in the author's style."""
    digits, sign = _shortened(new["digits"], old["digits"]), old["sign"] or ""
    if re.fullmatch(r"\d+,\d\d?", old["digits"]):
        digits = digits.replace(".", ",")
    elif "," not in old["digits"] and len(old["digits"].partition(".")[0]) > 3:
        digits = digits.replace(",", "")
    digits = digits.removeprefix("0") if old["digits"].startswith(".") and digits.startswith("0.") else digits
    is_negative = (new["sign"] or "+") != "+"
    return (sign if sign not in ("", "+") else "-") if is_negative else "+" * (sign == "+"), digits


def _shortened(new: str, old: str) -> str:
    """A verdict shows a small number to three digits. They stay only where rounding is unsure, or says none or all."""
    long, short = read_printed(new).single, read_printed(old).single
    if not (long and short and 100 <= long.value / long.step < 1000) or long.places <= short.places or "e" in new + old:
        return new
    text = rounded(long.value, short.places)
    return new if long.value % short.step == short.step / 2 or long.value < short.step / 2 or text == "1" else text


def _same(one: re.Match[str], other: re.Match[str]) -> bool:
    return one["digits"].replace(",", "").lstrip("0") == other["digits"].replace(",", "").lstrip("0")


def _in_manuscript(manuscript: Manuscript, numerals: Sequence[Numeral], changes: Sequence[Change]) -> Iterator[Edit]:
    found = [m for numeral in numerals for m in REWRITABLE.finditer(manuscript.text, numeral.start, numeral.end)]
    # A cell may leave its denominator to the header.
    if len(found) == 1 and len(changes) == 2 and numerals[0].block.cell and _same(*changes[1]):
        changes = changes[:1]
    if len(found) != len(changes) or not all(_same(m, old) for m, (old, _) in zip(found, changes, strict=True)):
        raise NotRewritableError("the manuscript spells it in another way")
    for match, (_, new) in zip(found, changes, strict=True):
        sign, digits = _respelt(match, new)
        if sign != (match["sign"] or ""):
            if match["sign"]:
                yield _in_source(manuscript, match.span("sign"), sign)
            else:
                digits = sign + digits
        if digits != match["digits"]:
            yield _in_source(manuscript, match.span("digits"), digits)


def _in_source(manuscript: Manuscript, span: Span, new: str) -> Edit:
    first, last = manuscript.place_at(span[0]), manuscript.place_at(span[1] - 1)
    if not (first.span and last.span and first.file == last.file):
        raise NotRewritableError(f"the text of {first.file.name} cannot be rewritten there")
    old = manuscript.source(first.file)[first.span[0] : last.span[1]]
    grouping = re.search(r"\{,\}|\\,|[\u2009\u202f\u00a0'’]", old)
    if (old.replace(grouping[0], ",") if grouping else old) != manuscript.text[span[0] : span[1]]:
        raise NotRewritableError("markup stands within it")
    return first.file, (first.span[0], last.span[1]), new.replace(",", grouping[0]) if grouping else new


class _ClaimsFiles:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._texts: dict[Path, str] = {}
        self._cells: dict[Path, dict[int, list[tuple[str, Span]]]] = {}

    def edits(self, claim: Claim, changes: Sequence[Change]) -> list[Edit]:
        """In `printed`, and in the words that `where` quotes."""
        name, _, line = claim.place.rpartition(", line ")
        path = self._root / name if claim.study else Path(name)
        if not (line.isdecimal() and isfile(path)) or path.suffix.lower() not in (".csv", ".tsv"):  # noqa: PTH113
            raise NotRewritableError("only a claims file in CSV can be rewritten")
        cells = self._read(path).get(int(line), [])
        spans = [span for text, span in cells if unguarded(text.strip()) == claim.printed.text][:1]
        if not spans:
            raise NotRewritableError("its row of the claims file was not found")
        for text, (start, _) in cells:
            if text.strip().replace('""', '"') == claim.where and (quoted := _QUOTATION.search(text)):
                spans.append((start + quoted.start(), start + quoted.end()))
        edits: list[Edit] = []
        for start, end in spans:
            waiting = list(changes)
            for match in REWRITABLE.finditer(self._texts[path][start:end]):
                if waiting and _same(match, waiting[0][0]):
                    sign, digits = _respelt(match, waiting.pop(0)[1])
                    new = sign + "$" * ("$" in match[0]) + digits
                    edits.append((path, (start + match.start(), start + match.end()), new))
        return edits

    def _read(self, path: Path) -> dict[int, list[tuple[str, Span]]]:
        """By each line of a row, its cells as the file has them."""
        if path not in self._cells:
            source, self._cells[path] = SourceText.read(path, limits.LEADERBOARD_BYTES), {}
            self._texts[path] = source.text
            for row in rows_of(source):
                places = [run.place for slot in row for run in slot.runs]
                cells = [(source.text[slice(*place.span)], place.span) for place in places if place.span]
                self._cells[path] |= {place.line: cells for place in places if place.line}
        return self._cells[path]


def _edited(path: Path, edits: dict[Span, str]) -> tuple[str, str]:
    """The file before and after. Spans count a line end as one character and no byte order mark, which both stay."""
    with reading(path):
        old = path.read_bytes().decode("utf-8")
    mark = "\ufeff" * old.startswith("\ufeff")
    characters = re.findall(r"(?s)\r\n|.", old.removeprefix(mark))
    for (start, end), text in edits.items():
        characters[start:end] = [text, *[""] * (end - start - 1)]
    return old, mark + "".join(characters)
