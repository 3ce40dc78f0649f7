"""Pre-registration: freezing the declaration, sealing the corpus, and dated addenda."""

from collections.abc import Sequence

from harness import clock
from harness.package.resources import Resource, describe, read_tables, staging
from harness.protocols.protocol import Corpus
from harness.sending.calls import Call, Key, Outcome
from harness.study.changes import corpus_changes
from harness.study.declaration import inside
from harness.study.journal import Registration
from harness.study.workspace import Workspace
from harness.tables import RowTable
from recompute.errors import InputError
from recompute.format.resources import corpus_digest, file_hash
from recompute.format.settings import parse_settings
from recompute.format.tables import Row

START_AGAIN = "Undo it, or make it a new study in a new folder."


def freeze(work: Workspace) -> None:
    """Fix the declaration, and the corpus too unless calibration is to choose it."""
    if work.protocol.needs_calibration:
        if not work.journal.registrations:
            next(iter(work.protocol.candidates()), None)  # A pool that cannot be read is not worth freezing.
            _register(work, "freeze", _inputs(work), is_sealed=False)
    elif not work.is_sealed:
        seal(work, work.protocol.seal())


def seal(work: Workspace, tables: list[RowTable], addendum: str | None = None) -> None:
    inputs = _inputs(work)
    earlier = work.journal.registrations[-1].resources if work.is_sealed else []
    with staging(work.study) as stage:
        sealed = [stage.add_table(table, work.study.corpus) for table in tables]
        if clash := {resource["path"] for resource in sealed} & {resource["path"] for resource in inputs}:
            raise InputError(f"{work.study.root / clash.pop()}: the sealed corpus needs this name. Rename the file.")
        corpus = read_tables(stage.root, sealed)
        _check_plan(work, corpus)
        changes = list(corpus_changes(work.study.root, earlier, inputs + sealed, corpus)) if earlier else []
        if not work.journal.registrations:
            _register(work, "freeze", inputs, is_sealed=False)
        stage.commit()
    event = "seal" if addendum is None else "addendum"
    _register(work, event, inputs + sealed, is_sealed=True, note=addendum, changes=changes)
    for path in {old["path"] for old in earlier if "schema" in old} - {new["path"] for new in inputs + sealed}:
        (work.study.root / path).unlink(missing_ok=True)


def amend(work: Workspace, note: str) -> None:
    if not note.strip():
        raise InputError("--note must say what changed and why.")
    if note.encode(errors="replace").decode() != note:  # The journal would hold what no table can.
        raise InputError("--note is not UTF-8 text. Check the terminal's encoding.")
    if not work.edited_files():
        raise InputError(f"Nothing in {work.study.corpus} has changed since it was registered. Edit it first.")
    earlier = parse_settings(work.journal.registrations[-1].declaration, str(work.study.journal))
    if work.protocol.scoring_rules(earlier) != work.protocol.scoring_rules(work.study.settings) and (
        work.journal.query("select 1 from calls where phase = 'calibration' and status = 'ok' limit 1")
    ):
        raise InputError(f"Scores have been seen, so calibration's cuts and bands cannot change. {START_AGAIN}")
    if not work.protocol.needs_calibration:
        seal(work, work.protocol.seal(), note)
    elif work.is_sealed:
        seal(work, _same_calibration(work), note)
    else:
        _register(work, "addendum", _inputs(work), is_sealed=False, note=note)


def _same_calibration(work: Workspace) -> list[RowTable]:
    """Choose the items again from the recorded scores. Once they have been seen, the choice may not change."""
    changed = InputError(f"This change would alter which items calibration chose, and they are sealed. {START_AGAIN}")

    def recorded(calls: Sequence[Call]) -> list[Outcome]:
        outcomes = [work.journal.outcome("calibration", call.key) for call in calls]
        if any(outcome.status == "not_sent" for outcome in outcomes):
            raise changed
        return outcomes

    tables = work.protocol.calibrate(recorded)
    with staging(work.study) as stage:
        again = read_tables(stage.root, [stage.add_table(table, work.study.corpus) for table in tables])
    if again != work.corpus():
        raise changed
    return tables


def _check_plan(work: Workspace, corpus: Corpus) -> None:
    """A call that was sent must stay in the plan with the same bytes, or its row would vanish or mislead."""
    planned: set[Key] = set()
    kept = 0
    for call in work.plan(corpus):
        if call.key in planned:
            raise InputError(f"{work.study.corpus}: the plan has the call {call.key} twice. An item is repeated.")
        planned.add(call.key)
        kept += work.journal.sent_digest("measurement", call.key) == call.request.digest
    sent = work.journal.statuses("measurement").total()
    if kept < sent:
        raise InputError(f"This change would drop or alter {sent - kept:,} of the calls already sent. {START_AGAIN}")
    if not planned:
        raise InputError(f"{work.study.corpus}: the corpus would be empty, so there is nothing to measure.")


def _inputs(work: Workspace) -> list[Resource]:
    study, resources = work.study, []
    for file in work.protocol.inputs():
        path = inside(study.corpus, file.path)
        resources.append(describe(study, file.name, path, file_hash(path), file.credit))
    return resources


def _register(
    work: Workspace,
    event: str,
    resources: list[Resource],
    *,
    is_sealed: bool,
    note: str | None = None,
    changes: Sequence[Row] = (),
) -> None:
    corpus = corpus_digest({resource["name"]: resource["hash"] for resource in resources}) if is_sealed else None
    study, at = work.study, clock.now()
    step = Registration(event, at, study.digest, corpus, note, study.text, resources, study.edition, list(changes))
    work.journal.register(step)
