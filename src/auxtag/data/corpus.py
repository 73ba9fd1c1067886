"""Labelled sentences, and the splits that make a corpus of them."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple

from auxtag.data.document import Document
from auxtag.exceptions import AuxtagError
from auxtag.runtime.spans import Part, Span, Stretch
from auxtag.runtime.spellings import STANDARD, Spelling
from auxtag.runtime.tokeniser import ATOMS

SPLITS = ("train", "dev", "test")

Tokens = tuple[str, ...]


class Origin(NamedTuple):
    """Where a sentence stands in the document that it is a view of."""

    document: Document
    share: Stretch
    """Its share of the text. Those of all the document's sentences make up the whole."""
    offsets: Sequence[Stretch]
    """The start and the end of each token."""
    spans: Sequence[Span]
    """The gold spans that begin in it, which are what it is scored on."""
    parts: Sequence[Part]
    """The gold spans that lie in it, among its tokens, which are what a model learns from it."""
    labels: tuple[str | None, ...]
    """The labels that the spans gave its tokens."""


@dataclass(frozen=True, slots=True)
class Sentence:
    """Tokens with one label each; the label `None` marks a token as unlabelled."""

    tokens: Tokens
    labels: tuple[str | None, ...]
    document: int | None = field(default=None, compare=False)
    """The number of its document within the split, where the file marks documents."""
    origin: Origin | None = field(default=None, compare=False, repr=False)
    """Where its labels come from the spans of a text. A copy with other labels has none."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "tokens", _strings(self.tokens, "tokens", str))
        object.__setattr__(self, "labels", _strings(self.labels, "labels", (str, type(None))))
        if not self.tokens or "" in self.tokens:
            raise AuxtagError(f"expected one or more tokens, none of them empty; got {self.tokens}")
        if len(self.tokens) != len(self.labels):
            raise AuxtagError(
                f"expected one label a token; got {len(self.labels)} labels for the "
                f"{len(self.tokens)} tokens of {' '.join(self.tokens)[:60]!r}"
            )
        if self.origin and self.origin.labels != self.labels:
            object.__setattr__(self, "origin", None)


Project = tuple[tuple[str, str], ...]
"""As many of a project's `from_name`, `to_name` and `text_key` as are known, with their values."""


@dataclass(frozen=True, kw_only=True)
class Corpus:
    """The data of one task. A split that the source lacks is empty."""

    name: str
    train: tuple[Sentence, ...]
    dev: tuple[Sentence, ...] = ()
    test: tuple[Sentence, ...] = ()
    outside: str | None = None
    """The label that means "nothing here", such as `O`, if the task has one."""
    column: str | None = None
    """The CoNLL-U column that the labels came from, in lower case, or their key in MISC."""
    project: Project = ()
    """The names in the project of Label Studio that it was exported from."""
    spelling: Spelling = STANDARD
    """How the source wrote its spans, if they have been respelt to be learnt or scored."""
    atoms: str = ATOMS
    """The tokeniser that a model of its documents has."""
    unreviewed: tuple[Document, ...] = ()
    """Training documents of which nothing was reviewed. They serve as unlabelled text."""

    def __post_init__(self) -> None:
        for split in SPLITS:
            sentences = tuple(getattr(self, split))
            if not all(isinstance(sentence, Sentence) for sentence in sentences):
                raise AuxtagError(f"expected Sentence(tokens, labels) objects in {split}")
            object.__setattr__(self, split, sentences)

    @classmethod
    def of(
        cls, name: str, splits: Mapping[str, Sequence[Sentence]], *, column: str | None = None
    ) -> "Corpus":
        """Make a corpus from each split's sentences. A split that is missing is empty."""
        train, dev, test = (tuple(splits.get(split, ())) for split in SPLITS)
        return cls(name=name, train=train, dev=dev, test=test, column=column)

    def __repr__(self) -> str:
        sizes = ", ".join(f"{len(getattr(self, split)):,} {split}" for split in SPLITS)
        return f"<Corpus {self.name!r}: {sizes} sentences>"

    @property
    def sentences(self) -> tuple[Sentence, ...]:
        """All splits, pooled."""
        return self.train + self.dev + self.test

    def relabelled(
        self, change: Callable[[Sequence[str | None]], Iterable[str | None]]
    ) -> "Corpus":
        """Make a copy with `change` applied to each sentence's labels."""
        train, dev, test = (
            tuple(replace(s, labels=tuple(change(s.labels))) for s in getattr(self, split))
            for split in SPLITS
        )
        return replace(self, train=train, dev=dev, test=test)


def count_words(sentences: Iterable[Sentence]) -> Counter[str]:
    """Count how often each token occurs, as it is written."""
    return Counter(chain.from_iterable(sentence.tokens for sentence in sentences))


def _strings(items: object, what: str, allowed: type | tuple[type, ...]) -> tuple[object, ...]:
    """Make a tuple of tokens or labels, and refuse any whose type is not `allowed`."""
    if isinstance(items, str) or not hasattr(items, "__iter__"):
        raise AuxtagError(f"expected a list of {what}; got {items!r}")
    values = tuple(items)
    for kind in set(map(type, values)):
        if not issubclass(kind, allowed):
            raise AuxtagError(f"expected {what} as strings; got {kind.__name__}: convert them")
    return values
