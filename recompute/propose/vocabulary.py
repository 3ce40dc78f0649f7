"""The words that a study knows: the values of its keys, and its metrics' names and usual spellings."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property

from recompute.engine.keys import NUMERIC_KEYS, Keys, key_number, key_text
from recompute.engine.metric import SELECTORS
from recompute.engine.study import Study
from recompute.errors import InputError
from recompute.methods import methods_of
from recompute.plan.labels import Meaning, parse_means
from recompute.plan.spelling import SECOND_NUMBERS, Index, loose

_KEY_AND_VALUE = re.compile(r"([^\W\d]+) ?[=:# ] ?(.+)")
LONGEST_LABEL = 200
_WHOLE = re.compile(r"\d{1,6}")
# A word, and the metric and keys that it stands for.
Spelling = tuple[str, str, Keys]


class Vocabulary:
    def __init__(self, study: Study) -> None:
        self.study, self.metrics = study, study.metrics
        self.keys_of = cache(study.keys_of)
        methods = methods_of(study)
        self.values = study.key_values()
        aliases = [alias for method in methods for alias in method.labels(study)]
        self.contestant = "system" if self.values or not any("model" in keys for _, _, keys in aliases) else "model"
        self.classes = [keys["class"] for _, metric, keys in aliases if not metric and "class" in keys]
        self.has_runs = len(self.values.get("epoch", ())) > 1
        self._index_values([*aliases, *_own_values(study)])
        self._index_metrics(aliases)

    def _index_values(self, aliases: Sequence[Spelling]) -> None:
        values = [(value, "", {key: value}) for key in self.values if key != "epoch" for value in self.values[key]]
        named = [(word, Meaning("", keys)) for word, metric, keys in (*values, *aliases) if not metric]
        self._values = Index(named)
        named += [(value, Meaning("", {"epoch": value})) for value in self.values.get("epoch", ())]
        self._by_key = {
            loose(key): Index(entry for entry in named if key in entry[1].keys)
            for key in {key for _, meaning in named for key in meaning.keys}
        }

    def _index_metrics(self, aliases: Sequence[Spelling]) -> None:
        shapes = [(name, shape) for name, own in self.metrics.items() for shape in own]
        spelt = [(word, name, keys) for name, shape in shapes for word, keys in shape.spellings.items()]
        spelt += [alias for alias in aliases if alias[1] in self.metrics]
        self.usual_metrics = {name for _, name, _ in spelt} | {self.study.main_metric}
        self.slow_metrics = {name for name, (first, *_) in self.metrics.items() if first.library}
        self._templates = [entry for entry in spelt if "{" in entry[0]]
        self._names = Index((name, Meaning(name)) for name in self.metrics)
        self._spellings = Index((word, Meaning(name, keys)) for word, name, keys in spelt if "{" not in word)

    @cached_property
    def entries(self) -> list[tuple[str, Meaning]]:
        return [*self._values.entries, *self._names.entries, *self._spellings.entries]

    @cached_property
    def positive_class(self) -> str | None:
        return next(filter(None, (method.positive_class(self.study.kit) for method in methods_of(self.study))), None)

    @cached_property
    def splits(self) -> list[str]:
        """The values of a column `split` that is no factor."""
        tables = {shapes[0].rules.table for shapes in self.study.kit.metrics.values()}
        found = (table for table in sorted(tables) if self.study.has_rows(table, "split"))
        return [value.lower() for table in found for value in self.study.kit_metrics.values(table, "split")]

    def is_value(self, label: str) -> bool:
        return bool(self._values.exact(label))

    def takes_metric(self, metric: str) -> bool:
        """Whether it is about another metric, which its key `of` names, as a rank is."""
        return any("of" in shape.keys for shape in self.metrics.get(metric, ()))

    def meaning(self, label: str, title: str = "") -> Meaning | None:
        """`title` heads the label's column, and may say which key it is a value of."""
        plain = SECOND_NUMBERS.sub("", label[:LONGEST_LABEL])
        return self._whole(label, title) or self._whole(plain, title) or self._in_two(plain)

    def _in_two(self, label: str) -> Meaning | None:
        """A key's value and a metric in one label, with no word left over: "Irony F1", `mean_reward`."""
        for gap in re.finditer(r"[\s_(/:-]+", label):
            halves = label[: gap.start()], label[gap.end() :].removesuffix(")")
            one, other = map(self._whole, halves)
            # One letter, as the L of "BERT-L", is more often a size than a metric.
            if one and other and bool(one.metric) != bool(other.metric) and min(map(len, halves)) > 1:
                return Meaning(one.metric or other.metric, {**one.keys, **other.keys})
        return None

    def _whole(self, label: str, title: str = "") -> Meaning | None:
        if found := self._of_key(loose(title), label):
            return found
        if not self.is_value(label) and label in self.metrics:
            return Meaning(label)
        # A bare number under another title, such as a rank, is no system's or task's name.
        if not (title and label.isdecimal()) and (values := self._values.nearest(label)):
            return _likeliest_value(values)
        metrics = self._spellings.exact(label) or self._names.nearest(label) or self._spellings.nearest(label)
        if metrics := metrics or list(self._numbered(label)):
            return _only(metrics)
        with suppress(InputError):
            if label.endswith("]") and (name := parse_means(label)).metric in self.metrics:
                return name
        pair = _KEY_AND_VALUE.fullmatch(label)
        return self._of_key(pair[1].lower(), pair[2]) if pair else None

    def fitting(self, metric: str, defaults: Keys, given: Mapping[str, str]) -> dict[str, str]:
        """The default keys that the metric has, unless the labels set their alternatives."""
        if not defaults:
            return {}
        known = self.keys_of(metric)
        rivals = [{name, key.instead_of} for name, key in known.items() if key.instead_of]
        # Variants that no one shape of the metric has together exclude each other too.
        shapes = [shape.keys.keys() for shape in self.metrics[metric]]
        rivals += [
            {a, b}
            for one in shapes
            for a in one
            for other in shapes
            for b in other
            if not any({a, b} <= s for s in shapes)
        ]
        return {
            key: value
            for key, value in defaults.items()
            if (key in known or key == "item") and not any({key, other} in rivals for other in given)
        }

    def _of_key(self, key: str, label: str) -> Meaning | None:
        key = {"run": "epoch", "trial": "epoch"}.get(key, key)
        if key in NUMERIC_KEYS and key_number(key, label) is not None:
            return Meaning(keys={key: key_text(key, label)})
        return _only(self._by_key[key].nearest(label)) if key in self._by_key else None

    def _numbered(self, label: str) -> Iterator[Meaning]:
        """Spellings such as `pass@{k}`, with the label's own number in them."""
        for number in _WHOLE.findall(loose(label))[-1:]:
            found = {
                (name, tuple((key, re.sub(r"\{\w+\}", number, value)) for key, value in keys.items()))
                for word, name, keys in self._templates
                if loose(re.sub(r"\{\w+\}", number, word)) == loose(label)
            }
            yield from (Meaning(name, dict(keys)) for name, keys in found)


def _own_values(study: Study) -> Iterator[Spelling]:
    """Those of the keys that the package's own metrics have."""
    for name in study.package_metrics.metrics:
        with suppress(InputError):
            pairs = dict.fromkeys(pair for figure in study.figures(name) for pair in figure.keys.items())
            yield from ((value, "", {key: value}) for key, value in pairs if key not in NUMERIC_KEYS)


def _likeliest_value(values: list[Meaning]) -> Meaning | None:
    """Of several with one name, a task or a system wins over a class, and a system over a factor."""
    values = [meaning for meaning in values if "class" not in meaning.keys] or values
    systems = [meaning for meaning in values if "system" in meaning.keys]
    others = [meaning for meaning in values if meaning.keys.keys() & set(SELECTORS)]
    return _only(values) or (_only(systems) if systems == others else None)


def _only(meanings: list[Meaning]) -> Meaning | None:
    return meanings[0] if len(meanings) == 1 else None
