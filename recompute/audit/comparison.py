"""The four verdicts, and one printed number against one recomputed number."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from recompute.audit.claims import Claim
from recompute.audit.printed import SCALES, SHARES, Bound, Mark, Quantity, parse_printed
from recompute.errors import InputError, excerpt, suggest
from recompute.statistics.interval import Span
from recompute.statistics.rounding import Number, exact, rounded, significant

CONFIRMED, COMPATIBLE, DIFFERS, NOT_RECOMPUTABLE = VERDICTS = ("confirmed", "compatible", "differs", "not_recomputable")
# From the best to the worst. A number that differs counts for more than one that is unknown.
severity = (CONFIRMED, COMPATIBLE, NOT_RECOMPUTABLE, DIFFERS).index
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
class Target:
    """One number of a figure, and how far a printed one may stray from it."""

    value: Number
    unit: str
    full_marks: Number = 1
    uncertainty: float = 0
    monte_carlo: Span | None = None
    if_ties: Span | None = None


def worst_of(results: Sequence[Comparison], form: str) -> Comparison:
    """The verdict on several numbers printed together."""
    verdict = max((result.verdict for result in results), key=severity)
    notes = dict.fromkeys(result.note for result in results if result.note and result.verdict == verdict)
    shown = [result.recomputed or "–" for result in results]
    return Comparison(verdict, form.format(*shown) if set(shown) != {"–"} else None, "; ".join(notes))


def choice(text: str, known: tuple[str, ...], column: str) -> str:
    if text and text.lower() not in known:
        raise InputError(f"{column} cannot be {excerpt(text)}. {suggest(text, known)}")
    return text.lower()


def _mark(claim: Claim, quantity: Quantity, target: Target) -> Mark | None:
    declared = SCALES.get(choice(claim.scale, tuple(SCALES), "scale"))
    if declared and quantity.mark and declared.scale != quantity.mark.scale:
        raise InputError(f"{claim.printed} is in {quantity.mark.name}, but scale is {declared.name}.")
    mark = quantity.mark or declared
    if mark and target.unit not in mark.units:
        raise InputError(f"{claim.printed} is in {mark.name}, but the figure's unit is {target.unit}.")
    return mark


def scale_of(claim: Claim, quantity: Quantity, full_marks: Number) -> Fraction:
    """What a figure's value is multiplied by, to be printed as this claim prints it."""
    return _scale(quantity.mark or SCALES.get(claim.scale.lower()), full_marks)


def _scale(mark: Mark | None, full_marks: Number) -> Fraction:
    """On scores from 0 to 100, 71.2% is 71.2."""
    if mark is None:
        return Fraction(1)
    return mark.scale / exact(full_marks) if mark.units == SHARES else mark.scale


def _tolerance(claim: Claim, target: Target) -> Fraction | None:
    """In the figure's own unit, unless it has a unit of its own, as `2%` has."""
    if not claim.tolerance:
        return None
    given = parse_printed(claim.tolerance.removeprefix("±"))
    if not isinstance(given, Quantity) or given.value < 0:
        raise InputError(f"tolerance is {excerpt(claim.tolerance)}; it must be a positive number, such as 0.05 or 5%.")
    tolerance = given.value / _scale(given.mark, target.full_marks)
    if target.unit == "rate" and tolerance >= 1:
        raise InputError(
            f"a tolerance of {claim.tolerance} would accept any rate. For points, write {claim.tolerance}%."
        )
    return tolerance


def compare_number(claim: Claim, number: Quantity | Bound, target: Target) -> Comparison:
    quantity, bound = (number.limit, number.comparison) if isinstance(number, Bound) else (number, None)
    mark, tolerance = _mark(claim, quantity, target), _tolerance(claim, target)
    scale = _scale(mark, target.full_marks)
    value, printed, step = exact(target.value), quantity.value / scale, quantity.step / scale
    # A bare 0 or 1 says none or all, whatever the figure, and a whole count is never a rounded one.
    is_none_or_all = mark is None and abs(printed) <= 1
    is_whole = step == 1 and (is_none_or_all or (target.unit == "count" and value.denominator == 1))
    if is_whole or choice(claim.exact, TRUE_WORDS + FALSE_WORDS, "exact") in TRUE_WORDS:
        step = Fraction(0)
    shown = (mark.form if mark else "{}").format(_shown(value * scale, quantity, is_rounded=bool(step) and not bound))
    if bound:
        return replace(_compare_bound(bound, printed, target, tolerance), recomputed=shown)
    slack = step / 2 + FLOAT_AGREEMENT * abs(value)
    distance = abs(value - printed)
    if tolerance is not None and distance <= tolerance + slack:
        return Comparison(COMPATIBLE, shown, f"within the claim's tolerance of {claim.tolerance}")
    if target.if_ties:
        earliest, latest = exact(target.if_ties[0]), exact(target.if_ties[1])
        if earliest - slack <= printed <= latest + slack and max(printed - earliest, latest - printed) > slack:
            ends = f"{significant(earliest * scale, 4)} to {significant(latest * scale, 4)}"
            return Comparison(COMPATIBLE, shown, f"it hangs on ties within 1e-9, and may be {ends} as they fall")
    if not target.monte_carlo and distance <= slack and exact(target.uncertainty) <= step:
        return Comparison(CONFIRMED, shown, _coarseness(value, printed, step, target, scale))
    if target.uncertainty and distance <= slack + exact(target.uncertainty):
        return Comparison(COMPATIBLE, shown, f"within the rows' resolution, ±{target.uncertainty:g}")
    if (seeds := target.monte_carlo) and exact(seeds[0]) - slack <= printed <= exact(seeds[1]) + slack:
        return Comparison(COMPATIBLE, shown, "within Monte Carlo error; the seed is not declared")
    is_vague = not quantity.step and tolerance is None and value.denominator != 1
    return Comparison(DIFFERS, shown, "Words are taken exactly unless the claim has a tolerance." if is_vague else "")


def _coarseness(value: Fraction, printed: Fraction, step: Fraction, target: Target, scale: Fraction) -> str:
    """A remark where rounding hides all of a number, or much of it, or that a share falls short of everything."""
    is_share = target.unit == "rate" or target.full_marks != 1
    is_coarse = step >= abs(printed) / 2 or (is_share and printed == exact(target.full_marks))
    if not is_coarse or abs(value - printed) <= FLOAT_AGREEMENT * max(Fraction(1), abs(value)):
        return ""
    shown = significant(value * scale, 3 + len(str((step * scale).denominator)) * (printed > step))
    return f"the rounding is so coarse that this check shows little; the rows give {shown}"


def _compare_bound(comparison: str, limit: Fraction, target: Target, tolerance: Fraction | None) -> Comparison:
    value, margin = exact(target.value), exact(target.uncertainty) + (tolerance or 0)
    ends = [exact(end) for end in target.monte_carlo] if target.monte_carlo else [value - margin, value + margin]
    ends += map(exact, target.if_ties or ())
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
    places = like.places
    if not is_rounded:
        return significant(value, min(17, max(4, places + 1)))
    if value and math.floor(abs(value) * 10**places) < 10 and value != like.value:
        return significant(value, 3)
    return rounded(value, min(places, 30))
