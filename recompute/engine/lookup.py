"""Finding a figure from a name that may leave keys out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from recompute import progress
from recompute.engine.figure import Figure, format_name
from recompute.errors import InputError, suggest


@dataclass(frozen=True)
class Counted:
    """A figure's name, as a figure with no value yet, and the inference that completes it."""

    blank: Figure
    infer: Callable[[], Figure]


class Lookup:
    """The figures of one metric."""

    def __init__(self, counted: Sequence[Counted], default_keys: Mapping[str, str]) -> None:
        self._blanks = [entry.blank for entry in counted]
        self._by_keys: dict[frozenset[tuple[str, str]], Counted] = {}
        self._values: dict[str, dict[str, None]] = {}
        for entry in counted:
            if self._by_keys.setdefault(frozenset(entry.blank.keys.items()), entry) is not entry:
                raise InputError(f"{entry.blank.definition.where}: more than one row for {entry.blank.name}.")
            for key, value in entry.blank.keys.items():
                self._values.setdefault(key, {})[value] = None
        self._shapes = sorted(
            {frozenset(blank.keys) for blank in self._blanks}, key=lambda keys: (len(keys), sorted(keys))
        )
        only = {key: next(iter(values)) for key, values in self._values.items() if len(values) == 1}
        self._implied = only | dict(default_keys)

    def figures(self) -> list[Figure]:
        figures: list[Figure] = []
        if self._blanks:
            with progress.step(self._blanks[0].definition.where, lambda: 100 * len(figures) / len(self._blanks)):
                figures.extend(entry.infer() for entry in self._by_keys.values())
        return figures

    def find(self, keys: Mapping[str, str]) -> Figure | None:
        """The figure with these keys and the fewest implied ones."""
        for shape in self._shapes:
            if keys.keys() <= shape <= keys.keys() | self._implied.keys():
                complete = frozenset((key, keys[key] if key in keys else self._implied[key]) for key in shape)
                if entry := self._by_keys.get(complete):
                    return entry.infer()
        return None

    def not_found(self, study: str, metric: str, keys: Mapping[str, str]) -> InputError:
        name = format_name(study, metric, keys)
        for key, value in keys.items():
            if key not in self._values:
                return InputError(f"{name}: {metric} has no key called {key}. {suggest(key, self._values)}")
            if value not in self._values[key]:
                return InputError(f"{name}: there is no {key} {value}. {suggest(value, self._values[key])}")
        if not self._blanks:
            return InputError(f"{name}: these rows give no figure of this kind.")
        nearest = sorted(self._blanks, key=lambda figure: (len(keys.items() - figure.keys.items()), len(figure.keys)))
        return InputError(f"{name}: these keys name no single figure. Try {' or '.join(f.name for f in nearest[:3])}.")
