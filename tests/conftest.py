import os
from pathlib import Path

import pytest
from hypothesis import settings

import auxtag

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AUXTAG_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora."""
    if not os.environ.get("AUXTAG_DATA"):
        pytest.skip("AUXTAG_DATA is not set")
    return Path(os.environ["AUXTAG_DATA"])


@pytest.fixture(scope="session")
def sample():
    """The bundled corpus, in the columns token, UPOS, chunk and entity."""
    return Path(auxtag.__file__).parent / "sample"


@pytest.fixture(scope="session")
def tiny():
    """Settings under which an epoch on the sample takes a blink."""
    widths = {"word_width": 16, "char_width": 8, "char_hidden_width": 8, "hidden_width": 16}
    return widths | {"epochs": 2, "batch_size": 16, "learning_rate": 0.02}


@pytest.fixture(scope="session")
def tiny_flags(tiny):
    return [word for key, value in tiny.items() for word in ("--set", f"{key}={value}")]


@pytest.fixture(scope="session")
def trained(sample, tiny, tmp_path_factory):
    """A small model of entities, parts of speech and chunks: the result, and its folder."""
    folder = tmp_path_factory.mktemp("trained") / "model"
    aux = [f"{sample}:2@1,name=upos", f"{sample}:3,name=chunk"]
    return auxtag.train(sample, aux=aux, out=folder, **tiny | {"epochs": 8}), folder
