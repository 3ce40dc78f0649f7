"""Each task's systems with their intervals. The ranking across tasks is a table, which the report draws with bars."""

from collections.abc import Sequence

from recompute.engine.figure import Figure
from recompute.engine.metric import SELECTORS
from recompute.engine.plot import MOST_PANELS, DrawnTable, Plot, left_out
from recompute.engine.printing import value
from recompute.engine.study import Study
from recompute.plotting.bars import axis, bar, hollow
from recompute.plotting.series import best_first

MOST_ROWS = 30


def task_plot(study: Study) -> Plot:
    """With one system, the tasks are the rows."""
    metric, known = str(study.main_metric), study.key_values()
    row_key = "system" if len(known.get("system", ())) > 1 else "task"
    contests: dict[str, list[Figure]] = {}
    listed = study.figures(metric) if len(known.get("task", ())) > 1 else []
    # A metric may list several variants, and the plot is of its default.
    for chosen in dict.fromkeys(tuple((k, f.keys[k]) for k in SELECTORS if k in f.keys) for f in listed):
        if (figure := study.find(metric, **dict(chosen))) and "task" in figure.keys:
            scope = [figure.keys[key] for key in ("task", "scorer") if key != row_key and key in figure.keys]
            contests.setdefault(", ".join(scope), []).append(figure)
    drawn = {scope: best_first(found)[:MOST_ROWS] for scope, found in sorted(contests.items())[:MOST_PANELS]}
    return Plot(
        "Task by task",
        "The best first, with 95% intervals. Bars that overlap do not show that two systems are alike: the paired "
        "difference is the test."
        + hollow(figure for found in drawn.values() for figure in found)
        + left_out(len(drawn), len(contests), "panels")
        + left_out(MOST_ROWS, max(map(len, contests.values()), default=0), "rows"),
        [_panel(scope, row_key, found) for scope, found in drawn.items() if found],
    )


def _panel(title: str, row_key: str, figures: Sequence[Figure]) -> DrawnTable:
    return DrawnTable(
        title,
        [row_key.title(), axis("", figures), figures[0].metric.replace("_", " ").capitalize()],
        [[figure.keys[row_key], bar(figure), value(figure)] for figure in figures],
    )
