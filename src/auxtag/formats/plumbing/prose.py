"""Lines of running text as stretches that end where sentences do, without tokenising them."""

import re
from collections.abc import Iterable, Iterator

from auxtag.runtime.wrapping import paragraphs

_STRETCH = 2000
"""About the most characters that are kept together, so that no document outweighs the rest."""
_SURE_END = re.compile(r"([^\W\dA-Z_]{4}| )[.!?]\s(?=\w)")  # Not after "Dr." or "Prof."
_SPACE = re.compile(r"\s")


def stretches(lines: Iterable[str]) -> Iterator[str]:
    """Join wrapped lines, and cut long ones."""
    for paragraph in paragraphs(lines):
        line = " ".join(map(str.strip, paragraph))
        start = 0
        while len(line) - start > 2 * _STRETCH:
            least = start + _STRETCH
            end = _SURE_END.search(line, least, least + _STRETCH) or _SPACE.search(line, least)
            if end is None:
                break
            yield line[start : end.end()].strip()
            start = end.end()
        rest = line[start:].strip()
        if rest:
            yield rest
