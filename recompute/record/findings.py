"""What an audit finds beside its verdicts: in a study, in its import, and in a table's bold."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from recompute.engine.figure import Figure
from recompute.engine.keys import without
from recompute.engine.method import Finding
from recompute.engine.mistakes import tried
from recompute.engine.study import Study
from recompute.errors import plural
from recompute.judge.agreement import DIFFERS, factor
from recompute.judge.verdict import Verdict
from recompute.methods import methods_of
from recompute.methods.registered import registration_findings
from recompute.plan.plan import Plan, PlannedCell, PlannedTable
from recompute.printed.number import Number, Role
from recompute.propose.conventions import OTHER_SPREAD
from recompute.propose.other_runs import BY_CHANCE
from recompute.propose.wording import Wording
from recompute.record.causes.judged import Judged
from recompute.statistics.rounding import rounded

_OF_A_GROUP = (
    r"\b(for reference|among|within|each (group|block|category|section)"
    r"|best (?!results?|scores?|perf|in\b|is\b|are\b)\w+ \w+)"
)
# Each costs a paired interval.
MOST_BOLD_CELLS = 24
MOST_SPREADS = 12

# The verdict on the first number of each of a study's cells.
Firsts = dict[PlannedCell, Verdict]


def study_findings(study: Study, verdicts: Sequence[Verdict], plan: Plan, *, is_brief: bool) -> list[Finding]:
    claimed = [verdict.figure for verdict in verdicts if verdict.figure and verdict.claim.figure]
    part = study.part_behind(claimed[0]) if is_brief and claimed else study
    by_claim, found = {id(verdict.claim): verdict for verdict in verdicts if verdict.claim.figure}, list[Finding]()
    for table in (table for table in plan.tables if not table.is_own):
        firsts = {cell: verdict for cell in table.checked if (verdict := by_claim.get(id(cell.claims[0])))}
        if firsts:
            found += [*_other_experiment(table, firsts), *_bold(table, firsts, study)]
            found += _odd_errors(table, by_claim, study)
    found += (
        [Finding("import", text, "Its import has a warning.") for text in study.origin.warnings] if study.origin else []
    )
    found += [finding for method in methods_of(part) for finding in method.findings(part.kit, claimed)]
    found += [*_zero_errors(verdicts), *registration_findings(part)]
    return sorted(found, key=lambda finding: not finding.headline and finding.kind != "unfinished")


def _zero_errors(verdicts: Iterable[Verdict]) -> Iterator[Finding]:
    for verdict in verdicts:
        number = verdict.claim.printed.single
        if verdict.figure and "stderr" in verdict.figure.metric and number and number.value == 0:
            yield Finding(
                "zero_stderr",
                f"{verdict.claim.figure} is printed as {number.text}. A standard error of zero claims a certainty that "
                "no sample gives.",
            )


def _odd_errors(table: PlannedTable, verdicts: Mapping[int, Verdict], study: Study) -> Iterator[Finding]:
    """A ± that fits no spread may be over runs that we lack, so it gets no verdict. One mistake may still give all."""
    unfit = [verdicts.get(id(claim)) for cell in table.checked for claim in cell.claims if claim.excuse == OTHER_SPREAD]
    numbers = [
        Judged(study, replace(verdict, claim=replace(verdict.claim, part="", interval=None)), error)
        for verdict in unfit[:MOST_SPREADS]
        if verdict and verdict.figure and (error := tried(study, "stderr", verdict.figure.keys))
    ]
    for mistake in numbers[0].mistakes if len(numbers) > 1 else ():
        if mistake.kind == "divisor" and all(number.is_given_by(mistake.description) for number in numbers):
            opening = f"In {table.name}, ± fits no spread of these rows. A hypothesis: all {len(numbers)} tried"
            yield Finding("odd_error", f"{opening} are the standard error that you get if {mistake.description}.")


def _other_experiment(table: PlannedTable, firsts: Firsts) -> Iterator[Finding]:
    unexplained = sum(verdict.verdict == DIFFERS and not verdict.cause for verdict in firsts.values())
    agreeing = sum(verdict.verdict != DIFFERS for verdict in firsts.values())
    if len(firsts) > 1 and agreeing <= BY_CHANCE * len(firsts) and 2 * unexplained > len(firsts):
        how_many = "Hardly any" if agreeing else "No"
        yield Finding(
            "other_experiment", f"{how_many} cell of {table.name} agrees, so the rows may be of another experiment."
        )


def _value_of(planned: PlannedCell) -> Number | None:
    printed = planned.cell.printed
    return printed.number(Role.VALUE) if printed.is_plain and not printed.numbers[0].bound else None


def _contests_with_bold(firsts: Firsts) -> list[list[tuple[PlannedCell, Figure]]]:
    """The cells that differ only in their system, wherever some are bold and some are not."""
    contests: dict[object, list[tuple[PlannedCell, Figure]]] = defaultdict(list)
    for planned, figure in ((planned, verdict.figure) for planned, verdict in firsts.items() if verdict.figure):
        if "system" in figure.keys and "versus" not in figure.keys and not isinstance(figure.value, str | None):
            contests[figure.metric, *without(figure.keys, "system").items()].append((planned, figure))
    return [entries for entries in contests.values() if len({planned.cell.is_bold for planned, _ in entries}) == 2]


def _bold(table: PlannedTable, firsts: Firsts, study: Study) -> Iterator[Finding]:
    """Bold is read as "best of the systems", unless the caption sets some apart. Several bold cells are a group."""
    if not any(planned.cell.is_bold for planned in firsts):
        return
    marked, wording = _contests_with_bold(firsts), Wording(table.table)
    leads = [_Lead(entries, study, wording) for entries in marked[:MOST_BOLD_CELLS]]
    among = f" of the first {MOST_BOLD_CELLS}" if len(marked) > MOST_BOLD_CELLS else ""
    behind = (
        [] if wording.says(_OF_A_GROUP) else [f"{lead} is behind {lead.versus}." for lead in leads if lead.size < 0]
    )
    close = [words for lead in leads if lead.size >= 0 and (words := lead.within_chance())]
    if doubts := behind + (close if wording.claims_significance else []):
        more = f" There are {len(doubts) - 3} more." if len(doubts) > 3 else ""
        opening = f"In {table.name}, the rows do not support the lead of {plural(len(doubts), 'bold cell')}{among}."
        yield Finding("bold_lead", f"{opening} {' '.join(doubts[:3])}{more}")
    if close and not wording.claims_significance:
        opening = f"In {table.name}, which claims no significance, chance could explain the lead of"
        yield Finding("close_lead", f"{opening} {plural(len(close), 'bold cell')}{among}. {close[0]}")


class _Lead:
    """Of the best bold cell of one contest, over the best of the others."""

    def __init__(self, entries: Sequence[tuple[PlannedCell, Figure]], study: Study, wording: Wording) -> None:
        said = wording.direction(entries[0][0].cell.column)
        is_lower_better = said == "lower" if said else entries[0][1].is_lower_better
        self._study, self._sign = study, -1 if is_lower_better else 1
        ranked = sorted(entries, key=lambda entry: -self._sign * float(entry[1].value or 0))
        self._planned, self._best = next(entry for entry in ranked if entry[0].cell.is_bold)
        rival = next(figure for other, figure in ranked if not other.cell.is_bold)
        self.versus = rival.keys["system"]
        self.size = self._sign * (float(self._best.value or 0) - float(rival.value or 0))

    def __str__(self) -> str:
        return f"The bold {self._planned.cell.text} ({self._planned.address})"

    def within_chance(self) -> str:
        best, claim = self._best, self._planned.claims[0]
        of = {} if best.metric == self._study.main_metric else {"of": best.metric}
        gap = tried(self._study, "difference", {**best.keys, "versus": self.versus, **of})
        if gap is None or gap.interval is None or not gap.interval.low <= 0 <= gap.interval.high:
            return ""
        number = _value_of(self._planned) or claim.printed.numbers[0]
        unit = number.unit or claim.scale
        scale, ends = (
            factor(unit, best.full_marks),
            sorted(self._sign * end for end in (gap.interval.low, gap.interval.high)),
        )
        size, low, high = (rounded(float(scale) * each, min(4, number.places)) for each in (self.size, *ends))
        points = " points" if unit and unit.name == "percent" else ""
        return f"{self} leads {self.versus} by {size}{points}, with a 95% interval of {low} to {high}."
