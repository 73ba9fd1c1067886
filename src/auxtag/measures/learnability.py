"""The evidence that a corpus's labels follow from its text, as random labels do not.

It is in nats: how much more likely the labels are with a clue from the text than with none.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from auxtag.data.corpus import Sentence, Tokens
from auxtag.data.splits import shuffled_places

Numbers = NDArray[np.int64]
Clue = Callable[[Tokens, int], Hashable]

LUCK = 10
"""The evidence that random labels very seldom reach, however many there are."""

_MOST_SENTENCES = 5000
_STRENGTHS = (1, 4, 16, 64, 256)
"""How many tokens the labels' overall shares count for, beside those that have a clue."""
_CLUES: tuple[Clue, ...] = (
    lambda tokens, place: tokens[place][:4].lower(),
    lambda tokens, place: tokens[place][-2:],
    lambda tokens, place: (tokens[place].istitle(), tokens[place].isalpha()),
    lambda tokens, place: len(tokens[place]),
    lambda tokens, place: tokens[place - 1 : place],
    lambda tokens, place: tokens[place + 1 : place + 2],
)


def consistency(sentences: Sequence[Sentence]) -> float:
    """Give the evidence that a word tends to keep its label."""
    return _evidence(sentences, [lambda tokens, place: tokens[place]], each_word_once=False)


def learnability(sentences: Sequence[Sentence]) -> float:
    """Give the evidence that spelling or neighbours tell the label of a word not seen before.

    A label drawn at random for each word is consistent, but tells nothing of other words.
    """
    return _evidence(sentences, _CLUES, each_word_once=True)


def _evidence(
    sentences: Sequence[Sentence], clues: Sequence[Clue], *, each_word_once: bool
) -> float:
    """Give what the best clue saves, less twice what it saves once labels are shuffled.

    Labels that are shuffled within each sentence still follow a little from its topic, and that
    must not count. Where every sentence has one label throughout, the topic is the task.
    """
    distinct = list({s.tokens: s for s in sentences if any(s.labels)}.values())
    mixed = [s for s in distinct if len(set(s.labels) - {None}) > 1]
    usable = mixed or distinct
    sample = [usable[n] for n in shuffled_places(len(usable), seed=0)[:_MOST_SENTENCES]]
    labelled = [(s, place) for s in sample for place, label in enumerate(s.labels) if label]
    labels = _numbered(s.labels[place] for s, place in labelled)
    if not labels.any():
        return 0.0

    owners = _numbered(id(s) for s, _ in labelled)
    lots = np.random.default_rng(0).random(len(labels))
    shuffled = labels[np.lexsort([lots, owners])]
    counted = np.arange(len(labelled))
    if each_word_once:
        words = _numbered(s.tokens[place].lower() for s, place in labelled)
        _, counted = np.unique(words, return_index=True)

    counted_tokens = [labelled[n] for n in counted]
    found = [0.0]
    for clue in clues:
        values = _numbered(clue(s.tokens, place) for s, place in counted_tokens)
        by_topic = max(0, _saved(shuffled[counted], values)) if mixed else 0
        found.append(_saved(labels[counted], values) - 2 * by_topic)
    return max(found)


def _numbered(values: Iterable[Hashable]) -> Numbers:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.int64)


def _saved(labels: Numbers, clue: Numbers) -> float:
    """Count the nats that are saved if each label is guessed from earlier ones with the same clue.

    This is the logarithm of a Bayes factor, with a Dirichlet prior for each value of the clue.
    """
    shares = np.bincount(labels) / len(labels)
    pairs, counts = np.unique(clue * len(shares) + labels, return_counts=True)
    sizes = np.bincount(clue)

    def log_chance(strength: float) -> float:
        prior = strength * shares[pairs % len(shares)]
        of_pairs = gammaln(prior + counts) - gammaln(prior)
        of_clues = gammaln(strength + sizes) - gammaln(strength)
        return float(of_pairs.sum() - of_clues.sum())

    return max(map(log_chance, _STRENGTHS)) - float(np.log(shares[labels]).sum())
