"""A model of auxtag's, or its export to ONNX, as a labeller."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from auxtag.data.document import Document
from auxtag.formats.paths import user_path
from auxtag.inference.tagger import Tagger
from auxtag.labellers.base import Labeller
from auxtag.runtime import exported
from auxtag.runtime.tagging import Tagging
from auxtag.spec.folder import DESCRIPTION

_TEXTS_AT_ONCE = 64


def claims(name: str) -> bool:
    """Tell whether a folder holds a model or an export. A spaCy pipeline with one is spaCy's."""
    names = {file.name for file in user_path(name).glob("*.*")}
    return "config.cfg" not in names and bool(names & {DESCRIPTION, exported.DESCRIPTION})


def load(name: str) -> Labeller:
    """Open the folder of a model, or of its export, as a labeller."""
    folder = user_path(name)
    is_model = (folder / DESCRIPTION).exists()
    tagger: Tagging = Tagger.load(folder) if is_model else exported.Exported(folder)
    return partial(label_with, tagger)


def label_with(tagger: Tagging, documents: Sequence[Document]) -> Iterator[Document]:
    """Give each document the spans of the tagger's main task."""
    for first in range(0, len(documents), _TEXTS_AT_ONCE):
        batch = documents[first : first + _TEXTS_AT_ONCE]
        found = tagger.tag_texts([document.text for document in batch])
        for document, spans in zip(batch, found, strict=True):
            yield replace(document, spans=spans)
