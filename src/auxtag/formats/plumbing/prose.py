"""Lines of running text as stretches that end where sentences do, without tokenising them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

_STRETCH = 2000
"""About the most characters that are kept together, so that no document outweighs the rest."""
_WIDTHS = range(30, 161)
_FULL = 0.8
"""The share of the width that a wrapped line would pass with the next word."""
_MARK = re.compile(r"[.!?](\W|$)")
_SURE_END = re.compile(r"([^\W\dA-Z_]{4}| )[.!?]\s(?=\w)")  # Not after "Dr." or "Prof."
_SPACE = re.compile(r"\s")


def stretches(lines: Iterable[str], first: Sequence[str]) -> Iterator[str]:
    """The `first` of the lines tell whether they are wrapped at a fixed width."""
    width = _wrapped_at(first)
    for line in _unwrapped(lines, width) if width else lines:
        start = 0
        while len(line) - start > 2 * _STRETCH:
            least = start + _STRETCH
            end = _SURE_END.search(line, least, least + _STRETCH) or _SPACE.search(line, least)
            if end is None:
                break
            yield line[start : end.end()].strip()
            start = end.end()
        if rest := line[start:].strip():
            yield rest


def _wrapped_at(first: Sequence[str]) -> int | None:
    """Most wrapped lines are full, and are followed by the rest of their sentence."""
    lines = [line.rstrip() for line in first]
    pairs = [(line, after) for line, after in pairwise(lines) if line and after]
    if not pairs or not any(map(_MARK.search, lines)):
        return None
    width = sorted(len(line) for line, _ in pairs)[int(0.9 * len(pairs))]
    broken = [b for a, b in pairs if _is_full(a, b, width) and not _MARK.search(a[-2:])]
    go_on = sum(not after.lstrip()[0].isupper() for after in broken)
    is_wrapped = 2 * len(broken) >= len(pairs) and 3 * go_on >= len(broken)
    return width if is_wrapped and width in _WIDTHS else None


def _unwrapped(lines: Iterable[str], width: int) -> Iterator[str]:
    held: list[str] = []
    for line in map(str.rstrip, lines):
        if held and not (line and _is_full(held[-1], line, width) and len(held) < 10_000):
            yield " ".join(map(str.lstrip, held))
            held = []
        if line:
            held.append(line)
    yield " ".join(map(str.lstrip, held))


def _is_full(line: str, after: str, width: int) -> bool:
    return len(line) + 1 + len(after.split(None, 1)[0]) > _FULL * width
