"""The scan: every numeral of a manuscript, sorted by whether a claim checks it."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from recompute.audit.papers import labels_file, planned
from recompute.audit.run import declared_claims, fill, opened
from recompute.document import Cell
from recompute.document.prose.manuscript import read_manuscript
from recompute.document.prose.numerals import Numeral
from recompute.engine.study import Study
from recompute.engine.workspace import Workspace
from recompute.errors import InputError, listing, plural
from recompute.judge.relations import NEAR_MISS
from recompute.judge.verdict import Verdict
from recompute.methods import printed_tables
from recompute.plan.claim import Claim
from recompute.plan.claims_file import UNREVIEWED
from recompute.plan.labels import Labels, read_labels
from recompute.plan.plan import Plan
from recompute.propose.declared import completed
from recompute.propose.prose.placement import Placement, place_claims
from recompute.propose.prose.tables import no_results, own_remarks, proposed_claims, set_cell_claims
from recompute.propose.prose.where import claims_of, document_of, name_for
from recompute.propose.relations import add_relations
from recompute.record.record import Record
from recompute.record.scanned import CANDIDATE, CLAIMED, Scan, ScannedNumeral


def scan(
    workspace: Workspace,
    manuscript: Path,
    study: str | None = None,
    claims: Path | Sequence[Claim] | None = None,
    *,
    document: str | None = None,
    labels: Path | None = None,
    strict: bool = False,
    by_labels: bool = True,
) -> Scan:
    """Without `by_labels`, only the given claims are checked, and all other numerals are unexplained."""
    result = Scan(read_manuscript(manuscript), record := Record(is_strict=strict))
    selected, file = workspace.names(study), labels or labels_file(workspace, manuscript)
    typed = read_labels(file) if labels or file.exists() else Labels()
    mine = _claims(workspace, result, study, claims, document)
    placement = place_claims(result.manuscript, mine, partial(_systems, workspace, typed))
    result.stale = placement.stale + [(claim, reason) for claim, _, reason in placement.misnamed]
    if reworded := placement.reworded:
        places = listing(claim.place for claim in reworded)
        result.notes.append(f"Found by their digits, as the words that they quote have changed: {places}.")
    declared = completed(_standing(placement), workspace)
    studies = opened(record, workspace, _needed(selected, placement, declared)) if by_labels else []
    reasons, aside = _bind_cells(workspace, result, placement, declared, studies, file)
    record.plan.claims = [*declared, *result.proposed]
    fill(record, workspace, findings=False)
    result.notes += result.warnings
    entries = _entries(placement, {verdict.claim: verdict for verdict in record.verdicts}, result)
    result.entries = [entry for entry in entries if entry.verdicts or entry.numeral not in aside]
    for entry in result.unclaimed:
        entry.note = entry.note or reasons.get(entry.numeral.block.cell, "")
    record.errors = list(dict.fromkeys(record.errors))
    return result


def _standing(placement: Placement) -> list[Claim]:
    """All but the stale claims."""
    groups = (group for group, _ in placement.ambiguous)
    misnamed = (claim for claim, _, _ in placement.misnamed)
    return list(dict.fromkeys(chain(*placement.claims.values(), placement.worded, *groups, misnamed)))


def _needed(studies: Sequence[str], placement: Placement, claims: Sequence[Claim]) -> Sequence[str]:
    """With every numeral claimed, a study that no claim names need not be opened."""
    if any(numeral not in placement.claims for numeral in placement.numerals if numeral.is_listed):
        return studies
    named = {claim.name.study if claim.name else claim.study for claim in claims}
    return [name for name in studies if name in named]


def _systems(workspace: Workspace, labels: Labels, name: str) -> dict[str, str]:
    study = workspace.usable_study(name) if name in workspace.names() else None
    systems = study.key_values().get("system", []) if study else []
    named = {entry.label: entry.meaning.keys.get("system", "") for entry in labels.entries}
    return {system: system for system in systems} | {label: it for label, it in named.items() if it in systems}


def _in_own_notes(result: Scan, plan: Plan, placement: Placement, studies: Sequence[Study]) -> set[Numeral]:
    """The numerals of notes that were copied with the studies' own tables."""
    in_own = (claim for table in plan.tables if table.is_own for cell in table.cells for claim in cell.claims)
    owners = {claim.name.study for claim in in_own if claim.name}
    own = [table for study in studies if study.name in owners for table in printed_tables(study)]
    return own_remarks(result.manuscript, [n for n in placement.numerals if n.is_listed and own], own)


def _bind_cells(
    workspace: Workspace,
    result: Scan,
    placement: Placement,
    declared: Sequence[Claim],
    studies: Sequence[Study],
    labels: Path,
) -> tuple[dict[Cell | None, str], set[Numeral]]:
    """Add the claims of labels and relations. Returns why each other cell is unbound, and the numerals to set aside."""
    document = result.manuscript.document
    if not (studies and document.tables):
        return {}, set()
    plan = planned(document, workspace, studies, labels)
    result.notes += filter(None, (plan.labels_used, *plan.unused_labels))
    set_cell_claims(plan, placement, declared, partial(_full_name, workspace))
    add_relations(plan, studies, (result.manuscript, placement.numerals))
    for claim, numerals in proposed_claims(plan, placement).items():
        result.proposed[claim] = None
        for numeral in numerals:
            placement.claims[numeral].append(claim)
    for table in (table for table in plan.tables if not table.is_own):
        if any(claim in result.proposed for cell in table.cells for claim in cell.claims):
            result.notes += [f"{table.name}: {note.text}" for note in table.notes]
    if remarks := _in_own_notes(result, plan, placement, studies):
        result.notes.append(f"Set aside: {plural(len(remarks), 'numeral')} in notes that the rows give word for word.")
    cells = no_results(plan.tables)
    aside = remarks | {numeral for numeral in placement.numerals if numeral.block.cell in cells}
    return {cell.cell: cell.reason.text for cell in plan.cells if cell.reason}, aside


def _full_name(workspace: Workspace, claim: Claim) -> str:
    """With the keys that a claim may leave out."""
    try:
        return workspace.figure(claim.figure).name
    except InputError:
        return ""


def _claims(
    workspace: Workspace, result: Scan, study: str | None, given: Path | Sequence[Claim] | None, name: str | None
) -> list[Claim]:
    """The reviewed claims of this manuscript and study."""
    folders = [workspace.descriptor.root, *([given.parent] if isinstance(given, Path) else []), Path()]
    every, path = declared_claims(workspace, study, given, result.record.errors), result.manuscript.path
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


def _entries(placement: Placement, verdicts: dict[Claim, Verdict], result: Scan) -> list[ScannedNumeral]:
    doubts = {numeral: f"{claim.place}: {reason}" for claim, numeral, reason in placement.misnamed}
    for claims, numerals in placement.ambiguous:
        places = listing(dict.fromkeys(result.manuscript.name_of(numeral.place) for numeral in numerals), 5)
        reason = f"{len(numerals):,} numerals read so ({places}); quote the words around it in `where`"
        result.ambiguous += [(claim, reason) for claim in claims]
        doubts |= dict.fromkeys(numerals, f"one of several that the claim at {claims[0].place} could be about")
    entries = []
    for numeral in placement.numerals:
        source = numeral if numeral in placement.claims else placement.repeats.get(numeral, numeral)
        found = [verdicts[claim] for claim in placement.claims.get(source, ()) if claim in verdicts]
        if doubt := next((verdict for verdict in found if verdict.cause == NEAR_MISS), None):
            entries.append(ScannedNumeral(numeral, CANDIDATE, note=doubt.note))
        elif found:
            entries.append(ScannedNumeral(numeral, CLAIMED, found, repeats=None if source is numeral else source))
        elif numeral.is_listed and numeral in doubts:
            entries.append(ScannedNumeral(numeral, CANDIDATE, note=doubts[numeral]))
        elif numeral.is_listed:
            entries.append(ScannedNumeral(numeral))
    return entries
