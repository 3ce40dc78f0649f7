"""The three commands that send calls: check, calibrate and run."""

import contextlib
import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Sequence

from harness.console import say
from harness.errors import Stopped
from harness.package.writer import write_package
from harness.protocols.protocol import Corpus
from harness.providers.models import Request
from harness.sending.calls import Call, Outcome, Phase
from harness.sending.contract import contract_calls
from harness.sending.runner import Runner
from harness.study.registration import seal
from harness.study.workspace import Workspace
from recompute.errors import InputError, plural


def check(work: Workspace) -> list[tuple[Call, Outcome]]:
    work.require_unedited()
    corpus = work.corpus()
    requests = (call.request for call in work.plan(corpus)) if work.is_sealed else work.protocol.candidates()
    calls = contract_calls(work.journal, work.protocol.models, requests)
    _announce(work, (call.request for call in calls), "")
    with _sending(work, corpus, "contract_check", None) as runner:
        runner.send(calls)
    write_package(work, corpus)
    return [(call, work.journal.outcome("contract_check", call.key)) for call in calls]


def calibrate(work: Workspace) -> None:
    work.require_unedited()
    if work.is_sealed:
        say("The corpus is already sealed, so there is nothing to calibrate.")
        write_package(work, work.corpus())
        return
    if not work.protocol.needs_calibration:
        raise InputError(f"This study has no calibration. Seal its corpus with: harness freeze {work.study.root}")
    if cap := _announce(work, work.protocol.candidates(), "at most "):
        say(f"Calibration stops at the {cap} if the bands are not full by then.")
    with _sending(work, {}, "calibration", None) as runner:

        def score(calls: Sequence[Call]) -> list[Outcome]:
            runner.send(work.journal.unsent("calibration", calls))
            return [work.journal.outcome("calibration", call.key) for call in calls]

        tables = work.protocol.calibrate(score)
        work.require_unedited()
        seal(work, tables)
    write_package(work, work.corpus())


def run(work: Workspace, max_calls: int | None) -> None:
    work.require_unedited()
    if not work.is_sealed:
        step = "calibrate" if work.protocol.needs_calibration else "freeze"
        raise InputError(f"The corpus is not sealed, so nothing is sent. First run: harness {step} {work.study.root}")
    corpus = work.corpus()
    if max_calls != 0 and next(work.unsent(corpus), None) is not None:
        if cap := _announce(work, (call.request for call in itertools.islice(work.unsent(corpus), max_calls)), ""):
            raise Stopped(
                f"The estimate passes the {cap}, so nothing was sent. Raise the cap and record that with "
                "`harness amend`, or send a part of the plan with --max-calls."
            )
        sent_before = work.journal.call_count()
        with _sending(work, corpus, "measurement", sum(1 for _ in work.plan(corpus))) as runner:
            for calls in work.rounds(corpus):
                allowed = None if max_calls is None else max_calls - (work.journal.call_count() - sent_before)
                runner.send(itertools.islice(calls, allowed))
    write_package(work, corpus)


def _announce(work: Workspace, requests: Iterable[Request], qualifier: str) -> str | None:
    """Print the estimate, and return the cap that it passes, if any."""
    budget = work.budget()
    calls, spend = budget.estimate(requests)
    hosts = ", ".join(dict.fromkeys(model.base_url for model in work.protocol.models))
    say(f"Estimate: {qualifier}{plural(calls, 'call')} to {hosts}, about {spend}. Spent so far: {budget.spent}.")
    return budget.cap_passed_by(spend)


@contextlib.contextmanager
def _sending(work: Workspace, corpus: Corpus, phase: Phase, total: int | None) -> Iterator[Runner]:
    """A run that stops still leaves a package with every row so far."""
    limits = work.protocol.limits
    if phase == "contract_check":
        limits = dataclasses.replace(limits, in_flight=1)
    runner = Runner(work.journal, phase, work.protocol.models, limits, total)
    try:
        with contextlib.closing(runner):
            yield runner
    except (Stopped, InputError):
        write_package(work, corpus)
        raise
    except OSError as error:
        raise Stopped(f"{error.filename or work.study.journal}: {error.strerror}.") from None
