"""Whether the rows are those of a questions study, with a row for everything that was planned."""

from collections.abc import Iterator

from recompute.engine.database import literal
from recompute.engine.study import Study
from recompute.errors import and_more, excerpt, named
from recompute.format.settings import Settings
from recompute.format.sql import pattern_problem

CALL = "system, task, item, epoch"


def problems(study: Study) -> Iterator[str]:
    path = study.declaration.path
    if study.declaration.methods[:2] != ("predictions", "questions"):
        yield f'{path}: methods must be ["predictions", "questions"].'
    if problem := pattern_problem(study.settings["questions"]["pattern"]):
        yield f"{path}, [questions]: {problem}"
    for column in ("options", '"references"'):
        for item, total in study.rows(
            f"select item, count(*) over () from padded_questions where {column} is not null "
            f"and try_cast(try_cast({column} as json) as varchar[]) is null order by item limit 1"
        ):
            yield f"{study.path_of('questions')}: {column} of item {excerpt(item)} is no JSON list{and_more(total)}."


def missing_rows(study: Study) -> Iterator[str]:
    declared = Settings(study.declaration.content, study.declaration.path).tables("models")
    names = [model.text("name", model.text("model")) for model in declared]
    systems = f"unnest({literal(names)}) as named(system)" if names else "(select distinct system from predictions)"
    planned = (
        f"select {CALL} from {systems} cross join padded_questions "
        f"cross join generate_series(1, {study.settings['questions']['epochs']}) as numbered(epoch)"
    )
    yield from _unmatched(study, "predictions", CALL, planned)
    if study.has("replies"):
        yield from _unmatched(study, "replies", CALL, planned)
    if study.has("rulings"):
        to_judge = r"(is_received and regexp_matches(reply, '[^\s\v\x1c-\x1f\x85\pZ]'))"
        yield from _absent(study, "rulings", CALL, f"select {CALL} from extracted_answers where {to_judge}")
    if study.has("planted_rulings"):
        yield from _unmatched(
            study, "planted_rulings", "task, item, kind", "select task, item, kind from padded_planted"
        )


def _unmatched(study: Study, table: str, key: str, planned: str) -> Iterator[str]:
    yield from _absent(study, table, key, planned)
    for place in _first(study, key, f"select {key} from padded_{table} except ({planned})"):
        yield f"{study.path_of(table)}: the plan has no call of {place}."


def _absent(study: Study, table: str, key: str, planned: str) -> Iterator[str]:
    for place in _first(study, key, f"({planned}) except select {key} from padded_{table}"):
        yield f"{study.path_of(table)}: no row for the planned call of {place}."


def _first(study: Study, key: str, query: str) -> Iterator[str]:
    for *values, total in study.rows(f"select *, count(*) over () from ({query}) order by all limit 1"):
        given = {name: value for name, value in zip(key.split(", "), values, strict=True) if value is not None}
        yield named(given, given.values()) + and_more(total)
