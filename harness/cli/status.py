"""Where a study stands, and what to do next."""

from collections import Counter
from collections.abc import Iterator
from typing import get_args

from harness.sending.calls import Phase
from harness.sending.halting import lasting_fault
from harness.sending.progress import describe_failures
from harness.study.declaration import Study
from harness.study.journal_file import is_being_written
from harness.study.workspace import Workspace, read_descriptor
from recompute.errors import plural


def status_lines(work: Workspace) -> Iterator[str]:
    yield f"{work.study.name}: {work.study.title}"
    if not work.journal.registrations:
        yield from not_frozen(work.study)
        return
    for step in work.journal.registrations:
        note = f": {step.note}" if step.note else ""
        yield f"{step.event} {step.recorded_at}, declaration {step.declaration_digest[:12]}" + (
            f", corpus {step.corpus_digest[:12]}{note}" if step.corpus_digest else note
        )
    for phase in get_args(Phase):
        if statuses := work.journal.statuses(phase):
            calls = plural(statuses.total(), "call")
            # Only a command that holds the lock knows that a call without a reply will never get one.
            waiting = 0 if work.journal.is_writable else statuses.pop("interrupted", 0)
            unanswered = f", {waiting:,} in flight or interrupted" if waiting else ""
            yield f"{phase.replace('_', ' ')}: {calls}, {describe_failures(statuses)}{unanswered}"
    yield f"spent: {work.budget().spent}"
    yield from next_steps(work)


def not_frozen(study: Study) -> list[str]:
    return ["not frozen", f"Next: harness freeze {study.root}"]


def next_steps(work: Workspace) -> Iterator[str]:
    root = work.study.root
    if not work.journal.is_writable and is_being_written(work.study.journal):
        yield "A harness command is running on this folder now. Next: wait for it to end"
        return
    if edited := work.edited_files():
        yield f"edited since it was frozen: {', '.join(map(str, edited))}"
        yield f'Next: undo the change, or harness amend {root} --note "what changed and why"'
        return
    failed_check = _failed_check(work)
    if not work.is_sealed:
        yield failed_check or f"Next: harness {'calibrate' if work.protocol.needs_calibration else 'freeze'} {root}"
        return
    corpus, budget = work.corpus(), work.budget()
    yield from work.protocol.remarks(corpus, work.results(corpus))
    calls, spend = budget.estimate(call.request for call in work.unsent(corpus))
    if calls:
        yield f"not sent: {plural(calls, 'call')}, estimated at {spend}"
        if cap := budget.cap_passed_by(spend):
            yield f'Next: raise the {cap}, which that would pass, then harness amend {root} --note "why"'
        else:
            yield failed_check or _failed_run(work) or f"Next: harness run {root}"
    elif read_descriptor(work.study).get("harness", {}).get("calls") != work.journal.call_count():
        yield f"Every planned call has been sent, but the package lacks some. Next: harness run {root}"
    else:
        yield f"Every planned call has been sent. Next: recompute tables {root}"


def frozen_lines(work: Workspace) -> Iterator[str]:
    in_force = work.journal.registrations[-1]
    yield f"declaration {in_force.declaration_digest}"
    yield f"corpus {in_force.corpus_digest or 'not yet sealed'}"
    if work.is_sealed:
        corpus, usd_cap = work.corpus(), work.protocol.limits.usd_cap
        calls, spend = work.budget().ceiling(work.protocol.dearest(corpus))
        is_capped = usd_cap is not None and (spend.usd is None or spend.usd > usd_cap)
        cap = f"; the run stops before ${usd_cap:g}" if is_capped else ""
        yield f"at most: {plural(calls, 'call')}, {spend}{cap}"
        yield from work.protocol.expectations(corpus)
    yield from next_steps(work)


def _failed_check(work: Workspace) -> str | None:
    """If the last thing sent was a contract check, and one of its calls failed."""
    if work.journal.last_phase() != "contract_check":
        return None
    outcomes = list(work.journal.outcomes("contract_check"))
    failures = Counter(outcome.status for key, outcome in outcomes if key[0] == outcomes[-1][0][0])
    if failures.keys() == {"ok"}:
        return None
    return f"In the last check {describe_failures(failures)}. Next: mend that, then harness check {work.study.root}"


def _failed_run(work: Workspace) -> str | None:
    if work.journal.last_phase() != "measurement" or not (last := work.journal.last_outcome("measurement")):
        return None
    name, outcome = last
    for model in work.protocol.models:
        if model.name == name and (fault := lasting_fault(model, outcome)):
            return f"{fault} Next: mend that, then harness check {work.study.root}"
    return None
