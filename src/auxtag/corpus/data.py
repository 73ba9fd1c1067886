"""Labelled sentences, and the splits that make a corpus of them."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Sentence:
    """Tokens with one label each; the label `None` marks a token as unlabelled."""

    tokens: tuple[str, ...]
    labels: tuple[str | None, ...]
    document: int | None = field(default=None, compare=False)
    """The number of its document within the split, where the file marks documents."""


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
    """The CoNLL-U column that the labels came from, in lower case."""
