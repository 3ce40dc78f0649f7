"""From a metric's name and some keys to one figure, counting no more rows than it needs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from recompute import limits
from recompute.engine.boundary import Unavailable
from recompute.engine.catalog import Catalog
from recompute.engine.counting import count
from recompute.engine.database import identifier, literal
from recompute.engine.figure import Figure
from recompute.engine.grouping import Layout, layout_of
from recompute.engine.keys import Keys, NoSuchFigure, key_number, key_text, variant_of, without
from recompute.engine.lookup import Lookup, find_among, name_order
from recompute.engine.metric import Metric, Rules
from recompute.engine.runs import summarised
from recompute.engine.splitting import with_runs
from recompute.engine.views import View
from recompute.errors import InputError, suggest

# Under this many rows, counting a metric for all its keys costs little more than counting it for one.
FEW_ROWS = 200_000
# After so many requests for a part of a large table, more will follow, and it pays to count the whole.
MOST_PARTS = 8
# The keys that name a second value of a column, whose rows a figure then needs too.
SECOND_VALUES = {"versus": "system", "to": "scorer", "by": "scorer", "tokens": "scorer"}


@dataclass(frozen=True, eq=False, kw_only=True)
class Derived(Metric):
    """A metric whose figures come from more than one group of one query's rows, as a rank or a rating does."""

    def figure(self, calculator: "Calculator", keys: Keys) -> Figure:
        """Raises NoSuchFigure."""
        raise NotImplementedError

    def usual_keys(self, calculator: "Calculator") -> Iterable[Keys]:
        """Those of the figures that are listed."""
        return ()


class Calculator:
    def __init__(self, catalog: Catalog, metrics: Mapping[str, Sequence[Metric]]) -> None:
        self.catalog, self.metrics = catalog, metrics
        self.narrowing: Mapping[str, str] = {}
        # For derived metrics and mistakes, to keep what their figures share.
        self.shared: dict[object, Any] = {}
        self._layouts: dict[tuple[Metric, str], Layout] = {}
        self._lookups: dict[tuple[object, ...], Lookup] = {}
        self._narrowed: dict[frozenset[tuple[str, str]], Calculator] = {}
        self._figures: dict[tuple[object, ...], Figure] = {}
        self._parts: set[str] = set()
        self._values: dict[tuple[str, str], list[str]] = {}

    def figure(self, name: str, keys: Keys) -> Figure:
        """Raises NoSuchFigure, with a message that follows the figure's name."""
        if (known := (name, *keys.items())) not in self._figures:
            self._figures[known] = self._figure(name, keys)
        return self._figures[known]

    def _figure(self, name: str, keys: Keys) -> Figure:
        first = self.metrics[name][0]
        rules = first.rules
        chosen = self._row_choices(name, keys)
        if "runs" in keys and "epoch" in rules.row_keys and "per" not in chosen:
            return summarised(self, name, keys)
        if chosen:
            self.check_values(rules.table, chosen, is_factor=True)
            figure = self.narrowed({rules.table: _matching(chosen)}).figure(name, without(keys, *chosen))
            return replace(figure, keys=figure.keys | chosen)
        for recast in first.recasts:
            if (key := recast.key.name) in keys:
                chosen = {key: recast.key.checked(keys[key])}
                figure = self.narrowed({recast.view: recast.change(chosen[key])}).figure(name, without(keys, key))
                return replace(figure, keys=figure.keys | chosen, variant={**figure.variant, **chosen})
        if reason := self._why_unavailable(first):
            figure = Figure(self.catalog.study, first, dict(keys), None, undefined=reason)
        elif isinstance(first, Derived):
            figure = first.figure(self, keys)
        else:
            figure = self.part_for(rules, keys)._counted(self.metrics[name], keys)
        return replace(figure, narrowing=self.narrowing) if self.narrowing else figure

    def _row_choices(self, name: str, keys: Keys) -> dict[str, str]:
        """A factor may have the name of a variant. That wins if it is always set, or the factor lacks the value."""
        rules = self.metrics[name][0].rules
        shapes = [*self.metrics[name], *self.metrics.get(keys.get("of", ""), ())]
        chosen = {key: keys[key] for key in rules.row_keys if key in keys}
        for key in (key for shape in shapes for key in shape.keys.values() if key.name in chosen):
            is_always_set = key.is_required or key.default is not None
            if key.may_be(value := keys[key.name]) and (
                is_always_set or value not in self.values(rules.table, key.name)
            ):
                del chosen[key.name]
        return chosen if "across" in chosen else without(chosen, keys.get("across", ""))

    def figures(self, name: str) -> list[Figure]:
        """The figures of a metric that are listed without being asked for by name."""
        return [figure for metric in self.metrics[name] for figure in self.listed(metric)]

    def listed(self, metric: Metric) -> list[Figure]:
        if reason := self._why_unavailable(metric):
            return [Figure(self.catalog.study, metric, {}, None, undefined=reason)]
        if any(recast.key.is_required for recast in metric.recasts):
            return []
        if isinstance(metric, Derived):
            return [metric.figure(self, keys) for keys in metric.usual_keys(self)]
        found = []
        for variant in self._usual_variants(metric):
            whole = self._lookup(metric, variant, dict.fromkeys(metric.pooled, ""))
            is_split = any(len(whole.values.get(key, ())) > 1 for key in metric.pooled)
            for lookup in [whole, self._lookup(metric, variant, {})] if is_split else [whole]:
                found += [with_runs(self, lookup.figure(entry, variant), now=True) for entry in lookup.entries]
        return sorted(found, key=lambda figure: name_order(figure.keys)) if metric.keys else found

    def counted(self, metric: Metric, variant: Keys, keys: Keys) -> Figure | None:
        """The figure with just these keys, for one who will ask for all the others too."""
        lookup = self._lookup(metric, variant, keys)
        entry = lookup.find(keys, {})
        return None if entry is None else with_runs(self, lookup.figure(entry, variant))

    def narrowed(self, conditions: Mapping[str, str]) -> "Calculator":
        """The same metrics, with some tables or views cut to the rows that meet a condition."""
        if not conditions:
            return self
        conditions = {self.catalog.keyed(name): condition for name, condition in conditions.items()}
        if (known := frozenset(conditions.items())) not in self._narrowed:
            narrow = self._narrowed[known] = Calculator(self.catalog.narrowed(conditions), self.metrics)
            both = {name: _both(text, conditions[name]) for name, text in self.narrowing.items() if name in conditions}
            narrow.narrowing, narrow._layouts = {**self.narrowing, **conditions, **both}, self._layouts
        return self._narrowed[known]

    def part_for(self, rules: Rules, keys: Keys) -> "Calculator":
        """A calculator that gives the same figure for these keys. In a large table, it counts only their rows."""
        chosen = {key: keys[key] for key in rules.separable if key in keys}
        if not chosen or self.catalog.size(rules.table) < FEW_ROWS:
            return self
        self.check_values(rules.table, chosen)
        needed = {key: [value] for key, value in chosen.items()}
        for key, column in SECOND_VALUES.items():
            if key in keys and column in needed:
                needed[column].append(keys[key])
        condition = " and ".join(
            f"{identifier(key)} in ({', '.join(map(literal, values))})" for key, values in needed.items()
        )
        if len(self._parts) < MOST_PARTS:
            self._parts.add(condition)
        return self.narrowed({rules.table: condition}) if condition in self._parts else self

    def values(self, table: str, key: str) -> list[str]:
        """Those that a column of the response rows has, in order. A second system may stand under `versus`."""
        if (table, key) not in self._values:
            fields = self.catalog.tables[table].schema.fields
            columns = [name for name in (key, "versus" if key == "system" else "") if name in fields]
            rows = self.catalog.keyed(table)
            listed = " union ".join(f"select distinct {identifier(name)} as chosen from {rows}" for name in columns)
            found = self.catalog.rows(f"from ({listed}) where chosen is not null order by all") if columns else []
            self._values[table, key] = [key_text(key, value) for (value,) in found]
        return self._values[table, key]

    def check_values(self, table: str, keys: Keys, *, is_factor: bool = False) -> None:
        for key, value in keys.items():
            column = key if key == "versus" else SECOND_VALUES.get(key, key)
            if not (known := self.values(table, key if is_factor else SECOND_VALUES.get(key, key))):
                raise NoSuchFigure(f"these rows have no {column}.")
            if value not in known:
                raise NoSuchFigure(f"there is no {column} {value}. {suggest(value, known)}")

    def layout(self, metric: Metric, variant: Keys) -> Layout:
        bound = metric.bound(variant)
        if (metric, bound.sql) not in self._layouts:
            self._layouts[metric, bound.sql] = layout_of(self.catalog, bound)
        return self._layouts[metric, bound.sql]

    def _why_unavailable(self, metric: Metric) -> str:
        """A study's own SQL may read what a reduction did not keep, or a view that is gone."""
        try:
            if metric.from_package:
                self.layout(metric, {})
        except Unavailable as error:
            return error.reason
        return ""

    def _of_class(self, shapes: Sequence[Metric], keys: Keys) -> Figure | None:
        """From one count of all the classes, where a large table offers that. What it lacks goes the slow way."""
        metric = next((shape for shape in shapes if shape.every_class), None)
        if not metric or "item" in keys or "class_cells" not in self.catalog.views:
            return None
        classes = [name for name, key in metric.keys.items() if not key.choices]
        if (
            not keys.keys() >= set(classes)
            or len(metric.rules.row_keys) > 1
            or self.values(metric.rules.table, "epoch")
        ):
            return None
        if (metric, "classes") not in self.shared:
            others = {name: key for name, key in metric.keys.items() if key.choices}
            self.shared[metric, "classes"] = replace(metric, source=metric.every_class, keys=others)
        if (every := self.shared[metric, "classes"]) is None:
            return None
        try:
            variant = variant_of(every.keys, keys)
            figure = find_among([(self._lookup(every, variant, keys), variant, without(keys, *variant))])
        except NoSuchFigure:
            return None
        except InputError:
            # There are more figures than one query may give.
            self.shared[metric, "classes"] = None
            return None
        return replace(figure, variant={name: keys[name] for name in classes} | variant)

    def _counted(self, shapes: Sequence[Metric], keys: Keys) -> Figure:
        if figure := self._of_class(shapes, keys):
            return figure
        asked: list[tuple[Lookup, Keys, Keys]] = []
        refusals = []
        for metric in shapes:
            try:
                variant = variant_of(metric.keys, keys)
            except NoSuchFigure as refusal:
                # Its traceback would hold this frame, in a cycle for each figure.
                refusals.append((len(keys.keys() - metric.keys.keys()), refusal.with_traceback(None)))
                continue
            named = {key: variant[key] for key in ("system", *SECOND_VALUES) if key in variant}
            self.check_values(metric.rules.table, named)
            asked.append((self._lookup(metric, variant, keys), variant, without(keys, *metric.keys)))
        if not asked:
            raise min(refusals, key=lambda entry: entry[0])[1]
        return with_runs(self, find_among(asked))

    def _lookup(self, metric: Metric, variant: Keys, given: Keys) -> Lookup:
        for recast in metric.recasts:
            if recast.key.is_required and recast.view not in self.narrowing:
                raise NoSuchFigure(f"it needs the key {recast.key.name}.")
        layout, bound = self.layout(metric, variant), metric.bound(variant)
        grouped = [key for key in layout.keys if key not in metric.pooled or key in given]
        grouped += ["item"] if layout.has_items and "item" in given else []
        if (known := (metric, bound.sql, *grouped)) not in self._lookups:
            needs_items = not {"item", *metric.rules.row_keys}.isdisjoint(grouped)
            self._lookups[known] = count(self.catalog, bound if needs_items else self._tallied(bound), layout, grouped)
            self._lookups[known].metric = bound
        return self._lookups[known]

    def _tallied(self, metric: Metric) -> Metric:
        """Reading `tallied_NAME` for each view NAME that has such a twin. Its rows cannot pair two systems."""
        if metric.from_package or not any(name.startswith("tallied_") for name in self.catalog.views):
            return metric
        names = [name for name in self.catalog.reads(metric) if f"tallied_{name}" in self.catalog.views]
        twins = ", ".join(f"{name} as (from tallied_{name})" for name in names)
        return replace(metric, source=f"with {twins} from (\n{metric.sql}\n)") if twins else metric

    def _usual_variants(self, metric: Metric) -> Iterator[Keys]:
        if not metric.listed:
            yield variant_of(metric.keys, {})
        elif metric.listed != "none":
            names = list(self.catalog.columns(View(metric.name, "", metric.listed)))
            rows = self.catalog.rows(f"select columns(*)::varchar from (from ({metric.listed}) order by all)")
            if len(rows) > limits.FIGURES_PER_DEFINITION:
                raise InputError(f"{metric.where}: more than the limit of {limits.FIGURES_PER_DEFINITION:,} figures.")
            for row in rows:
                yield variant_of(metric.keys, {n: text for n, text in zip(names, row, strict=True) if text is not None})


def _both(first: str, second: str) -> str:
    """One cut of a view after another. Each is a condition, or a SELECT from `{rows}`."""
    if not first.startswith("select ") and not second.startswith("select "):
        return f"({first}) and ({second})"
    first, second = (
        cut if cut.startswith("select ") else f"select * from {{rows}} where {cut}" for cut in (first, second)
    )
    return second.replace("{rows}", f"({first})")


def _matching(keys: Keys) -> str:
    return " and ".join(_equals(key, value) for key, value in keys.items()) or "true"


def _equals(key: str, value: str) -> str:
    if key_number(key, value) is None:
        return f"{identifier(key)} = {literal(value)}"
    # A key that compares as a number has one spelling, which need not be the column's.
    return f"try_cast({identifier(key)} as double) = {literal(float(value))}"
