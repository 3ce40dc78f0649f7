"""What is known of a table's cells while they are being settled, and once they are."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from recompute.plan.claim import ChosenBy
from recompute.repository.selecting import Rescaling
from recompute.repository.trials import CellFit, GridEntry, Trial


class Match(NamedTuple):
    entry: GridEntry
    factor: int
    chosen_by: ChosenBy
    agrees: bool = True
    rescaling: Rescaling = Rescaling()


@dataclass
class Settled:
    ties: dict[int, Match] = field(default_factory=dict)
    # For cells that stay unbound: what the nearest reading gives.
    nearest: dict[int, Match] = field(default_factory=dict)
    # Cells that differ from the rows, though a summary file states the printed number.
    stated: dict[int, GridEntry] = field(default_factory=dict)
    # The cells that may bear others out, each with the trial that it fits.
    witnesses: dict[int, Trial] = field(default_factory=dict)

    def untied(self, cells: Iterable[int]) -> list[int]:
        return [cell for cell in cells if cell not in self.ties]

    def fit(self, witness: int) -> CellFit:
        return self.witnesses[witness].fits[witness]

    def mates(self, trial: Trial, cell: int) -> list[int]:
        """The witnesses in the line that crosses the trial's at this cell."""
        crossing = np.flatnonzero(trial.across == trial.across[cell]).tolist()
        return [mate for mate in crossing if mate != cell and mate in self.witnesses]
