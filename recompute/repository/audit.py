"""From a folder to a record."""

import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from recompute.audit.run import fill
from recompute.document import Document, read_document
from recompute.engine.workspace import Workspace
from recompute.errors import InputError, reading
from recompute.methods import METHODS
from recompute.package.example import require_empty
from recompute.plan.labels import Entry, Labels
from recompute.plan.plan import Plan
from recompute.propose.relations import add_relations
from recompute.propose.tables import plan_tables
from recompute.record.record import Record
from recompute.repository.importing import DraftPackage
from recompute.repository.labelling import Link, import_links, is_as_found, labels_text, links_of, unambiguous
from recompute.repository.matches import Settled
from recompute.repository.notes import add_notes, last_notes, with_sources
from recompute.repository.papers import papers_among
from recompute.repository.planning import planned
from recompute.repository.printed import SoughtTable
from recompute.repository.search import Search
from recompute.repository.whole import Whole, import_wholes, logs_among, wholes
from recompute.repository.words import words
from recompute.survey.choosing import starts
from recompute.survey.memory import forget
from recompute.survey.survey import families_in
from recompute.survey.walking import File, PassedOver, files_under


@dataclass
class Audited:
    record: Record
    # Of the package that the audit made. None if no file was imported.
    workspace: Workspace | None = None
    # Each study's import, to be run in the repository with the package's folder for PACKAGE.
    commands: dict[str, str] = field(default_factory=dict)


@dataclass
class _Found:
    settled: dict[SoughtTable, Settled]
    unfinished: list[SoughtTable]
    # The files that were imported whole, by study, and each paper's labels for them.
    wholes: dict[str, Whole]
    entries: dict[Document, list[Entry]] = field(default_factory=lambda: defaultdict(list))
    links: list[Link] = field(default_factory=list)


@contextmanager
def audit_repository(
    folder: Path,
    papers: Sequence[Path] = (),
    tables: Sequence[int | str] = (),
    save: Path | None = None,
    *,
    strict: bool = False,
) -> Iterator[Audited]:
    """The package lives as long as the block, unless it is saved. Nothing is written in `folder`."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder.")
    if save:
        with reading(save):
            require_empty(save)
    passed = PassedOver()
    files = files_under(folder, passed)
    documents = list(map(read_document, dict.fromkeys(papers))) or papers_among(files, passed)
    if not documents:
        problem = f"{folder}: no package, and no paper or Markdown with a table of numbers. Name one with --paper."
        raise InputError(problem, *passed.sentences())
    if tables and len(documents) > 1:
        raise InputError(f"{folder}: --table is about one paper, and there are several. Name it with --paper.")
    with ExitStack() as stack:
        stack.callback(forget)
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="recompute-"))).resolve()
        draft, record = (
            DraftPackage(folder, scratch / "package"),
            Record(is_strict=strict, files=[d.path for d in documents]),
        )
        bare = {paper: plan_tables(paper, (), Labels(), tables) for paper in documents}
        found = _search(draft, _sources(files, documents), bare, passed)
        workspace = stack.enter_context(closing(Workspace(draft.folder, METHODS))) if draft.commands else None
        labels = _add_plans(record.plan, bare, found, workspace, tables)
        add_relations(record.plan, workspace.studies() if workspace else ())
        fill(record, workspace, findings=False)
        record.verdicts = with_sources(record, found.links)
        record.files = [file for file in record.files if not file.is_relative_to(scratch)]
        if not record.verdicts:
            record.errors.append(f"{folder}: no cell was checked.")
        if save and workspace:
            _save(draft, labels, save)
        record.plan.notes += last_notes(record.plan, passed, save, has_rows=workspace is not None)
        yield Audited(record, workspace, draft.commands)


def _search(draft: DraftPackage, files: Sequence[File], bare: Mapping[Document, Plan], passed: PassedOver) -> _Found:
    """`bare` are the papers' plans with no rows. What is found is imported into the draft."""
    folders = {paper: _folder_of(paper, draft.root) for paper in bare}
    every = {SoughtTable(each.table, folders[paper]): paper for paper, plan in bare.items() for each in plan.tables}
    tables = {table: paper for table, paper in every.items() if table.cells}
    families = families_in(files, passed, _likeness_to(tables))
    search = Search(families, scratch := DraftPackage(draft.root, draft.folder.with_name("trials")), passed)
    settled = search.settled(list(tables))
    chosen = wholes(list(logs_among(files, passed)), starts(files, families), tables, settled, scratch, passed)
    found = _Found(settled, search.unfinished, import_wholes(draft, chosen))
    taken = set[tuple[SoughtTable, str]]()
    for whole in chosen:
        for table, entries in whole.entries.items():
            found.entries[tables[table]] += entries.values()
            taken.update((table, entry.label) for entry in entries.values())
    links = [link for table, own in settled.items() for link in links_of(tables[table], table, own)]
    links = [link for link in links if (link.printed, link.address) not in taken]
    found.links = import_links(draft, unambiguous(links, every), passed)
    return found


def _add_plans(
    plan: Plan, bare: Mapping[Document, Plan], found: _Found, workspace: Workspace | None, only: Sequence[int | str]
) -> dict[Document, list[Entry]]:
    """Returns the labels that each paper's plan rests on."""
    labels = {}
    for paper in bare:
        own = bare[paper]
        if workspace:
            links = [link for link in found.links if link.paper is paper and is_as_found(link, workspace)]
            own, labels[paper] = planned(paper, workspace, links, found.entries[paper], only)
        plan.add(own)
    add_notes(plan, found.settled, found.links, found.wholes, found.unfinished)
    return labels


def _folder_of(paper: Document, root: Path) -> str:
    folder, root = paper.path.resolve().parent, root.resolve()
    return " ".join(folder.relative_to(root).parts) if folder.is_relative_to(root) else ""


def _likeness_to(tables: Iterable[SoughtTable]) -> Callable[[str], int]:
    """How many words of the tables' labels a path has."""
    said = {word for table in tables for label in table.labels for word in words(label) if len(word) > 2}
    return lambda path: len(said.intersection(words(path)))


def _sources(files: Sequence[File], papers: Sequence[Document]) -> list[File]:
    """A paper, or a copy of it in another format, is never its own source."""
    own = {paper.path.resolve().with_suffix("") for paper in papers}
    stems = {path.name for path in own}
    return [file for file in files if file.path.stem not in stems or file.path.resolve().with_suffix("") not in own]


def _save(draft: DraftPackage, labels: Mapping[Document, Sequence[Entry]], target: Path) -> None:
    """A package reads labels/NAME.csv for a paper called NAME. A second paper of that name gets a number."""
    with reading(target):
        shutil.copytree(draft.folder, target, dirs_exist_ok=True)
        for name in ("imports", "labels"):
            (target / name).mkdir(exist_ok=True)
        for study, command in draft.commands.items():
            (target / "imports" / f"{study}.txt").write_bytes(f"{command}\n".encode())
        for number, (paper, entries) in enumerate(labels.items(), 1):
            file = target / "labels" / f"{paper.path.stem}.csv"
            (file.with_stem(f"{file.stem}-{number}") if file.exists() else file).write_bytes(
                labels_text(entries).encode()
            )
