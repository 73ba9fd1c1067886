"""From the text of a SOURCE, such as `ud/da:deprel`, to its files."""

import logging
import os.path
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from auxtag.exceptions import AuxtagError

logger = logging.getLogger(__name__)

_SPLIT_WORDS = {
    "train": {"train", "training"},
    "dev": {"dev", "devel", "development", "val", "valid", "validation"},
    "test": {"test", "testing"},
}
_NOTES = re.compile(
    r"(readme|licen[cs]e|contributing)(\.\w+)?|dataset_info\.json|thumbs\.db|desktop\.ini", re.I
)


@dataclass(frozen=True)
class Location:
    """A file, a folder or `-` for standard input, and the column named after it."""

    path: str
    column: str | None = None

    @classmethod
    def parse(cls, source: str | Path) -> "Location":
        """Text that is an existing path is that path, whatever signs it holds."""
        text = str(source)
        colons = [match.start() for match in re.finditer(":", text)]
        for end in (len(text), *reversed(colons)):
            location = cls(text[:end], text[end + 1 :] or None)
            if location.path == "-":
                return location
            expanded = user_path(location.path)
            if location.path and os.path.exists(expanded):
                return cls(
                    str(expanded.resolve() if str(expanded) == "-" else expanded), location.column
                )
        raise AuxtagError(
            f"{text}: no such file or folder; give a file, or a folder of train, dev and test "
            "files, optionally followed by :COLUMN"
        )

    @property
    def is_folder(self) -> bool:
        return self.path != "-" and Path(self.path).is_dir()

    @property
    def name(self) -> str:
        """The folder's name or the file's stem, with the column if one was named."""
        path = Path(self.path)
        if self.is_folder:
            stem = path.resolve().name if path.name in ("", "..") else path.name
        else:
            stem = "stdin" if self.path == "-" else Path(path.name.removesuffix(".gz")).stem
        return f"{stem}:{self.column}" if self.column else stem

    def split_files(self, splits: Sequence[str]) -> Mapping[str, str | Path]:
        """A folder's file for each of `splits` that it has; a single file counts as `train`."""
        if not self.is_folder:
            return {"train": self.path}
        files = self._files("*")
        found: dict[str, Path] = {}
        for split in splits:
            matches = [file for file in files if split in _splits_named(file.name)]
            matches = [file for file in matches if not _is_twin(file)]
            if len(matches) > 1 or (matches and matches[0] in found.values()):
                raise AuxtagError(
                    f"{self.path}: cannot tell the {split} split from the names "
                    f"{', '.join(file.name for file in matches)}; keep one file a split, "
                    "or name the files themselves (--dev and --test name those splits)"
                )
            if matches:
                found[split] = matches[0]
                if not _splits_in_words(matches[0].name):
                    logger.info("%s is read as the %s split", matches[0], split)
        if not found:
            raise AuxtagError(
                f"{self.path}: no file has {' or '.join(splits)} in its name; "
                "rename the files, or name a file in place of the folder"
            )
        unread = [file.name for file in files if not _splits_named(file.name)]
        if unread and len(found) < len(splits):
            missing = " or ".join(split for split in splits if split not in found)
            logger.info(
                "%s: no file has %s in its name, and these are not read: %s",
                *(self.path, missing, textwrap.shorten(", ".join(unread), 100)),
            )
        return found

    def text_files(self) -> Sequence[str | Path]:
        """A corpus's training split, or else every file in the folder and below it."""
        if self.is_folder and not any(
            "train" in _splits_in_words(f.name) for f in self._files("*")
        ):
            return self._files("**/*")
        return list(self.split_files(["train"]).values())

    def content_files(self) -> Sequence[str | Path]:
        """Every file in the folder and below it, apart from notes about the others."""
        if not self.is_folder:
            return [self.path]
        return [f for f in self._files("**/*") if not _NOTES.fullmatch(f.name) and not _is_twin(f)]

    def all_text_files(self) -> Sequence[str | Path]:
        """The same, but of a corpus only the splits."""
        files = self.content_files()
        splits = [file for file in files if _splits_in_words(Path(file).name)]
        named = {split for file in splits for split in _splits_in_words(Path(file).name)}
        # Among many documents, some have such words in their names by chance.
        if "train" not in named or len(named) == 1 or 3 * len(splits) < len(files):
            return files
        if unread := [Path(file).name for file in sorted(set(files) - set(splits))]:
            logger.info(
                "%s: is read as a corpus, and these are not among its splits: %s",
                *(self.path, textwrap.shorten(", ".join(unread), 100)),
            )
        return splits

    def _files(self, pattern: str) -> list[Path]:
        found = (file for file in Path(self.path).glob(pattern) if file.is_file())
        hidden = re.compile(r"(^|/)\.|~$")
        return sorted(f for f in found if not hidden.search(f.relative_to(self.path).as_posix()))


def user_path(path: str | Path) -> Path:
    """With `~` filled in. Unlike pathlib's way, this leaves a name such as `~notes` alone."""
    return Path(os.path.expanduser(path))


def under(base: Path | None, source: str) -> str:
    """A source whose path, if it is relative, starts from `base`."""
    return source if base is None or source.startswith("~") else str(base / source)


def _is_twin(file: Path) -> bool:
    """A UD treebank keeps each split's plain text beside it."""
    return file.suffix == ".txt" and file.with_suffix(".conllu").is_file()


def _splits_named(name: str) -> list[str]:
    """Whole words come first, so that `latest-train.txt` is no test file."""
    return _splits_in_words(name) or [split for split in _SPLIT_WORDS if split in name.lower()]


def _splits_in_words(name: str) -> list[str]:
    words = set(re.findall("[a-z]+", name.lower()))
    return [split for split, spellings in _SPLIT_WORDS.items() if words & spellings]
