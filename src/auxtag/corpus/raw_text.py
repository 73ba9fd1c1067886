"""Unlabelled text: the tokens of any corpus, or running text with one sentence a line."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path

from auxtag.corpus.data import Corpus, Sentence
from auxtag.corpus.lines import read_paragraphs
from auxtag.corpus.paths import Location
from auxtag.corpus.sources import Source, read_text

logger = logging.getLogger(__name__)


def read_unlabelled(source: Source, *, encoding: str = "utf-8") -> Corpus:
    """A training split whose tokens have no labels."""
    if not isinstance(source, str | Path):
        return read_text(source)
    location = Location.parse(source)
    if location.is_folder or location.path == "-" or not _is_running_text(location.path, encoding):
        return read_text(source, splits=["train"], encoding=encoding)
    train = tuple(map(unlabelled, _lines(location.path, encoding)))
    logger.info("%s: read as running text, with %d lines as sentences", location.path, len(train))
    return Corpus(name=location.name, train=train)


def unlabelled(text: str) -> Sentence:
    """Split at white space, and take punctuation off each word's ends."""
    tokens = []
    for word in unicodedata.normalize("NFC", text).split():
        inner = [place for place, char in enumerate(word) if not _is_punctuation(char)]
        start, end = (inner[0], inner[-1] + 1) if inner else (0, 0)
        tokens += [*_runs(word[:start]), *filter(None, [word[start:end]]), *_runs(word[end:])]
    return Sentence(tuple(tokens), (None,) * len(tokens))


def _runs(signs: str) -> list[str]:
    return ["".join(run) for _, run in groupby(signs)]


def _is_punctuation(char: str) -> bool:
    return unicodedata.category(char).startswith("P") and char not in "#@"


def _lines(path: str, encoding: str) -> Iterator[str]:
    paragraphs = read_paragraphs(path, encoding=encoding)
    return (text for paragraph in paragraphs for text in paragraph.texts if text.strip())


def _is_running_text(path: str, encoding: str) -> bool:
    """A column file has tabs, or about the same few fields in every line; JSON has braces."""
    lines = list(islice(_lines(path, encoding), 200))
    if not lines or lines[0].startswith("{") or 2 * sum("\t" in t for t in lines) > len(lines):
        return False
    ((fields, count),) = Counter(len(line.split()) for line in lines).most_common(1)
    return count < 0.8 * len(lines) or fields > 6
