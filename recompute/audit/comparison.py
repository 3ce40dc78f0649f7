"""One printed number against one figure."""

import math
import operator
import re
from dataclasses import dataclass, replace
from fractions import Fraction

from recompute.audit.claims import Claim
from recompute.audit.printed import SCALES, Bound, Counts, Mark, Printed, Quantity, parse_printed
from recompute.engine.figure import Figure
from recompute.errors import InputError, excerpt, suggest
from recompute.statistics.exact import Span
from recompute.statistics.rounding import Number, exact, rounded, significant
from recompute.tabular.dates import spelt_date

CONFIRMED, COMPATIBLE, DIFFERS, NOT_RECOMPUTABLE = VERDICTS = ("confirmed", "compatible", "differs", "not_recomputable")
PARTS = ("value", "numerator", "denominator", "low", "high")
FLOAT_AGREEMENT = Fraction(1, 10**12)
TESTS = {"<": operator.lt, "≤": operator.le, ">": operator.gt, "≥": operator.ge}
TRUE_WORDS, FALSE_WORDS = ("true", "yes", "1", "x"), ("", "false", "no", "0")


@dataclass(frozen=True)
class Comparison:
    verdict: str
    # The figure in the claim's own form.
    recomputed: str | None = None
    note: str = ""


@dataclass(frozen=True)
class _Target:
    """One number of a figure, and how far a printed one may stray from it."""

    value: Number
    unit: str
    uncertainty: float = 0
    monte_carlo: Span | None = None
    if_resampled: Span | None = None


def compare(claim: Claim, figure: Figure) -> Comparison:
    part = _choice(claim.part, PARTS, "part") or "value"
    printed = parse_printed(claim.printed)
    if isinstance(figure.value, str):
        return _compare_words(claim, printed, figure.value)
    if printed is None:
        if figure.value is None:
            return Comparison(NOT_RECOMPUTABLE, None, figure.reason)
        if claim.printed.isalpha():
            return Comparison(DIFFERS, significant(figure.value, 6))
        raise InputError(
            f"{excerpt(claim.printed)!r} cannot be read as a claim. Write one of 145 of 783, 18.5%, 15.5% to 21.7% "
            "or <0.001; a value and its error or interval are two claims."
        )
    parts = _parts(printed, part)
    targets = [_target(figure, name) for name in parts]
    if figure.value is None or not all(targets):
        return Comparison(NOT_RECOMPUTABLE, None, figure.reason or f"this figure has no {' and '.join(parts)}")
    results = [
        _compare_number(claim, quantity, target, printed.comparison if isinstance(printed, Bound) else None)
        for quantity, target in zip(parts.values(), filter(None, targets), strict=True)
    ]
    worst = max(results, key=lambda result: VERDICTS.index(result.verdict))
    joint = " of " if isinstance(printed, Counts) else " to "
    return replace(worst, recomputed=joint.join(result.recomputed or "" for result in results))


def repeats_an_input(claim: Claim, figure: Figure) -> bool:
    """Published counts are inputs, while a rate or an interval follows from them."""
    about_counts = isinstance(parse_printed(claim.printed), Counts) or claim.part.lower() in (
        "numerator",
        "denominator",
    )
    return figure.is_input and (about_counts or figure.denominator is None)


def _choice(text: str, known: tuple[str, ...], column: str) -> str:
    if text and text.lower() not in known:
        raise InputError(f"{column} cannot be {excerpt(text)}. {suggest(text, known)}")
    return text.lower()


def _compare_words(claim: Claim, printed: Printed | None, word: str) -> Comparison:
    text = claim.printed
    if word in ("true", "false"):
        text = text.lower()
    elif printed is None and re.fullmatch(r"\d{4}-\d\d-\d\d", word):
        text = spelt_date(text) or text
    return Comparison(CONFIRMED if text == word else DIFFERS, word)


def _parts(printed: Printed, part: str) -> dict[str, Quantity]:
    if isinstance(printed, Quantity | Bound):
        return {part: printed if isinstance(printed, Quantity) else printed.limit}
    if part != "value":
        raise InputError(f"part is {part}, which needs a single printed number.")
    if isinstance(printed, Counts):
        return {"numerator": printed.numerator, "denominator": printed.denominator}
    return {"low": printed.low, "high": printed.high}


def _target(figure: Figure, part: str) -> _Target | None:
    if part in ("low", "high"):
        if figure.interval is None:
            return None
        ranges = (figure.interval.monte_carlo, figure.interval.if_resampled)
        seeded, resampled = (ends[part == "high"] if ends else None for ends in ranges)
        return _Target(getattr(figure.interval, part), figure.unit, monte_carlo=seeded, if_resampled=resampled)
    if (value := getattr(figure, part)) is None:
        return None
    return _Target(value, figure.unit, figure.uncertainty) if part == "value" else _Target(value, "count")


def _mark(claim: Claim, quantity: Quantity, target: _Target) -> Mark | None:
    declared = SCALES.get(_choice(claim.scale, tuple(SCALES), "scale"))
    if declared and quantity.mark and declared.scale != quantity.mark.scale:
        raise InputError(f"{claim.printed} is in {quantity.mark.name}, but scale is {declared.name}.")
    mark = quantity.mark or declared
    if mark and target.unit not in mark.units:
        raise InputError(f"{claim.printed} is in {mark.name}, but the figure's unit is {target.unit}.")
    return mark


def _tolerance(claim: Claim, target: _Target) -> Fraction | None:
    """In the figure's own unit, unless it has a unit of its own, as `2%` has."""
    if not claim.tolerance:
        return None
    given = parse_printed(claim.tolerance.removeprefix("±"))
    if not isinstance(given, Quantity) or given.value < 0:
        raise InputError(f"tolerance is {excerpt(claim.tolerance)}; it must be a positive number, such as 0.05 or 5%.")
    tolerance = given.value / (given.mark.scale if given.mark else 1)
    if target.unit == "rate" and tolerance >= 1:
        raise InputError(
            f"a tolerance of {claim.tolerance} would accept any rate. For points, write {claim.tolerance}%."
        )
    return tolerance


def _compare_number(claim: Claim, quantity: Quantity, target: _Target, bound: str | None) -> Comparison:
    mark, tolerance = _mark(claim, quantity, target), _tolerance(claim, target)
    scale = mark.scale if mark else 1
    value, printed, step = exact(target.value), quantity.value / scale, quantity.step / scale
    # A bare 0 or 1 says none or all, whatever the figure, and a whole count is never a rounded one.
    is_none_or_all = mark is None and abs(printed) <= 1
    is_whole = step == 1 and (is_none_or_all or (target.unit == "count" and value.denominator == 1))
    if is_whole or _choice(claim.exact, TRUE_WORDS + FALSE_WORDS, "exact") in TRUE_WORDS:
        step = Fraction(0)
    shown = (mark.form if mark else "{}").format(_shown(value * scale, quantity, is_rounded=bool(step) and not bound))
    if bound:
        return replace(_compare_bound(bound, printed, target, tolerance), recomputed=shown)
    slack = step / 2 + FLOAT_AGREEMENT * abs(value)
    distance = abs(value - printed)
    if tolerance is not None and distance <= tolerance + slack:
        return Comparison(COMPATIBLE, shown, f"within the claim's tolerance of {claim.tolerance}")
    if not target.monte_carlo and distance <= slack and exact(target.uncertainty) <= step:
        return Comparison(CONFIRMED, shown)
    if target.uncertainty and distance <= slack + exact(target.uncertainty):
        return Comparison(COMPATIBLE, shown, f"within the rows' resolution, ±{target.uncertainty:g}")
    ends = target.monte_carlo or target.if_resampled
    if ends and exact(ends[0]) - slack <= printed <= exact(ends[1]) + slack:
        kind = "" if target.monte_carlo else "not the exact interval, but as a bootstrap's, "
        return Comparison(COMPATIBLE, shown, f"{kind}within Monte Carlo error; the seed is not declared")
    is_vague = not quantity.step and tolerance is None and value.denominator != 1
    return Comparison(DIFFERS, shown, "Words are taken exactly unless the claim has a tolerance." if is_vague else "")


def _compare_bound(comparison: str, limit: Fraction, target: _Target, tolerance: Fraction | None) -> Comparison:
    value, margin = exact(target.value), exact(target.uncertainty) + (tolerance or 0)
    ends = [exact(end) for end in target.monte_carlo] if target.monte_carlo else [value - margin, value + margin]
    holds = [TESTS[comparison](end, limit) for end in ends]
    if all(holds) and tolerance is None:
        return Comparison(CONFIRMED)
    return (
        Comparison(COMPATIBLE, note="the bound holds within the stated uncertainty")
        if any(holds)
        else Comparison(DIFFERS)
    )


def _shown(value: Fraction, like: Quantity, *, is_rounded: bool) -> str:
    """To the printed precision, and to at least three digits where that would hide the value."""
    places = max(0, len(str(like.step.denominator)) - 1)
    if not is_rounded:
        return significant(value, min(17, max(4, places + 1)))
    if value and math.floor(abs(value) * 10**places) < 10 and value != like.value:
        return significant(value, 3)
    return rounded(value, min(places, 30))
