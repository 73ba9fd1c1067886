"""Sentences that are to be scored, which can say where in their file each token stands."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from auxtag.data.corpus import Corpus, Sentence
from auxtag.formats.paths import Location
from auxtag.formats.plumbing.base import Format
from auxtag.formats.registry import read_file
from auxtag.formats.sources import Source, as_sentences


@dataclass(frozen=True)
class Side:
    """The gold or the predicted sentences, with the file and column that they came from."""

    sentences: Sequence[Sentence]
    file: Format | None = None
    column: str | None = None

    def place(self, sentence: int, token: int) -> str:
        if not self.file:
            return f"sentence {sentence + 1}, token {token + 1}"
        if sentence >= len(self.sentences):
            sentence, token = -1, len(self.sentences[-1].tokens)
        return f"{self.file.name}, line {self.file.whole[sentence][0].line_of(token)}"

    def describe(self, sentence: int, token: int) -> str:
        if sentence >= len(self.sentences):
            return "no more sentences"
        tokens = self.sentences[sentence].tokens
        return repr(tokens[token]) if token < len(tokens) else "the end of a sentence"


def read_side(source: Source, encoding: str, slot: str | None = None) -> Side:
    """Of a folder or a corpus, the test split. `slot` is the default column of CoNLL-U."""
    if isinstance(source, Corpus):
        return Side(source.test or source.train)
    if not isinstance(source, str | Path):
        return Side(as_sentences(source))
    location = Location.parse(source)
    (path,) = location.split_files(["test"]).values()
    file = read_file(path, encoding=encoding)
    column = location.column or (slot if file.slots else None)
    return Side(file.sentences(file.layer(column)), file, column)
