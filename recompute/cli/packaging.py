"""The commands that write a package."""

from pathlib import Path
from typing import Annotated

import typer

from recompute.cli.common import HERE, PackageArgument
from recompute.output.terminal import console, paragraph, say
from recompute.package import integrity
from recompute.package.descriptor import read_descriptor
from recompute.package.example import copy_example

app = typer.Typer()


@app.command()
def example(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")]) -> None:
    """Copy the package that ships with the kit."""
    copy_example(folder)
    say(f"Wrote {folder}. Next: recompute audit {folder}")


@app.command()
def seal(package: PackageArgument = HERE) -> None:
    """Hash every file again, after a deliberate change."""
    changed = integrity.seal(read_descriptor(package))
    for line in [f"Sealed again: {path}" for path in changed] or ["Every file is as it was sealed."]:
        paragraph(console(), line)
