"""Unlabelled text: the tokens of any corpus, or running text with one sentence a line."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from auxtag import limits
from auxtag.data.corpus import Corpus, Sentence
from auxtag.errors import AuxtagError
from auxtag.formats.blocks import parse_blocks
from auxtag.formats.lines import BOM, display_name, read_lines
from auxtag.formats.paths import Location
from auxtag.formats.sources import Source, read_text

logger = logging.getLogger(__name__)


def read_unlabelled(source: Source, *, encoding: str = "utf-8") -> Corpus:
    """A training split whose tokens have no labels."""
    if not isinstance(source, str | Path):
        return read_text(source)
    location = Location.parse(source)
    (path,) = location.split_files(["train"]).values()
    lines, name = list(read_lines(path, encoding=encoding)), display_name(path)
    texts = [line.removeprefix(BOM).strip() for line in lines]
    if _is_running_text(texts, name):
        train = tuple(unlabelled(text) for text in texts if text)
        for sentence in train:
            limits.check_tokens(sentence.tokens, name)
        logger.info("%s: read as running text, with %d lines as sentences", name, len(train))
    else:
        tokens = (block.tokens for block in parse_blocks(lines, name) if block.tokens)
        train = tuple(Sentence(sentence, (None,) * len(sentence)) for sentence in tokens)
    if not train:
        raise AuxtagError(f"{name}: has no text")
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


def _is_running_text(texts: Sequence[str], name: str) -> bool:
    """A column file has one field a line, or as many in each and blank lines between sentences."""
    first = "\n".join(texts[:500]).strip().split("\n")
    rows = [text for text in first if text and not text.startswith("# ")]
    if not rows or rows[0].startswith("{"):
        return False
    if 2 * sum("\t" in row for row in rows) > len(rows):
        if 2 * sum(cell.count(" ") > 2 for row in rows for cell in row.split("\t")) > len(rows):
            raise AuxtagError(f"{name}: has sentences in a table; give their column alone")
        return False
    ((fields, count),) = Counter(len(row.split()) for row in rows).most_common(1)
    return count < 0.8 * len(rows) or (fields > 1 and "" not in first)
