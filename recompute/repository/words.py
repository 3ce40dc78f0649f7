"""Which words of a label a name in the files has, however the two are spelt."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Masks = NDArray[np.int64]

MOST_WORDS, LONGEST_SPAN, SHORTEST_STEM = 60, 4, 3
_WORD = re.compile(r"\d+\.\d+(?!\.\d)|\d+|[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|(?<=\w)\+")
_NOISE = re.compile(r"[0-9a-f]{12,}|\d{4}-?\d\d-?\d\d[T_ -]\d[\d:.-]+|\([^()]*et al[^()]*\)|\[[\d, ]+\]")
_FILLERS = "the of on in at and for with to by is a an vs our ours model models result results"
_GENERIC = "acc accuracy correct pass rate score mean avg average n total overall ci 95 all value success"
FILLERS = frozenset(_FILLERS.split())
# Words that tell no entry from another.
GENERIC = FILLERS | frozenset(_GENERIC.split())


@lru_cache(maxsize=2**16)
def words(text: str) -> tuple[str, ...]:
    """`0.20` is `0.2`, and a number has no point, since a file's name often spells 3.5 as 35 or 3_5."""
    found = _WORD.findall(_NOISE.sub(" ", unicodedata.normalize("NFKC", text[:400])))
    plain = (word.rstrip("0").replace(".", "") if "." in word else word.lower().replace("+", "plus") for word in found)
    return tuple(plain)[:MOST_WORDS]


def _spans(said: Sequence[str]) -> Iterator[tuple[str, int]]:
    """Neighbouring words run together, each with a bit for every word that it covers."""
    for start in range(len(said)):
        for end in range(start + 1, min(start + LONGEST_SPAN, len(said)) + 1):
            if end > start + 1 or said[start] not in FILLERS or len(said) == 1:
                yield "".join(said[start:end]), (1 << end) - (1 << start)


def _initials(text: str) -> str:
    said = words(text.partition("(")[0])
    return "".join(word[0] for word in said) if len(said) > 1 and all(map(str.isalpha, said)) else ""


class Names:
    """Many names, to be compared with one label after another."""

    def __init__(self, names: Sequence[str]) -> None:
        self._size = len(names)
        self._whole: dict[str, list[int]] = defaultdict(list)
        # Apart, since two names with the same initials, such as `train loss` and `test loss`, are not alike.
        self._initials: dict[str, list[int]] = defaultdict(list)
        self._stems: dict[str, list[int]] = defaultdict(list)
        self._known: dict[str, Masks] = {}
        for place, name in enumerate(names):
            said = words(name)
            for form in {form for form, _ in _spans(said)}:
                self._whole[form].append(place)
            self._initials[_initials(name)].append(place)
            for stem in {word[:end] for word in said if word.isalpha() for end in range(SHORTEST_STEM, len(word))}:
                self._stems[stem].append(place)

    def masks(self, label: str) -> Masks:
        """For each name, a bit for each word of the label that it has. A last entry, for no name, has none."""
        if label not in self._known:
            masks, said = np.zeros(self._size + 1, np.int64), words(label)
            found = [(index.get(form), bits) for form, bits in _spans(said) for index in (self._whole, self._initials)]
            found.append((self._whole.get(_initials(label)), (1 << len(words(label.partition("(")[0]))) - 1))
            for place, word in enumerate(said):
                if word.isalpha() and word not in FILLERS:
                    found.append((self._stems.get(word), 1 << place))
                    found += [(self._whole.get(word[:end]), 1 << place) for end in range(SHORTEST_STEM, len(word))]
            for places, bits in found:
                if places:
                    masks[places] |= bits
            self._known[label] = masks
        return self._known[label]


@lru_cache(maxsize=2**14)
def bits_of(label: str, among: frozenset[str]) -> int:
    return sum(1 << place for place, word in enumerate(words(label)) if word in among)
