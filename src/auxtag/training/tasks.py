"""From the user's sources to a run's tasks: read, split, checked, and kept off the test data."""

import hashlib
import json
import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count

from auxtag.corpus.data import Corpus, Sentence
from auxtag.corpus.labels import count_labels
from auxtag.corpus.schemes import Scheme, detect_scheme, split_label
from auxtag.corpus.sources import Source, read_corpus
from auxtag.corpus.splits import complete_splits
from auxtag.errors import AuxtagError
from auxtag.model.config import Task
from auxtag.model.labels import rewrite
from auxtag.signals.derived import derive_corpus, is_derived
from auxtag.training.auxiliary import Aux
from auxtag.training.recipe import Recipe

logger = logging.getLogger(__name__)

# A head costs time and memory in proportion to its labels, and a CRF to their square.
MAX_LABELS = 5000


@dataclass(frozen=True, kw_only=True)
class TaskData:
    """A head with its corpus."""

    task: Task
    corpus: Corpus
    weight: float = 1.0
    left_out: int = 0
    """Training sentences that were left out, since the main task is scored on them."""

    @cached_property
    def digest(self) -> str:
        """A hash of every token and label, split by split."""
        splits = self.corpus.train, self.corpus.dev, self.corpus.test
        content = [[(s.tokens, s.labels) for s in split] for split in splits]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()


class TaskReader:
    """Reads a main task, and then any number of auxiliary tasks for it."""

    def __init__(
        self,
        source: Source,
        *,
        recipe: Recipe,
        dev: Source | None = None,
        test: Source | None = None,
        outside: str | None = None,
        encoding: str = "utf-8",
    ) -> None:
        self.recipe, self.encoding = recipe, encoding
        self._unsplit = read_corpus(source, dev=dev, test=test, outside=outside, encoding=encoding)
        corpus = complete_splits(self._unsplit)
        task = self._task(corpus, layer=recipe.main_layer or "outer", head=recipe.head)
        self.main = TaskData(task=task, corpus=corpus)
        self._held_out = {sentence.tokens for sentence in corpus.dev + corpus.test}
        _describe(self.main)
        # Real corpora repeat some short sentences, such as "Thanks"; a split given twice is a slip.
        repeated = self._held_out.intersection(sentence.tokens for sentence in corpus.train)
        if len(repeated) > len(self._held_out) / 5:
            logger.warning(
                "%s: %d of the %d distinct dev and test sentences are also in the training split, "
                "so scores will be too high",
                *(corpus.name, len(repeated), len(self._held_out)),
            )

    def system(self, auxes: Iterable[Aux]) -> tuple[TaskData, ...]:
        """The main task, followed by these auxiliary tasks, each under a name of its own."""
        tasks = [self.main]
        for aux in auxes:
            corpus, left_out = self._read(aux)
            name, taken = aux.name or corpus.name, {data.task.name for data in tasks}
            names = chain([name], (f"{name}-{n}" for n in count(2)))
            corpus = replace(corpus, name=next(name for name in names if name not in taken))
            task = self._task(corpus, layer=aux.layer, head=aux.head)
            tasks.append(TaskData(task=task, corpus=corpus, weight=aux.weight, left_out=left_out))
        recipe, train = self.recipe, self.main.corpus.train
        if recipe.share_passes and (recipe.sampling, recipe.aux_ratio) != ("ratio", 1):
            for data in tasks[1:]:
                if same_text(data.corpus.train, train):
                    logger.warning(
                        "%s: shares the main task's batches, so sampling does not apply to it; "
                        "add ,weight=W to change its influence",
                        data.task.name,
                    )
        return tuple(tasks)

    def _read(self, aux: Aux) -> tuple[Corpus, int]:
        if isinstance(aux.source, str) and is_derived(aux.source):
            return derive_corpus(aux.source, self.main.corpus), 0
        corpus = read_corpus(aux.source, encoding=self.encoding)
        aligned = same_text(corpus.train, self._unsplit.train)
        if aligned:
            corpus = self._split_like_main(corpus)
        left_out = sum(sentence.tokens in self._held_out for sentence in corpus.train)
        if left_out == len(corpus.train):
            raise AuxtagError(
                f"{corpus.name}: has no training sentences besides those of the main task's dev "
                "and test splits; give a file, or a folder in which one has train in its name"
            )
        if left_out:
            logger.info(
                "%s: left out %d training sentences that are in the dev or test split of %s",
                *(corpus.name, left_out, self.main.task.name),
            )
        # Another column of the main task's sentences loses only the labels, and stays aligned.
        train = tuple(
            replace(s, labels=(None,) * len(s.labels)) if s.tokens in self._held_out else s
            for s in corpus.train
            if aligned or s.tokens not in self._held_out
        )
        return replace(corpus, train=train), left_out

    def _split_like_main(self, corpus: Corpus) -> Corpus:
        twins = dict(zip(map(id, self._unsplit.train), corpus.train, strict=True))
        main = self.main.corpus
        train, dev, test = (
            tuple(twins[id(s)] for s in split if id(s) in twins)
            for split in (main.train, main.dev, main.test)
        )
        return replace(corpus, train=train, dev=corpus.dev or dev, test=corpus.test or test)

    def _task(self, corpus: Corpus, *, layer: int | str, head: str) -> Task:
        height = self.recipe.layers
        number = layer if isinstance(layer, int) else {"inner": 1, "outer": height}[layer]
        if number > height:
            raise AuxtagError(
                f"{corpus.name}: cannot sit at layer {number} of {height}; choose a lower layer, "
                f"or give --layers {number}"
            )
        gold = [sentence.labels for sentence in corpus.train]
        scheme = detect_scheme(gold, corpus.outside)
        # Labels that are all I- cannot part two spans, so any sequence of them is legal already.
        parts_spans = any(split_label(label)[0] not in "IO" for label in count_labels(corpus.train))
        constrained = scheme is not None and parts_spans and self.recipe.constrain
        inner = Scheme("BIOES", scheme.outside) if scheme and constrained else None
        labels = {label for s in gold for label in rewrite(s, inner) if label is not None}
        if not labels:
            raise AuxtagError(f"{corpus.name}: no training token has a label; name another column")
        if len(labels) > MAX_LABELS:
            raise AuxtagError(
                f"{corpus.name}: has {len(labels):,} different labels, and the limit is "
                f"{MAX_LABELS:,}; if that column holds words, name another, as in FILE:COLUMN"
            )
        if scheme and inner:
            labels.add(inner.outside)  # so that a sentence of any length has a legal sequence
            if invalid := sum(map(scheme.invalid, gold)):
                logger.warning(
                    "%s: %d label transitions in the training split are illegal in %s; they are "
                    "repaired for training, reading spans as conlleval does",
                    *(corpus.name, invalid, scheme.name),
                )
        return Task(
            name=corpus.name,
            labels=tuple(sorted(labels)),
            layer=number,
            crf=head == "crf" or (head == "auto" and scheme is not None),
            inner_scheme=inner,
            scheme=scheme,
            outside=corpus.outside,
            column=corpus.column,
        )


def same_text(first: Sequence[Sentence], second: Sequence[Sentence]) -> bool:
    return [s.tokens for s in first] == [s.tokens for s in second]


def _describe(data: TaskData) -> None:
    corpus, scheme = data.corpus, data.task.scheme
    known = count_labels(corpus.train)
    logger.info(
        "%s: %d train, %d dev and %d test sentences; %d %s labels; outside label: %s",
        *(corpus.name, len(corpus.train), len(corpus.dev), len(corpus.test), len(known)),
        *(scheme.name if scheme else "plain", corpus.outside or "none"),
    )
    for split, sentences in (("dev", corpus.dev), ("test", corpus.test)):
        if not count_labels(sentences):
            raise AuxtagError(f"{corpus.name}: no {split} token has a label; give --{split}")
    if unseen := sorted(count_labels(corpus.dev + corpus.test).keys() - known.keys()):
        logger.warning(
            "%s: dev or test has labels that training never saw, which count as misses: %s%s",
            *(corpus.name, ", ".join(unseen[:5])),
            f" and {len(unseen) - 5} more" if unseen[5:] else "",
        )
