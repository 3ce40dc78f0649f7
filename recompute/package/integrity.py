"""Hashes: checking them, and sealing a package again."""

import hashlib
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from recompute import progress
from recompute.errors import InputError, reading
from recompute.format import resources
from recompute.format.names import NAME
from recompute.limits import MIB
from recompute.package.descriptor import Descriptor, Resource, file_inside
from recompute.package.files import replacing


def file_hash(file: Path, algorithm: str = "sha256") -> str:
    with progress.step(f"hashing {file.name}"):
        return resources.file_hash(file, algorithm)


def broken_seal(resource: Resource) -> str | None:
    """Why the file is not the one that was sealed, if it is not."""
    algorithm = (resource.hash or "sha256").partition(":")[0]
    with reading(resource.path):
        found = file_hash(resource.file, algorithm)
        if found == resource.hash:
            return None
        if resource.hash is None:
            return f"{resource.path} has no hash. `recompute seal` records one."
        if not resource.is_parquet and any(
            _hash_with(resource.file, algorithm, end) == resource.hash for end in (_unix, _windows)
        ):
            return (
                f"{resource.path} is not the file that was sealed: only its line endings differ. "
                "Mark the data `-text` in .gitattributes and check it out again."
            )
    return (
        f"{resource.path} is not the file that was sealed: its hash is {found[:19]}…, not {resource.hash[:19]}…. "
        "If the change is deliberate, run `recompute seal`."
    )


def sha256_of(resource: Resource) -> str:
    """The hash that a registration holds, whichever the descriptor has."""
    if resource.hash is None or resource.hash.startswith("sha256:"):
        return resource.hash or ""
    with reading(resource.path):
        return file_hash(resource.file)


def seal(descriptor: Descriptor) -> list[str]:
    """Record every file's present hash, list SQL files that are new and drop those that are gone.

    Returns the paths that changed.
    """
    added = list(_new_sql_files(descriptor))
    changed, kept = [entry["path"] for entry in added], []
    for resource, entry in zip(descriptor.resources, descriptor.source["resources"], strict=True):
        if resource.path.endswith(".sql") and not resource.file.exists():
            changed.append(resource.path)
            continue
        kept.append(entry)
        if resource.is_claims:
            continue
        with reading(resource.path):
            found = file_hash(resource.file)
            if found != resource.hash:
                changed.append(resource.path)
                entry["hash"] = found
                if "bytes" in entry:
                    entry["bytes"] = resource.file.stat().st_size
    if changed:
        write_descriptor(descriptor.file, descriptor.source | {"resources": kept + added})
    return changed


def _new_sql_files(descriptor: Descriptor) -> Iterator[dict[str, Any]]:
    """SQL in a folder beside a declaration, such as figures/, takes the declaration's licence and source."""
    listed = {resource.file for resource in descriptor.resources}
    names = {entry["name"] for entry in descriptor.source["resources"]}
    for resource, entry in zip(descriptor.resources, descriptor.source["resources"], strict=True):
        beside = (descriptor.root / resource.path).parent.glob("*/*.sql") if resource.name == "declaration" else ()
        for file in sorted(beside):
            if file.resolve() in listed:
                continue
            path = file.relative_to(descriptor.root).as_posix()
            name = re.sub("[^a-z0-9]+", "_", f"{file.parent.name.removesuffix('s')}_{file.stem}".lower())
            if not NAME.fullmatch(name) or f"{resource.study}.{name}" in names:
                raise InputError(f"{path}: no resource can be named for it. Give the file another name.")
            names.add(f"{resource.study}.{name}")
            with reading(path):
                digest = file_hash(file_inside(descriptor.root, path, path))
            yield {
                "name": f"{resource.study}.{name}",
                "path": path,
                "format": "sql",
                "hash": digest,
                "provenance": "declared",
                **{key: entry[key] for key in ("licenses", "sources") if key in entry},
            }


def write_descriptor(file: Path, source: dict[str, Any]) -> None:
    with reading(file), replacing(file) as draft:
        draft.write_text(resources.descriptor_text(source), encoding="utf-8", errors="backslashreplace", newline="\n")


def _unix(block: bytes) -> bytes:
    return block.replace(b"\r\n", b"\n")


def _windows(block: bytes) -> bytes:
    return _unix(block).replace(b"\n", b"\r\n")


def _hash_with(file: Path, algorithm: str, line_ends: Callable[[bytes], bytes]) -> str:
    digest = hashlib.new(algorithm)
    with file.open("rb") as stream:
        while block := stream.read(MIB):
            digest.update(line_ends(block + stream.read(1) if block.endswith(b"\r") else block))
    return f"{algorithm}:{digest.hexdigest()}"
