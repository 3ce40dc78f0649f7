"""The Python API: the commands again, returning polars frames."""

from recompute.api.frames import Audit
from recompute.api.importing import import_study
from recompute.api.package import Package, example, seal

__all__ = ["Audit", "Package", "example", "import_study", "seal"]
