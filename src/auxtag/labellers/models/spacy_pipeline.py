"""A spaCy pipeline as a labeller."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from auxtag.data.document import Document
from auxtag.exceptions import AuxtagError
from auxtag.formats.paths import user_path
from auxtag.labellers.base import Labeller, stretches_of
from auxtag.runtime.schemes import Extent

_STRETCH_CHARACTERS = 100_000
"""spaCy's networks need about a gigabyte for so many."""


def claims(name: str) -> bool:
    """Tell whether a name is that of a pipeline's folder, or of an installed pipeline."""
    path = user_path(name)
    if path.exists():
        return (path / "config.cfg").exists()
    import spacy

    return name in spacy.util.get_installed_models()


def load(name: str) -> Labeller:
    """Open a spaCy pipeline, from a folder or by its installed name, as a labeller."""
    import spacy

    path = user_path(name)
    try:
        pipeline = spacy.load(path if path.exists() else name)
    except (OSError, ValueError, ImportError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise AuxtagError(
            f"{name}: spaCy cannot load it ({cause}); install what it needs, or save it again"
        ) from None
    return partial(_label, pipeline)


def _label(pipeline: Any, documents: Sequence[Document]) -> Iterator[Document]:
    """Take the entities, and the spans of the group `sc`, where a span categoriser puts them."""
    for document in documents:
        extents: set[Extent] = set()
        for start, end in stretches_of(document.text, _STRETCH_CHARACTERS):
            doc = pipeline(document.text[start:end])
            for span in (*doc.ents, *doc.spans.get("sc", ())):
                extents.add((start + span.start_char, start + span.end_char, span.label_))
        yield document.with_spans(extents)
