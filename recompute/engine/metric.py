"""A metric: the declaration of a kind of figure. The header of its SQL file says all that the query does not."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from recompute.engine.database import literal
from recompute.engine.keys import Key, Keys, parse_name
from recompute.engine.views import PACKAGE_OPTIONS, View, kit_files, parse_sql_file
from recompute.statistics.interval import Resampling
from recompute.statistics.sample import Statistic

KIT_OPTIONS = PACKAGE_OPTIONS | {
    # A score is a rate where its full marks are 1, and otherwise a number.
    "unit": (*PACKAGE_OPTIONS["unit"], "score"),
    "interval": (*PACKAGE_OPTIONS["interval"], "of an F1"),
    "better": ("higher", "lower"),
    "whole number": ("count",),
    **dict.fromkeys(("statistic", "key", "listed", "spelt", "pooled", "spreads"), ()),
}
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


@dataclass(frozen=True, eq=False, kw_only=True)
class Metric(View):
    """One shape of a metric. Some have several, such as `flip_rate.sql` and `flip_rate.sweep.sql`."""

    # Without these two, the columns that the SQL returns decide.
    statistic: Statistic | None = None
    unit: str | None = None
    keys: Mapping[str, Key] = field(default_factory=dict)
    # A query for the variants that `figures` lists, or `none`. Without one, it lists the defaults.
    listed: str = ""
    # Keys that a name may leave out, to pool over their values.
    pooled: tuple[str, ...] = ()
    # What papers call it, each with the keys that the spelling implies.
    spellings: Mapping[str, Keys] = field(default_factory=dict)
    # The metrics that a number after ± may be, the likeliest first.
    spreads: tuple[str, ...] = ()
    is_lower_better: bool = False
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

    @property
    def is_often_resampled(self) -> bool:
        """Whether a printed interval that is not ours may be a bootstrap's, under a seed that is not known."""
        return self.is_exact_or_bootstrap or bool(self.rules.row_keys)

    def bound(self, variant: Keys) -> "Metric":
        """With each `$key` in its SQL replaced by the value."""

        def value(match: re.Match[str]) -> str:
            text = variant.get(match[1])
            return text if text is not None and self.keys[match[1]].kind != "text" else literal(text)

        if not self.keys or "$" not in self.sql:
            return self
        return replace(self, source=re.sub(rf"\$({'|'.join(self.keys)})\b", value, self.sql))


def parse_metric(
    text: str, path: str, statistics: Mapping[str, Statistic] | None = None, *, from_package: bool = False
) -> Metric:
    file = parse_sql_file(text, path, PACKAGE_OPTIONS if from_package else KIT_OPTIONS)
    keys = [Key.parse(line, path) for line in file.options.get("key", ())]
    return Metric(
        file.name,
        file.description,
        file.sql,
        path=path,
        from_package=from_package,
        statistic=(statistics or {})[file.option("statistic")] if "statistic" in file.options else None,
        unit=file.option("unit") or None,
        keys={key.name: key for key in keys},
        listed=" ".join(file.options.get("listed", ())),
        pooled=tuple(file.option("pooled").replace(",", " ").split()),
        spellings=parse_spellings(file.options.get("spelt", ())),
        spreads=tuple(file.option("spreads").replace(",", " ").split()),
        is_lower_better=file.option("better") == "lower",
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


def parse_spellings(lines: Iterable[str]) -> dict[str, Keys]:
    """From lines such as `F1; Macro-F1 [average=macro]`."""
    entries = (entry.strip().partition(" [") for line in lines for entry in line.split(";"))
    return {label: parse_name(f"_._{bracket}{keys}")[2] for label, bracket, keys in entries if label}


def read_metrics(folder: Path, statistics: Mapping[str, Statistic] | None = None) -> list[Metric]:
    return [parse_metric(text, path, statistics) for text, path in kit_files(folder)]
