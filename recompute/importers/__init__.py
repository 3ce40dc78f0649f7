"""Bringing somebody's rows or logs into a package."""

import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from recompute.errors import InputError, suggest
from recompute.format.names import check_study_name, study_name_like
from recompute.format.resources import Entry
from recompute.format.tables import table_files
from recompute.importers import files, installing, settings, table
from recompute.importers.drafting import draft_study
from recompute.importers.imported import Bench, Imported, Request
from recompute.importers.recipe import Recipe
from recompute.importers.reducing.remote import Remote as Remote
from recompute.importers.replacing import Former, former_study
from recompute.importers.table.scope import ShapeError
from recompute.importers.targets import table_targets
from recompute.package.descriptor import FILE_NAME

if TYPE_CHECKING:
    from recompute.survey.choosing import Start

# Each is a module with `recognises(source)`, which must not raise, and `read(request)`. Without --from, the first that
# recognises the first source reads them all. Anything else is a table.
LOGS = ("inspect", "lm-eval", "helm")
# Tools whose output another's importer reads.
KIN = {"lmms-eval": "lm-eval", "lighteval": "lm-eval"}


@dataclass(frozen=True)
class Order:
    """All that `recompute import` was told."""

    sources: Sequence[Path]
    into: Path | None
    kind: str | None = None
    method: str | None = None
    study: str | None = None
    recipe: Recipe = field(default_factory=Recipe)
    chosen: Mapping[str, Any] = field(default_factory=dict)
    replaces: bool = False
    reduces: bool = False
    remote: Remote | None = None
    # A repository's root. The recorded names and paths of the sources then start from it.
    base: Path | None = None

    @property
    def stem(self) -> Path:
        return self.remote.stem if self.remote else self.sources[0]

    @property
    def name(self) -> str:
        if not self.sources:
            raise InputError("Give at least one file to import.")
        name = self.study or study_name_like(files.fixed_part(files.with_member(self.stem)[0]).resolve().stem)
        check_study_name(name, "--study")
        return name

    def other_flags(self) -> Iterator[str]:
        given = {"--from": self.kind, "--method": self.method, "--study": self.study}
        yield from (word for flag, value in given.items() if value for word in (flag, value))
        yield from (word for name, value in self.chosen.items() for word in ("--set", f"{name}={value}"))
        yield from ("--into", str(self.into or "review"), *["--replace"] * self.replaces, *["--reduce"] * self.reduces)


def import_study(order: Order) -> tuple[str, Imported]:
    """Add a study to the package in `into`, making the package if there is none. Returns the study's name too."""
    if order.into is None:
        raise InputError("Name the package's folder with --into DIR. --preview shows the files and writes nothing.")
    root, study = order.into.parent if order.into.name == FILE_NAME else order.into, order.name
    with installing.drafting(root, study, replaces=order.replaces) as draft, _requested(order, draft) as request:
        former = former_study(root, study) if order.replaces else Former()
        if order.remote:
            if not order.reduces:
                raise InputError("--spark needs --reduce, since no row is to leave the cluster.")
            settle = partial(_settled, order, former)
            imported, resources = order.remote.draft(draft, study, order.method, order.recipe, settle)
        else:
            reader = _reader(order, request)
            try:
                imported, resources = _drafted(order, request, reader, draft, former)
            except ShapeError as error:
                assert isinstance(reader, table.TableReader)
                raise InputError(*error.messages, *reader.advice.shown(does_fit=False)) from None
        installing.install(draft, root, study, *former.outcome(resources))
    if former.entries:
        imported.notes.append("The study's claims and its own SQL are as they were.")
    return study, imported


def preview(order: Order) -> list[str]:
    """What the sources hold, and what importing them would do or why it would not. Nothing is written."""
    if order.remote:
        raise InputError("--preview shows cells, and with --spark none may leave the cluster.")
    order, said = narrowed(order) if order.sources else (order, [])
    with _trial(order) as (request, draft):
        reader, does_fit = _reader(order, request), True
        try:
            *notes, last = _drafted(order, request, reader, draft, Former())[0].notes
            said += [*notes, last.replace("Imported", "It would import", 1)]
        except InputError as error:
            if not isinstance(reader, table.TableReader):
                raise
            said += [f"As it stands, the import would stop: {message}" for message in error.messages]
            does_fit = False
        return [*said, *reader.advice.shown(does_fit=does_fit)] if isinstance(reader, table.TableReader) else said


def refusal(order: Order) -> InputError | None:
    """Why an import would stop, if it would. Nothing is written."""
    try:
        with _trial(order) as (request, draft):
            _drafted(order, request, _reader(order, request), draft, Former())
    except InputError as error:
        return error
    return None


def narrowed(order: Order) -> tuple[Order, list[str]]:
    """A folder that comes with no flags may hold anything, so the preview is of its likeliest files of results."""
    (folder, *others), is_plain = order.sources, order.kind is None and order.recipe == Recipe()
    if others or not is_plain or not folder.is_dir() or any(_log_importer(name).recognises(folder) for name in LOGS):
        return order, []
    from recompute.survey.choosing import likeliest

    start, said = likeliest(folder)
    if start is None:
        return order, said
    return replace(order, sources=[file.path for file in start.files], study=order.name, recipe=_begun(start)), said


def suggestion(start: "Start") -> Order | None:
    """The import that the preview would offer for these files, unless it has gaps. It has not been run."""
    recipe = replace(_begun(start), rows=start.rows)
    with _trial(Order([file.path for file in start.files], None, study="rows", recipe=recipe)) as (request, _):
        found = table.TableReader(request).advice.suggestion()
    return None if found.has_gaps else found.order(None)


def _begun(start: "Start") -> Recipe:
    return Recipe(lines=True, join=[file.path for file in start.references]) if start.references else Recipe()


@contextmanager
def _trial(order: Order) -> Iterator[tuple[Request, Path]]:
    """A request whose draft is thrown away."""
    with tempfile.TemporaryDirectory(prefix="recompute-") as folder:
        draft = Path(folder).resolve()
        with _requested(order, draft) as request:
            yield request, draft


@contextmanager
def _requested(order: Order, draft: Path) -> Iterator[Request]:
    responses = draft / "responses" / order.name
    outputs = [file for target in table_targets() for file in table_files(responses, target.name)]
    (draft / "scratch").mkdir()
    with closing(Bench(draft / "scratch", outputs)) as bench:
        yield Request(
            order.sources,
            order.name,
            order.method,
            order.recipe,
            bench,
            list(order.other_flags()),
            order.base,
            order.reduces,
            has_settings=bool(order.chosen),
        )


def _reader(order: Order, request: Request) -> table.TableReader | ModuleType:
    layouts = [layout for target in table_targets() for layout in target.declared.layouts]
    kind = KIN.get(order.kind or "", order.kind)
    flags = [flag[0] for flag in order.recipe.flags() if flag[0] != "--column"]
    if kind is None and not flags and not files.has_names(order.sources[0]):
        first = files.matches(order.sources[0], [])[0]
        kind = next((name for name in LOGS if _log_importer(name).recognises(first.path)), None)
    if kind in (None, "table", *layouts):
        return table.TableReader(request, kind if kind in layouts else None)
    if kind not in LOGS:
        raise InputError(f"There is no importer called {kind}. {suggest(str(kind), ['table', *LOGS, *KIN, *layouts])}")
    if flags:
        raise InputError(f"A log is read as it is, so leave out {flags[0]}. --from table reads it as any other JSON.")
    return _log_importer(kind)


def _log_importer(kind: str) -> ModuleType:
    return import_module(f"recompute.importers.{kind.replace('-', '_')}")


def _drafted(
    order: Order, request: Request, reader: table.TableReader | ModuleType, draft: Path, former: Former
) -> tuple[Imported, list[Entry]]:
    if isinstance(reader, ModuleType):
        paths = [match.path for source in order.sources for match in files.matches(source, [])]
        files.refuse_twice(paths)
        imported = reader.read(replace(request, sources=paths))
    else:
        imported = reader.imported()
    about = _settled(order, former, imported)
    return imported, draft_study(draft, request.study, imported, request.bench.open(), about, reduces=order.reduces)


def _settled(order: Order, former: Former, imported: Imported) -> dict[str, Any]:
    """Give the study the user's settings. Returns its licence and source."""
    chosen = dict(order.chosen)
    about = {"license": "notspecified"} | former.about
    about |= {name: str(chosen.pop(name)) for name in ("title", "license") if name in chosen}
    imported.title = about.get("title") or imported.title or f"Imported from {order.stem.name}"
    if not re.fullmatch(r"[\w.-]+", about["license"], re.ASCII):
        raise InputError("--set: license must be an identifier, such as CC-BY-4.0.")
    settings.apply_choices(imported, chosen)
    former.pass_on(imported)
    return about
