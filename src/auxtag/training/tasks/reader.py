"""From the user's sources to a run's tasks: read, split, checked, and kept off the test data."""

import logging
from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial, reduce
from itertools import chain, count
from pathlib import Path
from typing import Any, TypeVar, cast

from auxtag.data.conventions import USUAL, Conventions
from auxtag.data.corpus import Corpus, Sentence
from auxtag.data.document import Document
from auxtag.data.held_out import USUAL_REPEATS, HeldOut
from auxtag.data.labels import count_kinds, count_labels
from auxtag.data.respelling import is_io, standardised
from auxtag.data.splits import (
    complete_splits,
    cross_validation,
    pooled,
    reduced,
    rotating_folds,
)
from auxtag.data.views import atom_sentences, atoms_for, have_documents, in_atoms
from auxtag.exceptions import AuxtagError
from auxtag.formats.combining import combined
from auxtag.formats.corpora import SourceLike, name_of, read_corpus
from auxtag.formats.source import Locate, as_source
from auxtag.formats.unlabelled import TextSource, texts_in
from auxtag.formats.vectors import Vectors
from auxtag.measures.coverage import describe_coverage
from auxtag.migrations import inherited_digests
from auxtag.runtime.keys import as_label
from auxtag.runtime.kinds import KINDS, KindName
from auxtag.runtime.schemes import detect_scheme, split_label
from auxtag.training.recipe import Recipe
from auxtag.training.tasks.attachment import attach, check_together, layer_number
from auxtag.training.tasks.auxiliary import Aux
from auxtag.training.tasks.data import TaskData, digest, same_text
from auxtag.training.tasks.noisy import read_noisy_as, without

logger = logging.getLogger(__name__)

T = TypeVar("T")

WHOLE = -1
"""Stands for a fold's number where every training sentence that the user gave is trained on."""
_STAND_INS = 50


class TaskReader:
    """Reads a main task, and then any number of systems for it. No source is read twice."""

    def __init__(
        self,
        source: SourceLike,
        *,
        more: Sequence[SourceLike] = (),
        unlabelled: Sequence[TextSource] = (),
        dev: SourceLike | None = None,
        test: SourceLike | None = None,
        also_test: Sequence[SourceLike] = (),
        noisy: Sequence[SourceLike] = (),
        folds: int | None = None,
        outside: str | None = None,
        scheme: str | None = None,
        locate: Locate = as_source,
        conventions: Conventions = USUAL,
        rotate_if: Callable[[Sequence[Corpus]], bool] = lambda folds: False,
    ) -> None:
        """Read the main task, and split it. Most arguments are the options of their names.

        Args:
            more: Further sources of the main task's labels.
            unlabelled: Text, in which the documents of labelled excerpts are looked for.
            locate: Makes a `Source` of a path.
            conventions: How the corpus is split and hashed.
            rotate_if: Tells whether to use the rotating folds, if the corpus can have them.
        """
        self._locate = locate
        self._pooling = folds is not None
        self._memory: dict[Hashable, Any] = {}
        read = partial(read_corpus, outside=outside, scheme=scheme)
        as_io = is_io(scheme)
        written = read(locate(source), dev=locate(dev), test=locate(test))
        others = (_without(read(locate(each)), dev=dev, test=test) for each in more)
        corpora = [standardised(corpus, as_io=as_io) for corpus in (written, *others)]
        texts = (text for each in unlabelled for text in texts_in(locate(each)))
        self._written = combined(corpora, (text for text in texts if isinstance(text, Document)))
        self.kind: KindName = "spans" if have_documents(self._written.train) else "tags"
        self._atoms = atoms_for(self._written.train)
        self.main = self._as_read(self._written)
        self._unsplit = pooled(self.main) if folds else self.main
        rotating = rotating_folds(self.main, conventions)
        self.rotates = bool(rotating) and rotate_if(rotating)
        self.conventions = conventions
        if folds:
            self.folds = cross_validation(self._unsplit, folds, conventions)
        elif self.rotates:
            self.folds = rotating
        else:
            self.folds = [complete_splits(self.main, conventions)]
        self.other_tests: list[Corpus] = []
        for other in map(locate, also_test):
            # Read beside the main source, so as to take its column and its labels' letter case.
            beside = locate(source) if isinstance(source, str | Path) else written
            sentences = self._as_read(standardised(read(beside, test=other), as_io=as_io)).test
            name = free_name(name_of(other), {"test", *(c.name for c in self.other_tests)})
            self.other_tests.append(Corpus(name=name, train=(), test=sentences))
        _describe(self.folds[0], self.other_tests, rotates=self.rotates)
        read_noisy = partial(read_noisy_as, self.main, outside=outside, scheme=scheme)
        self.noisy = tuple(without(self.held_out, read_noisy(locate(each))) for each in noisy)

    @cached_property
    def held_out(self) -> HeldOut:
        """The dev and test sentences of every fold."""
        corpora = *self.folds, *self.other_tests
        return HeldOut(s.tokens for corpus in corpora for s in corpus.dev + corpus.test)

    @property
    def sets_aside(self) -> bool:
        """Whether a fold holds out some of the user's training sentences."""
        return self._pooling or not (self.main.dev and self.main.test)

    def system(
        self, auxes: Iterable[Aux], recipe: Recipe, *, fold: int = 0, train_size: float = 1
    ) -> tuple[TaskData, ...]:
        """Give the main task, followed by these auxiliary tasks, each under a name of its own.

        Args:
            auxes: The auxiliary tasks.
            recipe: The settings, which choose each task's head and layer.
            fold: The number of the fold, or `WHOLE`.
            train_size: How much of the main task's training split to use: a share, or sentences.
        """
        notices = logging.getLogger(__package__)
        level = notices.level
        notices.setLevel(logging.ERROR if fold else level)  # Later folds would repeat the first's.
        try:
            return tuple(map(self._keyed, self._system(auxes, recipe, fold, train_size)))
        finally:
            notices.setLevel(level)

    def _system(
        self, auxes: Iterable[Aux], recipe: Recipe, fold: int, train_size: float
    ) -> tuple[TaskData, ...]:
        def prepare() -> TaskData:
            corpus = reduced(self._fold(fold), train_size)
            data = TaskData.of(corpus, constrain=recipe.constrain, kind=self.kind)
            learnt = (noisy.corpus for noisy in self.noisy if noisy.agrees_with(corpus.train))
            return reduce(TaskData.widened, learnt, data)

        main = self._once((fold, train_size, recipe.constrain), prepare)
        crf = recipe.head == "crf" or (recipe.head == "auto" and main.task.scheme is not None)
        layer = layer_number(recipe.main_layer or "outer", recipe, main.task.name)
        tasks = [main.attached(layer=layer, crf=crf)]
        for aux in auxes:
            data = self._auxiliary(aux, main.corpus, fold, recipe.constrain)
            name = free_name(aux.name or data.task.name, {data.task.name for data in tasks})
            data = attach(data, aux, recipe, name=name)
            samples = (recipe.sampling, recipe.aux_ratio) != ("ratio", 1)
            if samples and recipe.share_passes and data.can_share_passes(main):
                logger.warning(
                    "%s: shares the main task's batches, so sampling does not apply to it; "
                    "add ,weight=W to change its influence",
                    name,
                )
            tasks.append(data)
        check_together([data.task for data in tasks])
        vectors = recipe.vectors
        if isinstance(vectors, Vectors):
            self._once(vectors, lambda: logger.info(describe_coverage(vectors, self.folds[0])))
        return tuple(tasks)

    def corpus(self, aux: Aux) -> Corpus:
        """Give an auxiliary task's whole corpus."""

        def read() -> Corpus:
            derived = aux.derived(self._locate)
            if derived is None:
                written = read_corpus(self._locate(cast(SourceLike, aux.source)))
                return self._as_read(standardised(written))
            main = self.main if self.rotates else self.folds[0]
            return derived.own_corpus() if derived.has_own_text else derived.relabelled(main)

        return self._once(_identity(aux), read)

    def unreviewed(self) -> list[Sentence]:
        """Give the sentences of the training documents in which no label is known.

        A document is left out if any fold is scored on it without being trained on it.
        """
        held_out: set[str] = set()
        for fold in self.folds:
            held_out |= _texts(fold.dev + fold.test) - _texts(fold.train)
        labelled = dict.fromkeys(s.origin.document for s in self._written.train if s.origin)
        return [
            sentence
            for document in (*labelled, *self._written.unreviewed)
            if document.reviewed is not None and document.text not in held_out
            for sentence in atom_sentences(document, None, self._atoms)
            if not any(sentence.labels)
        ]

    def _as_read(self, corpus: Corpus) -> Corpus:
        """Cut a corpus's documents into atoms, if those are what the model reads."""
        if self.kind != "spans":
            return corpus
        splits = (corpus.train, corpus.dev, corpus.test)
        train, dev, test = (in_atoms(s, self._atoms) if have_documents(s) else s for s in splits)
        return replace(corpus, train=train, dev=dev, test=test, atoms=self._atoms)

    def digest(self, corpus: Corpus) -> str:
        """Hash a whole corpus as the keys of this reader's runs do."""
        inherited = inherited_digests(corpus) if self.conventions.inherits_runs else {}
        return inherited.get("all") or digest(corpus)

    def _keyed(self, data: TaskData) -> TaskData:
        """Give a task the digests of older runs' keys, if this reader inherits those runs."""
        if not self.conventions.inherits_runs:
            return data
        inherited = self._once(
            ("digests", data.digests["all"]), lambda: inherited_digests(data.corpus)
        )
        return replace(data, digests=data.digests | inherited)

    def _fold(self, number: int) -> Corpus:
        if number != WHOLE:
            return self.folds[number]
        # Training follows a dev score. These sentences of its own stand in, and decide nothing.
        dev = self.main.dev or tuple(s for s in self.main.train if any(s.labels))[:_STAND_INS]
        return replace(self.main, dev=dev, test=self.main.test or dev)

    def _auxiliary(self, aux: Aux, main: Corpus, fold: int, constrain: bool) -> TaskData:
        derived = aux.derived(self._locate)
        # A task on the main task's own text follows its size, while a corpus keeps its own.
        follower = derived if derived and not derived.has_own_text else None

        def prepare() -> TaskData:
            if follower:
                corpus, left_out = follower.relabelled(main), 0
            else:
                corpus, left_out = self._without_held_out(self.corpus(aux), self._fold(fold))
            corpus = reduced(corpus, aux.size)
            kind: KindName = derived.task.kind if derived else "tags"
            if KINDS[kind].direction is not None:  # Its labels are words of the text.
                corpus = corpus.relabelled(lambda words: [w and as_label(w) for w in words])
            data = TaskData.of(corpus, constrain=constrain, kind=kind, left_out=left_out)
            if len(count_labels(corpus.train)) == 1 and data.task.traits.has_classes:
                logger.warning("%s: has only one label, so it can teach nothing", data.task.name)
            return data.shuffled() if aux.shuffled else data

        follows = len(main.train) if follower else None
        key = _identity(aux), aux.size, aux.shuffled, fold, follows, constrain
        return self._once(key, prepare)

    def _without_held_out(self, corpus: Corpus, main: Corpus) -> tuple[Corpus, int]:
        """Leave out the training sentences that the main task is scored on, and count them."""
        trained_on = set(map(id, main.train))
        own = (s for s in (*main.dev, *main.test) if id(s) not in trained_on)
        scored = chain(own, *(other.test for other in self.other_tests))
        twin = pooled(corpus) if self._pooling else corpus
        aligned = same_text(twin.train, self._unsplit.train)
        if aligned:
            corpus = self._split_like(main, twin)
        # The main task's own sentences are tokenised as its dev and test sentences are.
        scored_tokens = (sentence.tokens for sentence in scored)
        held_out = set(scored_tokens) if aligned else HeldOut(scored_tokens)
        leaks = [sentence.tokens in held_out for sentence in corpus.train]
        left_out = sum(leaks)
        if left_out == len(corpus.train):
            raise AuxtagError(
                f"{corpus.name}: has no training sentences besides those of the main task's dev "
                "and test splits; give a file, or a folder in which one has train in its name"
            )
        if left_out:
            logger.info(
                "%s: left out %d training sentences that are in the dev or test split of %s",
                *(corpus.name, left_out, main.name),
            )
        # Another column of the main task's sentences loses only the labels, and stays aligned.
        train = tuple(
            replace(s, labels=(None,) * len(s.labels)) if leak else s
            for s, leak in zip(corpus.train, leaks, strict=True)
            if aligned or not leak
        )
        return replace(corpus, train=train), left_out

    def _split_like(self, main: Corpus, corpus: Corpus) -> Corpus:
        """Split another column of the main task's sentences as the fold `main` is split."""
        twins = dict(zip(map(id, self._unsplit.train), corpus.train, strict=True))
        train, dev, test = (
            tuple(twins[id(s)] for s in split if id(s) in twins)
            for split in (main.train, main.dev, main.test)
        )
        return replace(corpus, train=train, dev=corpus.dev or dev, test=corpus.test or test)

    def _once(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._memory:
            self._memory[key] = make()
        return cast(T, self._memory[key])


def free_name(name: str, taken: Container[str]) -> str:
    """Give `name`, or else the first of `name-2`, `name-3`, ... that is not taken."""
    numbered = (f"{name}-{number}" for number in count(2))
    return next(each for each in chain([name], numbered) if each not in taken)


def _without(corpus: Corpus, *, dev: object, test: object) -> Corpus:
    """Leave out those of a corpus's own splits that the user has given apart."""
    return replace(
        corpus, dev=corpus.dev if dev is None else (), test=corpus.test if test is None else ()
    )


def _texts(sentences: Iterable[Sentence]) -> set[str]:
    return {sentence.origin.document.text for sentence in sentences if sentence.origin}


def _identity(aux: Aux) -> Hashable:
    return aux.source if isinstance(aux.source, str | Path) else id(aux.source)


def _describe(corpus: Corpus, other_tests: Sequence[Corpus], *, rotates: bool) -> None:
    """Log a corpus's sizes, and warn of splits that will give misleading scores."""
    scheme = detect_scheme((sentence.labels for sentence in corpus.train), corpus.outside)
    known = count_labels(corpus.train)
    trained_on = {sentence.tokens for sentence in corpus.train}
    train, dev, test = map(len, (corpus.train, corpus.dev, corpus.test))
    sizes = f"{train} train, {dev} dev and {test} test sentences"
    if rotates:
        sizes = f"no test split, so its {train + test} sentences are cross-validated"
    spelling = corpus.spelling.name(scheme) if scheme else "plain"
    logger.info(
        "%s: %s; %d %s labels; outside label: %s",
        *(corpus.name, sizes, len(known), spelling, corpus.outside or "none"),
    )
    for split, sentences in (("dev", corpus.dev), ("test", corpus.test)):
        if not count_labels(sentences):
            raise AuxtagError(f"{corpus.name}: no {split} token has a label; give --{split}")
        if corpus.outside and count_labels(sentences).keys() == {corpus.outside}:
            logger.warning(
                "%s: the %s split has no %s, so any model's F1 there is 0; give --%s some that has",
                *(corpus.name, split, "span" if scheme else f"label but {corpus.outside}", split),
            )
    kinds = count_kinds(corpus.train, has_spans=scheme is not None)
    for scored in (corpus, *other_tests):
        sentences = scored.dev + scored.test
        unseen = sorted(count_labels(sentences).keys() - known.keys())
        if scheme:  # A span of a known type can be found, whichever prefixes spell it.
            unseen = [label for label in unseen if split_label(label)[1] not in kinds]
        if unseen:
            logger.warning(
                "%s: dev or test has labels that training never saw, which count as misses: %s%s",
                *(scored.name, ", ".join(unseen[:5])),
                f" and {len(unseen) - 5} more" if len(unseen) > 5 else "",
            )
        held_out = {sentence.tokens for sentence in sentences}
        repeated = len(held_out & trained_on)
        if repeated > USUAL_REPEATS * len(held_out):
            logger.warning(
                "%s: %d of the %d distinct dev and test sentences are also in the training split, "
                "so scores will be too high",
                *(scored.name, repeated, len(held_out)),
            )
