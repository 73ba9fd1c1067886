"""A task ready to be trained: a head that fits a corpus's labels, and that corpus."""

import hashlib
import json
import logging
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, groupby
from typing import Any, Self

import numpy as np

from auxtag.data.corpus import SPLITS, Corpus, Sentence, count_words
from auxtag.data.labels import count_labels
from auxtag.data.learn_rules import learn_rules
from auxtag.data.splits import shuffled_places
from auxtag.data.views import documents_of
from auxtag.exceptions import AuxtagError
from auxtag.runtime import limits, memory
from auxtag.runtime.codec import decoder_for, in_levels
from auxtag.runtime.kinds import KINDS, KindName
from auxtag.runtime.ragged import Ragged
from auxtag.runtime.rules import Rules
from auxtag.runtime.schemes import IOB2, Scheme, detect_scheme, rewrite, split_label
from auxtag.runtime.spellings import STANDARD
from auxtag.spec.config import Task

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class TaskData:
    """A task's head, the corpus that trains it, and the weight of its loss."""

    task: Task
    corpus: Corpus
    digests: dict[str, str]
    """The hash of each split, and of `all` of them."""
    weight: float = 1.0
    left_out: int = 0
    """Training sentences that were left out, since the main task is scored on them."""

    @classmethod
    def of(
        cls, corpus: Corpus, *, constrain: bool, kind: KindName = "tags", left_out: int = 0
    ) -> Self:
        """Fit a head to a corpus: a softmax at the first layer, which `attached` changes.

        Args:
            corpus: Its training split gives the labels.
            constrain: Whether spans are learnt in BIOES, and decoded legally.
            kind: The kind of head.
            left_out: The training sentences that were left out of `corpus`.
        """
        return cls(task=_task(corpus, constrain, kind), left_out=left_out, **_hashed(corpus))

    def attached(self, *, weight: float = 1.0, **head: Any) -> Self:
        """Give the same data another weight, and other fields of its `Task`, such as `layer`."""
        return replace(self, task=self.task.model_copy(update=head), weight=weight)

    def widened(self, other: Corpus) -> Self:
        """Give the same data a head that can also learn another corpus's training labels."""
        task = self.task
        if task.kind == "spans":
            wide = _span_task(other)
            labels = set(wide.labels)
            levels = max(task.levels, wide.levels)
        else:
            inner = (rewrite(sentence.labels, task.inner_scheme) for sentence in other.train)
            labels = set(filter(None, chain.from_iterable(inner)))
            levels = 1
        _check_number(labels, other.name)
        return self.attached(
            labels=tuple(sorted({*task.labels, *labels})),
            levels=levels,
            memory=task.memory and _memory_for(levels),
        )

    def shuffled(self) -> Self:
        """Deal the training labels out at random, with the same text, head and label counts."""
        train = self.corpus.train
        labels = [a for s in train for a in rewrite(s.labels, self.task.inner_scheme) if a]
        deck = (labels[place] for place in shuffled_places(len(labels), seed=0))
        dealt = (replace(s, labels=tuple(a and next(deck) for a in s.labels)) for s in train)
        corpus = replace(self.corpus, train=tuple(dealt), dev=(), test=())
        plain = self.attached(inner_scheme=None, scheme=None)
        return replace(plain, **_hashed(corpus))

    def can_share_passes(self, other: "TaskData") -> bool:
        """Tell whether both tasks train the shared network on the same sentences."""
        in_one_network = self.task.use == other.task.use == "loss"
        return in_one_network and same_text(self.corpus.train, other.corpus.train)

    def targets(self) -> Ragged:
        """Number the training labels as the head scores them. Spans have [tokens, levels]."""
        decoder = decoder_for(self.task.labelling)
        train = self.corpus.train
        if self.task.kind != "spans":
            return decoder.encode([sentence.labels for sentence in train])
        by_sentence = [_levels(sentence, self.task.levels) for sentence in train]
        by_level = [decoder.encode(level) for level in zip(*by_sentence, strict=True)]
        return Ragged(np.column_stack([level.values for level in by_level]), by_level[0].starts)

    @cached_property
    def tokeniser(self) -> str | Rules:
        """How a model of this main task cuts text: into atoms, or as its training tokens were."""
        if self.task.kind == "spans":
            return self.corpus.atoms
        rules = learn_rules([sentence.tokens for sentence in self.corpus.train])
        return replace(rules, as_seen=self.task.scheme is not None)  # Plain tags go on every sign.

    @property
    def tokens(self) -> int:
        """The number of tokens in the training split."""
        return self.word_counts.total()

    @cached_property
    def word_counts(self) -> Counter[str]:
        """How often each word occurs in the training split."""
        return count_words(self.corpus.train)


def digest(corpus: Corpus) -> str:
    """Hash every token and label, and every document that they come from, split by split."""
    return _digest(corpus.train, corpus.dev, corpus.test)


def _digest(*splits: Sequence[Sentence]) -> str:
    content = [[*((s.tokens, s.labels) for s in split), *_documents(split)] for split in splits]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def _documents(sentences: Sequence[Sentence]) -> Iterator[object]:
    """Give what their tokens and labels do not say: where documents begin, and what they hold."""
    if any(sentence.document is not None for sentence in sentences):
        yield [len(list(group)) for _, group in groupby(sentences, lambda s: s.document)]
    for document, _ in documents_of(sentences):
        spans = [(span.start, span.end, span.label) for span in document.gold]
        yield document.id, document.text, spans, document.known


def _hashed(corpus: Corpus) -> dict[str, Any]:
    """Give the fields of a `TaskData` that hold a corpus and its hashes."""
    digests = {split: _digest(getattr(corpus, split)) for split in SPLITS}
    return {"corpus": corpus, "digests": digests | {"all": digest(corpus)}}


def same_text(first: Sequence[Sentence], second: Sequence[Sentence]) -> bool:
    """Tell whether two splits have the same tokens, in the same sentences and order."""
    return [s.tokens for s in first] == [s.tokens for s in second]


def _task(corpus: Corpus, constrain: bool, kind: KindName) -> Task:
    """Make a head for a corpus's training labels, and find their scheme."""
    if kind == "spans":
        return _span_task(corpus)
    gold = [sentence.labels for sentence in corpus.train]
    scheme = detect_scheme(gold, corpus.outside) if KINDS[kind].is_sequence else None
    # Labels that are all I- cannot part two spans, so any sequence of them is legal already.
    parts_spans = any(split_label(label)[0] not in "IO" for label in count_labels(corpus.train))
    inner = Scheme("BIOES", scheme.outside) if scheme and parts_spans and constrain else None
    labels = {label for s in gold for label in rewrite(s, inner) if label is not None}
    if not labels:
        raise AuxtagError(f"{corpus.name}: no training token has a label; name another column")
    if not KINDS[kind].has_classes:
        labels = {kind}
    _check_number(labels, corpus.name)
    if scheme and inner:
        labels.add(inner.outside)  # so that a sentence of any length has a legal sequence
        invalid = sum(map(scheme.invalid, gold))
        if invalid:
            logger.warning(
                "%s: %d label transitions in the training split are illegal in %s; they are "
                "repaired for training, reading spans as conlleval does",
                corpus.name,
                invalid,
                scheme.name,
            )
    return Task(
        name=corpus.name,
        labels=tuple(sorted(labels)),
        layer=1,
        crf=False,
        inner_scheme=inner,
        scheme=scheme,
        outside=corpus.outside,
        column=corpus.column,
        kind=kind,
        spelling=corpus.spelling if scheme else STANDARD,
    )


def _span_task(corpus: Corpus) -> Task:
    """Make a head that can give every training span, with as many levels as they need."""
    written = [_levels(sentence) for sentence in corpus.train]
    labels = {label for levels in written for level in levels for label in level if label}
    _check_number(labels, corpus.name)
    known = {label for sentence in corpus.train for label in sentence.labels}
    if None in known and IOB2.outside not in known:
        raise AuxtagError(
            f"{corpus.name}: nothing but spans was reviewed, as with yes-or-no answers alone, so a "
            "tagger would learn to mark everything; add some texts that were reviewed in full"
        )
    return Task(
        name=corpus.name,
        labels=tuple(sorted(labels | {IOB2.outside})),
        layer=1,
        crf=False,
        inner_scheme=Scheme("BIOES"),
        scheme=IOB2,
        outside=IOB2.outside,
        column=None,
        kind="spans",
        levels=max(map(len, written)),
        memory=_memory_for(max(map(len, written))),
    )


def _memory_for(levels: int) -> float:
    """Give document memory to flat spans alone. A word's level differs from mention to mention."""
    return memory.WEIGHT if levels == 1 else 0.0


def _levels(sentence: Sentence, least: int = 1) -> list[Sequence[str | None]]:
    """Write a sentence's spans on `least` levels or more. An unknown token is so on every one."""
    assert sentence.origin
    levels = in_levels(sentence.origin.parts, len(sentence.tokens), least)
    if None not in sentence.labels:
        return [*levels]
    return [
        [known and label for known, label in zip(sentence.labels, level, strict=True)]
        for level in levels
    ]


def _check_number(labels: Collection[str], name: str) -> None:
    if len(labels) > limits.LABELS:
        raise AuxtagError(
            f"{name}: has {len(labels):,} different labels, and the limit is {limits.LABELS:,}; "
            "the likely cause is a column of words, so name the column of labels, as in FILE:COLUMN"
        )
