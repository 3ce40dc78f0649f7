"""Estimates with their intervals, one to a column."""

from collections.abc import Sequence
from dataclasses import dataclass

import altair as alt

from recompute.engine.figure import Figure
from recompute.plotting.drawing import BLUE, PAPER, VERMILION, Record, chart, slot_axis, slots, svg

QUARTERS = [0, 0.25, 0.5, 0.75, 1]


@dataclass(frozen=True)
class Estimate:
    name: str
    figure: Figure
    # A second line of the label.
    detail: str = ""
    # Drawn as a vermilion diamond, not a blue dot.
    is_marked: bool = False


def measured(figure: Figure) -> Record:
    """Its value and ends as floats, None where it has none."""
    value = None if figure.value is None or isinstance(figure.value, str) else float(figure.value)
    low, high = (figure.interval.low, figure.interval.high) if figure.interval else (None, None)
    return {"value": value, "low": low, "high": high}


def columns(estimates: Sequence[Estimate], titles: tuple[str, str], domain: tuple[float, float]) -> str:
    count = len(estimates)
    x = alt.X("slot:Q", scale=slots(count), axis=slot_axis(count, title=titles[0]))
    scale = alt.Scale(domain=domain, nice=4)
    y = alt.Y("value:Q", scale=scale, axis=alt.Axis(title=titles[1], format="~%", tickCount=4))
    base = chart(_records(estimates)).encode(x)
    colour = alt.Color("colour:N", scale=None)
    bars = base.mark_rule(strokeWidth=1.6).encode(alt.Y("low:Q", title=titles[1]), alt.Y2("high:Q"), colour)
    return svg([bars, _points(base).encode(y)], 170, names=[[estimate.name, estimate.detail] for estimate in estimates])


def _records(estimates: Sequence[Estimate]) -> list[Record]:
    return [
        measured(estimate.figure)
        | {"slot": slot, "shape": shape, "colour": colour, "fill": colour if estimate.figure.interval else PAPER}
        for slot, estimate in enumerate(estimates)
        for shape, colour in [("diamond", VERMILION) if estimate.is_marked else ("circle", BLUE)]
    ]


def _points(base: alt.Chart) -> alt.Chart:
    points: alt.Chart = base.mark_point(size=48, strokeWidth=1.2, opacity=1)
    return points.encode(
        alt.Stroke("colour:N", scale=None), alt.Fill("fill:N", scale=None), alt.Shape("shape:N", scale=None)
    )
