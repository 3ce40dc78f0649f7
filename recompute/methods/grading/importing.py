"""How verdicts, or published counts of them, are imported."""

from recompute.engine.importing import Importable

TABLES = (
    Importable(
        "verdicts",
        measures=("verdict",),
        usual_columns="item, group, grader, verdict",
        guesses={"grader": ("judge", "rater", "annotator")},
    ),
    Importable(
        "counts", measures=("correct",), usual_columns="group, kind, items, correct", provenance="published_counts"
    ),
)
