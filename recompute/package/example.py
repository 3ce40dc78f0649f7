"""The package that ships with the kit."""

import shutil
from pathlib import Path

from recompute.errors import InputError, reading
from recompute.format.resources import protect_line_endings
from recompute.package.descriptor import FILE_NAME, Descriptor, read_descriptor


def shipped_descriptor() -> Descriptor:
    kit = Path(__file__).parents[1]
    # A wheel carries it inside the kit; a checkout has it at its root.
    return read_descriptor(kit / "shipped" if (kit / "shipped").is_dir() else kit.parent)


def require_empty(target: Path) -> None:
    if target.exists() and any(target.iterdir()):
        raise InputError(f"{target}: the folder is not empty.")


def copy_example(target: Path) -> None:
    descriptor = shipped_descriptor()
    with reading(target):
        require_empty(target)
        for path in ("NOTICE.md", *(resource.path for resource in descriptor.resources), FILE_NAME):
            (target / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(descriptor.root / path, target / path)
        protect_line_endings(target)
