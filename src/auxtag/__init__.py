"""Train multi-task sequence taggers and find out whether an auxiliary task helps.

The names below are the public API; the modules behind them may change. Each is imported on first
use, so that `stats` and `score` never wait for PyTorch.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from auxtag.acquire.conversion import convert
    from auxtag.acquire.downloads import fetch
    from auxtag.advisor.api import advise
    from auxtag.bench.demo import demo
    from auxtag.bench.study import study
    from auxtag.corpus.data import Corpus, Sentence
    from auxtag.corpus.sources import read_corpus
    from auxtag.errors import AuxtagError
    from auxtag.measures.label_stats import stats
    from auxtag.measures.scoring import score
    from auxtag.model.spans import Span
    from auxtag.model.tagger import Tagger, tag
    from auxtag.reports.api import report
    from auxtag.signals.derived import derive
    from auxtag.signals.embed import embed
    from auxtag.training.api import train
    from auxtag.training.auxiliary import Aux

_HOMES = {
    "Aux": "training.auxiliary",
    "AuxtagError": "errors",
    "Corpus": "corpus.data",
    "Sentence": "corpus.data",
    "Span": "model.spans",
    "Tagger": "model.tagger",
    "advise": "advisor.api",
    "convert": "acquire.conversion",
    "demo": "bench.demo",
    "derive": "signals.derived",
    "embed": "signals.embed",
    "fetch": "acquire.downloads",
    "read_corpus": "corpus.sources",
    "report": "reports.api",
    "score": "measures.scoring",
    "stats": "measures.label_stats",
    "study": "bench.study",
    "tag": "model.tagger",
    "train": "training.api",
}
__all__ = [
    "Aux", "AuxtagError", "Corpus", "Sentence", "Span", "Tagger", "advise", "convert", "demo",
    "derive", "embed", "fetch", "read_corpus", "report", "score", "stats", "study", "tag", "train",
]  # fmt: skip


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'auxtag' has no attribute {name!r}")
    return getattr(import_module(f"auxtag.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
