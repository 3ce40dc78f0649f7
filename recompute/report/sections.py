"""All that the page says of one study."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from recompute.engine.plot import Plot
from recompute.engine.printing import PrintedTable
from recompute.engine.study import Study
from recompute.errors import InputError
from recompute.judge.verdict import Verdict
from recompute.methods import methods_of, printed_tables
from recompute.output.audit import rests_on
from recompute.package.descriptor import PROVENANCE, Descriptor, Resource
from recompute.record.record import Record, StudyAudit, tally

REGISTRATION_FINDINGS = ("registration", "addendum")
LICENCES = {"notspecified": "None is stated"}

Part = TypeVar("Part")


@dataclass
class Section:
    name: str
    # None if it could not be opened.
    study: Study | None
    verdicts: list[Verdict]
    resources: list[Resource]
    sources: list[str]
    licences: list[str]
    findings: list[str]
    registration: list[str]
    tags: list[str]
    digests: list[tuple[object, ...]] = field(default_factory=list)
    tables: list[PrintedTable] = field(default_factory=list)
    plots: list[Plot] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def title(self) -> str:
        return self.study.declaration.title if self.study else self.name

    @property
    def source(self) -> str:
        return self.study.declaration.source if self.study else ""

    @property
    def tally(self) -> dict[str, int]:
        return tally(self.verdicts)

    @property
    def rests_on(self) -> str:
        return rests_on(self.verdicts)

    @property
    def leader(self) -> str:
        """Which system is best, and whether that is certain."""
        return next((table.notes[0] for table in self.tables[:3] if "Rank" in table.bars and table.notes), "")

    @property
    def provenance(self) -> list[str]:
        kinds = (resource.provenance for resource in self.resources if resource.schema)
        return [PROVENANCE[kind] for kind in dict.fromkeys(kinds) if kind != "declared"]


def section(descriptor: Descriptor, entry: StudyAudit, result: Record, *, has_tables: bool) -> Section:
    study = entry.study
    tags = {
        "model-graded": any(finding.kind == "model_graded" for finding in entry.findings),
        "derived by the import": study and study.origin and study.origin.derived,
        "not as sealed": study and study.damage,
        "cannot be opened": study is None,
    }
    made = Section(
        name=entry.name,
        study=study,
        verdicts=[verdict for verdict in result.verdicts if verdict.study == entry.name],
        resources=[resource for resource in descriptor.resources_of(entry.name).values() if not resource.is_claims],
        sources=_credits(descriptor, entry.name, "sources", ("title", "path")),
        licences=[LICENCES.get(name, name) for name in _credits(descriptor, entry.name, "licenses", ("name",))],
        findings=[finding.message for finding in entry.findings if finding.kind not in REGISTRATION_FINDINGS],
        registration=[finding.message for finding in entry.findings if finding.kind in REGISTRATION_FINDINGS],
        tags=[tag for tag, applies in tags.items() if applies],
    )
    if study and has_tables:
        _add_tables(made, study)
    return made


def _add_tables(made: Section, study: Study) -> None:
    # If a figure of the package's own fails, the methods' tables can still be made.
    of_methods = (table for method in methods_of(study) for table in method.tables(study.kit))
    found = _attempt(lambda: printed_tables(study), made.problems) or _attempt(lambda: of_methods, made.problems)
    made.tables = [table for table in found if not table.has_plot]
    made.plots = _attempt(lambda: plots(study), made.problems)
    if study.has("registrations"):
        steps = "select step, event, declaration_digest, corpus_digest from registrations order by step"
        made.digests = study.rows(steps)


def plots(study: Study) -> Iterator[Plot]:
    return (plot for method in methods_of(study) for plot in method.plots(study.kit) if plot.panels)


def _attempt(make: Callable[[], Iterable[Part]], problems: list[str]) -> list[Part]:
    """SQL that no claim needed can still fail here. The page then says so, and keeps the verdict."""
    made: list[Part] = []
    try:
        made.extend(make())
    except InputError as error:
        problems += [message for message in error.messages if message not in problems]
    return made


def _credits(descriptor: Descriptor, study: str, member: str, parts: tuple[str, ...]) -> list[str]:
    """Nothing has checked the shape of these members, so whatever is not text is passed over."""
    found = (
        ", ".join(credit[part] for part in parts if isinstance(credit.get(part), str))
        for resource in descriptor.source["resources"]
        if resource["name"].startswith(f"{study}.") and isinstance(resource.get(member), list)
        for credit in resource[member]
        if isinstance(credit, dict)
    )
    return list(dict.fromkeys(filter(None, found)))
