"""From candidates' measures to one order."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import rankdata

from auxtag.advisor.predictors import Measures
from auxtag.measures.intervals import Doubles
from auxtag.measures.learnability import LUCK

PILOT_SEEDS = 2
"""A pilot runs each system on this many seeds."""
PILOT_SHARE = 1 / 4
"""A pilot runs each system for this share of its epochs."""


def centred_ranks(values: Sequence[float | None] | Doubles) -> Doubles:
    """Rank values from -1 for the lowest to 1 for the highest. Ties share, and `None` gets 0."""
    # Rounded, so that the last bits of two sums do not part equal candidates.
    ranks = rankdata(np.array(values, float).round(9), nan_policy="omit")
    known = np.count_nonzero(~np.isnan(ranks))
    return np.asarray(np.nan_to_num((2 * ranks - known - 1) / max(1, known - 1)))


def looks_random(measures: Measures) -> bool:
    """Tell whether nothing shows that a candidate's labels follow from its text."""
    found = measures.get("learnability")
    return found is not None and found < LUCK


def promise(candidates: Sequence[Measures]) -> Doubles:
    """Score the candidates by size, and then by new words. The higher, the better.

    One with every new word comes first: that is a teacher, whose size is unknown. One with none
    comes late. Labels that look random come last. A real task of a few sentences can be among
    them, so they go by what evidence they have.
    """

    def merit(measures: Measures) -> tuple[float, ...]:
        """Make a sort key, which opens with whether the labels look real."""
        if looks_random(measures):
            is_consistent = (measures["consistency"] or 0) >= LUCK
            return False, is_consistent, measures["learnability"] or 0
        size = round(measures["size_ratio"] or 0, 9)
        new_words = round(measures["new_words"] or 0, 9)
        has_all_new_words = new_words == 1
        has_new_words = new_words > 0
        return True, has_all_new_words, has_new_words, size, new_words

    merits = list(map(merit, candidates))
    rivals_beaten = [sum(other < own for other in merits) for own in merits]
    return centred_ranks(rivals_beaten)


def is_promising(measures: Measures, pilot_gain: float | None = None) -> bool:
    """Tell whether a candidate gained in a pilot or, with no pilot, brings new words.

    New words are those that the main task's training lacks. Labels that look random are never
    promising, since their gain in a pilot is luck.
    """
    if looks_random(measures):
        return False
    return bool(measures["new_words"]) if pilot_gain is None else pilot_gain > 0


def with_pilot(candidates: Sequence[Measures], gains: Sequence[float | None] | Doubles) -> Doubles:
    """Score the candidates by their measures and their gains in a pilot. The higher, the better.

    The measures and the pilot have one vote each, and the pilot breaks ties. Labels that look
    random stay below all others, whatever they gained.

    Args:
        candidates: The measures of each candidate.
        gains: Each one's lead over the baseline, [candidates], or `None` where it failed.
    """
    promised = promise(candidates)
    voted = promised + 1.001 * centred_ranks(gains)
    is_random = list(map(looks_random, candidates))
    below_all = voted.min() - 2 + promised
    return np.where(is_random, below_all, voted)
