"""PubTator: the lines `ID|t|title` and `ID|a|abstract`, and then a row for each span."""

import re
from collections.abc import Iterator

from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.offsets.items import Item, Mark, label_of
from auxtag.formats.annotated.offsets.records import Records
from auxtag.formats.plumbing.lines import without_mark
from auxtag.formats.source import Source

_PASSAGE = re.compile(r"([^|\s]+)\|([ta])\|(.*)", re.DOTALL)
_SPAN = re.compile(r"(\S+)\t(\d{1,12})\t(\d{1,12})\t([^\t]*)\t([^\t]*).*", re.DOTALL)
_RELATION = re.compile(r"\S+\t[^\W\d]\S*\t\S+\t\S+.*")


class PubTator(Records):
    """A file of articles, whose text is the title, a space and the abstract."""

    @staticmethod
    def claims(source: Source) -> bool:
        """Claim a file that opens with a title, and not with words that bars join to labels."""
        first = _PASSAGE.match(source.first_line())
        return bool(first and first[2] == "t" and first[3].count("|") <= first[3].count(" "))

    def items(self) -> Iterator[Item]:
        item = None
        marks: list[Mark] = []
        for number, written in enumerate(without_mark(self.source.lines()), 1):
            line = written.rstrip("\r\n")
            place = f"{self.name}, line {number}"
            passage = _PASSAGE.fullmatch(line)
            span = _SPAN.fullmatch(line)
            if passage and passage[2] == "t":
                if item:
                    yield item
                marks = []
                item = Item(passage[3], {"labels": marks}, id=passage[1], place=place)
            elif item and passage and passage[1] == item.id:
                item.text += f" {passage[3]}"
            elif item and span and span[1] == item.id:
                _, start, end, quote, label = span.groups()
                marks.append(Mark(int(start), int(end), label_of(label), quote))
            elif item and _RELATION.fullmatch(line):
                item.unread = ["relations"]
            elif line.strip():
                raise AuxtagError(
                    f"{place}: expected the ID of the title above, and then its abstract or a "
                    f"span's start, end, text and type, but found {line[:40]!r}; mend the line"
                )
        if item:
            yield item
