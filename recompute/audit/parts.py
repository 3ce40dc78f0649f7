"""One claim against one figure: each part that it prints, against that part of the figure."""

import re
from collections.abc import Iterable
from dataclasses import replace

from recompute.audit.claims import Claim
from recompute.audit.comparison import (
    COMPATIBLE,
    CONFIRMED,
    DIFFERS,
    NOT_RECOMPUTABLE,
    Comparison,
    Target,
    choice,
    compare_number,
    worst_of,
)
from recompute.audit.printed import Bound, Counts, Printed, Quantity, Range, Several, Spread, parse_printed
from recompute.engine.figure import Figure
from recompute.errors import InputError, excerpt
from recompute.statistics.interval import LEVEL, Interval
from recompute.statistics.named import INTERVALS, IgnoresClusters
from recompute.statistics.rounding import Number, significant
from recompute.statistics.textbook import normal_quantile
from recompute.tabular.dates import spelt_date

PARTS = ("value", "numerator", "denominator", "low", "high", "stderr", "margin")
ENDS = ("low", "high")

# What a number after ± may be, each with its value.
Spreads = Iterable[tuple[str, Number]]


def compare(claim: Claim, figure: Figure, spreads: Spreads = ()) -> Comparison:
    part = choice(claim.part, PARTS, "part") or "value"
    printed = parse_printed(claim.printed)
    figure = as_claimed(claim, figure)
    if isinstance(figure.value, str):
        return _compare_words(claim, printed, figure.value)
    if figure.value is None:
        return Comparison(NOT_RECOMPUTABLE, None, figure.reason)
    if printed is None:
        if claim.printed.isalpha():
            return Comparison(DIFFERS, significant(figure.value, 6))
        raise InputError(
            f"{excerpt(claim.printed)!r} cannot be read as a claim. Write one of 145 of 783, 18.5%, 15.5% to 21.7%, "
            "18.5 ± 1.6, 18.5% [15.5, 21.7] or <0.001."
        )
    if part != "value" and not isinstance(printed, Quantity | Bound):
        raise InputError(f"part is {part}, which needs a single printed number.")
    if not isinstance(printed, Several):
        return _compare_piece(claim, printed, figure, part)
    first = _compare_piece(claim, printed.first, figure, printed.first_part)
    if isinstance(printed.second, Spread):
        return worst_of([first, _compare_spread(claim, printed.second.size, figure, spreads)], "{} ± {}")
    return worst_of([first, _compare_piece(claim, printed.second, figure, part)], "{} ({})")


def agrees(claim: Claim, figure: Figure, verdicts: tuple[str, ...] = (CONFIRMED, COMPATIBLE)) -> bool:
    """For trying a claim on a figure that may not suit it, as one in another unit does not."""
    try:
        return compare(claim, figure).verdict in verdicts
    except InputError:
        return False


def as_claimed(claim: Claim, figure: Figure) -> Figure:
    """The figure under the interval and level that the claim names."""
    name = choice(re.sub(r"[\s–-]+", "_", claim.interval), INTERVALS, "interval") or None
    printed = parse_printed(claim.printed)
    ends = printed.second if isinstance(printed, Several) else printed
    text = claim.level or (ends.level if isinstance(ends, Range) else "")
    if not text:
        return figure.under(name, figure.level) if name else figure
    given = parse_printed(text)
    level = given.value / (100 if given.mark or given.value > 1 else 1) if isinstance(given, Quantity) else 0
    if not 0.5 <= level <= 0.99999:
        raise InputError(f"level is {excerpt(text)}; it must be from 0.5 to 0.99999, such as 0.9 or 90%.")
    return figure.under(name, float(level))


def stderr_of(figure: Figure) -> float | None:
    normal = figure.under("normal").interval
    return (normal.high - normal.low) / 2 / normal_quantile(LEVEL) if normal else None


def is_about_interval(claim: Claim) -> bool:
    printed = parse_printed(claim.printed)
    return isinstance(printed.second if isinstance(printed, Several) else printed, Range) or claim.part.lower() in ENDS


def repeats_an_input(claim: Claim, figure: Figure) -> bool:
    """Published counts are inputs, while a rate or an interval follows from them."""
    printed = parse_printed(claim.printed)
    about_counts = isinstance(printed, Counts) or claim.part.lower() in ("numerator", "denominator")
    return figure.is_input and (about_counts or figure.denominator is None or _is_the_count(claim, printed, figure))


def _compare_words(claim: Claim, printed: Printed | None, word: str) -> Comparison:
    text = claim.printed
    if word in ("true", "false"):
        text = text.lower()
    elif printed is None and re.fullmatch(r"\d{4}-\d\d-\d\d", word):
        text = spelt_date(text) or text
    return Comparison(CONFIRMED if text == word else DIFFERS, word)


def _is_the_count(claim: Claim, printed: Printed | None, figure: Figure) -> bool:
    is_whole = isinstance(printed, Quantity) and not printed.mark and printed.step in (0, 1) and not printed.value % 1
    return is_whole and figure.definition.is_count and not claim.scale and not claim.part


def _compare_piece(claim: Claim, printed: Quantity | Counts | Range | Bound, figure: Figure, part: str) -> Comparison:
    if isinstance(printed, Range):
        return _compare_ends(claim, {"low": printed.low, "high": printed.high}, figure)
    if isinstance(printed, Counts):
        sides = {"numerator": printed.numerator, "denominator": printed.denominator}
        return worst_of([_compare_piece(claim, side, figure, name) for name, side in sides.items()], "{} of {}")
    if part in ENDS:
        return _compare_ends(claim, {part: printed}, figure)
    if part == "margin" and isinstance(printed, Quantity):
        return _compare_spread(claim, printed, figure, ())
    if part in ("stderr", "margin"):
        if part == "margin" or (error := stderr_of(figure)) is None:
            return Comparison(NOT_RECOMPUTABLE, None, f"this figure has no {part} to compare with it")
        return compare_number(claim, printed, Target(error, figure.unit, figure.full_marks))
    part = "numerator" if part == "value" and _is_the_count(claim, printed, figure) else part
    if (value := getattr(figure, part)) is None:
        return Comparison(NOT_RECOMPUTABLE, None, f"this figure has no {part}")
    if part != "value":
        # The scale of a claim such as `145 of 783 (18.5)` is its rate's.
        is_beside_rate = isinstance(parse_printed(claim.printed), Several)
        return compare_number(replace(claim, scale="") if is_beside_rate else claim, printed, Target(value, "count"))
    target = Target(value, figure.unit, figure.full_marks, figure.uncertainty, if_ties=figure.if_ties)
    return compare_number(claim, printed, target)


def _compare_ends(claim: Claim, ends: dict[str, Quantity | Bound], figure: Figure) -> Comparison:
    def against(interval: Interval) -> Comparison:
        results = []
        for end, printed in ends.items():
            seeds = interval.monte_carlo and interval.monte_carlo[end == "high"]
            target = Target(getattr(interval, end), figure.unit, figure.full_marks, monte_carlo=seeds)
            results.append(compare_number(claim, printed, target))
        return worst_of(results, " to ".join(["{}"] * len(ends)))

    why = figure.why_no_interval
    if isinstance(why, IgnoresClusters) and (clustered := figure.under(None, figure.level).interval):
        return Comparison(DIFFERS, against(clustered).recomputed, f"The interval {why}.")
    if figure.interval is None:
        return Comparison(NOT_RECOMPUTABLE, None, figure.reason or f"this figure has no {' and '.join(ends)}")
    ours = against(figure.interval)
    # A bound such as `<0.3` on one end would be met by some interval or other.
    if ours.verdict != DIFFERS or any(isinstance(end, Bound) for end in ends.values()):
        return ours
    for other in _other_intervals(figure):
        if (theirs := against(other)).verdict == DIFFERS:
            continue
        # One end alone would match some interval or other by chance, and so would a range of seeds.
        if (
            not figure.interval_name
            and len(ends) == 2
            and (not other.monte_carlo or figure.definition.is_often_resampled)
        ):
            note = f"it matches {other.method}{theirs.note and f', {theirs.note}'}. Ours is {figure.interval.title}"
            return Comparison(COMPATIBLE, ours.recomputed, note)
        if theirs.verdict == CONFIRMED:
            return replace(ours, note=f"It matches {other.method}. If that is meant, name it as the interval.")
    return ours


def _other_intervals(figure: Figure) -> Iterable[Interval]:
    others = (figure.under(name, figure.level).interval for name in INTERVALS)
    return (other for other in others if other and other != figure.interval and other.low < other.high)


def _compare_spread(claim: Claim, printed: Quantity, figure: Figure, spreads: Spreads) -> Comparison:
    """The first meaning is ours, and can be confirmed. A named interval makes that its half-width."""

    def meanings() -> Spreads:
        if not figure.interval_name and not claim.level:
            yield from spreads
        for interval in [figure.interval, *([] if figure.interval_name else _other_intervals(figure))]:
            if interval and not interval.monte_carlo:
                yield f"half the width of the interval by {interval.method}", (interval.high - interval.low) / 2

    ours = None
    for meaning, size in meanings():
        result = compare_number(claim, printed, Target(size, figure.unit, figure.full_marks))
        if result.verdict != DIFFERS:
            note = "; ".join(filter(None, (f"± is {meaning}", result.note)))
            return Comparison(COMPATIBLE if ours else result.verdict, result.recomputed, note)
        ours = ours or replace(result, note=f"± is taken for {meaning}.")
    return ours or Comparison(NOT_RECOMPUTABLE, None, "this figure has no standard error or interval for the ±")
