"""Files imported whole, under their own names, so that a table's words tie it to them as they would to any package.

The search of readings knows plain statistics and a gold beside each prediction. This finds the rest: pass@k, ranks and
wins, two systems compared, a gold in another file's same row, and the logs of evaluation tools.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import chain, islice, product

from recompute import importers, progress
from recompute.document import Cell, Document
from recompute.engine.study import Study
from recompute.engine.workspace import Workspace
from recompute.errors import InputError
from recompute.importers.files import matches
from recompute.judge.agreement import AGREEING, DIFFERS
from recompute.judge.ruling import Verdict
from recompute.judge.verdict import verdict_on
from recompute.methods import METHODS
from recompute.plan.addresses import addresses
from recompute.plan.claim import ChosenBy, weakest
from recompute.plan.labels import Entry, Labels, Meaning, table_number
from recompute.plan.plan import PlannedTable
from recompute.propose.evidence import RISK
from recompute.propose.tables import plan_tables
from recompute.repository.accusing import CLEAR_MAJORITY
from recompute.repository.importing import DraftPackage
from recompute.repository.matches import Settled
from recompute.repository.metrics import names_a_metric
from recompute.repository.printed import SoughtTable
from recompute.repository.trials import GridEntry
from recompute.repository.words import GENERIC, words
from recompute.survey.choosing import Start
from recompute.survey.walking import File, PassedOver

MOST_LOOKED_AT, MOST_LOG_BYTES = 3_000, 2**30
MOST_IMPORTS, MOST_BYTES = 4, 2**26
_OVER_ATTEMPTS = re.compile(r"(?i)\bpass[ _]?([@^]|at|hat)[ _{]*([2-9]|1\d)")
_OF_THE_FIELD = re.compile(r"(?i)\b(av(era)?g(e|\.)?|mean)[ _]rank|^wins$")


@dataclass(eq=False)
class Whole:
    """An import, and the labels that tie cells of each table to it."""

    order: importers.Order
    files: Sequence[File]
    entries: dict[SoughtTable, dict[Cell, Entry]]


def logs_among(files: Sequence[File], passed: PassedOver) -> Iterator[Whole]:
    left = [file for file in files if file.path.suffix.lower() in (".eval", ".json", ".jsonl")][:MOST_LOOKED_AT]
    for kind in importers.LOGS if left else ():
        recognises = import_module(f"recompute.importers.{kind.replace('-', '_')}").recognises
        logs = [file for file in left if recognises(file.path)]
        if sum(file.size for file in logs) > MOST_LOG_BYTES:
            passed.add(f"{kind} logs, too large to search", logs[0].name)
        elif logs:
            yield Whole(importers.Order([file.path for file in logs], None, kind), logs, {})


def wholes(
    logs: Sequence[Whole],
    starts: Sequence[Start],
    tables: Mapping[SoughtTable, Document],
    settled: Mapping[SoughtTable, Settled],
    scratch: DraftPackage,
    passed: PassedOver,
) -> list[Whole]:
    """Each table goes to the import that gives most of its cells, if that beats the readings that were found."""
    waiting: dict[Start, list[SoughtTable]] = defaultdict(list)
    for start, table in product(starts, tables):
        if needed := _needed(start, table, settled[table]):
            waiting[needed].append(table)
    suggested = ((_suggested(start), own) for start, own in islice(waiting.items(), MOST_IMPORTS))
    given = {table: sum(t.agrees and not t.entry.is_summary for t in settled[table].ties.values()) for table in tables}
    chosen: dict[SoughtTable, tuple[Whole, dict[Cell, Verdict]]] = {}
    with progress.step("importing the likeliest files"):
        for whole, own in chain(((whole, list(tables)) for whole in logs), suggested):
            for table, verdicts in _tried(whole, {t: tables[t] for t in own}, scratch, passed) if whole else ():
                assert whole
                agreeing = sum(verdict.verdict in AGREEING for verdict in verdicts.values())
                if whole in logs:
                    # Their importers leave nothing to be searched.
                    is_better = agreeing >= max(2, given[table])
                else:
                    is_better = agreeing > given[table] and _surprise(table, verdicts) >= math.log(len(waiting) / RISK)
                if is_better:
                    given[table], chosen[table] = agreeing, (whole, verdicts)
    for table, (whole, verdicts) in chosen.items():
        whole.entries[table] = _entries(table, verdicts)
    return list(dict.fromkeys(whole for whole, _ in chosen.values()))


def _needed(start: Start, table: SoughtTable, settled: Settled) -> Start | None:
    """The files to import for a table. An import takes a second or more, so its words must call for one."""
    by_rows = {at: tie.entry for at, tie in settled.ties.items() if not tie.entry.is_summary}
    labels = {label for at, cell in enumerate(table.cells) if at not in by_rows for label in (*cell.row, *cell.column)}
    if not labels or sum(file.size for file in start.files) > MOST_BYTES:
        return None
    if start.has_gold_apart:
        return start if _is_spoken_of(start, table) else None
    assert start.family
    if any(map(_OF_THE_FIELD.search, labels)):
        return _only_shown(start, by_rows.values())
    is_over_attempts = any(map(_OVER_ATTEMPTS.search, [*labels, table.caption]))
    return start if is_over_attempts and start.family.playing("item") else None


def _is_spoken_of(start: Start, table: SoughtTable) -> bool:
    theirs = {word for file in start.files for word in words(file.path.name)} - GENERIC
    names_a_file = any(word in theirs and len(word) > 2 for label in table.labels for word in words(label))
    return names_a_file and (start.family is not None or names_a_metric(table.texts))


def _only_shown(start: Start, entries: Iterable[GridEntry]) -> Start | None:
    """A rank is among the systems and tasks that the table shows, so other files would change it."""
    shown = {file for entry in entries if entry.family is start.family for file in entry.files}
    return replace(start, files=tuple(file for file in start.files if file in shown)) if shown else None


def _suggested(start: Start) -> Whole | None:
    """As `import --preview` would have it. Its pattern may match no file that the survey left out."""
    with suppress(InputError):
        order = importers.suggestion(start)
        allowed = {file.path for file in start.files}
        if order and all(match.path in allowed for source in order.sources for match in matches(source, [])):
            return Whole(order, start.files, {})
    return None


def _tried(
    whole: Whole, tables: Mapping[SoughtTable, Document], scratch: DraftPackage, passed: PassedOver
) -> Iterator[tuple[SoughtTable, dict[Cell, Verdict]]]:
    try:
        name = scratch.add_whole(whole.order)
    except InputError as error:
        if kind := whole.order.kind:
            passed.add(f"{kind} logs that could not be imported", f"{whole.files[0].name} ({scratch.cause(error)})")
        return
    by_original = {table.original: table for table in tables}
    with closing(Workspace(scratch.folder, METHODS)) as workspace:
        study = workspace.study(name)
        for paper in dict.fromkeys(tables.values()):
            numbers = list(dict.fromkeys(table.original.number for table in tables if tables[table] is paper))
            for planned in plan_tables(paper, [study], Labels(), numbers).tables:
                if planned.table in by_original and (verdicts := _borne_out(_verdicts(planned, study))):
                    yield by_original[planned.table], verdicts


def _verdicts(table: PlannedTable, study: Study) -> dict[Cell, Verdict]:
    """A cell's is that of a number that differs, or else that of its first."""
    found = {}
    for planned in table.checked:
        own = [verdict_on(claim, study) for claim in planned.claims if claim.name]
        if own:
            is_wrong = any(verdict.verdict == DIFFERS for verdict in own)
            found[planned.cell] = replace(own[0], verdict=DIFFERS) if is_wrong else own[0]
    return found


def _borne_out(verdicts: Mapping[Cell, Verdict]) -> dict[Cell, Verdict]:
    """The cells whose row and column mostly agree. Two cells that have each other's numbers count as agreeing."""
    missing = {(v.claim.printed.pieces[0].text, v.recomputed) for v in verdicts.values() if v.verdict == DIFFERS}
    lines: dict[tuple[str, int], list[bool]] = defaultdict(list)
    for cell, verdict in verdicts.items():
        is_swapped = (verdict.recomputed, verdict.claim.printed.pieces[0].text) in missing
        for line in (("row", cell.top), ("column", cell.left)):
            lines[line].append(verdict.verdict != DIFFERS or is_swapped)

    def stands(cell: Cell) -> bool:
        own = [lines["row", cell.top], lines["column", cell.left]]
        has_witnesses = verdicts[cell].verdict != DIFFERS or any(sum(line) > 2 for line in own)
        return has_witnesses and all(sum(line) >= CLEAR_MAJORITY * len(line) for line in own if len(line) > 2)

    return {cell: verdict for cell, verdict in verdicts.items() if stands(cell)}


def _surprise(table: SoughtTable, verdicts: Mapping[Cell, Verdict]) -> float:
    """Minus the logarithm of the chance that so many would agree. A number that is printed twice counts once."""
    agreeing = {(cell.top, cell.text) for cell, verdict in verdicts.items() if verdict.verdict in AGREEING}
    own = {cell.text: table.surprises[at] for at, cell in enumerate(table.cells) if (cell.top, cell.text) in agreeing}
    return float(sum(own.values())) - math.log(math.comb(len(verdicts), len(own)) or 1)


def _entries(table: SoughtTable, verdicts: Mapping[Cell, Verdict]) -> dict[Cell, Entry]:
    known, found = addresses(table.original), {}
    for cell, verdict in verdicts.items():
        claim, name = verdict.claim, verdict.claim.name
        assert name
        link = weakest((claim.chosen_by, ChosenBy.EVIDENCE))
        meaning = Meaning(name.metric, name.keys, name.study, claim.part, chosen_by=link)
        found[cell] = Entry(known[cell], meaning, table_number(table.original.number))
    return found


def import_wholes(draft: DraftPackage, found: Sequence[Whole]) -> dict[str, Whole]:
    """Into the package that is kept, where each study may get another name."""
    named = {draft.add_whole(whole.order): whole for whole in found}
    for study, whole in named.items():
        for entries in whole.entries.values():
            entries |= {cell: replace(e, meaning=replace(e.meaning, study=study)) for cell, e in entries.items()}
    return named
