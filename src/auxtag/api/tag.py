"""The `tag` verb."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from auxtag.data.corpus import Corpus
from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.held import open_records
from auxtag.formats.collection import open_texts
from auxtag.formats.corpora import InMemory
from auxtag.formats.plumbing.base import Format
from auxtag.formats.source import Source
from auxtag.inference.tagger import Tagger
from auxtag.runtime.tagging import SentenceLike


def tag(
    model: Tagger | str | Path,
    source: str | Path | Iterable[SentenceLike] | InMemory,
    *,
    task: str | None = None,
    outside_bias: float | None = None,
    encoding: str = "utf-8",
) -> list[list[str]]:
    """Label each sentence of a file, or of a list of sentences or records.

    Texts are cut into sentences as the model cuts them; `Tagger.tag_texts` gives their spans.

    Args:
        model: A tagger, or its folder.
        source: A file or a folder of texts, or a list of sentences or records.
        task: The model's task, by default the main one.
        outside_bias: A bias in place of the model's own, as in `Tagger.with_bias`.
        encoding: The encoding of the files.

    Returns:
        The labels of each sentence's tokens.
    """
    tagger = model if isinstance(model, Tagger) else Tagger.load(model)
    if outside_bias is not None:
        tagger = tagger.with_bias(outside_bias)
    if isinstance(source, Corpus):
        raise AuxtagError("expected sentences to tag; give one of the corpus's splits")
    file: Format | None
    if isinstance(source, str | Path):
        file = open_texts(Source.parse(source, encoding))
    else:
        items: list[Any] = list(source)
        file = open_records(items)
    if file is None:
        return tagger.tag_many(items, task=task)
    (name,) = tagger._checked([task or tagger.tasks[0]])
    batches = tagger._batches(file, [name], tagger._tokeniser)
    return [labels for batch in batches for labels in batch.results[name].labels if labels]
