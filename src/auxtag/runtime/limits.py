"""Sizes that are far beyond real use, and mostly mean a mistake. docs/limits.md lists them."""

from collections.abc import Sequence

from .errors import TextError

TOKEN_CHARACTERS = 10_000
SENTENCE_TOKENS = 20_000
LINE_CHARACTERS = 10_000_000
LABELS = 5000
"""A head costs time and memory in proportion to its labels, and a CRF to their square."""
WIDTH = 4096
LAYERS = 100
RUNS = 10_000


def check_tokens(tokens: Sequence[str], place: str = "") -> None:
    """Refuse a sentence that has too many tokens, or too long a one. `place` opens the message."""
    place = place and f"{place}: "
    if len(tokens) > SENTENCE_TOKENS:
        raise TextError(
            f"{place}a sentence has {len(tokens):,} tokens, and the limit is {SENTENCE_TOKENS:,}; "
            "split it into shorter ones"
        )
    longest = max(tokens, key=len, default="")
    if len(longest) > TOKEN_CHARACTERS:
        raise TextError(
            f"{place}the token {longest[:20]!r}... has {len(longest):,} characters, and the limit "
            f"is {TOKEN_CHARACTERS:,}; shorten or remove it"
        )
