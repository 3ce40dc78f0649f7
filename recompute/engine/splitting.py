"""What a figure's totals hide, counted when it is needed: its runs, and the items within its clusters."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from recompute import limits
from recompute.engine.database import identifier
from recompute.engine.estimators import chooses_intervals, with_sample
from recompute.engine.figure import Figure, remembered
from recompute.engine.keys import without
from recompute.engine.metric import Metric
from recompute.errors import InputError
from recompute.statistics.interval import Interval, Undefined
from recompute.statistics.jackknife import standard_error
from recompute.statistics.run_spread import RunSpread
from recompute.statistics.sample import RATIO, Ratio, Sample

if TYPE_CHECKING:
    from recompute.engine.calculator import Calculator

# Each run's rows get items of their own, whose names carry the run between two marks. One query then counts all runs.
MARK = "␞"
MARKED = (
    f"select * replace (concat('{MARK}', hex({{per}}::varchar), '{MARK}', item) as item) "
    "from {rows} where {per} is not null"
)
UNMARKED = f"select *, decode(unhex(split_part(item, '{MARK}', 2))) as {{per}} from (\n{{sql}}\n)"
# Within a run, rows that are alike in all but their item can stand as one.
MERGED = (
    "(select *, row_number() over () as item "
    "from (select * exclude (item, weight), sum(weight)::bigint as weight from {rows} group by all))"
)
MERGED_FROM = 200_000

# A figure, and its share of a sum.
Part = tuple[Figure, float]


def with_runs(calculator: "Calculator", figure: Figure, *, now: bool = False) -> Figure:
    """A counted figure that can be split by run, and whose default interval allows for runs that differ.

    `now` counts the runs at once, for a figure whose interval another thread will ask for.
    """
    metric = figure.definition
    if (
        figure.sample is None
        or not {"item", *metric.rules.row_keys}.isdisjoint(figure.keys.keys() - figure.variant.keys())
        or f"weighted_{metric.rules.table}" not in calculator.catalog.views
    ):
        return figure
    figures: dict[object, Figure] = calculator.shared.setdefault(with_runs, {})
    if (known := (metric, *figure.keys.items())) not in figures:
        figures[known] = _completed(calculator, figure) if _has_items(calculator, metric) else figure
    # Once a listing has begun, a derived figure may pass this one's interval on to another thread.
    is_listing = calculator.shared["is listing"] = now or calculator.shared.get("is listing", False)
    if is_listing and figures[known].intervals:
        epochs_of(figures[known])
    return figures[known]


def run_spread(parts: Sequence[Part]) -> RunSpread:
    """Of a weighted sum of one system's figures on different items. Runs with the same number are the same run."""
    runs = [epochs_of(figure) for figure, _ in parts]
    if len({tuple(run.keys["epoch"] for run in own) for own in runs}) > 1:
        return sum((run_spread([part]) for part in parts), RunSpread())
    if not runs or len(runs[0]) < 2:
        return RunSpread()
    figures, shares = zip(*parts, strict=True)

    def error(of: Sequence[Figure]) -> float:
        return math.hypot(*(share * item_error(each) for each, share in zip(of, shares, strict=True)))

    by_run = list(zip(*runs, strict=True))
    try:
        return RunSpread.of([summed(run, shares) for run in by_run], list(map(error, by_run)), error(figures))
    except Undefined:
        return RunSpread()


def summed(figures: Sequence[Figure], shares: Sequence[float]) -> float:
    return math.fsum(share * float(figure.value or 0) for figure, share in zip(figures, shares, strict=True))


def item_error(figure: Figure) -> float:
    if figure.sample is None:
        raise Undefined("it has no standard error")
    return standard_error(figure.sample, figure.definition.rules.resampling)


def allowing_for(spread: Callable[[], RunSpread], figure: Figure) -> Figure:
    """The figure with its default interval widened, where its runs differ."""
    over_items = figure.intervals

    def intervals(name: str | None, level: float) -> Interval | Undefined:
        assert over_items
        found = over_items(name, level)
        if name or isinstance(found, Undefined) or not (between := spread()).is_beyond_items:
            return found
        return between.widened(
            found, float(figure.value or 0), item_error(figure), figure.sample.bounds if figure.sample else None
        )

    return replace(figure, intervals=remembered(intervals)) if over_items else figure


def _completed(calculator: "Calculator", figure: Figure) -> Figure:
    metric, over_totals = figure.definition, figure.intervals
    keys = without(figure.keys, *figure.variant)

    known: dict[str, list[Figure]] = {}

    def split(per: str) -> list[Figure]:
        if per not in known:
            known[per] = counted(per)
        return known[per]

    def counted(per: str) -> list[Figure]:
        if not 1 < len(names := calculator.values(metric.rules.table, per)) <= limits.RUNS:
            return []
        counter, marked = _marked(calculator, metric, per)
        runs = []
        with suppress(InputError):
            for run in filter(None, (counter.counted(marked, figure.variant, keys | {per: name}) for name in names)):
                runs.append(replace(run, definition=metric, keys=figure.keys | {per: run.keys[per]}))
                # A metric such as pass@2 has no value on any one run.
                if runs[0].value is None:
                    break
        return runs

    def intervals(name: str | None, level: float) -> Interval | Undefined:
        source = over_totals
        if name == "two_stage" and isinstance(figure.sample, Ratio):
            by_item = calculator.shared.setdefault((metric, "by item"), _by_item(metric))
            source = (calculator.counted(by_item, figure.variant, keys) or figure).intervals
        elif isinstance(sample := figure.sample, Sample) and sample.within and sample.reach and epochs_of(whole):
            repeats = min(len(epochs_of(whole)), sample.within[0].weights.sum() / figure.size)
            source = with_sample(figure, replace(sample, repeats=repeats)).intervals
        return source(name, level) if source else Undefined("it has no interval")

    whole = replace(figure, split=split, intervals=intervals if over_totals else None)
    return allowing_for(lambda: run_spread([(whole, 1.0)]), whole)


def epochs_of(figure: Figure) -> list[Figure]:
    """The runs that its default interval allows for."""
    metric = figure.definition
    if not figure.split or not chooses_intervals(metric.rules) or figure.variant.get(metric.runs_needed, "1") != "1":
        return []
    return [run for run in figure.split("epoch") if run.value is not None]


def _has_items(calculator: "Calculator", metric: Metric) -> bool:
    return calculator.layout(metric, {}).has_items


def _marked(calculator: "Calculator", metric: Metric, per: str) -> tuple["Calculator", Metric]:
    rules = metric.rules
    # A key of free text may name another system, whose items must then keep their names.
    stands_alone = "system" in rules.separable and all(
        key.choices or key.kind != "text" for key in metric.keys.values()
    )
    is_merged = stands_alone and len(rules.row_keys) == 1 and calculator.catalog.size(rules.table) >= MERGED_FROM
    rows = MARKED.format(per=identifier(per), rows=MERGED if is_merged else "{rows}")
    marked = replace(metric, source=UNMARKED.format(per=identifier(per), sql=metric.sql))
    return calculator.narrowed({f"weighted_{rules.table}": rows}), calculator.shared.setdefault((metric, per), marked)


def _by_item(metric: Metric) -> Metric:
    """A ratio as a statistic like any other, which keeps the rows of each cluster."""
    rows = f"from (\n{metric.sql}\n) where numerator is not null and denominator is not null"
    return replace(metric, source=rows, statistic=RATIO)
