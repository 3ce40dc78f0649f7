"""Strict reading of one table of study.toml, and the spelling of values for writing one."""

import difflib
import json
import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from harness.errors import InputError


def toml_string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


@dataclass(frozen=True)
class Settings:
    """A table's values. A getter without a default requires its key; use `key in settings` for optional ones."""

    values: Mapping[str, Any]
    file: str
    name: str = ""

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def error(self, message: str) -> InputError:
        return InputError(f"{self.file}{f', [{self.name}]' if self.name else ''}: {message}")

    def only(self, *keys: str) -> "Settings":
        """Refuse any other key: a misspelt cap must not pass for no cap."""
        for key in self.values:
            if key not in keys:
                close = difflib.get_close_matches(key, keys, n=1)
                hint = f"Did you mean {close[0]}?" if close else f"The settings are {', '.join(keys)}."
                raise self.error(f"{key} is not a setting. {hint}")
        return self

    def text(self, key: str, default: str | None = None, *, among: Collection[str] = ()) -> str:
        value: str = self._get(key, default, (str,), "text in quotes")
        if among and value not in among:
            raise self.error(f"{key} is {value!r}, but must be one of {', '.join(among)}.")
        return value

    def flag(self, key: str, default: bool | None = None) -> bool:
        return bool(self._get(key, default, (bool,), "true or false"))

    def integer(self, key: str, default: int | None = None, *, least: int = 0, most: float = math.inf) -> int:
        return int(self._within(key, self._get(key, default, (int,), "a whole number"), least, most))

    def number(self, key: str, default: float | None = None, *, least: float = 0, most: float = math.inf) -> float:
        return float(self._within(key, self._get(key, default, (int, float), "a number"), least, most))

    def texts(self, key: str, default: list[str] | None = None) -> list[str]:
        return self._list(key, default, (str,), "a list of texts in quotes")

    def numbers(self, key: str, *, least: float = 0, most: float = math.inf) -> list[float]:
        values = self._list(key, None, (int, float), "a list of numbers")
        return [float(self._within(key, value, least, most)) for value in values]

    def table(self, key: str) -> "Settings":
        """A nested table, empty when it is absent."""
        return self._child(key, self._get(key, {}, (dict,), "a table"))

    def tables(self, key: str) -> list["Settings"]:
        return [self._child(key, values) for values in self._list(key, [], (dict,), "a list of tables")]

    def _child(self, key: str, values: Mapping[str, Any]) -> "Settings":
        return Settings(values, self.file, f"{self.name}.{key}" if self.name else key)

    def _get(self, key: str, default: object, kinds: tuple[type, ...], expected: str) -> Any:
        value = self.values.get(key, default)
        if value is None:
            raise self.error(f"{key} is missing. It must be {expected}.")
        if type(value) not in kinds:
            raise self.error(f"{key} is {value!r}, but must be {expected}.")
        return value

    def _list(self, key: str, default: object, kinds: tuple[type, ...], expected: str) -> list[Any]:
        values: list[Any] = self._get(key, default, (list,), expected)
        if any(type(value) not in kinds for value in values):
            raise self.error(f"{key} is {values!r}, but must be {expected}.")
        return values

    def _within(self, key: str, value: float, least: float, most: float) -> float:
        if not (math.isfinite(value) and least <= value <= most):
            allowed = f"at least {least:,}" if most == math.inf else f"from {least:,} to {most:,}"
            raise self.error(f"{key} is {value}, but must be {allowed}.")
        return value
