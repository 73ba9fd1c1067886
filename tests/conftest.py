import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora."""
    if not os.environ.get("AUXTAG_DATA"):
        pytest.skip("AUXTAG_DATA is not set")
    return Path(os.environ["AUXTAG_DATA"])
