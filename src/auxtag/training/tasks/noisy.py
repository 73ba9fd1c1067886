"""Labels that may be wrong or missing, in the terms of the main task."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from auxtag.data.corpus import Corpus, Sentence
from auxtag.data.held_out import HeldOut
from auxtag.data.labels import count_kinds
from auxtag.data.respelling import is_io, standardised
from auxtag.data.views import as_documents, atom_sentences, have_documents
from auxtag.exceptions import AuxtagError
from auxtag.formats.corpora import SourceLike, read_noisy
from auxtag.runtime.schemes import IOB2, Scheme, detect_scheme, spans
from auxtag.training.tasks.data import TaskData, digest
from auxtag.training.tasks.noisy_types import meanings, typed_words

logger = logging.getLogger(__name__)

LEAST_AGREEMENT = 0.15
"""Real labellers reach 0.4 or more, and random labels about 0."""
_FEWEST_COMPARED = 10


@dataclass(frozen=True, eq=False)
class Noisy:
    """One source of such labels."""

    corpus: Corpus
    left_out: int = 0
    """Its sentences that were left out, since the main task is scored on them."""

    @cached_property
    def digest(self) -> str:
        """A hash of its sentences and labels."""
        return digest(self.corpus)

    def taught_to(self, main: TaskData) -> TaskData:
        """Give these labels to the main task's own head."""
        return TaskData(task=main.task, corpus=self.corpus, digests={"all": self.digest})

    def agreement(self, gold: Iterable[Sentence]) -> float | None:
        """Measure how much more often it gives a word a type where gold does than elsewhere.

        Returns:
            1 if it gives each word gold's type, 0 for labels that say nothing, and `None` if gold
            has too few marked words in common with it.
        """
        outside = self.corpus.outside
        shares = self._shares
        pairs = [(shares[word], type_) for word, type_ in typed_words(gold) if word in shares]
        counts = Counter(type_ for _, type_ in pairs)
        marked = counts.total() - counts[outside or ""]
        if marked < _FEWEST_COMPARED or len(counts) < 2:
            return None
        gains = 0.0
        for given, right in pairs:
            for type_ in given.keys() & counts.keys() - {outside}:
                weight = 1 if type_ == right else -counts[type_] / (len(pairs) - counts[type_])
                gains += weight * given[type_]
        return gains / marked

    def agrees_with(self, gold: Iterable[Sentence]) -> bool:
        """Tell whether it may be worth learning, for all that gold shows."""
        agreement = self.agreement(gold)
        return agreement is None or agreement >= LEAST_AGREEMENT

    def note(self, gold: Sequence[Sentence], or_else: str = "only its text is used") -> str:
        """Say for users how much it holds, and what gold makes of it."""
        note = f"{self.corpus.name} labels {len(self.corpus.train):,} sentences"
        if self.left_out:
            note += f", besides {self.left_out:,} that are in dev or test"
        agreement = self.agreement(gold)
        if agreement is not None:
            note += f", and agrees with gold {agreement:.0%} more than chance would"
        return note if self.agrees_with(gold) else f"{note}, so {or_else}"

    @cached_property
    def _shares(self) -> dict[str, dict[str, float]]:
        """For each word, the share of its tokens that have each type."""
        counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for word, type_ in typed_words(self.corpus.train):
            counts[word][type_] += 1
        return {
            word: {type_: count / own.total() for type_, count in own.items()}
            for word, own in counts.items()
        }


def read_noisy_as(
    gold: Corpus, source: SourceLike, *, outside: str | None, scheme: str | None
) -> Corpus:
    """Read a source with the outside label, the names of types and the form that `gold` has.

    Args:
        gold: The main task's corpus. If it has no sentences, the source stays as it is written.
        source: The noisy labels, of which the training split is read.
        outside: The user's `--outside`.
        scheme: The user's `--scheme`.
    """
    noisy = standardised(read_noisy(source, outside=outside, scheme=scheme), as_io=is_io(scheme))
    has_spans = bool(_scheme_of(noisy))
    given = count_kinds(noisy.train, has_spans=has_spans)
    if has_spans and not given:
        raise AuxtagError(f"{noisy.name}: marks no span; give its text as --unlabelled")
    if not gold.sentences:
        return noisy
    wanted = _scheme_of(gold)
    if has_spans != bool(wanted):
        own, other = ("plain labels", "spans") if wanted else ("spans", "plain labels")
        raise AuxtagError(
            f"{noisy.name}: has {own}, and {gold.name} has {other}; give --noisy labels of the "
            "same task, or give these as --aux"
        )
    known = count_kinds(gold.sentences, has_spans=has_spans)
    types = meanings(given, known, noisy.train, gold.train or gold.dev or gold.test)
    renamed = [f"{own} as {other}" for own, other in types.items() if own != other]
    if renamed:
        logger.info("%s: reads %s, as %s has them", noisy.name, ", ".join(renamed), gold.name)
    if noisy.outside and gold.outside:
        types[noisy.outside] = gold.outside
    new = [type_ for type_ in given if type_ not in types]
    if new:
        logger.info("%s: has types that %s lacks: %s", noisy.name, gold.name, ", ".join(new[:10]))
    if have_documents(gold.train or gold.sentences):
        train = tuple(_in_atoms(noisy.train, types, gold.atoms))
    else:
        train = tuple(_renamed(sentence, types, wanted) for sentence in noisy.train)
    return replace(gold, name=noisy.name, train=train, dev=(), test=(), unreviewed=noisy.unreviewed)


def without(held_out: HeldOut, corpus: Corpus) -> Noisy:
    """Leave out the sentences on which the main task is scored."""
    train = tuple(sentence for sentence in corpus.train if sentence.tokens not in held_out)
    if not train:
        raise AuxtagError(
            f"{corpus.name}: labels nothing but text on which the gold labels are scored; give "
            "--noisy labels of other text"
        )
    return Noisy(replace(corpus, train=train), left_out=len(corpus.train) - len(train))


def _scheme_of(corpus: Corpus) -> Scheme | None:
    if have_documents(corpus.sentences):
        return IOB2
    return detect_scheme((sentence.labels for sentence in corpus.sentences), corpus.outside)


def _renamed(sentence: Sentence, types: Mapping[str, str], scheme: Scheme | None) -> Sentence:
    """Give a sentence's labels gold's types, in gold's scheme if they mark spans."""
    if scheme:
        extents = [(a, b, types.get(type_, type_)) for a, b, type_ in spans(sentence.labels)]
        labels = scheme.encode(extents, len(sentence.tokens))
    else:
        labels = [types.get(label or "", label or "") for label in sentence.labels]
    known = tuple(old and new for old, new in zip(sentence.labels, labels, strict=True))
    return Sentence(sentence.tokens, known, sentence.document)


def _in_atoms(
    sentences: Sequence[Sentence], types: Mapping[str, str], atoms: str
) -> Iterator[Sentence]:
    """Cut the sentences' documents into atoms as gold's are, and give their spans gold's types."""
    for document, number in as_documents(sentences):
        extents = ((s.start, s.end, types.get(s.label, s.label)) for s in document.spans)
        own = atom_sentences(document.with_spans(extents), number, atoms)
        yield from (sentence for sentence in own if any(sentence.labels))
