"""Keys, which a model holds in place of its user's words."""

import zlib
from collections.abc import Iterable
from itertools import repeat


def key_of(word: str) -> int:
    """Hash a word to 32 bits. Stored models depend on this definition."""
    return zlib.crc32(word.encode(errors="surrogatepass"))


def keys_of(words: Iterable[str]) -> Iterable[int]:
    """Hash many words, as `key_of` does."""
    return map(zlib.crc32, map(str.encode, words, repeat("utf-8"), repeat("surrogatepass")))


def as_keys(words: Iterable[str | int]) -> list[int]:
    """Hash the words that are not keys already."""
    return [key_of(word) if isinstance(word, str) else word for word in words]


def as_label(word: str) -> str:
    """Write a word's key as a label, for a task whose labels are words of the text."""
    return f"#{key_of(word)}"


def numbered(words: Iterable[str | int]) -> dict[int, int]:
    """Map each word's key to its first place."""
    keys = as_keys(words)
    return dict(zip(reversed(keys), reversed(range(len(keys))), strict=True))
