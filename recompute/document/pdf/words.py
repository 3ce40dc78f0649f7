"""Letters gathered into words, and words into lines."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise
from pathlib import Path
from statistics import median

from recompute.document.columns import Line, Phrase, grouped
from recompute.document.pdf.marks import Letter, Marks
from recompute.document.text import Box, Place, Run, RunRole

# As shares of the letters' size: the narrowest and the widest usual space between words, and a sure gap between cells.
SPACE, WIDE_SPACE, CELL_GAP = 0.14, 0.38, 0.5
_SPACING_ACCENTS = {"´": "\u0301", "¨": "\u0308", "ˇ": "\u030c", "˜": "\u0303", "ˆ": "\u0302"}


@dataclass(frozen=True, eq=False)
class Word:
    phrase: Phrase
    box: Box
    # Its baseline.
    y: float
    size: float
    is_turned: bool = False
    font: str = ""

    @property
    def x(self) -> float:
        return self.phrase.middle

    @property
    def middle(self) -> float:
        return self.y - 0.3 * self.size


@cache
def _is_bold(font: str) -> bool:
    return re.search(r"Bold|Black|Heavy|Demi|Medi(?!um)|CMB|CMMIB|SFBX|CMSSBX|-B[dI]?$|TB\b", font) is not None


def words_of(marks: Marks, path: Path) -> list[Word]:
    """In the order of drawing, which keeps a subscript with its number. Some programs draw bold text twice."""
    groups: list[list[Letter]] = []
    seen, is_parted = set(), True
    for letter in marks.letters:
        key = letter.text, round(letter.x), round(letter.y)
        if not letter.text.strip():
            is_parted = letter.angle == 0 or is_parted
            groups[-1:] = [[*groups[-1], letter]] if groups and not is_parted else groups[-1:]
        elif key not in seen or letter.size < 4:
            if is_parted or not _goes_on(groups[-1], letter):
                groups.append([])
            groups[-1].append(letter)
            is_parted = False
        seen.add(key)
    return [_word(letters, marks, path) for letters in groups]


def _goes_on(letters: Sequence[Letter], letter: Letter) -> bool:
    last, size = letters[-1], max(letters[0].size, letter.size)
    if letter.angle != last.angle:
        return False
    if letter.angle:
        return abs(complex(letter.x - last.x, letter.y - last.y)) < 1.5 * size
    is_script = min(letter.size, last.size) < 0.9 * size
    if abs(letter.y - letters[0].y) > (0.6 if is_script else 0.25) * size:
        return False
    gap = letter.box[0] - last.box[2]
    return -(3 if is_script else 0.8) * size < gap < (SPACE if letter.size == last.size else 1.3 * SPACE) * size


def _word(letters: Sequence[Letter], marks: Marks, path: Path) -> Word:
    base = max(letters, key=lambda letter: round(letter.size))

    def style(letter: Letter) -> tuple[RunRole, bool]:
        rise = (base.y - letter.y) / (base.size or 1) if letter.size < 0.9 * base.size and not letter.angle else 0
        is_second = letter.size < 0.85 * base.size and is_number and abs(rise) <= 0.08
        role = RunRole.LOWERED if rise < -0.08 or is_second else RunRole.TEXT
        return RunRole.RAISED if rise > 0.08 else role, _is_bold(letter.font)

    is_number = base.text.isdecimal()
    box = _around(letters)
    runs = []
    for (role, is_bold), group in groupby(letters, key=style):
        part = list(group)
        own = box if len(part) == len(letters) else _around(part)
        runs.append(Run(_text(part), Place(path, page=marks.number, box=marks.on_paper(own)), role, is_bold))
    if base.angle:
        # A slanted title belongs to the column from which it rises.
        left, right = (box[0], box[2]) if base.angle % 90 == 0 else (letters[0].x - base.size / 2, letters[0].x)
        return Word(Phrase(tuple(runs), left, right), box, box[3], base.size, is_turned=True)
    return Word(Phrase(tuple(runs), box[0], box[2]), box, base.y, base.size, font=base.font)


def _text(letters: Sequence[Letter]) -> str:
    texts = [letter.text for letter in letters]
    for at, (last, letter) in enumerate(pairwise(letters)) if letters[0].angle else ():
        if max(letter.box[1] - last.box[3], last.box[1] - letter.box[3]) > SPACE * letter.size:
            texts[at] += " "
    text = "".join(texts)
    if text.isascii():
        return text
    text = re.sub(
        f"([{''.join(_SPACING_ACCENTS)}])([A-Za-z])", lambda match: match[2] + _SPACING_ACCENTS[match[1]], text
    )
    return unicodedata.normalize("NFC", re.sub("[ﬀ-ﬆ]", lambda match: unicodedata.normalize("NFKC", match[0]), text))


def _around(letters: Sequence[Letter]) -> Box:
    lefts, tops, rights, bottoms = zip(*(letter.box for letter in letters), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def rows_of(words: Iterable[Word]) -> list[list[Word]]:
    """Words on one baseline, from the left. A small mark that floats off it goes to the nearest."""
    from_top = sorted(words, key=lambda word: word.y)
    rows = grouped(from_top, lambda row, word: word.y - row[0].y <= 0.25 * max(word.size, row[0].size))
    sizes = [max(word.size for word in row) for row in rows]
    for at, row in enumerate(rows):
        near = [other for other in (at - 1, at + 1) if 0 <= other < len(rows) and rows[other]]
        other = min(near, key=lambda other: abs(rows[other][0].y - row[0].y), default=at)
        if sizes[at] < 0.85 * sizes[other] and abs(rows[other][0].y - row[0].y) < sizes[other] / 2:
            rows[other] += row
            rows[at] = []
    return [sorted(row, key=lambda word: word.phrase.left) for row in rows if row]


def line_of(row: Sequence[Word], bars: Sequence[float] = ()) -> Line:
    size = max(word.size for word in row)
    # A typewriter's space is wider than the gap between some cells.
    widths = [(word.box[2] - word.box[0]) / len(word.phrase.text or " ") for word in row]
    is_typewriter = (
        len(widths) > 2 and max(widths) - min(widths) < 0.01 and not all(w.phrase.text.isdecimal() for w in row)
    )
    gap = max(CELL_GAP * size, 1.1 * widths[0] * is_typewriter)
    return Line([word.phrase for word in row], median(word.y for word in row), size, gap, bars, WIDE_SPACE * size)
