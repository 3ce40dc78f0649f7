"""The plots, one module per method."""

from collections.abc import Callable, Iterable, Iterator

from recompute.engine.study import Study
from recompute.report.plots import decisions, grading, replay, scores
from recompute.report.plots.plot import Plot

PLOTS: dict[str, Callable[[Study], Iterable[Plot]]] = {
    "replay": replay.plots,
    "grading": grading.plots,
    "decisions": decisions.plots,
    "scores": scores.plots,
}


def plots(study: Study) -> Iterator[Plot]:
    for method in study.methods:
        if method.name in PLOTS:
            yield from (plot for plot in PLOTS[method.name](study) if plot.panels)
