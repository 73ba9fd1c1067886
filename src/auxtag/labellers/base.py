"""What a labeller is, and the cutting of a text that is too long for one."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from auxtag.data.document import Document
from auxtag.runtime.screening import screened
from auxtag.runtime.spans import Stretch
from auxtag.runtime.tokeniser import ATOMS

Labeller: TypeAlias = Callable[[Sequence[Document]], Iterable[Document]]
"""Yields each document in turn with its spans, and with `reviewed` if it labelled only a part."""


def stretches_of(text: str, size: int) -> list[Stretch]:
    """Group a text's sentences into stretches of at most `size` characters.

    A longer sentence stays whole, as a stretch of its own.
    """
    sentences, _ = screened(text, ATOMS)
    stretches: list[Stretch] = []
    for sentence in sentences:
        start, _ = sentence.offsets[0]
        _, end = sentence.offsets[-1]
        if stretches and end - stretches[-1][0] <= size:
            start, _ = stretches.pop()
        stretches.append((start, end))
    return stretches
