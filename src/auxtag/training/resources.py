"""What a user has lying around besides gold labels: text, names, noisy labels, rules, a teacher."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, chain, takewhile
from typing import Any, Self

from auxtag.data.corpus import Tokens
from auxtag.data.pages import Page
from auxtag.data.splits import shuffled_places
from auxtag.runtime.lookups.names import Names
from auxtag.runtime.patterns import Rule
from auxtag.spec.config import EncoderName
from auxtag.training.tasks.noisy import Noisy

SAMPLED_TOKENS = 2_000_000
"""The most text that a run reads."""


@dataclass(frozen=True, eq=False)
class Unlabelled:
    """A sample of text in random order, without the main task's dev and test sentences."""

    sentences: Sequence[Tokens]
    available: int
    """About how many tokens the sources hold."""
    left_out: int
    """The sentences that were dropped because they are in dev or test."""
    familiar: float
    """The share of its words, token by token, that the training split has."""
    coverage: float
    """The share that it has of the words which occur once in the training split."""
    is_ample: bool = True
    """Whether it is some times larger than the training split. Less is too little to lean on."""
    pages: Sequence[Page] = ()
    """Another sample, of whole pages, for an encoder to read."""
    on_pages: Sequence[Tokens] = ()
    """The distinct sentences of `pages` that may be learnt. The others are only context."""

    @property
    def is_foreign(self) -> bool:
        """Whether it shares too few words with training to be used. Its labels would be noise."""
        return self.familiar < 0.3 and self.coverage < 0.15

    @property
    def is_broad(self) -> bool:
        """Whether it knows enough rare words for its vectors to be leant on."""
        return self.coverage >= 0.25

    @cached_property
    def tokens(self) -> int:
        """The number of tokens in its sentences."""
        return sum(map(len, self.sentences))

    @cached_property
    def digest(self) -> str:
        """A hash of its sentences and pages."""
        content = [*self.sentences, *self.pages, *self.on_pages]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Unlabelled) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    @cached_property
    def shuffled(self) -> Self:
        """The same words and lengths of sentences, with the words dealt out at random."""
        words = list(chain.from_iterable(self.sentences))
        deck = (words[place] for place in shuffled_places(len(words), seed=0))
        sentences = [tuple(next(deck) for _ in sentence) for sentence in self.sentences]
        return replace(self, sentences=sentences, pages=(), on_pages=())

    def counts(self) -> dict[str, int]:
        """Count its sentences, its tokens, and the sentences that were left out."""
        return {"sentences": len(self.sentences), "tokens": self.tokens, "left_out": self.left_out}

    def __str__(self) -> str:
        sampled = ""
        if self.available > SAMPLED_TOKENS:
            sampled = f", sampled from about {self.available:,}"
        return (
            f"{len(self.sentences):,} distinct sentences with {self.tokens:,} tokens{sampled}; "
            f"left out {self.left_out:,} that are in dev or test"
        )


def first_of(sentences: Sequence[Tokens], tokens: int) -> Sequence[Tokens]:
    """Take as many sentences as fit into so many tokens, and at least one."""
    ends = takewhile(lambda end: end <= tokens, accumulate(map(len, sentences)))
    return sentences[: max(1, len(list(ends)))]


@dataclass(frozen=True, kw_only=True)
class Resources:
    """All that a run is given besides its labelled tasks. It is false if there is nothing."""

    unlabelled: Unlabelled | None = None
    names: Names | None = None
    teacher: EncoderName | None = None
    noisy: tuple[Noisy, ...] = ()
    rules: tuple[Rule, ...] = ()
    """Rules act on a network's predictions, and so have no part in training."""
    shuffled: bool = False
    """Whether this is a control, in which the teacher gives only its pieces, in random order."""

    def __bool__(self) -> bool:
        return self.are_learnt or bool(self.rules)

    @property
    def are_learnt(self) -> bool:
        """Whether any of them changes a network's weights."""
        return bool(self.unlabelled or self.names or self.teacher or self.noisy)

    @property
    def has_vectors(self) -> bool:
        """Whether they give a network vectors to lean on, in place of its own embeddings."""
        text = self.unlabelled
        return bool(self.teacher or (text and text.is_broad and text.is_ample))

    @property
    def can_teach(self) -> bool:
        """Whether a teacher knows something about the text that its student would not."""
        text = self.unlabelled
        knows_more = self.names or self.teacher or self.noisy
        return bool(text and not text.is_foreign and (text.is_broad or knows_more))

    @property
    def suit_lean(self) -> bool:
        """Whether they give a student both a lesson and vectors, so that a lean one will do."""
        return self.can_teach and self.has_vectors

    def candidates(self) -> dict[str, "Resources"]:
        """Give each kind of resource on its own, by name. All but rules keep the text as well."""
        text = Resources(unlabelled=self.unlabelled)
        each = {
            "unlabelled": text,
            "names": replace(text, names=self.names),
            "teacher": replace(text, teacher=self.teacher),
            "noisy": replace(text, noisy=self.noisy),
            "rules": Resources(rules=self.rules),
        }
        return {kind: own for kind, own in each.items() if getattr(self, kind)}

    def control(self, words: Sequence[str]) -> Self:
        """Make a control that has as much of everything, with nothing left to learn from.

        Names are drawn from `words`. Noisy labels and rules just go, as random ones would once gold
        had judged them.
        """
        return replace(
            self,
            unlabelled=self.unlabelled and self.unlabelled.shuffled,
            names=self.names and self.names.shuffled(words),
            noisy=(),
            rules=(),
            shuffled=self.are_learnt,
        )

    def describe(self) -> dict[str, Any]:
        """Describe all of them that a run's weights depend on."""
        parts = {"unlabelled": self.unlabelled, "names": self.names, "teacher": self.teacher}
        digests = {kind: part.digest for kind, part in parts.items() if part}
        noisy = {"noisy": [source.digest for source in self.noisy]} if self.noisy else {}
        text = self.unlabelled
        uses = {"shuffled": self.shuffled, "text": text and [text.is_foreign, text.is_broad]}
        return digests | noisy | uses
