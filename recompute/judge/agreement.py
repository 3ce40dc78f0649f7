"""The verdicts, and the one test of whether a printed number agrees with a recomputed one."""

import operator
from dataclasses import dataclass
from fractions import Fraction

from recompute.errors import InputError
from recompute.plan.claim import Claim
from recompute.printed.number import SHARES, Number, Unit
from recompute.statistics import rounding
from recompute.statistics.interval import Span
from recompute.statistics.rounding import exact, rounded, significant

VERDICTS = ("confirmed", "compatible", "consistent", "differs", "not_recomputable")
CONFIRMED, COMPATIBLE, CONSISTENT, DIFFERS, NOT_RECOMPUTABLE = VERDICTS
AGREEING = (CONFIRMED, COMPATIBLE, CONSISTENT)
# From the best to the worst. A number that differs counts for more than one that is unknown.
severity = (*AGREEING, NOT_RECOMPUTABLE, DIFFERS).index
FLOAT_AGREEMENT = Fraction(1, 10**12)
TESTS = {"<": operator.lt, "≤": operator.le, ">": operator.gt, "≥": operator.ge}


@dataclass(frozen=True)
class Comparison:
    verdict: str
    # The figure in the claim's own form.
    recomputed: str | None = None
    note: str = ""


@dataclass(frozen=True)
class Target:
    """One number of a figure, and how far a printed one may stray from it."""

    value: rounding.Number
    unit: str
    full_marks: rounding.Number = 1
    uncertainty: float = 0
    monte_carlo: Span | None = None
    if_ties: Span | None = None


def factor(unit: Unit | None, full_marks: rounding.Number) -> Fraction:
    """What a figure's value is multiplied by, to be printed in a unit. On scores from 0 to 100, 71.2% is 71.2."""
    if unit is None:
        return Fraction(1)
    return unit.scale / exact(full_marks) if unit.suits == SHARES else unit.scale


def compare_number(claim: Claim, number: Number, target: Target) -> Comparison:
    unit, tolerance = _unit(claim, number, target), _tolerance(claim, target)
    scale = factor(unit, target.full_marks)
    printed, step = number.value / scale, number.step / scale
    # A bare 0 or 1 says none or all, whatever the figure.
    if claim.is_exact or (unit is None and step == 1 and abs(printed) <= 1):
        step = Fraction(0)
    shown = _shown(exact(target.value) * scale, number, is_rounded=bool(step) and not number.bound)
    shown = unit.form.format(shown) if unit else shown
    if number.bound:
        verdict, note = _compare_bound(number.bound, printed, target, tolerance)
    else:
        verdict, note = _compare_value(claim, printed, step, target, scale, tolerance)
    is_in_words = not number.step and not number.bound and tolerance is None
    if verdict == DIFFERS and is_in_words and exact(target.value).denominator != 1:
        note = "Words are taken exactly unless the claim has a tolerance."
    return Comparison(verdict, shown, note)


def _compare_value(
    claim: Claim, printed: Fraction, step: Fraction, target: Target, scale: Fraction, tolerance: Fraction | None
) -> tuple[str, str]:
    """The verdict and its note. `printed` and `step` are in the figure's own unit."""
    value = exact(target.value)
    slack = step / 2 + FLOAT_AGREEMENT * abs(value)
    least, most = printed - slack, printed + slack

    def is_within(low: rounding.Number, high: rounding.Number) -> bool:
        return exact(low) <= most and least <= exact(high)

    if tolerance is not None and is_within(value - tolerance, value + tolerance):
        return COMPATIBLE, f"within the claim's tolerance of {claim.tolerance and claim.tolerance.text}"
    # Read from its high end to its low, a range holds only a number that all its values would round to.
    if (ties := target.if_ties) and is_within(*ties) and not is_within(ties[1], ties[0]):
        ends = " to ".join(significant(exact(end) * scale, 4) for end in ties)
        return COMPATIBLE, f"it hangs on ties within 1e-9, and may be {ends} as they fall"
    uncertainty = exact(target.uncertainty)
    if is_within(value, value) and not target.monte_carlo and uncertainty <= step:
        return CONFIRMED, _coarseness(value, printed, step, target, scale)
    if uncertainty and is_within(value - uncertainty, value + uncertainty):
        return COMPATIBLE, f"within the rows' resolution, ±{target.uncertainty:g}"
    if target.monte_carlo and is_within(*target.monte_carlo):
        return COMPATIBLE, "within Monte Carlo error; the seed is not declared"
    return DIFFERS, ""


def _compare_bound(bound: str, limit: Fraction, target: Target, tolerance: Fraction | None) -> tuple[str, str]:
    value, margin = exact(target.value), exact(target.uncertainty) + (tolerance or 0)
    ends = [*(target.monte_carlo or (value - margin, value + margin)), *(target.if_ties or ())]
    holds = [TESTS[bound](exact(end), limit) for end in ends]
    if all(holds) and tolerance is None:
        return CONFIRMED, ""
    if any(holds):
        return COMPATIBLE, "the bound holds within the stated uncertainty"
    return DIFFERS, ""


def _unit(claim: Claim, number: Number, target: Target) -> Unit | None:
    if claim.scale and number.unit and claim.scale.scale != number.unit.scale:
        raise InputError(f"{claim.printed.text} is in {number.unit.name}, but scale is {claim.scale.name}.")
    unit = number.unit or claim.scale
    if unit and target.unit not in unit.suits:
        raise InputError(f"{claim.printed.text} is in {unit.name}, but the figure's unit is {target.unit}.")
    return unit


def _tolerance(claim: Claim, target: Target) -> Fraction | None:
    """In the figure's own unit, unless it has a unit of its own, as `2%` has."""
    if (given := claim.tolerance) is None:
        return None
    tolerance = given.value / factor(given.unit, target.full_marks)
    if target.unit == "rate" and tolerance >= 1:
        raise InputError(f"a tolerance of {given.text} would accept any rate. For points, write {given.text}%.")
    return tolerance


def _coarseness(value: Fraction, printed: Fraction, step: Fraction, target: Target, scale: Fraction) -> str:
    """A remark where rounding hides all of a number, or much of it, or that a share falls short of everything."""
    is_share = target.unit == "rate" or target.full_marks != 1
    is_coarse = step >= abs(printed) / 2 or (is_share and printed == exact(target.full_marks))
    if not is_coarse or abs(value - printed) <= FLOAT_AGREEMENT * max(Fraction(1), abs(value)):
        return ""
    shown = significant(value * scale, 3 + len(str((step * scale).denominator)) * (printed > step))
    return f"the rounding is so coarse that this check shows little; the rows give {shown}"


def _shown(value: Fraction, like: Number, *, is_rounded: bool) -> str:
    """To the printed precision, and to at least three digits where that would hide the value."""
    if not is_rounded:
        return significant(value, min(17, max(4, like.places + 1)))
    if value and abs(value) * 10**like.places < 10 and value != like.value:
        return significant(value, 3)
    return rounded(value, min(like.places, 30))
