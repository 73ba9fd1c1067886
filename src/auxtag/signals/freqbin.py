"""FREQBIN: label each word with a bin of its training frequency (Plank et al. 2016)."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from auxtag.data.corpus import Corpus, count_words
from auxtag.exceptions import AuxtagError
from auxtag.signals.request import Labeller, Request


def bins(request: Request, corpus: Corpus) -> Labeller:
    """Label each word with the bin of its count in training.

    The variant is `uniformK` (the default, with K = 5) or `skewedB` (B = 10 if left out).
    """
    match = re.fullmatch(r"(uniform|skewed)([0-9]{0,9})", request.variant or "uniform")
    if not match or int(match[2] or 2) < 2:
        raise AuxtagError(
            f"freqbin has no variant {request.variant!r}; give freqbin:uniformK for K bins or "
            "freqbin:skewedB for logarithms to the base B, each a whole number from 2, or "
            "freqbin:regression"
        )
    counts = count_words(corpus.train)
    binning, number = match.groups()
    if binning == "uniform":
        binned = uniform_bins(counts.values(), k=int(number or 5))
    else:
        binned = skewed_bins(counts.values(), base=int(number or 10))
    labels = {word: str(binned[count]) for word, count in counts.items()}
    # An unseen word is a hapax, and either binning puts those first.
    return lambda sentence: [labels.get(token, "0") for token in sentence.tokens]


def logarithms(_: Request, corpus: Corpus) -> Labeller:
    """Label each word with its count's logarithm to the base 10, which skewed bins round down."""
    labels = {word: f"{math.log10(count):.3f}" for word, count in count_words(corpus.train).items()}
    return lambda sentence: [labels.get(token, "0.000") for token in sentence.tokens]


def skewed_bins(counts: Iterable[int], *, base: int) -> dict[int, int]:
    """Map each word count to floor(log_base(count)), in integers, so that 1000 is in bin 3."""
    found = {}
    for count in set(counts):
        found[count] = 0
        while base ** (found[count] + 1) <= count:
            found[count] += 1
    return found


def uniform_bins(counts: Iterable[int], *, k: int) -> dict[int, int]:
    """Map each word count to floor(k · tokens of rarer words / all tokens).

    Words of equal count share a bin, so bins are only roughly equal, and one can stay empty.
    """
    words = Counter(counts)
    total = sum(count * n for count, n in words.items())
    found = {}
    rarer = 0
    for count in sorted(words):
        found[count] = k * rarer // total
        rarer += count * words[count]
    return found
