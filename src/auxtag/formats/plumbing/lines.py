"""A file's lines as paragraphs, and what counts as blank in them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from auxtag.exceptions import AuxtagError
from auxtag.runtime import limits

BLANKS = " \t\r\n"
"""All that is stripped or split on. Other white space, such as U+00A0, can be a token."""

BOM = "\ufeff"


class Paragraph(NamedTuple):
    """Lines up to and including a blank one."""

    start: int
    """The number of the first line, from 1."""
    lines: list[str]
    """As in the file, with their ends."""
    texts: list[str]
    """The same without blanks at either end, and without the blank line."""


def without_mark(lines: Iterable[str]) -> Iterator[str]:
    """Take the byte-order mark off the first of a file's lines."""
    return (line if place else line.removeprefix(BOM) for place, line in enumerate(lines))


def as_paragraphs(stream: Iterable[str], name: str) -> Iterator[Paragraph]:
    """Group a file's lines; together the paragraphs' `lines` are the whole file."""
    start = 1
    most = limits.SENTENCE_TOKENS
    lines: list[str] = []
    texts: list[str] = []
    for line in stream:
        lines.append(line)
        text = line.strip(BLANKS)
        if not texts and line.startswith(BOM) and (start == 1 or line[1:2] not in " \t"):
            text = line[1:].strip(BLANKS)  # Also where files were concatenated.
        if text:
            texts.append(text)
            if len(texts) > most:
                raise AuxtagError(
                    f"{name}, line {start}: the sentence that starts here has more tokens than the "
                    f"limit of {most:,}; put a blank line after each sentence"
                )
        else:
            yield Paragraph(start, lines, texts)
            start += len(lines)
            lines, texts = [], []
    if lines:
        yield Paragraph(start, lines, texts)
