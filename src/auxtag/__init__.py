"""Train a small, fast sequence tagger from a few labelled documents and whatever else you have.

The names below are the public API; the modules behind them may change. Each is imported on first
use, so that `stats` and `score` never wait for PyTorch.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from auxtag.api.advise import advise
    from auxtag.api.compare import compare
    from auxtag.api.convert import convert
    from auxtag.api.demo import demo
    from auxtag.api.derive import derive
    from auxtag.api.embed import embed
    from auxtag.api.errors import errors
    from auxtag.api.export import export
    from auxtag.api.fetch import fetch
    from auxtag.api.label import label
    from auxtag.api.report import report
    from auxtag.api.score import score
    from auxtag.api.stats import stats
    from auxtag.api.study import study
    from auxtag.api.suggest import suggest
    from auxtag.api.tag import tag
    from auxtag.api.train import train
    from auxtag.data.corpus import Corpus, Sentence
    from auxtag.exceptions import AuxtagError
    from auxtag.formats.corpora import read_corpus
    from auxtag.inference.tagger import Tagger
    from auxtag.runtime.spans import Span
    from auxtag.training.tasks.auxiliary import Aux

_HOMES = {
    "Aux": "training.tasks.auxiliary",
    "AuxtagError": "exceptions",
    "Corpus": "data.corpus",
    "Sentence": "data.corpus",
    "Span": "runtime.spans",
    "Tagger": "inference.tagger",
    "read_corpus": "formats.corpora",
}
"""Every other name is a verb, which has its own module in `api`."""
__all__ = [
    "Aux", "AuxtagError", "Corpus", "Sentence", "Span", "Tagger", "advise", "compare", "convert",
    "demo", "derive", "embed", "errors", "export", "fetch", "label", "read_corpus", "report",
    "score", "stats", "study", "suggest", "tag", "train",
]  # fmt: skip


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'auxtag' has no attribute {name!r}")
    return getattr(import_module(f"auxtag.{_HOMES.get(name, 'api.' + name)}"), name)


def __dir__() -> list[str]:
    return __all__
