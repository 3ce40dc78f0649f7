"""datapackage.json, read and checked so that nothing in it can point outside the package."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from recompute import limits
from recompute.errors import InputError, reading, suggest
from recompute.format.members import member, members
from recompute.format.names import NAME, check_study_name
from recompute.format.resources import FORMAT
from recompute.format.schema import Schema, parse_schema
from recompute.package.dialect import Dialect, parse_dialect
from recompute.package.files import read_json

FILE_NAME = "datapackage.json"
HASHES = ("md5", "sha1", "sha224", "sha256", "sha384", "sha512")
PROVENANCE = {
    "authors_rows": "the authors' rows",
    "reconstructed": "rows reconstructed from the authors' summary",
    "published_counts": "published counts",
    "own_run": "the package's own run",
    "imported": "imported rows",
    "reduced": "reduced rows",
    "declared": "the declaration",
}


@dataclass(frozen=True)
class Resource:
    study: str
    name: str
    path: str
    file: Path
    hash: str | None
    provenance: str
    schema: Schema | None
    part_of: str
    dialect: Dialect
    is_registered: bool

    @property
    def is_claims(self) -> bool:
        return self.name == "claims"

    @property
    def is_parquet(self) -> bool:
        return self.path.lower().endswith(".parquet")


@dataclass(frozen=True)
class Descriptor:
    file: Path
    source: dict[str, Any]
    studies: tuple[str, ...]
    resources: tuple[Resource, ...]

    @property
    def root(self) -> Path:
        return self.file.parent

    def resources_of(self, study: str) -> dict[str, Resource]:
        if study not in self.studies:
            raise InputError(f"{self.file} has no study called {study}. {suggest(study, self.studies)}")
        return {resource.name: resource for resource in self.resources if resource.study == study}


def read_descriptor(package: Path) -> Descriptor:
    with reading(package):
        file = package / FILE_NAME if package.is_dir() else package
        if not file.is_file():
            raise InputError(f"{file}: no such file. `recompute example DIR` and `recompute import` make a package.")
        if not file.resolve().is_relative_to(file.parent.resolve()):
            raise InputError(f"{file}: a link that leads out of the package.")
    source = read_json(file, limits.DESCRIPTOR_BYTES)
    if not isinstance(source, dict) or "recompute" not in source:
        raise InputError(f"{file}: no `recompute` property, so this is not a package of studies.")
    _check_nesting(source, file)
    studies = _studies(member(source, "recompute", dict, str(file)), str(file))
    resources = tuple(_resource(entry, file, studies) for entry in members(source, "resources", dict, str(file)))
    for name, uses in Counter(f"{resource.study}.{resource.name}" for resource in resources).items():
        if uses > 1:
            raise InputError(f"{file}: two resources are called {name}.")
    return Descriptor(file, source, studies, resources)


def _check_nesting(source: dict[str, Any], file: Path) -> None:
    level: list[Any] = [source]
    for _ in range(limits.DESCRIPTOR_NESTING):
        children = (child for node in level for child in (node.values() if isinstance(node, dict) else node))
        level = [child for child in children if isinstance(child, dict | list)]
    if level:
        raise InputError(f"{file}: nested more than {limits.DESCRIPTOR_NESTING} levels deep.")


def _studies(header: dict[str, Any], where: str) -> tuple[str, ...]:
    if not 1 <= (version := member(header, "format", int, where)) <= FORMAT:
        raise InputError(f"{where}: format {version}, and this release reads up to {FORMAT}. Upgrade recompute-kit.")
    studies = tuple(dict.fromkeys(members(header, "studies", str, where)))
    for study in studies:
        check_study_name(study, where)
    return studies


def _resource(source: dict[str, Any], descriptor: Path, studies: tuple[str, ...]) -> Resource:
    full_name = member(source, "name", str, f"{descriptor}, a resource")
    where = f"{descriptor}, resource {full_name}"
    study, _, name = full_name.partition(".")
    if study not in studies or not NAME.fullmatch(name):
        raise InputError(f"{where}: the name must be a listed study, a dot, then lower-case letters, digits and _.")
    provenance = member(source, "provenance", str, where, "declared" if name == "claims" else ...)
    if provenance not in PROVENANCE:
        raise InputError(f"{where}: no provenance is called {provenance}. {suggest(provenance, PROVENANCE)}")
    path = member(source, "path", str, where)
    schema = None if name == "claims" else member(source, "schema", dict, where, None)
    return Resource(
        study=study,
        name=name,
        path=path,
        file=file_inside(descriptor.parent, path, where),
        hash=_hash(member(source, "hash", str, where, ""), where),
        provenance=provenance,
        schema=None if schema is None else parse_schema(schema, where),
        part_of=member(source, "partOf", str, where, full_name).removeprefix(f"{study}."),
        dialect=Dialect() if schema is None else parse_dialect(source, where),
        is_registered=member(source, "registered", bool, where, False),
    )


def _hash(given: str, where: str) -> str | None:
    """As `algorithm:hex`. The standard takes a bare hash for MD5."""
    algorithm, _, digest = given.lower().rpartition(":")
    if algorithm and algorithm not in HASHES:
        raise InputError(f"{where}: a hash by {algorithm} is not supported. {suggest(algorithm, HASHES)}")
    return f"{algorithm or 'md5'}:{digest}" if digest else None


def file_inside(root: Path, path: str, where: str) -> Path:
    if not path.isprintable() or re.search(r"^$|^[/~]|[\\:*?\[\]{}]|(^|/)\.\.(/|$)", path):
        raise InputError(f"{where}: the path {path!r} must be relative, without `..`, a scheme or a wildcard.")
    try:
        file = (root / path).resolve()
        is_special = file.exists() and not file.is_file()
    except (OSError, RuntimeError):
        raise InputError(f"{where}: the path {path!r} cannot be followed.") from None
    if not file.is_relative_to(root.resolve()):
        raise InputError(f"{where}: {path} is a link that leads out of the package.")
    if is_special:
        raise InputError(f"{where}: {path} is not a regular file.")
    return file
