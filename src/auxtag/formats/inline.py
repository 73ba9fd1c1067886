"""One sentence a line, with each token's labels joined to it: `Ana|NNP|B-PER` or `Ana/B-PER`."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from auxtag.exceptions import AuxtagError
from auxtag.formats.plumbing.base import Format, Tags
from auxtag.formats.plumbing.lines import BOM
from auxtag.formats.plumbing.passage import Passage
from auxtag.formats.source import Source

_SAMPLE_LINES = 200
_WORD = re.compile(rf"[^ \t\r\n{BOM}][^ \t\r\n]*")


class Inline(Format):
    """A file whose words have their labels joined to them by `|`, `/` or `_`."""

    named = False
    by_position = True

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.sign, width = _shape(source) or ("|", 2)
        self.fields = tuple(f"column{place + 1}" for place in range(width))

    @staticmethod
    def claims(source: Source) -> bool:
        return _shape(source) is not None

    def read(self) -> Iterator[Passage]:
        for number, line in enumerate(self.source.lines(), 1):
            words = [] if line.startswith("# ") else _WORD.findall(line)
            rows = [self._cells(unicodedata.normalize("NFC", word), number) for word in words]
            tokens, *columns = zip(*rows, strict=True) if rows else [()]
            layers = dict(zip(self.fields[1:], columns, strict=False))
            yield Passage(tokens, layers, number, written=line)

    def _cells(self, word: str, number: int) -> list[str]:
        cells = word.rsplit(self.sign, len(self.fields) - 1)
        if len(cells) < len(self.fields) or not all(cells):
            example = self.sign.join(["token", *["label"] * (len(self.fields) - 1)])
            raise AuxtagError(
                f"{self.name}, line {number}: expected {example} as elsewhere in the file, but "
                f"found {word[:60]!r}; add what it lacks"
            )
        return cells

    def tagged(self, passage: Passage, tags: Tags, slot: str | None = None) -> str:
        """Write the line itself, with the predictions joined to each word."""
        if not (passage.tokens and tags):
            return passage.written
        if {" ", self.sign} & set("".join(map("".join, tags.values()))):
            raise AuxtagError(
                f"{self.name}, line {passage.line}: a predicted label holds a space or "
                f"{self.sign}, which this file reserves; make columns of it with `auxtag convert`"
            )
        added = zip(*tags.values(), strict=True)
        return _WORD.sub(lambda word: self.sign.join([word[0], *next(added)]), passage.written)


def _shape(source: Source) -> tuple[str, int] | None:
    """Find the sign that nearly every word holds, and the usual number of a word's parts."""
    lines = [line for line in islice(source.peek(), _SAMPLE_LINES) if not line.startswith("# ")]
    sentences = [words for words in map(_WORD.findall, lines) if words]
    if all(len(words) == 1 for words in sentences) or any("\t" in s.strip() for s in lines):
        return None
    words = [word for sentence in sentences for word in sentence]
    for sign in "|/_":
        counts = Counter(word.count(sign, 1, -1) for word in words)
        is_in_sentences = any(len(s) > 1 and all(sign in w[1:-1] for w in s) for s in sentences)
        if is_in_sentences and counts[0] <= 0.2 * len(words):
            usual = max(sorted(counts), key=counts.__getitem__)  # The smaller wins a tie.
            return sign, usual + 1
    return None
