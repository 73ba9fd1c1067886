"""A text a line, with its spans marked in it: `<PER>Ana</PER>`, `[Ana](PER)` or `[PER Ana]`."""

import logging
import re
from collections.abc import Iterator
from itertools import islice

from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.offsets.items import Item, Mark, label_of
from auxtag.formats.annotated.offsets.records import SAMPLE, Records, is_json
from auxtag.formats.plumbing.lines import without_mark
from auxtag.formats.plumbing.packed import unpacked
from auxtag.formats.source import Source

logger = logging.getLogger(__name__)

_LABEL = r"(?P<label>[^\W\d][\w-]*)"
_MARKS = [
    re.compile(pattern)
    for pattern in (
        r"""<(?P<tag>\w+) [^<>]*?\b(?i:type|label)=["'](?P<label>[^"'<>]+)["'][^<>]*>"""
        r"(?P<text>[^<>]*)</(?P=tag)>",
        rf"<{_LABEL}>(?P<text>[^<>]*)</(?P=label)>",
        rf"<START:{_LABEL}> (?P<text>[^<>]*) <END>",
        rf"\[(?P<text>[^][]+)\]\({_LABEL}(:[^()/]*)?\)",
        rf'\[(?P<text>[^][]+)\]\{{[^{{}}]*?"entity": ?"{_LABEL}"[^{{}}]*\}}',
        rf"\[{_LABEL} : (?P<text>[^][]+)\]",
        r"\[(?P<label>[A-Z][A-Z_-]+):? (?P<text>[^][]+?) ?\](?![({])",
    )
]
_LEFT_OVER = re.compile(r"</?[A-Z]{2,}\b[^<>]*>|</[\w-]+>|\]\([\w-]+\)|\]\{")
_MARKUP = re.compile(
    "(?i)[abipqsu]|h[1-6r]|t[dhr]|[uod]l|li|em|strong|span|div|br|su[bp]|code|pre|font|small|"
    "title|body|html|head|table|mark|cite|blockquote|doc|text"
)
_RASA = re.compile(r"\s*(- intent:|## intent:|nlu:\s*$)")


class Marked(Records):
    """A file of lines with inline marks, each of which is one text."""

    is_exact = True

    @staticmethod
    def claims(source: Source) -> bool:
        """Claim a file in which marks are common, since any text may have a few brackets."""
        lines = [line for line in islice(without_mark(source.peek()), SAMPLE) if line.strip()]
        if any(map(_RASA.match, lines[:10])):
            return True
        marked = sum(_innermost(line[:10_000]) is not None for line in lines)
        suffix = unpacked(source.path).suffix.lower()
        is_table = any("\t" in line.strip() for line in lines) or suffix in (".csv", ".xml")
        return 5 * marked > len(lines) and not (is_table or is_json(source))

    def items(self) -> Iterator[Item]:
        logger.info("%s: each line is read as a text with its spans marked in it", self.name)
        for number, line in enumerate(without_mark(self.source.lines()), 1):
            place = f"{self.name}, line {number}"
            if _RASA.match(line):
                raise AuxtagError(
                    f"{place}: is Rasa's training data, which auxtag does not read; write its "
                    "examples one a line, as in: fly to [Oslo](city)"
                )
            if line.strip():
                yield _item(line.rstrip("\r\n"), place)


def is_markup(tag: str) -> bool:
    """Tell whether an element lays text out, and so marks no span."""
    return _MARKUP.fullmatch(tag) is not None


def _innermost(text: str) -> re.Match[str] | None:
    """Find a mark that holds no other, and is not markup for layout."""
    matches = (match for pattern in _MARKS for match in pattern.finditer(text))
    return next((match for match in matches if not is_markup(match["label"])), None)


def _after_removal(mark: Mark, start: int, end: int) -> Mark:
    """Move a mark to where it stands once the text from `start` to `end` is taken out."""
    size = end - start
    first, last = (at - size if at >= end else at for at in (mark.start, mark.end))
    return Mark(first, last, mark.label)


def _item(text: str, place: str) -> Item:
    """Take the marks out of a line, from the inside outwards."""
    marks: list[Mark] = []
    match = _innermost(text)
    while match:
        marks.append(Mark(*match.span("text"), label_of(match["label"])))
        for start, end in ((match.end("text"), match.end()), (match.start(), match.start("text"))):
            text = text[:start] + text[end:]
            marks = [_after_removal(mark, start, end) for mark in marks]
        match = _innermost(text)
    for left in _LEFT_OVER.findall(text):
        if not is_markup(left.strip("</>")):
            raise AuxtagError(f"{place}: {left!r} belongs to no whole mark; mend or remove it")
    return Item(text, {"labels": marks}, place=place)
