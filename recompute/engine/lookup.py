"""Finding a figure from a name that may leave keys out."""

from collections.abc import Mapping, Sequence

from recompute.engine.figure import Figure, format_name
from recompute.errors import InputError, suggest


class Lookup:
    """The figures of one metric."""

    def __init__(self, figures: Sequence[Figure], default_keys: Mapping[str, str]) -> None:
        self.figures = figures
        self._by_keys = {frozenset(figure.keys.items()): figure for figure in figures}
        self._shapes = sorted(
            {frozenset(figure.keys) for figure in figures}, key=lambda shape: (len(shape), sorted(shape))
        )
        self._values: dict[str, dict[str, None]] = {}
        for figure in figures:
            for key, value in figure.keys.items():
                self._values.setdefault(key, {})[value] = None
        only = {key: next(iter(values)) for key, values in self._values.items() if len(values) == 1}
        self._implied = only | dict(default_keys)

    def find(self, keys: Mapping[str, str]) -> Figure | None:
        """The figure with these keys and the fewest implied ones."""
        for shape in self._shapes:
            if keys.keys() <= shape <= keys.keys() | self._implied.keys():
                complete = frozenset((key, keys[key] if key in keys else self._implied[key]) for key in shape)
                if figure := self._by_keys.get(complete):
                    return figure
        return None

    def not_found(self, study: str, metric: str, keys: Mapping[str, str]) -> InputError:
        name = format_name(study, metric, keys)
        for key, value in keys.items():
            if key not in self._values:
                return InputError(f"{name}: {metric} has no key called {key}. {suggest(key, self._values)}")
            if value not in self._values[key]:
                return InputError(f"{name}: there is no {key} {value}. {suggest(value, self._values[key])}")
        if not self.figures:
            return InputError(f"{name}: these rows give no figure of this kind.")
        nearest = sorted(self.figures, key=lambda figure: (len(keys.items() - figure.keys.items()), len(figure.keys)))
        return InputError(f"{name}: these keys name no single figure. Try {' or '.join(f.name for f in nearest[:3])}.")
