"""The scan: every numeral of a manuscript, sorted by whether a claim checks it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from recompute.audit.claims import UNREVIEWED, Claim, read_claims
from recompute.audit.run import own_claims
from recompute.audit.verdict import Verdict, study_of
from recompute.document import Cell
from recompute.engine.study import Study
from recompute.engine.workspace import Workspace
from recompute.errors import InputError, listing, plural
from recompute.methods import printed_tables
from recompute.paper.labels import Labels, read_labels
from recompute.paper.run import bind_document, checked_labels, labels_file
from recompute.scan.candidates import Leads
from recompute.scan.manuscript import read_manuscript
from recompute.scan.numerals import Numeral
from recompute.scan.placement import Placement, nearby_words, place_claims
from recompute.scan.result import CANDIDATE, CLAIMED, Entry, ScanResult
from recompute.scan.tables import cell_claims, no_results, own_remarks
from recompute.scan.where import claims_of, document_of, name_for


def scan(
    workspace: Workspace,
    manuscript: Path,
    study: str | None = None,
    claims: Path | Sequence[Claim] | None = None,
    *,
    document: str | None = None,
    labels: Path | None = None,
    strict: bool = False,
    candidates: bool = True,
) -> ScanResult:
    """Without `candidates`, only the claims' own figures are computed, and all other numerals are unexplained."""
    result = ScanResult(read_manuscript(manuscript), is_strict=strict)
    selected, typed = workspace.names(study), _labels(workspace, manuscript, labels)
    mine = _claims(workspace, result, study, claims, document)
    placement = place_claims(result.manuscript, mine, partial(_systems, workspace, result, typed))
    result.stale = placement.stale + [(claim, reason) for claim, _, reason in placement.misnamed]
    if reworded := placement.reworded:
        places = listing(claim.place for claim in reworded)
        result.notes.append(f"Found by their digits, as the words that they quote have changed: {places}.")
    groups = (group for group, _ in placement.ambiguous)
    standing = chain(*placement.claims.values(), placement.worded, *groups, (c for c, _, _ in placement.misnamed))
    result.verdicts = _judged(workspace, result, dict.fromkeys(standing))
    if all(numeral in placement.claims for numeral in placement.numerals if numeral.is_listed):
        # With every numeral claimed, a study that no claim names need not be opened.
        selected = tuple(name for name in selected if any(verdict.study == name for verdict in result.verdicts))
    studies = [opened for name in selected if (opened := result.open(workspace, name))] if candidates else []
    reasons, aside = _bind_cells(workspace, result, placement, studies, typed)
    result.verdicts += _judged(workspace, result, result.of_cells)
    entries = _entries(placement, {verdict.claim: verdict for verdict in result.verdicts}, result)
    result.entries = [entry for entry in entries if entry.verdicts or entry.numeral not in aside]
    try:
        claimed = (verdict.figure for verdict in result.verdicts if verdict.figure)
        _add_leads(Leads(studies, placement.names, claimed), result, reasons)
    except InputError as error:
        result.errors += error.messages
    result.errors = list(dict.fromkeys(result.errors))
    return result


def _labels(workspace: Workspace, manuscript: Path, given: Path | None) -> Labels:
    file = given or labels_file(workspace, manuscript)
    return read_labels(file) if given or file.exists() else Labels()


def _systems(workspace: Workspace, result: ScanResult, labels: Labels, name: str) -> dict[str, str]:
    study = result.open(workspace, name) if name in workspace.names() else None
    systems = study.key_values().get("system", []) if study else []
    named = {entry.label: entry.meaning.keys.get("system", "") for entry in labels.entries}
    return {system: system for system in systems} | {label: it for label, it in named.items() if it in systems}


def _bind_cells(
    workspace: Workspace, result: ScanResult, placement: Placement, studies: Sequence[Study], labels: Labels
) -> tuple[dict[Cell, str], set[Numeral]]:
    """Add the claims that labels make. Returns why each other cell is unbound, and the numerals to set aside."""
    document = result.manuscript.document
    if not (studies and document.tables):
        return {}, set()
    labels, unused = checked_labels(labels, document, workspace, () if result.errors else studies)
    result.notes += unused
    binding = bind_document(document, studies, labels)
    tables = binding.tables
    for claim, numerals in cell_claims(tables, placement, result.verdicts).items():
        result.of_cells[claim] = None
        for numeral in numerals:
            placement.claims[numeral].append(claim)
    for table in binding.binders:
        if any(claim in result.of_cells for bound in table.cells for claim in bound.claims):
            result.notes += [f"{table.name}: {assumption}" for assumption in table.assumptions]
    result.notes += binding.conflicts[:1]
    owners = {figure.study for table in binding.parts if table not in binding.binders for _, figure in table.tied}
    own = [table for study in studies if study.name in owners for table in printed_tables(study)]
    if remarks := own_remarks(result.manuscript, [n for n in placement.numerals if n.is_listed and own], own):
        result.notes.append(f"Set aside: {plural(len(remarks), 'numeral')} in notes that the rows give word for word.")
    cells = no_results(tables)
    aside = remarks | {numeral for numeral in placement.numerals if numeral.block.cell in cells}
    return {bound.cell: bound.reason for table in tables for bound in table.cells}, aside


def _judged(workspace: Workspace, result: ScanResult, claims: Iterable[Claim]) -> list[Verdict]:
    by_study = defaultdict(list)
    for claim, name in result.assign(workspace, claims):
        by_study[name].append(claim)
    return [verdict for name, own in by_study.items() for verdict in result.judge(workspace, name, own)]


def _claims(
    workspace: Workspace, result: ScanResult, study: str | None, given: Path | Sequence[Claim] | None, name: str | None
) -> list[Claim]:
    """The reviewed claims of this manuscript and study."""
    folders = [workspace.descriptor.root, *([given.parent] if isinstance(given, Path) else []), Path()]
    every = read_claims(given) if isinstance(given, Path) else given
    if every is None:
        every = own_claims(workspace, workspace.names(study), result.errors)
    elif study:
        every = [claim for claim in every if _is_of(workspace, claim, study)]
    path = result.manuscript.path
    mine = claims_of(path, every, folders, name)
    if every and not mine:
        others = listing(sorted({document_of(claim) for claim in every} - {""}), 3)
        hint = f" Some are those of {others}; if this is one of them, name it with --as." if others else ""
        result.notes.append(f"No claim is about {name or path}.{hint}")
    result.document = name or (document_of(mine[0]) if mine else name_for(path, folders))
    reviewed = [claim for claim in mine if not claim.missing.lower().startswith(UNREVIEWED)]
    if waiting := len(mine) - len(reviewed):
        result.notes.append(f"Left out until reviewed: {plural(waiting, 'drafted claim')}.")
    return reviewed


def _is_of(workspace: Workspace, claim: Claim, study: str) -> bool:
    try:
        return study_of(workspace, claim) in (study, None)
    except InputError:
        # Judging it gives the message.
        return True


def _entries(placement: Placement, verdicts: dict[Claim, Verdict], result: ScanResult) -> list[Entry]:
    doubts = {numeral: f"{claim.place}: {reason}" for claim, numeral, reason in placement.misnamed}
    for claims, numerals in placement.ambiguous:
        places = listing(dict.fromkeys(result.manuscript.name_of(numeral.place) for numeral in numerals), 5)
        reason = f"{len(numerals):,} numerals read so ({places}); quote the words around it in `where`"
        result.ambiguous += [(claim, reason) for claim in claims]
        doubts |= dict.fromkeys(numerals, f"one of several that the claim at {claims[0].place} could be about")
    entries = []
    for numeral in placement.numerals:
        source = numeral if numeral in placement.claims else placement.repeats.get(numeral, numeral)
        if found := [verdicts[claim] for claim in placement.claims.get(source, ()) if claim in verdicts]:
            entries.append(Entry(numeral, CLAIMED, found, repeats=None if source is numeral else source))
        elif numeral.is_listed:
            entries.append(Entry(numeral, CANDIDATE, note=doubts[numeral]) if numeral in doubts else Entry(numeral))
    return entries


def _add_leads(leads: Leads, result: ScanResult, reasons: dict[Cell, str]) -> None:
    """Of a cell's numbers, only the first can be the figure that its labels suggest."""
    firsts = {entry.numeral.block: entry for entry in reversed(result.entries)}
    for entry in result.unclaimed:
        numeral, cell = entry.numeral, entry.numeral.block.cell
        if not (cell and cell.is_numeric) or firsts[numeral.block] is entry:
            entry.candidates = leads.offer(numeral, nearby_words(result.manuscript, numeral))
        if entry.candidates:
            entry.status = CANDIDATE
        setting = leads.setting(numeral)
        entry.note = (
            entry.note or (cell and reasons.get(cell)) or (f"a value of the setting {setting}" if setting else "")
        )
