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
    """Choose the sentences that are worth most, the best first and none twice.

    A sentence is worth the tagger's doubt about each of its distinct words, weighted by how common
    the word is, over its cost. Words lose worth as they are chosen, which keeps the choice varied.

    Args:
        tagged: For each sentence, the item to return, its tokens, and each token's confidence.
        count: The most items to choose.
    """
    frequency: Counter[str] = Counter()
    shortlist: list[tuple[float, int, T, Tokens, dict[str, float]]] = []
    listed: set[Tokens] = set()
    for number, (item, tokens, confidences) in enumerate(tagged):
        frequency.update(tokens)
        if tokens not in listed:
            listed.add(tokens)
            # The surest come first, so a repeated word keeps its greatest doubt.
            by_confidence = sorted(zip(confidences, tokens, strict=True))
            doubts = {token: 1 - confidence for confidence, token in reversed(by_confidence)}
            rate = sum(doubts.values()) / (len(tokens) + OVERHEAD)
            heapq.heappush(shortlist, (rate, -number, item, tokens, doubts))
            if len(shortlist) > max(_SHORTLIST, 10 * count):
                _, _, _, dropped, _ = heapq.heappop(shortlist)
                listed.remove(dropped)

    weights = {word: math.log1p(frequency[word]) for tokens in listed for word in tokens}

    def entry(place: int) -> tuple[float, int, int]:
        """Value a sentence as it is now, in a tuple that sorts the best and the earliest first."""
        _, earliness, _, tokens, doubts = shortlist[place]
        worth = sum(doubt * weights[word] for word, doubt in doubts.items())
        return -worth / (len(tokens) + OVERHEAD), -earliness, place

    # Worth only falls, so a sentence that leads once it is valued afresh is the best (Minoux 1978).
    queue = sorted(map(entry, range(len(shortlist))))
    chosen: list[T] = []
    while queue and len(chosen) < count:
        _, _, place = queue[0]
        fresh = entry(place)
        if fresh > queue[0]:
            heapq.heapreplace(queue, fresh)
            continue
        heapq.heappop(queue)
        _, _, item, _, doubts = shortlist[place]
        chosen.append(item)
        for word in doubts:
            weights[word] *= REPEAT
    return chosen
