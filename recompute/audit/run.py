"""The one path from a plan to its record, for `audit`, `check`, `scan`, `report` and the Python API."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from recompute.engine.study import Study
from recompute.engine.workspace import Workspace
from recompute.errors import InputError
from recompute.format.members import members
from recompute.judge.agreement import NOT_RECOMPUTABLE
from recompute.judge.verdict import Verdict, judge, study_of
from recompute.plan.claim import Claim
from recompute.plan.claims_file import read_claims
from recompute.plan.plan import Plan
from recompute.propose.declared import completed
from recompute.record.causes.diagnosis import with_causes
from recompute.record.consequences import with_moved_ranks
from recompute.record.findings import study_findings
from recompute.record.record import Record, StudyAudit


def audit(
    workspace: Workspace,
    study: str | None = None,
    claims: Path | Sequence[Claim] | None = None,
    *,
    strict: bool = False,
    is_brief: bool = False,
    findings: bool = True,
) -> Record:
    """Check the package's own claims, or the given ones. Those open only the studies that they name.

    In a brief audit of a large study, the findings are only about the rows that the first claim needs.
    """
    record = Record(is_strict=strict, files=[claims] if isinstance(claims, Path) else [])
    if claims is None:
        header, where = workspace.descriptor.source["recompute"], str(workspace.descriptor.file)
        record.own_documents = members(header, "ownDocuments", str, where, [])
    record.plan = Plan(completed(declared_claims(workspace, study, claims, record.errors), workspace))
    fill(record, workspace, workspace.names(study) if claims is None else (), is_brief=is_brief, findings=findings)
    if not record.errors and not record.damage and all(v.verdict == NOT_RECOMPUTABLE for v in record.verdicts):
        reason = (
            "no claim could be recomputed" if record.verdicts else "there are no claims. Give some with --claims FILE"
        )
        record.errors.append(f"The audit checked nothing: {reason}.")
    return record


def fill(
    record: Record,
    workspace: Workspace | None,
    studies: Iterable[str] = (),
    *,
    is_brief: bool = False,
    findings: bool = True,
) -> None:
    """Judge the record's plan, and give each miss its cause. `studies` are reported on even if no claim names them."""
    verdicts: list[Verdict] = []
    for claim, ruling in zip(record.plan.claims, judge(record.plan, workspace), strict=True):
        if isinstance(ruling, Verdict):
            verdicts.append(ruling)
        else:
            record.errors += [f"{claim.place}: {message}" for message in ruling.messages]
    record.verdicts = verdicts = with_moved_ranks(verdicts, record.plan)
    if workspace is None:
        return
    work = Counter(verdict.study for verdict in verdicts)
    named = {*studies, *work, *(_study_of(workspace, claim) for claim in record.plan.claims if record.errors)}

    def explain(name: str) -> tuple[StudyAudit, list[Verdict], tuple[str, ...]]:
        entry, own = StudyAudit(name, workspace.usable_study(name)), [v for v in verdicts if v.study == name]
        try:
            if entry.study:
                unexplained = [verdict for verdict in own if verdict.claim.figure and not verdict.cause]
                own = with_causes(entry.study, unexplained)
                entry.findings = study_findings(entry.study, own, record.plan, is_brief=is_brief) if findings else []
        except InputError as error:
            return entry, own, error.messages
        return entry, own, ()

    explained: dict[int, Verdict] = {}
    names = [name for name in workspace.names() if name in named]
    for entry, own, errors in workspace.for_each(names, explain, size=work.__getitem__):
        record.studies.append(entry)
        explained |= {id(verdict.claim): verdict for verdict in own}
        opened(record, workspace, [entry.name])
        record.errors += errors
    record.verdicts = [explained.get(id(verdict.claim), verdict) for verdict in verdicts]
    record.files.insert(0, workspace.descriptor.file)


def opened(record: Record, workspace: Workspace, names: Iterable[str]) -> list[Study]:
    """The studies that open. The record gets the problems of all, each once."""
    studies: list[Study] = []
    for name in names:
        for known, found in zip((record.damage, record.errors), workspace.problems(name), strict=True):
            known += [message for message in found if message not in known]
        studies += filter(None, [workspace.usable_study(name)])
    return studies


def declared_claims(
    workspace: Workspace, study: str | None, given: Path | Sequence[Claim] | None, errors: list[str]
) -> list[Claim]:
    """Those given, or else the package's own, without those of other studies."""
    names, claims = workspace.names(study), list(read_claims(given) if isinstance(given, Path) else given or ())
    for name in names if given is None else ():
        if resource := workspace.descriptor.resources_of(name).get("claims"):
            try:
                claims += read_claims(resource.file, shown_as=resource.path, study=name)
            except InputError as error:
                errors += error.messages
    return [c for c in claims if not study or c.study == study or _study_of(workspace, c) in (study, None)]


def _study_of(workspace: Workspace, claim: Claim) -> str | None:
    # Judging the claim gives the message.
    with suppress(InputError):
        return study_of(workspace, claim)
    return None
