"""What the audit says beside its verdicts: what each table was taken to be, what was left and why, and what to do."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from recompute.errors import listing, plural
from recompute.judge.agreement import DIFFERS
from recompute.judge.verdict import Verdict
from recompute.plan.plan import UNBOUND, Kind, Note, Plan, PlannedTable
from recompute.record.record import Record
from recompute.repository.labelling import Link
from recompute.repository.matches import Settled
from recompute.repository.printed import SoughtTable
from recompute.repository.sentences import described, of_whole, taken_to_be
from recompute.repository.whole import Whole
from recompute.survey.walking import PassedOver

# True of every number here, and told better by the sentence on its table.
OF_THE_IMPORT = re.compile(r" ?The import derived \w+ from the SELECT of --sql\.")
NOT_FOUND = "no reading of the files gives it"


def add_notes(
    plan: Plan,
    settled: Mapping[SoughtTable, Settled],
    links: Sequence[Link],
    wholes: Mapping[str, Whole],
    unfinished: Sequence[SoughtTable],
) -> None:
    by_table = {printed.original: printed for printed in settled}
    for table in plan.tables:
        printed = by_table.get(table.table)
        found = settled[printed] if printed else Settled()
        _give_reasons(table, printed, found)
        sentences = [
            *_of_links(table, [link for link in links if link.printed is printed], wholes),
            *_of_wholes(table, wholes),
            *(_of_summaries(printed, found) if printed else ()),
        ]
        table.notes[:0] = [Note(Kind.SOURCE, sentence) for sentence in sentences]
        if printed in unfinished:
            table.notes.append(
                Note(Kind.UNCHECKED, "The search stopped at its limit. --table gives it all to one table.")
            )
    plan.proposals = []


def _of_links(table: PlannedTable, links: Sequence[Link], wholes: Mapping[str, Whole]) -> Iterator[str]:
    own = (each.cell for each in table.checked if each.claims[0].figure.partition(".")[0] not in wholes)
    checked = {(cell.top, cell.text) for cell in own}
    return taken_to_be([link.tie for link in links if (link.cell.top, link.cell.text) in checked])


def _of_wholes(table: PlannedTable, wholes: Mapping[str, Whole]) -> Iterator[str]:
    names = [claim.name for planned in table.checked for claim in planned.claims[:1] if claim.name]
    for study, whole in wholes.items():
        if metrics := [name.metric for name in names if name.study == study]:
            yield f"{plural(len(metrics), 'number')}: {listing(dict.fromkeys(metrics))} {of_whole(whole)}."


def _of_summaries(printed: SoughtTable, settled: Settled) -> Iterator[str]:
    for cell, entry in settled.stated.items():
        yield f"{printed.cells[cell].text} is {described([entry])}, which the rows do not bear out."


def with_sources(record: Record, links: Sequence[Link]) -> list[Verdict]:
    """A cell that differs says which rows gave its number."""
    entries = {(link.printed.original, link.cell.top, link.cell.text): link.tie.entry for link in links}
    sources = {
        id(claim): entries.get((table.table, planned.cell.top, planned.cell.text))
        for table in record.plan.tables
        for planned in table.checked
        for claim in planned.claims
        if claim.name
    }

    def told(verdict: Verdict) -> Verdict:
        entry = sources.get(id(verdict.claim)) if verdict.verdict == DIFFERS else None
        source = f"It was taken to be {described([entry])}. " if entry else ""
        return replace(verdict, note=(source + OF_THE_IMPORT.sub("", verdict.note)).strip())

    return list(map(told, record.verdicts))


def last_notes(plan: Plan, passed: PassedOver, save: Path | None, *, has_rows: bool) -> list[Note]:
    passed_over = [Note(Kind.PASSED_OVER, sentence) for sentence in passed.sentences()]
    return [*passed_over, Note(Kind.NEXT_STEP, _next_step(plan, passed, save, has_rows=has_rows))]


def _give_reasons(table: PlannedTable, printed: SoughtTable | None, settled: Settled) -> None:
    nearest = {printed.cells[cell]: tie for cell, tie in settled.nearest.items()} if printed else {}
    tied = {printed.cells[cell]: tie for cell, tie in settled.ties.items() if tie.agrees} if printed else {}
    for planned in (each for each in table.cells if each.status == UNBOUND and not each.cell.doubt):
        if tie := tied.get(planned.cell):
            may_be = described([tie.entry])
            planned.reason = Note(Kind.OTHER_EXPERIMENT, f"it may be {may_be}, but no label could tie it to that")
        elif tie := nearest.get(planned.cell):
            gives = f"{described([tie.entry])}, gives {tie.entry.value * tie.factor:.6g}"
            planned.reason = Note(Kind.OTHER_EXPERIMENT, f"it could not be reproduced. The nearest reading, {gives}")
        else:
            planned.reason = Note(Kind.NOT_A_FIGURE, NOT_FOUND)


def _next_step(plan: Plan, passed: PassedOver, save: Path | None, *, has_rows: bool) -> str:
    is_whole = all(planned.status != UNBOUND for planned in plan.cells)
    if not is_whole and any("LFS" in why for why in passed.names):
        return "Some files are only Git LFS pointers. Run `git lfs pull` in the repository, and audit it again."
    if not has_rows:
        return (
            f"{'Nothing was saved. ' * bool(save)}If you know which files hold the results, `recompute import FILES "
            "--preview` shows how to import them. If none does, ask the authors for each item's result."
        )
    if save:
        return (
            f"{save} holds the rows that were tied. Correct a tie in its labels folder, or add rows with a command "
            f"like those in its imports folder. Then run `recompute audit {save} --paper FILE`."
        )
    return f"To {'keep' if is_whole else 'correct or add to'} what was found, add --save DIR."
