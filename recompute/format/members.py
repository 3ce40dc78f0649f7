"""Members of a JSON object, refused unless they are of the expected kind."""

from typing import Any

from recompute.errors import InputError


def member(parent: dict[str, Any], key: str, kind: type | tuple[type, ...], where: str, default: Any = ...) -> Any:
    """A member of a JSON object, refused unless it is of the expected kind."""
    if key not in parent:
        if default is ...:
            raise InputError(f"{where}: `{key}` is missing.")
        return default
    if not isinstance(parent[key], kind):
        names = {str: "text", list: "a list", dict: "an object", bool: "true or false", int: "a number"}
        raise InputError(f"{where}: `{key}` must be {names[kind[0] if isinstance(kind, tuple) else kind]}.")
    return parent[key]


def members(parent: dict[str, Any], key: str, kind: type, where: str, default: Any = ...) -> list[Any]:
    """A list whose entries are all of one kind."""
    return [
        member({key: entry}, key, kind, f"{where}, in a list") for entry in member(parent, key, list, where, default)
    ]
