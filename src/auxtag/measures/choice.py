"""Which sentences would teach a tagger most, for each token that has to be labelled."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

from auxtag.data.corpus import Tokens

T = TypeVar("T")

OVERHEAD = 5
"""What opening a sentence costs, in tokens."""
REPEAT = 0.25
"""The share of its worth that a word keeps each time that it is chosen."""
_SHORTLIST = 20_000


def choose(tagged: Iterable[tuple[T, Tokens, Sequence[float]]], count: int) -> list[T]:
    """The best first, of items with their tokens and each token's confidence; no sentence twice.

    A sentence is worth the tagger's doubt about each of its distinct words, weighted by how common
    the word is, over its cost. Words lose worth as they are chosen, which keeps the choice varied.
    """
    frequency: Counter[str] = Counter()
    shortlist: list[tuple[float, int, T, Tokens, dict[str, float]]] = []
    listed: set[Tokens] = set()
    for number, (item, tokens, confidences) in enumerate(tagged):
        frequency.update(tokens)
        if tokens not in listed:
            listed.add(tokens)
            doubts = {t: 1 - c for c, t in sorted(zip(confidences, tokens, strict=True))[::-1]}
            rate = sum(doubts.values()) / (len(tokens) + OVERHEAD)
            heapq.heappush(shortlist, (rate, -number, item, tokens, doubts))
            if len(shortlist) > max(_SHORTLIST, 10 * count):
                listed.remove(heapq.heappop(shortlist)[3])

    weights = {word: math.log1p(frequency[word]) for tokens in listed for word in tokens}

    def entry(place: int) -> tuple[float, int, int]:
        _, earliness, _, tokens, doubts = shortlist[place]
        worth = sum(doubt * weights[word] for word, doubt in doubts.items())
        return -worth / (len(tokens) + OVERHEAD), -earliness, place

    # Worth only falls, so a sentence that leads once it is valued afresh is the best (Minoux 1978).
    queue = sorted(map(entry, range(len(shortlist))))
    chosen: list[T] = []
    while queue and len(chosen) < count:
        if (fresh := entry(queue[0][2])) > queue[0]:
            heapq.heapreplace(queue, fresh)
            continue
        *_, item, _, doubts = shortlist[heapq.heappop(queue)[2]]
        chosen.append(item)
        for word in doubts:
            weights[word] *= REPEAT
    return chosen
