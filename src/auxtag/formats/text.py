"""Running text, in which each line is a text, or each paragraph if they are wrapped."""

import logging
from collections import Counter
from collections.abc import Iterator
from itertools import islice, pairwise

from auxtag.data.document import Document
from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated import TOOLS
from auxtag.formats.jsonl import JsonLines
from auxtag.formats.plumbing.base import Format
from auxtag.formats.plumbing.lines import without_mark
from auxtag.formats.plumbing.passage import Passage
from auxtag.formats.source import Source
from auxtag.runtime.screening import Screen
from auxtag.runtime.spans import shifted
from auxtag.runtime.tokeniser import LANGUAGE, sees_as_reader
from auxtag.runtime.wrapping import paragraphs

logger = logging.getLogger(__name__)


class RunningText(Format):
    """A file of prose, which the source's tokeniser cuts into sentences."""

    fields = ("tokens",)

    @staticmethod
    def claims(source: Source) -> bool:
        """Claim a source that has a tokeniser, unless it is JSON or a column file.

        A column file has one field a line, or as many in each and blank lines in between.
        """
        if source.tokeniser is None:
            return False
        texts = map(str.strip, without_mark(islice(source.peek(), 500)))
        first = "\n".join(texts).strip().split("\n")
        rows = [text for text in first if text and not text.startswith("# ")]
        if not rows or rows[0].startswith("{"):
            return False
        if 2 * sum("\t" in row for row in rows) > len(rows):
            cells = [cell for row in rows for cell in row.split("\t")]
            has_sentences = 2 * sum(cell.count(" ") > 2 for cell in cells) > len(rows)
            if has_sentences and len(rows) > 1:
                raise AuxtagError(
                    f"{source.name}: has sentences in a table; give its name the suffix .tsv"
                )
            return has_sentences
        ((fields, count),) = Counter(len(row.split()) for row in rows).most_common(1)
        if count < 0.8 * len(rows) or (fields > 1 and "" not in first):
            return True
        # A few one-line paragraphs may have equally many words by chance.
        return fields > 1 and "\t" not in "".join(rows) and not any(map(all, pairwise(first)))

    def read(self) -> Iterator[Passage]:
        if JsonLines.claims(self.source) or any(t.claims(self.source) for t in TOOLS.values()):
            logger.warning(
                "%s: looks like JSON, but is read as running text, signs and all", self.name
            )
        tokeniser = self.source.tokeniser or LANGUAGE
        screen = Screen()
        lines = without_mark(self.source.lines())
        start = 0
        number = 1
        for group in paragraphs(lines) if sees_as_reader(tokeniser) else zip(lines):
            place = f"{self.name}, line {number}"
            line = "".join(group)
            text = line.rstrip("\r\n")
            origin = Document(text)
            cuts = screen.cuts(text, tokeniser, place)[0] if text.strip() else []
            for tokens, offsets in cuts:
                in_file = shifted(offsets, start)
                yield Passage(tokens, {}, number, in_file, text, start, origin=origin)
            start += len(line)
            number += len(group)
        screen.end()
