"""The declared design of a replay study, read strictly so that nothing unusable is frozen."""

import itertools
import string
from dataclasses import dataclass

from harness.protocols.replay.sources import DATASETS
from recompute.format.declarations import declared_settings
from recompute.format.settings import Settings

PLACEHOLDERS = ("cut", "flips", "pairs", "items", "rate", "low", "high", "first_rate", "second_rate", "floor")
MOST_ARMS = 62


@dataclass(frozen=True)
class Band:
    cut: float
    low: float
    high: float
    includes_high: bool

    def __contains__(self, probability: float) -> bool:
        return self.low <= probability < self.high or (self.includes_high and probability == self.high)


@dataclass(frozen=True)
class Calibration:
    bands: list[Band]
    items_per_cut: int
    most_per_source: int
    most_candidates: int | None


@dataclass(frozen=True)
class Pool:
    files: list[str]
    datasets: list[str]
    same_items_as: str | None
    min_characters: int
    max_characters: int
    drops_personal_data: bool


@dataclass(frozen=True)
class Design:
    cuts: list[float]
    arms: int
    sweeps: int
    window_minutes: float | None
    pause_minutes: float
    pool: Pool
    calibration: Calibration | None


def read_design(declaration: Settings) -> Design:
    replay = declaration.table("replay")
    _check_analysis(replay)
    cuts = replay.numbers("cuts", most=1)
    if not cuts or len(set(cuts)) < len(cuts):
        raise replay.error("cuts must list at least one cut, and none twice.")
    design = Design(
        cuts=cuts,
        arms=replay.integer("arms", least=2, most=MOST_ARMS),
        sweeps=replay.integer("sweeps", least=1, most=10_000),
        window_minutes=replay.number("window_minutes", least=1e-6) if "window_minutes" in replay else None,
        pause_minutes=declaration.table("run").number("pause_minutes", 0, most=525_600),
        pool=_read_pool(declaration.table("pool")),
        calibration=_read_calibration(declaration.table("calibration"), cuts) if "calibration" in declaration else None,
    )
    if design.calibration and replay.text("selection") != "near-cut":
        raise replay.error('selection must be "near-cut", because [calibration] chooses the items beside the cuts.')
    if design.calibration and design.pool.same_items_as:
        raise declaration.error("[calibration] and same_items_as each choose the items. Keep one.")
    return design


def _check_analysis(replay: Settings) -> None:
    """Only `recompute` uses these, but a mistake found after the run would need an addendum."""
    replay.checked(declared_settings("replay"))
    replay.text("selection")
    sentences = replay.table("sentences")
    for outcome in sentences.values:
        try:
            fields = [part[1:] for part in string.Formatter().parse(sentences.text(outcome)) if part[1] is not None]
        except ValueError as error:
            raise sentences.error(f"{outcome}: {error}.") from None
        if any(name not in PLACEHOLDERS or spec or conversion for name, spec, conversion in fields):
            raise sentences.error(f"{outcome} may use only {', '.join(f'{{{name}}}' for name in PLACEHOLDERS)}.")


def _read_pool(table: Settings) -> Pool:
    table.only("files", "datasets", "same_items_as", "min_characters", "max_characters", "drop_personal_data")
    files, datasets = table.texts("files", []), table.texts("datasets", [])
    if unknown := [name for name in datasets if name not in DATASETS]:
        raise table.error(f"{unknown[0]} is not one of the data sets {', '.join(DATASETS)}.")
    if not files + datasets or len({*files, *datasets}) < len(files + datasets):
        raise table.error("files and datasets must name at least one source, and none twice.")
    shortest = table.integer("min_characters", 20)
    return Pool(
        files=files,
        datasets=datasets,
        same_items_as=table.text("same_items_as") if "same_items_as" in table else None,
        min_characters=shortest,
        max_characters=table.integer("max_characters", 1500, least=shortest),
        drops_personal_data=table.flag("drop_personal_data", True),
    )


def _read_calibration(table: Settings, cuts: list[float]) -> Calibration:
    table.only("bands", "items_per_cut", "most_per_source", "most_candidates")
    ends = table.values.get("bands")
    if not isinstance(ends, list) or len(ends) != len(cuts):
        raise table.error("bands must give one [low, high] for each cut, in the order of the cuts.")
    bands = []
    for cut, pair in zip(cuts, ends, strict=True):
        numbers = Settings({"bands": pair}, table.file, table.name).numbers("bands", most=1)
        if len(numbers) != 2 or not numbers[0] <= cut <= numbers[1] or numbers[0] == numbers[1]:
            raise table.error(f"the band {pair} must be a [low, high] around its cut, {cut}.")
        bands.append(Band(cut, numbers[0], numbers[1], includes_high=cut == max(cuts)))
    for lower, upper in itertools.pairwise(sorted(bands, key=lambda band: band.cut)):
        if lower.high > upper.low:
            raise table.error(f"the bands of {lower.cut} and {upper.cut} overlap, and an item can have only one cut.")
    wanted = table.integer("items_per_cut", least=1)
    most_candidates = table.integer("most_candidates", least=1) if "most_candidates" in table else None
    return Calibration(bands, wanted, table.integer("most_per_source", wanted, least=1), most_candidates)
