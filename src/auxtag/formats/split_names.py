"""Which file or subfolder holds which split, by their names."""

import logging
import re
import textwrap
from collections.abc import Sequence
from pathlib import Path

from auxtag.exceptions import AuxtagError

logger = logging.getLogger(__name__)

_SPLIT_WORDS = {
    "train": {"train", "training"},
    "dev": {"dev", "devel", "development", "val", "valid", "validation"},
    "test": {"test", "testing"},
}
_GLUED = {"train": "train", "dev": r"dev|(?<!in)valid", "test": "test"}
_HELD_OUT_WORDS = {"eval", "evaluation"}


def find_splits(folder: str, entries: Sequence[Path], splits: Sequence[str]) -> dict[str, Path]:
    """Find the file or subfolder of each split that a folder has.

    Args:
        folder: What messages call it.
        entries: Its files, or its subfolders.
        splits: The names of the splits to look for.
    """
    named = {entry: splits_named(entry.name) for entry in entries}
    named |= _held_out(named)
    found: dict[str, Path] = {}
    for split in splits:
        matches = [entry for entry in entries if split in named[entry]]
        if len(matches) > 1 or (matches and matches[0] in found.values()):
            raise AuxtagError(
                f"{folder}: cannot tell the {split} split from the names "
                f"{', '.join(entry.name for entry in matches)}; keep one file a split, "
                "or name the files themselves (--dev and --test name those splits)"
            )
        if matches:
            found[split] = matches[0]
            if not splits_in_words(matches[0].name):
                logger.info("%s is read as the %s split", matches[0], split)
    if not found:
        raise AuxtagError(
            f"{folder}: no file has {' or '.join(splits)} in its name; "
            "rename the files, or name a file in place of the folder"
        )
    unread = [entry.name for entry in entries if not named[entry]]
    if unread and len(found) < len(splits):
        missing = " or ".join(split for split in splits if split not in found)
        logger.info(
            "%s: no file has %s in its name, and these are not read: %s",
            *(folder, missing, textwrap.shorten(", ".join(unread), 100)),
        )
    return found


def splits_named(name: str) -> list[str]:
    """List the splits that a name mentions, as whole words or else as parts of words.

    Whole words come first, so that `latest-train.txt` is no test file.
    """
    glued = [split for split, pattern in _GLUED.items() if re.search(pattern, name.lower())]
    return splits_in_words(name) or glued


def splits_in_words(name: str) -> list[str]:
    """List the splits that whole words of a name stand for, as `valid` does for dev."""
    return [split for split, spellings in _SPLIT_WORDS.items() if _words(name) & spellings]


def names_a_split(name: str) -> bool:
    """Tell whether a word of a name stands for a split, or is `eval` or `evaluation`."""
    return bool(splits_in_words(name) or _words(name) & _HELD_OUT_WORDS)


def is_held_out(path: Path) -> bool:
    """Tell whether a file has dev or test in its name, or a folder has just that name."""
    is_named = names_a_split(path.name) and "train" not in splits_in_words(path.name)
    return is_named and (not path.is_dir() or len(_words(path.name)) == 1)


def _held_out(named: dict[Path, list[str]]) -> dict[Path, list[str]]:
    """Take an `eval` file as test, or else as dev, if it ends as the splits do: not `eval.py`."""
    taken = {split for splits in named.values() for split in splits}
    suffixes = {entry.suffix for entry, splits in named.items() if splits}
    entries = [
        entry
        for entry, splits in named.items()
        if not splits
        and _words(entry.name) & _HELD_OUT_WORDS
        and (entry.suffix in suffixes or entry.suffix[1:] in _HELD_OUT_WORDS)
    ]
    free = [split for split in ("test", "dev") if split not in taken]
    return {entries[0]: free[:1]} if len(entries) == 1 else {}


def _words(name: str) -> set[str]:
    return set(re.findall("[a-z]+", name.lower()))
