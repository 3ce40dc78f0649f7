"""The printed tables of a scores study."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from recompute.engine.figure import Figure
from recompute.engine.printing import Cell, PrintedTable, counts, digits, interval, interval_methods, number, percent
from recompute.engine.study import Study

KEYS = ("system", "versus", "task", "scorer", "k")

Column = Callable[[Figure], Cell | str]


def tables(study: Study) -> Iterator[PrintedTable]:
    for table in (_means, _unscored, _across_tasks, _passes, _differences):
        if (printed := table(study)).rows:
            yield printed


def _table(title: str, figures: Sequence[Figure], columns: Mapping[str, Column], notes: Iterable[str]) -> PrintedTable:
    """A row per figure, headed by its keys."""
    keys = [key for key in KEYS if any(key in figure.keys for figure in figures)]
    ordered = sorted(figures, key=lambda f: [f.keys[key].rjust(9) if key == "k" else f.keys[key] for key in keys])
    rows = [[*(f.keys[key] for key in keys), *(column(f) for column in columns.values())] for f in ordered]
    return PrintedTable(title, [*(key if key == "k" else key.title() for key in keys), *columns], rows, list(notes))


def _beside(study: Study, metric: str, show: Callable[[Figure | None], Cell], **keys: str) -> Column:
    return lambda figure: show(study.find(metric, **figure.keys, **keys))


def _places(figure: Figure) -> int:
    """For a number with no natural scale: two digits of its interval's width, or else four of itself."""
    size = 100 * (figure.interval.high - figure.interval.low) if figure.interval else abs(float(figure.value or 0))
    return max(0, 3 - math.floor(math.log10(size))) if size else 0


def _alike(figure: Figure | None, like: Figure, *, signed: bool = False) -> Cell:
    """A figure in the unit and precision of another."""
    if like.unit == "number":
        return number(figure, _places(like), signed=signed)
    return number(figure, 1, scale=100, form="{}%" if like.unit == "rate" else "{} points", signed=signed)


def _same_unit(study: Study, metric: str) -> Column:
    return lambda figure: _alike(study.find(metric, **figure.keys), figure)


def _value(figure: Figure) -> Cell:
    return _alike(figure, figure, signed=figure.metric == "difference")


def _interval(figure: Figure | None) -> Cell:
    if figure and figure.unit == "number":
        return interval(figure, _places(figure), scale=1, form="{}", signed=figure.metric == "difference")
    return interval(figure, form="{}", signed=True) if figure and figure.unit == "difference" else interval(figure)


def _methods(figures: Iterable[Figure]) -> str:
    named = sorted(interval_methods(figures))
    return f"Intervals: {'; '.join(named)}." if named else "No interval can be given."


def _means(study: Study) -> PrintedTable:
    means = [figure for figure in study.figures("mean") if "over" not in figure.keys]
    columns = {
        "Items": _beside(study, "scored_items", number),
        "Mean": _value,
        "Std. error": _same_unit(study, "stderr"),
        "95% interval": _interval,
    }
    if study.figures("epochs_agree"):
        columns["Epochs"] = _beside(study, "epochs", number)
        columns["Epochs agree"] = _beside(study, "epochs_agree", counts)
    errors = "clustered" if study.figures("unclustered_stderr") else "over items"
    return _table("Scores", means, columns, [f"Means of item means; standard errors are {errors}.", _methods(means)])


def _unscored(study: Study) -> PrintedTable:
    columns = {
        "Unscored rows": counts,
        "Mean of received": lambda figure: _value(study.figure("mean", **figure.keys)),
        "Mean of planned": _beside(study, "mean", percent, over="planned"),
        "Bounds": _beside(study, "mean_bounds", interval),
    }
    note = "Of planned, an unscored row earns nothing. The bounds hold whatever it would have scored, from 0 to 1."
    return _table("Unscored rows", [f for f in study.figures("unscored_rows") if f.numerator], columns, [note])


def _across_tasks(study: Study) -> PrintedTable:
    columns = {
        "Pooled mean": _value,
        "Pooled std. error": _same_unit(study, "pooled_stderr"),
        "Mean of tasks": _same_unit(study, "mean_of_tasks"),
        "Its std. error": _same_unit(study, "mean_of_tasks_stderr"),
    }
    note = "The pooled mean weighs every item the same, and the mean of tasks every task."
    return _table("Across tasks", study.figures("pooled_mean"), columns, [note])


def _passes(study: Study) -> PrintedTable:
    def is_repeated(figure: Figure) -> bool:
        return study.figure("epochs", **{key: text for key, text in figure.keys.items() if key != "k"}).value != 1

    passes = list(filter(is_repeated, study.figures("pass_at")))
    columns = {
        "Items": lambda figure: counts(figure, "{1}"),
        "pass@k": percent,
        "pass@k, 95% interval": interval,
        "pass^k": _beside(study, "pass_all", percent),
        "pass^k, 95% interval": _beside(study, "pass_all", interval),
    }
    threshold = study.settings["scores"]["pass_score"]
    note = (
        "pass@k: at least one of k epochs passes. pass^k: all k do. "
        f"A score of {1 if threshold is None else threshold:g} or more passes. Items need k scored epochs."
    )
    return _table("Repeated attempts", passes, columns, [note, _methods(passes)])


def compared_differences(study: Study) -> list[Figure]:
    """Each pair of systems once; the figures have it both ways round."""
    compared = set(study.rows("select system, versus, task, scorer from compared_series"))
    return [figure for figure in study.figures("difference") if tuple(map(figure.keys.get, KEYS[:4])) in compared]


def _differences(study: Study) -> PrintedTable:
    differences = compared_differences(study)
    columns: dict[str, Column] = {
        "Common items": lambda figure: counts(figure, "{1}"),
        "Difference": _value,
        "95% interval": _interval,
    }
    if any(figure.value is not None for figure in study.figures("paired_p")):
        columns["McNemar p"] = _beside(study, "paired_p", lambda figure: digits(figure, 2))
    note = "System minus versus, on the items that both scored. Nothing is adjusted for the number of comparisons."
    return _table("Paired differences", differences, columns, [note, _methods(differences)])
