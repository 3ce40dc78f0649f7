"""The plots of a replay study. Each cut has a panel of its own, and no line joins two of them."""

import math
from collections.abc import Iterator
from dataclasses import replace

import altair as alt

from recompute.engine.database import literal
from recompute.engine.figure import Figure
from recompute.engine.printing import Cell, PrintedTable, counts, interval, percent
from recompute.engine.study import Study
from recompute.report.plots.drawing import BLUE, INK, VERMILION, Record, chart, svg
from recompute.report.plots.intervals import Estimate, columns, span
from recompute.report.plots.plot import MOST_PANELS, Panel, Plot, left_out
from recompute.statistics.rounding import exact, significant

MOST_BINS = 40
# Whole hundredths, or whole parts of one, so that probabilities of two decimals fill the bins evenly.
STEPS = (0.0025, 0.005, 0.01, 0.02, 0.03)
SIDE = 256
LEAST_AREA = 9
MOST_VOTES = 9
PAIRS = """
select cut, max(if(position = 1, probability, null)) as x, max(if(position = 2, probability, null)) as y
from judged_calls
where position <= 2 and probability is not null and cut = {cut}
group by item, sweep, cut
having count(*) = 2"""


def plots(study: Study) -> Iterator[Plot]:
    every = [figure.keys["cut"] for figure in study.figures("pairs") if figure.value]
    cuts = every[:MOST_PANELS]
    note = left_out(len(cuts), len(every), "cuts")
    if len(cuts) > 1 and study.has("calls", "cut"):
        note += " Each cut has its own items: the panels are separate measurements, not a trend."
    for draw in (_pairs, _distances, _votes):
        plot = draw(study, cuts)
        yield replace(plot, caption=plot.caption + note)


def _pairs(study: Study, cuts: list[str]) -> Plot:
    rates = {cut: study.figure("flip_rate", cut=cut) for cut in cuts}
    return Plot(
        "First call against second",
        "Each answered pair of identical requests. A call acts when its probability is above the cut, so pairs in "
        "the shaded corners flipped. Neighbouring pairs share a mark, which grows with their number.",
        [
            Panel(
                f"Cut {cut}: {counts(rate)} flipped",
                f"Scatter of the two calls of each pair. The flip rate is {_spoken(rate)}.",
                _scatter(study, float(cut)),
            )
            for cut, rate in rates.items()
        ],
        PrintedTable(
            "Flips at each cut",
            ["Cut", "Flipped", "Flip rate", "95% interval"],
            [[cut, counts(rate), percent(rate), interval(rate)] for cut, rate in rates.items()],
        ),
        [("dot", "Same action"), ("diamond", "Flipped"), ("cut", "The cut")],
    )


def binned_pairs(study: Study, cut: float) -> tuple[list[Record], tuple[float, float]]:
    """Marks and their range. No bin crosses the cut, so a mark lies on the same side of it as all its pairs."""
    pairs = PAIRS.format(cut=literal(cut))
    lowest, highest = study.rows(f"select min(least(x, y, cut)), max(greatest(x, y, cut)) from ({pairs})")[0]
    low, high = max(0, math.ceil(lowest * 20 - 1.2) / 20), min(1, math.floor(highest * 20 + 1.2) / 20)
    step = literal(_step(low, high))
    found = study.rows(
        f"""select (min(x) + max(x)) / 2 as mid_x, (min(y) + max(y)) / 2 as mid_y, count(*) as total,
            (x > cut) != (y > cut) as is_flip
        from ({pairs})
        group by ceil((x - cut) / {step} - 1e-9), ceil((y - cut) / {step} - 1e-9), x > cut, y > cut
        order by is_flip, total desc, mid_x, mid_y"""
    )
    return [dict(zip(("x", "y", "total", "is_flip"), row, strict=True)) for row in found], (low, high)


def _step(low: float, high: float) -> float:
    return next(step for step in STEPS if high - low <= step * MOST_BINS + 1e-9)


def _scatter(study: Study, cut: float) -> str:
    marks, (low, high) = binned_pairs(study, cut)
    scale, axis = (
        alt.Scale(domain=[low, high], nice=False, zero=False),
        alt.Axis(tickCount=5, grid=False, format=".2f", labelFlush=False),
    )
    x = alt.X("x:Q", scale=scale, axis=axis, title="First call, probability")
    y = alt.Y("y:Q", scale=scale, axis=axis, title="Second call, probability")
    corners = [{"x": low, "x2": cut, "y": cut, "y2": high}, {"x": cut, "x2": high, "y": low, "y2": cut}]
    lines = [{"x": cut, "x2": cut, "y": low, "y2": high}, {"x": low, "x2": high, "y": cut, "y2": cut}]
    most_area = (SIDE * max(_step(low, high), 0.01) / max(high - low, 0.2)) ** 2
    most = max(4, *(mark["total"] for mark in marks))
    layers = [
        chart(corners).mark_rect(color=VERMILION, fillOpacity=0.08).encode(x, y, x2="x2:Q", y2="y2:Q"),
        chart(lines).mark_rule(color=INK, strokeDash=[4, 3], strokeWidth=0.8).encode(x, y, x2="x2:Q", y2="y2:Q"),
    ]
    # Vega sizes a symbol by its bounding square, of which a diamond fills less than a circle does.
    for is_flip, colour, shape, fill in ((False, BLUE, "circle", math.pi / 4), (True, VERMILION, "diamond", 1 / 2)):
        if alike := [mark for mark in marks if mark["is_flip"] == is_flip]:
            sized = [
                mark | {"size": (LEAST_AREA + (most_area - LEAST_AREA) * (mark["total"] - 1) / most) / fill}
                for mark in alike
            ]
            points = chart(sized).mark_point(filled=True, color=colour, shape=shape, opacity=1, fillOpacity=0.8)
            layers.append(points.encode(x, y, alt.Size("size:Q", scale=None)))
    return svg(layers, SIDE)


def _distances(study: Study, cuts: list[str]) -> Plot:
    def estimate(rate: Figure) -> Estimate:
        width = rate.keys["width"]
        return Estimate("further" if width == "1.00" else f"≤ {width}", rate, f"({rate.denominator:,})", True)

    return _by_cut(
        "Flip rate against distance from the cut",
        "Pairs by the band in which the first call fell, each band without the narrower ones. Bars are 95% intervals, "
        "with items as clusters; a band with one item has none.",
        {cut: list(map(estimate, _defined(study, "flip_rate_by_distance", cut))) for cut in cuts},
        ("Distance of the first call (pairs)", "Flip rate"),
    )


def _votes(study: Study, cuts: list[str]) -> Plot:
    def estimate(rate: Figure) -> Estimate:
        j = rate.keys["j"]
        cost = study.figure("vote_cost", j=j).value
        price = f"(${significant(1000 * exact(cost), 3)})" if cost and not isinstance(cost, str) else ""
        return Estimate(f"j = {j}", rate, price)

    found = {
        cut: [
            estimate(rate) for rate in _defined(study, "decided_differently", cut) if int(rate.keys["j"]) <= MOST_VOTES
        ]
        for cut in cuts
    }
    is_priced = any(estimate.detail for estimates in found.values() for estimate in estimates)
    return _by_cut(
        "What a majority of j calls buys, against its price",
        "How often the majorities of an item's first j calls in two sweeps decide differently. Bars are 95% intervals, "
        "with items as clusters."
        + ("" if is_priced else " The rows put no money on a call, so the price is in calls."),
        found,
        ("Calls (price of 1,000 decisions)" if is_priced else "Calls", "Decided differently"),
    )


def _defined(study: Study, metric: str, cut: str) -> list[Figure]:
    return [
        figure
        for figure in study.figures(metric)
        if figure.keys["cut"] == cut and figure.keys["rule"] == "gt" and figure.value is not None
    ]


def _by_cut(title: str, caption: str, found: dict[str, list[Estimate]], axes: tuple[str, str]) -> Plot:
    domain = span([estimate.figure for estimates in found.values() for estimate in estimates], 0)
    panels = [
        Panel(
            f"Cut {cut}",
            f"{axes[1]}: " + "; ".join(f"{estimate.name}, {_spoken(estimate.figure)}" for estimate in estimates) + ".",
            columns(estimates, axes, domain),
        )
        for cut, estimates in found.items()
        if estimates
    ]
    numbers: list[list[Cell | str]] = [
        [cut, estimate.name, counts(estimate.figure), percent(estimate.figure), interval(estimate.figure)]
        for cut, estimates in found.items()
        for estimate in estimates
    ]
    heads = ["Cut", axes[0].partition(" (")[0], "Count", axes[1], "95% interval"]
    return Plot(title, caption, panels, PrintedTable(title, heads, numbers))


def _spoken(rate: Figure) -> str:
    return f"{percent(rate)} ({interval(rate)})" if rate.interval else percent(rate).text
