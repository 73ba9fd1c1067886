"""The `suggest` verb."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from auxtag.data.corpus import Project, Sentence, Tokens
from auxtag.data.document import Document
from auxtag.data.excerpts import START
from auxtag.data.held_out import HeldOut
from auxtag.data.views import documents_of, in_atoms
from auxtag.exceptions import AuxtagError, check_names
from auxtag.formats.annotated import TOOLS, Tool
from auxtag.formats.annotated.label_studio import LabelStudio
from auxtag.formats.annotated.offsets.base import Writing
from auxtag.formats.annotated.offsets.items import Record
from auxtag.formats.annotated.offsets.joining import document_key, document_of
from auxtag.formats.combining import as_sources
from auxtag.formats.corpora import SourceLike, read_labelled
from auxtag.formats.plumbing.passage import Passage
from auxtag.formats.source import Source, as_source
from auxtag.formats.unlabelled import TextSource, sentences_of
from auxtag.inference.tagger import Tagger
from auxtag.measures.choice import choose
from auxtag.runtime.memory import in_contexts
from auxtag.runtime.spans import Part
from auxtag.runtime.tokeniser import Tokeniser, cuts_atoms

logger = logging.getLogger(__name__)

_Tagged = tuple[tuple[Passage, list[Part]], Tokens, list[float]]
"""A sentence with its spans, its tokens, and each token's confidence."""


def suggest(
    model: Tagger | str | Path,
    text: TextSource,
    *,
    count: int = 100,
    exclude: SourceLike | Sequence[SourceLike] = (),
    format: Tool = "prodigy",
    task: str | None = None,
    encoding: str = "utf-8",
) -> list[Record]:
    """Choose the sentences to label next, and give them the model's spans.

    Args:
        model: A tagger, or its folder.
        text: The text to choose from, in any form that `train` takes as `unlabelled`.
        count: How many sentences to choose.
        exclude: One or more labelled sources, whose sentences are not suggested.
        format: The tool that is to import them.
        task: The model's task, by default the main one.
        encoding: The encoding of the files.

    Returns:
        The tool's records, the best first. One that was cut from a text has its document's `id`
        and its `start` there.
    """
    check_names([format], list(TOOLS), "format")
    if count < 1:
        raise AuxtagError(f"expected a count of 1 or more; got {count}")
    tagger = model if isinstance(model, Tagger) else Tagger.load(model)
    head = tagger._stored_task(task)
    if not head.traits.has_classes:
        raise AuxtagError(f"{head.name} predicts numbers; name a task of labels with --task")
    excluded = as_sources(exclude)
    labelled = [s for each in excluded for s in read_labelled(as_source(each, encoding))]
    is_labelled = _recogniser(labelled, tagger._tokeniser)
    source = as_source(text, encoding)
    unlabelled = (
        (sentence, tokens, confidences)
        for sentence, tokens, confidences in _tagged(tagger, head.name, source)
        if not is_labelled(sentence[0])
    )
    chosen = choose(unlabelled, count)
    if not chosen:
        raise AuxtagError(
            "the text has no sentence that is not labelled yet; give more text"
            if labelled
            else "the text has no sentence; give running text, or a corpus"
        )
    if len(chosen) < count:
        logger.warning("the text has only %d distinct sentences to suggest", len(chosen))
    documents = [_excerpt(passage, parts, tagger._tokeniser) for passage, parts in chosen]
    project = head.project + _project_of(source)
    return list(TOOLS[format].records(documents, Writing(are_predicted=True, project=project)))


def _tagged(tagger: Tagger, task: str, text: TextSource) -> Iterator[_Tagged]:
    """Tag each sentence of a text as `tag` does."""
    passages = sentences_of(text, tagger._tokeniser)  # type: ignore[arg-type]
    for batch, contexts in in_contexts(passages, lambda p: len(p.tokens), document_key):
        sentences = [passage.tokens for passage in batch]
        places = map(Passage.place, batch)
        found = tagger._predict(sentences, [task], True, places, contexts=contexts)[task]
        for number, passage in enumerate(batch):
            parts = found.parts_in(number, tagger._tasks[task])
            yield (passage, parts), passage.tokens, found.confidences[number]


def _recogniser(labelled: Sequence[Sentence], tokeniser: Tokeniser) -> Callable[[Passage], bool]:
    """Make a test of whether a sentence has been labelled whole.

    Documents are cut as the text is. Sentences that come in tokens may have been cut otherwise, so
    a part of one counts too.
    """
    recut = in_atoms([sentence for sentence in labelled if sentence.origin], tokeniser)
    letters = {"".join(sentence.tokens) for sentence in recut if all(sentence.labels)}
    in_tokens = [s.tokens for s in labelled if not s.origin and all(s.labels)]
    held = HeldOut(in_tokens) if in_tokens else ()
    # By itself, an excerpt may be cut otherwise than in its document.
    whole = {d.text for d, _ in documents_of(labelled) if d.known == [(0, len(d.text))]}

    def is_labelled(passage: Passage) -> bool:
        if (
            passage.offsets
            and passage.between(passage.offsets[0][0], passage.offsets[-1][1]) in whole
        ):
            return True
        return "".join(passage.tokens) in letters or passage.tokens in held

    return is_labelled


def _excerpt(passage: Passage, parts: Sequence[Part], tokeniser: Tokeniser) -> Document:
    """Make a document of one sentence, which says where it came from."""
    document = document_of([replace(passage, origin=None)], [parts])
    if not passage.origin:
        return document
    tokens = () if cuts_atoms(tokeniser) else document.tokens  # Atoms are of no use to a person.
    return replace(document, tokens=tokens, meta={START: passage.offsets[0][0]})


def _project_of(text: object) -> Project:
    """Find the names in the project of Label Studio whose file of tasks is the text, if one is."""
    if not (isinstance(text, Source) and Path(text.path).is_file() and LabelStudio.claims(text)):
        return ()
    file = LabelStudio(text)
    return file.project(file.fields[-1])
