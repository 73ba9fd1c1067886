"""The files that a source stands for, such as the splits in a folder."""

import logging
import os
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from platformdirs import user_cache_path

from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.inception import documents_in
from auxtag.formats.annotated.offsets.base import files_in
from auxtag.formats.plumbing.shards import is_arrow_file, table_files, with_shards_joined
from auxtag.formats.source import Source
from auxtag.formats.split_names import find_splits, names_a_split, splits_in_words, splits_named

logger = logging.getLogger(__name__)

_HIDDEN = re.compile(r"(^|/)\.|~$")
_NOTES = re.compile(
    r"(readme|licen[cs]e|contributing)(\.\w+)?|thumbs\.db|desktop\.ini"
    r"|(dataset_infos?|dataset_dict|state)\.json",
    re.I,
)


def split_files(source: Source, splits: Sequence[str]) -> dict[str, Source]:
    """Find a folder's file or subfolder for each of `splits` that it has.

    A single file counts as `train`, and so does a folder of documents or of shards.
    """
    check_exists(source)
    paths = _splits_in(Path(source.path), splits) if source.is_folder else {"train": source.path}
    return {split: source.at(path) for split, path in paths.items()}


def text_files(source: Source, *, all_splits: bool = False) -> list[Source]:
    """Find the `content_files`, but of a corpus only the training split, or else all splits."""
    files = list(content_files(source))
    if not all_splits and any(is_arrow_file(Path(file.path)) for file in files):
        return list(split_files(source, ["train"]).values())
    splits = [file for file in files if splits_in_words(Path(file.path).name)]
    named = {split for file in splits for split in splits_in_words(Path(file.path).name)}
    # Among many documents, some have such words in their names by chance.
    if "train" not in named or len(named) == 1 or 3 * len(splits) < len(files):
        return files
    unread = [Path(file.path).name for file in files if file not in splits]
    if unread:
        logger.info(
            "%s: is read as a corpus, and these are not among its splits: %s",
            *(source.name, textwrap.shorten(", ".join(unread), 100)),
        )
    return [f for f in splits if all_splits or "train" in splits_in_words(Path(f.path).name)]


def content_files(source: Source) -> Iterator[Source]:
    """Find every file in the folder and below it, apart from notes about the others."""
    check_exists(source)
    if not source.is_folder:
        yield source.at(source.path)
        return
    for file in _walk(Path(source.path)):
        if _NOTES.fullmatch(file.name):
            logger.info("%s: is left out, as a note about its folder", file)
        elif not (_is_stand_off(file) or _is_twin(file, of=[".conllu"])):
            yield source.at(file)


def _walk(folder: Path) -> Iterator[Path]:
    """Give the files that are not hidden in order, and hold only one folder's names at a time."""
    for name in sorted(entry.name for entry in folder.iterdir() if not _HIDDEN.search(entry.name)):
        path = folder / name
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield from _walk(path)
        elif path.is_symlink():
            logger.warning("%s: is left out, as it is a link that leads to no file", path)


def check_exists(source: Source) -> None:
    """Refuse a source whose file or folder is not there."""
    if not source.exists:
        raise AuxtagError(
            f"{source.name}: no such file or folder; give a file, or a folder of train, dev and "
            "test files, optionally followed by :COLUMN"
        )


def user_path(path: str | Path) -> Path:
    """Fill in `~` in a path. Unlike pathlib's way, this leaves a name such as `~notes` alone."""
    return Path(os.path.expanduser(path))


def cache_folder(name: str) -> Path:
    """Give the folder of one of auxtag's caches, which `AUXTAG_CACHE` may move."""
    return user_path(os.environ.get("AUXTAG_CACHE") or user_cache_path("auxtag")) / name


def under(base: Path | None, source: str) -> str:
    """Make a source's path start from `base`, if it is relative and there is a base."""
    return source if base is None or source.startswith("~") else str(base / source)


def _splits_in(folder: Path, splits: Sequence[str]) -> Mapping[str, str | Path]:
    """Find each split's file or subfolder, or the folder itself if it is all one split."""
    files = with_shards_joined(
        f for f in _files(folder) if not (_is_twin(f) or _NOTES.fullmatch(f.name))
    )
    folders = [e for e in _entries(folder, "*") if e.is_dir() and names_a_split(e.name)]
    if _are_documents(files) or (not folders and _is_project(folder, files)):
        return {"train": folder}
    if any(splits_named(file.name) for file in files):
        return find_splits(str(folder), files, splits)
    if not folders and table_files(folder):
        return {"train": folder}
    if not folders and (folder / "data").is_dir():  # As on the Hub.
        return _splits_in(folder / "data", splits)
    if not folders and (files_in(folder, ".ann") or files_in(folder, ".xml")):
        return {"train": folder}
    parts = [part for part in _entries(folder, "*") if part.is_dir() and _has_splits(part)]
    if parts and not folders:
        raise AuxtagError(
            f"{folder}: has a data set in each of its subfolders "
            f"({textwrap.shorten(', '.join(part.name for part in parts), 100)}); name a subfolder, "
            f"as in {parts[0]}"
        )
    found = find_splits(str(folder), folders, splits)
    return {split: _only_file(Path(subfolder)) for split, subfolder in found.items()}


def _has_splits(folder: Path) -> bool:
    return any(splits_in_words(entry.name) for entry in _entries(folder, "*"))


def _only_file(folder: Path) -> Path:
    """Find a folder's only file, or else give the folder for a format to claim."""
    files = [file for file in _files(folder, "**/*") if not _NOTES.fullmatch(file.name)]
    return with_shards_joined(files)[0] if len(files) == 1 else folder


def _files(folder: Path, pattern: str = "*") -> list[Path]:
    return [entry for entry in _entries(folder, pattern) if entry.is_file()]


def _entries(folder: Path, pattern: str) -> list[Path]:
    found = folder.glob(pattern)
    return sorted(f for f in found if not _HIDDEN.search(f.relative_to(folder).as_posix()))


def _is_twin(file: Path, of: Sequence[str] = (".conllu", ".ann")) -> bool:
    """Tell whether a file is the plain text that UD or brat keeps beside an annotated one."""
    return file.suffix == ".txt" and any(file.with_suffix(suffix).is_file() for suffix in of)


def _is_stand_off(file: Path) -> bool:
    """Tell whether a file is one that brat keeps beside the texts, and so is no text."""
    is_setting = file.name in ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf")
    return is_setting or (file.suffix == ".ann" and file.with_suffix(".txt").is_file())


def _is_project(folder: Path, files: Sequence[Path]) -> bool:
    """Tell whether a folder holds WebAnno's documents, and its own `files` are no splits."""
    named = [file for file in files if splits_named(file.name)]
    if any(splits_in_words(file.name) or file.suffix != ".tsv" for file in named):
        return False
    return set(named) < set(documents_in(folder))


def _are_documents(files: Sequence[Path]) -> bool:
    """Tell whether files are brat's, and not one a split. Some have a split's name by chance."""
    named = [file for file in files if splits_in_words(file.name)]
    has_unnamed = any(file.suffix == ".ann" for file in set(files) - set(named))
    splits = [splits_in_words(file.name)[0] for file in named]
    has_repeats = len(set(splits)) < len(splits)
    return (has_unnamed or has_repeats) and all(file.suffix == ".ann" for file in named)
