"""study.toml: a study's methods and their settings."""

import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from recompute import limits
from recompute.errors import InputError, excerpt, reading, suggest
from recompute.package.descriptor import Resource
from recompute.package.files import member, members, read_text


@dataclass(frozen=True)
class Setting:
    """One setting of a method. A `list` holds numbers; a `dict` holds texts, under the keys in `choices`."""

    kind: type
    description: str
    default: Any = None
    minimum: float = 0
    maximum: float = 2**63 - 1
    choices: tuple[str, ...] = ()

    def accepts(self, value: Any) -> bool:
        if self.kind is list:
            return isinstance(value, list) and 0 < len(value) <= limits.CUTS and all(map(self._in_range, value))
        if self.kind is dict:
            return isinstance(value, dict) and all(k in self.choices and isinstance(v, str) for k, v in value.items())
        if self.kind in (int, float):
            return self._in_range(value) and isinstance(value, int | self.kind)
        return isinstance(value, self.kind) and (not self.choices or value in self.choices)

    @property
    def expectation(self) -> str:
        span = f"from {self.minimum:,.10g}" + (f" to {self.maximum:,.10g}" if self.maximum < 2**62 else " up")
        return {
            list: f"a list of 1 to {limits.CUTS} numbers {span}",
            dict: f"a table of texts, with keys among {', '.join(self.choices)}",
            int: f"a whole number {span}",
            float: f"a number {span}",
            bool: "true or false",
            str: f"one of {', '.join(self.choices)}" if self.choices else "text",
        }[self.kind]

    def _in_range(self, value: Any) -> bool:
        return type(value) in (int, float) and self.minimum <= value <= self.maximum and math.isfinite(value)


@dataclass(frozen=True)
class Declaration:
    path: str
    title: str
    source: str
    methods: tuple[str, ...]
    limits: tuple[str, ...]
    content: dict[str, Any]

    def settings(self, method: str, known: Mapping[str, Setting]) -> dict[str, Any]:
        return check_settings(member(self.content, method, dict, self.path, {}), known, f"{self.path}, [{method}]")


def read_declaration(resource: Resource) -> Declaration:
    text = read_text(resource.file, limits.DECLARATION_BYTES, resource.path)
    with reading(resource.path):
        try:
            content = tomllib.loads(text)
        except ValueError as error:
            raise InputError(f"{resource.path}: not valid TOML. {error}.") from None
    return Declaration(
        path=resource.path,
        title=member(content, "title", str, resource.path, resource.study),
        source=member(content, "source", str, resource.path, ""),
        methods=tuple(dict.fromkeys(members(content, "methods", str, resource.path))),
        limits=tuple(members(content, "limits", str, resource.path, [])),
        content=content,
    )


def check_settings(given: Mapping[str, Any], known: Mapping[str, Setting], where: str) -> dict[str, Any]:
    """Every known setting, as given or by default."""
    problems = []
    for name, value in given.items():
        if name not in known:
            problems.append(f"{where}: no setting is called {name}. {suggest(name, known, most=20)}")
        elif not known[name].accepts(value):
            problems.append(f"{where}: {name} is {excerpt(repr(value))}; it must be {known[name].expectation}.")
    if problems:
        raise InputError(*problems)
    return {name: given.get(name, setting.default) for name, setting in known.items()}
