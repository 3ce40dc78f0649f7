"""The harness's own tally as a study's first claims, so that `recompute audit` has a second count to check."""

from harness.digests import digest
from harness.package.resources import Resource, Stage, describe
from harness.protocols.protocol import Corpus
from harness.study.workspace import Workspace
from harness.tables import Credit
from recompute.format.tables import csv_text


def stage_claims(
    work: Workspace, corpus: Corpus, stage: Stage, last_tally: str | None
) -> tuple[list[Resource], str | None]:
    """The claims resource if there is one, and the tally's digest. A file that the user has touched is left alone."""
    study = work.study
    path = study.root / "checks" / "claims" / f"{study.name}.csv"
    is_users = path.exists() and digest(path.read_bytes()) != last_tally
    tally = [] if is_users or not work.is_sealed else work.protocol.tally(corpus, work.results(corpus))
    if tally:
        claims = [(f"{study.name}.{figure}", printed, "harness run") for figure, printed in tally]
        text = csv_text([("figure", "printed", "where"), *claims])
        stage.add_text(path, text)
        last_tally = digest(text.encode())
    elif not path.exists():
        return [], None
    return [describe(study, "claims", path, None, Credit("declared"))], last_tally
