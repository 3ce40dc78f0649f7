import os
from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings

# Tests run side by side on tiny inputs, where the threads of one would only get in the others' way.
os.environ.setdefault("RECOMPUTE_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "quick", deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("fuzz", settings.get_profile("quick"), derandomize=False, max_examples=5000)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shipped():
    from checks.support import ROOT
    from recompute.engine.workspace import Workspace
    from recompute.methods import METHODS

    with closing(Workspace(ROOT, METHODS)) as workspace:
        yield workspace
