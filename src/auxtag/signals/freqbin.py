"""FREQBIN: label each word with a bin of its training frequency (Plank et al. 2016)."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from auxtag.errors import AuxtagError

Tokens = Sequence[str]
Labeller = Callable[[Tokens], Sequence[str]]


def freqbin(variant: str | None) -> Callable[[Iterable[Tokens]], Labeller]:
    """The task for `uniformK` (the default, with K = 5) or `skewedB` (B = 10 if left out)."""
    match = re.fullmatch(r"(uniform|skewed)([0-9]{0,9})", "uniform" if variant is None else variant)
    if not match or int(match[2] or 2) < 2:
        raise AuxtagError(
            f"freqbin has no variant {variant!r}; give freqbin:uniformK for K bins or "
            "freqbin:skewedB for logarithms to the base B, each a whole number from 2"
        )
    if match[1] == "uniform":
        return partial(_fit, partial(uniform_bins, k=int(match[2] or 5)))
    return partial(_fit, partial(skewed_bins, base=int(match[2] or 10)))


def skewed_bins(counts: Iterable[int], *, base: int) -> dict[int, int]:
    """The bin of each word count: floor(log_base(count)), in integers, so 1000 is in bin 3."""
    bins = {}
    for count in set(counts):
        bins[count] = 0
        while base ** (bins[count] + 1) <= count:
            bins[count] += 1
    return bins


def uniform_bins(counts: Iterable[int], *, k: int) -> dict[int, int]:
    """The bin of each word count: floor(k · tokens of rarer words / all tokens).

    Words of equal count share a bin, so bins are only roughly equal, and one can stay empty.
    """
    words = Counter(counts)
    total = sum(count * n for count, n in words.items())
    bins, rarer = {}, 0
    for count in sorted(words):
        bins[count] = k * rarer // total
        rarer += count * words[count]
    return bins


def _fit(binning: Callable[[Iterable[int]], Mapping[int, int]], text: Iterable[Tokens]) -> Labeller:
    counts = Counter(token for tokens in text for token in tokens)
    bins = {count: str(bin_) for count, bin_ in binning(counts.values()).items()}
    labels = {word: bins[count] for word, count in counts.items()}
    # An unseen word is a hapax, and either binning puts those first.
    return lambda tokens: [labels.get(token, "0") for token in tokens]
