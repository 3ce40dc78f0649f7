"""The commands and their options."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from harness.cli import phases, scaffold
from harness.cli.status import frozen_lines, next_steps, not_frozen, status_lines
from harness.console import printable, say
from harness.package.writer import write_package
from harness.protocols.drafts import InitOptions
from harness.protocols.protocol import PROTOCOLS, load_protocol, protocol_class
from harness.providers.apis import APIS
from harness.sending.contract import contract_report
from harness.server.backends import DEFAULT_MODEL, DEFAULT_PORT
from harness.study import registration
from harness.study.declaration import load_study
from harness.study.workspace import open_workspace
from recompute.errors import InputError
from recompute.format.names import check_study_name, study_name_like

app = typer.Typer(
    help="Pre-register, run and resume a study on a real model. Start with: harness init questions quiz",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # They print local variables, and one of those may be a key.
    rich_markup_mode=None,
)
Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The study's folder.")]


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line))


@app.command()
def init(
    protocol: Annotated[str, typer.Argument(help=f"One of {', '.join(PROTOCOLS)}.")],
    folder: Folder,
    items: Annotated[
        list[str] | None,
        typer.Option(metavar="SOURCE", help="A file of items, or a data set as NAME or NAME=FOLDER. Repeatable."),
    ] = None,
    model: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="The model to pin, as [API:]NAME[@URL]. Repeatable, except for replay."),
    ] = None,
    api: Annotated[str | None, typer.Option(metavar="NAME", help=f"One of {', '.join(APIS)}.")] = None,
    base_url: Annotated[str | None, typer.Option(metavar="URL", help="Where the model is served.")] = None,
    study: Annotated[str | None, typer.Option(metavar="NAME", help="The study's name; by default DIR's.")] = None,
    judge: Annotated[
        str | None, typer.Option(metavar="NAME", help="For questions: a model that judges the replies, as --model.")
    ] = None,
    key_env: Annotated[
        str | None, typer.Option(metavar="NAME", help="The variable that holds the key for --base-url.")
    ] = None,
) -> None:
    """Write a study.toml to edit, and its items."""
    if protocol not in PROTOCOLS:
        raise InputError(f"There is no protocol {protocol}. Choose one of {', '.join(PROTOCOLS)}.")
    if judge is not None and protocol != "questions":
        raise InputError("--judge is for the protocol questions.")
    scaffold.check_vacant(folder)
    name = study_name_like(folder.resolve().name) if study is None else study
    check_study_name(name, "--study")
    draft = protocol_class(protocol).init(InitOptions(name, items or (), model or (), api, base_url, judge, key_env))
    _print([f"Wrote {scaffold.write_draft(folder, name, draft)}", f"Read it, then: harness freeze {folder}"])


@app.command()
def freeze(folder: Folder) -> None:
    """Fix the declaration before any call. Without calibration, seal the corpus too."""
    with open_workspace(folder, may_be_new=True) as work:
        if work.journal.registrations:
            work.require_unedited()
            say(f"Already frozen at {work.journal.registrations[0].recorded_at}.")
        registration.freeze(work)
        write_package(work, work.corpus())
        for warning in work.protocol.warnings():
            say(warning)
        _print(frozen_lines(work))


@app.command()
def check(folder: Folder) -> None:
    """Send a few serial calls, and report what the provider returns."""
    with open_workspace(folder) as work:
        results = phases.check(work)
        _print(contract_report(results, work.protocol.cuts))
    if any(outcome.status != "ok" for _, outcome in results):
        raise typer.Exit(1)


@app.command()
def calibrate(folder: Folder) -> None:
    """Score the pool once, keep the items beside each cut, and seal the corpus."""
    with open_workspace(folder) as work:
        phases.calibrate(work)
        _print([f"corpus {work.journal.registrations[-1].corpus_digest}", *next_steps(work)])


@app.command()
def run(
    folder: Folder,
    max_calls: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Send at most N calls now. 0 only writes the package.")
    ] = None,
) -> None:
    """Send the planned calls that have not been sent, and write the package."""
    with open_workspace(folder) as work:
        phases.run(work, max_calls)
        _print(status_lines(work))


@app.command()
def amend(folder: Folder, note: Annotated[str, typer.Option(help="What changed and why. It is published.")]) -> None:
    """Record an edit to a frozen study as a dated addendum."""
    with open_workspace(folder) as work:
        registration.amend(work, note)
        write_package(work, work.corpus())
        _print(status_lines(work))


@app.command()
def status(folder: Folder) -> None:
    """Show the registrations, calls, failures and spend. Changes nothing."""
    study = load_study(folder)
    if not study.journal.exists() and not study.responses.exists():
        load_protocol(study)
        _print([f"{study.name}: {study.title}", *not_frozen(study)])
        return
    with open_workspace(folder, writable=False, may_be_new=True) as work:
        _print(status_lines(work))


@app.command()
def serve(
    model: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help=f"A model to serve; by default {DEFAULT_MODEL}. Repeatable."),
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = DEFAULT_PORT,
    threads: Annotated[int, typer.Option(min=1, help="Processor threads for the model.")] = 1,
) -> None:
    """Serve real local models on loopback, speaking /v1/systemone."""
    from harness.server.http import serve_forever

    serve_forever(model or [DEFAULT_MODEL], port, threads)
