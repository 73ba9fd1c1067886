import pytest

from auxtag import study

EPOCHS = 8


@pytest.fixture(scope="session")
def undisturbed(sample, tiny, tmp_path_factory):
    """A study to disturb: its keywords, and its result."""
    options = tiny | {"aux": [f"{sample}:2,size=0.5"], "seeds": 2, "epochs": EPOCHS}
    return options, study(sample, out=tmp_path_factory.mktemp("calm"), jobs=1, **options)
