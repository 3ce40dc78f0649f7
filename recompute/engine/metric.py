"""A metric: the declaration of a kind of figure. The header of its SQL file says all that the query does not."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from recompute.engine.database import literal
from recompute.engine.keys import Key, Keys, parse_name
from recompute.engine.views import PACKAGE_OPTIONS, SqlFile, View, kit_files, parse_sql_file
from recompute.statistics.interval import Resampling
from recompute.statistics.sample import Statistic

KIT_OPTIONS = PACKAGE_OPTIONS | {
    # A score is a rate where its full marks are 1, and otherwise a number.
    "unit": (*PACKAGE_OPTIONS["unit"], "score"),
    "interval": (*PACKAGE_OPTIONS["interval"], "of an F1"),
    "better": ("higher", "lower"),
    "whole number": ("count",),
    "by class": ("true",),
    **dict.fromkeys(("statistic", "key", "listed", "spelt", "pooled", "spreads", "conventions", "needs"), ()),
    **dict.fromkeys(("title", "column", "family", "reference", "library", "listed for", "also for"), ()),
    **dict.fromkeys(("if", "call", "call unless", "runs needed"), ()),
}
# What a metric's first file says for its other shapes too.
SHARED_OPTIONS = ("title", "family", "reference", "listed for", "also for", "by class", "conventions")
# The keys that choose rows, in the order that names have them.
SELECTORS = ("system", "task", "scorer")


@dataclass(frozen=True)
class Rules:
    """What a study's declaration settles for all the metrics of one method."""

    method: str | None = None
    resampling: Resampling = field(default_factory=Resampling)
    is_robust: bool = False
    default_keys: Keys = field(default_factory=dict)
    # The table of response rows, and those of its columns by which any metric can be asked for: `epoch`, factors.
    table: str = ""
    row_keys: tuple[str, ...] = ()
    # Keys whose figures do not depend on the rows of other values, which a large table then need not count.
    separable: tuple[str, ...] = ()
    # The rows are of systems on tasks.
    has_series: bool = False
    # The setting `interval` is `auto`, and the setting `better`.
    is_auto: bool = False
    better: str = ""


@dataclass(frozen=True)
class Recast:
    """A key that changes the rows before a metric reads them, as a threshold does. No metric's SQL knows of it."""

    key: Key
    view: str
    # From the key's value, a condition on the view's rows, or a SELECT from `{rows}` that takes its place.
    change: Callable[[str], str]

    @classmethod
    def among(cls, name: str, view: str, changes: Mapping[str, str]) -> "Recast":
        return cls(Key(name, choices=tuple(changes)), view, changes.__getitem__)


@dataclass(frozen=True, eq=False, kw_only=True)
class Metric(View):
    """One shape of a metric. Some have several, such as `flip_rate.sql` and `flip_rate.sweep.sql`."""

    # Without these two, the columns that the SQL returns decide.
    statistic: Statistic | None = None
    unit: str | None = None
    keys: Mapping[str, Key] = field(default_factory=dict)
    recasts: tuple[Recast, ...] = ()
    # For a large table: a query that counts every class at once, and returns the keys that name them.
    every_class: str = ""
    # A query for the variants that `figures` lists, or `none`. Without one, it lists the defaults.
    listed: str = ""
    # Keys that a name may leave out, to pool over their values.
    pooled: tuple[str, ...] = ()
    # What papers call it, each with the keys that the spelling implies. `class=+` is the positive one of two.
    spellings: Mapping[str, Keys] = field(default_factory=dict)
    # The metrics that a number after ± may be, the likeliest first.
    spreads: tuple[str, ...] = ()
    # The keys on which honest authors differ. A table that does not set one may have taken any of its values.
    conventions: tuple[str, ...] = ()
    # Its heading in the method's summary table, and its place there. With no title it is not in that table.
    title: str = ""
    column: int = 99
    # Metrics of one family are often printed under each other's names.
    family: str = ""
    # The outside implementation that it must agree with, and the extra's module that computes it, which is slow.
    reference: str = ""
    library: str = ""
    # A Python expression that gives the value by the reference, with `$key` for a key's value. It does not hold for a
    # figure that has one of the entries of `call_unless`, each `key` or `key=value`.
    call: str = ""
    call_unless: tuple[str, ...] = ()
    # The columns that the rows must have, with | between alternatives. If empty, those that its method usually needs.
    needs: tuple[str, ...] = ()
    # The kinds of study for which it is listed, and those where it can only be asked for. If both are empty, all.
    listed_for: tuple[str, ...] = ()
    also_for: tuple[str, ...] = ()
    # It takes each distinct answer for a class.
    is_by_class: bool = False
    # Its value depends on which other systems take part, as a rank's does.
    is_of_field: bool = False
    is_lower_better: bool = False
    # The key that says how many runs of an item it needs, as `k` does for pass@k.
    runs_needed: str = ""
    has_interval: bool = True
    is_exact_or_bootstrap: bool = False
    is_f1: bool = False
    usual: float | None = None
    is_lower_end: bool = False
    # It is named for its numerator, so a bare whole number is checked against that.
    is_count: bool = False
    tally: str = ""
    undefined: str = ""
    slips: tuple[str, ...] = ()
    rules: Rules = field(default_factory=Rules)
    _bound: dict[object, "Metric"] = field(default_factory=dict, init=False, repr=False)

    @property
    def is_often_resampled(self) -> bool:
        """Whether a printed interval that is not ours may be a bootstrap's, under a seed that is not known."""
        return self.is_exact_or_bootstrap or bool(self.rules.row_keys)

    def declared(self) -> dict[str, Any]:
        """What makes a subclass's instance of it."""
        return {each.name: getattr(self, each.name) for each in fields(self) if each.init}

    def call_for(self, keys: Keys) -> str:
        """The reference's call for a figure with these keys, or "" if there is none."""
        given = {*keys, *(f"{key}={value}" for key, value in keys.items())}
        if given & {*self.call_unless, *(recast.key.name for recast in self.recasts)}:
            return ""

        def value(match: re.Match[str]) -> str:
            text = keys.get(match[1])
            return text if text is not None and self.keys.get(match[1], Key("")).kind != "text" else repr(text)

        return re.sub(r"\$(\w+)", value, self.call)

    def bound(self, variant: Keys) -> "Metric":
        """With each `$key` in its SQL replaced by the value."""

        def value(match: re.Match[str]) -> str:
            text = variant.get(match[1])
            return text if text is not None and self.keys[match[1]].kind != "text" else literal(text)

        if not self.keys or "$" not in self.sql:
            return self
        if (known := tuple(variant.items())) not in self._bound:
            self._bound[known] = replace(self, source=re.sub(rf"\$({'|'.join(self.keys)})\b", value, self.sql))
        return self._bound[known]


def package_metric(text: str, path: str) -> Metric:
    return _declared(parse_sql_file(text, path, PACKAGE_OPTIONS), path, {}, from_package=True)


def read_metrics(folder: Path, statistics: Mapping[str, Statistic] | None = None) -> list[Metric]:
    metrics, firsts = [], dict[str, SqlFile]()
    for text, path in kit_files(folder):
        file = parse_sql_file(text, path, KIT_OPTIONS)
        first = firsts.setdefault(file.name, file)
        shared = {name: lines for name, lines in first.options.items() if name in SHARED_OPTIONS}
        metrics.append(_declared(replace(file, options=shared | file.options), path, statistics or {}))
    return metrics


def _declared(file: SqlFile, path: str, statistics: Mapping[str, Statistic], *, from_package: bool = False) -> Metric:
    def words(option: str) -> tuple[str, ...]:
        return tuple(file.option(option).replace(",", " ").split())

    keys = [Key.parse(line, path) for line in file.options.get("key", ())]
    return Metric(
        file.name,
        file.description,
        file.sql,
        path=path,
        from_package=from_package,
        statistic=statistics[file.option("statistic")] if "statistic" in file.options else None,
        unit=file.option("unit") or None,
        keys={key.name: replace(key, words=_words_of(key, file.options.get("if", ()))) for key in keys},
        listed=" ".join(file.options.get("listed", ())),
        pooled=words("pooled"),
        spellings=parse_spellings(file.options.get("spelt", ())),
        spreads=words("spreads"),
        conventions=words("conventions"),
        title=file.option("title"),
        column=int(file.option("column") or Metric.column),
        family=file.option("family"),
        reference=file.option("reference"),
        library=file.option("library"),
        call=" ".join(file.options.get("call", ())),
        call_unless=words("call unless"),
        needs=words("needs"),
        listed_for=words("listed for"),
        also_for=words("also for"),
        is_by_class="by class" in file.options,
        is_lower_better=file.option("better") == "lower",
        runs_needed=file.option("runs needed"),
        has_interval=file.option("interval") != "none",
        is_exact_or_bootstrap=file.option("interval") == "exact or bootstrap",
        is_f1=file.option("interval") == "of an F1",
        usual=float(file.option("usual")) if "usual" in file.options else None,
        is_lower_end="value" in file.options,
        is_count="whole number" in file.options,
        tally=file.option("tally"),
        undefined=file.option("undefined"),
        slips=file.slips if from_package else (),
    )


def _words_of(key: Key, lines: Iterable[str]) -> dict[str, str]:
    """From lines such as `area=trapezoids: the area is by trapezoids` and `bins: there are {} bins`."""
    entries = ((*named.partition("="), words) for named, _, words in (line.partition(": ") for line in lines))
    return {value: words for name, _, value, words in entries if name == key.name}


def parse_spellings(lines: Iterable[str]) -> dict[str, Keys]:
    """From lines such as `F1; Macro-F1 [average=macro]`."""
    entries = (entry.strip().partition(" [") for line in lines for entry in line.split(";"))
    return {label: parse_name(f"_._{bracket}{keys}")[2] for label, bracket, keys in entries if label}
