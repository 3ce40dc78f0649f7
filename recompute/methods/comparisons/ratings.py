"""The metric `rating`. One fit, and one bootstrap, serve every system."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from recompute.engine.calculator import Calculator, Derived
from recompute.engine.counting import count
from recompute.engine.database import literal
from recompute.engine.figure import Figure, remembered
from recompute.engine.keys import Keys, NoSuchFigure, UnknownKey, variant_of, without
from recompute.engine.metric import Rules
from recompute.errors import suggest
from recompute.methods.comparisons.bradley_terry import ratings
from recompute.methods.comparisons.rating_errors import rating_intervals
from recompute.statistics.interval import Undefined
from recompute.statistics.sample import Columns, Floats, Statistic

START = 1000.0
GAMES = """
select system, versus, outcome from padded_comparisons
where system != versus and outcome is not null and ({task} is null or task = {task})
order by length(item), item, epoch, task, system, versus, outcome"""
STATISTIC = Statistic(("first", "second", "outcome"), lambda columns, _: ratings(columns)[1])


class Fit:
    def __init__(self, columns: Columns, weights: Floats, clusters: np.ndarray, rules: Rules) -> None:
        self.systems, function = ratings(columns)
        self.values = function(weights[None, :])[0]
        self.interval = rating_intervals(columns, weights, clusters, rules)


@dataclass(frozen=True, eq=False, kw_only=True)
class Rating(Derived):
    def figure(self, calculator: Calculator, keys: Keys) -> Figure:
        for key in without(keys, "system", "task", *self.keys):
            raise UnknownKey.of("rating", key, suggest(key, ("system", "task", *self.keys)))
        if "system" not in keys:
            raise NoSuchFigure("it needs the key system.")
        variant, keys = variant_of(self.keys, keys), without(keys, *self.keys)
        calculator.check_values(self.rules.table, keys)
        figure = self._fitted(calculator, keys)
        if variant["fit"] == "online":
            ratings_now = self._online(calculator, keys.get("task"), float(variant["k"]))
            figure = replace(figure, value=ratings_now.get(keys["system"]), intervals=None)
        else:
            del variant["k"]
        if variant["anchor"] != "none" and figure.value is not None:
            anchor = self.figure(calculator, {**keys, **without(variant, "anchor"), "system": variant["anchor"]})
            moved = None if anchor.value is None else float(figure.value) - float(anchor.value) + START
            figure = replace(figure, value=moved, intervals=None, undefined="the anchor has no rating")
        return replace(figure, keys=figure.keys | variant, variant=variant)

    def _online(self, calculator: Calculator, task: str | None, step: float) -> dict[str, float]:
        if (self, task, step) not in calculator.shared:
            now: dict[str, float] = defaultdict(lambda: START)
            for first, second, outcome in calculator.catalog.rows(GAMES.format(task=literal(task))):
                expected = 1 / (1 + 10 ** min((now[second] - now[first]) / 400, 300))
                now[first] += step * (outcome - expected)
                now[second] -= step * (outcome - expected)
            calculator.shared[self, task, step] = dict(now)
        found: dict[str, float] = calculator.shared[self, task, step]
        return found

    def _fitted(self, calculator: Calculator, keys: Keys) -> Figure:
        ordered = {key: keys[key] for key in ("system", "task") if key in keys}
        blank = Figure(calculator.catalog.study, self, ordered, None, undefined="it is in no decided comparison")
        fit = self._fits(calculator, by_task="task" in keys).get(keys.get("task"))
        if isinstance(fit, str):
            return replace(blank, undefined=fit)
        if fit is None or keys["system"] not in fit.systems:
            return blank
        place = fit.systems.index(keys["system"])
        if not math.isfinite(rating := float(fit.values[place])):
            return replace(blank, undefined="the fit does not converge")
        return replace(blank, value=rating, intervals=remembered(partial(fit.interval, place)))

    def usual_keys(self, calculator: Calculator) -> Iterable[Keys]:
        yield from ({"system": system} for system in calculator.values(self.rules.table, "system"))
        if len(calculator.values(self.rules.table, "task")) > 1:
            listed = calculator.catalog.rows("select distinct system, task from outcome_tally order by all")
            yield from ({"system": system, "task": task} for system, task in listed)

    def _fits(self, calculator: Calculator, *, by_task: bool) -> dict[str | None, Fit | str]:
        """For each task, or under None for all together: the fit, or why there is none."""
        if (self, by_task) not in calculator.shared:
            fits: dict[str | None, Fit | str] = {}
            lookup = count(calculator.catalog, self, calculator.layout(self, {}), ["task"] * by_task)
            for entry in lookup.entries:
                task = lookup.keys_of(entry).get("task")
                try:
                    fits[task] = Fit(**lookup.measures_of(entry), rules=self.rules)
                except Undefined as why:
                    fits[task] = str(why)
            calculator.shared[self, by_task] = fits
        found: dict[str | None, Fit | str] = calculator.shared[self, by_task]
        return found
