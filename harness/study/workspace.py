"""An open study: its declaration, protocol and journal, and the checks that stand before any call."""

import contextlib
import itertools
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from harness.package.resources import is_intact, read_tables
from harness.protocols.protocol import Corpus, Protocol, Results, load_protocol
from harness.sending.budget import Budget
from harness.sending.calls import Call, Key, Outcome
from harness.study.declaration import EDITION, Study, load_study
from harness.study.journal import Journal
from recompute.errors import InputError


@dataclass(frozen=True)
class Workspace:
    study: Study
    protocol: Protocol
    journal: Journal

    @property
    def is_sealed(self) -> bool:
        return bool(self.journal.registrations) and self.journal.registrations[-1].corpus_digest is not None

    def budget(self) -> Budget:
        return Budget(self.journal, self.protocol.models, self.protocol.limits)

    def plan(self, corpus: Corpus) -> Iterator[Call]:
        """Every measurement call, as far as the replies so far show them."""
        return itertools.chain(self.protocol.plan(corpus), self.protocol.sequel(corpus, self._outcome))

    def unsent(self, corpus: Corpus) -> Iterator[Call]:
        return self.journal.unsent("measurement", self.plan(corpus))

    def rounds(self, corpus: Corpus) -> Iterator[Iterator[Call]]:
        """The unsent calls. Every call of one round must have ended before the next round is asked for."""
        yield self.journal.unsent("measurement", self.protocol.plan(corpus))
        yield self.journal.unsent("measurement", self.protocol.sequel(corpus, self._outcome))

    def _outcome(self, key: Key) -> Outcome:
        return self.journal.outcome("measurement", key)

    def corpus(self) -> Corpus:
        return read_tables(self.study.root, self.journal.registrations[-1].resources)

    def results(self, corpus: Corpus) -> Results:
        def walk(keep: Callable[[Call], bool] | None = None) -> Iterator[tuple[Call, Outcome]]:
            for call in filter(keep, self.plan(corpus)):
                yield call, self._outcome(call.key)

        return walk

    def edited_files(self) -> list[Path]:
        """The files that are not as they were last registered."""
        in_force = self.journal.registrations[-1]
        edited = [] if self.study.digest == in_force.declaration_digest else [self.study.corpus / "study.toml"]
        root = self.study.root
        return edited + [root / resource["path"] for resource in in_force.resources if not is_intact(root, resource)]

    def require_unedited(self) -> None:
        if edited := self.edited_files():
            raise InputError(
                f"{', '.join(map(str, edited))}: edited since the study was frozen, so nothing is sent. "
                f'Undo the change, or record it with: harness amend {self.study.root} --note "what changed and why"'
            )


def read_descriptor(study: Study) -> dict[str, Any]:
    path = study.root / "datapackage.json"
    if not path.exists():
        return {"resources": []}
    try:
        descriptor: dict[str, Any] = json.loads(path.read_text(encoding="utf-8-sig"))
        is_usable = all(isinstance(resource["name"], str) for resource in descriptor["resources"])
        is_usable &= all(isinstance(descriptor.get(key, {}), dict) for key in ("recompute", "harness"))
    except (ValueError, KeyError, TypeError):
        is_usable = False
    if not is_usable:
        raise InputError(f"{path}: not a package descriptor. Mend it, or delete it to have it written again.")
    return descriptor


@contextlib.contextmanager
def open_workspace(root: Path, *, writable: bool = True, may_be_new: bool = False) -> Iterator[Workspace]:
    study = load_study(root)
    protocol = load_protocol(study)
    unfrozen = InputError(f"{root} is not frozen, so nothing is sent. First run: harness freeze {root}")
    if not study.journal.exists():
        if any(study.responses.glob("*")):
            raise _lost_journal(study, "is missing")
        if not may_be_new:
            raise unfrozen
    with contextlib.closing(Journal(study.journal, writable=writable)) as journal:
        if writable and journal.call_count() < read_descriptor(study).get("harness", {}).get("calls", 0):
            raise _lost_journal(study, "holds fewer calls than the package")
        if not journal.registrations and not may_be_new:
            raise unfrozen
        if journal.registrations and (edition := journal.registrations[0].edition) != study.edition:
            if edition > EDITION:
                raise InputError(f"{study.journal} was frozen by a later release. Upgrade recompute-kit.")
            study = replace(study, edition=edition)
            protocol = load_protocol(study)
        yield Workspace(study, protocol, journal)


def _lost_journal(study: Study, problem: str) -> InputError:
    return InputError(
        f"{study.journal} {problem}. Going on could send calls twice and overwrite their rows. "
        "Restore the journal, or start again in a new folder."
    )
