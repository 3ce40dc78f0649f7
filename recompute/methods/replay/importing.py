"""How a log of calls is imported."""

from recompute.engine.importing import Importable, Staged

DEFAULT_CUT = 0.5


def _infer_cuts(staged: Staged) -> None:
    lacks_cut = "cut" not in staged.columns or staged.rows("select bool_or(cut is null) from staged")[0][0]
    if lacks_cut and "cuts" not in staged.settings:
        staged.settings["cuts"] = [DEFAULT_CUT]
        staged.notes.append(f"No cut was given, so it is {DEFAULT_CUT}. Give yours with --set cuts=0.6,0.9.")
    elif not lacks_cut and "cuts" in staged.settings:
        staged.notes.append("WARNING: every row has its own cut and is judged at that, so `cuts` is not used.")


TABLES = (
    Importable(
        "calls",
        measures=("probability",),
        usual_columns="item, probability",
        spellings={
            "probability": ("prob", "p"),
            "started_at": ("timestamp", "time"),
            "latency_seconds": ("latency_s", "latency_ms", "latency (s)", "latency (ms)"),
            "served_model": ("model_version", "model"),
        },
        guesses={"probability": ("p_yes", "proba")},
        repeats_across_files=True,
        infer=_infer_cuts,
    ),
)
