"""Which of gold's types a noisy source means by each of its own."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from auxtag.data.corpus import Sentence
from auxtag.runtime.features import shapes
from auxtag.runtime.schemes import split_label
from auxtag.signals.name_labels import map_types

_FEWEST_WORDS = 3
"""How many of a noisy type's words must have one gold type, for the two to be the same."""
_LEAST_SHARE = 2 / 3
"""The least share that those must be of all its words that gold has too."""
_LEAST_ALIKE = 0.5
"""The share of two types' words that must have the same shapes, if only their names say more."""


def typed_words(sentences: Iterable[Sentence]) -> Iterator[tuple[str, str]]:
    """Give each word whose label is known, with its span's type or else its label."""
    for sentence in sentences:
        for word, label in zip(sentence.tokens, sentence.labels, strict=True):
            if label:
                yield word, split_label(label)[1] or label


def meanings(
    own: Iterable[str], known: Iterable[str], noisy: Sequence[Sentence], gold: Sequence[Sentence]
) -> dict[str, str]:
    """Map the `own` types of noisy sentences to the `known` types of gold, where one is meant.

    The same name settles it. Otherwise gold's labels of the same words do, as for `GPE` and `LOC`.
    Failing that, a name may begin as another does if their words look alike: `PERSON` is `PER`,
    and `PERCENT` is not.
    """
    own = list(own)
    known = list(known)
    by_name = map_types(own, known)
    own_words = _words_by_type(noisy)
    gold_words = _words_by_type(gold)
    found = {}
    for type_ in own:
        named = by_name.get(type_)
        words = own_words[type_]
        shared = Counter({other: len(words & theirs) for other, theirs in gold_words.items()})
        likeliest = max(shared, key=lambda other: shared[other], default="")
        count = shared[likeliest]
        is_settled = count >= max(_FEWEST_WORDS, _LEAST_SHARE * shared.total())
        if named and named.casefold() == type_.casefold():
            found[type_] = named
        elif is_settled and likeliest in known:
            found[type_] = likeliest
        elif named and _likeness(words, gold_words[named]) >= _LEAST_ALIKE:
            found[type_] = named
    return found


def _words_by_type(sentences: Iterable[Sentence]) -> defaultdict[str, set[str]]:
    words = defaultdict(set)
    for word, type_ in typed_words(sentences):
        words[type_].add(word)
    return words


def _likeness(first: set[str], second: set[str]) -> float:
    """Measure the overlap of two sets' shapes, from 0 to 1. An empty set is like any."""
    if not (first and second):
        return 1
    own, other = (Counter(shapes(words)) for words in (first, second))
    return sum(min(own[shape] / len(first), other[shape] / len(second)) for shape in own)
