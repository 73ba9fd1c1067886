"""The `errors` verb."""

from dataclasses import replace
from pathlib import Path

from auxtag.data.labels import count_labels
from auxtag.data.learnt import were_learnt
from auxtag.data.odd_labels import checked
from auxtag.data.respelling import standardised
from auxtag.data.views import have_documents, in_atoms
from auxtag.exceptions import AuxtagError
from auxtag.formats.corpora import SourceLike, name_of, read_scored
from auxtag.formats.layers import Layer
from auxtag.formats.paths import user_path
from auxtag.formats.source import as_source
from auxtag.inference.tagger import Tagger
from auxtag.measures.guesses import guess
from auxtag.measures.mistakes import Errors, Marked, analyse
from auxtag.measures.scores import in_case_of_gold
from auxtag.reports.mistakes import claim_page, write_page
from auxtag.runtime.codec import plain_label
from auxtag.runtime.features import FEATURES, Feature
from auxtag.runtime.keys import keys_of
from auxtag.runtime.schemes import split_label
from auxtag.runtime.spellings import IO
from auxtag.spec.config import Task


def errors(
    model: Tagger | str | Path,
    source: SourceLike,
    *,
    task: str | None = None,
    out: str | Path | None = None,
    encoding: str = "utf-8",
) -> Errors:
    """Find what a model gets wrong in labelled sentences. Text that it has learnt gets no score.

    Args:
        model: A tagger, or its folder.
        source: The gold labels. Of a folder or a corpus, the test split counts.
        task: The model's task, by default the main one.
        out: An HTML file for the same findings.
        encoding: The encoding of the files that are read.
    """
    tagger = model if isinstance(model, Tagger) else Tagger.load(model)
    head = tagger._stored_task(task)
    name = head.name
    gold = gold_for(head, read_scored(as_source(source, encoding), head.column))
    if out is not None:
        claim_page(user_path(out))

    sentences = gold.sentences
    if head.kind == "spans" and have_documents(sentences):
        sentences = in_atoms(sentences, tagger._model.tokeniser())  # as the model reads them
    is_learnt = were_learnt(sentences, tagger._learnt_keys(name), strict=False)
    places = [n for n in range(len(sentences)) if all(is_learnt) or not is_learnt[n]]
    place = replace(gold, sentences=sentences).place
    sentences = tuple(sentences[number] for number in places)
    guesses = in_case_of_gold(sentences, guess(tagger, sentences, name))
    confidences = tagger.predict(sentences, tasks=[name], confidence=True)[name].confidences
    rows = tagger._model.features
    view: Feature = "form" if "form" in rows else "lower"
    known = rows.get(view, {})
    marked = []
    for sentence, labels, chances in zip(sentences, guesses, confidences, strict=True):
        is_seen = [key in known for key in keys_of(FEATURES[view](sentence.tokens))]
        marked.append(
            Marked(sentence.tokens, sentence.labels, labels, chances, is_seen, sentence.origin)
        )
    result = analyse(
        marked,
        has_spans=head.scheme is not None,
        outside=head.outside,
        place=lambda sentence, token: place(places[sentence], token),
    )
    result = replace(result, learnt=sum(is_learnt))
    if all(is_learnt):
        result = replace(result, seen=None, unseen=None)
    if out is not None:
        write_page(result, user_path(out), title=f"What the tagger gets wrong in {name_of(source)}")
    return result


def gold_for(task: Task, written: Layer) -> Layer:
    """Bring gold labels to the spelling of a task's guesses, and check that they are the task's."""
    as_io = task.spelling == IO
    corpus = checked(written.corpus(task.outside), as_io=as_io)
    if task.scheme:
        corpus = standardised(corpus, as_io=as_io, like=task.spelling)
    gold = replace(written, sentences=corpus.train)
    _check_labels(gold, task)
    return gold


def _check_labels(gold: Layer, task: Task) -> None:
    def kind(label: str) -> str:
        name = split_label(plain_label(label))[1] if task.scheme else label
        return name.lower() or label

    if not task.traits.has_classes:
        raise AuxtagError(f"{task.name} predicts numbers; name a task of labels with --task")
    given = count_labels(gold.sentences).keys()
    if not given:
        raise AuxtagError("no token has a gold label; give labelled sentences")
    own = {kind(label) for label in task.labels if label != task.outside}
    theirs = {kind(label) for label in given if label != task.outside}
    if theirs and own.isdisjoint(theirs):
        raise AuxtagError(
            f"{gold.place(0, 0)}: its labels, such as {min(given)!r}, are not those of the task "
            f"{task.name}; name another column, as in FILE:COLUMN, or another --task"
        )
