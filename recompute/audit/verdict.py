"""One claim's verdict, and what it rests on."""

from dataclasses import dataclass, replace

from recompute.audit.claims import Claim
from recompute.audit.comparison import DIFFERS, NOT_RECOMPUTABLE, Comparison, compare, repeats_an_input
from recompute.audit.diagnosis import diagnose
from recompute.engine.counting import single_value
from recompute.engine.figure import Figure, parse_name
from recompute.engine.guard import check_select
from recompute.engine.relations import Relation
from recompute.engine.study import Study
from recompute.engine.workspace import Workspace
from recompute.errors import InputError

BASES = {"method": "our method on rows", "package_sql": "the package's own SQL", "counts": "published counts"}
# What stands for a file name where the SQL is a claim's own.
CLAIM_SQL = "its SQL"
READS_NO_TABLE = "its SQL takes no value from any table, so it confirms nothing"


@dataclass(frozen=True)
class Verdict:
    claim: Claim
    study: str | None
    verdict: str
    note: str = ""
    recomputed: str | None = None
    basis: str | None = None
    provenance: tuple[str, ...] = ()
    figure: Figure | None = None

    @property
    def is_accepted(self) -> bool:
        return self.verdict == DIFFERS and bool(self.claim.accepted)

    def as_json(self) -> dict[str, object]:
        return {
            "figure": self.claim.figure,
            "printed": self.claim.printed,
            "recomputed": self.recomputed,
            "verdict": self.verdict,
            "basis": self.basis,
            "where": self.claim.where,
            "note": self.note,
            "study": self.study,
            "provenance": list(self.provenance),
            "accepted": self.is_accepted,
            "place": self.claim.place,
        }


def study_of(workspace: Workspace, claim: Claim) -> str | None:
    """The study that a claim is about. A claim with no figure may have none."""
    default = claim.study or workspace.only_study
    if not claim.figure:
        return default
    if not claim.is_sql:
        return workspace.names(parse_name(claim.figure)[0])[0]
    mentions = check_select(workspace.database, claim.figure, CLAIM_SQL).mentions
    named = {schema or default for schema, _ in mentions}
    if len(named) > 1 or None in named:
        raise InputError("a claim's SQL reads one study; write its views as study.view.")
    return workspace.names(named.pop())[0] if named else default


def judge(study: Study | None, claim: Claim) -> Verdict:
    name = study.name if study else claim.study
    if not claim.printed:
        raise InputError("printed is empty.")
    if not claim.figure and not claim.missing:
        raise InputError("give either a figure or, under missing, the reason why the rows cannot settle it.")
    if study is None or claim.missing:
        return Verdict(claim, name, NOT_RECOMPUTABLE, claim.missing or READS_NO_TABLE)
    figure = _selected(study, claim) if claim.is_sql else _named(study, claim)
    lineage = study.catalog.lineage(figure.definition)
    provenance = tuple(dict.fromkeys(part.provenance for table in lineage.tables for part in table.parts))
    basis = "package_sql" if lineage.uses_package_sql else "counts" if "published_counts" in provenance else "method"
    result = compare(claim, figure)
    if lineage.is_constant:
        result = Comparison(NOT_RECOMPUTABLE, None, READS_NO_TABLE)
    elif result.verdict == DIFFERS:
        notes = (result.note, diagnose(study, claim, figure), claim.accepted and f"Accepted: {claim.accepted}")
        result = replace(result, note=" ".join(filter(None, notes)))
    elif study.damage:
        result = replace(
            result, verdict=NOT_RECOMPUTABLE, note="the study is not as it was sealed, so nothing in it is confirmed"
        )
    elif repeats_an_input(claim, figure):
        result = replace(
            result, verdict=NOT_RECOMPUTABLE, note="this number is an input of the package, so nothing here checks it"
        )
    measured = tuple(kind for kind in provenance if kind != "declared") or provenance
    return Verdict(claim, name, result.verdict, result.note, result.recomputed, basis, measured, figure)


def _named(study: Study, claim: Claim) -> Figure:
    _, metric, keys = parse_name(claim.figure)
    return study.figure(metric, **keys)


def _selected(study: Study, claim: Claim) -> Figure:
    query = Relation("select", "The claim's own SQL.", claim.figure, path=CLAIM_SQL, is_own=True)
    return single_value(study.catalog, query)
