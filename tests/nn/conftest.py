import pytest

from auxtag import read_corpus


@pytest.fixture(scope="session")
def few(sample):
    corpus = read_corpus(f"{sample}:2")
    return {"source": corpus.train[:40], "dev": corpus.dev[:10], "test": corpus.test[:30]}
