"""Why claims differ. A mistake that gives a whole row, column or table is evidence; one match among many is none."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from recompute.engine.mistakes import Mistake
from recompute.engine.study import Study
from recompute.judge.agreement import NOT_RECOMPUTABLE
from recompute.judge.verdict import Verdict
from recompute.plan.claim import Group
from recompute.printed.number import Role
from recompute.record.causes.digits import common_size, impossible_count, is_slip
from recompute.record.causes.judged import ENOUGH_DIGITS, RISK, Judged, is_beyond_chance

# Of the numbers that a mistake would change, those that it gives must outnumber the others by this.
OUTNUMBER = 3
# Trying every mistake on a number costs some dozens of figures.
MOST_DIAGNOSED, MOST_WITNESSES = 250, 60


@dataclass(frozen=True)
class _Support:
    """How a mistake fares among the numbers of one row, column or table."""

    mistake: Mistake
    scope: str
    explained: int
    fitting: int
    against: int
    # Of those against, the ones that are right without it.
    objecting: int

    @property
    def share(self) -> str:
        if self.against:
            return f"{self.fitting} of the {self.fitting + self.against}"
        return "both" if self.fitting == 2 else f"all {self.fitting}"


def with_causes(study: Study, verdicts: Sequence[Verdict]) -> list[Verdict]:
    """The same verdicts, each miss with its likeliest cause."""
    numbers = [
        Judged(study, verdict, verdict.figure)
        for verdict in verdicts
        if verdict.figure and verdict.verdict != NOT_RECOMPUTABLE and not isinstance(verdict.figure.value, str)
    ]
    explained = {id(number.verdict): _noted(number.verdict, *found) for number, found in _causes(numbers)}
    return [explained.get(id(verdict), verdict) for verdict in verdicts]


def _causes(numbers: Sequence[Judged]) -> Iterator[tuple[Judged, tuple[str, str]]]:
    """Each miss, with the kind of its cause and a sentence."""
    if not (misses := [number for number in numbers if number.differs]):
        return
    groups: dict[Group, list[Judged]] = defaultdict(list)
    for number in numbers:
        for name in _groups(number):
            groups[name].append(number)
    witnesses = {name: _sample(members) for name, members in groups.items()}
    by_figure, by_digits = defaultdict[str, list[Judged]](list), defaultdict[int | None, list[Judged]](list)
    for number in misses:
        by_figure[number.figure.name].append(number)
        by_digits[number.digits.printed if number.digits else None].append(number)
    for number in [each for each in misses if not each.verdict.claim.known_cause][:MOST_DIAGNOSED]:
        scopes = {name.scope: witnesses[name] for name in _groups(number) if len(groups[name]) > 1}
        other_size = _other_size(number, _neighbours(number, by_figure[number.figure.name]))
        yield number, _cause(number, scopes, other_size, _swapped_with(number, by_digits))


def _noted(verdict: Verdict, cause: str, sentence: str) -> Verdict:
    note = " ".join(filter(None, (sentence, verdict.note) if cause else (verdict.note, sentence)))
    return replace(verdict, note=note, cause=cause or None)


def _groups(number: Judged) -> tuple[Group, ...]:
    """Claims from a file go by their metric, and by where they stand."""
    claim, figure = number.verdict.claim, number.figure
    if claim.is_sql:
        return ()
    kind = figure.metric, figure.keys.get("runs"), number.is_about_interval
    system = figure.keys.get("system")
    return claim.groups or (Group("metric", kind), *([Group("system", system)] if system else []))


def _neighbours(number: Judged, others: Sequence[Judged]) -> list[Judged]:
    """Those that share its table, its column or its row, the nearest last."""
    return [other for name in _groups(number) for other in others if name in _groups(other)]


def _sample(members: list[Judged]) -> list[Judged]:
    return members[:: -(-len(members) // MOST_WITNESSES)]


def _cause(number: Judged, scopes: dict[str, list[Judged]], other_size: str, other: Judged | None) -> tuple[str, str]:
    """`other` has this one's number, and this one has its."""
    fitting = (each for each in number.mistakes if number.fits(each) and not (other_size and each.kind == "rounding"))
    matches = list({mistake.description: mistake for mistake in fitting}.values())
    supports = [[_support(mistake, scope, [number, *scopes[scope]]) for scope in scopes] for mistake in matches]
    best = _best_shared(supports)
    if other and (not best or best.mistake.kind in ("other_figure", "rounding") or best.explained == 2):
        there = other.verdict.claim.where or other.figure.name
        return (
            "swap",
            f"A hypothesis: this number and the {other.verdict.claim.printed.text} at {there} are swapped.",
        )
    if best:
        evidence = f"That gives {best.share} numbers tried for this {best.scope}."
        return best.mistake.kind, f"{_hypothesis(number, [best.mistake])} {evidence}{_labels([best.mistake])}"
    if other_size and not matches:
        return "items", other_size
    if shared_size := _shared_size(number, scopes):
        return "items", shared_size
    return _cause_alone(number, scopes, matches, supports)


def _cause_alone(
    number: Judged, scopes: dict[str, list[Judged]], matches: Sequence[Mistake], supports: Sequence[Sequence[_Support]]
) -> tuple[str, str]:
    """Where its neighbours share none."""
    alone = [
        mistake
        for mistake, found in zip(matches, supports, strict=True)
        if is_beyond_chance(number, mistake, is_opposed=bool(found) and all(each.objecting for each in found))
    ]
    if alone:
        named = alone[: 3 if number.digits else 1]
        return alone[0].kind, _hypothesis(number, named) + _labels(named)
    return _without_hypothesis(number, may_be_slip=all(_hold(members, number) for members in scopes.values()))


def _best_shared(supports: Sequence[Sequence[_Support]]) -> _Support | None:
    shared = [each for found in supports for each in found if each.explained >= max(2, OUTNUMBER * each.against)]
    return max(shared, key=lambda each: each.explained - each.against, default=None)


def _shared_size(number: Judged, scopes: dict[str, list[Judged]]) -> str:
    """Where another number of items gives a whole row, column or table."""
    for scope, members in scopes.items() if number.digits else ():
        entries = [(each.digits, each.figure) for each in dict.fromkeys([number, *members]) if each.digits]
        if sum(each.differs for each in members) > 1 and (words := common_size(entries, RISK)):
            return f"A hypothesis: all {len(entries)} numbers tried for this {scope} are what you get if {words}."
    return ""


def _hold(members: Sequence[Judged], but: Judged) -> bool:
    """Whether at least half of a number's neighbours agree with the rows."""
    others = [each for each in members if each.figure.name != but.figure.name]
    return 2 * sum(each.differs for each in others) <= len(others)


def _other_size(number: Judged, alike: Sequence[Judged]) -> str:
    """Where the same figure is also printed as a count, out of another total than the rows'."""
    ours = number.figure.denominator
    for each in (number, *alike):
        total = each.verdict.claim.printed.number(Role.DENOMINATOR)
        if total and isinstance(ours, int) and total.value < ours:
            return f"A hypothesis: the authors leave out {ours - int(total.value):,} of these {ours:,}."
    return ""


def _support(mistake: Mistake, scope: str, members: Sequence[Judged]) -> _Support:
    touched = [each for each in dict.fromkeys(members) if each.is_given_by(mistake.description) is not None]
    fitting = [each for each in touched if each.is_given_by(mistake.description)]
    misses = {each.figure.name: each.size for each in fitting if each.differs}
    # Among so many other figures, one or another gives a few small counts.
    explained = len(misses) if mistake.kind != "other_figure" or sum(misses.values()) > ENOUGH_DIGITS else 0
    objecting = sum(not each.differs and not each.is_given_by(mistake.description) for each in touched)
    return _Support(mistake, scope, explained, len(fitting), len(touched) - len(fitting), objecting)


def _swapped_with(number: Judged, by_digits: Mapping[int | None, Sequence[Judged]]) -> Judged | None:
    if not number.digits or number.figure.value is None:
        return None
    own = number.digits.whole(number.figure.value)  # type: ignore[arg-type]
    rivals = reversed(_neighbours(number, by_digits.get(own, ())))
    return next((other for other in rivals if number.shows(other.figure) and other.shows(number.figure)), None)


def _hypothesis(number: Judged, mistakes: Sequence[Mistake]) -> str:
    printed, first, digits = number.claim.printed.text, mistakes[0], number.digits
    if first.span and digits:
        low, high = map(digits.shown, first.span)
        return (
            f"A hypothesis: {printed} is within what you get if {first.description}: {low} to {high}, 99 times in 100."
        )
    return f"A hypothesis: {printed} is what you get if {', or if '.join(each.description for each in mistakes)}."


def _labels(mistakes: Sequence[Mistake]) -> str:
    """How a label or a claim takes the authors' way. Another system or task is no way of computing."""
    labels = [each.label for each in mistakes if each.label and each.kind not in ("other_figure", "swap")]
    return f" To check it so, name {' or '.join(labels)}." if labels else ""


def _without_hypothesis(number: Judged, *, may_be_slip: bool) -> tuple[str, str]:
    digits, figure = number.digits, number.figure
    if number.is_about_interval and figure.interval:
        return "", f"The rows' interval is by {figure.interval.method}; the authors may have used another method."
    if digits is None or isinstance(figure.value, str | None):
        return "", ""
    impossible = impossible_count(number.claim.printed.text, digits, figure)
    right = digits.whole(figure.value)
    if may_be_slip and abs(right) >= 10 and is_slip(right, digits.printed):
        return (
            "misprint",
            f"It may be a misprint: one slip turns {digits.shown(figure.value)} into it. {impossible}".strip(),
        )
    ruled_out = [
        f"If {each.description}, it would be {digits.shown(each.span[0])} to {digits.shown(each.span[1])}, so that "
        "does not explain it."
        for each in number.mistakes
        if each.span and each.kind == "guessing" and not number.fits(each)
    ]
    return "", " ".join(filter(None, (*ruled_out, impossible)))
