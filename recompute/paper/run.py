"""The audit of a paper: read it, tie its cells to figures, and judge them as claims."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

from recompute.audit import run
from recompute.audit.claims import UNREVIEWED, Claim, read_claims
from recompute.document import Document, Table, read_document
from recompute.engine.study import Study
from recompute.engine.workspace import Workspace
from recompute.errors import InputError, and_more, listing, suggest
from recompute.paper.binding import TableBinder, bind_table
from recompute.paper.findings import table_findings
from recompute.paper.forms import make_claims
from recompute.paper.labels import SECOND_NUMBER, Entry, Labels, add_labels, read_labels, table_number
from recompute.paper.model import CHECKED, BoundTable, PaperAudit, Proposal
from recompute.paper.own_tables import bind_own_tables
from recompute.paper.proposals import propose
from recompute.paper.splitting import Split, split
from recompute.paper.unbinding import unbind_conflicts
from recompute.paper.vocabulary import Vocabulary

STILL_A_GUESS = (
    "used, but marked unreviewed. A guess from the values cannot show swapped rows: check it, and empty its `why` cell."
)

# Given the proposals and the file for the answers, returns those that the user takes, as they are or changed.
Ask = Callable[[Sequence[Proposal], Path], list[Proposal]]


@dataclass
class Binding:
    """Each numeric cell with its claims, not yet judged."""

    # With a cell for each part of those that hold several figures.
    parts: dict[BoundTable, Split] = field(default_factory=dict)
    # Of those that are not the kit's own.
    binders: dict[BoundTable, list[TableBinder]] = field(default_factory=dict)
    # Pairs of tables that give one figure different values.
    conflicts: list[str] = field(default_factory=list)

    @property
    def tables(self) -> list[BoundTable]:
        """With the paper's own cells."""
        return [parted.joined(bound) for bound, parted in self.parts.items()]


def audit_paper(
    workspace: Workspace,
    paper: Path,
    tables: Sequence[int | str] = (),
    labels: Path | None = None,
    study: str | None = None,
    *,
    claims: Path | None = None,
    strict: bool = False,
    ask: Ask | None = None,
) -> PaperAudit:
    """Without `labels`, the package's own file for this paper is read if there is one."""
    document = read_document(paper)
    file = labels or labels_file(workspace, paper)
    more = read_claims(claims) if claims else []

    def audit() -> PaperAudit:
        typed = read_labels(file) if file.exists() else Labels()
        return _audit(workspace, document, tables, typed, study, more, strict=strict)

    result = audit()
    offered: set[tuple[str, str]] = set()
    while ask and (
        new := [each for each in result.proposals if each.means and (each.label, each.table) not in offered]
    ):
        offered.update((each.label, each.table) for each in new)
        if not (taken := ask(new, file)):
            break
        add_labels(file, taken)
        result = audit()
    if labels and not labels.exists():
        # A guess that was made from the values would confirm them, so each run that takes it says so.
        guesses = [replace(each, why=f"{UNREVIEWED}: {each.why}") if each.means else each for each in result.proposals]
        add_labels(labels, [replace(each, means="", why="") for each in guesses] if ask else guesses)
        result.written = labels
    return result


def labels_file(workspace: Workspace, paper: Path) -> Path:
    return workspace.descriptor.root / "labels" / f"{paper.stem}.csv"


def checked_labels(
    labels: Labels, document: Document, workspace: Workspace, studies: Sequence[Study]
) -> tuple[Labels, list[str]]:
    """With a sentence on guesses, and on each row that binds nothing. One file may serve several papers."""
    unused = {id(entry): sentence for entry, sentence in labels.unused(document)}
    notes = list(unused.values())
    if labels.unreviewed:
        others = and_more(len(labels.unreviewed), "proposal")
        notes.insert(0, f"{labels.unreviewed[0]}{others}: {STILL_A_GUESS}")
    return Labels(e if id(e) in unused else _checked(e, workspace, studies) for e in labels.entries), notes


def bind_document(
    document: Document, studies: Sequence[Study], labels: Labels, tables: Sequence[int | str] = ()
) -> Binding:
    vocabularies = [Vocabulary(study) for study in studies]
    by_name = {study.name: study for study in studies}
    own, binding = bind_own_tables(document, studies), Binding()
    for table in _selected(document, tables):
        if bound := own.get(table):
            binding.parts[bound] = Split(table, table, {cell: [cell] for cell in table.numeric_cells})
            continue
        parted = split(table, labels)
        binders = [TableBinder(parted.table, vocabulary, labels) for vocabulary in vocabularies]
        bound = bind_table(parted.table, binders)
        make_claims(bound, by_name, next(iter(labels.exact(SECOND_NUMBER, table_number(table.number))), None))
        binding.parts[bound], binding.binders[bound] = parted, binders
    if not tables:
        binding.conflicts = unbind_conflicts(list(binding.binders))
    for bound in binding.parts:
        _address(bound)
    return binding


def _audit(
    workspace: Workspace,
    document: Document,
    tables: Sequence[int | str],
    labels: Labels,
    study: str | None,
    more: Sequence[Claim],
    *,
    strict: bool,
) -> PaperAudit:
    opening = run.AuditResult()
    studies = [opened for name in workspace.names(study) if (opened := opening.open(workspace, name))]
    # Against only some of the studies, a sound label might look like a slip.
    labels, unused = checked_labels(labels, document, workspace, () if opening.errors else studies)
    binding = bind_document(document, studies, labels, tables)
    cells = [bound for table in binding.parts for bound in table.cells]
    claims = [*(claim for bound in cells for claim in bound.claims), *more]
    judged = run.audit(workspace, study, claims, strict=strict) if claims else opening
    result = PaperAudit(**{each.name: getattr(judged, each.name) for each in fields(judged)}, document=document)
    result.errors = list(dict.fromkeys([*opening.errors, *judged.errors]))
    verdicts = {id(verdict.claim): verdict for verdict in result.verdicts}
    for bound in cells:
        bound.verdicts = [verdicts[id(claim)] for claim in bound.claims if id(claim) in verdicts]
    result.tables, result.unused_labels = binding.tables, unused
    for entry in result.studies:
        if entry.study:
            entry.findings[:0] = [found for table in binding.binders for found in table_findings(table, entry.study)]
    result.proposals = propose(binding.binders, name_studies=len(studies) > 1)
    if binding.conflicts:
        result.errors.append(
            f"{document.path}: {binding.conflicts[0]} Say which table the rows are of, with --table N."
        )
    elif not result.coverage[CHECKED]:
        cause = (
            "the labels name no figure. Say what they mean with --labels FILE"
            if any(result.cells)
            else "no table of numbers was found"
        )
        result.errors.append(f"{document.path}: no cell was checked: {cause}.")
    return result


def _checked(entry: Entry, workspace: Workspace, studies: Sequence[Study]) -> Entry:
    """A study or metric that does not exist is a slip. A system that does not may just have no rows."""
    meaning = entry.meaning
    if meaning.study and meaning.study not in workspace.names():
        raise InputError(
            f"{meaning.place}: no study is called {meaning.study}. {suggest(meaning.study, workspace.names())}"
        )
    for each in meaning.each:
        _checked(replace(entry, meaning=each), workspace, studies)
    owners = [study for study in studies if meaning.study in ("", study.name)]
    metrics = [name for study in owners for name in study.metrics]
    if meaning.metric and meaning.metric not in metrics and owners and entry.label != SECOND_NUMBER:
        if meaning.metric in workspace.names() and not meaning.study:
            return replace(entry, meaning=replace(meaning, study=meaning.metric, metric=""))
        raise InputError(f"{meaning.place}: no metric is called {meaning.metric}. {suggest(meaning.metric, metrics)}")
    return entry


def _selected(document: Document, wanted: Sequence[int | str]) -> list[Table]:
    """A caption's number wins over the place of a table that has none."""
    chosen: list[Table] = []
    for number in map(table_number, wanted):
        found = [table for table in document.tables if table_number(table.number) == number]
        if not found:
            known = listing(dict.fromkeys(str(table.number) for table in document.tables), 30)
            raise InputError(f"{document.path}: there is no table {number}. It has {known or 'none'}.")
        chosen += [table for table in found if table.is_numbered] or found
    return [table for table in document.tables if table.numeric_cells and (not wanted or table in chosen)]


def _address(table: BoundTable) -> None:
    """Where each claim stands, and the others that may share the cause of a miss."""
    name = id(table)
    for bound in table.cells:
        cell = bound.cell
        groups = (f"{name}|table", f"{name}|{cell.left}|column", f"{name}|{cell.top}|row")
        where = f"{table.name}: {bound.address}" + (f" (ignored: {listing(bound.ignored, 4)})" if bound.ignored else "")
        bound.claims = [replace(claim, where=where, place=str(cell.place), groups=groups) for claim in bound.claims]
