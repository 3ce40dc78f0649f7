"""Pre-registration: were these rows sent under this declaration and this corpus?"""

import hashlib
from collections.abc import Iterator
from datetime import datetime

from recompute.engine.method import Finding
from recompute.engine.study import Study
from recompute.errors import plural

DIGESTS = ("declaration_digest", "corpus_digest")


def broken_registration(study: Study) -> Iterator[str]:
    if not study.has("registrations"):
        return
    path = study.catalog.tables["registrations"].path
    for declaration, corpus in study.rows(f"select {', '.join(DIGESTS)} from registrations order by step desc limit 1"):
        if study.resources["declaration"].hash != f"sha256:{declaration}":
            yield f"{study.declaration.path} is not as last registered in {path}. A change needs an addendum."
        if corpus is not None and corpus != _corpus_digest(study):
            yield f"The corpus of {study.name} is not the one last registered in {path}. A change needs an addendum."
    for name, table in study.catalog.tables.items():
        for digest in DIGESTS:
            if name != "registrations" and study.has(name, digest):
                unknown = f"select count({digest}) from {table.view} anti join registrations using ({digest})"
                if count := study.rows(unknown)[0][0]:
                    yield f"{table.path}: the {digest} of {plural(count, 'row')} is not in {path}."


def registration_findings(study: Study) -> Iterator[Finding]:
    if not study.has("registrations"):
        return
    first_call = _first_call(study)
    steps = study.rows("select event, recorded_at, note from registrations order by step")

    def timing(moment: datetime) -> str:
        relation = "no call is dated" if first_call is None else "before the first call"
        if first_call is not None and moment > first_call:
            relation = "AFTER the first call"
        return f"{moment:%Y-%m-%d %H:%M:%S} UTC, {relation}"

    words = {"freeze": "Declaration frozen", "seal": "Corpus sealed"}
    if fixed := [f"{words[event]} {timing(moment)}." for event, moment, _ in steps if event in words]:
        yield Finding("registration", " ".join([*fixed, "These dates are the author's own clock."]))
    for event, moment, note in steps:
        if event == "addendum":
            yield Finding("addendum", f"Addendum of {timing(moment)} (by the author's own clock): {note or 'no note'}")


def _first_call(study: Study) -> datetime | None:
    responses = {"usage", *(method.inputs[0].name for method in study.methods)}
    starts = [
        study.rows(f"select min(started_at) from {name}")[0][0] for name in responses if study.has(name, "started_at")
    ]
    return min(filter(None, starts), default=None)


def _corpus_digest(study: Study) -> str:
    hashes = (resource.hash or "" for _, resource in sorted(study.resources.items()) if resource.is_registered)
    return hashlib.sha256("".join(f"{text.removeprefix('sha256:')}\n" for text in hashes).encode()).hexdigest()
