"""The SELECT that gives chosen groups of a family's rows their names, for an ordinary import to run."""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from recompute.engine.database import identifier, literal
from recompute.format import answers
from recompute.importers.files import short_names
from recompute.repository.grid import Grouping
from recompute.survey.family import FALSE, TRUE, Family, FamilyColumn, Formula, RowKey
from recompute.survey.predictions import JOINED, RULES, Pairing
from recompute.survey.reading import LAST

_OPERATORS = {"-": "({} - {})", "=": "coalesce({} = {}, false)::double", "and": "({} * {})", "not": "(1 - {})"}


class Rescaling(NamedTuple):
    times: float = 1
    plus: float = 0

    def of(self, expression: str) -> str:
        shift = f" {'-' if self.plus < 0 else '+'} {abs(self.plus):g}" if self.plus else ""
        return expression + f" * {self.times:g}" * (self.times != 1) + shift


@dataclass(frozen=True)
class NamedRows:
    """The rows of one group, under a name: with the column that is their score, or those that are predictions."""

    system: str
    grouping: Grouping
    group: int
    column: FamilyColumn | None = None
    pairing: Pairing | None = None
    # What the score is divided by, where the file holds percentages.
    divisor: float = 1
    rescaling: Rescaling = Rescaling()  # noqa: RUF009

    @property
    def conditions(self) -> dict[RowKey, Any]:
        return self.grouping.conditions(self.group)

    @property
    def scorer(self) -> str:
        assert self.column
        return self.scaled(self.column.name)

    def scaled(self, expression: str) -> str:
        rescaled = self.rescaling.of(expression)
        if self.divisor == 1:
            return rescaled
        return f"({rescaled}) / {self.divisor:g}" if self.rescaling.plus else f"{rescaled} / {self.divisor:g}"


def files_of(series: Sequence[NamedRows]) -> list[int]:
    return sorted({place for each in series for place in each.grouping.files(each.group)})


def select(family: Family, series: Sequence[NamedRows]) -> str:
    keys = _choosing_keys(family, series)
    titles = ["system", "scorer" if series[0].column else "reading", "file", *keys]
    columns = ["chosen.system", *_identity(family, series), *_measures(series)]
    lines = [
        f"with chosen({', '.join(titles)}) as (values",
        ",\n".join(f"    ({', '.join(row)})" for row in _chosen(family, series, keys.values())),
        ")\nselect",
        ",\n".join(f"    {column}" for column in columns),
        "from source",
    ]
    if family.joined:
        ours, theirs = map(identifier, family.on)
        lines.append(f"join joined on source.{ours}::varchar = joined.{theirs}::varchar")
    lines.append("join chosen on " + "\n    and ".join(_tests(series, keys)))
    # A join gives its rows in any order, and the package must have the same bytes on every run.
    return "\n".join([*lines, f"order by source._file, source._row, chosen.system, chosen.{titles[1]}\n"])


def _choosing_keys(family: Family, series: Sequence[NamedRows]) -> dict[str, RowKey]:
    """By their titles in the SELECT. A column that only the family's other files have chooses nothing here."""
    places, keys = set(files_of(series)), dict.fromkeys(key for each in series for key in each.conditions)
    held = (key for key in keys if not key.column or not places.isdisjoint(family.file_of[key.column.rows].tolist()))
    return {f"key_{number}": key for number, key in enumerate(held, 1)}


def _chosen(family: Family, series: Sequence[NamedRows], keys: Collection[RowKey]) -> Iterator[list[str]]:
    """A row for each file of each series."""
    places = files_of(series)
    names = dict(zip(places, short_names([family.files[place].path for place in places]), strict=True))
    for each in series:
        values = [_wanted(each.conditions, key) for key in keys]
        for place in each.grouping.files(each.group):
            yield [*map(literal, (each.system, _measure_name(each), names[place])), *values]


def _tests(series: Sequence[NamedRows], keys: dict[str, RowKey]) -> Iterator[str]:
    yield "source._file = chosen.file"
    for title, key in keys.items():
        test = f"coalesce({_key_sql(key)}, '') = chosen.{title}"
        yield test if all(key in each.conditions for each in series) else f"(chosen.{title} is null or {test})"


def _measure_name(series: NamedRows) -> str:
    return series.pairing.name if series.pairing else series.scorer


def _wanted(conditions: dict[RowKey, Any], key: RowKey) -> str:
    """Null where any value will do."""
    if key not in conditions:
        return "null"
    return literal("" if conditions[key] is None else str(conditions[key]))


def _key_sql(key: RowKey) -> str:
    if key.column is None:
        return "source._row::varchar"
    return f"{number_sql(key.column) if key.column.is_measure else _cell(key.column)}::varchar"


def _cell(column: FamilyColumn) -> str:
    if LAST in column.path[1:2]:
        steps = "".join(f".{json.dumps(key, ensure_ascii=False)}" for key in column.path[2:])
        return f"json_extract_string(source.{identifier(column.path[0])}, {literal(f'$[#-1]{steps}')})"
    if len(column.path) > 1:
        pointer = "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in column.path[1:])
        return f"json_extract_string(source.{identifier(column.path[0])}, {literal(pointer)})"
    table = "joined" if column.name.startswith(JOINED) else "source"
    return f"{table}.{identifier(column.path[0] if column.path else column.name.removeprefix(JOINED))}"


def number_sql(column: FamilyColumn) -> str:
    if column.formula:
        return _formula_sql(column.formula)
    cell = _cell(column)
    if column.kind == "truth" and {str(value).lower() for value in column.values} - {"true", "false", "none", ""}:
        word = f"lower({cell}::varchar)"
        return f"(case when {word} in {(*TRUE, '1')} then 1 when {word} in {(*FALSE, '0')} then 0 end)::double"
    if column.kind == "truth":
        return f"try_cast({cell} as boolean)::double"
    if any(isinstance(value, str) and value.endswith("%") for value in column.values):
        cell = f"rtrim({cell}::varchar, '%')"
    return f"try_cast({cell} as double)"


def _formula_sql(formula: Formula) -> str:
    operator, operands, _ = formula
    are_texts = not all(column.is_measure for column in operands)
    return _OPERATORS[operator].format(*(f"{_cell(c)}::varchar" if are_texts else number_sql(c) for c in operands))


def _measures(series: Sequence[NamedRows]) -> Iterator[str]:
    def by(title: str, cases: dict[str, str], name: str) -> str:
        if len(set(cases.values())) == 1:
            return f"{next(iter(cases.values()))} as {name}"
        whens = "".join(f"\n        when {literal(value)} then {sql}" for value, sql in cases.items())
        return f"case chosen.{title}{whens}\n    end as {name}"

    if series[0].column:
        scores = {s.scorer: s.scaled(number_sql(s.column)) for s in series if s.column}
        yield from ("chosen.scorer", by("scorer", scores, "score"))
    pairings = {each.pairing.name: each.pairing for each in series if each.pairing}
    for role in ("prediction", "gold", "probability"):
        columns = {name: column for name, pairing in pairings.items() if (column := getattr(pairing, role))}
        if columns:
            cases = {name: _answer_sql(pairings[name], column) for name, column in columns.items()}
            if role != "probability" and len(set(cases.values())) > 1:
                # One column may hold numbers and another text, which a `case` cannot mix.
                are_lists = all(pairing.gold.kind == "list" for pairing in pairings.values())
                cases = {name: f"({sql})::varchar{'[]' * are_lists}" for name, sql in cases.items()}
            yield by("reading", cases, role)


def _answer_sql(pairing: Pairing, column: FamilyColumn) -> str:
    """Of a list of replies, the first."""
    cell = _cell(column)
    if column is pairing.prediction and column.kind == "list" and pairing.gold.kind != "list":
        cell += "[1]"
    if pairing.rule and column is not pairing.probability:
        return answers.expanded(RULES[pairing.rule][column is pairing.gold].format(f"{cell}::varchar"))
    return cell


def _identity(family: Family, series: Sequence[NamedRows]) -> Iterator[str]:
    """Each row is an item of its own, in its run if every series has several."""
    groups = [each.grouping.rows(each.group) for each in series]
    runs = [(family.key(column).codes, f"{_cell(column)}::varchar") for column in family.playing("run")[:1]]
    if any(key.name == "file, over its runs" for each in series for key in each.grouping.keys):
        runs.append((family.file_of, "source._file"))
    run = next(((codes, sql) for codes, sql in runs if all(1 < len(set(codes[r])) < len(r) for r in groups)), None)
    # An item has one gold, so each column of golds has items of its own.
    has_golds = len({each.pairing.gold for each in series if each.pairing}) > 1
    yield "chosen.reading || ':' || " * has_golds + "source._file || ':' || source._row as item"
    if run:
        yield f"{run[1]} as epoch"
