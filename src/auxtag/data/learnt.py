"""The keys by which a model knows again the text that it was trained on."""

from collections.abc import Container, Iterable, Sequence
from itertools import groupby

from auxtag.data.corpus import Sentence
from auxtag.data.document import Document, merged, touches
from auxtag.data.excerpts import start_of
from auxtag.data.held_out import USUAL_REPEATS
from auxtag.data.views import atom_sentences, have_documents
from auxtag.runtime.keys import key_of
from auxtag.runtime.spans import Stretch

_LONG = 8
"""Corpora repeat shorter sentences by chance."""


def learnt_keys(train: Sequence[Sentence]) -> list[int]:
    """Give the sorted keys of some training sentences.

    A sentence of a document has that of the whole text. In an excerpt or a partly reviewed
    document, it also has one of its own.
    """
    keys = set(text_keys(train))
    for sentence in train:
        document = sentence.origin and sentence.origin.document
        if document and (document.reviewed is not None or start_of(document) is not None):
            keys.add(_excerpt_key(document, sentence))
    return sorted(keys)


def were_learnt(sentences: Sequence[Sentence], keys: Container[int], *, strict: bool) -> list[bool]:
    """Tell which sentences a model has learnt, by themselves or with their document.

    Args:
        sentences: Gold sentences, however they were cut.
        keys: What `learnt_keys` gave for the model.
        strict: Whether a long sentence of a column file counts, even if few others were learnt.
    """
    found = [key in keys for key in text_keys(sentences)]
    if have_documents(sentences):
        origins = [sentence.origin for sentence in sentences if sentence.origin]
        documents = dict.fromkeys(origin.document for origin in origins)
        excerpts = {document: _learnt_stretches(document, keys) for document in documents}
        return [
            is_whole or touches(excerpts[own.document], own.offsets[0][0], own.offsets[-1][1])
            for is_whole, own in zip(found, origins, strict=True)
        ]
    if sum(found) > USUAL_REPEATS * len(found):
        return found
    counted = []
    for number, group in groupby(zip(sentences, found, strict=True), lambda pair: pair[0].document):
        own = list(group)
        text = "".join(token for sentence, _ in own for token in sentence.tokens)
        is_whole = number is not None and len(own) > 1 and _key(text) in keys
        counted += [is_whole or (strict and is_in and len(s.tokens) >= _LONG) for s, is_in in own]
    return counted


def _learnt_stretches(document: Document, keys: Container[int]) -> list[Stretch]:
    """Find the sentences of a document that a model has learnt as excerpts."""
    sentences = atom_sentences(document.with_spans(()))
    origins = (s.origin for s in sentences if s.origin and _excerpt_key(document, s) in keys)
    return merged((origin.offsets[0][0], origin.offsets[-1][1]) for origin in origins)


def text_keys(sentences: Iterable[Sentence]) -> list[int]:
    """Give each sentence the key of its document's text, or else of its own tokens."""
    texts = [s.origin.document.text if s.origin else "".join(s.tokens) for s in sentences]
    keys = {text: _key(text) for text in set(texts)}
    return [keys[text] for text in texts]


def _excerpt_key(document: Document, sentence: Sentence) -> int:
    return _key(f"{document.id}\0{''.join(filter(str.isalnum, sentence.tokens))}")


def _key(text: str) -> int:
    """Hash a text. Letter case and white space make no difference."""
    return key_of("".join(text.casefold().split()))
