"""What a study or a resource may be called. Its name is one in SQL too."""

import re

from recompute.errors import InputError

NAME = re.compile(r"[a-z][a-z0-9_]{0,99}")
# DuckDB has schemas or catalogs of these names.
RESERVED_STUDIES = ("main", "memory", "system", "temp", "information_schema", "pg_catalog")


def check_study_name(name: str, where: str) -> None:
    if not NAME.fullmatch(name) or name in RESERVED_STUDIES:
        raise InputError(
            f"{where}: {name!r} cannot name a study. Use lower-case letters, digits and _, starting with a letter: "
            f"at most 100 of them, and none of {', '.join(RESERVED_STUDIES)}."
        )


def study_name_like(text: str) -> str:
    """A usable name, from a file's or a folder's."""
    name = re.sub("[^a-z0-9]+", "_", text.lower())[:60].strip("_")
    return name if name[:1].isalpha() and name not in RESERVED_STUDIES else f"study_{name}".rstrip("_")
