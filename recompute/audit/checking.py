"""Judging many claims without stopping at the first problem."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from recompute.audit.claims import Claim
from recompute.audit.comparison import NOT_RECOMPUTABLE
from recompute.audit.diagnosis import with_causes
from recompute.audit.verdict import Verdict, judge, study_of
from recompute.engine.opening import UnusableStudyError
from recompute.engine.study import Study
from recompute.engine.workspace import Workspace
from recompute.errors import InputError


@dataclass(kw_only=True)
class Checking:
    """What went wrong on the way to the verdicts, each message once."""

    # Input that cannot be used.
    errors: list[str] = field(default_factory=list)
    # Files that are not as they were sealed.
    damage: list[str] = field(default_factory=list)
    is_strict: bool = False

    def problems_json(self) -> list[dict[str, str]]:
        kinds = {"damage": self.damage, "error": self.errors}
        return [{"kind": kind, "message": message} for kind, messages in kinds.items() for message in messages]

    def open(self, workspace: Workspace, name: str) -> Study | None:
        try:
            study = workspace.study(name)
        except UnusableStudyError as error:
            _add_new(self.damage, error.damage)
            _add_new(self.errors, [message for message in error.messages if message not in error.damage])
            return None
        _add_new(self.damage, study.damage)
        return study

    def assign(self, workspace: Workspace, claims: Iterable[Claim]) -> Iterator[tuple[Claim, str | None]]:
        """Each usable claim with the name of its study."""
        for claim in claims:
            with self._refusing(claim):
                yield claim, study_of(workspace, claim)

    def judge(self, workspace: Workspace, name: str | None, claims: Iterable[Claim]) -> list[Verdict]:
        """The usable claims of one study, or of none. They go together, as one cause may explain several misses."""
        study, verdicts = self.open(workspace, name) if name else None, []
        if name and study is None:
            return [Verdict(claim, name, NOT_RECOMPUTABLE, "its study cannot be opened") for claim in claims]
        for claim in claims:
            with self._refusing(claim):
                verdicts.append(judge(study, claim))
        return with_causes(study, verdicts) if study else verdicts

    @contextmanager
    def _refusing(self, claim: Claim) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.errors += [f"{claim.place}: {message}" for message in error.messages]


def _add_new(known: list[str], messages: list[str]) -> None:
    known += [message for message in messages if message not in known]
