"""Telling the line breaks that only wrap a paragraph from those that end something."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice, pairwise

_WIDTHS = range(30, 161)
_USUAL_WIDTH = 100
_FEW = 5
_RAGGED = 0.75
"""The share of the width that a line of a proportional font may stop at."""
_BLOCK_LINES = 500

_SENTENCE_MARK = re.compile(r"[.!?](?!\w)")
_ENDED = re.compile(r"""[.!?:;]["'\u201d\u2019)\]]*$""")
_OPENS_ITEM = re.compile(r"\s*(?:[-*+•#>|]+|\d{1,2}[.)])\s")


def unwrapped(text: str) -> str:
    """Put spaces in place of the breaks that wrap a paragraph. Offsets stay as they are."""
    lines = []
    for *wrapped, last in paragraphs(io.StringIO(text, newline="")):
        lines += [line.rstrip("\r\n").ljust(len(line)) for line in wrapped]
        lines.append(last)
    return "".join(lines)


def paragraphs(lines: Iterable[str]) -> Iterator[list[str]]:
    """Group each line with those that carry it on. Most text has one line in each group."""
    for has_text, run in groupby(lines, lambda line: bool(line.strip())):
        for block in _blocks(run):
            wrapped = _wrapped([line.rstrip() for line in block]) if has_text else set()
            ends = [place + 1 for place in range(len(block)) if place not in wrapped]
            yield from (block[start:end] for start, end in pairwise([0, *ends]))


def _blocks(lines: Iterator[str]) -> Iterator[list[str]]:
    """Divide lines into blocks, which bounds the memory for text that has no blank line."""
    return iter(lambda: list(islice(lines, _BLOCK_LINES)), [])


def _wrapped(lines: Sequence[str]) -> set[int]:
    """Find the lines on which the next word had no room.

    A table or a list of titles has some such lines too. So most of the block's long lines must be
    full, and many of them must stop in the middle of a sentence. Where those are few, every
    other long line and the last one must end a sentence.
    """
    width = max((len(line) for line in lines if " " in line.lstrip()), default=0)
    if width not in _WIDTHS or not any(map(_SENTENCE_MARK.search, lines)):
        return set()
    long, full, interrupted = set(), set(), set()
    for place, (line, after) in enumerate(pairwise(lines)):
        if 2 * len(line) > width:
            long.add(place)
        if _OPENS_ITEM.match(after):
            continue
        reach = len(line) + len(after.split(None, 1)[0])
        if reach >= width:
            full.add(place)
        if reach >= _RAGGED * width and _is_interrupted(line, after):
            interrupted.add(place)
    if len(interrupted) < _FEW:
        loose = [lines[-1], *(lines[place] for place in long - full - interrupted)]
        is_wrapped = width <= _USUAL_WIDTH and all(map(_ENDED.search, loose))
    else:
        is_wrapped = 2 * len(full) >= len(long) or 4 * len(interrupted) >= 3 * len(long)
    if is_wrapped and 3 * len(interrupted) >= max(1, len(long)):
        return full | interrupted
    return set()


def _is_interrupted(line: str, after: str) -> bool:
    """Tell whether a line is prose that stops in the middle of a sentence."""
    words = [*line.split(), after.split(None, 1)[0]]
    small = sum(not (word[0].isupper() or word[0].isdigit()) for word in words)
    return len(words) > 4 and 2 * small >= len(words) and not _ENDED.search(line)
