"""Word vectors in the formats of word2vec (text and binary), GloVe and fastText."""

import hashlib
import json
import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from auxtag.exceptions import AuxtagError
from auxtag.formats.plumbing.packed import open_bytes
from auxtag.runtime import limits
from auxtag.runtime.features import vector_row
from auxtag.runtime.keys import numbered

logger = logging.getLogger(__name__)

Entry = tuple[bytes, NDArray[np.float32]]
_FASTTEXT_MODEL = (793712314).to_bytes(4, "little")
_NOT_TEXT = re.compile(rb"[\0-\x08]|^BZh")


@dataclass(frozen=True, eq=False, repr=False)
class Vectors:
    """Words with their vectors."""

    words: tuple[str, ...]
    table: NDArray[np.float32]
    """An array of shape (words, dimensions), whose row `i` is the vector of `words[i]`."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "table", np.ascontiguousarray(self.table, np.float32))

    def __repr__(self) -> str:
        return "<Vectors {}: {:,} words of {}>".format(self.digest[:8], *self.table.shape)

    def __deepcopy__(self, _: object) -> "Vectors":
        return self

    def row(self, word: str) -> int:
        """Find a word's row: as it is, else in lower case, else with digits as 0; or give -1."""
        return vector_row(word, self._rows)

    def coverage(self, words: Iterable[str]) -> float:
        """Give the percentage of `words` that have a vector."""
        found = [self.row(word) >= 0 for word in words]
        return 100 * sum(found) / max(1, len(found))

    def as_text(self) -> Iterator[str]:
        """Write the lines of word2vec's text format."""
        yield "{} {}\n".format(*self.table.shape)
        for word, vector in zip(self.words, self.table.tolist(), strict=True):
            yield f"{word} {' '.join(map('{:.5g}'.format, vector))}\n"

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the words and the table, in hexadecimal."""
        digest = hashlib.sha256(json.dumps(self.words).encode())
        digest.update(self.table.data)
        return digest.hexdigest()

    @cached_property
    def _rows(self) -> dict[int, int]:
        return numbered(self.words)


@np.errstate(over="ignore")  # which gives infinity, and then an error
def read_vectors(path: Path) -> Vectors:
    """Read a file by its content, also a packed one. A word keeps its first vector."""
    vectors: dict[str, NDArray[np.float32]] = {}
    entries = 0
    with open_bytes(path) as file:
        for entries, (word, vector) in enumerate(_entries(file, path), start=1):
            if not np.isfinite(vector).all():
                raise AuxtagError(f"{path}: vector {entries} holds NaN or infinity")
            # word2vec cuts long words in mid-character.
            text = unicodedata.normalize("NFC", word.decode(errors="replace"))
            vectors.setdefault(text, vector)
    if not vectors:
        raise AuxtagError(f"{path}: holds no word vectors")
    garbled = sum("\ufffd" in word for word in vectors)
    if garbled:
        logger.warning("%s: %d words are not UTF-8, and will match no token", path, garbled)
    if entries > len(vectors):
        logger.warning(
            "%s: %d vectors repeat a word and are not used", path, entries - len(vectors)
        )
    return Vectors(tuple(vectors), np.stack(list(vectors.values())))


def _entries(file: IO[bytes], path: Path) -> Iterator[Entry]:
    """Give each word's bytes with its vector, in whichever format the file has."""
    bounded = iter(partial(file.readline, limits.LINE_CHARACTERS), b"")
    lines = ((number, line) for number, line in enumerate(bounded, start=1) if line.strip())
    number, first = next(lines, (1, b""))
    if first.startswith(_FASTTEXT_MODEL):
        raise AuxtagError(f"{path}: is a fastText model; give its .vec file")
    if _NOT_TEXT.search(first):
        raise AuxtagError(f"{path}: is no text of word vectors; unpack it, or save it as UTF-8")
    if b"\r" in first.strip():
        raise AuxtagError(f"{path}: its lines end in CR alone; save it with LF or CRLF line ends")
    first = first.removeprefix(b"\xef\xbb\xbf")
    header = re.fullmatch(rb"\s*(\d{1,12})\s+([1-9]\d{0,5})\s*", first)
    if not header:
        if first.strip():
            yield from _text(chain([(number, first)], lines), max(1, len(first.split()) - 1), path)
        return
    announced, width = map(int, header.groups())
    start = file.tell()
    # Text has no control codes, while a few floats in binary are all but sure to have one.
    is_binary = re.search(rb"[\x00-\x08\x0e-\x1f]", file.read(4096))
    file.seek(start)
    found = 0
    for entry in _binary(file.read(), width) if is_binary else _text(lines, width, path):
        found += 1
        yield entry
    if found != announced:
        raise AuxtagError(
            f"{path}: its first line announces {announced:,} vectors, but it has {found:,}; "
            "download it again, or correct that line if you cut it on purpose"
        )


def _text(lines: Iterable[tuple[int, bytes]], width: int, path: Path) -> Iterator[Entry]:
    for number, line in lines:
        # From the right, since some of GloVe's words hold spaces.
        word, *values = line.strip().rsplit(None, width)
        try:
            if len(values) != width or re.search(rb"\s[-+]?\d*\.\d+(e[-+]?\d+)?$", word):
                raise ValueError
            yield word, np.array(list(map(float, values)), np.float32)
        except ValueError:
            raise AuxtagError(
                f"{path}, line {number}: expected a word and {width} numbers such as 0.25, "
                f"separated by spaces; got {line.decode(errors='replace').strip()!r:.60}"
            ) from None


def _binary(content: bytes, width: int) -> Iterator[Entry]:
    """Read word2vec's binary entries: a word, a space and `width` floats of four bytes."""
    start = 0
    space = content.find(b" ")
    while 0 <= space < len(content) - 4 * width:
        yield content[start:space].lstrip(b"\n"), np.frombuffer(content, "<f4", width, space + 1)
        start = space + 1 + 4 * width
        space = content.find(b" ", start)
