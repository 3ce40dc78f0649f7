"""`--replace`: what a study keeps when its rows are imported again."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from recompute.engine import origin
from recompute.errors import InputError
from recompute.format.resources import Entry
from recompute.importers.imported import Imported
from recompute.methods import METHODS
from recompute.package.declaration import read_declaration
from recompute.package.descriptor import FILE_NAME, read_descriptor

REPLACEABLE = ("imported", "reduced", "published_counts", "declared")


@dataclass
class Former:
    """The study that is there, if one is."""

    entries: list[Entry] = field(default_factory=list)
    # The user's own part of the declaration: `title`, `source` and `license`, then each method's settings.
    about: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, dict[str, Any]] = field(default_factory=dict)
    limits: list[str] = field(default_factory=list)

    def pass_on(self, imported: Imported) -> None:
        known = METHODS[imported.method].settings
        own = {name: value for name, value in self.settings.get(imported.method, {}).items() if name in known}
        if own := {name: value for name, value in own.items() if name not in imported.settings}:
            imported.settings |= own
            imported.notes.append(f"Kept the study's settings of {', '.join(own)}. --set changes one.")
        imported.limits += [limit for limit in self.limits if limit not in imported.limits]

    def outcome(self, resources: list[Entry]) -> tuple[list[Entry], list[Entry], list[str]]:
        """The new resources to install, the former ones to keep, and the paths to remove."""
        names = {entry["name"] for entry in resources}
        kept, gone = [], []
        for entry in self.entries:
            name = entry["name"].partition(".")[2]
            is_imported = entry.get("provenance", "declared") != "declared" or name.partition("_")[0] == origin.RESOURCE
            if name == "claims" or not (is_imported or entry["name"] in names):
                kept.append(entry)
            else:
                gone.append(entry["path"])
        return [entry for entry in resources if entry["name"] not in {old["name"] for old in kept}], kept, gone


def former_study(root: Path, study: str) -> Former:
    if not (root / FILE_NAME).exists() or study not in (descriptor := read_descriptor(root)).studies:
        return Former()
    resources = descriptor.resources_of(study)
    if "declaration" not in resources or any(r.provenance not in REPLACEABLE for r in resources.values()):
        raise InputError(f"--replace: the rows of {study} were not imported, so importing cannot bring them back.")
    declaration = read_declaration(resources["declaration"])
    entries = [entry for entry in descriptor.source["resources"] if entry["name"].startswith(f"{study}.")]
    inferred = record.inferred if (record := origin.read_origin(resources)) else {}
    about = {"source": declaration.source}
    about |= {} if declaration.title.startswith("Imported from ") else {"title": declaration.title}
    with suppress(LookupError, TypeError):
        about["license"] = str(entries[0]["licenses"][0]["name"])
    settings = {
        method: {name: value for name, value in table.items() if name != "factors" and inferred.get(name) != value}
        for method, table in declaration.content.items()
        if method in declaration.methods
    }
    return Former(entries, about, settings, list(declaration.limits))
