"""One layer of labels from each file of a corpus, with every notice that reading it calls for."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from auxtag.data.corpus import SPLITS, Corpus, Sentence
from auxtag.data.document import Document
from auxtag.formats.paths import split_files
from auxtag.formats.plumbing.base import Format
from auxtag.formats.registry import read_file
from auxtag.formats.source import Source
from auxtag.formats.split_names import is_held_out

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Layer:
    """Labelled sentences, which can say where in their file each token stands."""

    sentences: tuple[Sentence, ...]
    file: Format | None = None
    """The file that they were read from, or `None` for sentences in memory."""
    name: str = ""
    documents: Sequence[Document] = ()
    """All the texts of a file of texts in order, also those that give no sentence."""

    @classmethod
    def of(cls, file: Format, name: str, *, needs_labels: bool = True) -> "Layer":
        """Read and check one layer. Unless it `needs_labels`, its texts may all be unreviewed."""
        documents = file.documents(name)
        if documents and not needs_labels and not any(document.known for document in documents):
            return cls((), file, name, documents)
        sentences = file.sentences(name)
        if needs_labels or any(any(sentence.labels) for sentence in sentences):
            file.check_labels(name, sentences)
        return cls(sentences, file, name, documents)

    @property
    def slot(self) -> str | None:
        """Its name, if it is one of a format's fixed layers, as in CoNLL-U."""
        return self.name if self.file and self.file.slots else None

    def corpus(self, outside: str | None) -> Corpus:
        """Give the sentences as a training split."""
        name = self.file.name if self.file else "sentences"
        return Corpus(name=name, train=self.sentences, outside=outside)

    def place(self, sentence: int, token: int) -> str:
        """Say where a token stands, for a message."""
        origin = self.sentences[min(sentence, len(self.sentences) - 1)].origin
        if origin:
            return origin.document.name
        if not self.file:
            return f"sentence {sentence + 1}, token {token + 1}"
        if sentence >= len(self.sentences):
            sentence = -1
            token = len(self.sentences[-1].tokens)
        return self.file.place(self.name, sentence, token)


def corpus_of(name: str, layers: Mapping[str, Layer]) -> Corpus:
    """Make a corpus from each split's layer."""
    slot = next((layer.slot for layer in layers.values()), None)
    corpus = Corpus.of(name, {s: layer.sentences for s, layer in layers.items()}, column=slot)
    documents = layers["train"].documents if "train" in layers else ()
    projects = (layer.file.project(layer.name) for layer in layers.values() if layer.file)
    unreviewed = tuple(document for document in documents if not document.known)
    return replace(corpus, unreviewed=unreviewed, project=next(projects, ()))


def read_layers(
    source: Source,
    splits: Sequence[str] = SPLITS,
    *,
    like: Layer | None = None,
    names: Sequence[str] = (),
    needs_labels: bool = True,
    takes_predictions: bool = False,
) -> dict[str, Layer]:
    """Read the task of each of `splits` that a source has, with labels as the files write them.

    Args:
        source: A file, or a folder of splits.
        splits: Those to look for in a folder.
        like: The layer whose column is taken if the source names none; by default the first.
        names: What integer labels stand for.
        needs_labels: Whether a file is an error if it has no label, or only a model's.
        takes_predictions: Whether a model's labels count as any others do.
    """
    layers = {}
    for split, part in split_files(source, splits).items():
        file = read_file(part)
        if takes_predictions or (not needs_labels and file.is_model_labelled()):
            file.take_as_predictions()
        if split == "train" and split in splits and not is_held_out(Path(part.path)):
            file.take_as_training()
        name = file.layer(source.column or _column_like(like, file))
        if names:
            file.name_classes(name, names)
        layers[split] = Layer.of(file, name, needs_labels=needs_labels)
        like = like or layers[split]
    return layers


def _column_like(layer: Layer | None, file: Format) -> str | None:
    """Find the same column in another file, whose labels have no say, as all may be outside."""
    if layer is None or layer.file is None:
        return None
    first = layer.file
    name = layer.name
    if first.source.column or file.slots or not file.layers():
        return first.source.column
    if first.named and file.named and name.lower() in map(str.lower, file.fields):
        return name
    if len(file.fields) == len(first.fields) and first.by_position and file.by_position:
        return str(first.fields.index(name) + 1)
    if len(file.fields) != len(first.fields):
        logger.warning(
            "%s has %d columns but %s has %d; check that the last is the right one",
            *(file.name, len(file.fields), first.name, len(first.fields)),
        )
    return None
