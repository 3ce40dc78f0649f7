"""The scan: every numeral of a manuscript, sorted by whether a claim checks it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from recompute.audit.checking import Checking
from recompute.audit.claims import Claim, read_claims
from recompute.audit.comparison import DIFFERS, VERDICTS
from recompute.audit.run import own_claims
from recompute.audit.verdict import Verdict, study_of
from recompute.engine.study import Study
from recompute.engine.workspace import Workspace
from recompute.errors import InputError, listing, plural
from recompute.scan.candidates import Candidate, FigureIndex
from recompute.scan.manuscript import Manuscript, read_manuscript
from recompute.scan.numerals import Numeral
from recompute.scan.placement import Placement, nearby_words, place_claims
from recompute.scan.where import claims_of, document_of, name_for

CLAIMED, CANDIDATE, UNEXPLAINED = STATUSES = ("claimed", "candidate", "unexplained")
# A draft's rows have this under `missing`, and check nothing until somebody takes it away.
UNREVIEWED = "unreviewed"


@dataclass
class Entry:
    numeral: Numeral
    status: str = UNEXPLAINED
    verdicts: Sequence[Verdict] = ()
    candidates: Sequence[Candidate] = ()
    note: str = ""
    # The line of the numeral that its claim is about, where this one only says it again.
    repeats: int | None = None

    @property
    def worst(self) -> Verdict | None:
        return max(self.verdicts, key=_severity, default=None)

    def as_json(self) -> dict[str, object]:
        return {
            "text": self.numeral.text,
            "line": self.numeral.line.number,
            "status": self.status,
            "verdict": self.worst.verdict if self.worst else None,
            "repeats": self.repeats,
            "claims": [verdict.as_json() for verdict in self.verdicts],
            "candidates": [{"figure": c.figure.name, "part": c.part, "scale": c.scale} for c in self.candidates],
            "note": self.note,
        }


@dataclass
class ScanResult(Checking):
    manuscript: Manuscript
    # What a new claim's `where` must begin with to count among this manuscript's claims.
    document: str = ""
    entries: list[Entry] = field(default_factory=list)
    # Of every claim that stands in the manuscript.
    verdicts: list[Verdict] = field(default_factory=list)
    # Claims that do not stand in it, and claims that could be any of several numerals, each with the reason.
    stale: list[tuple[Claim, str]] = field(default_factory=list)
    ambiguous: list[tuple[Claim, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def summary(self) -> dict[str, int]:
        counted = Counter(entry.status for entry in self.entries)
        return {status: counted[status] for status in STATUSES}

    @property
    def unclaimed(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.status != CLAIMED]

    @property
    def differing(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.verdict == DIFFERS]

    @property
    def exit_code(self) -> int:
        if self.errors:
            return 2
        if self.damage or any(not verdict.is_accepted for verdict in self.differing):
            return 1
        return int(self.is_strict and bool(self.unclaimed or self.stale or self.ambiguous))

    def as_json(self) -> dict[str, object]:
        def listed(claims: list[tuple[Claim, str]]) -> list[dict[str, str]]:
            return [
                {"figure": c.figure, "printed": c.printed, "where": c.where, "place": c.place, "note": reason}
                for c, reason in claims
            ]

        return {
            "numerals": [entry.as_json() for entry in self.entries],
            "summary": self.summary,
            "coverage": self.summary[CLAIMED] / len(self.entries) if self.entries else None,
            "differs": [verdict.as_json() for verdict in self.differing],
            "stale": listed(self.stale),
            "ambiguous": listed(self.ambiguous),
            "notes": self.notes,
            "problems": self.problems_json(),
            "exit_code": self.exit_code,
        }


def scan(
    workspace: Workspace,
    manuscript: Path,
    study: str | None = None,
    claims: Path | Sequence[Claim] | None = None,
    *,
    document: str | None = None,
    strict: bool = False,
    candidates: bool = True,
) -> ScanResult:
    """Without `candidates`, only claimed figures are computed, and the other numerals are unexplained."""
    result = ScanResult(read_manuscript(manuscript), is_strict=strict)
    selected = workspace.names(study)
    placement = place_claims(result.manuscript, _claims(workspace, result, study, claims, document))
    result.stale = placement.stale
    standing = chain(*placement.claims.values(), placement.worded, *(group for group, _ in placement.ambiguous))
    assigned = result.assign(workspace, dict.fromkeys(standing))
    verdicts = {claim: verdict for claim, name in assigned if (verdict := result.judge(workspace, claim, name))}
    result.verdicts = list(verdicts.values())
    result.entries = _entries(placement, verdicts, result)
    if candidates and result.unclaimed:
        _add_candidates([opened for name in selected if (opened := result.open(workspace, name))], result)
    if included := result.manuscript.included:
        result.notes.append(f"Included files are not read: {listing(included)}. Scan each by itself.")
    result.errors = list(dict.fromkeys(result.errors))
    return result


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
    doubts: dict[Numeral, str] = {}
    for claims, numerals in placement.ambiguous:
        lines = listing(map(str, dict.fromkeys(numeral.line.number for numeral in numerals)), 5)
        reason = f"{len(numerals):,} numerals read so (line {lines}); quote the words around it in `where`"
        result.ambiguous += [(claim, reason) for claim in claims]
        doubts |= dict.fromkeys(numerals, f"one of several that the claim at {claims[0].place} could be about")
    entries = []
    for numeral in placement.numerals:
        source = numeral if numeral in placement.claims else placement.repeats.get(numeral, numeral)
        if found := [verdicts[claim] for claim in placement.claims.get(source, ()) if claim in verdicts]:
            entries.append(Entry(numeral, CLAIMED, found, repeats=None if source is numeral else source.line.number))
        elif numeral.is_listed:
            entries.append(Entry(numeral, CANDIDATE, note=doubts[numeral]) if numeral in doubts else Entry(numeral))
    return entries


def _add_candidates(studies: Sequence[Study], result: ScanResult) -> None:
    try:
        index = FigureIndex(studies)
    except InputError as error:
        result.errors += error.messages
        return
    for entry in result.unclaimed:
        entry.candidates = index.offer(entry.numeral, nearby_words(result.manuscript, entry.numeral))
        if entry.candidates:
            entry.status = CANDIDATE
        if not entry.note and (setting := index.setting(entry.numeral)):
            entry.note = f"a value of the setting {setting}"


def _severity(verdict: Verdict) -> tuple[bool, int]:
    return verdict.verdict == DIFFERS, VERDICTS.index(verdict.verdict)
