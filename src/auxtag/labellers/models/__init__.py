"""The table of trained models that can label: a name goes to the first kind that claims it."""

from collections.abc import Callable
from typing import NamedTuple

from auxtag.labellers.base import Labeller
from auxtag.labellers.models import classifier, spacy_pipeline, tagger


class Kind(NamedTuple):
    """A kind of trained model: how to tell one by its name, and how to open it."""

    claims: Callable[[str], bool]
    load: Callable[[str], Labeller]


KINDS = {
    "auxtag": Kind(tagger.claims, tagger.load),
    "spacy": Kind(spacy_pipeline.claims, spacy_pipeline.load),
    "hugging face": Kind(classifier.claims, classifier.load),
}


def load_model(name: str) -> Labeller:
    """Open a model's folder, or the model of this name."""
    kind = next(kind for kind in KINDS.values() if kind.claims(name))
    return kind.load(name)
