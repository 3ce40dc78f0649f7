"""The import's flags as one SELECT over a table or a Parquet path that only the cluster reads."""

import re
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass

from recompute.engine.database import identifier, literal
from recompute.errors import InputError, excerpt, listing, suggest
from recompute.importers.recipe import Recipe
from recompute.importers.reducing.expressions import expression
from recompute.importers.reducing.translation import is_constant
from recompute.importers.table import matching
from recompute.importers.table.mapping import MILLISECONDS
from recompute.importers.targets import TargetTable, own_name, targets
from recompute.tabular.sheet import plain_name

FLAGS = ("--column", "--derive", "--where", "--score", "--by")
SOURCE = "source_rows"


@dataclass(frozen=True)
class Selected:
    target: TargetTable
    sql: str
    # What the user calls each of our columns.
    titles: dict[str, str]
    # The expression behind each of the values that the flags compute.
    derived: dict[str, str]
    # For a scorer, or "" for every row, why its values are none of the source's.
    constants: dict[str, str]
    factors: list[str]


def check_flags(recipe: Recipe) -> None:
    for flag, *_ in recipe.flags():
        if flag not in FLAGS:
            raise InputError(f"{flag} does not run on Spark, which takes {listing(FLAGS)}. Make a view that does it.")


def select(columns: Mapping[str, str], path: str, method: str | None, recipe: Recipe) -> Selected:
    """`columns` are the source's, with their types."""
    known = {plain_name(name): name for name in columns}
    by = {own_name(name): theirs or name for name, _, theirs in (entry.partition("=") for entry in recipe.by)}
    derive = {own_name(name): text for name, text in recipe.derive.items()}
    titles = {name: title for name, title in by.items() if name not in derive}
    titles |= {own_name(name): title for name, title in recipe.columns.items()}
    free = {key: name for key, name in known.items() if name not in titles.values()}
    target, matched = _target(method, recipe, [*titles, *matching.named(recipe)], free, path)
    _refuse_unknown(target, titles, by)
    titles |= matched
    cells = {name: _copied(name, title, known, path) for name, title in titles.items()}
    cells |= {name: _computed(text, f"--derive {name}", columns) for name, text in derive.items()}
    derived = _derived_measures(target, derive, recipe.scores, columns)
    # Without an alias, Spark reads `where (x)` as one.
    source = f"{SOURCE} as source"
    if recipe.scores:
        score, scorers = _scored(target, recipe.scores, columns)
        cells |= {"scorer": "_scorer", "score": score}
        source += f"\ncross join {scorers}"
    listed = "".join(f",\n    {sql} as {identifier(name)}" for name, sql in cells.items())
    where = f"\nwhere {_computed(recipe.where, '--where', columns)}" if recipe.where else ""
    return Selected(
        target,
        f"select\n    _part,\n    _row{listed}\nfrom {source}{where}",
        {name: (titles | derive).get(name, name) for name in cells},
        derived,
        _constants(derived),
        [name for name in by if name not in target.schema.primary_key],
    )


def _refuse_unknown(target: TargetTable, names: Iterable[str], factors: Container[str]) -> None:
    fields = target.schema.fields
    for name in names:
        if name not in fields and name not in factors:
            raise InputError(f"--column: the table {target.name} has no column {name}. {suggest(name, fields)}")


def _copied(name: str, title: str, known: dict[str, str], path: str) -> str:
    cell = _column(title, known, path)
    is_in_milliseconds = name.endswith("_seconds") and MILLISECONDS.search(title)
    return f"round({cell}::double / 1000, 9)" if is_in_milliseconds else cell


def _computed(text: str, flag: str, columns: Mapping[str, str]) -> str:
    return identifier(text) if text in columns else f"({expression(text, flag, columns)})"


def _scored(target: TargetTable, scores: Mapping[str, str], columns: Mapping[str, str]) -> tuple[str, str]:
    """The score's SQL, and the table of scorers that it needs."""
    if "scorer" not in target.schema.fields:
        raise InputError(f"--score: the table {target.name} has no scorers. Use --derive.")
    cells = {name: _computed(text, f"--score {name}", columns) for name, text in scores.items()}
    cases = [f"when {literal(name)} then {sql}::varchar" for name, sql in cells.items()]
    names = ", ".join(f"({literal(name)})" for name in scores)
    return f"case _scorer {' '.join(cases)} end", f"(values {names}) as scorers(_scorer)"


def _derived_measures(
    target: TargetTable, derive: Mapping[str, str], scores: Mapping[str, str], columns: Mapping[str, str]
) -> dict[str, str]:
    measures = {name: text for name, text in derive.items() if name in target.declared.measures}
    measures |= {f"score[{name}]": text for name, text in scores.items()}
    return {name: text for name, text in measures.items() if text not in columns}


def _constants(derived: Mapping[str, str]) -> dict[str, str]:
    """By scorer, why nothing can be confirmed from it."""
    return {
        name.partition("[")[2].removesuffix("]"): f"the import set {name} to the constant {text}"
        for name, text in derived.items()
        if is_constant(text)
    }


def _target(
    method: str | None, recipe: Recipe, given: list[str], free: Mapping[str, str], path: str
) -> tuple[TargetTable, dict[str, str]]:
    """The first table that the columns fit, and the title of each of its columns that no flag names."""
    able = [target for target in targets(method) if method or target.method.reduced_settings]
    lacking = []
    for target in matching.in_order(able, recipe):
        matched = {
            name: titles[0]
            for name in target.schema.fields
            if name not in given
            and (titles := [free[key] for key in map(plain_name, target.spellings(name)) if key in free])
        }
        absent = [group[0] for group in target.needs if not {*given, *matched}.intersection(group)]
        if not absent:
            return target, matched
        lacking.append(f"{' and '.join(absent)} for {target.method.name}")
    found = listing((excerpt(name, 30) for name in free.values() if not name.startswith("_")), 20)
    raise InputError(f"{path}: it lacks {', or '.join(lacking)}. Name one of {found} with --column OURS=THEIRS.")


def _column(title: str, known: Mapping[str, str], path: str) -> str:
    """A column, or a path into one that is a struct or a list."""
    first, *steps = [title] if plain_name(title) in known else title.split(".")
    if plain_name(first) not in known:
        raise InputError(f"{path}: no column is called {excerpt(title)}. {suggest(title, known.values(), most=20)}")
    inside = (f"[{int(step) + 1}]" if re.fullmatch(r"\d+", step) else f".{identifier(step)}" for step in steps)
    return identifier(known[plain_name(first)]) + "".join(inside)
