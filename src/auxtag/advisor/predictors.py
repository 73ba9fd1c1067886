"""What can be measured of a candidate without training it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from statistics import fmean, harmonic_mean
from typing import NamedTuple

from auxtag.data.corpus import Sentence
from auxtag.data.labels import count_labels
from auxtag.measures.label_stats import entropy, kurtosis
from auxtag.measures.learnability import consistency, learnability
from auxtag.measures.relatedness import label_information, share_within
from auxtag.training.resources import Resources
from auxtag.training.run import Run
from auxtag.training.tasks.auxiliary import Aux
from auxtag.training.tasks.data import TaskData

Measures = dict[str, float | None]
"""A candidate's value for each key of `PREDICTORS`, or `None` where it is undefined."""


class Predictor(NamedTuple):
    """How a measure is shown: its heading, and the format of its values."""

    title: str
    form: str


PREDICTORS = {
    "labels": Predictor("labels", "{:,.0f}"),
    "entropy": Predictor("entropy", "{:.2f}"),
    "kurtosis": Predictor("kurtosis", "{:.1f}"),
    "label_information": Predictor("label information", "{:.1%}"),
    "overlap": Predictor("overlap", "{:.0%}"),
    "similarity": Predictor("similarity", "{:.2f}"),
    "size_ratio": Predictor("size ratio", "{:,.0%}"),
    "new_words": Predictor("new words", "{:.0%}"),
    "learnability": Predictor("learnability", "{:,.0f}"),
    "consistency": Predictor("consistency", "{:,.0f}"),
}


def measure(run: Run, auxes: Sequence[Aux]) -> Measures:
    """Measure what a run adds to its main task, on the training splits.

    A candidate of several parts gets their mean, but the least of their evidence against chance.

    Args:
        run: A run of the candidate.
        auxes: Its auxiliary tasks, as they were asked for.
    """
    main, *others = run.tasks
    parts = [
        _of_task(main, data) | _against_chance(data, aux)
        for data, aux in zip(others, auxes, strict=True)
    ]
    if run.resources:
        parts.append(_of_resources(main, run.resources))
    measures: Measures = {}
    for key in PREDICTORS:
        values = [value for value in (part.get(key) for part in parts) if value is not None]
        join = min if key in ("learnability", "consistency") else fmean
        measures[key] = join(values) if values else None
    return measures


def _against_chance(data: TaskData, aux: Aux) -> Measures:
    """Weigh the evidence that the labels are not random, unless auxtag itself made them."""
    if aux.shuffled:
        return {"learnability": 0.0, "consistency": 0.0}
    derived = aux.derived() if isinstance(aux.source, str) else None
    if derived and derived.task.fit and derived.request.task != "python":
        return {}
    sentences = _labelled_throughout(data)
    return {"learnability": learnability(sentences), "consistency": consistency(sentences)}


def _of_task(main: TaskData, data: TaskData) -> Measures:
    """Measure an auxiliary task's text and labels against those of the main task."""
    own = main.word_counts.keys()
    other = data.word_counts.keys()
    unseen = [token for s in main.corpus.dev for token in s.tokens if token not in own]
    overlap = share_within(own, other)
    of_text: Measures = {
        # On the main task's own text it is whole by definition, which says nothing of the task.
        "overlap": None if own == other else overlap,
        "size_ratio": data.tokens / main.tokens,
        "new_words": share_within(unseen, other),
    }
    if not data.task.traits.has_classes:
        return of_text
    counts = count_labels(data.corpus.train).values()
    information = label_information(main.corpus.train, _labelled_throughout(data))
    return of_text | {
        "labels": len(counts),
        "entropy": entropy(counts),
        "kurtosis": kurtosis(counts),
        "label_information": information,
        "similarity": harmonic_mean([information, overlap]),
    }


def _of_resources(main: TaskData, resources: Resources) -> Measures:
    """Measure unlabelled text, names and a teacher against the main task's text.

    A word counts as known if the text or a name has it. A teacher's pieces spell any word.
    """
    text = resources.unlabelled if resources.can_teach else None  # Otherwise it is not used.
    own = main.word_counts.keys()
    words = set(chain.from_iterable(text.sentences if text else ()))
    overlap = share_within(own, words)
    dev = [sentence.tokens for sentence in main.corpus.dev]
    if resources.names:
        for sentence in dev:
            for start, end, _ in resources.names.matches(sentence):
                words.update(sentence[start:end])
    unseen = [token for sentence in dev for token in sentence if token not in own]
    return {
        "overlap": overlap if text else None,
        "size_ratio": text.tokens / main.tokens if text else None,
        "new_words": 1.0 if resources.teacher else share_within(unseen, words),
    }


def _labelled_throughout(data: TaskData) -> Sequence[Sentence]:
    """Give the training sentences, with a whole sentence's label repeated on each token."""
    if not data.task.traits.per_sentence:
        return data.corpus.train
    return [replace(s, labels=s.labels[:1] * len(s.labels)) for s in data.corpus.train]
