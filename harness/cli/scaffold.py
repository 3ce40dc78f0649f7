"""Lays out the folder of a new study."""

import shutil
from pathlib import Path

from harness.protocols.drafts import Draft
from recompute.errors import InputError
from recompute.format.resources import protect_line_endings

GIT_IGNORE = "# Third-party text is not part of the package.\n/data/\n"


def check_vacant(root: Path) -> None:
    for taken in (*root.glob("corpus/*/study.toml"), *root.glob("journal/*.jsonl"), root / "datapackage.json"):
        if taken.exists():
            raise InputError(f"{taken} already exists. Start each study in a folder of its own.")


def write_draft(root: Path, name: str, draft: Draft) -> Path:
    """Returns the declaration's path. It is written last, so a failure leaves a folder that `init` still accepts."""
    corpus = root / "corpus" / name
    files: dict[Path, str | Path] = {root / "data" / path: source for path, source in draft.data.items()}
    files |= {corpus / path: content for path, content in draft.corpus.items()}
    if not (root / ".gitignore").exists():
        files[root / ".gitignore"] = GIT_IGNORE
    files[corpus / "study.toml"] = draft.declaration
    root.mkdir(parents=True, exist_ok=True)
    protect_line_endings(root)
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_bytes(content.encode())
        elif not (path.exists() and path.samefile(content)):
            shutil.copyfile(content, path)
    return corpus / "study.toml"
