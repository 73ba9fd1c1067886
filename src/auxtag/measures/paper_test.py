"""The significance test of Martínez Alonso & Plank (2017), for comparison with their tables."""

import numpy as np

SAMPLES = 10_000


def token_bootstrap(*, wins: int, losses: int, tokens: int) -> float:
    """Compute the two-sided p-value of a difference in token recall between two single runs.

    Resampling tokens changes nothing but `wins` and `losses`, so each sample is one multinomial
    draw. The test ignores seed noise, and that the tokens of a sentence err together.

    Args:
        wins: The gold tokens that only the candidate gets right.
        losses: Those that only the baseline gets right.
        tokens: All gold tokens.
    """
    if wins == losses:
        return 1.0
    shares = np.array([wins, losses, tokens - wins - losses]) / tokens
    won, lost, _ = np.random.default_rng(0).multinomial(tokens, shares, SAMPLES).T
    return min(1.0, 2 * float(np.mean((won - lost) * (wins - losses) <= 0)))
