"""The lines of a script that give one figure's value from the tables."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from recompute.engine.calculator import Derived
from recompute.engine.database import identifier
from recompute.engine.explanation import matching
from recompute.engine.figure import Figure
from recompute.engine.grouping import layout_of
from recompute.engine.guard import named_in
from recompute.engine.keys import without
from recompute.engine.metric import SELECTORS
from recompute.engine.mistakes import tried
from recompute.engine.study import Study
from recompute.errors import InputError
from recompute.script.columns import CallColumns, columns_for
from recompute.script.text import compact, quoted

_TREC_KEYS = ("system", "task", "epoch", "item")
# The columns of seqeval's report.
SEQEVAL = {"precision": "precision", "recall": "recall", "f1": "f1-score", "support": "support"}
# An item's value under a metric that is a plain mean.
RIGHT = {"mean": "score", "accuracy": "if(gold is null, null, coalesce(prediction = gold, false)::int)"}
TESTS = {
    "exact": ("scipy.stats.binomtest", "binomtest(wins, wins + losses).pvalue if wins + losses else 1"),
    "chi2": ("scipy.stats.chisquare", "chisquare([wins, losses]).pvalue if wins + losses else 1"),
    "t": ("scipy.stats.ttest_rel", "ttest_rel(own, other).pvalue"),
}


class NoScriptError(InputError):
    """The figure is of a kind for which no script can be written."""


@dataclass(frozen=True)
class Value:
    lines: list[str]
    expression: str
    # The outside implementation that it calls, if any.
    reference: str = ""


def value_of(study: Study, figure: Figure, varied: Sequence[str] = ()) -> Value:
    """The values of the keys `varied` are left to the Python tuple `which`."""
    metric = figure.definition
    if figure.metric == "paired_p" and (tested := _tested(study, figure)):
        return tested
    if figure.keys.get("level") == "entity" and (tagged := _tagged(study, figure, varied)):
        return tagged
    call = metric.call_for(_variant(figure))
    if (isinstance(metric, Derived) and not call) or metric.from_package:
        raise NoScriptError(f"There is no script for {figure.metric}. `recompute explain` shows its SQL.")
    if call and metric.rules.method == "rankings" and study.has("rankings", "score"):
        return Value(_trec_lines(study, figure, varied), call, metric.reference)
    columns = columns_for(study, figure) if call and not ("$system" in metric.call and varied) else None
    called = _called(study, figure, columns, varied) if columns else None
    return called or _counted(study, figure, varied)


def _variant(figure: Figure) -> dict[str, str]:
    """The script chooses the rows of an epoch or a factor itself."""
    return without(figure.keys, *set(figure.definition.rules.row_keys) - figure.variant.keys())


def _called(study: Study, figure: Figure, columns: CallColumns, varied: Sequence[str]) -> Value | None:
    """By the metric's outside implementation, on the plainest query that gives the same rows as ours."""
    metric, rows = figure.definition, study.narrowed(figure.narrowing)
    keys = without(figure.keys, *figure.variant.keys() - {"system", "versus"}, *["system"] * ("$system" in metric.call))
    present = {key: value for key, value in keys.items() if key == "versus" or study.has(metric.rules.table, key)}
    named = without(keys, *metric.rules.row_keys)
    ours = _tally(rows, _where(columns.ours, named))
    if not ours or any(None in row for row in ours):
        return None
    if columns.plain and _tally(study, f"{_where(columns.plain, present)}\n{columns.ending}") == ours:
        sql = f"{_where(columns.plain, present, varied)}\n{columns.ending}"
    else:
        sql = _spelt_out(study, figure, _where(columns.ours, named, varied), varied)
    call = metric.call_for(_variant(figure))
    names = ", ".join(columns.names) + "," * (len(columns.names) == 1)
    convert = "list" if "references" in columns.names else "np.array"
    return Value([_fetched(sql, varied), f"{names} = map({convert}, zip(*rows))"], call, metric.reference)


def _tested(study: Study, figure: Figure) -> Value | None:
    """A test on the items that two systems share, where those stand alone and have one row each."""
    keys, table = without(figure.keys, "of", "test"), figure.definition.rules.table
    right = RIGHT.get(figure.keys.get("of", study.main_metric or ""))
    is_plain = not any(study.has(table, name) for name in ("cluster", "epoch", "weight", "references"))
    if not (right and is_plain and figure.keys.get("test") in TESTS) or keys.keys() - {*SELECTORS, "versus"}:
        return None
    same = ", ".join(name for name in ("task", "scorer", "item") if study.has(table, name))
    sides = f"select system, {same}, {right} as own from {table}"
    query = _where(
        f"with sides as ({sides})\nselect own, other from sides\n"
        f"join (select system as versus, {same}, own as other from sides) using ({same})\n"
        "where own + other is not null",
        {key: value for key, value in keys.items() if key == "versus" or study.has(table, key)},
    )
    gap = tried(study, "difference", without(figure.keys, "test"))
    gaps = [own - other for own, other in study.rows(query)]
    if not (gap and gaps and math.isclose(sum(gaps) / len(gaps), float(gap.value or 0), abs_tol=1e-12)):
        return None
    if "task" not in keys and len(study.key_values().get("task", ())) > 1:
        return None
    reference, call = TESTS[figure.keys["test"]]
    lines = [_fetched(query, ()), "own, other = map(np.array, zip(*rows))"]
    lines += ["wins, losses = (own > other).sum(), (own < other).sum()"] * ("wins" in call)
    return Value(lines, call, reference)


def _tagged(study: Study, figure: Figure, varied: Sequence[str]) -> Value | None:
    keys = figure.keys
    rows = without(keys, "class", "average", "level", "over")
    if figure.metric not in SEQEVAL or keys.get("over", "planned") != "planned" or rows.keys() & figure.variant.keys():
        return None
    if study.rows('select 1 from padded_predictions where "references" is null or prediction is null limit 1'):
        return None
    query = 'select "references"::json::varchar[], prediction::json::varchar[] from predictions where true'
    present = {key: value for key, value in rows.items() if study.has("predictions", key)}
    lines = [_fetched(_where(query, present, varied), varied), "gold, prediction = map(list, zip(*rows))"]
    line = keys.get("class") or f"{keys.get('average', 'micro')} avg"
    call = f"classification_report(gold, prediction, output_dict=True)[{line!r}][{SEQEVAL[figure.metric]!r}]"
    return Value(lines, call, "seqeval.metrics.classification_report")


def _trec_lines(study: Study, figure: Figure, varied: Sequence[str]) -> list[str]:
    lines = ["run, qrels = {}, {}"]
    for name, table, column in (("run", "rankings", "score"), ("qrels", "judgements", "relevance::int")):
        keys = {key: value for key, value in figure.keys.items() if key in _TREC_KEYS and study.has(table, key)}
        query = _where(f"select item, document, {column} from {table} where true", keys, varied)
        lines += [_fetched(query, [key for key in varied if key in keys]), "for item, document, number in rows:"]
        lines.append(f"    {name}.setdefault(item, {{}})[document] = number")
    return lines


def _counted(study: Study, figure: Figure, varied: Sequence[str]) -> Value:
    """By the metric's own SQL, where that alone gives the value."""
    metric = figure.definition
    shapes = study.kit.metrics[figure.metric]
    bound = next((shape.bound(figure.variant) for shape in shapes if shape.path == metric.path), metric)
    layout = layout_of(study.catalog, bound)
    is_sql_alone = not (isinstance(metric, Derived) or metric.statistic or metric.is_lower_end)
    if not is_sql_alone or not {"numerator", "value"} & layout.types.keys():
        raise NoScriptError(
            f"There is no script for {figure.name}, as no outside implementation gives it from these rows."
        )
    weight = " * weight" * ("weight" in layout.types)
    ratio = f"sum(numerator{weight}) / sum(denominator{weight}) filter (numerator is not null)"
    nulls = [f"{identifier(key)} is null" for key in layout.keys if key not in (*figure.keys, *metric.pooled)]
    query = (
        f"select {'any_value(value)' if 'value' in layout.types else ratio} from (\n{bound.sql}\n)\n"
        f"where {' and '.join(nulls) or 'true'}"
    )
    keys = {key: value for key, value in figure.keys.items() if key in (*layout.keys, "item")}
    return Value([_fetched(_spelt_out(study, figure, _where(query, keys, varied), varied), varied)], "rows[0][0]")


def _spelt_out(study: Study, figure: Figure, query: str, varied: Sequence[str]) -> str:
    """After a step for each of the kit's views that it needs."""
    catalog, rules, steps = study.catalog, figure.definition.rules, dict[str, str]()
    cut = {key: figure.keys[key] for key in rules.row_keys if key in figure.keys and key not in figure.variant}

    def add(sql: str) -> None:
        for name in sorted(named_in(catalog.database, sql) & {*catalog.views, *catalog.tables} - steps.keys()):
            if name in catalog.views and name not in steps:
                add(catalog.views[name].sql)
                steps[name] = compact(catalog.views[name].sql)
            elif name == rules.table and cut:
                steps[name] = _where(f"from main.{name} where true", cut, varied)

    add(query)
    clauses = ",\n".join(f"{name} as (\n{sql}\n)" for name, sql in steps.items())
    return f"with {clauses}\n{query}" if steps else query


def _where(query: str, keys: Mapping[str, str], varied: Sequence[str] = ()) -> str:
    conditions = (
        f"{identifier(key)} = ${varied.index(key) + 1}" if key in varied else matching(key, text)
        for key, text in keys.items()
    )
    joined = " and ".join(conditions)
    return f"{query}\nand {joined}" if joined else query


def _fetched(sql: str, varied: Sequence[str]) -> str:
    parameters = ", which" if varied else ""
    return f"rows = db.execute({quoted(sql.strip())}{parameters}).fetchall()"


def _tally(study: Study, sql: str) -> Counter[tuple[object, ...]]:
    def alike(row: Iterable[object]) -> tuple[object, ...]:
        return tuple(f"{cell:.12g}" if isinstance(cell, float) else cell and str(cell) for cell in row)

    try:
        return Counter(map(alike, study.rows(sql)))
    except InputError:
        return Counter()
